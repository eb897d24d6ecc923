package hubclient

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

// The routes of a team's violations.
const (
	// ViolationsPath takes a batch by POST, and by PUT one that the hub has lost. It answers an admin's GET with a
	// [BatchPage]: from the file with the number ?from, or the newest ones before it with ?back=true. ?since and ?until,
	// in milliseconds, and ?member let the hub leave out batches that cannot match.
	ViolationsPath = "/v1/violations"
	// StreamsPath, followed by the id of one of the member's own, answers GET ?from=SEQUENCE with a [StreamPage].
	StreamsPath = "/v1/streams/"
	// MachinesPath answers an admin's GET with [Machines].
	MachinesPath = "/v1/machines"
)

// BatchPage is a part of the team's violations, in the order of their arrival.
type BatchPage struct {
	// First and End bound the hub's files that it covers, and Files is how many there are.
	First   int64         `json:"first"`
	End     int64         `json:"end"`
	Files   int64         `json:"files"`
	Batches []StoredBatch `json:"batches"`
	// Lost names the files that are missing or damaged, unless all that they held has been sent again.
	Lost []storage.Ref `json:"lost"`
}

// StoredBatch is a batch, and when the hub took it.
type StoredBatch struct {
	Taken time.Time `json:"taken"`
	Data  []byte    `json:"data"`
}

// StreamPage is what the hub finds when it reads a part of a stream again. It holds no record.
type StreamPage struct {
	// Held is the whole stream's tree, or zero if the hub has none of it.
	Held    teamlog.Tree `json:"held"`
	Batches []HeldBatch  `json:"batches"`
}

// HeldBatch is one batch of a stream. It starts where the one before it ends.
type HeldBatch struct {
	After teamlog.Tree `json:"after"`
	// Hashes are those of its leaves. There are none if the hub has lost it, or it has been altered.
	Hashes []storage.Hash `json:"hashes"`
}

// Machines is what the hub knows of the team's machines. That is the hub's word, and nobody has signed it.
type Machines struct {
	Machines []Machine       `json:"machines"`
	Breaks   []teamlog.Break `json:"breaks"`
	// Violations counts those of all members, past and present.
	Violations int64 `json:"violations"`
	// HoldingsLeftOut counts the machines whose holdings did not fit into the answer.
	HoldingsLeftOut int `json:"holdingsLeftOut,omitzero"`
}

// Machine is the holder of a key, or one of those that share a key.
type Machine struct {
	Member string `json:"member"`
	// Name is what the machine calls itself.
	Name string       `json:"machine"`
	Key  storage.Hash `json:"key"`
	// Heard is the time of its last look, or zero, and Change the number of the newest change that it was served.
	Heard      time.Time `json:"lastHeard,omitzero"`
	Change     int       `json:"lastChange"`
	Violations int64     `json:"violations"`
	// Ahead is the newest change that it said it had seen, if the hub lacked that.
	Ahead int `json:"ahead,omitzero"`
	// Holdings is nil until it has sent some.
	Holdings *Holdings `json:"holdings,omitzero"`
}

// AheadOf returns the machines that have seen more than a number of changes, those that have seen the most first.
func (all Machines) AheadOf(changes int) []Machine {
	ahead := slices.DeleteFunc(append([]Machine{}, all.Machines...), func(m Machine) bool { return m.Ahead <= changes })
	slices.SortStableFunc(ahead, func(a, b Machine) int { return b.Ahead - a.Ahead })
	return ahead
}

// MachineName returns a machine's name as a hub keeps it.
func MachineName(name string) string {
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), teamlog.MaxMachineSize)], ""), "unnamed")
}

// Machines needs an admin's key.
func (c *Conn) Machines(ctx context.Context) (all Machines, _ error) {
	err := c.Call(ctx, http.MethodGet, MachinesPath, nil, &all)
	return all, err
}

// SendBatch sends what [teamlog.Encode] returns, and returns how much of that stream the hub now durably holds.
// If that is not the batch's own tree, the batch did not extend the stream, and was not taken.
func (c *Conn) SendBatch(ctx context.Context, batch []byte) (held teamlog.Tree, _ error) {
	err := c.Call(ctx, http.MethodPost, ViolationsPath, batch, &held)
	return held, err
}
