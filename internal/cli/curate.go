package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
)

// adminOf returns the name of the team whose admin this home is, as far as it has seen, or "".
func (s connection) adminOf() string {
	hub := s.onTeam().Hub
	state, _, _ := hub.Known() // without it, nobody is an admin
	if self, err := hub.Self(state); err != nil || self.Role != team.Admin {
		return ""
	}
	return state.Name
}

// foldersToCurate returns those of the adopted skills and plugins that the words mean, or none if the words are
// the author's own folders. Only an admin curates, so to anyone else a folder that they have adopted is their own.
func (p *publisher) foldersToCurate(ctx context.Context, words []string) (dirs []string, _ error) {
	if p.Snapshots.Parent() != team.Parent || p.flags.Name != "" {
		return nil, nil
	}
	place, err := p.place()
	if err != nil {
		return nil, err
	}
	install.HearFromTeam(ctx, p.Client)
	isAdmin := p.adminOf() != ""
	for _, word := range words {
		if _, err := os.Stat(word); err == nil && !isAdmin && p.grants == nil {
			continue
		}
		if dir, err := install.ToCurate(p.Client, place, word); err != nil {
			return nil, err
		} else if dir != "" {
			dirs = append(dirs, dir)
		}
	}
	if dirs != nil && len(dirs) < len(words) {
		return nil, fmt.Errorf("%s is an adopted skill, and not all the others are; publish the two kinds with a command each", dirs[0])
	}
	return dirs, nil
}

// curate publishes adopted skills and plugins to the team, after one question. It reports false if the words mean none.
func (p *publisher) curate(ctx context.Context, words []string) (done bool, _ error) {
	dirs, err := p.foldersToCurate(ctx, words)
	switch {
	case err != nil:
		return true, err
	case dirs == nil && p.grants != nil:
		return true, errors.New("--grant gives a team's grants to a skill that its admin has adopted; run `clawguard adopt` on it first or, for a skill of your own, list them in its SKILL.md")
	case dirs == nil:
		return false, nil
	case len(dirs) > 1 && p.flags.ID+p.flags.Description != "":
		return true, errors.New("--name and --description are about one skill; give one")
	}
	p.connection, p.many = p.onTeam(), true
	curations, candidates, err := p.planCurations(ctx, dirs)
	if err != nil {
		return true, err
	}
	if fresh := p.showCurations(curations, candidates); p.dryRun {
		return true, nil
	} else if fresh > 0 && !p.agreed && !p.confirm(ctx, fmt.Sprintf("Curate %s for the whole team %s?", count(fresh, "skill"), p.adminOf())) {
		return true, fmt.Errorf("nothing was published: %w", install.ErrDeclined)
	}
	for _, c := range slices.Backward(candidates) { // a plugin comes last, so that no laptop knows it without its skills
		if err := p.send(ctx, c); err != nil {
			return true, err
		}
	}
	return true, nil
}

// planCurations makes every check, and stores nothing.
func (p *publisher) planCurations(ctx context.Context, dirs []string) (curations []*install.Curation, candidates []*candidate, _ error) {
	found, err := p.search()
	if err != nil {
		return nil, nil, err
	}
	for _, dir := range dirs {
		more, err := install.ProposeCurations(ctx, p.Client, found, dir, install.CurateOptions{ID: p.flags.ID, Grants: p.grants})
		if err != nil {
			return nil, nil, err
		}
		curations = append(curations, more...)
	}
	taken := map[string]string{}
	for _, one := range curations {
		c := &candidate{Publication: p.flags, skill: &manifest.Skill{}}
		c.Dir, c.Curated = one.Folder, one.Package
		if c.plan, err = p.PlanPublish(ctx, c.Publication); err != nil {
			return nil, nil, err
		}
		if first := taken[c.plan.Name]; first != "" { // this one would silently become its next version
			return nil, nil, fmt.Errorf("%s and %s are both called %s; publish one of them alone, with --name", first, c.Dir, c.plan.Name)
		}
		taken[c.plan.Name], candidates = c.Dir, append(candidates, c)
	}
	return curations, candidates, nil
}

// showCurations prints what an admin is asked to agree to, and returns how many are new to the team.
func (p *publisher) showCurations(curations []*install.Curation, candidates []*candidate) (fresh int) {
	view := p.beforeQuestion()
	defer view.out.Flush()
	for i, one := range curations {
		plan, m := candidates[i].plan, one.Package.Manifest
		if p.dryRun && p.json {
			p.object(plan, map[string]any{"network": p.network, "dryRun": true, "grants": m.AllowedTools})
		}
		if len(plan.Transactions) == 0 && !p.dryRun {
			continue
		}
		fresh++
		view.linef("%s version %d, from %s", plan.Name, plan.Version, shortPath(one.Folder))
		view.field("source", cmp.Or(m.Origin.Source, "not known"))
		view.field("may", strings.Join(one.Reach, "; "))
		view.field("grants", strings.Join(m.AllowedTools, ", "))
		view.field("blocks", strings.Join(m.BlockedTools, ", "))
		for _, file := range m.Files {
			view.linef("  %9d  %s", file.Size, file.Path)
		}
	}
	if fresh > 0 {
		view.linef("Every member can read those files. On their machines, any copy of them gets those grants with no question.")
	}
	if fresh > 0 && slices.ContainsFunc(curations, func(one *install.Curation) bool { return snapshot.IsPlugin(one.Package.Manifest) }) {
		view.linef("%s", install.PluginGap)
	}
	return fresh
}
