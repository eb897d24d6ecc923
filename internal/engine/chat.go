package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// Chat is one event in an agent's conversation. It keeps track of which skills are in force.
type Chat struct {
	describe.Site
	Session  *session.Session
	Resolver *skill.Resolver
	// Sandbox confines commands, and Grants keeps the owner's answers. A dry run has neither.
	Sandbox Sandbox
	Grants  *grants.Store
	// ToAdopt is set once the owner has said yes to adopting a skill, which is the background refresh's to do.
	ToAdopt bool

	home config.Home
}

// Enter completes a chat whose Host, Event, Session and Resolver are set. userHome may be empty, for the environment's.
func (c *Chat) Enter(home config.Home, userHome string) (err error) {
	s, event := c.Session, c.Event
	c.home = home
	s.Workspace = cmp.Or(s.Workspace, event.Workspace)
	if s.Workspace == "" {
		return errors.New("the host has not said which folder is the workspace")
	}
	// A sender whom the host does not name is the last one, or else a stranger.
	event.Source = cmp.Or(event.Source, s.Source, hosts.Stranger)
	if event.Kind != hosts.ToolCall && s.Scheduled != nil && slices.Contains(s.Scheduled, digestOf(event.Text)) {
		event.Source = hosts.Stranger // the host gives it as its user's
	}
	if c.Place, err = PlaceAt(home, s.Workspace, userHome); err != nil {
		return err
	}
	s.Expire()
	s.Added = set.Add(s.Added, event.Added...)
	event.Added = s.Added
	c.locateSkills()
	if event.RunBy != "" {
		c.activateRunner()
	}
	for _, loaded := range s.Skills {
		c.SkillDirs = append(c.SkillDirs, loaded.Dir)
	}
	return nil
}

// Config returns that of an engine for the chat, as a dry run.
func (c *Chat) Config(settings *config.Settings) Config {
	return Config{Settings: settings, Resolver: c.Resolver, Counter: c.Session, AgentID: c.Host.Name,
		Workspace: c.Workspace, UserHome: c.Home, Aliases: c.Aliases(), Exceptions: c.Session.Granted.Exceptions}
}

func digestOf(message string) string {
	return hosts.KeyOf(strings.Join(strings.Fields(message), " "), nil)
}

// canAsk reports whether the host would put a question to the owner.
func (c *Chat) canAsk() bool {
	return c.Host.CanAsk && !c.Event.CannotAsk && c.Event.Source == hosts.Owner
}

// ownerCanAnswer reports whether a question can get a yes, in the host or by its code. A
// command that a skill runs as it loads cannot be tried again.
func (c *Chat) ownerCanAnswer() bool {
	return c.Event.Source == hosts.Owner && c.Event.RunBy+c.Event.LoadKey == ""
}

// Hear takes an event that is no call, and returns anything that the owner is to be told.
func (c *Chat) Hear(ctx context.Context) (notice string) {
	defer c.noteLoads()
	switch c.Event.Kind {
	case hosts.Approved:
		c.noteUses(c.Session.NotesOf(c.Event.Key))
		return c.remember(ctx, c.Session.Approve(c.Event.Key))
	case hosts.Start:
		return c.pluginNotice()
	case hosts.Prompt:
		if !c.Host.ReportsStart && c.Session.Turn == 0 && c.Event.Source == hosts.Owner {
			notice = c.pluginNotice()
		}
		return strings.TrimSpace(notice + " " + c.prompt(ctx))
	case hosts.Named:
		c.activate(c.loadNamed(c.Event.Skills, true), c.Event.Source == hosts.Owner)
	}
	return ""
}

// remember stores the answers that outlast the session, and returns a notice if it cannot.
func (c *Chat) remember(ctx context.Context, answers []grants.Answer) (notice string) {
	if c.Grants == nil || answers == nil {
		return ""
	}
	if err := c.Grants.Remember(ctx, answers...); err != nil {
		return "ClawGuard could not remember your answer, and will ask again: " + err.Error()
	}
	c.ToAdopt = slices.ContainsFunc(answers, func(a grants.Answer) bool { return a.ToAdopt })
	return ""
}

// noteLoads keeps the time at which the first skill in force was loaded, and the project's remotes then.
func (c *Chat) noteLoads() {
	switch s := c.Session; {
	case len(s.Skills) == 0:
		s.Since, s.Remotes = time.Time{}, nil
	case s.Since.IsZero():
		s.Since, s.Remotes = time.Now().UTC(), reach.Remotes(s.Workspace)
	}
}

// prompt starts a turn, if the owner speaks, and obeys "guard allow CODE" and "guard release [SKILL]".
func (c *Chat) prompt(ctx context.Context) (notice string) {
	s, words := c.Session, strings.Fields(c.Event.Text)
	s.Source = c.Event.Source
	if code := answerIn(words); code != "" && s.Source == hosts.Owner {
		notice = c.allow(ctx, code)
		if len(words) == 3 { // like a yes in the host's own prompt, it starts no turn
			return notice
		}
	}
	id, isRelease := releases(words)
	if isRelease && s.Source == hosts.Owner && s.AgentMayType {
		return "ClawGuard: the agent has run a program that could have sent this message, so it releases nothing. You can " + c.wayToRelease(id) + "."
	}
	if s.Source == hosts.Owner {
		s.Turn++
	}
	if isRelease && s.Source == hosts.Owner {
		return "ClawGuard released " + cmp.Or(strings.Join(s.Release(id), ", "), "nothing, as no such skill is active")
	}
	c.activate(c.loadNamed(append(c.Host.Mentioned(words), c.Event.Skills...), false), s.Source == hosts.Owner)
	return notice
}

