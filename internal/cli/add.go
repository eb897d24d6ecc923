package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/registry"
)

// addFlags are those of add.
type addFlags struct {
	acceptPublisher              bool
	dir                          string
	skills                       []string
	agreed, link, global, frozen bool
}

func (a *app) add() *cobra.Command {
	var flags addFlags
	cmd := &cobra.Command{
		Use:   "add [SOURCE | NAME[@VERSION] | --link DIR]",
		Short: "Install skills and pin them, after showing what they may do",
		Long: `Fetch skills, show what they may do, and ask once. They are then installed for the
hosts that are set up, pinned until you update them, and listed in clawguard.lock
in the current folder. Nothing from them is run.

SOURCE is OWNER/REPO[/PATH][#REF] on GitHub, any git URL, or a site. NAME is a
published skill. With neither, install exactly the skills of clawguard.lock.
Without a terminal, nothing is pinned or granted unless you give --yes.

If one skill of a source cannot be installed, none is. If OWNER/REPO is also a
folder here, write github:OWNER/REPO. A bare NAME takes the version that the
folder, the lock file or this machine has pinned, or else the newest.`,
		Example: "  clawguard add acme/skills --skill pdf\n  clawguard add git@example.com:team/skills.git#v2 --global\n" +
			"  clawguard add defi-reader@1 --dir .claude/skills\n  clawguard add --frozen --yes\n  clawguard add --link ../my-skill",
		Args: arguments(0, 1),

		SuggestFor: []string{"install"},
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if err := flags.check(args); err != nil {
				return err
			}
			return a.addSkills(ctx, s, strings.Join(args, ""), flags)
		}),
	}
	cmd.Flags().StringSliceVar(&flags.skills, "skill", nil, "take only the skills with these `names` from the source")
	cmd.Flags().StringVar(&flags.dir, "dir", "", "the `folder` to install in (default: those of the hosts that are set up, or else skills)")
	cmd.Flags().BoolVarP(&flags.global, "global", "g", false, "install for you in every project, and in no lock file")
	cmd.Flags().BoolVar(&flags.frozen, "frozen", false, "for CI: fail if the lock file, the folders and the sources disagree, and never change it")
	cmd.Flags().BoolVar(&flags.acceptPublisher, "accept-publisher", false, "take a version that has another signer, or none")
	cmd.Flags().BoolVar(&flags.link, "link", false, "link a folder under development, and pin nothing")
	cmd.Flags().BoolVarP(&flags.agreed, "yes", "y", false, "do not ask")
	return cmd
}

func (flags addFlags) check(args []string) error {
	switch {
	case flags.link && len(args) == 0:
		return errors.New("--link needs the folder of the skill")
	case len(args) == 0 && (flags.dir != "" || flags.global || flags.skills != nil):
		return fmt.Errorf("--dir, --global and --skill need a source or the name of a skill, as %s names its own skills and folders", skill.LockFile)
	case len(args) > 0 && args[0] == "":
		return errors.New("the source or name is empty; see `clawguard add --help`")
	case len(args) > 0 && flags.frozen:
		return fmt.Errorf("--frozen installs exactly the skills of %s, so it takes no source or name", skill.LockFile)
	case flags.dir != "" && flags.global:
		return errors.New("--dir and --global each say where to install; give one")
	case flags.link && flags.skills != nil:
		return errors.New("--link takes the folder of one skill, so it needs no --skill")
	}
	return nil
}

// addSkills installs what a word names or, if it is empty, the skills of the lock file.
func (a *app) addSkills(ctx context.Context, s connection, word string, flags addFlags) (err error) {
	opts := install.AddOptions{Checkout: ".", Fetcher: a.fetcher(), Frozen: flags.frozen, AcceptPublisher: flags.acceptPublisher, AlsoLocked: flags.dir == ""}
	defer opts.Fetcher.Close()
	if word != "" {
		if opts.Dirs, opts.Guessed, err = installDirs(s, flags); err != nil {
			return err
		}
	}
	if flags.link {
		return a.addLinks(ctx, s, word, opts.Dirs)
	} else if flags.global {
		opts.Checkout = ""
	}
	verdicts := map[*install.Addition]verify.Verdict{}
	opts.Confirm = func(additions []*install.Addition) bool {
		published := slices.DeleteFunc(slices.Clone(additions), func(one *install.Addition) bool { return one.Adoption != nil })
		a.showAdditions(ctx, s, published, verdicts)
		rows := a.showFetched(additions)
		if opts.Guessed {
			a.notef("note: no host is set up; %s", all.WhereToInstall())
		}
		switch {
		case ctx.Err() != nil || flags.agreed:
			return ctx.Err() == nil
		case len(published) > 0:
			return a.confirm(ctx, "Install "+count(len(rows)+len(byVersion(published)), "skill")+"?")
		}
		return a.askAboutFetched(ctx, "Install", rows, additions)
	}
	if flags.frozen && !flags.agreed {
		opts.Confirm = nil
	}
	s.Progress = nil // the steps of adopting are no news
	a.ifSlow("fetching and checking the files")
	install.HearFromTeam(ctx, s.Client)
	additions, err := addWord(ctx, s, word, flags.skills, opts)
	if err == nil && len(additions) == 0 && word == "" {
		a.notef("%s lists no skill.", skill.LockFile)
	}
	a.printAdditions(s, additions, verdicts, flags.global)
	return err
}

