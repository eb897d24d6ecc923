package host

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/clawguard/clawguard/internal/host/servers"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// maxReadings is how many further readings one path, or one call, may have.
const maxReadings = 256

// spelling is one way in which a host changes a path after the hook has seen it. It
// returns what the path may become, or nothing if the host would leave it alone.
type spelling func(s speller, name string) []string

// speller finds the readings of one call's paths.
type speller struct {
	host      *Host
	call      *policy.Call
	dir, home string
	// skillFolders returns where the session's skills may lie.
	skillFolders func() []string
}

func (j *judge) speller(call *policy.Call) speller {
	return speller{host: j.Host, call: call, dir: cmp.Or(j.event.Cwd, j.place.Workspace), home: j.place.Home, skillFolders: j.skillFolders}
}

func (j *judge) skillFolders() []string {
	folders := j.roots()
	for _, skill := range j.session.Skills {
		folders = appendNew(folders, skill.Dir)
	}
	return folders
}

// readings returns the other paths that the host may take one for. It tries the host's
// spellings in every order and any number of times, since tools and releases differ in that.
func (s speller) readings(name string) ([]string, error) {
	if len(name) > paths.MaxLength {
		return nil, fmt.Errorf("a path has %d bytes, and the limit is %d", len(name), paths.MaxLength)
	}
	all := []string{name}
	for i := 0; i < len(all); i++ {
		for _, spell := range s.host.spellings {
			if all = appendNew(all, spell(s, all[i])...); len(all) > maxReadings {
				return nil, fmt.Errorf("the host may take %.300q for any of more than %d paths; give it in full", name, maxReadings)
			}
		}
	}
	return all[1:], nil
}

// pathParams are the parameters in which the policy's own tools take a path.
var pathParams = []string{"path", "file_path", "paths", "notebook_path", "include", "workdir", "cwd", "dir_path", "directory"}

// respelled returns the event's calls, and then one for each further reading of a path in them.
func (j *judge) respelled() []policy.Call {
	calls := slices.Clip(j.event.Calls)
	for _, call := range j.event.Calls {
		if kind := policy.KindOf(call.Tool); kind == action.Use || kind == action.Net {
			continue
		}
		for _, param := range pathParams {
			names, _ := servers.Texts(param, call.Params[param]) // the policy refuses what is not text
			for _, name := range names {
				readings, err := j.speller(&call).readings(name)
				if err == nil && len(calls) > maxReadings {
					err = fmt.Errorf("more than %d of its paths may be read in several ways; name fewer at once", maxReadings)
				}
				if err != nil {
					return []policy.Call{{Tool: call.Tool, Served: &policy.Served{Native: true, Refusal: unreadable(err)}}}
				}
				for _, reading := range readings {
					other := call
					other.Params = maps.Clone(call.Params)
					other.Params[param] = reading
					calls = append(calls, other)
				}
			}
		}
	}
	return calls
}

// join returns a path from the call's folder, with ".." applied to its text as Node.js does.
func (s speller) join(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.dir, name)
}

func (s speller) expand(name string) string { return servers.Site{Home: s.home}.Expand(name) }

// isSpace reports whether JavaScript counts a character as white space.
func isSpace(c rune) bool { return c == '\uFEFF' || c != '\u0085' && unicode.IsSpace(c) }

func trimSpace(text string) string { return strings.TrimFunc(text, isSpace) }

func trimmed(_ speller, name string) []string { return []string{trimSpace(name)} }

func composed(_ speller, name string) []string { return []string{norm.NFC.String(name)} }

// cleaned drops "link/..", where the system would follow the link first.
func cleaned(s speller, name string) []string {
	if !strings.Contains(name, "..") {
		return nil
	}
	name = s.expand(name)
	clean := s.join(name)
	if !filepath.IsAbs(name) {
		name = s.dir + "/" + name
	}
	bySystem, _ := paths.Resolve("/", name, false) // the policy reports a failure
	if byText, _ := paths.Resolve("/", clean, false); byText == bySystem {
		return nil
	}
	return []string{clean}
}

// lookalikes are the files that a host tries in place of a missing one: those whose
// names differ only in their kind of space or quote, or in how accents are encoded.
func lookalikes(s speller, name string) (files []string) {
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
	name = s.join(s.expand(name))
	if exists(name) {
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
