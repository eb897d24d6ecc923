package engine

import (
	"slices"

	"github.com/clawguard/clawguard/internal/skill"
)

// A host tells of some loads only once they have happened.

// locateSkills loads each skill of this turn that could not be found, if the host has since recorded
// its folder. A skill's own text could pass for that record, so what stood for it stays in force.
func (c *Chat) locateSkills() {
	s := c.Session
	for _, unknown := range slices.Clone(s.Skills) {
		if unknown.Dir != "" || unknown.Turn != s.Turn || c.Host.LoadedFrom == nil {
			continue
		}
		dir := c.Host.LoadedFrom(c.Event.Transcript, unknown.ID)
		if dir == "" {
			continue
		}
		if found := c.load(dir); !c.loadedThisTurn(found) {
			c.activate([]skill.Loaded{found}, unknown.Widens)
			unknown.Widens, unknown.Browsed = false, true
			s.Apply(activating(unknown))
		}
	}
}

// activateRunner puts in force the skill that runs the event's command as it loads. That
// it does so shows that the owner has said yes to any question about loading it.
func (c *Chat) activateRunner() {
	c.Session.Approve(c.Event.LoadKey) // no such answer outlasts the session
	c.activate(slices.DeleteFunc(c.loadNamed([]string{c.Event.RunBy}, true), c.loadedThisTurn), false)
	c.noteLoads()
}

func (c *Chat) loadedThisTurn(l skill.Loaded) bool {
	return slices.ContainsFunc(c.Session.Skills, func(active skill.Loaded) bool { return active.Is(&l) && active.Turn == c.Session.Turn })
}
