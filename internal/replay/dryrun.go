package replay

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// dryRun answers OpenClaw's messages as the hook would have, with its sessions
// in memory. It records nothing, and no question is approved.
type dryRun struct {
	*Options
	resolver *skill.Resolver
	sessions map[sessionKey]*session.Session
	// given is the skill that the options name, if any. It is active throughout every session.
	given *skill.Loaded
	// engine is that of the last place, and givenDir is where that has the given skill.
	engine   *engine.Engine
	place    policy.Place
	givenDir string
}

type sessionKey struct {
	id        string
	scheduled bool
}

func newDryRun(o *Options) *dryRun {
	return &dryRun{Options: o, sessions: map[sessionKey]*session.Session{},
		resolver: skill.NewResolver(skill.Config{Settings: o.Settings, Refresher: o.Refresher, IgnoreFiles: true})}
}

// activate makes a skill, given as a folder or a name, active throughout. It stands in
// for the skill with its id that the host has.
func (r *dryRun) activate(ctx context.Context, name string) error {
	followed, err := r.resolver.Follow(name, "", "")
	if err != nil {
		return err
	}
	r.resolver.Confirm(ctx, []*skill.Followed{followed})
	found := followed.Current(ctx)
	r.given = &skill.Loaded{ID: found.ID, Dir: found.Dir, Name: found.Name, Hash: found.Hash, Declaration: found.Declaration}
	if !followed.Named() && found.Err == nil {
		*r.given = r.resolver.Load(found.Dir)
	}
	return found.Err
}

// enter starts on a message, with the policy compiled and the given skill active.
func (r *dryRun) enter(m openclaw.Message) (*engine.Chat, error) {
	event, err := m.Translate(openclaw.Host)
	if err != nil {
		return nil, err
	}
	key := sessionKey{event.Session, event.Source == hosts.Scheduler}
	s := cmp.Or(r.sessions[key], &session.Session{})
	r.sessions[key], s.Workspace = s, event.Workspace
	chat := &engine.Chat{Site: describe.Site{Host: openclaw.Host, Event: &event}, Session: s, Resolver: r.resolver}
	if err := chat.Enter(r.Settings.Home, ""); err != nil {
		return nil, err
	}
	if r.engine == nil || r.place != chat.Place {
		if err := r.moveTo(chat); err != nil {
			return nil, err
		}
	}
	if r.given != nil {
		given := *r.given
		given.Dir, given.Turn, given.Agreed, given.Widens = r.givenDir, s.Turn, true, true
		s.Apply(session.Grant{Activate: []skill.Loaded{given}})
	}
	return chat, nil
}

// moveTo compiles the policy for a chat's place. It prefers the host's own copy of the given skill, whose paths the calls name.
func (r *dryRun) moveTo(chat *engine.Chat) (err error) {
	cfg := chat.Config(r.Settings)
	cfg.Policy = r.Policy
	if r.engine, err = engine.New(cfg); err != nil {
		return err
	}
	r.place = chat.Place
	if r.given != nil {
		r.givenDir = append(chat.FindSkills(r.given.ID), r.given.Dir)[0]
	}
	if resolved, err := filepath.EvalSymlinks(r.givenDir); err == nil && r.givenDir != "" {
		r.givenDir = resolved
	}
	_, err = r.engine.Policy()
	return err
}

// prompt takes a message to the agent.
func (r *dryRun) prompt(m openclaw.Message) error {
	m.Event = "prompt"
	chat, err := r.enter(m)
	if err == nil {
		chat.Hear(context.Background()) // with no store of grants, it waits for nothing
	}
	return err
}

// reset releases a session's skills, as starting afresh does.
func (r *dryRun) reset(id string) {
	if s := r.sessions[sessionKey{id: id}]; s != nil {
		s.Release("")
	}
}

// tool answers a call. For an MCP server's tool, served is its name in the form
// mcp__SERVER__TOOL: a grant under either name then counts, and a block under either holds.
func (r *dryRun) tool(ctx context.Context, m openclaw.Message, served string) (policy.Answer, error) {
	m.Event = "tool"
	chat, err := r.enter(m)
	if err != nil {
		return policy.Answer{}, err
	}
	chat.Event.Served = served
	return policy.AnswerOf(r.engine.DecideIn(ctx, chat).Decision, nil), nil
}
