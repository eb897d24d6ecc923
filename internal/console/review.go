package console

import (
	"net/http"
	"slices"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/storage"
)

// These routes are `adopt`, `diff` and `update`. Each yes names the manifests that a review has shown.

// review is what a person is asked to agree to.
type review struct {
	// Rows are skills to adopt, or one that its source would update.
	Rows []install.Copies `json:"rows"`
	// Differences are of a published skill: its edits, or its update to ManifestHash.
	Differences  []*compare.Difference `json:"differences"`
	ManifestHash storage.Hash          `json:"manifestHash,omitzero"`
	// Failures are about what cannot be pinned.
	Failures []string `json:"failures"`
	Notes    []string `json:"notes"`
}

// review reads the code of the skill in ?folder or, with none, of all that `adopt` would offer.
func (c *console) review(r *http.Request) (any, error) {
	folder := r.URL.Query().Get("folder")
	if folder == "" {
		found, err := c.searchHere(r.Context())
		if err != nil {
			return nil, err
		}
		shown := c.propose(r, install.Adoptable(c.registry(), found))
		for _, file := range found.Files {
			shown.Notes = append(shown.Notes, install.CannotPin(file).Error())
		}
		return shown, nil
	}
	skill, err := c.listedIn(r.Context(), folder)
	if err != nil {
		return nil, err
	}
	if skill.CanAdopt() {
		return c.propose(r, install.Found(skill.whole)), nil
	}
	edits, err := compare.Diff(r.Context(), c.registry(), skill.Folder, "")
	return review{Differences: []*compare.Difference{edits}}, err
}

func (c *console) propose(r *http.Request, items []*discover.Item) review {
	proposals, failures := install.ProposeAll(r.Context(), c.registry(), items, false, func(int) {})
	shown := review{Rows: install.ToAsk(proposals)}
	shown.Notes = c.notes(slices.ContainsFunc(shown.Rows, func(row install.Copies) bool { return row[0].Plugin != "" }))
	for _, err := range failures {
		if install.IsRevokedAsMeant(err) {
			shown.Notes = append(shown.Notes, err.Error())
		} else {
			shown.Failures = append(shown.Failures, err.Error())
		}
	}
	return shown
}

func (c *console) adopt(r *http.Request) (any, error) {
	var body struct {
		Shown install.Shown `json:"shown"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	if len(body.Shown) == 0 {
		return nil, invalid("the request names no skill to adopt")
	}
	found, err := c.searchHere(r.Context())
	if err != nil {
		return nil, err
	}
	pinned, err := install.AdoptShown(r.Context(), c.registry(), found, body.Shown)
	if pinned == 0 {
		return nil, err
	}
	return map[string]any{"pinned": pinned, "problem": textOf(err)}, nil
}

// updateOf names a skill, and the manifest to which it may move.
type updateOf struct {
	Folder       string       `json:"folder"`
	ManifestHash storage.Hash `json:"manifestHash"`
}

func (c *console) toUpdate(r *http.Request) (skill listedSkill, shown storage.Hash, err error) {
	var body updateOf
	if err := read(r, &body); err != nil {
		return skill, shown, err
	}
	skill, err = c.listedIn(r.Context(), body.Folder)
	if err == nil && (skill.Item == nil || skill.State != install.Pinned && skill.State != install.Revoked) {
		err = invalid("%s is %s, so it has no update", skill.Folder, skill.State)
	}
	return skill, body.ManifestHash, err
}

// previewUpdate is a POST, since it fetches from the skill's source, and may bring a lock file in step as `update` does.
func (c *console) previewUpdate(r *http.Request) (any, error) {
	skill, _, err := c.toUpdate(r)
	if err != nil {
		return nil, err
	}
	if !skill.IsAdopted() {
		next, differences, err := install.PreviewUpdate(r.Context(), c.registry(), skill.Name)
		return review{Differences: differences, ManifestHash: next.ManifestHash}, err
	}
	newer, err := install.PreviewSource(r.Context(), c.registry(), skill.Present)
	if newer == nil {
		return review{}, err
	}
	return review{Rows: []install.Copies{{{Adoption: newer}}}, ManifestHash: newer.ManifestHash}, nil
}

func (c *console) update(r *http.Request) (any, error) {
	skill, shown, err := c.toUpdate(r)
	if err != nil {
		return nil, err
	}
	if shown.IsZero() {
		return nil, invalid("the request does not say which version was reviewed")
	}
	notes, err := install.UpdateShown(r.Context(), c.registry(), skill.Present, shown)
	return map[string]any{"notes": notes}, err
}
