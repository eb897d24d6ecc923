// Package filename tells what a file's name says about it.
package filename

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold maps to one string all the names that some file system takes for one.
func Fold(name string) string {
	name = strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.Is(unicode.Cf, c) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(c))
	}, name)
	return strings.TrimRight(norm.NFC.String(name), ". ")
}

// IsTemplate reports whether a dotenv file's name, such as .env.example, says
// that it holds no secrets.
func IsTemplate(name string) bool {
	words := strings.FieldsFunc(Fold(name), func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "tmpl", "tpl"}, word)
	})
}

// Former returns what a file or folder was called, if the sandbox of an earlier
// release renamed it, as it did .env to _.env.123.refused.
func Former(name string) (former string, renamed bool) {
	if former, renamed = strings.CutSuffix(name, ".refused"); !renamed || !strings.HasPrefix(former, "_") {
		return "", false
	}
	if number := path.Ext(former); strings.Trim(number, "0123456789") == "." {
		former = strings.TrimSuffix(former, number)
	}
	return former[1:], true
}
