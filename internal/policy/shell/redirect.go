package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// files is what a statement's redirects open, and the state that they do it in.
type files struct {
	st            *state
	from          int // how many actions came before the statement's own
	reads, writes []string
	moved         bool    // standard input is redirected
	input         *string // the text on standard input, if it is given in the line
}

func (r *reader) redirects(redirs []*syntax.Redirect) (f files) {
	for _, rd := range redirs {
		fd := ""
		if rd.N != nil {
			fd = rd.N.Value
		}
		if name, ok := strings.CutPrefix(fd, "{"); ok {
			r.assignNamed(strings.TrimSuffix(name, "}"), someNumber)
		}
		stdin := fd != "" && strings.Trim(fd, "0") == ""
		var input *string
		switch rd.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			text := r.heredoc(rd)
			input, stdin = &text, stdin || fd == ""
		case syntax.WordHdoc:
			text := r.text(rd.Word, bare)
			input, stdin = &text, stdin || fd == ""
		case syntax.DplIn:
			r.text(rd.Word, bare)
			stdin = stdin || fd == ""
			r.disk.outputMoved = r.disk.outputMoved || fd != "" && !stdin
		case syntax.RdrIn:
			from := len(f.reads)
			f.reads = r.targets(f.reads, rd.Word)
			r.disk.inputs = append(r.disk.inputs, openFiles{f.reads[from:], r.st.dir})
			r.disk.outputMoved = r.disk.outputMoved || fd != "" && !stdin
			stdin = stdin || fd == ""
		case syntax.RdrInOut:
			from := len(f.writes)
			f.writes = r.targets(f.writes, rd.Word)
			f.reads = append(f.reads, f.writes[from:]...)
			stdin = stdin || fd == ""
		case syntax.DplOut:
			var buf [1]string
			for _, target := range r.fields(buf[:0], rd.Word) {
				r.disk.outputMoved = r.disk.outputMoved || target != "1" && target != "2" && target != "-"
				if fd := strings.TrimSuffix(target, "-"); fd != "" && fd != someNumber && !isDigits(fd) {
					f.writes = append(f.writes, target)
					if holes(target)&computed != 0 || strings.ContainsAny(knownPart(target), "$`~*?[{(\\\"'") {
						r.opaque("what >&" + target + " expands to") // bash expands this name twice
						f.writes = append(f.writes, someText)
					}
				}
			}
		default:
			f.writes = r.targets(f.writes, rd.Word)
		}
		if stdin {
			f.input, f.moved = input, true
		}
	}
	f.st, f.from = r.st, len(r.out)
	return f
}

func isDigits(text string) bool { return isNumber(text) && text[0] != '-' }

// targets appends the files that a redirect's word could name. Bash splits it
// and expands globs, and a POSIX shell does neither.
func (r *reader) targets(to []string, word *syntax.Word) []string {
	var buf [1]string
	found := r.fields(buf[:0], word)
	if len(found) > 1 {
		found = append(found, r.text(word, bare))
	}
	for _, target := range found {
		if !isDevice(target) || len(r.disk.inputs) > 0 && target != "/dev/null" {
			to = append(to, target)
		}
	}
	return to
}

// redirected records the files of a statement. If one cannot be opened, the
// statement fails without having run.
func (r *reader) redirected(f files, out flow, wellKnown bool) flow {
	r.noteInput(f)
	if len(f.reads)+len(f.writes) == 0 {
		return out
	}
	r.st = f.st
	if len(f.reads) > 0 {
		unmarkFilters(r.out[f.from:])
	}
	read := access{kind: action.Read, role: action.Mention, opens: true}
	if wellKnown {
		read = reading
	}
	for _, name := range f.reads {
		r.opened(name, read)
	}
	for _, name := range f.writes {
		r.opened(name, access{kind: action.Write, role: action.Redirect})
	}
	return r.both(out, flow{failed: f.st.alone()})
}

// openFiles are those that one redirect may have opened for reading.
type openFiles struct {
	names []string
	dir   string
}

// reopened records a write to a stream such as /dev/fd/3. Linux opens the file behind it
// afresh, so it writes to one that the line had only opened for reading.
func (r *reader) reopened(stream string, how access) {
	isOutput := slices.Contains([]string{"/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/dev/fd/63"}, stream)
	if isOutput && !r.disk.outputMoved || !isOutput && stream != "/dev/stdin" && !strings.HasPrefix(stream, "/dev/fd/") {
		return
	}
	if !r.spend(len(r.disk.inputs)) {
		return
	}
	for _, opened := range r.disk.inputs {
		for _, name := range opened.names {
			switch {
			case !r.spend(1), isDevice(name):
			case opened.dir == "" && !isAbs(name):
				r.path(someText, how)
			default:
				r.path(under(opened.dir, name), how)
			}
		}
	}
}

// opened records a file that the shell opens, which may be one of bash's sockets.
func (r *reader) opened(name string, how access) {
	for _, prefix := range [...]string{"/dev/tcp/", "/dev/udp/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			host, port, _ := strings.Cut(rest, "/")
			if strings.Contains(host, ":") {
				host = "[" + host + "]"
			}
			if isDigits(port) {
				host += ":" + port
			}
			r.url("http://"+host+"/", action.Operand)
			return
		}
	}
	r.path(name, how)
}

func (r *reader) heredoc(rd *syntax.Redirect) string {
	if rd.Hdoc == nil {
		return ""
	}
	quoting := inHeredoc
	for _, part := range rd.Word.Parts {
		if lit, ok := part.(*syntax.Lit); !ok || strings.Contains(lit.Value, `\`) {
			quoting = verbatim
		}
	}
	text := r.text(rd.Hdoc, quoting)
	if rd.Op != syntax.DashHdoc {
		return text
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimLeft(line, "\t"))
	}
	return trimmed.String()
}