// addWord tells a source from a published name.
func addWord(ctx context.Context, s connection, word string, chosen []string, opts install.AddOptions) ([]*install.Addition, error) {
	if word == "" {
		return install.Restore(ctx, s.Client, opts)
	}
	from, err := source.Parse(word)
	info, missing := os.Stat(word)
	switch isName := errors.Is(err, source.ErrNotSource); {
	case isName && snapshot.IsFolder(word):
		return nil, fmt.Errorf("%s is a folder: `clawguard adopt` pins a skill where it lies, `clawguard add --link` takes one under development, and a repository is written file:///ABSOLUTE/PATH", word)
	case isName && chosen != nil:
		return nil, fmt.Errorf("--skill chooses from a repository or a site, and %s is a published name; a site is written https://HOST", word)
	case isName:
		return install.Add(ctx, s.Client, word, opts)
	case missing == nil && info.IsDir() && !strings.Contains(word, ":"):
		return nil, fmt.Errorf("%s is a folder here, so nothing was fetched; `clawguard adopt` pins its skills where they lie, and `clawguard add --link` takes one under development. "+
			"If you mean a repository, put github: or https:// in front", word)
	case err != nil:
		return nil, err
	}
	from.Skills = append(from.Skills, chosen...)
	return install.AddSource(ctx, s.Client, from, opts)
}

// installDirs returns the folders of skills to install in. They are guessed if no host is set up.
func installDirs(s connection, flags addFlags) (dirs []string, guessed bool, _ error) {
	if flags.dir != "" {
		return []string{flags.dir}, false, nil
	}
	options, err := setup.Locate(s.settings.Home)
	if err != nil {
		return nil, false, err
	}
	place, err := s.place()
	if err != nil {
		return nil, false, err
	}
	if dirs = describe.InstallRoots(setup.Hosts(options), place, flags.global); dirs != nil {
		return dirs, false, nil
	} else if flags.global {
		return nil, false, errors.New("no host is set up, so --global has no folder; run `clawguard setup` first, or name one with --dir")
	}
	return []string{"skills"}, true, nil
}

// byVersion groups the folders that get the same version.
func byVersion(additions []*install.Addition) (groups [][]*install.Addition) {
	for _, addition := range additions {
		if i := slices.IndexFunc(groups, func(group []*install.Addition) bool { return group[0].ManifestHash == addition.ManifestHash }); i >= 0 {
			groups[i] = append(groups[i], addition)
		} else {
			groups = append(groups, []*install.Addition{addition})
		}
	}
	return groups
}

// showAdditions prints what a person is asked to agree to of published skills, and keeps each verdict.
func (a *app) showAdditions(ctx context.Context, s connection, additions []*install.Addition, verdicts map[*install.Addition]verify.Verdict) {
	const mostFindings = 5
	if len(additions) == 0 {
		return
	}
	listings := make([]*registry.Listing, len(additions))
	for i, addition := range additions {
		listings[i] = &addition.Listing
	}
	a.noteNoBadges(s.Badges(ctx, listings...))
	view := a.beforeQuestion()
	defer view.out.Flush()
	for _, copies := range byVersion(additions) {
		addition, m := copies[0], copies[0].Manifest
		view.printReport(addition.Report, s.on(addition.Name).Where())
		for _, each := range copies {
			view.field("folder", each.Folder)
			if each.Replaces != 0 {
				view.field("replaces", fmt.Sprintf("version %d, and any generated folder in it", each.Replaces))
			}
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
		for _, each := range copies {
			verdicts[each] = report.Verdict
		}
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

// printAdditions notes a folder that no lock file lists, unless the user meant that.
func (a *app) printAdditions(s connection, additions []*install.Addition, verdicts map[*install.Addition]verify.Verdict, global bool) {
	var notes []string
	for _, addition := range additions {
		if addition.Adoption != nil {
			a.printFetched(addition, "Installed")
		} else {
			a.printAdded(addition, verdicts[addition], s.on(addition.Name))
		}
		notes = set.Add(notes, addition.Notes...)
		if addition.Unpinned {
			notes = set.Add(notes, "a lock file is no consent, so nothing new is pinned or granted; to agree to what these skills ask for, add --yes")
		}
		if !addition.Locked && !global {
			notes = set.Add(notes, "that folder is outside the current one, so it is not in "+skill.LockFile)
		}
	}
	for _, note := range notes {
		a.notef("note: %s", note)
	}
}

func (a *app) printAdded(addition *install.Addition, verdict verify.Verdict, from connection) {
	switch {
	case a.json:
		a.object(struct {
			*install.Addition
			Verdict verify.Verdict `json:"verdict,omitzero"`
			Network string         `json:"network"`
		}{addition, verdict, from.network})
	case addition.Unchanged:
		a.linef("Version %d of %s is already installed in %s, from %s", addition.Version, addition.Name, addition.Folder, from.Called())
		a.noteWaiting(addition.Listing)
	default:
		a.linef("Installed version %d of %s in %s, from %s", addition.Version, addition.Name, addition.Folder, from.Called())
	}
}

func (a *app) addLinks(ctx context.Context, s connection, dir string, into []string) error {
	for i, root := range into {
		skill, link, err := install.Link(ctx, s.Client, dir, root)
		if err != nil {
			return err
		}
		a.resultf(map[string]any{"skillId": skill.ID, "folder": skill.Dir, "link": link, "linked": true}, "Linked %s: %s is %s, and is not pinned", skill.ID, link, skill.Dir)
		if skill.Declared && !a.json && i == len(into)-1 {
			a.printDeclaration(&skill.Declaration)
		}
	}
	return nil
}
