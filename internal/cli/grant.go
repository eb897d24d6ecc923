package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
)

func (a *app) grant() *cobra.Command {
	var block, remove, unused, agreed bool
	var workspace string
	cmd := &cobra.Command{
		Use:   "grant [SKILL] [ENTRY...]",
		Short: "Show and change what you allow a skill, or any skill in this project",
		Long: `Show and change your own grants and blocks, and the answers that ClawGuard remembers.

With SKILL, an id or a folder, the entries are that skill's until its files change. Without
it, they hold for any skill in this project and its worktrees. With no entry, they are listed.
The reach that adopting gave a skill is listed too, and --remove takes it back.
For one skill, each entry says when it was last used, and --unused drops those that never were.

An entry is written as in a SKILL.md. A skill can also be granted Trusted, which holds it
to nothing, or Unconfined, which lets its code run where there is no sandbox.
No grant lifts a built-in protection; ` + "`clawguard policy allow`" + ` does that.`,
		Example: `  clawguard grant
  clawguard grant weather 'WebFetch(domain:api.example.com)' 'Env(WEATHER_TOKEN)'
  clawguard grant mcp__linear 'Read(~/notes/**)'
  clawguard grant --block 'Bash(git push:*)'
  clawguard grant --remove mcp__linear
  clawguard grant weather --unused`,
		SuggestFor: []string{"allow", "trust", "grants"},
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(a.options)
			if err = errors.Join(err, checkWorkspace(workspace)); err != nil {
				return err
			}
			request, err := edit.Parse(settings, workspace, args)
			var missing []string
			switch {
			case err != nil:
			case unused && (request.Skill == nil || len(request.Entries) > 0 || block || remove):
				err = misuse(cmd, "--unused needs a skill, and takes no entry, --block or --remove")
			case unused:
				return a.dropUnused(cmd.Context(), request, agreed)
			case remove:
				missing, err = request.Remove(cmd.Context())
			case len(request.Entries) > 0:
				err = request.Add(cmd.Context(), block)
			case block:
				err = misuse(cmd, "--block needs an entry")
			case request.Skill == nil:
				return a.printAllGrants(request)
			default:
				return a.printUsage(request)
			}
			if err != nil {
				return err
			}
			current, err := request.Current()
			if err != nil {
				return err
			}
			a.printGrants(current)
			if len(missing) > 0 {
				a.notef("Found no %s there; `clawguard grant` lists every entry, under its skill or project.", strings.Join(missing, " and no "))
				return no
			}
			if !block && !remove {
				a.noteLimitsOfGrant(settings.Home, request)
				a.noteSecretsStillSeen(request)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&block, "block", false, "forbid the entries")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the entries back or, with none, all of the skill's")
	cmd.Flags().BoolVar(&unused, "unused", false, "drop the entries that the skill has run with and never used")
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "with --unused, do not ask")
	cmd.Flags().StringVar(&workspace, "workspace", "", "the project's `folder` (default the current one)")
	return cmd
}

// noteLimitsOfGrant says what of a new grant has no effect.
func (a *app) noteLimitsOfGrant(home config.Home, request *edit.Request) {
	for _, target := range request.Protected() {
		lift := "run `clawguard policy allow " + policy.Quote(target) + "`"
		if teamForbids(home, policy.MayAddExceptions) {
			lift = "ask an admin to add it to the exceptions of the team's policy"
		}
		a.notef("note: a built-in protection still covers %s. Say yes when you are asked, or %s.", target, lift)
	}
	if slices.Contains(request.Entries, reserved.Trusted) && teamForbids(home, policy.MayTrust) {
		a.notef("note: the team's policy does not let members trust a skill, so Trusted has no effect. Grant what the skill needs instead.")
	}
}

// noteSecretsStillSeen says where a new Secret hides nothing, as the skill also has Env of that variable.
func (a *app) noteSecretsStillSeen(request *edit.Request) {
	var variables []string
	for _, entry := range request.Entries {
		if b, isSecret := policy.SecretIn(entry); isSecret {
			variables = append(variables, "Env("+b.Name+")")
		}
	}
	if variables == nil {
		return
	}
	u, err := request.Usage()
	if err != nil {
		return // the grant is the project's, or the cause has been reported
	}
	for _, e := range u.Entries {
		if !slices.Contains(variables, e.Entry) || e.State == edit.Blocked {
			continue
		}
		next := "Run `clawguard grant " + policy.Quote(u.Folder) + " --remove " + policy.Quote(e.Entry) + "`."
		switch e.Source {
		case edit.FromProject:
			next = "Run `clawguard grant --remove " + policy.Quote(e.Entry) + "`."
		case edit.FromDeclaration:
			next = "Its SKILL.md would have to declare the Secret instead."
		}
		a.notef("warning: the skill still sees the real value, as it also has %s. %s", e.Entry, next)
		variables = slices.DeleteFunc(variables, func(entry string) bool { return entry == e.Entry })
	}
}

func (a *app) printAllGrants(request *edit.Request) error {
	all, err := request.All()
	if len(all) == 0 && err == nil {
		a.notef("You have granted and blocked nothing. A skill may work in the project, and you are asked about anything beyond it.")
	}
	for _, one := range all {
		a.printGrants(one)
	}
	return err
}

func (a *app) printGrants(g edit.Listed) { a.printGrantsWith(g, func(string) string { return "" }) }

// printGrantsWith puts a remark after each grant.
func (a *app) printGrantsWith(g edit.Listed, remark func(entry string) string) {
	switch {
	case a.json:
		a.object(g)
		return
	case g.Project != "":
		a.linef("Any skill in the project %s", g.Project)
	case g.Changed:
		a.linef("An earlier version of the skill %s, which was in %s", g.SkillID, g.Folder)
	default:
		a.linef("The skill %s, in %s", g.SkillID, g.Folder)
	}
	for _, entry := range g.Grants {
		a.field("granted", entry+remark(entry))
	}
	for _, entry := range g.Adopted {
		a.field("adopted with", entry+remark(entry))
	}
	for _, entry := range g.Blocks {
		a.field("blocked", entry)
	}
	for _, entry := range g.Approved {
		a.field("unprotected", entry)
	}
	if g.Accepted {
		a.field("accepted", "its files, in place of the ones that you adopted")
	} else if len(g.Grants)+len(g.Adopted)+len(g.Blocks)+len(g.Approved) == 0 {
		a.linef("  has no grants or blocks of yours")
	}
}
