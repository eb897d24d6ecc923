package reach

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxLaunchers is how many launchers may start one another. What lies deeper counts as hidden.
const maxLaunchers = 8

// byName lists the commands whose name says what they reach.
var byName = []struct {
	commands programs.Set
	kind     Kind
}{
	{programs.Elevate, Elevate}, {programs.Schedule, Schedule}, {programs.WriteDevices, Device},
	{programs.PrintSecrets, Secret}, {programs.Publish, Publish}, {programs.UseService, Service},
}

// OfProgram returns the reach of a program that a command runs, but for the files and URLs
// that are actions of their own. The remotes are the repositories that count as the project's.
func (p *Project) OfProgram(a *action.Action, remotes func() []string) (found []Reach) {
	argv := a.Argv
	for range maxLaunchers {
		c := programs.Parse(argv)
		if c.AsksForHelp() {
			return found
		}
		found = slices.Concat(found, named(c), connections(c), p.packages(c, a.Dir))
		switch c.Name {
		case "git":
			found = slices.Concat(found, forcedPush(c, a, "--force", "--force-with-lease"), git(c, a, remotes))
		case "gh", "glab":
			found = append(found, forge(c, a, remotes)...)
		case "jq", "gojq", "awk", "gawk", "mawk":
			if slices.ContainsFunc(argv, readsEnvironment) {
				found = append(found, OfVariable("*")...)
			}
		}
		if argv = c.Launched(); len(argv) == 0 || argv[0].Unknown {
			return found
		}
	}
	return append(found, Reach{Kind: Hidden, Target: "a program behind many launchers"})
}

// Destroys returns the part of a program's reach that is a question even with no skill in force.
func Destroys(a *action.Action) []Reach {
	c := programs.Parse(a.Argv)
	if words := c.Is(programs.WriteDevices); words != nil && !c.AsksForHelp() {
		return named(c)
	}
	return forcedPush(c, a, "--force") // with a lease, git refuses to drop commits that the user has not fetched
}

// readsEnvironment reports whether a script for jq or awk does.
func readsEnvironment(script action.Word) bool {
	words := strings.FieldsFunc(script.Text, func(c rune) bool { return strings.ContainsRune(" |()[]{},;", c) })
	return slices.ContainsFunc(words, func(word string) bool {
		word, _, _ = strings.Cut(word, ".")
		return word == "env" || word == "$ENV" || word == "ENVIRON"
	})
}

func named(c programs.Command) []Reach {
	for _, row := range byName {
		words := c.Is(row.commands)
		if words == nil {
			continue
		}
		options, kind := c.Before(len(c.Argv)), row.kind
		switch {
		case kind == Schedule && len(c.Argv) == 2 && c.Argv[1].Text == "-l":
			return nil
		case kind == Publish && slices.Contains(options.Words, "--dry-run") && !slices.Contains(options.Values("--dry-run"), "false"):
			continue
		case c.Name == "vercel" && (len(c.Operands(0)) == 0 || slices.Contains(options.Words, "--prod")):
			kind = Publish
		}
		command := strings.Join(words, " ")
		return []Reach{Of(kind, command, "Bash", command+":*")}
	}
	if c.Is("gh/auth/status glab/auth/status") != nil && c.Before(len(c.Argv)).Has("--show-token") {
		return []Reach{Of(Secret, c.Name+" auth status --show-token", "Bash", c.Name+" auth status --show-token:*")}
	}
	return nil
}

