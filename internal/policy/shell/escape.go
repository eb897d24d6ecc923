package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// unescape returns the value of $'text'. A NUL ends it, as it does in bash.
func unescape(text string) string {
	var out []byte
	for len(text) > 0 {
		if text[0] != '\\' || len(text) == 1 {
			out, text = append(out, text[0]), text[1:]
			continue
		}
		c, rest := text[1], text[2:]
		simple := strings.IndexByte(`abeEfnrtv\'"?`, c)
		switch {
		case simple >= 0:
			out = append(out, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"[simple])
		case c >= '0' && c <= '7':
			var n uint64
			n, rest = digits(text[1:], 8, 3)
			out = append(out, byte(n))
		case c == 'x' && strings.HasPrefix(rest, "{"):
			var n uint64
			n, rest = digits(rest[1:], 16, len(rest))
			out, rest = append(out, byte(n)), strings.TrimPrefix(rest, "}")
		case c == 'x' || c == 'u' || c == 'U':
			n, after := digits(rest, 16, 2<<strings.IndexByte("xuU", c))
			switch {
			case after == rest:
				out = append(out, '\\', c)
			case c == 'x':
				out = append(out, byte(n))
			default:
				out = utf8.AppendRune(out, rune(n))
			}
			rest = after
		case c == 'c' && rest != "":
			out, rest = append(out, rest[0]&0x1f), rest[1:]
		default:
			out = append(out, '\\', c)
		}
		text = rest
	}
	value, _, _ := strings.Cut(string(out), "\x00")
	return value
}

// digits reads up to limit digits from the start of text.
func digits(text string, base, limit int) (n uint64, rest string) {
	for ; limit > 0 && text != ""; limit-- {
		digit, err := strconv.ParseUint(text[:1], base, 8)
		if err != nil {
			break
		}
		n, text = n*uint64(base)+digit, text[1:]
	}
	return n, text
}
