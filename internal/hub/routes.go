package hub

import (
	"net/http"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

// invited stands for the holder of an open invitation, who has no role yet.
const invited team.Role = ""

// route is one thing that a hub does, and the least role that may ask for it.
type route struct {
	pattern string
	least   team.Role
	serve   func(*Hub, *request) error
}

// routes is all that a hub serves.
var routes = []route{
	{"GET " + hubclient.ChangesPath, invited, (*Hub).listChanges},
	{"POST " + hubclient.ChangesPath, invited, (*Hub).addChange},
	{"GET " + hubclient.FilesPath + "{file}", team.Reader, (*Hub).sendFile},
	{"PUT " + hubclient.FilesPath + "{file}", team.Publisher, (*Hub).takeFile},
	{"POST " + hubclient.ViolationsPath, team.Reader, (*Hub).takeBatch},
	{"PUT " + hubclient.ViolationsPath, team.Reader, (*Hub).restoreBatch},
	{"GET " + hubclient.StreamsPath + "{stream}", team.Reader, (*Hub).rereadStream},
	{"GET " + hubclient.ViolationsPath, team.Admin, (*Hub).listBatches},
	{"GET " + hubclient.MachinesPath, team.Admin, (*Hub).listMachines},
	{"PUT " + hubclient.HoldingsPath, team.Reader, (*Hub).takeHoldings},
	{"/", invited, func(*Hub, *request) error { return hubclient.Refuse(http.StatusNotFound, "a hub has no such route") }},
}

// admit checks a request's token, role and rate.
func (h *Hub) admit(w http.ResponseWriter, r *http.Request, route route) (*request, error) {
	token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !given {
		return nil, hubclient.Refuse(http.StatusUnauthorized, "this is a ClawGuard hub, which serves nothing without a token; to use an invitation, run `clawguard join LINK`")
	}
	state, err := h.history.current()
	if err != nil {
		return nil, err
	}
	key := state.KeyOf(token)
	if refusal := refuseKey(key); refusal != nil {
		return nil, refusal
	}
	accepted := &request{Request: r, w: w, state: state, key: key}
	if key.State == team.Active {
		accepted.member = state.Members[key.Member]
	}
	if !accepted.member.Role.Includes(route.least) {
		return nil, hubclient.Refuse(http.StatusForbidden, "that needs the role %s, which %s does not have; an admin can give it with `clawguard hub role`", route.least, key.Member)
	}
	accepted.quota = h.quotas.of(key.Member)
	return accepted, accepted.quota.start()
}

// refuseKey returns nil for a key that counts.
func refuseKey(key team.Key) *hubclient.Refusal {
	const askAgain = "; ask an admin for a new link"
	switch {
	case key.State == team.Active:
		return nil
	case key.State == team.Invited && time.Now().Before(key.Expires):
		return nil
	case key.State == team.Invited:
		return hubclient.Refuse(http.StatusUnauthorized, "this link expired at %s"+askAgain, key.Expires.Format(time.RFC3339))
	case key.State == team.Used:
		return hubclient.Refuse(http.StatusUnauthorized, "this link has been used, and works only once"+askAgain+", and tell them if it was not you who used it")
	case key.State == team.Ended && key.InvitedBy != "":
		return hubclient.Refuse(http.StatusUnauthorized, "this link has been withdrawn"+askAgain)
	case key.State == team.Ended:
		return &hubclient.Refusal{Status: http.StatusUnauthorized, Ended: true, Message: "this key of " + key.Member + " has been removed from the team"}
	}
	return hubclient.Refuse(http.StatusUnauthorized, "it does not know this token"+askAgain)
}
