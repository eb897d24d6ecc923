package install

import (
	"cmp"
	"context"
	"errors"

	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
)

// settleStates resolves each skill of a list as a guard would, and takes its state from that answer.
func settleStates(ctx context.Context, c *registry.Client, list []*Present) {
	online := skills.NewResolver(skills.Config{Settings: c.Conn.Settings, Refresher: c})
	offline := online.Offline()
	defer offline.Close()
	defer online.Close() // this ends the refreshes of both
	online.CheckPluginsOnce()
	offline.CheckPluginsOnce()
	inParallel(list, func(p *Present) {
		resolver := online
		if p.Item != nil { // the network has just been asked about all of these together
			resolver = offline
		}
		p.settleState(resolver.Resolve(ctx, &p.loaded).Err)
		if p.State == Changed && p.onlyHubIsAtFault(c) {
			p.State = Pinned
		}
		if p.State == Pinned && p.Status == StatusUnconfirmed && wasRevoked(c, p.record) {
			p.State = Revoked
		}
		p.authored = p.State == Changed && p.record.Version == 0 && isPublishedFrom(c, p.Folder)
	})
	byFolder := map[string]*Present{}
	for _, p := range list { // a plugin comes before its skills
		byFolder[p.Folder] = p
		if p.found.Plugin != nil {
			p.joinPlugin(byFolder[p.found.Plugin.Dir])
		}
	}
}

// settleState takes the resolver's reason why the skill may not run, if it has one.
func (p *Present) settleState(refusal error) {
	switch {
	case errors.Is(refusal, snapshot.ErrRevoked), p.Item != nil && p.Status == registry.StatusRevoked:
		p.State, p.Problem = Revoked, cmp.Or(p.loaded.Revoked, p.Problem)
		return
	case errors.Is(refusal, snapshot.ErrTampered):
		p.State = Changed
	case p.followsAdopted:
		p.State, p.Problem = Changed, "it is not the version that you adopted"
	case p.record.Linked:
		p.State = Linked
	case p.record.Name != "":
		p.State = Pinned
	}
	if refusal != nil {
		p.Problem = cmp.Or(p.Problem, refusal.Error())
	}
}

// onlyHubIsAtFault reports whether a team's skill has its own files, and is refused because the hub has lied, as one that is rolled back does.
func (p *Present) onlyHubIsAtFault(c *registry.Client) bool {
	return p.Item != nil && p.Status == StatusUnconfirmed && team.IsSkill(p.Name) && editIn(c, p.heldTo()) == ""
}

// wasRevoked gives the network's last answer, for when it gives none now.
func wasRevoked(c *registry.Client, in snapshot.Install) bool {
	last, _ := c.Conn.Snapshots.Read(snapshot.Ref{Name: in.Name, Hash: in.Hash})
	return last.Refusal != nil && errors.Is(last.Refusal, snapshot.ErrRevoked)
}

// joinPlugin gives a skill the state of its plugin, if that stops it. The plugin's own line says why.
func (p *Present) joinPlugin(plugin *Present) {
	p.InPlugin = plugin.Folder
	if plugin.State == Revoked || plugin.State == Changed && p.State != Revoked {
		p.State, p.Problem = plugin.State, "its plugin is "+string(plugin.State)
	}
}
