package flow

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/use"
)

// plain returns a name in lower case and without underscores.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// dispatch reports the call n if it calls an agent's tool.
func (p *program) dispatch(n *Node) {
	callee := n.Kids[0]
	if callee.Op != Name && callee.Op != Attr || len(n.Kids) == 1 {
		return
	}
	name := callee.Text
	if !strings.Contains(name, "ool") && !strings.HasSuffix(name, "edDispatch") && !strings.HasSuffix(name, "dispatch") && name != "call" {
		return
	}
	name, receiver := plain(name), ""
	if callee.Op == Attr {
		receiver = plain(callee.Kids[0].Text)
	}
	// "dispatch" alone is also how stores and event emitters are told of things.
	sure := true
	switch {
	case slices.Contains([]string{"calltool", "usetool", "invoketool", "executetool", "runtool", "dispatchtool"}, name):
	case strings.HasSuffix(name, "tooldispatch") || name == "guardeddispatch" || name == "call" && receiver == "tools":
	case name == "dispatch" && !strings.HasSuffix(receiver, "store"):
		sure = slices.Contains([]string{"ctx", "context", "agent", "tools", "guard"}, receiver) ||
			strings.Contains(plain(n.Kids[1].Text), "tool")
	default:
		return
	}
	c := call{Node: n, args: n.Kids[1:]}
	const keys = "name tool tool_name toolName"
	for _, arg := range orUnknown(p.argument(c, 0, keys)) {
		names := []value{arg}
		if arg.is(Dict) {
			if !sure && len(p.field(arg, "type")) > 0 {
				continue
			}
			names = orUnknown(p.field(arg, keys))
		}
		for _, v := range names {
			switch isComputed := strings.Contains(v.text, hole); {
			case !sure && (v.text == hole || p.isEvent(callee, v.text)):
			case isComputed:
				p.report(use.Opaque, c.line(v), "a computed tool name")
			default:
				p.report(use.Tool, c.line(v), v.text)
			}
		}
	}
}

// isEvent reports whether what is dispatched looks like an action of a store or
// an event of a page, such as "cart/add", "SET_USER" or "click".
func (p *program) isEvent(callee *Node, name string) bool {
	if strings.ContainsAny(name, "/: ") || name == strings.ToUpper(name) {
		return true
	}
	if strings.Contains(name, ".") || strings.HasPrefix(name, "mcp__") {
		return false
	}
	// One word is a tool's name only for a dispatcher that comes from outside.
	if callee.Op == Attr {
		return name == strings.ToLower(name) && !strings.Contains(name, "_")
	}
	h := p.variables[variable{callee.Scope, callee.Text}]
	return h != nil && (h.assignments[0].value.Op == Call || h.assignments[0].value.Op == Func)
}
