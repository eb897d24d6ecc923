// Package hubclient is a member's side of a hub: it fetches and checks the team's history, adds to it,
// and stores and fetches files. It trusts the hub with nothing but being up to date.
package hubclient

import (
	"encoding/json"
	"fmt"

	"github.com/clawguard/clawguard/storage"
)

// The routes of a hub. Each needs a bearer token.
const (
	// ChangesPath answers GET ?after=NUMBER with a [Page], and takes a change's line by POST.
	// A look may add &sent=STREAM.SIZE: how much of a stream of violations the hub has acknowledged.
	ChangesPath = "/v1/changes"
	// FilesPath, followed by ROOT.SIZE, serves a file by GET and takes one by PUT.
	FilesPath = "/v1/files/"
	// MachineHeader carries the name of the machine that asks, escaped as in a URL's query.
	MachineHeader = "Clawguard-Machine"
	// PageSize is the number of changes in the largest page.
	PageSize = 1000
)

// Page is a part of the history.
type Page struct {
	// Number and Head are those of the newest change that the hub has.
	Number  int               `json:"number"`
	Head    storage.Hash      `json:"head"`
	Changes []json.RawMessage `json:"changes"`
	// LacksSent says that the hub has fewer of this machine's violations than the request's ?sent says.
	LacksSent bool `json:"lacksSent,omitzero"`
}

// Refusal is the body of every answer whose status is not 2xx.
type Refusal struct {
	// Ended says that the token was a member's, and no longer counts.
	Ended   bool   `json:"ended,omitzero"`
	Message string `json:"error"`
	Status  int    `json:"-"`
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a refusal with an HTTP status.
func Refuse(status int, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}
