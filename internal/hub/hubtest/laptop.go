package hubtest

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

// SimulatedLog stands for one laptop's audit log in a test of load. It is in memory and redacts nothing, but its
// batches are as a real log's, and pass all the hub's checks. It is not safe for concurrent use.
type SimulatedLog struct {
	conn   *hubclient.Conn
	origin teamlog.Origin
	signer note.Signer
	tree   merkle.Hasher
	// unsent are the batches that the hub has not acknowledged.
	unsent []unsent
	// Acknowledged counts the records that it has.
	Acknowledged int64
}

type unsent struct {
	batch []byte
	after teamlog.Tree
}

// NewSimulatedLog starts a log of the machine that a connection names. member is the name of its key's member.
func NewSimulatedLog(conn *hubclient.Conn, member string) *SimulatedLog {
	seed := team.NewSecret().Seed
	id := storage.Hash(ed25519.NewKeyFromSeed(seed[:]).Public().(ed25519.PublicKey))
	secret, _, _ := note.GenerateKey(bytes.NewReader(seed[:]), "clawguard-audit/v1/"+id.String()) // the seed is long enough
	signer, _ := note.NewSigner(secret)
	return &SimulatedLog{conn: conn, signer: signer,
		origin: teamlog.Origin{Team: conn.Link.Team, Stream: teamlog.Stream{Member: member, Log: id}, Machine: conn.Machine, Signer: conn.Link.Secret.Key()}}
}

// Add makes one batch of the records, which it numbers, and returns it.
func (l *SimulatedLog) Add(records ...audit.Record) []byte {
	excerpt := audit.Excerpt{Peaks: l.tree.Peaks()}
	excerpt.Before.Size = l.tree.Size()
	for _, record := range records {
		record.Format, record.Sequence = 1, l.tree.Size()
		leaf, _ := json.Marshal(record) // text and integers always encode
		l.tree.Add(leaf)
		excerpt.Leaves, excerpt.Clear = append(append(excerpt.Leaves, leaf...), '\n'), append(excerpt.Clear, leaf)
	}
	after := teamlog.Tree{Size: l.tree.Size(), Root: l.tree.Root()}
	signed, _ := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", l.signer.Name(), after.Size, tlog.Hash(after.Root))}, l.signer) // the text is sound
	excerpt.Signed = string(signed)
	batch := teamlog.Encode(l.origin, excerpt, l.conn.Link.Secret)
	l.unsent = append(l.unsent, unsent{batch, after})
	return batch
}

// Send sends the batches that wait. After an error, the next call sends the rest.
func (l *SimulatedLog) Send(ctx context.Context) error {
	for ; len(l.unsent) > 0; l.unsent = l.unsent[1:] {
		held, err := l.conn.SendBatch(ctx, l.unsent[0].batch)
		if err != nil {
			return err
		}
		if held != l.unsent[0].after {
			return fmt.Errorf("the hub holds %d records of %s, and should hold %d", held.Size, l.origin.Machine, l.unsent[0].after.Size)
		}
		l.Acknowledged = held.Size
	}
	return nil
}

// Look makes a laptop's request for the team's changes, which also says how much of this log the hub has acknowledged.
func (l *SimulatedLog) Look(ctx context.Context, state *team.State) (*team.State, error) {
	var lost error
	state, err := l.conn.FetchAndCompare(ctx, state, fmt.Sprint(l.origin.ID(), ".", l.Acknowledged), func() {
		lost = fmt.Errorf("the hub has lost records of %s", l.origin.Machine)
	})
	return state, errors.Join(err, lost)
}
