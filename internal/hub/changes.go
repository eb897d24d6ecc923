package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/team"
)

func (h *Hub) listChanges(r *request) error {
	after, err := strconv.Atoi(r.URL.Query().Get("after"))
	if err != nil || after < 0 {
		return hubclient.Refuse(http.StatusBadRequest, "after must be the number of a change, or 0")
	}
	state, err := h.history.atLeast(after)
	if err != nil {
		return err
	}
	history := state.History
	ahead := 0
	if after > len(history) {
		ahead, after = after, len(history)
	}
	page := hubclient.Page{Number: len(history), Head: state.Head(), Changes: []json.RawMessage{}}
	for _, c := range history[after:min(after+hubclient.PageSize, len(history))] {
		page.Changes = append(page.Changes, c.Line())
	}
	page.LacksSent = h.lacksSent(r)
	h.machines.heard(r, after+len(page.Changes), ahead)
	reply(r.w, http.StatusOK, page)
	return nil
}

func (h *Hub) addChange(r *request) error {
	line, err := limits.ReadAll(r.Body, team.MaxChangeSize)
	if err != nil {
		return hubclient.Refuse(http.StatusRequestEntityTooLarge, "the change: %s", err)
	}
	c, err := team.Parse(line)
	switch {
	case err != nil:
		return hubclient.Refuse(http.StatusBadRequest, "%s", err)
	// A machine with a new key sends the end of its old one, and an admin sends again what a restored hub lacks.
	case c.Signer != r.key.Public && c.Kind != team.Leave && r.member.Role != team.Admin:
		return hubclient.Refuse(http.StatusForbidden, "a change must be sent with the token of the key that signed it")
	case r.member.Role != team.Admin:
		if err := spend(r.quota.changes, 1, "changes"); err != nil {
			return err
		}
	}
	switch err = h.history.add(r.Context(), c); {
	case errors.Is(err, team.ErrOutOfTurn):
		return hubclient.Refuse(http.StatusConflict, "another change came first")
	case errors.Is(err, team.ErrForbidden):
		return hubclient.Refuse(http.StatusForbidden, "%s", err)
	case errors.Is(err, errInvalid):
		return hubclient.Refuse(http.StatusBadRequest, "%s", err)
	case errors.Is(err, chain.ErrLowBalance):
		h.logger.Error("the hub's account has run out of coin, so nothing can be published or revoked", "error", err)
		return hubclient.Refuse(http.StatusPaymentRequired, "its account cannot pay for another change; tell whoever runs the hub, whose log names the account to fund")
	case err != nil:
		return err
	}
	h.logger.Info("the team has changed", "change", c.Number, "kind", c.Kind, "by", cmp.Or(r.state.Keys[c.Signer].Member, r.key.Member))
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}
