package paths

import (
	"strings"
	"unicode/utf8"
)

// Resembles returns a quick test of patterns whose only wildcards are "*" and classes. If it fails, the
// pattern as it is written cannot match a path in the text, as that lacks a part of it.
func Resembles(text string) func(pattern string) bool {
	text = foldString(text)
	return func(pattern string) bool {
		start := 0
		for i := range len(pattern) + 1 {
			switch {
			case i == len(pattern), pattern[i] == '/', pattern[i] == '*', pattern[i] == '~', pattern[i] == '\\':
				if !strings.Contains(text, foldString(pattern[start:i])) && !strings.Contains(pattern, "..") && pattern[start:i] != "." {
					return false
				}
				start = i + 1
			case pattern[i] == '[':
				return strings.Contains(text, foldString(pattern[start:i])) || strings.Contains(pattern, "..")
			case pattern[i] >= utf8.RuneSelf: // folding a part of a name may not give a part of the folded name
				return true
			}
		}
		return true
	}
}
