// Package verify holds what a skill's files do against what the skill declares.
// It is offline, runs nothing, and gives the same report on any machine.
//
// Call [Analyze] for a verdict, and [Init] for the grants that a skill lacks.
// Both read the skill into the calls that its code amounts to, and have the
// policy package judge those in a workspace that does not exist.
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
	// Declaration is nil if the skill declares nothing, and so is granted nothing.
	Declaration *manifest.Declaration
	Files       []manifest.Content
}

// Verdict says how a skill's code stands to its declaration.
type Verdict string

// The verdicts, from best to worst.
const (
	// Verified means that all that was found is granted. It is evidence, not proof.
	Verified Verdict = "VERIFIED"
	// Inconclusive means that some code cannot be read, or reaches for credentials.
	Inconclusive Verdict = "INCONCLUSIVE"
	// Mismatch means that something found is not granted, or is blocked.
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
}

// Analyze judges all that a skill's files do. It fails only if the declaration
// cannot be compiled or the worker cannot run, and is safe for concurrent use.
func Analyze(skill Skill) (*Report, error) {
	j := newJob(skill)
	defer j.close()
	return j.report(skill.Declaration)
}

func (j *job) report(d *manifest.Declaration) (*Report, error) {
	answer, err := j.ask(d, false)
	if limit, ok := errors.AsType[*worker.StopError](err); ok {
		finding := Finding{File: cmp.Or(limit.File, "SKILL.md"), Kind: KindUnreadable, Subject: j.id,
			Message: "the skill as a whole cannot be read: " + limit.Error() + "; split or simplify it"}
		answer = &reply{Report: Report{Verdict: Inconclusive, Findings: []Finding{finding}}}
	} else if err != nil {
		return nil, err
	}
	r := &answer.Report
	for _, list := range r.lists() {
		*list = append([]Finding{}, *list...)
	}
	r.Uses = append([]Use{}, r.Uses...)
	return r, nil
}

func (r *Report) lists() []*[]Finding {
	return []*[]Finding{&r.Findings, &r.Protected, &r.Unused, &r.Hidden, &r.Notes}
}

// analyze is the worker's part of [Analyze].
func analyze(skill Skill, found *found) (Report, error) {
	j, err := judge(skill.ID, skill.Declaration, found)
	if err != nil {
		return Report{}, err
	}
	r := &j.report
	if skill.Declaration == nil {
		r.Findings = append(r.Findings, Finding{File: found.skillFile, Kind: KindUndeclared, Subject: skill.ID,
			Message: "the skill declares nothing; `clawguard init` drafts a declaration"})
	}
	j.examples(found)
	j.unused(found)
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