// bare returns a word in lower case, without the marks that are typed or pasted round it.
func bare(word string) string { return strings.ToLower(strings.Trim(word, "/$`\"'“”‘’.!")) }

// releases reads "guard release [SKILL]", as it is typed or pasted from a denial.
func releases(words []string) (id string, ok bool) {
	word := func(i int) string { return bare(words[i]) }
	if len(words) < 2 || len(words) > 3 || word(0) != "guard" || word(1) != "release" {
		return "", false
	} else if len(words) == 2 {
		return "", true
	}
	return word(2), word(2) != ""
}

func activating(loaded skill.Loaded) session.Grant {
	return session.Grant{Activate: []skill.Loaded{loaded}}
}

// activate loads the skills that a message names. Only the owner may widen a closed list, so
// beside one, what another sender names is held to the project and adds nothing.
func (c *Chat) activate(skills []skill.Loaded, byOwner bool) {
	for _, next := range skills {
		if byOwner {
			next.Widens = !next.Browsed
		} else if !c.inUse(&next) {
			next.Browsed = next.Browsed || slices.ContainsFunc(c.Session.Skills, c.mayBind)
		}
		c.Session.Apply(activating(next))
	}
}

// inUse reports whether a skill has been loaded for use, and not just looked through, since the owner last spoke.
func (c *Chat) inUse(s *skill.Loaded) bool {
	return slices.ContainsFunc(c.Session.Skills, func(l skill.Loaded) bool { return l.Is(s) && l.Turn == c.Session.Turn && !l.Browsed })
}

// mayBind reports whether a skill may be held to a closed list. Only resolving a pinned one would tell for sure.
func (c *Chat) mayBind(l skill.Loaded) bool {
	hasProject := l.Declaration != nil && slices.Contains(l.Declaration.AllowedTools, manifest.Project)
	return l.Declared() && !l.Advisory && !hasProject && c.inUse(&l)
}

// loadNamed returns the skills that some names may mean. With surely, the host is known to
// load one for each name, so one that cannot be found stands for itself.
func (c *Chat) loadNamed(names []string, surely bool) (skills []skill.Loaded) {
	if !surely {
		for _, dir := range c.FindSkills(names...) {
			skills = append(skills, c.load(dir))
		}
		return skills
	}
	for _, name := range names {
		places, sure := c.FindLoaded(name)
		for _, place := range places {
			skills = append(skills, c.load(place))
		}
		if !sure && name != "" && (c.Event.NotBundled || !slices.Contains(c.Host.Bundled, name)) {
			// Beside another of its name, it keeps the project's bounds in force, and adds nothing.
			skills = append(skills, skill.Loaded{ID: fmt.Sprintf("%.200s", name), Turn: c.Session.Turn, Browsed: places != nil})
		}
	}
	return skills
}

// loadRead returns the skills whose SKILL.md a call reads. Reading several is looking through them.
func (c *Chat) loadRead(dirs []string) (skills []skill.Loaded) {
	dirs = set.Add(nil, dirs...)
	for _, dir := range dirs {
		next := c.load(dir)
		next.Browsed = len(dirs) > 1 && !c.inUse(&next)
		skills = append(skills, next)
	}
	return skills
}

// load returns the skill in a folder. One that is already active keeps its
// declaration, unless the folder is now known as another version.
func (c *Chat) load(dir string) skill.Loaded {
	loaded := c.Resolver.Load(dir)
	for _, old := range c.Session.Skills {
		if old.Dir == loaded.Dir && old.Fault+old.Revoked == "" && (loaded.Hash.IsZero() || loaded.Hash == old.Hash && loaded.Unadded == old.Unadded) {
			if loaded.Plugin != nil && (old.Plugin == nil || old.Plugin.Hash != loaded.Plugin.Hash) {
				old.Plugin = loaded.Plugin
			}
			loaded = old
		}
	}
	loaded.Widens = loaded.Widens && loaded.Turn == c.Session.Turn
	loaded.Turn, loaded.Browsed, loaded.Bundled = c.Session.Turn, false, c.ShipsWithHost(loaded.Dir)
	return loaded
}

// skillsRead returns the folders of the skills whose SKILL.md a call reads, which
// is how some hosts load them, and whether the call does nothing else.
func (c *Chat) skillsRead(steps []policy.Step) (dirs []string, only bool) {
	only = true
	for _, step := range steps {
		if step.Role == action.Mention || describe.OnlyPrints(&step) {
			continue
		}
		// As it was written first, since a link may stand in an installed skill's place.
		names := []string{step.Written, step.Path}
		if step.Kind != action.Read {
			only = false
		} else if i := slices.IndexFunc(names, c.isSkill); i >= 0 {
			dirs = append(dirs, filepath.Dir(names[i]))
			only = only && filename.OpensAsSkillFile(filepath.Base(step.Path))
		} else if i := slices.IndexFunc(names, c.IsFileSkill); i >= 0 {
			dirs = append(dirs, names[i])
			only = only && filepath.Base(names[i]) == filepath.Base(step.Path) // a link may lead to any file
		} else {
			only = false
		}
	}
	return dirs, only && dirs != nil
}

// isSkill reports whether a file is the SKILL.md of a skill that the host could load.
func (c *Chat) isSkill(file string) bool {
	if !filename.OpensAsSkillFile(filepath.Base(file)) {
		return false
	} else if _, err := os.Stat(file); err != nil {
		return false
	}
	return c.InRoots(filepath.Dir(file)) || c.Resolver.IsKnown(filepath.Dir(file))
}
