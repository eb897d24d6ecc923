package paths

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives is how many patterns the braces of one may stand for.
const maxAlternatives = 256

type segmentKind uint8

const (
	literal segmentKind = iota // text is the name
	star                       // prefix, one "*", suffix
	glob                       // text is any other glob of one name
	deep                       // "**"
)

// segment is the part of a pattern between two slashes.
type segment struct {
	kind segmentKind
	text string
	// Every name that a star or glob matches starts with prefix and ends with suffix.
	prefix, suffix string
}

// parseSegment reads text, which holds no slash and no live brace.
func parseSegment(text string) segment {
	if text == "**" {
		return segment{kind: deep}
	}
	if !strings.ContainsAny(text, `*?[\`) {
		return segment{text: text}
	}
	s := segment{}
	var source, run []byte // the glob for doublestar; the literal since the last wildcard
	for i := 0; i < len(text); i++ {
		c, end := text[i], tokenEnd(text, i)
		if c == '*' || c == '?' || c == '[' && end > i {
			if s.kind == literal {
				s.prefix = string(run)
			}
			if s.kind == literal && c == '*' {
				s.kind = star
			} else {
				s.kind = glob
			}
			source, run = append(source, text[i:end+1]...), run[:0]
		} else {
			source, run = appendEscaped(source, text[end]), append(run, text[end])
		}
		i = end
	}
	if s.kind == literal {
		return segment{text: string(run)}
	}
	s.text, s.suffix = string(source), string(run)
	return s
}

// tokenEnd returns the index of the last byte of the escape or class at i, or i.
func tokenEnd(text string, i int) int {
	switch text[i] {
	case '\\':
		return min(i+1, len(text)-1)
	case '[':
		first := i + 1
		if first < len(text) && (text[first] == '!' || text[first] == '^') {
			first++
		}
		for j := first; j < len(text) && text[j] != '/'; j++ {
			switch {
			case text[j] == '\\':
				j++
			case text[j] == ']' && j == first:
				return i
			case text[j] == ']':
				return j
			}
		}
	}
	return i
}

// matches reports whether s, which is not deep, matches the name.
func (s *segment) matches(name string) bool {
	switch s.kind {
	case literal:
		return name == s.text
	case star:
		return len(name) >= len(s.prefix)+len(s.suffix) && strings.HasPrefix(name, s.prefix) && strings.HasSuffix(name, s.suffix)
	}
	return doublestar.MatchUnvalidated(s.text, name)
}

func (s *segment) anyName() bool { return s.kind == star && s.text == "*" }

// expand rewrites text with split until split leaves every result alone.
func expand(done []string, text string, split func(string) ([]string, error)) ([]string, error) {
	parts, err := split(text)
	if parts == nil && err == nil {
		if len(done) == maxAlternatives {
			return nil, fmt.Errorf("it stands for more than %d patterns; write several rules", maxAlternatives)
		}
		return append(done, text), nil
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		done, err = expand(done, parts[i], split)
	}
	return done, err
}

// splitBraces returns text with each choice of its first braces, or nil.
func splitBraces(text string) ([]string, error) {
	var choices []string
	depth, open, start := 0, 0, 0
	for i := 0; i < len(text); i = tokenEnd(text, i) + 1 {
		switch c := text[i]; {
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == '}' && depth > 1:
			depth--
		case c == ',' && depth == 1:
			choices, start = append(choices, text[start:i]), i+1
		case c == '}' && depth == 1:
			choices = append(choices, text[start:i])
			for n, choice := range choices {
				choices[n] = text[:open] + choice + text[i+1:]
			}
			return choices, nil
		}
	}
	if depth > 0 {
		return nil, errors.New(`a "{" is never closed; write "\{" for the character`)
	}
	return nil, nil
}

// splitStars spells out the first "**" that shares a segment, as in "src/**.go":
// it either stays in that segment or crosses some. It returns nil if there is none.
func splitStars(text string) ([]string, error) {
	for i := 0; i < len(text); i = tokenEnd(text, i) + 1 {
		if !strings.HasPrefix(text[i:], "**") {
			continue
		}
		before, after := text[:i], strings.TrimLeft(text[i:], "*")
		starts, ends := i == 0 || text[i-1] == '/', after == "" || after[0] == '/'
		switch {
		case starts && ends && len(before)+2+len(after) == len(text):
			i++
		case starts && ends:
			return []string{before + "**" + after}, nil
		case starts:
			return []string{before + "**/*" + after}, nil
		case ends:
			return []string{before + "*/**" + after}, nil
		default:
			return []string{before + "*" + after, before + "*/**/*" + after}, nil
		}
	}
	return nil, nil
}

// Escape returns a pattern in which every character of path stands for itself.
func Escape(path string) string {
	out := make([]byte, 0, len(path)+8)
	for i := range len(path) {
		out = appendEscaped(out, path[i])
	}
	return string(out)
}

func appendEscaped(out []byte, c byte) []byte {
	switch c {
	case '*', '?', '[', ']', '{', '}', '\\', '~', '$':
		out = append(out, '\\')
	}
	return append(out, c)
}
