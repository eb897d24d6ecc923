// Package filename tells what a file's name says about it.
package filename

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// IsSkillFile reports whether a name is [SkillFile] in any case. Letters that only look alike, such as the Kelvin sign, do not pass.
func IsSkillFile(name string) bool { return len(name) == len(SkillFile) && OpensAsSkillFile(name) }

// OpensAsSkillFile also passes the look-alike letters, as a file system that ignores case does. It is for
// finding what a host may load, so that such a skill is refused when it is read, and not overlooked.
func OpensAsSkillFile(name string) bool { return strings.EqualFold(name, SkillFile) }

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
