package console

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamview"
)

// teamRecords is how many of a member's newest records are shown.
const teamRecords = 100

// teamQuery is the address of the Team view.
type teamQuery struct {
	url.Values
	// page is that of a tab's first list, and second and third those of its others.
	page, second, third int
	// version is 0 if none is given.
	version uint32
	since   time.Time
}

func readTeamQuery(r *http.Request) (q teamQuery, err error) {
	q.Values = r.URL.Query()
	for key, into := range map[string]*int{"page": &q.page, "second": &q.second, "third": &q.third} {
		if *into, err = pageIn(q.Values, key); err != nil {
			return q, err
		}
	}
	version, err := strconv.ParseUint(cmp.Or(q.Get("version"), "0"), 10, 32)
	if err != nil {
		return q, invalid("%.40q is not a version's number", q.Get("version"))
	}
	period, err := periodIn(q.Values, "7d")
	q.version, q.since = uint32(version), teamview.Since(period.Length)
	return q, err
}

// teamTabs give each tab's own part of the reply.
var teamTabs = map[string]func(*console, *http.Request, teamQuery, *teamview.Team) map[string]any{
	"members": (*console).teamMembers, "skills": (*console).teamSkills, "policy": (*console).teamPolicies,
	"violations": (*console).teamCounts, "history": (*console).teamHistory,
}

// team answers with the home's copy if the hub does not confirm it, and then says why.
func (c *console) team(r *http.Request) (any, error) {
	q, err := readTeamQuery(r)
	if err != nil {
		return nil, err
	}
	tab, known := teamTabs[cmp.Or(q.Get("tab"), "members")]
	if !known {
		return nil, invalid("%.40q is not a tab of this view", q.Get("tab"))
	}
	t, err := c.watcher.Look(r.Context())
	if errors.Is(err, team.ErrNotJoined) {
		return map[string]any{"joined": false}, nil
	} else if err != nil {
		return nil, err
	}
	reply := map[string]any{
		"joined": true, "team": t.Status.Team, "url": t.Status.URL, "you": t.Status.You, "changes": t.Status.Changes, "policyVersion": t.Status.PolicyVersion,
		"confirmed": t.Status.Confirmed, "unconfirmed": textOf(t.Unconfirmed), "unlisted": textOf(t.Unlisted),
	}
	if t.Machines != nil {
		unreported := slices.DeleteFunc(slices.Clone(t.Machines.Machines), func(m teamview.Machine) bool { return m.Has != nil })
		reply["listed"], reply["warnings"], reply["unreported"] = t.Listed, t.Machines.Warnings, len(unreported)
	}
	maps.Copy(reply, tab(c, r, q, t))
	return reply, nil
}

// teamMachines returns nil if the machines are not known, as for anyone but an admin.
func teamMachines(t *teamview.Team, page int, wanted func(teamview.Machine) bool) any {
	if t.Machines == nil {
		return nil
	}
	return pageOf(t.Machines.Machines, page, wanted)
}

func (c *console) teamMembers(_ *http.Request, q teamQuery, t *teamview.Team) map[string]any {
	backlog, err := hubclient.Shipper{Member: c.watcher.Member}.Backlog()
	return map[string]any{
		"machines": teamMachines(t, q.page, func(m teamview.Machine) bool { return finds(q.Values, m.Member, m.Name) }),
		"members":  pageOf(t.Status.Members, q.second, func(m teamview.Member) bool { return finds(q.Values, m.Name) }),
		"links":    pageOf(t.Status.Invitations, q.third, func(link teamview.Invitation) bool { return finds(q.Values, link.Name) }),
		"backlog":  backlog, "unsendable": textOf(err),
	}
}

func (c *console) teamSkills(_ *http.Request, q teamQuery, t *teamview.Team) map[string]any {
	skills, id := teamview.Skills(t.State, t.Status.You.Name, t.Machines), q.Get("skill")
	if id == "" {
		return map[string]any{"skills": pageOf(skills, q.page, func(s teamview.Skill) bool { return finds(q.Values, s.ID, s.Owner) })}
	}
	at := slices.IndexFunc(skills, func(s teamview.Skill) bool { return s.ID == id })
	if at < 0 {
		return nil
	}
	return map[string]any{"skill": skills[at], "machines": teamMachines(t, q.page, func(m teamview.Machine) bool { return m.Holds(id, q.version) })}
}

func (c *console) teamPolicies(_ *http.Request, q teamQuery, t *teamview.Team) map[string]any {
	chosen := cmp.Or(q.version, t.State.NextPolicyVersion()-1)
	return map[string]any{
		"policies": pageOf(teamview.Policies(t.State, t.Machines), q.page, func(teamview.Policy) bool { return true }), "chosen": chosen,
		"machines": teamMachines(t, q.second, func(m teamview.Machine) bool { return m.Has != nil && m.Has.PolicyVersion != t.Status.PolicyVersion }),
	}
}

func (c *console) teamCounts(r *http.Request, q teamQuery, t *teamview.Team) map[string]any {
	if t.Status.You.Role != team.Admin {
		return nil
	}
	counts, total := c.watcher.Count(r.Context(), t, q.since, q.Has("fresh")), int64(0)
	for _, count := range counts.Members {
		total += count.Violations
	}
	members := pageOf(counts.Members, q.page, func(count teamview.Count) bool { return finds(q.Values, count.Member) })
	counts.Members = nil
	return map[string]any{"counts": counts, "byMember": members, "total": total}
}

func (c *console) teamHistory(_ *http.Request, q teamQuery, t *teamview.Team) map[string]any {
	log := teamview.Log(t.State)
	slices.Reverse(log)
	return map[string]any{"log": pageOf(log, q.page, func(entry teamview.LogEntry) bool { return finds(q.Values, entry.By, entry.Text) })}
}

func (c *console) teamPolicyDiff(r *http.Request) (any, error) {
	q, err := readTeamQuery(r)
	if err != nil {
		return nil, err
	}
	diff, err := teamview.PolicyDiff(r.Context(), c.watcher.Member, q.version)
	return map[string]any{"diff": diff}, err
}

// teamViolations is `audit list --team --member NAME --since … --last 100`, with the newest first.
func (c *console) teamViolations(r *http.Request) (any, error) {
	q, err := readTeamQuery(r)
	if err != nil {
		return nil, err
	}
	type record struct {
		audit.Record
		Machine string `json:"machine"`
	}
	var records []record
	var faults []string
	search := hubclient.Search{Filter: audit.Filter{Since: q.since}, Member: q.Get("member"), Last: teamRecords, Fault: func(fault string) { faults = append(faults, fault) }}
	for v, err := range c.watcher.Member.Violations(r.Context(), search) {
		if err != nil {
			return nil, err
		}
		records = append(records, record{v.Record, v.From.Machine})
	}
	slices.Reverse(records)
	return map[string]any{"records": records, "faults": faults, "most": teamRecords}, nil
}

func (c *console) teamRevoke(r *http.Request) (any, error) {
	var seen teamview.Revocation
	if err := read(r, &seen); err != nil {
		return nil, err
	}
	return teamview.Revoke(r.Context(), c.registry(), seen)
}
