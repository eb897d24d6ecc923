package marks

import (
	"bytes"
	"crypto/sha256"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

var lf, crlf = []byte("\n"), []byte("\r\n")

// isAllCRLF reports whether data is text in which each line ends in CRLF, and no other CR occurs.
func isAllCRLF(data []byte) bool {
	ends := bytes.Count(data, crlf)
	return ends > 0 && ends == bytes.Count(data, lf) && ends == bytes.Count(data, []byte("\r")) && bytes.IndexByte(data, 0) < 0
}

// WithLF undoes git's CRLF, in a file whose meaning that does not change.
func WithLF(p string, data []byte) []byte {
	if isAllCRLF(data) && !dependsOnLineEnds(p, data) {
		return bytes.ReplaceAll(data, crlf, lf)
	}
	return data
}

// hasOtherLineEnds reports whether git would turn data into the file with a hash, or that file into data.
func hasOtherLineEnds(data []byte, hash Hash) bool {
	if isAllCRLF(data) {
		return sha256.Sum256(bytes.ReplaceAll(data, crlf, lf)) == hash
	}
	other := bytes.ReplaceAll(data, lf, crlf)
	return isAllCRLF(other) && sha256.Sum256(other) == hash
}

// shellFiles are the endings and the names of files that a shell reads.
var shellFiles = []string{".sh", ".bash", ".zsh", ".ksh", ".fish", ".command", ".bats", ".env", ".envrc", ".mk", "makefile", "gnumakefile"}

// steering matches what decides which lines of a script run, or with what: a continued line, a
// here-document, a fallback, an assignment, a condition, and the commands that act on the shell itself.
var steering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)[\\|&][ \t]*\r?$|<<|\|\||\w\+?=|` +
		`(^|[;&|({])[ \t]*(!|\.|if|while|until|for|case|test|\[\[?|exit|return|exec|eval|set|shopt|unset|umask|trap|source|cd|pushd|popd|builtin|command)([\s;]|$)`)
})

// dependsOnLineEnds reports whether a file is a script that other line ends could send another way.
// A Unix shell takes a CR as part of a word, so that `exit`, `cd dir` and `set -e` fail and the next
// line runs. In a plain list of commands, a CR only spoils the last word of each.
func dependsOnLineEnds(p string, data []byte) bool {
	name := strings.ToLower(path.Base(p))
	first, _, _ := bytes.Cut(data, lf)
	isShell := slices.Contains(shellFiles, name) || slices.Contains(shellFiles, path.Ext(name)) || bytes.HasPrefix(first, []byte("#!")) && bytes.Contains(first, []byte("sh"))
	// On Windows CRLF is what git writes unless it is told otherwise.
	return runtime.GOOS != "windows" && isShell && steering().Match(data)
}
