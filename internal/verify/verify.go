// Package verify holds what a skill's files do against what the skill declares.
// It is offline, runs nothing, and gives the same report on any machine.
//
// Call [ReachOf] for what a skill asks for beyond the project, [Analyze] for that
// and a verdict, and [Init] for the grants that it lacks.
// All read the skill into the calls that its code amounts to, and have the
// policy package judge those in a workspace that does not exist.
//
// Code is found in these places:
//
//   - Files of shell, Python, JavaScript and TypeScript, told by shebang and else by extension.
//   - Any file of the skill that a command runs, in its interpreter's language.
//   - Code given to python -c or node -e, and their heredocs.
//   - Shell fences, and unlabelled ones that start with a prompt or a known program.
//   - Python and JavaScript fences, which count as examples.
//   - Inline !`commands`, and code spans that the prose says to run.
//   - The frontmatter's hooks, and the scripts of a package.json.
//
// The files may be a stranger's, so they are read in a worker with limits of time
// and memory. The worker is a second process of the calling program, which this
// package takes over before main starts.
package verify

import (
	"cmp"
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/verify/internal/worker"
	"github.com/clawguard/clawguard/manifest"
)

// Skill is what is analysed.
type Skill struct {
	ID string
	// Declaration is nil if the skill declares nothing.
	Declaration *manifest.Declaration
	// Advisory says that it is only an allowed-tools list, and not published.
	Advisory bool
	Files    []manifest.Content
}

// Terms say what a host holds a skill to.
type Terms string

// The terms.
const (
	// ProjectTerms are the Project grant, with whatever the skill requests beside it.
	ProjectTerms Terms = "project"
	// ListTerms are a closed list.
	ListTerms Terms = "list"
)

// heldTo returns the declaration under which a host judges the skill.
func (s Skill) heldTo() *manifest.Declaration {
	if s.Declaration == nil || s.Advisory {
		return withProject(s.Declaration)
	}
	return s.Declaration
}

// Verdict says how a skill's code stands to its declaration.
type Verdict string

// The verdicts, from best to worst.
const (
	// Verified means that all that was found is granted. It is evidence, not proof.
	Verified Verdict = "VERIFIED"
	// Inconclusive means that some code cannot be read, or reaches for credentials.
	Inconclusive Verdict = "INCONCLUSIVE"
	// Mismatch means that something found is not granted, or is blocked. The Project grant covers all but reach.
	Mismatch Verdict = "CAPABILITY_MISMATCH"
)

// Lower returns the worse of two verdicts. Any other text counts as [Inconclusive].
func Lower(a, b Verdict) Verdict {
	switch {
	case a == Mismatch || b == Mismatch:
		return Mismatch
	case a == Verified && b == Verified:
		return Verified
	}
	return Inconclusive
}

// The kinds of [Finding] that set a verdict. The first two are a mismatch, and
// the rest are inconclusive.
const (
	KindNotGranted      = "not-granted"
	KindBlocked         = "blocked"
	KindComputedCode    = "computed-code"
	KindComputedProgram = "computed-program"
	KindPipedCode       = "piped-code"
	KindLoadsCode       = "loads-code"
	KindUnreadable      = "unreadable"
	KindBinary          = "binary"
	KindLanguage        = "unread-language"
	KindSecrets         = "reaches-secrets"
	KindUndeclared      = "undeclared"
)

// The kinds of [Finding] that are reported apart. In [Report.Protected], the kind
// is the protection's name, such as protect-dotenv, or own-folder.
const (
	KindUnused       = "unused-grant"
	KindHidden       = "hidden-character"
	KindComputedPath = "computed-path"
	KindComputedHost = "computed-host"
	KindExample      = "example-not-granted"
	KindSecretEnv    = "undeclared-secret"
)

// Finding is one thing at one place in a skill.
type Finding struct {
	// File is relative to the skill's folder, with forward slashes.
	File string `json:"file"`
	// Line counts from 1, and is 0 for a file as a whole.
	Line int `json:"line"`
	// Kind is a stable slug.
	Kind string `json:"kind"`
	// Subject is the tool, program, host, path, variable or grant.
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// Verdict returns the verdict that one of [Report.Findings] leads to.
func (f Finding) Verdict() Verdict {
	if f.Kind == KindNotGranted || f.Kind == KindBlocked {
		return Mismatch
	}
	return Inconclusive
}

// Use is the first place in a file at which something is used.
type Use struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Kind is tool, program, host, read, write or env.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
}

