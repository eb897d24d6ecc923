package hosts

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

	"github.com/clawguard/clawguard/internal/hosts/servers"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// maxReadings is how many further readings one path, or one call, may have.
const maxReadings = 256

// Spelling is one way in which a host changes a path after the hook has seen it. It
// returns what the path may become, or nothing if the host would leave it alone.
type Spelling func(s Speller, name string) []string

// Speller finds the readings of one call's paths.
type Speller struct {
	site *Site
	Call *policy.Call
	// Dir is the folder in which the call is made.
	Dir string
}

func (s *Site) speller(call *policy.Call) Speller {
	return Speller{site: s, Call: call, Dir: cmp.Or(s.Event.Cwd, s.Workspace)}
}

// SkillFolders returns where the session's skills may lie.
func (s Speller) SkillFolders() []string { return appendNew(s.site.roots(), s.site.SkillDirs...) }

// readings returns the other paths that the host may take one for. It tries the host's
// spellings in every order and any number of times, since tools and releases differ in that.
func (s Speller) readings(name string) ([]string, error) {
	if len(name) > paths.MaxLength {
		return nil, fmt.Errorf("a path has %d bytes, and the limit is %d", len(name), paths.MaxLength)
	}
	all := []string{name}
	for i := 0; i < len(all); i++ {
		for _, spell := range s.site.Host.Spellings {
			if all = appendNew(all, spell(s, all[i])...); len(all) > maxReadings {
				return nil, fmt.Errorf("the host may take %.300q for any of more than %d paths; give it in full", name, maxReadings)
			}
		}
	}
	return all[1:], nil
}

// pathParams are the parameters in which the policy's own tools take a path.
var pathParams = []string{"path", "file_path", "paths", "notebook_path", "include", "workdir", "cwd", "dir_path", "directory"}

// Calls returns the event's calls, and then one for each further reading of a path in them.
func (s *Site) Calls() []policy.Call {
	calls := slices.Clip(s.Event.Calls)
	for _, call := range s.Event.Calls {
		if kind := policy.KindOf(call.Tool); kind == action.Use || kind == action.Net {
			continue
		}
		for _, param := range pathParams {
			names, _ := servers.Texts(param, call.Params[param]) // the policy refuses what is not text
			for _, name := range names {
				readings, err := s.speller(&call).readings(name)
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

// Join returns a path from the call's folder, with ".." applied to its text as Node.js does.
func (s Speller) Join(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

func (s Speller) expand(name string) string { return servers.Site{Home: s.site.Home}.Expand(name) }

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
	name = s.expand(name)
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
	name = s.Join(s.expand(name))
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
