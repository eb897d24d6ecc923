package search

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/clawguard/clawguard/internal/policy/action"
)

var (
	posixClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\^?\]?(\[:\w+:\]|[^]])*\]`) })
	perlClass  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[\^?\]?(\[:\w+:\]|\\[^\pL\d]|\\[dDsSwWnrt]|[^][\\])*\]`)
	})
	// interval matches the rest of a count such as {2,3}, and perlGroup what may follow a "(".
	interval  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\d, ]+)\\?}`) })
	perlGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\?(<?[=!]|P?<\w+>|[ims]*(-[ims]+)?[:)])`) })
)

// translator rewrites a pattern in Go's syntax, so that it matches at least as much.
type translator struct {
	syntax action.Syntax
	rest   string
	out    strings.Builder
	// closers holds the text that ends each open group.
	closers []string
	// repeatable says that what was written last can take a * or a count.
	repeatable bool
}

// translate fails on whatever programs read in different ways.
func translate(pattern string, syntax action.Syntax) (expr string, ok bool) {
	if !utf8.ValidString(pattern) {
		return "", false
	}
	if syntax == action.Fixed {
		return regexp.QuoteMeta(pattern), true
	}
	t := translator{syntax: syntax, rest: pattern}
	for t.rest != "" {
		if !t.next() {
			return "", false
		}
	}
	return t.out.String(), len(t.closers) == 0
}

func (t *translator) write(text string, repeatable bool) bool {
	t.out.WriteString(text)
	t.repeatable = repeatable
	return true
}

func (t *translator) take() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

// next translates one token.
func (t *translator) next() bool {
	if t.rest[0] == '[' {
		return t.class()
	}
	c, escaped := t.take(), false
	if c == '\\' {
		if t.rest == "" {
			return false
		}
		c, escaped = t.take(), true
	}
	basic := t.syntax == action.Basic
	switch {
	case strings.ContainsRune("(){|+?", c) && escaped == basic, c == '*' && !escaped:
		return t.operator(c)
	case escaped:
		return t.escape(c)
	case c == '.':
		return t.write(".", true)
	case c == '^' && basic && t.repeatable, c == '$' && basic && t.rest != "":
		return t.write(`(?:\`+string(c)+"|"+string(c)+")", true) // it is an anchor only in some places
	case c == '^' && basic && t.out.Len() > 0:
		return t.write(`(?:\^|^)`, false)
	case c == '^', c == '$':
		return t.write(string(c), false)
	}
	return t.write(regexp.QuoteMeta(string(c)), true)
}

func (t *translator) operator(c rune) bool {
	switch c {
	case '|':
		return t.write("|", false)
	case '(':
		return t.open()
	case ')':
		last := len(t.closers) - 1
		if last < 0 {
			return false
		}
		closer := t.closers[last]
		t.closers = t.closers[:last]
		return t.write(closer, true)
	}
	repeat := string(c)
	if c == '{' {
		found := interval().FindStringSubmatch(t.rest)
		if found == nil {
			return t.syntax != action.Basic && t.repeatable && t.write(`\{`, true)
		}
		if strings.Contains(found[1], " ") || found[1][0] == ',' || strings.Count(found[1], ",") > 1 || strings.Contains(","+found[1], ",0") && len(found[1]) > 1 && found[1][:2] != "0," {
			return false
		}
		repeat, t.rest = "{"+found[1]+"}", t.rest[len(found[0]):]
	}
	if t.syntax == action.Perl {
		t.rest = strings.TrimPrefix(t.rest, "?") // a lazy repeat finds the same lines
	}
	return t.repeatable && t.write(repeat, false)
}

func (t *translator) open() bool {
	kind := ""
	if t.syntax == action.Perl {
		kind = perlGroup().FindString(t.rest)
		t.rest = t.rest[len(kind):]
	}
	switch {
	case strings.HasSuffix(kind, ")"):
		return t.write("("+kind, false)
	case strings.HasSuffix(kind, "="), strings.HasSuffix(kind, "!"): // a look round the match only narrows it
		t.closers = append(t.closers, "){0})")
		return t.write("(?:(?:", false)
	case !strings.HasSuffix(kind, ":"):
		kind = "?:"
	}
	t.closers = append(t.closers, ")")
	return t.write("("+kind, false)
}

func (t *translator) escape(c rune) bool {
	perl := t.syntax == action.Perl
	switch {
	case strings.ContainsRune("wWsS", c), perl && strings.ContainsRune("dDnrt", c):
		return t.write(`\`+string(c), true)
	case c == 'b', c == 'B':
		return !strings.HasPrefix(t.rest, "{") && t.write(`\`+string(c), false)
	case c == '<', c == '>':
		return t.write(`(?:\b|`+string(c)+")", false)
	case c == '`', c == '\'':
		return t.write("(?:^|$|"+string(c)+")", false)
	case perl && c == 'K':
		return t.write("", false)
	case !perl && strings.ContainsRune("dnrt", c): // GNU reads the letter, and BSD the class
		return t.write(`[\`+string(c)+string(c)+"]", true)
	case c >= '1' && c <= '9' && !perl:
		return t.write("(?:.*)", true)
	case c >= '0' && c <= '9', c|0x20 >= 'a' && c|0x20 <= 'z':
		return false
	}
	return t.write(regexp.QuoteMeta(string(c)), true)
}

func (t *translator) class() bool {
	class := perlClass().FindString(t.rest)
	if t.syntax != action.Perl {
		class = posixClass().FindString(t.rest)
	}
	t.rest = t.rest[len(class):]
	for _, odd := range []string{"[=", "[.", "&&", "--", "~~", "[:<", "[:>"} {
		if class == "" || class == "[]" || class == "[^]" || strings.Contains(class[1:], odd) {
			return false
		}
	}
	if t.syntax != action.Perl {
		class = strings.ReplaceAll(class, `\`, `\\`)
	}
	return t.write(class, true)
}
