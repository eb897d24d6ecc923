package shell

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// maxPath is the longest text that can be a path.
const maxPath = 4096

// access is what is done to a path.
type access struct {
	kind              action.Kind
	role              action.Role
	recursive, itself bool
	makesFolder       bool
	namesOnly         bool
	removes           bool
	key, staged       bool
	opens             bool // it is a Mention, but surely a file
	search            *action.Search
}

var (
	reading    = access{kind: action.Read, role: action.Operand}
	listingAll = access{kind: action.Read, role: action.Operand, recursive: true, namesOnly: true}
	writing    = access{kind: action.Write, role: action.Operand}
	mentioning = access{kind: action.Read, role: action.Mention}
	loggingIn  = access{kind: action.Read, role: action.Mention, key: true}
)

func (a access) deep(recursive bool) access {
	a.recursive = recursive
	return a
}

func (a access) removing() access {
	a.removes = true
	return a
}

func (a access) unfollowed() access {
	a.itself = true
	return a
}

// disk holds what the line does to the file system that bears on its later commands.
type disk struct {
	links   map[string]string // each link that it makes, and where that points
	written map[string]bool   // kept only if the line changes folder
	folders []string          // the folders that it may make
	copies  []copying
	// inputs are the files that it has opened for reading. outputMoved says that another stream than standard input may be one.
	inputs      []openFiles
	outputMoved bool
	// wrote says that it has written to some file, and ignoresChanged that the file may say what searches leave out.
	wrote, ignoresChanged bool
	held                  bool // exec has opened a file, which any later program may read
}

// copying is a folder that the line copies, moves or links to, by absolute paths.
type copying struct {
	from, to string
	link     bool
}

func (r *reader) noteCopy(from, to string, link bool) {
	if known(from) && known(to) && r.st.dir != "" && !r.inScript() {
		r.disk.copies = append(r.disk.copies, copying{under(r.st.dir, from), filepath.Clean(under(r.st.dir, to)), link})
	}
}

func isAbs(path string) bool { return strings.HasPrefix(path, "/") || filepath.IsAbs(path) }

