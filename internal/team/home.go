package team

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const (
	membershipFormat = 1
	seenFormat       = 1
)

// ErrNotJoined means that a home is in no team.
var ErrNotJoined = errors.New("this home is in no team; join one with `clawguard join LINK`, or start one with `clawguard hub serve`")

// Home is what one home keeps of its team.
type Home struct{ config.Home }

// File returns the path of one of those files.
func (h Home) File(names ...string) string { return h.Path(append([]string{"team"}, names...)...) }

// Membership is a home's place in a team.
type Membership struct {
	Link
	// TeamName and Member are for messages.
	TeamName string `json:"teamName"`
	Member   string `json:"member"`
	// Joined is when the home joined. Its earlier violations are not the team's to see.
	Joined time.Time `json:"joined,omitzero"`
}

// Joined reports whether the home is in a team. If that cannot be told, it is.
func (h Home) Joined() bool {
	return mayExist(h.File("membership.json")) || IsManaged() && !h.isScratch()
}

// Membership returns it, or [ErrNotJoined].
func (h Home) Membership() (Membership, error) {
	managed, err := ReadManaged()
	if err != nil {
		return Membership{}, err
	}
	own, err := h.OwnMembership()
	if managed != nil && !h.isScratch() { // which stands in for one that is missing or damaged
		return managed.over(own), nil
	}
	return own, err
}

// OwnMembership is [Home.Membership], whether or not the machine is managed.
func (h Home) OwnMembership() (m Membership, _ error) {
	err := durable.ReadJSON(h.File("membership.json"), membershipFormat, &m)
	if errors.Is(err, fs.ErrNotExist) {
		return m, ErrNotJoined
	}
	return m, durable.IfDamaged(err, "restore it from a backup, or run `clawguard leave`, and join again with a new link")
}

// WriteMembership replaces it.
func (h Home) WriteMembership(m Membership) error {
	return durable.WriteJSON(h.File("membership.json"), membershipFormat, m)
}

// Seen is the newest change that a home has checked. A hub that serves less has been rolled back.
type Seen struct {
	Team   storage.Hash `json:"team"`
	Number int          `json:"number"`
	Head   storage.Hash `json:"head"`
	// SkillsMark is as in [State], or zero once the hub has refused this home or lied to it.
	SkillsMark storage.Hash `json:"skillsMark"`
	// Policy is the one in force as of that change.
	Policy PolicyRef `json:"policy,omitzero"`
	// HasRevoked is as in [State].
	HasRevoked bool `json:"hasRevoked,omitzero"`
	// Confirmed is when the hub was last asked, and had nothing newer.
	Confirmed time.Time `json:"confirmed"`
}

// IsOfAnother reports whether it was seen of another team, as it may have been while the machine was managed.
func (s Seen) IsOfAnother(team storage.Hash) bool { return !s.Team.IsZero() && s.Team != team }

// Age ends a sentence about the home's copy, as in "last confirmed 5m0s ago".
func (s Seen) Age() string {
	if s.Confirmed.IsZero() {
		return "never confirmed"
	}
	return "last confirmed " + time.Since(s.Confirmed).Round(time.Second).String() + " ago"
}

// Seen returns it, or the zero value.
func (h Home) Seen() (seen Seen, _ error) {
	if err := durable.ReadJSON(h.File("seen.json"), seenFormat, &seen); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Seen{}, durable.IfDamaged(err, "delete it, and the hub is asked again")
	}
	// What a home has seen of another team does not count on a managed machine.
	if managed, err := ReadManaged(); err != nil || managed != nil && managed.Team != seen.Team {
		return Seen{}, err
	}
	return seen, nil
}

// WriteSeen replaces it.
func (h Home) WriteSeen(seen Seen) error {
	return durable.WriteJSON(h.File("seen.json"), seenFormat, seen)
}

// State returns the team as the home has last seen it. The signatures were checked then, and the hashes lead
// to the change that was seen. If they do not, it returns the zero State, and the history must be fetched again.
func (h Home) State(seen Seen) *State {
	text, _ := os.ReadFile(h.File("history.jsonl")) // it may be missing
	var changes []*Change
	for line := range bytes.Lines(text) {
		if c, err := decode(bytes.TrimSuffix(line, []byte("\n"))); err == nil && len(changes) < seen.Number {
			changes = append(changes, c)
		}
	}
	state, err := new(State).With(changes...)
	if err != nil || state.Head() != seen.Head {
		return new(State)
	}
	return state
}

// WriteHistory replaces the home's copy.
func (h Home) WriteHistory(s *State) error {
	return durable.WriteFile(h.File("history.jsonl"), s.Lines())
}
