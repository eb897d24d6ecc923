package js

import (
	"bytes"
	"reflect"

	"github.com/go-sourcemap/sourcemap"
)

// cursor follows the syntax tree through the source, because the tree has no
// positions. A literal in it is a slice of the source, which gives its place.
// All mentions of a variable are one node, so each is looked for after the last
// place known; only keywords, punctuation and comments can lie between.
type cursor struct {
	src       []byte
	offset    int
	row       int // the line of offset in src
	rowStart  int
	line      int // the line of the last token in the original source
	positions *sourcemap.Consumer
}

// pass moves past token, if it is a slice of the source that lies ahead.
func (c *cursor) pass(token []byte) {
	if len(token) == 0 {
		return
	}
	at := int(reflect.ValueOf(&token[0]).Pointer() - reflect.ValueOf(&c.src[0]).Pointer())
	if at < c.offset || at+len(token) > len(c.src) {
		return
	}
	c.moveTo(at)
	if c.positions == nil {
		c.line = c.row
	} else if _, _, line, _, ok := c.positions.Source(c.row, at-c.rowStart); ok {
		c.line = line
	}
	c.moveTo(at + len(token))
}

func (c *cursor) moveTo(offset int) {
	for ; c.offset < offset; c.offset++ {
		if c.src[c.offset] == '\n' {
			c.row, c.rowStart = c.row+1, c.offset+1
		}
	}
}

// find moves past the next mention of word.
func (c *cursor) find(word []byte) {
	for c.offset < len(c.src) {
		rest, size := c.src[c.offset:], 1
		switch b := rest[0]; {
		case b == '"' || b == '\'': // a key in quotes
			size = min(bytes.IndexByte(rest[1:], b)+2, len(rest))
		case bytes.HasPrefix(rest, []byte("//")):
			before, _, _ := bytes.Cut(rest, []byte("\n"))
			size = len(before)
		case bytes.HasPrefix(rest, []byte("/*")):
			before, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			size = min(len(before)+4, len(rest))
		case inWord(b):
			for size < len(rest) && inWord(rest[size]) {
				size++
			}
			if bytes.HasPrefix(rest, word) && size <= len(word) {
				c.pass(rest[:len(word)])
				return
			}
		}
		c.moveTo(c.offset + size)
	}
}

func inWord(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '$' || b == '#' || b == '\\' || b >= 0x80
}
