package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// ErrUndeclared means that a SKILL.md does not say what the skill may do.
var ErrUndeclared = errors.New("the skill declares no tools")

// form is one way to write a declaration.
type form string

// The three forms.
const (
	formFrontmatter  form = "frontmatter"
	formSections     form = "sections"
	formCapabilities form = "capabilities"
)

// Skill is what a folder's SKILL.md says.
type Skill struct {
	// Dir is the folder: absolute, with links resolved.
	Dir string
	// File is the SKILL.md as problems name it: the folder as given to Read,
	// and the file's name as it is spelt on disk.
	File string
	// ID is the name given to Read, else the frontmatter's name if that is a
	// valid label, else the folder's name, valid or not.
	ID string
	// Name, Description and URL come from the frontmatter, each on one line.
	Name, Description, URL string
	// Version is the author's own label, such as 1.2.0: the frontmatter's version, or else
	// its metadata.version. It is no part of a manifest, and the registry has its own numbers.
	Version string
	// Declared reports whether the file says what the skill may do.
	Declared    bool
	Declaration Declaration
	// Warnings are about text that may not mean what its author thinks.
	Warnings []Problem

	forms  []form       // in which it says so
	digest storage.Hash // of the file that was read
}

// OnlyPreapproves reports whether the skill declares no more than an allowed-tools
// list, which authors write as calls that need no approval, and not as a limit.
// A list that holds [Project] was written for ClawGuard, and is a declaration.
func (s *Skill) OnlyPreapproves() bool {
	d := &s.Declaration
	return slices.Equal(s.forms, []form{formFrontmatter}) && !slices.Contains(d.AllowedTools, Project) && len(d.BlockedTools) == 0 &&
		d.ExecBins == nil && d.FSRead == nil && d.FSWrite == nil && d.NetHosts == nil && len(d.Env) == 0
}

// Problem is a fault in a skill, as a warning or as an error.
type Problem struct {
	File string `json:"file"`
	// Line counts from 1, and is 0 for the file as a whole.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`

	cause error
}

// Error returns "FILE:LINE: MESSAGE".
func (p *Problem) Error() string {
	where := p.File
	if strings.ContainsFunc(where, invisible) {
		where = strconv.Quote(where)
	}
	if p.Line > 0 {
		where += ":" + strconv.Itoa(p.Line)
	}
	return where + ": " + p.Message
}

// Unwrap returns the cause, such as [ErrUndeclared] or [fs.ErrNotExist], or nil.
func (p *Problem) Unwrap() error { return p.cause }

// fileProblem puts err under the name that the user knows the file by.
func fileProblem(file string, err error) *Problem {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &Problem{File: file, Message: err.Error(), cause: err}
}

// Read reads the SKILL.md in dir, and no other file. A name that is not empty
// becomes the skill's id. Every error is a [*Problem].
//
// dir may also be a Markdown file below a folder called commands, which a host loads
// as a skill of that one file. Such a skill cannot be published.
func Read(dir, name string) (*Skill, error) {
	if name != "" && !ValidLabel(name) {
		return nil, &Problem{File: dir, Message: fmt.Sprintf("--name %q is not a valid skill id: %s", name, labelRule)}
	}
	resolved, file, source, err := locate(dir)
	if err != nil {
		return nil, fileProblem(dir, err)
	}
	data, err := limits.ReadFile(os.OpenFile, source, limits.MaxSkillFileSize)
	if err != nil {
		return nil, fileProblem(file, err)
	}
	skill, err := parse(file, data)
	if err != nil {
		return nil, err
	}
	skill.Dir, skill.digest = resolved, sha256.Sum256(data)
	skill.Name = skill.ID
	if name != "" {
		skill.ID = name
	} else if resolved == source {
		skill.ID = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	} else if !ValidLabel(skill.ID) {
		skill.ID = filepath.Base(resolved)
	}
	return skill, nil
}

// locate returns a skill's folder, its SKILL.md as problems name it, and where that is read from. A command's file is all three.
func locate(dir string) (resolved, file, source string, err error) {
	if isOneFile(dir) {
		if resolved, err = filepath.Abs(dir); err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		return resolved, dir, resolved, err
	}
	if resolved, err = resolveDir(dir); err != nil {
		return "", "", "", err
	}
	base, err := findSkillFile(resolved)
	return resolved, filepath.Join(dir, base), filepath.Join(resolved, base), err
}

// isOneFile reports whether a path is a skill by itself: a Markdown file below a folder of commands, or right in a folder of skills.
func isOneFile(path string) bool {
	placed := strings.Contains("/"+filepath.ToSlash(path), "/commands/") || filepath.Base(filepath.Dir(path)) == "skills"
	if !strings.EqualFold(filepath.Ext(path), ".md") || filename.IsSkillFile(filepath.Base(path)) || !placed {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

const labelRule = "use 1 to 63 of a-z, 0-9 and -, without -- in places 3 and 4"

func resolveDir(dir string) (string, error) {
	// Links come first, since Abs would cancel ".." against a link's name.
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return "", errors.New("not a folder: name the folder that holds SKILL.md")
	}
	if filepath.IsAbs(resolved) {
		return resolved, nil
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	here, err = filepath.EvalSymlinks(here)
	return filepath.Join(here, resolved), err
}

func findSkillFile(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	found := ""
	for _, entry := range entries {
		if !filename.IsSkillFile(entry.Name()) {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("both %s and %s are here: keep one", found, entry.Name())
		}
		found = entry.Name()
	}
	if found == "" {
		return "", fmt.Errorf("%s: %w", filename.SkillFile, fs.ErrNotExist)
	}
	return found, nil
}

// decodeText returns data as UTF-8 with LF line ends.
func decodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), err
}
