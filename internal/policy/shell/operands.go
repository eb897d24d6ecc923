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
)

// wellKnown reads the arguments of a program in the tables. It may change the current state.
func (r *reader) wellKnown(p *program, c command) {
	args := c.args[1:]
	switch p.operands {
	case subcommand:
		r.mentions(args)
	case gitCommand:
		r.git(p, args)
	case wrapped:
		r.wrapper(p, c)
	case shellScript:
		r.startShell(c)
	case searched:
		r.search(p, c)
	case findExpression:
		r.find(args)
	case fdPattern:
		r.fd(p, args)
	case keyValues:
		r.dd(args)
	case tarred:
		r.tar(p, args)
	case zipped, unzipped:
		r.zip(p, args)
	default:
		if p.operands != named || p.options != "" {
			a := p.sort(args, false)
			r.optionEffects(&a)
			r.operands(p, &a)
		}
	}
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
		case "list":
			r.file(o.value, reading)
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

func (r *reader) operands(p *program, a *arguments) {
	operands, deep := a.operands, a.has("deep")
	if p.skip > 0 && len(operands) > 0 && !a.has("pattern") && !isSplit(operands[0]) {
		operands = operands[1:]
	}
	if more, ok := a.value("more"); ok && p.operands != named && p.operands != urls {
		operands = append([]string{more}, operands...)
	}
	switch p.operands {
	case scripted:
		r.scripted(a)
	case compared:
		r.diff(a)
	case copied, moved, linked, synced:
		r.transfer(p.operands, a)
	case urls:
		r.download(a)
	case variableNames:
		if len(operands) == 0 || slices.ContainsFunc(operands, func(name string) bool { return !known(name) }) {
			r.variable("*")
		}
	}
	for i, name := range operands {
		switch p.operands {
		case inputs:
			r.file(name, reading)
			if !a.has("counts") {
				r.readFound(name, action.Lines{})
			}
		case outputs:
			r.path(name, writing.deep(deep))
		case removed:
			r.path(name, writing.deep(deep).unfollowed())
		case folders:
			r.path(name, access{kind: writing.kind, role: writing.role, makesFolder: true})
		case inOut:
			if i == 0 {
				r.file(name, reading)
			} else {
				r.file(name, writing)
			}
		case compressed:
			if r.file(name, reading.deep(deep)); !a.has("listing") {
				r.file(name, writing.deep(deep))
			}
		case variableNames:
			r.guarded(name)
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
		if r.file(name, reading); edits {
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
	for _, parts := range r.braces(&syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: glob}}}) {
		name := strings.TrimPrefix(strings.ReplaceAll((&syntax.Word{Parts: parts}).Lit(), "**/", ""), "/")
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
func (r *reader) transfer(kind operandKind, a *arguments) {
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
	case kind == linked:
		dest, into = ".", true
	}
	for _, source := range sources {
		if !r.spend(len(dest) / bytesPerStep) {
			return
		}
		target := dest
		if name := path.Base(source); into && a.has("parents") {
			target = under(dest, strings.TrimPrefix(source, "/"))
		} else if into && name != "." && name != ".." && name != "/" && (kind != synced || !strings.HasSuffix(source, "/")) {
			target = under(dest, name)
		}
		switch kind {
		case linked:
			r.link(source, target, a)
		case synced:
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
		case moved:
			r.path(source, reading.deep(true).unfollowed())
			r.path(source, writing.deep(true).unfollowed())
			r.path(target, writing.deep(true).unfollowed())
		default:
			r.path(source, reading.deep(deep))
			r.path(target, writing.deep(deep))
		}
		if kind != linked && (deep || kind == moved) {
			r.noteCopy(source, target, false)
		}
		if actual, ok := r.throughLink(source, r.st.dir, false); ok && kind != linked {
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