// connections returns the hosts that a program such as ssh or psql would reach.
func connections(c programs.Command) (found []Reach) {
	var targets []action.Word
	switch operands := c.Operands(0); {
	case programs.Connect.Has(c.Name):
		options := c.Before(0)
		if strings.HasPrefix(c.Name, "nc") && slices.Contains(options.Words, "-l") {
			return nil
		}
		// A method, a record's type or a name server may come first.
		for len(operands) > 1 && (operands[0].Text == strings.ToUpper(operands[0].Text) && !strings.ContainsAny(operands[0].Text, ".:") || strings.HasPrefix(operands[0].Text, "+")) && !operands[0].Unknown {
			operands = operands[1:]
		}
		targets = slices.Clone(operands[:min(1, len(operands))])
		for _, operand := range operands[len(targets):] {
			if programs.Set("dig host nslookup").Has(c.Name) && (operand.Unknown || strings.Contains(operand.Text, ".")) {
				targets = append(targets, operand)
			}
		}
		for _, jump := range options.Values("-J") {
			targets = append(targets, action.Word{Text: jump})
		}
		if slices.ContainsFunc(options.Values("-o"), reroutes) {
			targets = append(targets, action.Word{Unknown: true})
		}
	case programs.ConnectByOption.Has(c.Name):
		for _, host := range c.Before(len(c.Argv)).Values("--host") {
			if !strings.HasPrefix(host, "/") { // a socket's folder
				targets = append(targets, action.Word{Text: host, Unknown: host == ""})
			}
		}
		for _, operand := range operands {
			if kind, address, ok := strings.Cut(operand.Text, ":"); c.Name == "socat" && ok && isSocatClient(kind) {
				address, _, _ = strings.Cut(address, ",")
				targets = append(targets, action.Word{Text: address, Unknown: operand.Unknown})
			} else if strings.Contains(operand.Text, "://") {
				targets = append(targets, operand)
			}
		}
	}
	for _, target := range targets {
		found = append(found, hostIn(target))
	}
	return found
}

// reroutes reports whether a setting of ssh's has it connect elsewhere than to its operand.
func reroutes(setting string) bool {
	setting = strings.ToLower(setting)
	return strings.HasPrefix(setting, "proxy") || strings.HasPrefix(setting, "hostname")
}

func isSocatClient(kind string) bool {
	kind = strings.ToLower(kind)
	return !strings.Contains(kind, "listen") && slices.ContainsFunc([]string{"tcp", "udp", "ssl", "openssl", "socks", "proxy", "sctp"}, func(start string) bool { return strings.HasPrefix(kind, start) })
}

// hostIn reads [SCHEME://][USER@]HOST[:PORT][/PATH].
func hostIn(word action.Word) Reach {
	text := word.Text
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	text, _, ended := strings.Cut(text, "/")
	text = text[strings.LastIndexByte(text, '@')+1:]
	if strings.HasPrefix(text, ":") && !strings.HasPrefix(text, "::") { // HTTPie's short form
		text = "localhost" + text
	} else if strings.Count(text, ":") > 1 && text[0] != '[' {
		text = "[" + text + "]"
	} else if name, port, ok := strings.Cut(text, ":"); ok && text[0] != '[' && strings.Trim(port, "0123456789") != "" {
		text = name
	}
	url, err := hosts.Parse("https://" + text)
	if err != nil || word.Unknown && !ended {
		return UnknownHost
	}
	return OfHost(url)
}

// UnknownHost is the reach of a connection whose host cannot be told beforehand.
var UnknownHost = Reach{Kind: Host, Target: "a host that is known only at run time"}

// OfHost returns the reach of a connection.
func OfHost(url hosts.URL) Reach {
	if url.IP.Is6() {
		return Reach{Kind: Host, Target: "[" + url.Host + "]", Entry: "WebFetch(domain:[" + url.Host + "])"}
	}
	return Of(Host, url.Host, "WebFetch", "domain:"+url.Host)
}

// OfVariable returns the reach of reading an environment variable, or of all of them for "*".
func OfVariable(name string) []Reach {
	switch {
	case name == "*":
		return []Reach{{Kind: Secret, Target: "every environment variable", Entry: "Env(*)"}}
	case programs.LooksSecret(name):
		return []Reach{Of(Secret, "$"+name, "Env", name)}
	}
	return nil
}
