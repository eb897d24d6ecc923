package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// items returns the value of a variable: nothing if it is unset, else its elements.
func (r *reader) items(name string) []string {
	if v := r.get(name); v != nil && !setByShell(name) {
		return v.items
	}
	h := hole{kind: inherited, name: name}
	switch name {
	case "HOME":
		if r.ctx.Home != "" && r.st.modes&tainted == 0 {
			return []string{r.ctx.Home}
		}
	case "PWD":
		if r.st.dir != "" {
			return []string{r.st.dir}
		}
		h.kind = computed
	case "@":
		h.kind |= split
	case "?", "#", "$", "!", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "BASHPID", "UID", "EUID",
		"EPOCHSECONDS", "OPTIND", "PIPESTATUS":
		h.kind = number
	}
	if h.kind != number && (setByShell(name) || r.st.modes&tainted != 0) {
		h.kind |= computed
	}
	return []string{h.String()}
}

// setByShell reports whether bash itself puts text from the line into a variable.
func setByShell(name string) bool {
	switch name {
	case "_", "REPLY", "OPTARG", "FUNCNAME", "DIRSTACK", "COMPREPLY", "BASH_REMATCH", "BASH_COMMAND",
		"BASH_EXECUTION_STRING", "BASH_ARGV", "BASH_ARGV0", "BASH_CMDS", "BASH_ALIASES":
		return true
	}
	return false
}

func (r *reader) scalar(name string) string {
	if items := r.items(name); len(items) > 0 {
		return oneWord(items[0])
	}
	return ""
}

// assignment reads name=value. A temporary one holds for the command that it leads.
func (r *reader) assignment(a *syntax.Assign, temporary bool) {
	if a.Name == nil {
		return
	}
	name := a.Name.Value
	if a.Array != nil {
		r.assignArray(name, r.elements(name, a.Array, false), a.Append)
		return
	}
	text := r.text(a.Value, assigned)
	if a.Index != nil {
		r.subscript(name, a.Index)
		r.assignElement(name, text)
		return
	}
	if a.Append {
		text = r.scalar(name) + text
	}
	if temporary {
		if r.get(name).has(integer) {
			r.evaluate(text)
		}
		r.makeLocal(name, r.scope.level)
		r.export(name, text)
		return
	}
	r.assign(name, text)
}

// elements expands the list in name=(...). If keyed, the line declares it associative.
func (r *reader) elements(name string, list *syntax.ArrayExpr, keyed bool) (items []string) {
	sparse := false
	for _, elem := range list.Elems {
		if elem.Index == nil {
			items = r.fields(items, elem.Value)
			continue
		}
		sparse = true
		if word, ok := elem.Index.(*syntax.Word); ok && keyed {
			r.text(word, bare)
		} else {
			r.subscript(name, elem.Index)
		}
		items = append(items, r.text(elem.Value, assigned))
	}
	if sparse || keyed {
		return unknownPart(items, "@")
	}
	return items
}

func (r *reader) assign(name, text string) {
	items := []string{text}
	if old := r.get(name); old.has(array) && len(old.items) > 0 {
		r.spend(len(old.items))
		if isSplit(old.items[0]) {
			r.assignElement(name, text)
			return
		}
		items = append(items, old.items[1:]...)
	}
	r.store(name, items, 0)
}

func (r *reader) export(name, text string) { r.store(name, []string{text}, exported) }

func (r *reader) assignArray(name string, items []string, appended bool) {
	if old := r.get(name); appended && old != nil {
		r.spend(len(old.items))
		items = slices.Concat(old.items, items)
	}
	r.store(name, items, array)
}

// assignElement sets an element whose place is not tracked.
func (r *reader) assignElement(name, text string) {
	r.store(name, unknownPart(append(slices.Clip(r.get(name).copied().items), text), "@"), array)
}

// assignNamed sets a variable whose name is an argument, as of read.
func (r *reader) assignNamed(target, text string) {
	r.reference(target)
	name, _, indexed := strings.Cut(target, "[")
	switch {
	case !known(name):
		r.assignUnknown(name)
	case indexed:
		r.assignElement(name, text)
	default:
		r.assign(name, text)
	}
}

