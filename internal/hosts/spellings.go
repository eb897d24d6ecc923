package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Spelling is one way in which a host changes a path after the hook has seen it. It
// returns what the path may become, or nothing if the host would leave it alone.
type Spelling func(s Speller, name string) []string

// Speller is the setting in which a host reads a call's paths.
type Speller struct {
	Call
	// Dir is the folder in which the call is made, and Home the user's.
	Dir, Home string
	// SkillFolders returns where the session's skills may lie.
	SkillFolders func() []string
}

// MaxSearched is how many of the workspace's folders a search looks in.
const MaxSearched = 20_000

// Join returns a path from the call's folder, with ".." applied to its text as Node.js does.
func (s Speller) Join(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

// Exists reports whether a file does.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isSpace reports whether JavaScript counts a character as white space.
func isSpace(c rune) bool { return c == '\uFEFF' || c != '\u0085' && unicode.IsSpace(c) }

// TrimSpace trims as JavaScript does.
func TrimSpace(text string) string { return strings.TrimFunc(text, isSpace) }

// Trimmed drops the white space round a path.
func Trimmed(_ Speller, name string) []string { return []string{TrimSpace(name)} }

// Composed puts a path in Unicode's form NFC.
func Composed(_ Speller, name string) []string { return []string{norm.NFC.String(name)} }

// Cleaned drops "link/..", where the system would follow the link first.
func Cleaned(s Speller, name string) []string {
	if !strings.Contains(name, "..") {
		return nil
	}
	name = paths.ExpandHome(name, s.Home)
	clean := s.Join(name)
	if !filepath.IsAbs(name) {
		name = s.Dir + "/" + name
	}
	bySystem, _ := paths.Resolve("/", name, false) // the policy reports a failure
	if byText, _ := paths.Resolve("/", clean, false); byText == bySystem {
		return nil
	}
	return []string{clean}
}

// KeepsTilde takes ~ for a name in the folder, which matters if the path leaves that name again.
func KeepsTilde(s Speller, name string) []string {
	if !strings.HasPrefix(name, "~") || !strings.Contains(name, "..") && !Exists(s.Join("~")) {
		return nil
	}
	return []string{s.Join(name)}
}

// Lookalikes are the files that a host tries in place of a missing one: those whose
// names differ only in their kind of space or quote, or in how accents are encoded.
func Lookalikes(s Speller, name string) (files []string) {
	if !strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII || c == ' ' || c == '\'' }) {
		return nil
	}
	plain := func(name string) string {
		return strings.Map(func(c rune) rune {
			if c == '‘' || c == '’' {
				return '\''
			} else if unicode.Is(unicode.Zs, c) {
				return ' '
			}
			return c
		}, norm.NFC.String(name))
	}
	name = s.Join(paths.ExpandHome(name, s.Home))
	if Exists(name) {
		return nil
	}
	dir, wanted := filepath.Dir(name), plain(filepath.Base(name))
	entries, _ := os.ReadDir(dir) // the host cannot list it either
	for _, entry := range entries {
		if plain(entry.Name()) == wanted {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}