// under joins a path to a folder without cleaning it, as ".." may follow a link.
func under(dir, path string) string {
	if isAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

// isDevice reports whether a path is a stream of the process rather than a file.
func isDevice(path string) bool {
	switch name, ok := strings.CutPrefix(path, "/dev/"); name {
	case "null", "stdin", "stdout", "stderr", "tty", "zero", "random", "urandom":
		return ok
	default:
		fd, numbered := strings.CutPrefix(name, "fd/")
		return ok && numbered && isDigits(fd)
	}
}

// path records an access to a path in the current folder.
func (r *reader) path(name string, how access) {
	if r.err != nil || name == "" {
		return
	}
	if isDevice(name) && !how.itself {
		if how.kind == action.Write {
			r.reopened(name, how)
		}
		return
	}
	if how.kind == action.Write {
		r.disk.wrote = true
		r.disk.ignoresChanged = r.disk.ignoresChanged || strings.HasSuffix(name, "ignore") || strings.HasSuffix(name, "exclude") || holes(name)&computed != 0
	}
	dir := r.st.dir
	a := action.Action{
		Kind: how.kind, Role: how.role, Target: name, Dir: dir, Search: how.search,
		Recursive: how.recursive, NamesOnly: how.namesOnly, Removes: how.removes, Key: how.key, Staged: how.staged,
		Itself: how.itself && !strings.HasSuffix(name, "/"),
	}
	if !known(name) || dir == "" && !isAbs(name) {
		if how.role != action.Mention || how.opens && r.sourcesOf(name) != nil {
			a.Target, a.Unknown, a.From = describe(name), true, r.sourcesOf(name)
			r.emit(a)
		}
		if strings.Trim(knownPart(name), "/") != "" {
			r.emit(action.Action{
				Kind: action.Read, Role: action.Mention, Target: sample(name), Dir: cmp.Or(dir, r.ctx.Dir),
				Recursive: how.recursive && known(name),
			})
			// What is known may be enough to tell that the write is to a blocked place.
			if how.kind == action.Write {
				r.emit(action.Action{Kind: action.Write, Role: action.Mention, Target: sample(name), Dir: cmp.Or(dir, r.ctx.Dir), Itself: a.Itself})
			}
		}
		return
	}
	if actual, linked := r.throughLink(name, dir, a.Itself); linked {
		if how.role != action.Mention {
			a.Unknown = true
			r.emit(a)
		}
		a.Target, a.Unknown = sample(actual), false
	}
	r.emit(a)
	switch {
	case how.makesFolder:
		r.disk.folders = append(r.disk.folders, under(dir, name))
	case how.kind == action.Write && r.moves:
		if r.disk.written == nil {
			r.disk.written = map[string]bool{}
		}
		r.disk.written[filepath.Clean(under(dir, name))] = true
	}
}

// writtenTo reports whether the line has written to a clean path, or to a folder above it.
func (r *reader) writtenTo(path string) bool {
	for len(r.disk.written) > 0 && r.spend(1+len(path)/bytesPerStep) {
		if r.disk.written[path] {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = parent
	}
	return false
}

// noteLink records that the line makes a link.
func (r *reader) noteLink(name, target string) {
	if !known(name) || r.st.dir == "" && !isAbs(name) {
		return
	}
	if r.disk.links == nil {
		r.disk.links = map[string]string{}
	}
	r.disk.links[filepath.Clean(under(r.st.dir, name))] = target
}

// throughLink reports whether a path passes a link that the line made, and if so where it may lead.
func (r *reader) throughLink(name, dir string, itself bool) (actual string, linked bool) {
	if len(r.disk.links) == 0 || len(name) > maxPath {
		return "", false
	}
	actual = under(dir, name)
	for hops, end := 0, 1; end <= len(actual) && hops < 8; end++ {
		if end < len(actual) && actual[end] != '/' || end == len(actual) && itself || !r.spend(1+end/bytesPerStep) {
			continue
		}
		if target, ok := r.disk.links[filepath.Clean(actual[:end])]; ok {
			actual, linked, hops, end = target+actual[end:], true, hops+1, 0
		}
	}
	return actual, linked
}

// mentions records the arguments of a program that is not well known.
func (r *reader) mentions(args []string) {
	options := true
	for _, arg := range args {
		switch {
		case !options || !strings.HasPrefix(arg, "-"):
			r.mention(arg)
		case arg == "--":
			options = false
		case strings.Contains(arg, "="):
			r.mention(arg[strings.IndexByte(arg, '=')+1:])
		case len(arg) > 2 && arg[1] != '-' && strings.ContainsAny(arg[2:], "/."):
			r.mention(arg[2:])
		}
	}
}

// mention records text that may be, or may hold, a path or a URL.
func (r *reader) mention(text string) {
	if text == "" || text == "-" {
		return
	}
	if isWebURL(text) {
		r.url(text, action.Mention)
		return
	}
	if len(text) > maxPath || strings.IndexByte(text, '\n') >= 0 {
		return
	}
	if file, ok := fileURL(text); ok {
		r.path(file, mentioning)
		return
	}
	r.path(text, mentioning)
	if !strings.ContainsAny(text, "=:@") {
		return
	}
	// name=value, @file, and each side of source:destination or HEAD:path.
	if name, value, ok := strings.Cut(text, "="); ok && !strings.Contains(name, " ") {
		if text = value; isWebURL(text) {
			r.url(text, action.Mention)
			return
		}
		r.mentionPart(text)
	}
	if file, ok := strings.CutPrefix(text, "@"); ok {
		r.mentionPart(file)
	}
	if strings.ContainsAny(text, ":,") && !strings.Contains(text, "://") && !strings.Contains(text, ": ") {
		for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ':' || c == ',' }) {
			r.mentionPart(part[strings.IndexByte(part, '=')+1:])
		}
	}
}

// mentionPart records a path inside an argument, where programs often expand ~ themselves.
func (r *reader) mentionPart(path string) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = under(r.ctx.Home, rest)
	}
	r.path(path, mentioning)
}
