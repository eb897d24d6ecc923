package patch

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

const begin = "*** Begin Patch"

// isEnvelope reports whether text opens with the begin marker, perhaps in a heredoc.
func isEnvelope(text string) bool {
	text = strings.TrimLeftFunc(text, isBlank)
	if strings.HasPrefix(text, "<<") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.HasPrefix(strings.TrimLeftFunc(text, isBlank), begin)
}

// envelope reads the "*** Begin Patch" format. Codex and OpenClaw trim a line
// wherever a header may stand. In the body of an update a leading space marks
// context instead, except that OpenClaw takes an indented "Move to" on its first line.
func (s *scanner) envelope() error {
	updateAt := 0 // the line of the header of the update that is being read
	for s.next() {
		if strings.Contains(s.line, "\r***") {
			return errors.New("a header follows a bare carriage return; end lines with LF or CRLF")
		}
		header, ok := strings.CutPrefix(strings.TrimLeftFunc(s.line, isBlank), "***")
		if !ok {
			continue
		}
		verb, name, _ := strings.Cut(header, ":")
		verb = strings.TrimRightFunc(verb, isBlank)
		if updateAt > 0 && s.line[0] == ' ' && (verb != " Move to" || s.number != updateAt+1) {
			continue
		}
		switch verb {
		case " Begin Patch", " End Patch", " Environment ID":
			updateAt = 0
			continue
		case " End of File":
			continue
		case " Add File", " Delete File":
			updateAt = 0
		case " Update File":
			updateAt = s.number
		case " Move to":
		default:
			return fmt.Errorf("%.80q is no known header; use Add File, Update File, Move to or Delete File", s.line)
		}
		if err := s.addHeaderName(strings.TrimPrefix(name, " "), verb == " Move to"); err != nil {
			return err
		}
	}
	return nil
}

// addHeaderName adds each path that a host could take the name in a header for.
func (s *scanner) addHeaderName(written string, move bool) error {
	name := strings.TrimFunc(written, isBlank)
	if strings.Trim(written, " \t") != name {
		return fmt.Errorf("the file name %.80q starts or ends with an invisible character; remove it", written)
	}
	// Hosts keep blanks before a name, and some Codex versions those after a move's.
	readings := []string{name, strings.TrimRight(written, " \t")}
	if move {
		readings = append(readings, written)
	}
	// OpenClaw drops a leading "@".
	if bare, ok := strings.CutPrefix(name, "@"); ok {
		readings = append(readings, bare)
	}
	// Hosts apply ".." to the text, where the kernel would follow a link first.
	for _, reading := range readings {
		if strings.Contains(reading, "..") {
			readings = append(readings, path.Clean(reading))
		}
	}
	return s.add(readings...)
}
