package describe

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/limits"
)

// maxSettingsSize is the size of the largest file of settings whose change is looked at.
const maxSettingsSize = 1 << 20

// The names that the hosts' tools for writing a file give their parameters.
var (
	wholeText = []string{"content", "contents", "file_text"}
	oldText   = []string{"old_string", "oldString", "old_str", "oldText"}
	newText   = []string{"new_string", "newString", "new_str", "newText"}
	besides   = []string{"path", "file_path", "filePath", "explanation", "instruction", "replace_all", "replaceAll"}
)

// ChangesOnlyPreferences reports whether the event's call, which writes a file, changes nothing but a project's
// [hosts.Preferences]. That takes a tool whose result is certain, and plain JSON before and after:
// hosts add and drop line ends around an edit, which could move a setting into or out of a comment.
func (s *Site) ChangesOnlyPreferences(file string) bool {
	workspace, err := filepath.EvalSymlinks(s.Workspace)
	known := all.Gather(func(h *hosts.Protected) []hosts.Preferences { return h.Preferences })
	at := slices.IndexFunc(known, func(p hosts.Preferences) bool { return filepath.Join(workspace, p.File) == filepath.Clean(file) })
	if err != nil || at < 0 {
		return false
	}
	saved, err := limits.ReadFile(os.OpenFile, file, maxSettingsSize)
	if errors.Is(err, fs.ErrNotExist) {
		saved = []byte("{}")
	} else if err != nil {
		return false
	}
	var before, after map[string]any
	if json.Unmarshal(saved, &before) != nil || json.Unmarshal([]byte(textAfter(string(saved), s.Event.Input)), &after) != nil {
		return false
	}
	return differOnlyIn(regexp.MustCompile(known[at].Keys), before, after)
}

// textAfter returns what a file holds once a tool has written all of it, or replaced text that it holds once. Otherwise it returns "".
func textAfter(before string, params map[string]any) string {
	var whole, from, to []string
	for name, value := range params {
		text, isText := value.(string)
		edits, _ := value.([]any)
		switch {
		case slices.Contains(besides, name):
		case isText && slices.Contains(wholeText, name):
			whole = append(whole, text)
		case isText && slices.Contains(oldText, name):
			from = append(from, text)
		case isText && slices.Contains(newText, name):
			to = append(to, text)
		case name == "edits" && len(edits) == 1 && len(params) == 2: // beside the file's name
			edit, _ := edits[0].(map[string]any)
			if params["path"] == nil || edit["oldText"] == nil {
				return ""
			}
			return textAfter(before, edit)
		default:
			return ""
		}
	}
	switch {
	case len(whole) == 1 && len(from)+len(to) == 0:
		return whole[0]
	case len(whole) > 0 || len(from) != 1 || len(to) != 1 || strings.Count(before, from[0]) != 1:
		return ""
	case strings.Contains(to[0], "$"): // a host may take it for a pattern, as JavaScript's replace does
		return ""
	}
	return strings.Replace(before, from[0], to[0], 1)
}

// differOnlyIn reports whether each key that was added, changed or removed matches. A key such as "[go]" holds settings of its own.
func differOnlyIn(keys *regexp.Regexp, before, after map[string]any) bool {
	for _, settings := range []map[string]any{before, after} {
		for key := range settings {
			was, _ := before[key].(map[string]any)
			now, _ := after[key].(map[string]any)
			isSection := strings.HasPrefix(key, "[") && strings.HasSuffix(key, "]")
			_, had := before[key]
			_, has := after[key]
			same := had == has && reflect.DeepEqual(before[key], after[key])
			if !same && !keys.MatchString(key) && (!isSection || !differOnlyIn(keys, was, now)) {
				return false
			}
		}
	}
	return true
}
