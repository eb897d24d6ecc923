package hosts

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ProjectName stands in a pattern of [Files] for what the host calls the project.
const ProjectName = "PROJECT"

// Files are a host's folders that belong to any work. Each is a pattern, which may start with "~/".
type Files struct {
	// Notes, such as plans and the project's memory, may be read and written.
	Notes []string
	// Output holds what commands have printed, and Instructions what the agent is told to read. Both may be read.
	Output, Instructions []string
	// Names returns what the host may call the project in a folder. None has a pattern's special characters.
	Names func(dir string) []string
}

// Dashed returns text with a hyphen for each character but an ASCII letter or digit.
func Dashed(text string) string {
	return strings.Map(func(c rune) rune {
		if c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '-'
	}, text)
}
