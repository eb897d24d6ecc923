package python

import (
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// readString reads the string that starts at the current quote.
func (p *parser) readString(prefix string) {
	line := p.line
	quote := p.src[p.pos : p.pos+1]
	if triple := quote + quote + quote; strings.HasPrefix(p.src[p.pos:], triple) {
		quote = triple
	}
	p.pos += len(quote)
	raw, formatted := strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")
	var parts []*flow.Node
	var text strings.Builder
	start := p.pos
	flush := func() *flow.Node {
		s := p.src[start:p.pos]
		if text.Len() > 0 {
			s = text.String() + s
			text.Reset()
		}
		return flow.Named(flow.Text, line, s)
	}
	for p.pos < len(p.src) {
		switch c, rest := p.src[p.pos], p.src[p.pos:]; {
		case c == quote[0] && strings.HasPrefix(rest, quote):
			node := flush()
			if parts != nil {
				node = flow.New(flow.Concat, line, append(parts, node)...)
			}
			p.pos += len(quote)
			p.token = token{kind: literal, line: line, node: node}
			return
		case c == '\n' && len(quote) == 1:
			p.pos = len(p.src)
		case c == '\n':
			p.line++
			p.pos++
		case c == '\\' && len(rest) > 1 && (!formatted || rest[1] != '{' && rest[1] != '}'):
			if rest[1] == '\n' {
				p.line++
			}
			if raw {
				p.pos += 2
				continue
			}
			decoded, size := unescape(rest, strings.Contains(prefix, "b"))
			text.WriteString(p.src[start:p.pos])
			text.WriteString(decoded)
			p.pos += size
			start = p.pos
		case formatted && (c == '{' || c == '}') && len(rest) > 1 && rest[1] == c:
			text.WriteString(p.src[start : p.pos+1])
			p.pos += 2
			start = p.pos
		case formatted && c == '{':
			parts = append(parts, flush())
			parts = append(parts, p.readField())
			start = p.pos
		default:
			p.pos++
		}
	}
	p.fail(line, "a string is not closed")
}

// unescape decodes the escape at the start of s, and returns its length.
func unescape(s string, bytes bool) (string, int) {
	switch c := s[1]; {
	case c == '\n':
		return "", 2
	case c == '\'' || c == '"':
		return s[1:2], 2
	case c == 'N' && !bytes && strings.HasPrefix(s, `\N{`):
		return use.Hole, 3 + len(s[3:]) - len(strings.TrimPrefix(strings.TrimLeftFunc(s[3:], isNameRune), "}"))
	case '0' <= c && c <= '7':
		code, size := 0, 1
		for ; size < min(4, len(s)) && '0' <= s[size] && s[size] <= '7'; size++ {
			code = code*8 + int(s[size]-'0')
		}
		return string(rune(code)), size
	}
	r, _, tail, err := strconv.UnquoteChar(s, 0)
	if err != nil {
		return `\`, 1
	}
	return string(r), len(s) - len(tail)
}

// isNameRune reports whether r may be in the name of a Unicode character.
func isNameRune(r rune) bool {
	return r == ' ' || r == '-' || r < 0x80 && (isLetter(byte(r)) || isDigit(byte(r)))
}

// readField reads a replacement field of an f-string, from its opening brace.
func (p *parser) readField() *flow.Node {
	p.enter()
	outer := p.brackets
	defer func() { p.brackets, p.depth = outer, p.depth-1 }()
	p.pos = min(p.pos+1, len(p.src))
	p.brackets, p.token = 1, token{}
	p.advance()
	field := p.sequence(p.expression)
	p.accept("=")
	if p.accept("!") {
		p.advance() // a conversion, such as "!r"
	}
	if !p.is("}") && !p.is(":") && !p.is(":=") {
		p.fail(field.Line, "a field of an f-string is not closed")
	}
	if p.is("}") {
		return field
	}
	// The format is text, which may hold fields of its own.
	field = flow.New(flow.Other, field.Line, field)
	for p.pos < len(p.src) {
		switch p.src[p.pos] {
		case '{':
			field.Kids = append(field.Kids, p.readField())
			continue
		case '}':
			p.pos++
			return field
		case '\n':
			p.line++
		}
		p.pos++
	}
	return field
}
