package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

const newSkill = `---
name: %q
description: Say what this skill does, and when an agent should use it.
---

# %s

Write the steps here, with commands in shell blocks. ` + "`clawguard init`" + ` then adds the grants that they need.

## Allowed Tools

- %s
`

// Plan is the change that declares what a skill's code needs.
type Plan struct {
	// File is the SKILL.md, and New says that it does not exist yet.
	File string `json:"file"`
	New  bool   `json:"new"`
	// Text is what is appended to the file. It is empty if nothing is missing.
	Text   string  `json:"text"`
	Grants []Grant `json:"grants"`
	// Report is on the skill as it is with the change.
	Report *Report `json:"report"`

	before, after []byte
}

// Init drafts the declaration of the skill in a folder, or a new skill if the
// folder is empty or missing. It drafts the Project grant and reach, unless strict
// is set or the author has written a closed list. Nothing changes until [Plan.Apply].
func Init(dir string, strict bool) (*Plan, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] != '.' }) {
		return start(dir, strict)
	}
	read, err := manifest.Read(dir, "")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a skill's folder, or an empty one to start a skill in", err)
	} else if err != nil {
		return nil, err
	}
	if strict && hasProject(&read.Declaration) {
		return nil, fmt.Errorf("%s declares %s, so its list is not closed; delete that entry first, or leave out --strict", read.File, manifest.Project)
	}
	p := &Plan{File: read.File}
	if p.before, err = os.ReadFile(filepath.Join(read.Dir, filepath.Base(read.File))); err != nil {
		return nil, err
	}
	skill := Skill{ID: read.ID}
	if skill.Files, err = read.Contents(); err != nil {
		return nil, err
	}
	for i, file := range skill.Files {
		if file.Path == filepath.Base(read.File) {
			skill.Files[i].Data, skill.Files[i].Fault = p.before, nil // it may be a link that leaves the folder
		}
	}
	if read.Declared {
		skill.Declaration = &read.Declaration
	}
	job := newJob(skill)
	defer job.close()
	wanted := forProjectDraft
	if strict || isClosedList(read) {
		wanted = forListDraft
	}
	drafted, err := job.ask(skill, wanted)
	if err != nil {
		return nil, err
	}
	p.Grants = append([]Grant{}, drafted.Grants...)
	if len(p.Grants) > 0 || !read.Declared {
		if skill.Declaration, err = p.appendSection(read); err != nil {
			return nil, err
		}
	}
	p.Report, err = job.report(skill)
	return p, err
}

// isClosedList reports whether an author has listed all that a skill may do.
func isClosedList(s *manifest.Skill) bool {
	d := &s.Declaration
	grants := len(d.AllowedTools) + len(d.ExecBins) + len(d.FSRead) + len(d.FSWrite) + len(d.NetHosts)
	return grants > 0 && !s.OnlyPreapproves() && !hasProject(d)
}

func start(dir string, strict bool) (*Plan, error) {
	full, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	id := snapshot.IDFor(filepath.Base(full))
	first := projectGrant
	if strict {
		first = Grant{Entry: "Read", Why: "a start"}
	}
	p := &Plan{File: filepath.Join(dir, "SKILL.md"), New: true, Text: fmt.Sprintf(newSkill, id, id, first.Entry), Grants: []Grant{first}}
	p.after = []byte(p.Text)
	p.Report, err = Analyze(Skill{ID: id, Declaration: &manifest.Declaration{AllowedTools: []string{first.Entry}}, Files: []manifest.Content{{Path: "SKILL.md", Data: p.after}}})
	return p, err
}

// appendSection finds the text that adds the grants and no more, and returns the
// declaration that the file then holds.
func (p *Plan) appendSection(old *manifest.Skill) (*manifest.Declaration, error) {
	want, bullets := old.Declaration, ""
	want.AllowedTools = slices.Clone(want.AllowedTools)
	for _, grant := range p.Grants {
		want.AllowedTools = append(want.AllowedTools, grant.Entry)
		bullets += "- `" + grant.Entry + "`\n"
	}
	slices.Sort(want.AllowedTools)
	if len(p.Grants) == 0 {
		bullets = "- None\n"
	}
	text, _ := decode(p.before)
	var endings []string
	last := strings.TrimSpace(text)
	if last = last[strings.LastIndexByte(last, '\n')+1:]; len(old.Declaration.AllowedTools) > 0 && fenceAt(last) == nil {
		endings = append(endings, bullets) // enough where the file ends in its list of allowed tools
	}
	for _, closer := range closers(text) {
		endings = append(endings, closer+"\n## Allowed Tools\n\n"+bullets)
	}
	var refusal error
	for _, ending := range endings {
		p.Text = ending
		if text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
			p.Text = "\n" + p.Text
		}
		p.after = slices.Concat(p.before, encodeLike(p.before, p.Text))
		got, err := readBack(p.after)
		if err == nil && got.Declared && slices.Equal(got.Declaration.AllowedTools, want.AllowedTools) {
			want.AllowedTools = got.Declaration.AllowedTools
			if !old.Declared || reflect.DeepEqual(got.Declaration, want) {
				return &got.Declaration, nil
			}
		}
		if ending != bullets {
			refusal = cmp.Or(refusal, err)
		}
	}
	if problem, ok := errors.AsType[*manifest.Problem](refusal); ok {
		problem.File, problem.Message = p.File, "nothing was changed, as the file could not be read with a declaration in it: "+problem.Message
		return nil, problem
	}
	return nil, cmp.Or(refusal, fmt.Errorf("%s: nothing was changed, as a section at its end would not be read: close its last code fence or comment", p.File))
}

// closers lists what may be needed to end a fence or a comment that a text leaves open.
func closers(text string) []string {
	list := []string{""}
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		if open := fenceAt(line); open != nil && len(list) < 8 && !slices.Contains(list, open.marks+"\n") {
			list = append(list, open.marks+"\n")
		}
	}
	for _, closer := range list {
		list = append(list, closer+"-->\n")
	}
	return list
}

// encodeLike gives text the line ends and the encoding of a file.
func encodeLike(file []byte, text string) []byte {
	if bytes.Contains(file, []byte("\r\n")) || bytes.Contains(file, []byte("\r\x00\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(file, []byte(mark)) {
			text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text) // any text can be encoded
		}
	}
	return []byte(text)
}

// readBack reads a SKILL.md as every other command will.
func readBack(data []byte) (*manifest.Skill, error) {
	dir, err := os.MkdirTemp("", "clawguard-init-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), data, 0o600); err != nil {
		return nil, err
	}
	return manifest.Read(dir, "")
}

// Apply makes the change at one stroke, through any link and keeping the file's
// mode. It refuses if the file has changed since [Init] read it.
func (p *Plan) Apply() error {
	if p.Text == "" {
		return nil
	}
	target := p.File
	current, err := os.ReadFile(target)
	switch {
	case p.New && errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(target), 0o755) //nolint:gosec // a skill is public
	case err == nil && !bytes.Equal(current, p.before):
		err = fmt.Errorf("%s changed while its declaration was drafted; run the command again", p.File)
	case err == nil:
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return err
	}
	return maybe.WriteFile(target, p.after, 0o644)
}
