package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/team"
)

// SettleTime is how long an edit to a policy may be under way.
const SettleTime = 100 * time.Millisecond

// Source is where operator policy is kept: a file, or a folder of them. The
// zero Source holds none.
type Source struct {
	// Path is absolute.
	Path string
	// Optional says that a missing Path is an empty policy, not an error.
	Optional bool
	// Home, if set, is the home whose team's policy binds as well.
	Home config.Home
	// Mode, if set, stands in place of the files' own.
	Mode Mode
	// Private are the absolute paths of further files of the guard's, which no call may touch.
	Private []string
	// NoEvidence says that the guard never learns what came of a call. An allow with
	// require_verification then asks a person, as its condition cannot be met otherwise.
	NoEvidence bool
}

// InHome returns the policy that binds in a home: its own, and its team's.
func InHome(home config.Home) Source {
	return Source{Path: home.PolicyDir(), Optional: true, Home: home}
}

// Files returns the policy files, in the order in which they load. In a folder
// those are the files that end in .yaml, .yml or .json and are not hidden.
func (s Source) Files() ([]string, error) {
	if s.Path == "" {
		return nil, nil
	}
	if _, err := os.Lstat(s.Path); s.Optional && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	info, err := os.Stat(s.Path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{s.Path}, nil
	}
	entries, err := os.ReadDir(s.Path)
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		if name[0] != '.' && hasPolicyExtension(name) {
			files = append(files, filepath.Join(s.Path, name))
		}
	}
	return files, err
}

func hasPolicyExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Unloaded names what is in a policy folder but is not among its [Source.Files].
// It passes over the hidden files of editors and other tools.
func (s Source) Unloaded() (findings []Finding) {
	entries, _ := os.ReadDir(s.Path) // a file has none, and loading reports any other failure
	for _, entry := range entries {
		name, why := entry.Name(), ""
		switch hidden := name[0] == '.'; {
		case !hidden && !hasPolicyExtension(name):
			why = "it is not a file that ends in .yaml, .yml or .json"
		case hidden && hasPolicyExtension(name) && !strings.HasPrefix(name, "._") && !strings.HasPrefix(name, ".#"):
			why = "its name starts with a dot"
		default:
			continue
		}
		findings = append(findings, Finding{Place: filepath.Join(s.Path, name), Message: "it is not loaded, as " + why})
	}
	return findings
}

// Stamp returns a text that changes when the policy is edited.
func (s Source) Stamp() string {
	files, err := s.Files()
	stamp := fmt.Append(nil, err)
	for _, file := range files {
		if info, err := os.Stat(file); err != nil {
			stamp = fmt.Appendln(stamp, err)
		} else {
			stamp = fmt.Appendln(stamp, file, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	}
	if s.Home != "" {
		stamp = append(stamp, team.Home{Home: s.Home}.PolicyStamp()...)
	}
	return string(stamp)
}

// Read returns the policy as one file: all of it, or an error.
func (s Source) Read() (*File, error) {
	names, err := s.Files()
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, name := range names {
		file, err := readFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	own := Merge(append(files, &File{Mode: s.Mode})...)
	if s.Home == "" {
		return own, nil
	}
	teams, err := ReadTeam(s.Home)
	if err != nil {
		return nil, err
	} else if teams == nil {
		return own, nil
	}
	return own.Under(teams), nil
}

func readFile(name string) (*File, error) {
	if info, err := os.Stat(name); err == nil && info.Size() == 0 && time.Since(info.ModTime()).Abs() < SettleTime {
		time.Sleep(SettleTime) // an editor empties a file before it writes, and an empty file is an error
	}
	text, err := limits.ReadFile(os.OpenFile, name, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return parseStored(name, text)
}

// Merge joins files in order. A rule with an earlier rule's id replaces it in
// place, lists add up, and of other settings the last stands.
func Merge(files ...*File) *File {
	merged := &File{Version: FileVersion, Tools: map[string]ToolMapping{}}
	places := map[string]int{}
	for _, file := range files {
		merged.Rules = slices.Grow(merged.Rules, len(file.Rules))
		merged.Mode = cmp.Or(file.Mode, merged.Mode)
		merged.Defaults = cmp.Or(file.Defaults, merged.Defaults)
		merged.Exec.ToArgv = cmp.Or(file.Exec.ToArgv, merged.Exec.ToArgv)
		merged.Exec.RequireArgv = cmp.Or(file.Exec.RequireArgv, merged.Exec.RequireArgv)
		if file.Exec.Force != nil {
			merged.Exec.Force = file.Exec.Force
		}
		merged.Exec.Sandbox = merged.Exec.Sandbox.then(file.Exec.Sandbox)
		merged.Require = cmp.Or(file.Require, merged.Require)
		merged.Team = cmp.Or(file.Team, merged.Team)
		merged.Grants = append(merged.Grants, file.Grants...)
		merged.Workspace = append(merged.Workspace, file.Workspace...)
		merged.Exceptions = append(merged.Exceptions, file.Exceptions...)
		maps.Copy(merged.Tools, file.Tools)
		for _, rule := range file.Rules {
			if i, seen := places[rule.ID]; seen && rule.ID != "" {
				merged.Rules[i] = rule
				continue
			}
			places[rule.ID] = len(merged.Rules)
			merged.Rules = append(merged.Rules, rule)
		}
	}
	return merged
}
