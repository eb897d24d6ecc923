package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
)

// The routes of My skills show what `list` and `grant` show. None keeps anything, and none takes a folder that `list` does not give.

// searchHere finds the skills and plugins that a host would load in the folder where the console was started.
func (c *console) searchHere(ctx context.Context) (*discover.Found, error) {
	place, err := policy.PlaceAt(".", string(c.Settings.Home))
	if err != nil {
		return nil, err
	}
	install.HearFromTeam(ctx, c.registry())
	return discover.Search(place), nil
}

// mine returns the whole list, which the page searches by itself. It reads no skill's code.
func (c *console) mine(r *http.Request) (any, error) {
	ctx, cancel := install.WithPatience(r.Context(), c.registry())
	defer cancel()
	asked := time.Now()
	found, err := c.searchHere(ctx)
	if err != nil {
		return nil, err
	}
	request, err := edit.Parse(c.Settings, ".", nil)
	if err != nil {
		return nil, err
	}
	list, unconfirmed := install.OnMachine(ctx, c.registry(), found)
	projects, unread := request.Projects()
	return map[string]any{
		"items": list, "canAdopt": slices.ContainsFunc(list, (*install.Present).Adoptable), "notes": c.notes(slices.ContainsFunc(list, isPlugin)),
		"project": request.Project, "projects": projects,
		"asOf": asked, "problem": textOf(errors.Join(unconfirmed, unread, errors.Join(found.Damaged()...))),
	}, nil
}

func isPlugin(p *install.Present) bool { return p.IsPlugin }

// notes are those with which `list` and `adopt` end.
func (c *console) notes(showsPlugin bool) (notes []string) {
	if showsPlugin {
		notes = append(notes, install.PluginGap)
	}
	if policy.TeamRequiresCuration(c.Settings.Home) {
		notes = append(notes, install.CurationNeeded)
	}
	return notes
}

// listedSkill is one line of the list, as it is now.
type listedSkill struct {
	*install.Present
	// whole has the rest of its plugin too, and unconfirmed says what could not be asked or read.
	whole       []*install.Present
	unconfirmed error
}

func (c *console) listedIn(ctx context.Context, folder string) (skill listedSkill, _ error) {
	ctx, cancel := install.WithPatience(ctx, c.registry())
	defer cancel()
	found, err := c.searchHere(ctx)
	if err != nil {
		return skill, err
	}
	skill.Present, skill.whole, skill.unconfirmed = install.InFolder(ctx, c.registry(), found, folder)
	if skill.Present == nil {
		return skill, errors.Join(invalid("%.300q is not the folder of a skill on this machine; it may have been moved or removed", folder), skill.unconfirmed)
	}
	return skill, nil
}

func (c *console) mySkill(r *http.Request) (any, error) {
	asked := time.Now()
	skill, err := c.listedIn(r.Context(), r.URL.Query().Get("folder"))
	if err != nil {
		return nil, err
	}
	var granted *edit.Listed
	request, unread := edit.Parse(c.Settings, ".", []string{skill.Folder})
	if unread == nil {
		granted = new(edit.Listed)
		*granted, unread = request.Current()
	}
	return map[string]any{
		"skill": skill.Present, "canAdopt": skill.CanAdopt(), "hasSource": skill.HasSource(c.registry()), "nextStep": skill.NextStep(),
		"grants": granted, "notes": c.notes(skill.IsPlugin), "asOf": asked, "problem": textOf(errors.Join(skill.unconfirmed, unread)),
	}, nil
}

// takeBack removes one grant or remembered answer, of a skill or of a project.
func (c *console) takeBack(r *http.Request) (any, error) {
	var body struct {
		Folder  string `json:"folder"`
		Project string `json:"project"`
		Entry   string `json:"entry"`
		// Acceptance stands in place of an entry, for the yes to a skill's changed files.
		Acceptance bool `json:"acceptance"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	if (body.Folder == "") == (body.Project == "") || (body.Entry == "") != body.Acceptance || body.Acceptance && body.Folder == "" {
		return nil, invalid("the request needs an entry, and either a skill's folder or a project")
	}
	var args []string
	if body.Folder != "" {
		if _, err := c.listedIn(r.Context(), body.Folder); err != nil {
			return nil, err
		}
		args = []string{body.Folder}
	}
	request, err := edit.Parse(c.Settings, ".", args)
	if err != nil {
		return nil, err
	}
	if body.Acceptance {
		return struct{}{}, request.TakeBackAcceptance(r.Context())
	}
	if body.Project != "" {
		request.Project = body.Project // its folder may be gone
	}
	return struct{}{}, request.TakeBack(r.Context(), body.Entry)
}
