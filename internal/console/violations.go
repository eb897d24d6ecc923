package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/survey"
)

const day = 24 * time.Hour

var periods = map[string]survey.Period{
	"1h": {Length: time.Hour, Bar: time.Minute}, "24h": {Length: day, Bar: 30 * time.Minute}, "7d": {Length: 7 * day, Bar: 3 * time.Hour},
	"30d": {Length: 30 * day, Bar: 12 * time.Hour}, "all": {Bar: time.Hour},
}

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
	period, known := periods[cmp.Or(query.Get("period"), "24h")]
	if !known {
		return nil, invalid("%.40q is not a period; use 1h, 24h, 7d, 30d or all", query.Get("period"))
	}
	page, err := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	if err != nil || page < 1 || page > survey.MaxPage {
		return nil, invalid("%.40q is not a page's number; use one from 1 to %d", query.Get("page"), survey.MaxPage)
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
