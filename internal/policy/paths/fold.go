package paths

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// FoldsCase reports whether the file system at dir ignores letter case. It asks
// for a name in dir, or in the nearest folder above that has one, in another case.
func FoldsCase(dir string) bool {
	for {
		for _, name := range someNames(dir) {
			other := strings.Map(swapCase, name)
			info, err := os.Lstat(filepath.Join(dir, name))
			if other == name || err != nil {
				continue
			}
			otherInfo, err := os.Lstat(filepath.Join(dir, other))
			return err == nil && os.SameFile(info, otherInfo)
		}
		above := filepath.Dir(dir)
		if above == dir {
			return false
		}
		dir = above
	}
}

// someNames returns a few of the names in dir, or none if it cannot be read.
func someNames(dir string) []string {
	f, err := os.Open(dir + "/.")
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(8)
	return names
}

func swapCase(r rune) rune {
	if r < utf8.RuneSelf && unicode.IsLetter(r) {
		return r ^ ('a' - 'A')
	}
	return r
}

// foldString gives one spelling to all the names that a file system which
// ignores case and normalisation takes for the same.
func foldString(text string) string {
	if isFolded(text) {
		return text
	}
	var folded strings.Builder
	folded.Grow(len(text))
	for _, r := range norm.NFC.String(text) {
		switch r = unicode.ToLower(unicode.ToUpper(r)); {
		case r == 'ß': // APFS opens ".ssh" for ".ßh".
			folded.WriteString("ss")
		case 'ﬀ' <= r && r <= 'ﬆ':
			folded.WriteString(norm.NFKD.String(string(r)))
		default:
			folded.WriteRune(r)
		}
	}
	return folded.String()
}

// isFolded reports whether text is ASCII with no capital, as most paths are.
func isFolded(text string) bool {
	for _, c := range []byte(text) {
		if c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return true
}
