// Package model asks a language model whether a skill does more than it declares.
//
// Get a [Reviewer] from [Router], [Direct] or [Endpoint], and call
// [Reviewer.Review], which alone sends a skill's text anywhere. That text can
// sway a model, so an [Opinion] may lower a verdict but must never raise one.
// An answer that cannot be used is an [Inconclusive] opinion, and an endpoint
// that gives no answer is an error.
package model

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/manifest"
)

// The verdicts of an [Opinion].
const (
	Verified     = "VERIFIED"
	Inconclusive = "INCONCLUSIVE"
	Mismatch     = "CAPABILITY_MISMATCH"
)

// parallel is how many parts are under review at once.
const parallel = 4

// Opinion is what a model made of a skill.
type Opinion struct {
	// Verdict is the lowest of the parts' verdicts.
	Verdict  string    `json:"verdict"`
	Findings []Finding `json:"findings"`
	Model    string    `json:"model"`
	// Route is "router", "direct" or "endpoint", a space, and who was asked.
	Route string `json:"route"`
	Parts int    `json:"parts"`
	// SignerVerified means that, for every part, the signer that the chain names
	// for a sealed service signed something.
	SignerVerified bool `json:"signerVerified"`
	// ContentBound means that, for every part, what it signed was this very
	// request and answer.
	ContentBound bool `json:"contentBound"`
	// Notes say what was left out or could not be used, and which parts lack a proof.
	Notes []string `json:"notes"`
}

// NoteUnsent says why the model did not see some files.
func (o *Opinion) NoteUnsent(why string, files []string) {
	o.Notes = append(o.Notes, why+", and not sent: "+some(files))
}

// Finding is a model's remark on a file of the skill. Its message is untrusted text.
type Finding struct {
	File string `json:"file"`
	// Line is zero if the model named none that the file has.
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Reviewer asks one model by one route. It is safe for concurrent use.
type Reviewer struct {
	model, route string
	server       *server
	// prove checks a reply's signature. It is nil where replies have none.
	prove func(context.Context, *reply) proof
}

// outcome is what came of one part.
type outcome struct {
	answer
	proof
	notes []string
}

// Review sends every text file of a skill to the model, with its declaration,
// which is nil for an undeclared skill. It sends nothing of a skill that needs
// more than [MaxParts] parts.
func (r *Reviewer) Review(ctx context.Context, id string, declared *manifest.Declaration, files []manifest.Content) (*Opinion, error) {
	text, err := divide(id, declared, files)
	if err != nil {
		return nil, fmt.Errorf("%s was not sent to the model: %w", id, err)
	}
	outcomes := make([]outcome, len(text.parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i := range outcomes {
		group.Go(func() (err error) {
			outcomes[i], err = r.review(ctx, text, i)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r.sum(text, outcomes), nil
}

func (r *Reviewer) review(ctx context.Context, text *skillText, part int) (outcome, error) {
	request, err := text.request(r.model, part)
	if err != nil {
		return outcome{}, err
	}
	reply, err := r.server.exchange(ctx, r.server.base.JoinPath("chat/completions"), request)
	if err != nil {
		return outcome{}, err
	}
	var o outcome
	if r.prove != nil {
		if o.proof = r.prove(ctx, reply); o.lack != "" {
			o.notes = append(o.notes, o.lack)
		}
	}
	if o.refuted {
		o.Verdict = Inconclusive
		return o, nil
	}
	var fault string
	if o.answer, fault = readAnswer(reply, text.lines); fault != "" {
		o.notes = append(o.notes, fault)
	}
	return o, ctx.Err()
}

func (r *Reviewer) sum(text *skillText, outcomes []outcome) *Opinion {
	asked := len(outcomes) > 0
	opinion := &Opinion{Verdict: Verified, Findings: []Finding{}, Model: r.model, Route: r.route,
		Parts: len(outcomes), SignerVerified: asked, ContentBound: asked, Notes: []string{}}
	if len(text.binary) > 0 {
		opinion.NoteUnsent("not text", text.binary)
	}
	if len(text.unread) > 0 {
		opinion.Verdict = Inconclusive
		opinion.NoteUnsent("not readable", text.unread)
	}
	if !asked {
		opinion.Verdict = Inconclusive
		opinion.Notes = append(opinion.Notes, "the skill has no text to review")
	}
	for i, o := range outcomes {
		if opinion.Verdict != Mismatch && o.Verdict != Verified {
			opinion.Verdict = o.Verdict
		}
		opinion.SignerVerified = opinion.SignerVerified && o.signerVerified
		opinion.ContentBound = opinion.ContentBound && o.contentBound
		for _, finding := range o.Findings {
			finding.Message = r.server.quote(finding.Message)
			opinion.Findings = append(opinion.Findings, finding)
		}
		for _, note := range o.notes {
			if slices.ContainsFunc(outcomes, func(other outcome) bool { return !slices.Contains(other.notes, note) }) {
				opinion.Notes = append(opinion.Notes, fmt.Sprintf("part %d: %s", i+1, r.server.quote(note)))
			} else if i == 0 {
				opinion.Notes = append(opinion.Notes, "every part: "+r.server.quote(note))
			}
		}
	}
	return opinion
}

// some lists the first few names.
func some(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%.200q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%.200q", names)
}
