package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) update() *cobra.Command {
	opts := install.UpdateOptions{Checkout: "."}
	var agreed bool
	cmd := &cobra.Command{
		Use:   "update [SKILL...]",
		Short: "Move skills to their newest versions, after showing what changes",
		Long: `Ask each skill's source or registry for its newest version, show how the prose, the
code and the reach differ, and replace its folders. If another installer has changed
a folder, show that difference, and pin it. Any change to an installed skill needs
your yes in a terminal, or --yes.

With no SKILL, it goes through the skills that are pinned here, and every published
one that this home has used. A source that fails does not stop the other skills.`,
		Example: "  clawguard update\n  clawguard update pdf --yes\n  clawguard update --accept-publisher defi-reader",
		Args:    arguments(0, math.MaxInt),

		SuggestFor: []string{"upgrade"},
		RunE: a.online(func(ctx context.Context, s connection, words []string) error {
			if len(words) == 0 && opts.AcceptPublisher {
				return errors.New("--accept-publisher needs the name of the skill")
			}
			adopted, names, err := a.toUpdate(ctx, s, words)
			worst := max(a.report(err), a.updateAdopted(ctx, s, adopted, adoptFlags{agreed: agreed, acceptPublisher: opts.AcceptPublisher}))
			opts.Confirm = func(listing registry.Listing) bool {
				return agreed || a.confirm(ctx, fmt.Sprintf("Accept version %d of %s?", listing.Waiting.Version, listing.Name))
			}
			opts.Show = func(d *compare.Difference) {
				view := a.beforeQuestion()
				defer view.out.Flush()
				view.printDifference(d)
			}
			for _, name := range names {
				worst = max(worst, a.report(a.updateOne(ctx, s, name, opts)))
			}
			return worst
		}),
	}
	cmd.Flags().BoolVar(&opts.AcceptPublisher, "accept-publisher", false, "trust the publisher that the name now points at, or a version with another signer or none")
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

// toUpdate returns the adopted skills and the published names that some words mean. An error leaves the rest.
func (a *app) toUpdate(ctx context.Context, s connection, words []string) (adopted []*install.Present, names []string, _ error) {
	place, err := s.place()
	if err != nil {
		return nil, nil, err
	}
	list, err := install.Identified(s.Client, discover.Search(place))
	if len(words) > 0 {
		for _, word := range words {
			meant, isPublished, unpinned := install.ToUpdate(s.Client, list, place, word)
			adopted, err = append(adopted, meant...), errors.Join(err, unpinned)
			if isPublished {
				names = append(names, word)
			}
		}
		return install.WithMembers(list, adopted), names, err
	}
	elsewhere, unadded := 0, 0
	for _, p := range list {
		switch {
		case p.WasAdopted() && p.IsHere(place):
			adopted = append(adopted, p)
		case p.WasAdopted():
			elsewhere++
		case p.AwaitsAdd():
			unadded++
		}
	}
	if unadded > 0 {
		a.notef("note: passing over %s that only the lock file pins; run `clawguard add` first, and then this again", count(unadded, "folder"))
	}
	if elsewhere > 0 {
		a.notef("note: passing over %s in other projects; run this there too", count(elsewhere, "folder"))
	}
	names, unread := install.Known(ctx, s.Client)
	if len(names)+len(adopted)+unadded == 0 && unread == nil {
		a.notef("No skill is pinned here, and this home has used no skill %s. `clawguard list` shows what there is.", s.usual().Where())
	}
	return adopted, names, errors.Join(err, unread)
}

// updateAdopted accepts the folders that have changed, and asks the sources of the others.
func (a *app) updateAdopted(ctx context.Context, s connection, list []*install.Present, flags adoptFlags) (worst status) {
	defer func(progress func(string)) { s.Progress = progress }(s.Progress)
	s.Progress = nil
	changed, whole := install.SplitChanged(s.Client, list)
	if len(changed) > 0 {
		a.notef("%s changed on this machine, by another installer or by hand.", count(len(changed), "folder"))
		worst = a.adoptItems(ctx, s, changed, flags)
	}
	if len(whole) == 0 {
		return worst
	}
	fetcher := a.fetcher()
	defer fetcher.Close()
	a.ifSlow("asking the sources of %s", count(len(whole), "skill"))
	upstreams := install.Upstreams(ctx, s.Client, fetcher, whole)
	additions, err := install.UpdateFromSources(ctx, s.Client, upstreams, flags.acceptPublisher, func(additions []*install.Addition) bool {
		rows := a.showFetched(additions)
		return flags.agreed || a.askAboutFetched(ctx, "Update", rows, additions)
	})
	for _, addition := range additions {
		a.printFetched(addition, "Updated")
		for _, note := range addition.Notes {
			a.notef("note: %s", note)
		}
	}
	for _, u := range upstreams {
		if u.Err == nil && u.Newer == nil && !slices.ContainsFunc(changed, u.SharesPluginWith) {
			a.printUpToDate(u)
		}
	}
	return max(worst, a.report(err), a.reportUpstreams(upstreams))
}

func (a *app) printUpToDate(u *install.Upstream) {
	result := map[string]any{"skillId": u.SkillID, "folder": u.Folder, "source": cmp.Or(u.Origin.Source, u.Source), "commit": u.Origin.Commit, "unchanged": true}
	switch where := u.SkillID + " in " + shortPath(u.Folder); {
	case u.Earlier != 0:
		a.resultf(result, "%s keeps the changes that you accepted; %s has the files of its version %d, and `clawguard add` of that source goes back to them",
			where, sourceAndRef(u.Origin), u.Earlier)
	case u.Origin.Source != "":
		a.resultf(result, "%s is pinned, and nothing is newer in %s", where, sourceAndRef(u.Origin))
	case u.IsPlugin:
		a.resultf(result, "%s is as you pinned it; its host updates it, and this command then shows the difference", where)
	case !u.HostOwns() && hosts.Exists(filepath.Join(u.Folder, ".git")):
		a.resultf(result, "%s is as you pinned it; it is a clone, so run `git pull` there, and this command then shows the difference", where)
	case !u.HostOwns():
		a.resultf(result, "%s is as you pinned it, and has no repository or site to ask", where)
	}
}

func (a *app) updateOne(ctx context.Context, s connection, name string, opts install.UpdateOptions) error {
	a.ifSlow("%s: looking for a newer version of %s", s.usual().network, name)
	ref, err := s.refOf(name)
	if err != nil {
		return err
	}
	if !ref.IsBare() {
		return fmt.Errorf("%s never moves; give the name alone, or install that version with `clawguard add %[1]s`", ref)
	}
	u, err := install.Update(ctx, s.Client, ref.Name, opts)
	for _, note := range u.Notes {
		a.notef("note: %s", note)
	}
	if err != nil {
		return err
	}
	if a.json {
		a.object(u, s.on(ref.Name).onNetwork())
		return nil
	}
	still := ", and nothing is newer"
	if len(u.Differences)+len(u.Folders) > 0 || u.Edited != "" {
		still = ""
	}
	a.linef("Version %d of %s is in force %s%s", u.Version, u.Name, s.on(ref.Name).Where(), still)
	for _, dir := range u.Folders {
		a.field("replaced", dir)
	}
	if u.Edited != "" {
		a.linef("You publish it from %s, which has changed since. `clawguard diff` on that folder shows the edits, and `clawguard publish` makes them the next version.", shortPath(u.Edited))
	}
	return nil
}
