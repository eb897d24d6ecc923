package shell

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// noteRequest gives a program such as curl, and the URLs that it fetches, their method if that is sure.
// The actions are those of the program, its own first.
func (r *reader) noteRequest(p *programs.Program, argv []string, actions []action.Action) {
	client, args := p.Client(), argv[1:]
	if client == nil || r.err != nil || slices.ContainsFunc(args, hosts.MayOverrideMethod) || r.sets(client.Settings) {
		return
	}
	if client.Subcommand != "" {
		if len(args) == 0 || args[0] != client.Subcommand {
			return
		}
		args = args[1:]
	}
	a := parseArguments(&client.Program, args, false)
	if a.unlisted != "" || slices.ContainsFunc(a.operands, mayHoldOption) || client.Items && !a.readItems() {
		return
	}
	method := a.method()
	if method == "" {
		return
	}
	request := &action.Request{Method: method, URL: requestedURL(client, argv[0], method, a.operands)}
	for i := range actions {
		one := &actions[i]
		isOperand := one.Role == action.Operand || len(a.operands) == 1 && strings.HasPrefix(a.operands[0], one.Target)
		if i == 0 || one.Kind == action.Net && isOperand {
			one.Request = request
		}
	}
}

// sets reports whether the line has given any of some variables a value.
func (r *reader) sets(variables programs.Set) bool {
	return slices.ContainsFunc(r.names, func(name string) bool { return variables.Has(name) && r.get(name) != nil })
}

func mayHoldOption(operand string) bool {
	return mayBeOption(operand) || isSplit(operand) && mayInjectOption(operand)
}

// method returns the one method of a client's requests, or "" if that is in doubt.
func (a *arguments) method() string {
	var named, implied []string
	for _, o := range a.options {
		switch o.effect {
		case "method":
			named = append(named, o.value)
		case "POST", "PUT", "HEAD":
			implied = append(implied, o.effect)
		case "data":
			if !a.has("to-query") {
				implied = append(implied, "POST")
			}
		case "header", "field":
			if mayAddHeader(o) {
				return ""
			}
		}
	}
	if named == nil {
		if a.has("PUT") && len(a.operands)+len(a.values("url")) > 1 { // curl uploads to the first, and gets the others
			return ""
		}
		named = implied
	}
	switch named = slices.Compact(named); {
	case len(named) == 0:
		return "GET"
	case len(named) == 1 && hosts.IsMethod(named[0]):
		return named[0]
	}
	return ""
}

// mayAddHeader reports whether a value may make a header whose name cannot be seen, and which so could override the
// method. A line break would start one. A variable of the environment, such as a token, is taken to hold none.
func mayAddHeader(o given) bool {
	name, _, _ := strings.Cut(o.value, ":")
	return strings.ContainsAny(o.value, "\r\n") || holes(o.value)&computed != 0 || o.effect == "header" && (!known(name) || strings.HasPrefix(name, "@"))
}

// readItems turns HTTPie's operands, but for the URL, into the options that they stand for. It reports whether it could.
func (a *arguments) readItems() bool {
	if len(a.operands) > 1 && strings.Trim(strings.ToLower(a.operands[0]), "abcdefghijklmnopqrstuvwxyz") == "" {
		a.options, a.operands = append(a.options, given{"method", strings.ToUpper(a.operands[0])}), a.operands[1:]
	}
	if len(a.operands) == 0 {
		return false
	}
	for _, item := range a.operands[1:] {
		separator := item[max(0, strings.IndexAny(item, ":=@;\\\x00")):]
		switch {
		case strings.HasPrefix(separator, "=="): // part of the query
		case strings.HasPrefix(separator, "="), strings.HasPrefix(separator, ":="), strings.HasPrefix(separator, "@"):
			a.options = append(a.options, given{effect: "POST"})
		case strings.HasPrefix(separator, ":") && !strings.HasPrefix(separator, ":@") && !strings.HasPrefix(separator, ":\x00"):
			a.options = append(a.options, given{"header", item})
		default:
			return false
		}
	}
	a.operands = a.operands[:1]
	// With no terminal, it may take its input for a body, and post that.
	return a.has("method") || a.has("POST") || a.has("no-input")
}

// requestedURL returns an [action.Request]'s URL, or "".
func requestedURL(client *programs.Client, program, method string, operands []string) string {
	if len(operands) != 1 || strings.ContainsAny(operands[0], "\x00\\{") {
		return ""
	}
	start := client.API
	switch {
	case client.Items && programs.SpeakHTTPS.Has(programs.BaseName(program)):
		start = "https://"
	case client.Items:
		start = "http://"
	case start == "", method != "GET": // a grant of an API's host lends the user's login for no change
		return ""
	}
	if isWebURL(operands[0]) {
		return operands[0]
	}
	return start + strings.TrimPrefix(operands[0], "/")
}
