package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/registry"
)

// place is the current folder, as a workspace.
func (s connection) place() (policy.Place, error) {
	return policy.PlaceAt(".", string(s.settings.Home))
}

// search finds the skills and plugins that a host would load in the current folder.
func (s connection) search() (*discover.Found, error) {
	place, err := s.place()
	if err != nil {
		return nil, err
	}
	return discover.Search(place), nil
}

// onMachine lists them, with what this home has installed. It does without the network if it must.
func (a *app) onMachine(ctx context.Context, s connection, found *discover.Found) []*install.Present {
	ctx, cancel := install.WithPatience(ctx, s.Client)
	defer cancel()
	install.HearFromTeam(ctx, s.Client)
	for _, err := range found.Damaged() {
		a.notef("note: %s", err)
	}
	list, err := install.OnMachine(ctx, s.Client, found)
	if err != nil {
		a.notef("note: some states are as they were last known: %s", err)
		return list
	}
	var items []*install.Item
	for _, p := range list {
		if p.Item != nil {
			items = append(items, p.Item)
		}
	}
	a.noteNoBadges(install.AddBadges(ctx, s.Client, items))
	return list
}

// printMachine prints a table, with a heading for each folder of skills and each plugin.
func (a *app) printMachine(list []*install.Present, s connection) {
	if a.json {
		for _, p := range list {
			if p.Item != nil {
				a.object(p, s.on(p.Name).onNetwork())
			} else {
				a.object(p)
			}
		}
		return
	}
	rows, hosts := [][]string{{"SKILL", "STATE", "SOURCE", "MAY"}}, map[string][]string{}
	for _, p := range list {
		rows, hosts[p.Place()] = append(rows, rowOf(p)), set.Add(hosts[p.Place()], p.Hosts...)
	}
	t := a.newTable(rows)
	t.row(rows[0])
	for i, p := range list {
		if i == 0 || p.Place() != list[i-1].Place() {
			t.wrapped(plain, "", headingOf(p, hosts[p.Place()]))
		}
		t.row(rows[i+1])
		if p.Problem != "" {
			t.wrapped(yellow, "    ! ", p.Problem)
		}
		if p.LockMoved {
			t.wrapped(yellow, "    ! ", "clawguard.lock has another version; `clawguard add` beside that file shows the difference, and installs it")
		}
		if details := detailsOf(p.Item); details != "" {
			t.wrapped(plain, "    ", details)
		}
	}
	a.linef("")
	t.wrapped(plain, "", tallyOf(list))
	if slices.ContainsFunc(list, func(p *install.Present) bool { return p.IsPlugin }) {
		t.wrapped(plain, "", install.PluginGap)
	}
	if policy.TeamRequiresCuration(s.settings.Home) {
		t.wrapped(plain, "", install.CurationNeeded)
	} else if advice := install.Advice(list); advice != "" {
		t.wrapped(plain, "", advice)
	}
}

func headingOf(p *install.Present, hosts []string) string {
	heading := shortPath(p.Place())
	if p.Upstream != "" {
		heading += ", from " + shortSource(p.Upstream)
	}
	if len(hosts) > 0 {
		heading += ", for " + strings.Join(slices.Sorted(slices.Values(hosts)), ", ")
	}
	return heading + ":"
}

func rowOf(p *install.Present) []string {
	name, source, may := "  "+p.SkillID, cmp.Or(shortSource(p.Source), "-"), strings.Join(p.Reach, "; ")
	if p.SkillVersion != "" {
		name += " " + clipped(p.SkillVersion, 12)
	}
	if p.IsPlugin {
		name += " (plugin)"
	}
	if p.OneFile {
		name += " (one file)"
	}
	if p.Bundled {
		source = "ships with its host"
	}
	if len(p.Requests) > 0 {
		may += ". It asks to " + strings.Join(p.Requests, "; ")
	}
	return []string{name, string(p.State), source, may}
}

// detailsOf gives what a registry says of a skill, if there is anything to say.
func detailsOf(item *install.Item) string {
	if item == nil {
		return ""
	}
	var details []string
	if item.Curated && item.Status != registry.StatusRevoked {
		details = append(details, "pinned by the team, as "+item.Name)
	}
	if item.Waiting != nil {
		details = append(details, fmt.Sprintf("version %d is installed, and version %d waits for update", item.Version, item.Waiting.Version))
	}
	if badges := badgeText(item.Badges); badges != "" {
		details = append(details, badges)
	}
	return strings.Join(details, "; ")
}

func tallyOf(list []*install.Present) string {
	plugins := 0
	for _, p := range list {
		if p.IsPlugin {
			plugins++
		}
	}
	var parts []string
	counts, rest := install.Tally(list), len(list)
	for _, state := range install.States {
		if counts[state] > 0 {
			parts, rest = append(parts, fmt.Sprint(counts[state], " ", state)), rest-counts[state]
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprint(rest, " shipped with a host"))
	}
	return skillsAndPlugins(len(list)-plugins, plugins) + ": " + strings.Join(parts, ", ") + "."
}

func skillsAndPlugins(skills, plugins int) string {
	switch {
	case plugins == 0:
		return count(skills, "skill")
	case skills == 0:
		return count(plugins, "plugin")
	}
	return count(skills, "skill") + " and " + count(plugins, "plugin")
}
