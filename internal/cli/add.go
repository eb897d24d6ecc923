package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) add() *cobra.Command {
	opts := install.AddOptions{Checkout: "."}
	var agreed, link bool
	cmd := &cobra.Command{
		Use:   "add [NAME[@VERSION] | --link DIR]",
		Short: "Install a published skill and pin it, after showing what it may do",
		Long: `Fetch a skill, check it, show what it may do and ask. It is then installed in a
folder of its own under --dir, pinned until you update it, and listed in
clawguard.lock in the current folder. With no name, install exactly the skills of
that file. Without a terminal, nothing is installed unless you give --yes.`,
		Example: "  clawguard add defi-reader\n  clawguard add defi-reader@1 --dir .claude/skills\n  clawguard add --yes\n  clawguard add --link ../my-skill",
		Args:    arguments(0, 1),

		SuggestFor: []string{"install"},
	}
	cmd.RunE = a.online(func(ctx context.Context, s connection, args []string) (err error) {
		switch {
		case link && len(args) == 0:
			return errors.New("--link needs the folder of the skill")
		case link:
			return a.addLink(ctx, s, args[0], opts.Dir)
		case len(args) == 0 && cmd.Flags().Changed("dir"):
			return fmt.Errorf("--dir needs the name of a skill, as %s names its own folders", skill.LockFile)
		case len(args) > 0 && snapshot.IsFolder(args[0]):
			return fmt.Errorf("%s is a folder, and add takes a published name; for a skill under development, use `clawguard add --link %[1]s`", args[0])
		}
		a.ifSlow("%s: fetching and checking the files", s.network)
		verdicts := map[*install.Addition]verify.Verdict{}
		opts.Confirm = func(additions []*install.Addition) bool {
			a.showAdditions(ctx, s, additions, verdicts)
			if ctx.Err() != nil {
				return false
			}
			if len(args) > 0 && !cmd.Flags().Changed("dir") {
				a.notef("note: %s", all.WhereToInstall())
			}
			return agreed || a.confirm(ctx, "Install "+count(len(additions), "skill")+"?")
		}
		var additions []*install.Addition
		if len(args) == 0 {
			additions, err = install.Restore(ctx, s.Client, opts)
		} else {
			additions, err = install.Add(ctx, s.Client, args[0], opts)
		}
		if err == nil && len(additions) == 0 {
			a.notef("%s lists no skill.", skill.LockFile)
		}
		for _, addition := range additions {
			a.printAdded(addition, verdicts[addition], s.network)
		}
		return err
	})
	flags := cmd.Flags()
	flags.StringVar(&opts.Dir, "dir", "skills", "the `folder` that the agent loads skills from")
	flags.BoolVar(&link, "link", false, "link a folder under development, and pin nothing")
	flags.BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

// showAdditions prints what a person is asked to agree to, and keeps each verdict.
func (a *app) showAdditions(ctx context.Context, s connection, additions []*install.Addition, verdicts map[*install.Addition]verify.Verdict) {
	const mostFindings = 5
	listings := make([]*registry.Listing, len(additions))
	for i, addition := range additions {
		listings[i] = &addition.Listing
	}
	a.noteNoBadges(s.Badges(ctx, listings...))
	view := a.beforeQuestion()
	defer view.out.Flush()
	for _, addition := range additions {
		m := addition.Manifest
		view.printReport(addition.Report, s.network)
		view.field("folder", addition.Folder)
		if addition.Replaces != 0 {
			view.field("replaces", fmt.Sprintf("version %d, and any generated folder in it", addition.Replaces))
		}
		report, err := untilCancelled(ctx, func() (*verify.Report, error) {
			return verify.Analyze(verify.Skill{ID: m.SkillID, Declaration: &m.Declaration, Files: addition.Files})
		})
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			view.field("code", "cannot be analysed: "+err.Error())
			continue
		}
		verdicts[addition] = report.Verdict
		for _, r := range distinct(report.Reach) {
			if r.Risk != "" && !r.Example {
				view.field("risky", located(verify.Finding{File: r.File, Line: r.Line, Message: "it would " + r.What + "; " + r.Risk}))
			}
		}
		view.colourField(colourOf(string(report.Verdict)), "code", report.Verdict)
		findings := append(report.Findings, report.Hidden...)
		for _, f := range findings[:min(len(findings), mostFindings)] {
			view.field("", located(f))
		}
		if more := len(findings) - mostFindings; more > 0 {
			view.field("", fmt.Sprintf("and %d more in `clawguard verify %s@%d`", more, addition.Name, addition.Version))
		}
	}
}

func (a *app) printAdded(addition *install.Addition, verdict verify.Verdict, network string) {
	switch {
	case a.json:
		a.object(struct {
			*install.Addition
			Verdict verify.Verdict `json:"verdict,omitzero"`
			Network string         `json:"network"`
		}{addition, verdict, network})
	case addition.Unchanged:
		a.linef("Version %d of %s is already installed in %s, from network %s", addition.Version, addition.Name, addition.Folder, network)
		a.noteWaiting(addition.Listing)
	default:
		a.linef("Installed version %d of %s in %s, from network %s", addition.Version, addition.Name, addition.Folder, network)
	}
	if !addition.Locked {
		a.notef("note: that folder is outside the current one, so it is not in %s", skill.LockFile)
	}
}

func (a *app) addLink(ctx context.Context, s connection, dir, into string) error {
	skill, link, err := install.Link(ctx, s.Client, dir, into)
	if err != nil {
		return err
	}
	if a.json {
		a.object(map[string]any{"skillId": skill.ID, "folder": skill.Dir, "link": link, "linked": true})
		return nil
	}
	a.linef("Linked %s: %s is %s, and is not pinned", skill.ID, link, skill.Dir)
	if skill.Declared {
		a.printDeclaration(&skill.Declaration)
	}
	return nil
}
