package console

import (
	"net/http"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// hostSessions are conversations of this home's agent hosts, the last used first.
type hostSessions struct {
	List []hostSession `json:"list"`
	// More counts those that were found, and left out.
	More    int    `json:"more"`
	Problem string `json:"problem"`
}

type hostSession struct {
	Host      string      `json:"host"`
	ID        string      `json:"id"`
	Workspace string      `json:"workspace"`
	Last      time.Time   `json:"last"`
	Skills    []hostSkill `json:"skills"`
}

type hostSkill struct {
	ID    string `json:"id"`
	State string `json:"state"`
}

// sessions finds those that show the text ?q. It adds the ones that the operator has just
// changed, which may match no longer: each ?also of the sidecar, and each ?alsoHosted.
func (c *console) sessions(r *http.Request) (any, error) {
	query := r.URL.Query()
	reply := map[string]any{"hosts": c.readHostSessions().find(query.Get("q"), query["alsoHosted"])}
	if c.Sidecar != nil {
		listing, err := c.Sidecar.Sessions(r.Context(), query.Get("q"), query["also"]...)
		reply["sidecar"], reply["problem"] = listing, textOf(err)
	}
	return reply, nil
}

func (c *console) readHostSessions() hostSessions {
	all, err := session.Files{Home: c.Settings.Home}.List()
	found := hostSessions{Problem: textOf(err)}
	for _, s := range all {
		shown := hostSession{Host: s.Host, ID: s.ID, Workspace: s.Workspace, Last: s.Used}
		for _, skill := range s.Skills {
			shown.Skills = append(shown.Skills, hostSkill{skill.ID, skill.State()})
		}
		found.List = append(found.List, shown)
	}
	return found
}

func (all hostSessions) find(search string, also []string) hostSessions {
	found := hostSessions{Problem: all.Problem}
	for _, s := range all.List {
		words := []string{s.Host, s.ID, s.Workspace}
		for _, skill := range s.Skills {
			words = append(words, skill.ID, skill.State)
		}
		matches := sidecar.Matches(search, words...)
		if matches && len(found.List) < sidecar.MaxListed || s.ID == search || slices.Contains(also, s.ID) {
			found.List = append(found.List, s)
		} else if matches {
			found.More++
		}
	}
	return found
}

// stop stops or resumes one of the sidecar's sessions.
func (c *console) stop(r *http.Request) (any, error) {
	var body struct {
		Session string `json:"session"`
		Resume  bool   `json:"resume"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	because := "the operator asked"
	if body.Resume {
		because = ""
	}
	if err := c.Sidecar.Stop(r.Context(), body.Session, because); err != nil {
		return nil, err
	}
	c.Logger.Info("the operator changed a session", "session", body.Session, "stopped", !body.Resume)
	return body, nil
}

// release ends a skill in a session of the sidecar or, if one is named, of a host.
func (c *console) release(r *http.Request) (any, error) {
	var body struct {
		Host    string `json:"host"`
		Session string `json:"session"`
		Skill   string `json:"skill"`
	}
	err := read(r, &body)
	switch store := (session.Files{Home: c.Settings.Home}); {
	case err != nil:
	case body.Skill == "":
		err = invalid("the request names no skill")
	case body.Host == "" && c.Sidecar == nil:
		err = errNoSidecar
	case body.Host == "":
		err = c.Sidecar.Release(r.Context(), body.Session, body.Skill)
	default:
		all, _ := store.List() // another's damage is no reason to keep this one's skill
		if !slices.ContainsFunc(all, func(s *session.Session) bool { return s.Host == body.Host && s.ID == body.Session }) {
			return nil, invalid("%.40q has no session %.80q", body.Host, body.Session)
		}
		err = store.Update(r.Context(), body.Host, body.Session, func(s *session.Session) { s.Release(body.Skill) })
	}
	if err == nil {
		c.Logger.Info("the operator released a skill", "host", body.Host, "session", body.Session, "skill", body.Skill)
	}
	return body, err
}
