package verify

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// Source is the part of a skill that asks for some reach.
type Source string

// The sources.
const (
	FromCode        Source = "code"
	FromProse       Source = "prose"
	FromDeclaration Source = "declaration"
)

// Outcome is what the guard does about some reach, in an agent host.
type Outcome string

// The outcomes.
const (
	// Declared reach is allowed once the user has agreed to the skill's declaration.
	Declared Outcome = "declared"
	// Asked reach is a question when the agent gets to it.
	Asked Outcome = "asked"
	// Confined reach is that of code, which the sandbox refuses until the user agrees.
	Confined Outcome = "confined"
	// Protected reach is under a built-in protection, which no grant lifts.
	Protected Outcome = "protected"
	// Denied reach is blocked, or missing from a closed list.
	Denied Outcome = "denied"
	// Unguarded reach is that of hooks, and of a plugin's servers, which the host runs with no tool call.
	Unguarded Outcome = "unguarded"
)

// Reach is one thing beyond the project that a skill asks for, at the first place where one [Source] does.
type Reach struct {
	// Entry is the grant that allows it, or empty if none can.
	Entry string `json:"entry"`
	// What finishes the sentence "It would …".
	What  string  `json:"what"`
	From  Source  `json:"from"`
	File  string  `json:"file"`
	Line  int     `json:"line"`
	Guard Outcome `json:"guard"`
	// Risk says why it deserves a second look, and is empty for ordinary reach.
	Risk string `json:"risk,omitempty"`
	// Example marks what only a reference page or a sample program shows. The skill may never need it.
	Example bool `json:"example,omitempty"`

	Kind reach.Kind `json:"-"`
	// undrafted marks reach that is better left a question.
	undrafted bool
}

// ReachOf returns all that the skill or the plugin in a folder asks for beyond the project.
// For files that are in no folder, [Analyze] gives the same as [Report.Reach].
func ReachOf(dir string) ([]Reach, error) {
	skill, err := filesToAnalyze(dir)
	if err != nil {
		return nil, err
	}
	report, err := Analyze(skill)
	if err != nil {
		return nil, err
	}
	return report.Reach, nil
}

// filesToAnalyze reads every file that an agent could run. A plugin's folder has no SKILL.md.
func filesToAnalyze(dir string) (Skill, error) {
	read, err := skills.ReadFolder(dir, filepath.Base(dir))
	if err != nil {
		return Skill{}, err
	}
	files, err := read.Contents()
	if err != nil {
		return Skill{}, err
	}
	skill := Skill{ID: read.ID, Advisory: read.OnlyPreapproves(), Files: read.WithIgnored(files)}
	if read.Declared {
		skill.Declaration = &read.Declaration
	}
	return skill, nil
}

// maxNeedsSize is the most code that [Needs] reads, since a tool call waits for it.
const maxNeedsSize = 2 << 20

// Needs returns the entries for the hosts, secrets, packages and paths that the code in a folder
// needs in the sandbox, and for those that its declaration requests, in order. They are the same on
// any machine, so a login whose hosts are the user's is given as [secret.ForUsersHosts].
func Needs(dir string) ([]string, error) {
	skill, err := filesToAnalyze(dir)
	if err != nil {
		return nil, err
	}
	skill.Files = codeAmong(skill.Files)
	report, err := Analyze(skill)
	if err != nil {
		return nil, err
	}
	// A request for any host is the agent's, unless the code finds its hosts at run time.
	anyHost := slices.ContainsFunc(report.Reach, func(r Reach) bool { return r.From == FromCode && r.What == reach.UnknownHost.What() })
	d := drafter{grants: map[string]Grant{}}
	for _, r := range report.Reach {
		entry, err := manifest.ParseEntry(r.Entry)
		switch {
		case err != nil, r.From == FromProse, r.Example, r.Guard == Denied, r.Guard == Unguarded:
		case strings.HasPrefix(entry.Scope, "~/Library/") && runtime.GOOS != "darwin":
		case r.Guard == Protected && r.Kind != reach.Loopback && r.Kind != reach.Private:
		case entry.Tool == "Env", entry.Tool == secret.Tool, entry.Tool == "Package" && r.From == FromCode, r.Kind != reach.Tool && r.Kind != reach.Server && actsInSandbox(entry.Tool) && (anyHost || !coversAll(entry)):
			d.add(r.Entry, "", "")
		}
	}
	d.dropCovered()
	for _, variable := range report.UserLogins {
		d.grants[secret.ForUsersHosts(variable)] = Grant{}
	}
	return append([]string{}, slices.Sorted(maps.Keys(d.grants))...), nil
}

func actsInSandbox(tool string) bool {
	return slices.Contains([]string{"Read", "Write", "WebFetch"}, toolOf[policy.KindOf(tool)])
}

func coversAll(entry manifest.Entry) bool { return entry.Scope == "" || entry.Scope == "*" }

// codeAmong returns the SKILL.md's frontmatter and the files of code, from the smallest up to [maxNeedsSize].
func codeAmong(files []manifest.Content) (code []manifest.Content) {
	slices.SortStableFunc(files, func(a, b manifest.Content) int { return len(a.Data) - len(b.Data) })
	size := 0
	for _, file := range files {
		if filename.IsSkillFile(file.Path) {
			text, _ := decode(file.Data)
			front, _, _ := cutFrontmatter(file.Path, text)
			code = append(code, manifest.Content{Path: file.Path, Data: []byte(front + "---\n")})
			continue
		}
		const longestShebang = 256
		lang := languageOf(&file, string(file.Data[:min(len(file.Data), longestShebang)]))
		if lang != langData && lang != programs.Markdown && size+len(file.Data) <= maxNeedsSize {
			code, size = append(code, file), size+len(file.Data)
		}
	}
	return code
}
