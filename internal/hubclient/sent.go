package hubclient

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

const (
	sentFile, sentFormat = "sent.json", 1
	// lacksFile is there from a look at which the hub lacked what it had acknowledged, until that is sent again.
	lacksFile = "lacks"
	// sealTimeout bounds the wait for the log as the home joins.
	sealTimeout = time.Minute
)

// sent is the content of team/sent.json: how much of the home's log the hub has acknowledged.
type sent struct {
	Team   storage.Hash `json:"team"`
	Member string       `json:"member"`
	// Log is zero while the home has none. Replaces is the one that it had before.
	Log      storage.Hash `json:"log,omitzero"`
	Replaces storage.Hash `json:"replaces,omitzero"`
	// Streams are the log's, the present one last.
	Streams []stream     `json:"streams"`
	Tree    teamlog.Tree `json:"tree"`
	// ClearFrom, if set, is the time before which a record is not sent in clear.
	ClearFrom time.Time `json:"clearFrom,omitzero"`
	Loss      Loss      `json:"loss,omitzero"`
}

// stream is a [teamlog.Stream], which starts at the end of Base.
type stream struct {
	Base   teamlog.Tree `json:"base"`
	Branch storage.Hash `json:"branch,omitzero"`
}

// Loss is how many acknowledged records the hub was last found to have lost or altered, and when.
type Loss struct {
	Records int64     `json:"records"`
	Time    time.Time `json:"time"`
}

func (s *sent) stream() teamlog.Stream {
	last := s.Streams[len(s.Streams)-1]
	return teamlog.Stream{Member: s.Member, Log: s.Log, Start: last.Base.Size, Branch: last.Branch}
}

// readSent returns the zero value if the home has no such file of this team.
func readSent(home team.Home, id storage.Hash) (s sent, _ error) {
	err := durable.ReadJSON(home.File(sentFile), sentFormat, &s)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (s.Team != id || len(s.Streams) == 0) {
		return sent{}, nil
	}
	return s, durable.IfDamaged(err, "delete it, and the hub is asked what it has")
}

func (s *sent) write(home team.Home) error {
	return durable.WriteJSON(home.File(sentFile), sentFormat, s)
}

// markJoining returns when the home joined a team. If that is now, it notes where its log ends, so that what
// is there already stays private. Should that fail, the time alone tells the earlier records from the later.
func (m *Member) markJoining(id storage.Hash, member string) time.Time {
	if present, err := m.Home.Membership(); err == nil && present.Team == id {
		return present.Joined
	}
	ctx, cancel := context.WithTimeout(context.Background(), sealTimeout)
	defer cancel()
	log := audit.Open(m.Home.AuditDir())
	_, unsealed := log.Seal(ctx)
	end, err := log.Checkpoint()
	mark := sent{Team: id, Member: member, Log: end.ID, Streams: []stream{{Base: teamlog.TreeOf(end)}}, Tree: teamlog.TreeOf(end)}
	if unsealed != nil || err != nil || mark.write(m.Home) != nil {
		_ = os.Remove(m.Home.File(sentFile)) // it may be left from an earlier time in this team
	}
	return time.Now().Round(0)
}

// acknowledged returns STREAM.SIZE for a look, or nothing if the hub has acknowledged no record.
func (m *Member) acknowledged(id storage.Hash) string {
	s, err := readSent(m.Home, id)
	if err != nil || len(s.Streams) == 0 || s.Tree.Size == s.stream().Start {
		return ""
	}
	return fmt.Sprint(s.stream().ID(), ".", s.Tree.Size)
}

// markLacking has the next shipper ask the hub what it holds.
func (m *Member) markLacking() {
	_ = os.WriteFile(m.Home.File(lacksFile), nil, 0o600) // the next look finds the same
}
