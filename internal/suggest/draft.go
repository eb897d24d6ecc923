package suggest

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/manifest"
)

// Form is what a suggestion is written as.
type Form string

// The forms.
const (
	Policy      Form = "policy"
	Declaration Form = "declaration"
)

// Folders are those, free of links, to which a suggestion's paths are relative.
// Skill is empty if it is not known.
type Folders struct{ Workspace, Home, Skill string }

// Suggestion is a draft for a person to review.
type Suggestion struct {
	Form Form `json:"form"`
	// Text is a policy file, or a section of SKILL.md. It is empty if it would allow nothing.
	Text string `json:"text"`
	// LeftOut describes the actions that no narrow rule covers. Quote it before it goes to a terminal.
	LeftOut []string `json:"leftOut"`
}

// grant is a kind or a tool, and a pattern for what it may act on.
type grant struct{ action, pattern string }

// entryNames are a declaration's names for the kinds.
var entryNames = map[string]string{action.Exec.String(): "Bash", action.Read.String(): "Read", action.Write.String(): "Write", action.Net.String(): "WebFetch"}

func (g grant) entry() string {
	switch name := cmp.Or(entryNames[g.action], g.action); {
	case g.pattern == "":
		return name
	case g.action == action.Net.String():
		return name + "(domain:" + g.pattern + ")"
	default:
		return name + "(" + g.pattern + ")"
	}
}

// loads reports whether the grant can be written so that it means no more than it says.
func (g grant) loads() bool {
	// The last two are what the log leaves of text that it cuts or cannot read.
	return !strings.ContainsFunc(g.pattern, func(r rune) bool { return !unicode.IsPrint(r) }) && !strings.ContainsAny(g.pattern, "`…\uFFFD") &&
		!strings.Contains(g.pattern, ", ") && !strings.HasSuffix(g.pattern, " ") &&
		policy.Validate("", &manifest.Declaration{AllowedTools: []string{g.entry()}}) == nil
}

// drafter turns notes into grants.
type drafter struct {
	form Form
	// word matches the text that is no more than itself in a command or a tool's name.
	word *regexp.Regexp
	// grants says of each whether it is only for builtins.
	grants  map[grant]bool
	leftOut map[string]bool
}

// Draft covers the noted actions that the filter picks. folders gives those of a session, and
// confined the declaration under which a host runs a skill's commands in the sandbox, or nil.
func Draft(log *audit.Log, filter audit.Filter, form Form, folders func(session string) Folders,
	confined func(host, skill string) *manifest.Declaration) (Suggestion, error) {
	sandboxed := map[string]*manifest.Declaration{}
	d := drafter{form, regexp.MustCompile(`^[\pL\pN_./@+:-]+$`), map[grant]bool{}, map[string]bool{}}
	for note, err := range notes(log).Observed(filter) {
		if err != nil {
			return Suggestion{}, err
		}
		d.add(note, folders(note.SessionID))
		if declaration := confined(note.AgentID, note.SkillID); declaration != nil && note.Rule == action.Exec.String() {
			sandboxed[note.SkillID] = declaration
		}
	}
	suggestion := Suggestion{Form: form, LeftOut: append([]string{}, slices.Sorted(maps.Keys(d.leftOut))...)}
	grants := d.needed()
	if len(grants) == 0 {
		return suggestion, nil
	}
	var err error
	if form == Policy {
		suggestion.Text, err = policyText(grants, confinedRules(sandboxed, grants))
	} else {
		suggestion.Text = declarationText(grants)
	}
	return suggestion, err
}