// assignUnknown records that any variable may have been set.
func (r *reader) assignUnknown(name string) {
	r.loader(describe(name))
	for _, name := range r.names {
		if old := r.get(name); old != nil && syntax.ValidName(name) && name != "IFS" {
			changed := old.copied()
			changed.items = []string{someText}
			r.put(name, mergeValues(old, changed))
		}
	}
	r.setMode(tainted, true)
}

func (r *reader) store(name string, items []string, attrs attr) {
	old := r.get(name)
	text := strings.Join(items, " ")
	r.spend(len(text) / bytesPerStep)
	r.setting(name, text)
	v := old.copied()
	v.items, v.attrs = items, v.attrs|attrs
	switch {
	case v.has(integer):
		r.evaluate(text)
		v.items = []string{someNumber}
		if v.has(array) {
			v.items[0] = someNumbers
		}
	case v.has(recased):
		v.items = []string{hole{kind: computed | split, guess: strings.ToLower(sample(text))}.String()}
	}
	if old.has(readOnly) {
		v = mergeValues(old, v)
	}
	r.put(name, v)
}

func (r *reader) unset(name string) {
	r.noteGuardVariable(name)
	if name == "PATH" {
		r.loader(name) // bash then looks for programs in the current folder
	}
	switch old := r.get(name); {
	case old.has(readOnly):
	case old == nil || old.level == 0:
		r.put(name, &value{})
	case old.level == r.scope.frame:
		r.put(name, &value{level: old.level, hidden: old.hidden})
	default:
		r.put(name, old.hidden)
	}
}

// inherit turns the state into that of a shell which this one starts.
func (r *reader) inherit(shell string) {
	r.spend(len(r.names))
	for _, name := range r.names {
		v := r.get(name)
		switch {
		case v == nil || strings.HasPrefix(name, madePrefix):
		case name == "IFS" || name == "PWD" || name == stackName:
			r.put(name, nil)
		case len(v.bodies) > 0:
			// A wrapper may clear the environment, and only bash reads functions from it.
			if !v.has(exported) || shell != "bash" {
				r.put(name, mergeValues(v, nil))
			}
		case v.has(exported) && !v.has(array):
			r.put(name, &value{items: v.items, attrs: exported})
		default:
			// It is passed on only if it was in the environment already.
			r.put(name, mergeValues(&value{items: v.items}, nil))
		}
	}
	r.setMode(^tainted, false)
}

// dropEnvironment records that a wrapper may not pass variables or functions on.
func (r *reader) dropEnvironment() {
	for _, name := range r.names {
		if v := r.get(name); v.has(exported) {
			v = v.copied()
			v.attrs &^= exported
			r.put(name, v)
		}
	}
}

// exports returns the variables that the line has exported, each as NAME=VALUE.
func (r *reader) exports() (variables []string) {
	if r.inScript() || !r.spend(len(r.names)/4) {
		return nil
	}
	for _, name := range r.names {
		if v := r.get(name); v.has(exported) && len(v.items) > 0 && syntax.ValidName(name) {
			value := "$(...)"
			if len(v.items[0]) <= maxPath {
				value = describe(v.items[0])
			}
			extendsPath := programs.NamesCode(name) && value != "$"+name
			if extendsPath || !strings.Contains(value, "$"+name) { // else it is the environment's own
				variables = append(variables, name+"="+value)
			}
		}
	}
	return variables
}

// implied returns the options that a program takes from the variables that the line has set.
func (r *reader) implied(program string) (options []string) {
	if len(r.names) == 0 {
		return nil
	}
	program = programs.BaseName(program)
	if program != "git" && program != "npm" {
		return nil
	}
	for _, name := range r.names {
		if !r.spend(1) || r.get(name) == nil {
			continue
		}
		value := r.scalar(name)
		switch number, isKey := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); {
		case program == "npm":
			if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok && value != "" && value != "false" {
				options = append(options, "--"+strings.ReplaceAll(key, "_", "-")+"="+value)
			}
		case isKey:
			options = append(options, "-c", value+"="+r.scalar("GIT_CONFIG_VALUE_"+number))
		case name == "GIT_CONFIG_PARAMETERS", (name == "GIT_CONFIG_GLOBAL" || name == "GIT_CONFIG_SYSTEM") && value != "/dev/null":
			options = append(options, "-c", someText)
		}
	}
	return options
}
