package patch

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// unified reads a unified or git diff. Text between files is ignored, as patch does.
func (s *scanner) unified() error {
	var oldLeft, newLeft int // lines still due in the hunk
	var oldName string
	for s.next() {
		if (oldLeft > 0 || newLeft > 0) && !s.miscounted(oldLeft, newLeft) {
			switch s.line[:min(len(s.line), 1)] {
			case "", " ":
				oldLeft, newLeft = oldLeft-1, newLeft-1
				continue
			case "-":
				oldLeft--
				continue
			case "+":
				newLeft--
				continue
			case `\`:
				continue
			}
		}
		oldLeft, newLeft = 0, 0
		// patch accepts a diff that is indented.
		line := strings.TrimLeft(s.line, " \t")
		word, rest, _ := strings.Cut(line, " ")
		var err error
		switch word {
		case "@@":
			if line == s.line {
				oldLeft, newLeft = hunkSize(rest)
			}
		case "---":
			oldName, err = s.addFileName(rest, "")
		case "+++", "Index:":
			_, err = s.addFileName(rest, oldName)
		case "diff":
			if names, ok := strings.CutPrefix(rest, "--git "); ok {
				err = s.addGitNames(names)
			}
		case "rename", "copy":
			if side, name, _ := strings.Cut(rest, " "); line == s.line && (side == "from" || side == "to" || side == "old" || side == "new") {
				if name, _, err = cutName(name); err == nil {
					err = s.add(name)
				}
			}
		case "***":
			err = fmt.Errorf("%.80q is no header of a unified diff; if this is not one, start with %q", line, begin)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// miscounted reports whether the next file starts here although the hunk claims
// more lines. Tools that recount hunks would go on to patch that file.
func (s *scanner) miscounted(oldLeft, newLeft int) bool {
	if !strings.HasPrefix(s.line, "--- ") || !strings.HasPrefix(s.rest, "+++ ") || oldLeft == 1 && newLeft == 1 {
		return false
	}
	_, third, _ := strings.Cut(s.rest, "\n")
	return strings.HasPrefix(third, "@@")
}

// hunkSize reads "-1,2 +3,4 @@". A size that cannot be read is 0, so that the
// lines after it are searched for headers.
func hunkSize(text string) (oldLines, newLines int) {
	size := func(sign string) int {
		var span string
		span, text, _ = strings.Cut(text, " ")
		_, count, counted := strings.Cut(span, ",")
		if !counted && strings.HasPrefix(span, sign) {
			return 1
		}
		n, _ := strconv.ParseUint(count, 10, 31)
		return int(n)
	}
	return size("-"), size("+")
}

// cutName splits text after its first name, which is quoted or ends at a tab.
func cutName(text string) (name, rest string, err error) {
	if !strings.HasPrefix(text, `"`) {
		name, rest = text, ""
		if i := strings.IndexByte(text, '\t'); i >= 0 {
			name, rest = text[:i], text[i:]
		}
		return name, rest, nil
	}
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil {
		return "", "", fmt.Errorf("the quoted file name %.80q is malformed", text)
	}
	name, err = strconv.Unquote(quoted)
	return name, text[len(quoted):], err
}

// addFileName adds and returns the name on a "---" or "+++" line. other is the
// name on the line before.
func (s *scanner) addFileName(text, other string) (string, error) {
	text = strings.TrimLeft(text, " \t")
	name, rest, err := cutName(text)
	if err != nil || name == "" {
		return "", err
	}
	// With no tab after it, git reads a name to the end of the line, and patch to a space.
	if word, _, spaced := strings.Cut(name, " "); spaced && rest == "" && text[0] != '"' {
		if err := s.addSide(word, other); err != nil || word == "/dev/null" {
			return word, err
		}
	}
	return name, s.addSide(name, other)
}

// addSide adds one side's name, less its "a/" or "b/". If it differs from the other
// side's only in some other first folder, that may be a prefix too.
func (s *scanner) addSide(name, other string) error {
	prefix, bare, _ := strings.Cut(name, "/")
	otherPrefix, otherBare, _ := strings.Cut(other, "/")
	switch {
	case name == "/dev/null":
		return nil
	case bare == "":
	case prefix == "a" || prefix == "b":
		return s.add(strings.TrimLeft(bare, "/"))
	case bare == otherBare && prefix != otherPrefix:
		return s.add(name, bare)
	}
	return s.add(name)
}

// addGitNames adds the two names after "diff --git", which are all that a change
// of mode, or an empty or binary file, has.
func (s *scanner) addGitNames(text string) error {
	var first, second string
	var err error
	quote, half := strings.Index(text, ` "`), len(text)/2
	switch {
	case strings.HasPrefix(text, `"`):
		first, second, err = cutName(text)
	case quote >= 0:
		first, second = text[:quote], text[quote:]
	case strings.Count(text, " ") == 1:
		first, second, _ = strings.Cut(text, " ")
	case strings.Count(text, " b/") == 1 && strings.HasPrefix(text, "a/"):
		first, second, _ = strings.Cut(text, " b/")
		second = "b/" + second
	case half > 2 && text[half] == ' ' && text[2:half] == text[min(half+3, len(text)):]:
		first, second = text[:half], text[half:]
	case s.renames():
		return nil
	default:
		err = errors.New("the two file names cannot be told apart; put them in double quotes")
	}
	if err == nil {
		second, _, err = cutName(strings.TrimPrefix(second, " "))
	}
	if err != nil {
		return err
	}
	return errors.Join(s.addSide(first, second), s.addSide(second, first))
}

// renames reports whether the git header that starts here goes on to name both files.
func (s *scanner) renames() bool {
	ahead := *s
	for ahead.next() {
		switch word, _, _ := strings.Cut(ahead.line, " "); word {
		case "rename", "copy":
			return true
		case "old", "new", "similarity":
		default:
			return false
		}
	}
	return false
}
