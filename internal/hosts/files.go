package hosts

import (
	"bytes"
	stdjson "encoding/json"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"

	"github.com/clawguard/clawguard/internal/limits"
)

// ProjectName stands in a pattern of [Files] for what the host calls the project.
const ProjectName = "PROJECT"

// Files are a host's folders that belong to any work. Each is a pattern, which may start with "~/".
type Files struct {
	// Notes, such as plans and the project's memory, may be read and written.
	Notes []string
	// Output holds what commands have printed, and Instructions what the agent is told to read. Both may be read.
	// A pattern of Output ends in a plain name.
	Output, Instructions []string
	// Name returns what the host calls the project in a folder. It has none of a pattern's special characters.
	// OtherName, if set, returns a second such name.
	Name, OtherName func(dir, userHome string) string
}

// maxRecord is the size of the largest file that [ReadRecord] reads.
const maxRecord = 4 << 20

// ReadRecord returns what one of a host's JSON files holds, for [Lookup]. It is nil if the file cannot be read.
func ReadRecord(file string) (record map[string]any) {
	if text, err := limits.ReadFile(os.OpenFile, file, maxRecord); err != nil || json.Unmarshal(text, &record) != nil {
		return nil
	}
	return record
}

// ReadSettings is [ReadRecord] for a file that people edit. It may have comments, final commas, repeated keys and a byte order mark.
func ReadSettings(file string) (settings map[string]any) {
	text, err := limits.ReadFile(os.OpenFile, file, maxRecord)
	if err != nil {
		return nil
	}
	text = bytes.ToValidUTF8(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\uFFFD"))
	text, err = hujson.Standardize(append(text, '\n')) // which ends a last comment
	if err != nil || stdjson.Unmarshal(text, &settings) != nil {
		return nil
	}
	return settings
}

// Slug returns text in lower case, with one separator for each run of what is no ASCII letter or digit, and none at its ends.
func Slug(text, separator string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !IsAlphanumeric(c) }), separator)
}

// Hyphenated puts a hyphen for each UTF-16 unit of a text that is no ASCII letter or digit.
func Hyphenated(text string) string {
	var name []rune
	for _, unit := range utf16.Encode([]rune(text)) {
		if !IsAlphanumeric(rune(unit)) {
			unit = '-'
		}
		name = append(name, rune(unit))
	}
	return string(name)
}

// IsAlphanumeric reports whether a character is an ASCII letter or digit.
func IsAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