func (d *drafter) add(note audit.Record, in Folders) {
	if d.form == Policy {
		in.Skill = ""
	}
	g := grant{note.Rule, note.Resource}
	var narrow bool
	switch note.Rule {
	case action.Exec.String():
		g.pattern, narrow = d.command(strings.Split(note.Resource, "\n"), in)
	case action.Read.String(), action.Write.String():
		root, rest := in.split(note.Resource)
		if root == skillRoot && note.Rule == action.Read.String() {
			return // a skill needs no grant for that
		}
		// A folder's name covers what is in it, and all of the disk or the home is too much.
		g.pattern, narrow = root+cmp.Or(paths.Escape(rest), "**"), rest != "" || root == "./"
		if slices.Contains([]string{"Glob", "Grep", "ls"}, note.BlockedTool) {
			g.action = note.BlockedTool // as a rule, each covers only itself
		}
	case action.Net.String():
		narrow = d.word.MatchString(g.pattern)
		if strings.Contains(g.pattern, ":") {
			g.pattern = "[" + g.pattern + "]"
		}
	default:
		if d.form == Declaration && note.BlockedTool == "Skill" && note.Resource == note.SkillID {
			return // its own loading
		}
		g.action = note.BlockedTool
		narrow = d.word.MatchString(g.action+g.pattern) && !strings.Contains(g.action, ":") // a colon names a group
	}
	builtin, known := d.grants[g]
	if note.Reason == markUnknown || !narrow || !known && !g.loads() {
		d.leftOut[strings.TrimSpace(fmt.Sprintf("%s: %s %s", note.BlockedTool, note.Rule, strings.ReplaceAll(note.Resource, "\n", " ")))] = true
		return
	}
	d.grants[g] = note.Reason == markBuiltin && (builtin || !known)
}

// command keeps as many of a command's first words as are plain text. The program must be.
func (d *drafter) command(words []string, in Folders) (pattern string, narrow bool) {
	for i, word := range words {
		root, rest := "", word
		if path.IsAbs(word) {
			root, rest = in.split(word)
		}
		if !d.word.MatchString(rest) && word != "[" {
			return strings.Join(append(words[:i], "*"), " "), i > 0
		}
		words[i] = root + rest
	}
	return strings.Join(words, " "), true
}

const skillRoot = "${CLAUDE_SKILL_DIR}/"

// split writes an absolute path as a rule's root and the rest.
func (f Folders) split(name string) (root, rest string) {
	for _, base := range [][2]string{{f.Skill, skillRoot}, {f.Workspace, "./"}, {f.Home, "~/"}} {
		if rest, ok := paths.Cut(name, filepath.ToSlash(base[0])); ok {
			return base[1], rest
		}
	}
	return "/", strings.TrimPrefix(name, "/")
}

// needed returns the grants in order, without those that another makes needless.
func (d *drafter) needed() (list []grant) {
	programs := false
	for g, builtin := range d.grants {
		programs = programs || g.action == action.Exec.String() && !builtin
	}
	for g, builtin := range d.grants {
		if (!builtin || !programs) && !slices.ContainsFunc(g.wider(), func(other grant) bool { _, has := d.grants[other]; return has && other != g }) {
			list = append(list, g)
		}
	}
	slices.SortFunc(list, func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.action, b.action), cmp.Compare(a.pattern, b.pattern))
	})
	return list
}

// wider lists grants that would cover this one.
func (g grant) wider() (list []grant) {
	if g.action == action.Exec.String() {
		program, _, _ := strings.Cut(g.pattern, " ")
		return []grant{{g.action, g.pattern + " *"}, {g.action, program + " *"}}
	}
	if strings.HasPrefix(g.pattern, "./") {
		list = append(list, grant{g.action, "./**"})
	}
	for i, r := range g.pattern {
		if r == '/' && i > 0 {
			list = append(list, grant{g.action, g.pattern[:i]})
		}
	}
	return list
}

func declarationText(grants []grant) string {
	var text strings.Builder
	text.WriteString("## Allowed Tools\n\n")
	for _, g := range grants {
		text.WriteString("- `" + g.entry() + "`\n")
	}
	return text.String()
}

// policyText writes one rule for each kind or tool, and then the others.
func policyText(grants []grant, others []policy.Rule) (string, error) {
	file := policy.File{Version: policy.FileVersion, Defaults: &policy.Defaults{Effect: new(policy.Deny)}}
	for i, g := range grants {
		if i == 0 || g.action != grants[i-1].action || grants[i-1].pattern == "" && g.pattern != "" {
			file.Rules = append(file.Rules, policy.Rule{Effect: new(policy.Allow), Action: policy.Strings{g.action}})
		}
		if rule := &file.Rules[len(file.Rules)-1]; g.pattern != "" {
			rule.Resource = append(rule.Resource, g.pattern)
		}
	}
	file.Rules = append(file.Rules, others...)
	var text strings.Builder
	text.WriteString("# Allows what audit mode saw, and denies all else. Review it: what was seen may not have been wanted.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(file), encoder.Close())
	return text.String(), err
}
