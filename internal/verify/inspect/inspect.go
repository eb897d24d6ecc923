// Package inspect gathers all that can be said of one skill: its files against the chain,
// its code against its declaration and, if they are wanted, a model's opinion and a badge.
package inspect

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/internal/verify/model"
	"github.com/clawguard/clawguard/registry"
)

// Result is all that is said of one skill.
type Result struct {
	Skill string `json:"skill"`
	*compare.Verification
	*verify.Report
	Opinion  *model.Opinion  `json:"opinion,omitempty"`
	Attested *registry.Badge `json:"attested,omitempty"`
	// Base is set by [Result.CompareWithBase].
	Base    *ReachChange `json:"base,omitempty"`
	Network string       `json:"network"`
}

// Skill inspects a published skill, or a folder that may be published as name. It costs
// and changes nothing, so several can run at once.
func Skill(ctx context.Context, client *registry.Client, skill, name string) (_ *Result, err error) {
	dir := skill
	if !snapshot.IsFolder(skill) {
		dir, name = "", skill
	}
	r := &Result{Skill: skill}
	if r.Verification, err = compare.Verify(ctx, client, dir, name); err != nil {
		return nil, err
	}
	r.Network = client.For(r.Name).Conn.Settings.Network.Name
	return r, r.analyze()
}

// Folder inspects a folder by itself, whatever has been published under its name.
func Folder(dir string) (_ *Result, err error) {
	r := &Result{Skill: dir}
	if r.Verification, err = compare.Folder(dir); err != nil {
		return nil, err
	}
	return r, r.analyze()
}

func (r *Result) analyze() (err error) {
	if r.Report, err = verify.Analyze(verify.Skill{ID: r.id(), Declaration: r.Declaration, Advisory: r.Advisory, Files: r.Files}); err != nil {
		return fmt.Errorf("%s: %w", r.Skill, err)
	}
	if len(r.Files) == 0 {
		r.Verdict, r.Findings, r.Unused = verify.Inconclusive, []verify.Finding{}, []verify.Finding{} // there was nothing to read
	}
	return nil
}

func (r *Result) id() string { return snapshot.Ref{Name: r.Name}.SkillID() }

// Review asks a model, whose opinion can only lower the verdict. The user's private files are not sent.
func (r *Result) Review(ctx context.Context, reviewer *model.Reviewer) (err error) {
	files, withheld := r.Shareable()
	if r.Opinion, err = reviewer.Review(ctx, r.id(), r.Declaration, files); err != nil {
		return err
	}
	if withheld != nil {
		r.Opinion.NoteUnsent("ignored by git or named like a file of secrets", withheld)
	}
	r.Verdict = verify.Lower(r.Verdict, verify.Verdict(r.Opinion.Verdict))
	return nil
}

// Attest stores the report, and records the verdict on chain. Files that were tampered with get no badge.
func (r *Result) Attest(ctx context.Context, client *registry.Client) error {
	if r.Integrity == compare.Tampered {
		return nil
	}
	report, err := json.Marshal(map[string]any{"format": 1, "name": r.Name, "manifestHash": r.ManifestHash,
		"verdict": r.Verdict, "analysis": r.Report, "opinion": r.Opinion})
	if err == nil {
		r.Attested, err = r.Verification.Attest(ctx, client, string(r.Verdict), report)
	}
	return err
}

// AddChanges puts the files that differ from the published version first among the findings.
// They are no part of a stored report, so call it after [Result.Attest].
func (r *Result) AddChanges() {
	changes := []verify.Finding{}
	for _, change := range r.Changes {
		changes = append(changes, verify.Finding{File: change.Path, Kind: change.Kind, Message: "the file is " + change.Kind + ", against the published version"})
	}
	r.Findings = append(changes, r.Findings...)
}

// Passes reports whether the skill is verified, and neither tampered with nor revoked.
func (r *Result) Passes() bool {
	return r.Verdict == verify.Verified && r.Integrity != compare.Tampered && r.Status != registry.StatusRevoked
}
