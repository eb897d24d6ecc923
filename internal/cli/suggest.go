package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/auditview"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/suggest"
)

func (a *app) suggest() *cobra.Command {
	var filter audit.Filter
	var since, as string
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Draft a policy or a declaration that allows what audit mode saw",
		Long: `Print a policy, or a skill's Allowed Tools, that allows work in the project, and
each host, package, MCP server, secret and folder beyond it that was reached in
audit mode. Anything else stays a question. Review it: what was seen may not have
been wanted. It never lifts a protection, or draws on a call that was blocked.
The exit status is 1 if there is nothing to suggest.`,
		Example: "  clawguard suggest --since 7d > suggested.yaml\n  clawguard suggest --skill release-notes",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			form := suggest.Form(as)
			if as == "" && filter.SkillID != "" {
				form = suggest.Declaration
			}
			if form = cmp.Or(form, suggest.Policy); form != suggest.Policy && form != suggest.Declaration {
				return fmt.Errorf("--as: %.40q is not policy or declaration", as)
			}
			if filter.Since, _, err = auditview.ParseTime(since, time.Now()); err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			sessions, err := session.Files{Home: settings.Home}.List()
			if err != nil {
				a.errorf(err)
			}
			a.noteSkillFilter(filter)
			suggestion, err := suggest.FromHome(settings, sessions, filter, form)
			if err != nil {
				return err
			}
			if result := a.printSuggestion(suggestion); result != yes {
				return result
			} else if form == suggest.Declaration {
				a.notef("Review it, and add what is wanted to the skill's SKILL.md. A published skill then needs a new version.")
				return nil
			}
			a.notef("Review it, and save it in %s. It takes effect in strict mode.", settings.Home.PolicyDir())
			skills, err := suggest.Overstepped(audit.Open(settings.Home.AuditDir()), filter)
			for _, skill := range skills {
				a.notef("warning: %s went beyond its declaration, which no policy widens, so strict mode will deny that; see `clawguard suggest --skill %[1]s`", skill)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&filter.SkillID, "skill", "", "only the calls of this skill `id`")
	cmd.Flags().StringVar(&since, "since", "", "only from this `time`: RFC 3339, a local date, or a duration ago such as 90m or 7d")
	cmd.Flags().StringVar(&as, "as", "", "the `form`: policy, or declaration, which is the default with --skill")
	return cmd
}

func (a *app) printSuggestion(s suggest.Suggestion) status {
	if a.json {
		a.object(s)
	} else {
		if s.Text == "" && s.Form == suggest.Policy {
			a.document("version: 1\n") // it may be saved, and an empty policy file is an error
		}
		a.document(s.Text)
		for _, action := range s.LeftOut {
			a.notef("left out, so it stays a question: %s", action)
		}
	}
	if s.Text == "" {
		a.notef("There is nothing to suggest. Calls are noted only in audit mode: run `clawguard setup --audit`, work as usual, and try again.")
		return no
	}
	return yes
}
