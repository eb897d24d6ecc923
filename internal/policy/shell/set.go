package shell

import (
	"slices"
	"strconv"
	"strings"
)

func (r *reader) set(args []string) {
	if len(args) == 0 {
		r.variable("*")
	}
	for len(args) > 0 {
		arg := args[0]
		if mayBeOption(arg) && holes(arg)&computed != 0 {
			r.setMode(dotGlob, true)
			r.put("@", &value{items: []string{someWords}, attrs: array})
			return
		}
		if arg == "--" || arg == "-" {
			args = args[1:]
		} else if arg != "" && (arg[0] == '-' || arg[0] == '+') {
			args = args[1:]
			for _, letter := range arg[1:] {
				option := string(letter)
				if letter == 'o' && len(args) > 0 {
					option, args = args[0], args[1:]
				}
				r.shellOption(option, arg[0] == '-')
			}
			continue
		}
		if arg != "-" || len(args) > 0 {
			r.put("@", &value{items: args, attrs: array})
		}
		return
	}
}

func (r *reader) shopt(args []string) {
	flags, _, names := builtinOptions(args, "")
	if on := strings.Contains(flags, "s"); on || strings.Contains(flags, "u") {
		for _, name := range names {
			r.shellOption(name, on)
		}
	}
}

// modeOption is an option of set or shopt that bears on what a line does.
type modeOption struct {
	name string
	mode mode
}

var modeOptions = [...]modeOption{
	{"f", noGlob}, {"noglob", noGlob}, {"P", physical}, {"physical", physical}, {"dotglob", dotGlob}, {"nullglob", nullGlob},
	{"globstar", globStar}, {"nocaseglob", noCaseGlob}, {"lastpipe", lastPipe}, {"cdable_vars", cdableVars},
}

// shellOption applies an option of set or shopt.
func (r *reader) shellOption(name string, on bool) {
	if i := slices.IndexFunc(modeOptions[:], func(o modeOption) bool { return o.name == name }); i >= 0 {
		r.setMode(modeOptions[i].mode, on)
	}
	if !known(name) || on && (name == "k" || name == "keyword" || name == "H" || name == "histexpand") {
		r.opaque("commands under the shell option " + name)
	}
}

func (r *reader) shift(args []string) {
	count, err := 1, error(nil)
	if len(args) > 0 {
		count, err = strconv.Atoi(args[0])
	}
	items := r.items("@")
	switch {
	case r.get("@") == nil:
		return
	case err != nil || count < 0 || slices.ContainsFunc(items[:min(count, len(items))], isSplit):
		items = unknownPart(items, "@")
	case count <= len(items):
		items = items[count:]
	}
	r.put("@", &value{items: items, attrs: array})
}
