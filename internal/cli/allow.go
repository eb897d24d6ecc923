package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/session"
)

func (a *app) allow() *cobra.Command {
	var id string
	var agreed bool
	cmd := &cobra.Command{
		Use:   "allow [CODE]",
		Short: "Say yes to a question that the agent's host could not ask",
		Long: `Where a host cannot ask, the guard denies the call with the question and a code.
This shows that question, and takes your yes. The same call then passes in that
chat, and the yes is remembered as the question says. A code lasts an hour.
Without CODE, it lists the questions that wait.
The exit status is 1 if no question has the code, or the answer is no.`,
		Example: "  clawguard allow\n  clawguard allow 7K2F\n  clawguard allow 7K2F --yes",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, sessions, err := a.sessions(id)
			if err != nil {
				return err
			} else if len(args) == 0 {
				a.listQuestions(sessions)
				return nil
			}
			code := strings.ToUpper(args[0])
			switch sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool { return s.Question(code) == "" }); len(sessions) {
			case 0:
				a.notef("No question has the code %.20q. A code lasts an hour; have the agent try again for a new one. To allow something ahead of time, see `clawguard grant --help`.", code)
				return no
			case 1:
				return a.sayYes(cmd.Context(), store, sessions[0], code, agreed)
			}
			return fmt.Errorf("%d sessions have a question with that code; give --session ID, from `clawguard allow`", len(sessions))
		},
	}
	cmd.Flags().BoolVar(&agreed, "yes", false, "say yes without being asked")
	cmd.Flags().StringVar(&id, "session", "", "only the session with this `id`")
	return cmd
}

func (a *app) listQuestions(sessions []*session.Session) {
	found := false
	for _, s := range sessions {
		for _, asked := range s.Waiting() {
			a.printQuestion(s, asked.ByCode.Code)
			found = true
		}
	}
	if !found {
		a.notef("No question waits for an answer.")
	}
}

func questionIn(s *session.Session, code string) map[string]any {
	return map[string]any{"code": code, "question": s.Question(code), "host": s.Host, "sessionId": s.ID, "workspace": s.Workspace}
}

func (a *app) printQuestion(s *session.Session, code string) {
	if a.json {
		a.object(questionIn(s, code))
		return
	}
	a.linef("%s: %s session %s, in %s", code, s.Host, s.ID, s.Workspace)
	a.linef("  %s", s.Question(code))
}

func (a *app) sayYes(ctx context.Context, store session.Files, s *session.Session, code string, agreed bool) error {
	view := a.beforeQuestion()
	view.printQuestion(s, code)
	if err := view.flush(); err != nil {
		return err
	}
	if !agreed && !a.confirm(ctx, "Allow it?") {
		a.notef("Nothing was allowed. `clawguard allow %s --yes` says yes without asking.", code)
		return no
	}
	var answers []grants.Answer
	waited := false
	if err := store.Update(ctx, s.Host, s.ID, func(now *session.Session) { answers, waited = now.Allow(code) }); err != nil {
		return err
	} else if !waited {
		a.notef("That question has expired, or has been answered meanwhile. Have the agent try again.")
		return no
	}
	if err := (grants.Store{Home: store.Home}).Remember(ctx, answers...); err != nil {
		return fmt.Errorf("the call will pass once, but your yes could not be remembered: %w", err)
	}
	a.resultf(questionIn(s, code), "Allowed. Tell the agent to try again, in that chat.")
	return nil
}

// waitingCodes completes a CODE.
func waitingCodes(settings *config.Settings) (codes []string) {
	sessions, _ := session.Files{Home: settings.Home}.List() // those that can be read
	for _, s := range sessions {
		codes = append(codes, namesOf(s.Waiting(), func(asked session.Asked) string { return asked.ByCode.Code })...)
	}
	return codes
}
