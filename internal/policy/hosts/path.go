package hosts

import (
	"encoding/hex"
	"fmt"
	"path"
	"strings"
)

// maxDecodings is how many times a chain of servers is taken to decode a path.
const maxDecodings = 3

// requestPath returns what a browser sends for the text after a URL's host.
func requestPath(text string) string {
	text, _, _ = strings.Cut(text, "#")
	text, query := cutBefore(text, "?")
	text = removeDots(percentEncode(strings.ReplaceAll(text, `\`, "/"), "\"<>`{}"))
	if query == "" {
		return text
	}
	return text + percentEncode(query, `"<>'`)
}

// removeDots applies the "." and ".." segments of text, which is empty or starts with a slash.
func removeDots(text string) string {
	if text == "" {
		return "/"
	}
	if !strings.Contains(text, "/.") && !strings.Contains(text, "/%2") {
		return text
	}
	var kept []string
	for rest, more := text[1:], true; more; {
		var segment string
		segment, rest, more = strings.Cut(rest, "/")
		switch percentDecode(segment) {
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		case ".":
		default:
			kept = append(kept, segment)
			continue
		}
		if !more {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// percentEncode encodes controls, spaces, bytes beyond ASCII, and those in also.
func percentEncode(text, also string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' }
	if !strings.ContainsFunc(text, unsafe) && !strings.ContainsAny(text, also) {
		return text
	}
	var out []byte
	for _, c := range []byte(text) {
		if unsafe(rune(c)) || strings.IndexByte(also, c) >= 0 {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// percentDecode decodes each valid escape and, unlike net/url, keeps the others.
func percentDecode(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := []byte(text)
	n := 0
	for i := 0; i < len(out); i, n = i+1, n+1 {
		c := [1]byte{out[i]}
		if c[0] == '%' && i+2 < len(out) {
			if _, err := hex.Decode(c[:], out[i+1:i+3]); err == nil {
				i += 2
			}
		}
		out[n] = c[0]
	}
	return string(out[:n])
}

// looseness is what a lenient server might make of a path and query.
type looseness struct {
	// readings are in lower case and decoded, with single slashes. In the second,
	// ";parameters" are dropped and the dot segments that came to light are applied.
	readings [2]reading
	// climbs marks a path that hides a "..", and so may leave the folder it names.
	climbs bool
}

// reading is a path, and the path with its query.
type reading struct{ path, whole string }

func loosen(whole string) looseness {
	written, query := cutBefore(whole, "?")
	flat, query := flatten(written), foldText(query)
	first := reading{flat, whole}
	if flat != written || query != whole[len(written):] {
		first.whole = flat + query
	}
	if !strings.Contains(flat, "/.") && !strings.Contains(flat, ";") {
		return looseness{readings: [2]reading{first, first}}
	}
	climbs := false
	segments := strings.Split(flat, "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
		climbs = climbs || segments[i] == ".."
	}
	clean := path.Clean("/" + strings.Join(segments, "/"))
	return looseness{[2]reading{first, {clean, clean + query}}, climbs}
}

func foldText(text string) string {
	for range maxDecodings {
		text = percentDecode(text)
	}
	return strings.ToLower(text)
}

// flatten folds a path and makes each run of slashes and backslashes one slash.
func flatten(text string) string {
	text = strings.ReplaceAll(foldText(text), `\`, "/")
	for strings.Contains(text, "//") {
		text = strings.ReplaceAll(text, "//", "/")
	}
	return text
}
