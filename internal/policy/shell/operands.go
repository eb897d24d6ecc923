package shell

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// wellKnown reads the arguments of a program in the tables. It may change the current state.
func (r *reader) wellKnown(p *programs.Program, c command) {
	args := c.args[1:]
	switch p.Operands {
	case programs.Subcommand:
		r.mentions(r.keys(c.args))
	case programs.GitCommand:
		r.git(p, args)
	case programs.Wrapped:
		r.wrapper(p, c)
	case programs.ShellScript:
		r.startShell(c)
	case programs.Searched:
		r.search(p, c)
	case programs.FindExpression:
		r.find(args)
	case programs.FdPattern:
		r.fd(p, args)
	case programs.KeyValues:
		r.dd(args)
	case programs.Tarred:
		r.tar(p, args)
	case programs.Zipped, programs.Unzipped:
		r.zip(p, args)
	default:
		if p.Operands != programs.Named || p.Options() != nil {
			a := parseArguments(p, args, false)
			r.optionEffects(&a)
			r.operands(p, &a)
		}
	}
}

// keys records the private keys that a program such as ssh logs in with, and returns its other
// arguments, but for the command that it runs elsewhere.
func (r *reader) keys(argv []string) []string {
	args := argv[1:]
	if !programs.UseKeys.Has(programs.BaseName(argv[0])) {
		return args
	}
	if operands := programs.Parse(toWords(argv)).OperandPlaces(); len(operands) > 1 {
		args = argv[1:operands[1]]
	}
	for i := 0; i+1 < len(args); i++ {
		key, isSetting := strings.CutPrefix(args[i+1], "IdentityFile=")
		if args[i] == "-i" || args[i] == "-o" && isSetting {
			r.path(paths.ExpandHome(key, r.ctx.Home), loggingIn)
			args = slices.Delete(slices.Clone(args), i+1, i+2)
		}
	}
	return args
}

// optionEffects records what options do in any program.
func (r *reader) optionEffects(a *arguments) {
	for _, o := range a.options {
		switch o.effect {
		case "read", "pattern-file", "pair-read", "ignore-file":
			r.file(o.value, reading)
		case "write":
			r.file(o.value, writing)
		case "mention":
			r.mention(o.value)
		case "key":
			r.path(o.value, loggingIn)
		case "list":
			r.file(o.value, reading)
			r.noteFile(r.st.dir, o.value)
			r.path(someText, reading)
		case "run":
			r.childShell("sh", o.value, nil)
		}
	}
}

// file is path for an argument where "-" means a standard stream.
func (r *reader) file(name string, how access) {
	if name != "-" {
		r.path(name, how)
	}
}

func (r *reader) operands(p *programs.Program, a *arguments) {
	operands, deep := a.operands, a.has("deep")
	if p.Skip > 0 && len(operands) > 0 && !a.has("pattern") && !isSplit(operands[0]) {
		operands = operands[1:]
	}
	if more, ok := a.value("more"); ok && p.Operands != programs.Named && p.Operands != programs.URLs {
		operands = append([]string{more}, operands...)
	}
	switch p.Operands {
	case programs.Scripted:
		r.scripted(a)
	case programs.Compared:
		r.diff(a)
	case programs.Copied, programs.Moved, programs.Linked, programs.Synced:
		r.transfer(p.Operands, a)
	case programs.URLs:
		r.download(a)
	case programs.VariableNames:
		if len(operands) == 0 || slices.ContainsFunc(operands, func(name string) bool { return !known(name) }) {
			r.variable("*")
		}
	}
	for i, name := range operands {
		switch p.Operands {
		case programs.Inputs:
			r.file(name, reading)
			if !a.has("counts") {
				r.readFound(name, action.Lines{})
			}
		case programs.Outputs:
			r.path(name, writing.deep(deep))
		case programs.Removed:
			r.path(name, writing.deep(deep).unfollowed().removing())
		case programs.Folders:
			r.path(name, access{kind: writing.kind, role: writing.role, makesFolder: true})
		case programs.InOut:
			if i == 0 {
				r.file(name, reading)
			} else {
				r.file(name, writing)
			}
		case programs.Compressed:
			r.file(name, reading.deep(deep))
			if !a.has("listing") {
				r.file(name, writing.deep(deep))
			}
		case programs.VariableNames:
			r.noteGuardVariable(name)
			r.noteSecret(name)
		}
	}
}

// scripted reads programs such as sed, whose first operand is not a file.
func (r *reader) scripted(a *arguments) {
	if a.has("sed") {
		r.sedScripts(a)
	}
	files := a.operands
	suffix, edits := a.value("edit")
	if extension, ok := a.value("extension"); ok {
		edits = strings.HasPrefix(extension, "inplace")
	}
	if edits && len(files) > 1 && files[0] == "" {
		files = files[1:] // BSD's sed -i ''
	}
	if len(files) > 0 && !a.has("pattern") && !a.has("pattern-file") && !a.has("from-file") {
		if isSplit(files[0]) {
			r.path(someText, reading)
		}
		files = files[1:]
	}
	if a.has("more") {
		r.path(someText, reading)
	}
	if a.has("text") {
		r.mentions(files)
		return
	}
	for _, name := range files {
		if variable, _, ok := strings.Cut(name, "="); ok && a.has("assignments") && syntax.ValidName(variable) {
			continue
		}
		r.file(name, reading)
		if edits {
			r.file(name, writing)
			if suffix != "" {
				r.file(backupName(name, suffix), writing)
			}
		} else {
			r.readFound(name, action.Lines{})
		}
	}
}

