package python

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

type kind uint8

const (
	end kind = iota
	newline
	name
	number
	operator
	literal // a string, already read into token.node
)

type token struct {
	kind kind
	text string
	line int
	node *flow.Node
}

// lexer is where in the source the next token starts.
type lexer struct {
	src      string
	pos      int
	line     int
	brackets int // how many are open; no line ends inside one
	indent   int // of the current logical line
}

// fail records the first error, and ends the input.
func (p *parser) fail(line int, problem string) {
	if p.problem == "" {
		p.problem, p.problemLine = problem, line
	}
	p.pos, p.token = len(p.src), token{line: line}
}

// advance reads the next token.
func (p *parser) advance() {
	if p.tokens++; p.tokens > flow.MaxTokens {
		p.fail(1, flow.TooManyTokens)
	}
	atStart := p.token.kind == newline
	lineStart := p.pos
	for p.pos < len(p.src) {
		switch c := p.src[p.pos]; {
		case c == ' ' || c == '\t' || c == '\f':
			p.pos++
		case c == '#':
			for p.pos < len(p.src) && p.src[p.pos] != '\n' {
				p.pos++
			}
		case c == '\\' && strings.HasPrefix(p.src[p.pos:], "\\\n"):
			p.pos += 2
			p.line++
		case c == '\n':
			p.pos++
			p.line++
			lineStart = p.pos
			if p.brackets == 0 && !atStart {
				p.token = token{kind: newline, line: p.line - 1}
				return
			}
		default:
			if atStart {
				p.indent = width(p.src[lineStart:p.pos])
			}
			p.readToken(c)
			return
		}
	}
	p.token = token{line: p.line}
}

func width(space string) (columns int) {
	for _, c := range []byte(space) {
		switch c {
		case ' ':
			columns++
		case '\t':
			columns += 8 - columns%8
		case '\f':
			columns = 0
		default:
			return columns
		}
	}
	return columns
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func (p *parser) readToken(c byte) {
	start := p.pos
	t := token{kind: operator, line: p.line}
	p.pos++
	switch {
	case c == '"' || c == '\'':
		p.pos--
		p.readString("")
		return
	case isLetter(c):
		ascii := c < 0x80
		for ; p.pos < len(p.src) && (isLetter(p.src[p.pos]) || isDigit(p.src[p.pos])); p.pos++ {
			ascii = ascii && p.src[p.pos] < 0x80
		}
		word := p.src[start:p.pos]
		if len(word) <= 2 && p.pos < len(p.src) && (p.src[p.pos] == '"' || p.src[p.pos] == '\'') && strings.Trim(word, "rRbBuUfFtT") == "" {
			p.readString(strings.ToLower(word))
			return
		}
		if !ascii {
			word = norm.NFKC.String(word) // as Python does with names
		}
		p.token = token{kind: name, text: word, line: t.line}
		return
	case isDigit(c):
		// Letters, as in 0xff or 1e9, are left to be read as a name.
		for t.kind = number; p.pos < len(p.src) && (isDigit(p.src[p.pos]) || p.src[p.pos] == '.' || p.src[p.pos] == '_'); {
			p.pos++
		}
	case c == '(' || c == '[' || c == '{':
		p.brackets++
	case c == ')' || c == ']' || c == '}':
		p.brackets = max(p.brackets-1, 0)
	case strings.IndexByte("+-*/%&|^@<>=!:", c) >= 0:
		if p.pos < len(p.src) && (p.src[p.pos] == c && strings.IndexByte("*/<>", c) >= 0 || c == '-' && p.src[p.pos] == '>') {
			p.pos++
		}
		if p.pos < len(p.src) && p.src[p.pos] == '=' {
			p.pos++
		}
	}
	t.text = p.src[start:p.pos]
	p.token = t
}

// is reports whether the current token is the operator or keyword text.
func (p *parser) is(text string) bool { return p.token.text == text }

// accept moves past the current token if it is text.
func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.advance()
	return true
}

// enter counts one more level of nesting, which the caller takes off again.
func (p *parser) enter() {
	if p.depth++; p.depth > flow.MaxDepth {
		p.fail(p.token.line, "it is nested too deeply")
	}
}