// Report is the result of an analysis. Its lists are in order of file and line,
// and never nil.
type Report struct {
	Verdict Verdict `json:"verdict"`
	HeldTo  Terms   `json:"heldTo"`
	Reach   []Reach `json:"reach"`
	// Findings are what set the verdict.
	Findings []Finding `json:"findings"`
	// Protected is what a built-in protection would stop.
	Protected []Finding `json:"protected"`
	// Unused are the grants that no code uses. Prose may still call for them.
	Unused []Finding `json:"unused"`
	// Hidden are invisible and direction-changing characters.
	Hidden []Finding `json:"hidden"`
	// Notes are what only a real run can settle.
	Notes []Finding `json:"notes"`
	Uses  []Use     `json:"uses"`
	// UserLogins are the variables of the logins that the code needs at hosts which only the user's machine tells.
	UserLogins []string `json:"-"`
}

// Analyze judges all that a skill's files do. It fails only if the declaration
// cannot be compiled or the worker cannot run, and is safe for concurrent use.
func Analyze(skill Skill) (*Report, error) {
	j := newJob(skill)
	defer j.close()
	return j.report(skill)
}

func (j *job) report(skill Skill) (*Report, error) {
	answer, err := j.ask(skill, forReport)
	if limit, ok := errors.AsType[*worker.StopError](err); ok {
		finding := Finding{File: cmp.Or(limit.File, "SKILL.md"), Kind: KindUnreadable, Subject: j.id,
			Message: "the skill as a whole cannot be read: " + limit.Error() + "; split or simplify it"}
		answer = &reply{Report: Report{Verdict: Inconclusive, Findings: []Finding{finding}}}
		unread := describe(unreadCode, place{file: finding.File}, origin{from: FromCode})
		unread.Guard = Confined
		answer.Report.Reach = []Reach{unread}
	} else if err != nil {
		return nil, err
	}
	r := &answer.Report
	for _, list := range r.lists() {
		*list = append([]Finding{}, *list...)
	}
	r.Uses, r.Reach = append([]Use{}, r.Uses...), append([]Reach{}, r.Reach...)
	if r.HeldTo = ListTerms; hasProject(skill.heldTo()) {
		r.HeldTo = ProjectTerms
	}
	return r, nil
}

func (r *Report) lists() []*[]Finding {
	return []*[]Finding{&r.Findings, &r.Protected, &r.Unused, &r.Hidden, &r.Notes}
}

// analyze is the worker's part of [Analyze].
func analyze(skill Skill, found *found) (Report, error) {
	held := skill.heldTo()
	j, err := judge(skill.ID, held, found)
	if err != nil {
		return Report{}, err
	}
	s, err := surveyOf(skill.ID, held, found)
	if err != nil {
		return Report{}, err
	}
	r := &j.report
	r.Reach, r.UserLogins = s.list, s.userLogins
	if skill.Declaration == nil {
		r.Findings = append(r.Findings, Finding{File: found.skillFile, Kind: KindUndeclared, Subject: skill.ID,
			Message: "there is no declaration to hold its files to; `clawguard init` drafts one"})
	} else if hasProject(held) {
		for _, x := range s.lacking {
			j.find(place{x.File, x.Line}, KindNotGranted, x.Entry, "it would "+x.What+", and the skill does not declare "+x.Entry)
		}
	}
	j.examples(found)
	j.unused(found, s)
	r.Findings, r.Hidden = slices.Concat(r.Findings, found.unread, found.passed), found.hidden
	for _, list := range r.lists() {
		*list = ordered(*list)
	}
	slices.SortStableFunc(r.Uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	r.Verdict = Verified
	for _, f := range r.Findings {
		r.Verdict = Lower(r.Verdict, f.Verdict())
	}
	return *r, nil
}

func ordered(list []Finding) []Finding {
	slices.SortFunc(list, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(list)
}
