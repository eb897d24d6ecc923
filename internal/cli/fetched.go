package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/manifest"
)

// What add, update and list say of skills from a repository or a site.

// fetcher must be closed.
func (a *app) fetcher() *source.Fetcher {
	return &source.Fetcher{Interactive: isTerminal(os.Stdin), Progress: func(line string) { a.notef("%s", line) }}
}

func sourceAndRef(origin manifest.Origin) string {
	return source.Source{URL: origin.Source, Ref: origin.Ref}.String()
}

// revisionOf names a commit, or a site's digest, briefly.
func revisionOf(origin manifest.Origin) string {
	if digest, isSite := strings.CutPrefix(origin.Commit, "sha256:"); isSite {
		return fmt.Sprintf("digest %.12s", digest)
	}
	return fmt.Sprintf("commit %.12s", origin.Commit)
}

// showFetched prints what a person is asked to agree to, of the additions that come from a source.
func (a *app) showFetched(additions []*install.Addition) []install.Copies {
	var proposals []install.Proposal
	var from, into []string
	for _, addition := range additions {
		one := addition.Adoption
		if one == nil {
			continue
		}
		from = set.Add(from, sourceAndRef(one.Origin)+", at "+revisionOf(one.Origin))
		into = set.Add(into, shortPath(filepath.Dir(addition.Folder)))
		if !slices.ContainsFunc(proposals, func(p install.Proposal) bool { return p.Adoption == one }) {
			proposals = append(proposals, install.Proposal{Adoption: one, Item: &discover.Item{}})
		}
	}
	rows := install.ToAsk(proposals)
	if len(rows) == 0 {
		return nil
	}
	a.showAdoptions(rows)
	view := a.beforeQuestion()
	defer view.out.Flush()
	for _, origin := range from {
		view.linef("From %s", origin)
	}
	view.linef("Into %s", strings.Join(into, " and "))
	return rows
}

// askAboutFetched asks the one question, and marks the additions that the answer leaves out.
func (a *app) askAboutFetched(ctx context.Context, verb string, rows []install.Copies, additions []*install.Addition) bool {
	left, agreed := a.askWhich(ctx, verb, rows)
	for _, p := range slices.Concat(rows...) {
		for _, addition := range additions {
			addition.Declined = addition.Declined || left[p.Item] && addition.Adoption == p.Adoption
		}
	}
	return agreed
}

// printFetched starts its line with what was done, such as "Installed".
func (a *app) printFetched(addition *install.Addition, done string) {
	one := addition.Adoption
	where := fmt.Sprintf("in %s, from %s at %s", shortPath(addition.Folder), sourceAndRef(one.Origin), revisionOf(one.Origin))
	switch {
	case a.json:
		a.object(struct {
			*install.Addition
			manifest.Origin
			SkillID    string              `json:"skillId"`
			Grants     []string            `json:"grants"`
			Requested  bool                `json:"requested"`
			Risks      []string            `json:"risks,omitzero"`
			Difference *compare.Difference `json:"difference,omitempty"`
		}{addition, one.Origin, one.SkillID, one.Grants, one.Requested, one.Risks, one.Difference})
	case addition.Unchanged:
		a.linef("%s is already installed %s", one.SkillID, where)
	default:
		a.linef("%s %s %s", done, one.SkillID, where)
	}
}

// reportUpstreams prints each failure once, with the skills that it is about.
func (a *app) reportUpstreams(upstreams []*install.Upstream) (worst status) {
	var failures []error
	ids := map[string][]string{}
	for _, u := range upstreams {
		if u.Err == nil {
			continue
		}
		if ids[u.Err.Error()] == nil {
			failures = append(failures, u.Err)
		}
		ids[u.Err.Error()] = set.Add(ids[u.Err.Error()], u.SkillID)
	}
	for _, err := range failures {
		worst = max(worst, a.report(fmt.Errorf("%s: %w", strings.Join(ids[err.Error()], ", "), err)))
	}
	return worst
}

// listOutdated prints those of a list that update would offer.
func (a *app) listOutdated(ctx context.Context, s connection, list []*install.Present) status {
	fetcher := a.fetcher()
	defer fetcher.Close()
	upstreams := install.Upstreams(ctx, s.Client, fetcher, slices.DeleteFunc(slices.Clone(list), func(p *install.Present) bool { return p.State == install.Changed }))
	newest, checked := map[*install.Present]manifest.Origin{}, map[*install.Present]bool{}
	for _, u := range upstreams {
		checked[u.Present] = u.Origin.Source != "" && u.Err == nil
		if u.Newer != nil {
			newest[u.Present] = u.Newer.Origin
		}
	}
	rows, unchecked := [][]string{{"SKILL", "FOLDER", "NEWER"}}, 0
	for _, p := range list {
		var newer string
		switch isPublished := p.Item != nil && !p.IsAdopted() && p.State != install.Linked; {
		case newest[p].Commit != "":
			newer = revisionOf(newest[p]) + " of " + shortSource(sourceAndRef(newest[p]))
		case isPublished && p.Waiting != nil:
			newer = fmt.Sprintf("version %d of %s", p.Waiting.Version, p.Name)
		case p.State == install.Changed && p.WasAdopted():
			newer = "its own files, which have changed"
		case !checked[p] && (!isPublished || p.Status == install.StatusUnconfirmed):
			unchecked++
		}
		if newer != "" && a.json {
			a.object(p, map[string]string{"newer": newer, "newestCommit": newest[p].Commit})
		} else if newer != "" {
			rows = append(rows, []string{p.SkillID, shortPath(p.Folder), newer})
		}
	}
	if len(rows) > 1 {
		a.columns(rows)
		a.linef("`clawguard update` shows the differences, and asks.")
	} else if !a.json {
		a.linef("Found nothing outdated.")
	}
	if unchecked > 0 {
		a.notef("note: %d of %d could not be checked; that takes a pin, and a registry, repository or site that answers", unchecked, len(list))
	}
	return a.reportUpstreams(upstreams)
}