// backupName returns the file in which sed -i keeps the old text.
func backupName(name, suffix string) string {
	if strings.Contains(suffix, "*") && len(suffix) <= maxPath && len(name) <= maxPath {
		return strings.ReplaceAll(suffix, "*", name)
	}
	return name + suffix
}

// searchGlob records the files that a search's own glob could select in a folder.
func (r *reader) searchGlob(dir, glob string) {
	if len(glob) > maxPath {
		return
	}
	for _, choice := range r.choices(glob) {
		name := strings.TrimPrefix(strings.ReplaceAll(choice, "**/", ""), "/")
		name = firstOfClasses(name)
		if short := strings.ReplaceAll(name, "*", ""); short != "" {
			r.path(under(dir, strings.TrimPrefix(short, "/")), mentioning)
		}
		if strings.Contains(name, "*") {
			r.path(under(dir, strings.ReplaceAll(name, "*", "x")), mentioning)
		}
	}
}

// firstOfClasses replaces each [abc] in a glob by its first character.
func firstOfClasses(glob string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(glob, "[")
		class, after, closed := strings.Cut(rest, "]")
		if !closed || class == "" {
			return out.String() + glob
		}
		out.WriteString(before + class[:1])
		glob = after
	}
}

// transfer reads cp, mv, ln and their like.
func (r *reader) transfer(kind programs.OperandKind, a *arguments) {
	sources, deep := a.operands, a.has("deep")
	if a.has("folders") {
		for _, name := range sources {
			r.path(name, writing)
		}
		return
	}
	dest, into := a.value("into")
	switch {
	case into:
	case len(sources) > 1:
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
		into = !a.has("exactly") && (len(sources) > 1 || r.looksLikeFolder(dest, !a.has("no-follow")))
	case len(sources) == 1 && isSplit(sources[0]):
		dest = someText
	case kind == programs.Linked:
		dest, into = ".", true
	}
	for _, source := range sources {
		if !r.spend(len(dest) / bytesPerStep) {
			return
		}
		target := dest
		if name := path.Base(source); into && a.has("parents") {
			target = under(dest, strings.TrimPrefix(source, "/"))
		} else if into && name != "." && name != ".." && name != "/" && (kind != programs.Synced || !strings.HasSuffix(source, "/")) {
			target = under(dest, name)
		}
		switch kind {
		case programs.Linked:
			r.link(source, target, a)
		case programs.Synced:
			if deep && remoteHost(dest) != "" && remoteHost(source) == "" { // elsewhere, no rule knows the files
				search := action.Search{Files: action.Files{Follows: true}}
				if !a.has("everything") && !a.has("read") {
					search.Picks = r.picks(a, source)
				}
				r.searchIn(source, action.Operand, search)
			} else {
				r.remoteOrPath(source, reading.deep(deep))
			}
			if a.has("edit") {
				r.remoteOrPath(source, writing.deep(deep))
			}
			r.remoteOrPath(target, writing.deep(deep))
		case programs.Moved:
			r.path(source, reading.deep(true).unfollowed())
			r.path(source, writing.deep(true).unfollowed())
			r.path(target, writing.deep(true).unfollowed())
		default:
			r.path(source, reading.deep(deep))
			r.path(target, writing.deep(deep))
		}
		if kind != programs.Linked && (deep || kind == programs.Moved) {
			r.noteCopy(source, target, false)
		}
		if actual, ok := r.throughLink(source, r.st.dir, false); ok && kind != programs.Linked {
			r.noteLink(target, actual)
		} else if a.has("link") {
			r.noteLink(target, under(r.st.dir, source))
		}
	}
}

// looksLikeFolder reports whether a destination is a folder, or one that the line makes.
func (r *reader) looksLikeFolder(name string, follow bool) bool {
	if strings.HasSuffix(name, "/") || name == "." || name == ".." {
		return true
	}
	if !known(name) || r.st.dir == "" && !isAbs(name) || !r.spend(statCost+len(r.disk.folders)) {
		return false
	}
	full, stat := under(r.st.dir, name), os.Lstat
	if follow {
		stat = os.Stat
		if actual, ok := r.throughLink(name, r.st.dir, false); ok {
			full = actual
		}
	}
	if !r.inScript() {
		if info, err := stat(full); err == nil {
			return info.IsDir()
		}
	}
	return slices.ContainsFunc(r.disk.folders, func(made string) bool { return paths.Within(filepath.Clean(made), filepath.Clean(full)) })
}

func (r *reader) link(source, name string, a *arguments) {
	if a.has("symbolic") && !a.has("relative") && known(name) {
		if dir := path.Dir(name); dir != "." && !strings.HasPrefix(source, "\x00") {
			source = under(dir, source)
		}
	}
	if a.has("symbolic") {
		r.path(source, mentioning)
	} else {
		// A hard link is the file itself, under a name that no rule knows.
		r.path(source, reading)
		r.path(source, writing)
	}
	r.path(name, writing.unfollowed())
	r.noteCopy(source, name, true)
	r.noteLink(name, filepath.ToSlash(under(r.st.dir, source)))
}
