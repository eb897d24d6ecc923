package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// declaration expands the arguments of export, declare and their like, whose assignments are not split.
func (r *reader) declaration(decl *syntax.DeclClause) command {
	c := command{args: []string{decl.Variant.Value}}
	keyed := false
	for _, a := range decl.Args {
		if a.Name == nil {
			c.args = r.fields(c.args, a.Value)
			last := c.args[len(c.args)-1]
			keyed = keyed || strings.HasPrefix(last, "-") && strings.Contains(last, "A")
			continue
		}
		arg := a.Name.Value
		if a.Index != nil {
			r.subscript(arg, a.Index)
			arg += "[0]"
		}
		if a.Append {
			arg += "+"
		}
		switch {
		case a.Array != nil:
			if c.arrays == nil {
				c.arrays = map[int][]string{}
			}
			c.arrays[len(c.args)] = r.elements(a.Name.Value, a.Array, keyed)
			arg += "="
		case a.Value != nil:
			// Braces are expanded here, unlike in a plain assignment, and the last word wins.
			text := ""
			for _, parts := range r.braces(a.Value) {
				text = r.text(&syntax.Word{Parts: parts}, assigned)
			}
			arg += "=" + text
		case !a.Naked:
			arg += "="
		}
		c.args = append(c.args, arg)
	}
	return c
}

// attributeLetters holds the option of declare for each attr, in the order of their bits.
const attributeLetters = "xrilaA"

func (r *reader) declare(c command) {
	builtin, first := c.args[0], 1
	var flags string
	var on, off attr
	for ; first < len(c.args) && len(c.args[first]) > 1 && known(c.args[first]); first++ {
		arg := c.args[first]
		if arg[0] != '-' && arg[0] != '+' {
			break
		}
		for _, letter := range strings.NewReplacer("u", "l", "c", "l").Replace(arg[1:]) {
			var a attr
			if i := strings.IndexRune(attributeLetters, letter); i >= 0 {
				a = 1 << i
			}
			if arg[0] == '+' {
				off |= a &^ readOnly
				continue
			}
			on |= a
			if letter < 0x80 && !strings.ContainsRune(flags, letter) {
				flags += string(letter)
			}
		}
	}
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	switch {
	case builtin == "export" && has("n"):
		off |= exported
	case builtin == "export":
		on |= exported
	case builtin == "readonly":
		on |= readOnly
	case has("n"):
		r.opaque("a variable that refers to another")
	}
	if on&associative != 0 {
		on |= array
	}
	if first == len(c.args) && builtin != "local" && !has("fF") {
		r.variable("*")
	}
	scoped := builtin != "export" && builtin != "readonly"
	for i := first; i < len(c.args); i++ {
		target, text, assigns := strings.Cut(c.args[i], "=")
		target, appends := strings.CutSuffix(target, "+")
		name, _, indexed := strings.Cut(target, "[")
		if has("fF") {
			if r.get(name+"()") != nil {
				r.setAttributes(name+"()", on, off)
			}
			continue
		}
		if scoped {
			r.reference(target)
		}
		if !known(name) || isSplit(text) {
			r.assignUnknown(c.args[i])
			continue
		}
		if !assigns {
			r.noteGuardVariable(name)
		}
		old := r.get(name)
		if scoped && r.scope.frame > 0 && !has("gp") {
			r.makeLocal(name, r.scope.frame)
			if !assigns && name == "PATH" {
				r.loader(name)
			}
		}
		r.setAttributes(name, on&^readOnly, off)
		list, isList := c.arrays[i]
		switch {
		case isList:
			r.assignArray(name, list, appends)
		case !assigns:
		case r.get(name).has(array) && (strings.HasPrefix(knownPart(text), "(") || holes(text)&computed != 0 && text[0] == 0):
			r.opaque("the list " + text) // bash expands it once more
			r.rescan(knownPart(text))
			r.assignElement(name, someText)
		case indexed:
			r.assignElement(name, text)
		case appends:
			r.assign(name, r.scalar(name)+text)
		default:
			r.assign(name, text)
		}
		r.setAttributes(name, on&readOnly, 0)
		// Outside a function local fails, and inside one -g and -p may leave the value in sight alone.
		if builtin == "local" && r.scope.frame == 0 || has("g") && old != nil && old.level > 0 || scoped && has("p") && assigns {
			r.put(name, mergeValues(old, r.get(name)))
		}
	}
}

func (r *reader) setAttributes(name string, on, off attr) {
	if on|off == 0 {
		return
	}
	v := r.get(name).copied()
	if r.get(name) == nil && on&array == 0 {
		v.items = r.items(name)
	}
	v.attrs = v.attrs&^off | on
	r.put(name, v)
}

func (r *reader) unsetAll(args []string) {
	flags, _, names := builtinOptions(args, "")
	for _, target := range names {
		r.reference(target)
		name, _, indexed := strings.Cut(target, "[")
		switch fn := r.get(name + "()"); {
		case !known(name):
			r.assignUnknown(name)
			for _, name := range r.names {
				if v := r.get(name); v != nil && len(v.bodies) > 0 {
					r.put(name, mergeValues(v, nil))
				}
			}
			continue
		case fn != nil && !strings.Contains(flags, "v"):
			r.put(name+"()", mergeValues(fn, nil))
		}
		if indexed {
			r.assignElement(name, "")
		} else if !strings.ContainsAny(flags, "fn") {
			r.unset(name)
		}
	}
}
