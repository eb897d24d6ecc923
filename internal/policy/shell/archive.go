package shell

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

func (r *reader) dd(args []string) {
	for _, arg := range args {
		switch key, value, _ := strings.Cut(arg, "="); {
		case key == "if":
			r.path(value, reading)
		case key == "of":
			r.path(value, writing)
		case !known(key):
			r.path(key, reading)
			r.path(key, writing)
		}
	}
}

func (r *reader) tar(p *programs.Program, args []string) {
	if len(args) > 0 && known(args[0]) && !strings.HasPrefix(args[0], "-") {
		// In "tar cfC a.tar dir" each letter takes its value from the arguments in turn.
		var spelled []string
		letters, rest := args[0], args[1:]
		for i := range len(letters) {
			spelled = append(spelled, "-"+letters[i:i+1])
			if o, _ := p.Short(letters[i]); o.Takes == '=' && len(rest) > 0 {
				spelled, rest = append(spelled, rest[0]), rest[1:]
			}
		}
		args = append(spelled, rest...)
	}
	a := parseArguments(p, args, false)
	r.optionEffects(&a)
	creates, edits := a.has("create"), a.has("edit")
	for _, o := range a.options {
		if script, ok := strings.CutPrefix(o.value, "exec="); ok && o.effect == "action" {
			r.childShell("sh", script, nil)
		} else if o.effect == "archive" && creates {
			r.file(o.value, writing)
		} else if o.effect == "archive" {
			r.file(o.value, reading)
		}
	}
	// Each -C moves the base for the operands after it.
	dir := "."
	var excluded []string // only those before an operand count for it
	exact := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--no-w") || strings.HasPrefix(arg, "--an") })
	for len(args) > 0 && r.spend(1+len(dir)/bytesPerStep) {
		part := parseArguments(p, args, true)
		for _, o := range part.options {
			if o.effect == "into" && r.spend(len(dir)/bytesPerStep) {
				dir = strings.TrimPrefix(under(dir, o.value), "./")
			}
		}
		if len(part.operands) == 0 {
			break
		}
		for _, glob := range part.values("exclude") {
			if !exact {
				excluded = append(excluded, glob, "*/"+glob)
			}
		}
		if name := strings.TrimPrefix(under(dir, part.operands[0]), "./"); creates {
			search := r.archiveSearch(part.operands[0], excluded)
			search.Follows = a.has("follow")
			r.searchIn(name, action.Operand, search)
			r.readFound(name, action.Lines{})
			if edits {
				r.path(name, writing.deep(true).unfollowed())
			}
		} else if a.has("extract") && !a.has("listing") {
			r.path(name, writing.deep(true))
		}
		args = part.operands[1:]
	}
	if a.has("extract") && !a.has("listing") && len(a.operands) == 0 {
		r.path(dir, writing)
	}
}

// zip reads zip and unzip.
func (r *reader) zip(p *programs.Program, args []string) {
	// The names after -x and -i are patterns, up to the next option.
	var excluded []string
	option, patterns := "", false
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		if strings.HasPrefix(arg, "-") {
			option, patterns = arg, arg == "-x" || arg == "--exclude" || arg == "-i" || arg == "--include"
		} else if option == "-x" || option == "--exclude" {
			excluded = append(excluded, arg, "./"+arg)
		}
		return patterns
	})
	a := parseArguments(p, args, false)
	r.optionEffects(&a)
	if len(a.operands) == 0 {
		return
	}
	archive, members := a.operands[0], a.operands[1:]
	if p.Operands == programs.Zipped {
		r.file(archive, writing)
		if a.has("stdin-list") {
			r.path(someText, reading)
		}
		deep, moves := a.has("deep"), a.has("edit")
		for _, name := range members {
			if deep && name != "-" {
				search := r.archiveSearch(name, excluded)
				search.Follows = true
				r.searchIn(name, action.Operand, search)
			} else {
				r.file(name, reading)
			}
			if moves {
				r.file(name, writing.deep(deep).unfollowed())
			}
		}
		return
	}
	r.file(archive, reading)
	if a.has("listing") {
		return
	}
	dir, ok := a.value("into")
	if !ok {
		dir = "."
	}
	if len(members) == 0 {
		r.path(dir, writing)
	}
	for _, name := range members {
		if r.spend(len(dir) / bytesPerStep) {
			r.path(under(dir, name), writing)
		}
	}
}
