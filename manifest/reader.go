package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/reserved"
)

// defaultCallLimit applies where a [CAPABILITIES] block is, and no limit is written.
const defaultCallLimit = 20

// maxWarnings is how many warnings of one skill are kept.
const maxWarnings = 100

// reader gathers the declaration of one SKILL.md.
//
// Text that looks like a declaration and is not read as one is never dropped in
// silence. Where it would have granted something, it is a warning. Where it
// would have limited something, it is an error in a declared skill.
type reader struct {
	skill          Skill
	hasFrontmatter bool
	settings       map[string]setting
	blocked        map[string]bool // the entries blocked so far
	unread         *Problem        // the first limit that was not read
	err            *Problem
}

type setting struct {
	value string
	line  int
}

// parse reads the bytes of a SKILL.md. The skill's ID is the frontmatter's name.
func parse(file string, data []byte) (*Skill, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, fileProblem(file, err)
	}
	r := reader{skill: Skill{File: file}, settings: map[string]setting{}, blocked: map[string]bool{}}
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, r.problem(1+strings.Count(text[:i], "\n"), "a NUL byte is not text: save the file as UTF-8")
	}
	if strings.Count(text, "\n") > limits.MaxSkillFileLines {
		return nil, r.problem(0, "more than the limit of %d lines", limits.MaxSkillFileLines)
	}
	// A no-break space looks like a space, and so is one.
	text = strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.Is(unicode.Zs, c) {
			return ' '
		}
		return c
	}, text)

	body, first := r.frontmatter(text)
	r.body(r.outline(body, first))
	return r.finish()
}

func (r *reader) finish() (*Skill, error) {
	s := &r.skill
	s.Declared = len(s.forms) > 0
	if r.err != nil {
		return nil, r.err
	}
	if r.unread != nil && s.Declared {
		return nil, r.unread
	}
	d := &s.Declaration
	if !s.Declared {
		for _, set := range r.settings {
			r.warn(set.line, "a constraint alone declares nothing: add an \"## Allowed Tools\" section")
		}
		*d = Declaration{}
	} else if len(d.AllowedTools)+len(d.ExecBins)+len(d.FSRead)+len(d.FSWrite)+len(d.NetHosts) == 0 {
		r.warn(0, "nothing is granted, so every call will be denied")
	}
	if d.Constraints.MaxExternalCallsPerSession == nil && slices.Contains(s.forms, formCapabilities) {
		d.Constraints.MaxExternalCallsPerSession = new(defaultCallLimit)
	}
	*d = d.canonical()
	slices.SortStableFunc(s.Warnings, func(a, b Problem) int { return a.Line - b.Line })
	return s, nil
}

func (r *reader) problem(line int, format string, args ...any) *Problem {
	return &Problem{File: r.skill.File, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (r *reader) fail(line int, format string, args ...any) {
	if r.err == nil {
		r.err = r.problem(line, format, args...)
	}
}

func (r *reader) warn(line int, format string, args ...any) {
	if len(r.skill.Warnings) < maxWarnings {
		r.skill.Warnings = append(r.skill.Warnings, *r.problem(line, format, args...))
	}
}

// reportUnread reports text that looks like a declaration and is not read as one.
func (r *reader) reportUnread(restricts bool, line int, format string, args ...any) {
	r.warn(line, format, args...)
	if restricts && r.unread == nil {
		r.unread = r.problem(line, format, args...)
	}
}

func (r *reader) addForm(written form) {
	if !slices.Contains(r.skill.forms, written) {
		r.skill.forms = append(r.skill.forms, written)
	}
}

// add puts entries on the list named key, which is then present even if empty.
func (r *reader) add(key string, line int, entries []string) {
	keys := listKeys()
	k := keys[slices.IndexFunc(keys, func(k listKey) bool { return k.name == key })]
	list := k.field(&r.skill.Declaration)
	if *list == nil {
		*list = []string{}
	}
	if len(*list)+len(entries) > limits.MaxEntries {
		r.fail(line, "%s has more than the limit of %d entries", key, limits.MaxEntries)
		return
	}
	for _, entry := range entries {
		if err := k.check(entry); err != nil {
			r.fail(line, "%v", err)
		}
		if key == keyAllowed || key == keyBlocked {
			r.checkReserved(key, line, entry)
		}
		if key == keyBlocked {
			r.blocked[entry] = true
		}
		if key == keyAllowed && len(entry) > 2 && entry[0] == '*' && entry[len(entry)-1] == '*' {
			r.warn(line, "the stars in %q are wildcards, not emphasis", entry)
		}
	}
	*list = append(*list, entries...)
}

// withProjectReadings returns a frontmatter's entries. Claude Code reads /src/** there as relative to
// the project, and //src/** as absolute, so a block on the first is one on ./src/** too.
func (r *reader) withProjectReadings(key string, line int, entries []string) []string {
	for _, text := range entries {
		entry, _ := ParseEntry(text) // add reports one that cannot be read
		rest, rooted := strings.CutPrefix(entry.Scope, "/")
		if !rooted || rest == "" || strings.ContainsAny(rest[:1], "/${") || !slices.Contains(pathTools, entry.Tool) {
			continue
		}
		inProject, absolute := entry.Tool+"(."+entry.Scope+")", entry.Tool+"(/"+entry.Scope+")"
		reading := "grants only the absolute path"
		if key == keyBlocked {
			reading, entries = "blocks both that and the absolute path", append(entries, inProject)
		}
		r.warn(line, "Claude Code reads %s as a path in the project, and ClawGuard %s: write %s or %s", text, reading, inProject, absolute)
	}
	return entries
}

// pathTools are Claude Code's tools whose scope is a path.
var pathTools = []string{"Read", "Edit", "Write", "Glob", "Grep", "MultiEdit", "NotebookEdit"}

// checkReserved refuses the entries that are no tools, and that a skill cannot have as they are written.
func (r *reader) checkReserved(key string, line int, entry string) {
	switch name, _, scoped := strings.Cut(entry, "("); {
	case reserved.ForUser(name):
		r.fail(line, "a skill cannot declare %s: delete it here; only its user can grant that, with `clawguard grant SKILL %[1]s`", name)
	case name != Project:
	case key == keyBlocked:
		r.fail(line, "%s cannot be blocked: delete it here, and list what the skill may do under Allowed Tools", Project)
	case scoped:
		r.fail(line, "%s takes no scope: write it alone, and grant other folders as Read(PATH) or Write(PATH)", Project)
	}
}

// set records the value of a constraint.
func (r *reader) set(key string, line int, value string) {
	c := &r.skill.Declaration.Constraints
	if key == keyMaxCalls {
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 || n > limits.MaxCallLimit || strconv.Itoa(n) != value {
			r.fail(line, "%s must be a whole number from 0 to %d, not %.60q", key, limits.MaxCallLimit, value)
		}
		c.MaxExternalCallsPerSession = &n
	} else {
		on, ok := parseBool(value)
		if !ok {
			r.fail(line, "%s must be true or false, not %.60q", key, value)
		}
		c.RequireUserConfirmation, value = on, strconv.FormatBool(on)
	}
	if earlier, ok := r.settings[key]; ok && earlier.value != value {
		r.fail(line, "%s is %s here and %s on line %d: keep one", key, value, earlier.value, earlier.line)
	}
	r.settings[key] = setting{value, line}
}

func parseBool(value string) (on, ok bool) {
	switch strings.ToLower(value) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	return false, false
}
