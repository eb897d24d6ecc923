package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/refresh"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
)

func (a *app) sessionCommands() *cobra.Command {
	return group("session", "Show and release the skills that are active in agents' sessions",
		a.sessionList(), a.sessionRelease(), a.sessionRefresh())
}

// sessions returns the home's store, and those in it that have the id, if one is given.
// A session that cannot be read is a warning, as the others are still of use.
func (a *app) sessions(id string) (session.Files, []*session.Session, error) {
	settings, err := config.Load(a.options)
	if err != nil {
		return session.Files{}, nil, err
	}
	store := session.Files{Home: settings.Home}
	sessions, err := store.List()
	if err != nil {
		a.errorf(err)
	}
	sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool { return id != "" && s.ID != id })
	if id != "" && len(sessions) == 0 {
		return store, nil, fmt.Errorf("no session has the id %.80q; see `clawguard session list`", id)
	}
	return store, sessions, nil
}

// activeSkill is a skill as `session list` shows it.
type activeSkill struct {
	ID    string `json:"skillId"`
	Dir   string `json:"dir"`
	State string `json:"standing"`
	Name  string `json:"name,omitempty"`
	Hash  string `json:"manifestHash,omitempty"`
}

func (a *app) sessionList() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the sessions, the last used first, with their active skills",
		Example: "  clawguard session list\n  clawguard session list --json",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, sessions, err := a.sessions(id)
			if err == nil && len(sessions) == 0 {
				a.notef("No guarded agent has a session; see `clawguard setup --help`.")
			}
			for _, s := range sessions {
				a.printSession(s)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&id, "session", "", "only the session with this `id`")
	return cmd
}

func (a *app) printSession(s *session.Session) {
	skills := []activeSkill{}
	for _, skill := range s.Skills {
		skills = append(skills, activeSkill{skill.ID, skill.Dir, skill.State(), skill.Name, hashText(skill.Hash)})
	}
	approved := s.Granted.Answers()
	if a.json {
		a.object(map[string]any{"host": s.Host, "sessionId": s.ID, "workspace": s.Workspace, "used": s.Used.UnixMilli(), "skills": skills, "approved": approved})
		return
	}
	a.linef("%s session %s, last used %s", s.Host, s.ID, s.Used.Format(time.RFC3339))
	a.field("workspace", s.Workspace)
	for _, skill := range skills {
		a.field("skill", fmt.Sprintf("%s (%s) in %s", skill.ID, skill.State, cmp.Or(skill.Dir, "no known folder")))
	}
	if len(skills) == 0 {
		a.field("skill", "none is active, so the operator's policy decides")
	}
	a.field("approved", strings.Join(approved, ", "))
}

func (a *app) sessionRelease() *cobra.Command {
	var id string
	var all bool
	cmd := &cobra.Command{
		Use:   "release [SKILL]",
		Short: "End a skill's limits and grants in a session",
		Long: `End a skill's limits and grants in a session, or without SKILL those of every skill
in it. If several sessions could be meant, name one with --session, or give --all.
The exit status is 1 if no such skill is active.`,
		Example: "  clawguard session release defi-reader\n  clawguard session release --session ID\n  clawguard session release --all",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			skill := strings.Join(args, "")
			if len(args) > 0 && skill == "" || cmd.Flags().Changed("session") && id == "" {
				return errors.New("an empty skill or session names nothing; see `clawguard session list`")
			}
			store, sessions, err := a.sessions(id)
			sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool { return len(s.Release(skill)) == 0 }) // on copies
			switch {
			case err != nil:
				return err
			case len(sessions) == 0:
				a.notef("No such skill is active; see `clawguard session list`.")
				return no
			case len(sessions) > 1 && !all:
				return fmt.Errorf("%d sessions could be meant; give --session ID, from `clawguard session list`, or --all", len(sessions))
			}
			for _, s := range sessions {
				released := []string{}
				if err := store.Update(cmd.Context(), s.Host, s.ID, func(now *session.Session) { released = append(released, now.Release(skill)...) }); err != nil {
					return err
				}
				a.resultf(map[string]any{"host": s.Host, "sessionId": s.ID, "released": released}, "Released %s in %s session %s", strings.Join(released, ", "), s.Host, s.ID)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&id, "session", "", "the session with this `id`")
	cmd.Flags().BoolVar(&all, "all", false, "every session in which it is active")
	return cmd
}

func (a *app) sessionRefresh() *cobra.Command {
	return &cobra.Command{
		Use:   "refresh",
		Short: "Confirm the installed skills, ship the audit log, and put away old sessions",
		Long: `Confirm the installed and active skills with the network, adopt those whose code you
have said yes to, ship the audit log within its daily caps, and put away the sessions
that have not been used for 30 days.
The hook starts this in the background. Run it by hand to see why it fails.`,
		Example: "  clawguard session refresh",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			return refresh.Job{Client: s.Client, Notef: a.notef, Confirmed: func(ref snapshot.Ref) {
				a.resultf(map[string]any{"name": ref.Name, "manifestHash": ref.Hash}, "Confirmed %s", ref.Name)
			}}.Run(ctx)
		}),
	}
}
