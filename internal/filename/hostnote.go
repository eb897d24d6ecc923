package filename

import (
	"regexp"
	"strings"
)

// MaxHostNote is the size of the largest note that [IsHostNote] accepts.
const MaxHostNote = 256

// IsHostNote reports whether a file, by its path in a plugin's folder, is a note that Claude Code keeps
// there: of a process that uses the plugin, or of the time at which a newer version replaced it.
// It must also read as one, so that nothing can hide under such a name.
func IsHostNote(path string, read func() (text []byte, ok bool)) bool {
	var form string
	switch {
	case path == ".orphaned_at":
		form = `^\d*\n?$`
	case strings.HasPrefix(path, ".in_use/") && regexp.MustCompile(`^\.in_use/\d+(\.tmp\.[0-9a-f.]+)?$`).MatchString(path):
		form = `^(\{"pid":\d+(,"\w{1,20}":(\d+|"(\w{3} \w{3} )?[\d :.TZ+-]{0,40}")){0,2}\}\n?)?$`
	default:
		return false
	}
	text, ok := read()
	return ok && regexp.MustCompile(form).Match(text)
}
