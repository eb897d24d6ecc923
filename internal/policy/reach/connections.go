package reach

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// UnknownHost is the reach of a connection whose host cannot be told beforehand.
var UnknownHost = Reach{Kind: Host, Target: "a host that is known only at run time"}

// OfHost returns the reach of a connection.
func OfHost(url hosts.URL) Reach {
	if url.IP.Is6() {
		return Reach{Kind: Host, Target: "[" + url.Host + "]", Entry: "WebFetch(domain:[" + url.Host + "])"}
	}
	return Reach{Kind: Host, Target: url.Host, Entry: Entry("WebFetch", "domain:"+url.Host, "")}
}

// connections returns the hosts that a program such as ssh or psql would reach.
func connections(c programs.Command) (found []Reach) {
	var addresses []action.Word
	switch {
	case programs.LookUpNames.Has(c.Name): // a record's type has no dot
		addresses = slices.DeleteFunc(c.Operands(0), func(word action.Word) bool { return !word.Unknown && !strings.ContainsAny(word.Text, ".:") })
	case programs.Connect.Has(c.Name):
		addresses = addressesOfClient(c)
	case programs.ConnectByOption.Has(c.Name):
		addresses = addressesInOptions(c)
	}
	for _, address := range addresses {
		found = append(found, hostIn(address))
	}
	return found
}

func addressesOfClient(c programs.Command) (addresses []action.Word) {
	operands, options := c.Operands(0), c.Before(1) // ssh takes options after its host too
	if programs.Set("nc ncat netcat").Has(c.Name) && options.Given("-l") {
		return nil
	}
	if len(operands) > 1 && programs.Set("GET POST PUT PATCH DELETE HEAD OPTIONS").Has(operands[0].Text) && !programs.UseKeys.Has(c.Name) {
		operands = operands[1:]
	}
	addresses = operands[:min(1, len(operands))]
	if !programs.UseKeys.Has(c.Name) {
		return addresses
	}
	for _, jumps := range c.Words(options.Values("-J")) {
		for jump := range strings.SplitSeq(jumps.Text, ",") {
			addresses = append(addresses, action.Word{Text: jump, Unknown: jumps.Unknown})
		}
	}
	if slices.ContainsFunc(options.Values("-o"), reroutes) || options.Given("-F") && !options.Given("-F=/dev/null") {
		addresses = append(addresses, action.Word{Unknown: true})
	}
	return addresses
}

// reroutes reports whether a setting of ssh's has it connect elsewhere than to its operand.
func reroutes(setting string) bool {
	setting = strings.ToLower(strings.TrimSpace(setting))
	return strings.HasPrefix(setting, "proxy") || strings.HasPrefix(setting, "hostname")
}

func addressesInOptions(c programs.Command) (addresses []action.Word) {
	options := c.Options()
	addresses = c.Words(options.Values("--host"))
	for _, word := range options.Operands {
		kind, rest, _ := strings.Cut(word.Text, ":")
		switch {
		case c.Name == "socat" && isSocatClient(kind):
			address, _, _ := strings.Cut(rest, ",")
			addresses = append(addresses, action.Word{Text: address, Unknown: word.Unknown})
		case strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "///") && !strings.Contains(kind, " "):
			addresses = append(addresses, word)
		case strings.Contains(strings.Split(word.Text, " ")[0], "="): // as in "dbname=a host=b"
			for setting := range strings.FieldsSeq(word.Text) {
				if name, host, _ := strings.Cut(setting, "="); name == "host" || name == "hostaddr" {
					addresses = append(addresses, action.Word{Text: host, Unknown: word.Unknown && strings.HasSuffix(word.Text, setting)})
				}
			}
		}
	}
	return slices.DeleteFunc(addresses, func(address action.Word) bool { return isSocket(address.Text) })
}

func isSocket(address string) bool {
	return strings.HasPrefix(address, "/") || strings.HasPrefix(address, "unix:")
}

func isSocatClient(kind string) bool {
	kind = strings.ToLower(kind)
	connects := func(start string) bool { return strings.HasPrefix(kind, start) }
	return !strings.Contains(kind, "listen") && slices.ContainsFunc([]string{"tcp", "udp", "ssl", "openssl", "socks", "proxy", "sctp"}, connects)
}

// hostsInVariables returns the hosts that a line names in variables, such as a proxy.
func hostsInVariables(env []string) (found []Reach) {
	for _, variable := range env {
		name, address, _ := strings.Cut(variable, "=")
		if programs.HostVariables.Has(strings.ToUpper(name)) && address != "" && !isSocket(address) {
			found = append(found, hostIn(action.Word{Text: address, Unknown: strings.Contains(address, "$")}))
		}
	}
	return found
}

// hostIn reads [SCHEME://][USER@]HOST[:PORT][/PATH].
func hostIn(word action.Word) Reach {
	text := word.Text
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	text, _, ended := strings.Cut(text, "/")
	if word.Unknown && !ended || hidesHost(text) {
		return UnknownHost
	}
	text = text[strings.LastIndexByte(text, '@')+1:]
	switch name, port, _ := strings.Cut(text, ":"); {
	case strings.HasPrefix(text, "["):
	case strings.Count(text, ":") > 1:
		text = "[" + text + "]"
	case name == "" && port != "": // HTTPie's short form
		text = "localhost"
	default:
		text = name
	}
	url, err := hosts.Parse("https://" + text)
	if err != nil {
		return UnknownHost
	}
	return OfHost(url)
}

// hidesHost reports whether programs disagree on the host in [USER@]HOST, as in "a.example#@b.example".
func hidesHost(authority string) bool {
	return strings.ContainsAny(authority[:max(0, strings.LastIndexByte(authority, '@'))], `#?\`)
}
