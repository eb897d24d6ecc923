package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/survey"
)

// logs are this home's and, in a fleet, every replica's.
func (c *console) logs() fleet.Logs {
	return fleet.Logs{Home: anchor.Local{Log: c.Engine.Log, Network: c.registry().Conn, Home: c.Settings.Home}, Redis: c.Redis}
}

// nameIn reads the filter on a skill or an agent. "noskill" picks the records that have no skill.
func nameIn(query url.Values, key string) *string {
	switch {
	case query.Get("no"+key) != "":
		return new("")
	case query.Get(key) != "":
		return new(query.Get(key))
	}
	return nil
}

func (c *console) violations(r *http.Request) (any, error) {
	query := r.URL.Query()
	period, badPeriod := periodIn(query, "24h")
	page, badPage := pageIn(query, "page")
	if err := cmp.Or(badPeriod, badPage); err != nil {
		return nil, err
	}
	until, err := strconv.ParseInt(cmp.Or(query.Get("until"), "0"), 10, 64)
	if err != nil || until < 0 {
		return nil, invalid("%.40q is not a time in milliseconds; leave out until", query.Get("until"))
	}
	return c.surveyor.Survey(r.Context(), survey.Query{
		Period: period, Skill: nameIn(query, "skill"), Agent: nameIn(query, "agent"), Reason: nameIn(query, "reason"),
		Damaged: query.Get("damaged") != "", Page: page, Until: until, Fresh: query.Has("fresh"),
	})
}
