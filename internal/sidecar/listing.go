package sidecar

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/fleet"
)

const (
	// MaxListed is how many sessions the operator is shown. So are as many more that wait, are stopped or have active skills.
	MaxListed = 500
	// maxSearched is how many of the sessions that are stopped or have active skills a search reads.
	// Redis answers nobody else meanwhile. Any other is still found by its whole id.
	maxSearched = 50_000
)

// Listed is a session as the operator sees it.
type Listed struct {
	Activity
	Stopped string   `json:"stopped,omitempty"`
	Skills  []string `json:"skills,omitempty"`
	// Inherited is the session that [Activity.Shared] names, if that is stopped or has active skills.
	Inherited Session `json:"inherited,omitzero"`
	// Waiting counts its questions that have no answer.
	Waiting int `json:"waiting,omitzero"`
}

// Listing is the sessions that a search found, the last used first.
type Listing struct {
	List []Listed `json:"list"`
	// More counts those that were found, and left out. Partial says that the store has others, which were not read.
	More     int  `json:"more"`
	Partial  bool `json:"partial"`
	Replicas int  `json:"replicas"`
}

// Matches reports whether one of the texts holds what is searched for, in any case.
func Matches(search string, texts ...string) bool {
	search = strings.ToLower(search)
	return search == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), search) })
}

// words returns what the console shows of a session, but for its counts and its time.
func (l *Listed) words() []string {
	words := slices.Concat([]string{l.ID, l.Principal, l.Skill, l.Stopped}, l.Skills, l.Inherited.Skills)
	switch {
	case l.Stopped != "" || l.Inherited.Stopped != "":
		return append(words, "stopped")
	case l.Waiting > 0:
		return append(words, "waiting")
	}
	return append(words, "open")
}

func (l *Listed) setState(states map[string]Session) {
	l.Stopped, l.Skills, l.Inherited = states[l.ID].Stopped, states[l.ID].Skills, states[l.Shared]
}

// Sessions lists the sessions of every replica that match a search, and in any case those that also names.
func (s *Sidecar) Sessions(ctx context.Context, search string, also ...string) (Listing, error) {
	if err := s.saveStops(ctx); err != nil {
		return Listing{}, err
	}
	all, replicas, err := s.active(ctx)
	if err != nil {
		return Listing{}, err
	}
	isFull := len(all) >= MaxListed
	states, partial, err := s.listStates(ctx, search)
	if err != nil {
		return Listing{}, err
	}
	for _, id := range slices.AppendSeq(slices.Clone(also), maps.Keys(states)) {
		all.at(id)
	}
	older, err := s.addEarlier(ctx, all, search == "" && isFull)
	if err != nil {
		return Listing{}, err
	}
	var found []*Listed
	for id, l := range all {
		l.setState(states)
		if search == "" || slices.Contains(also, id) || Matches(search, l.words()...) {
			found = append(found, l)
		}
	}
	slices.SortFunc(found, func(a, b *Listed) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) })

	listing := Listing{Partial: partial, Replicas: replicas}
	for i, l := range found {
		notable := l.Waiting > 0 || l.Stopped != "" || len(l.Skills) > 0
		if i < MaxListed || notable && len(listing.List) < 2*MaxListed || l.ID == search || slices.Contains(also, l.ID) {
			listing.List = append(listing.List, *l)
		}
	}
	listing.More = older + len(found) - len(listing.List)
	if partial {
		err = s.completeStates(ctx, listing.List)
	}
	return listing, err
}

// byID holds sessions as they are gathered.
type byID map[string]*Listed

func (all byID) at(id string) *Listed {
	if all[id] == nil {
		all[id] = &Listed{Activity: Activity{ID: id}}
	}
	return all[id]
}

// active returns the sessions that have lately made a call or wait for an answer, and how many replicas are running.
func (s *Sidecar) active(ctx context.Context) (all byID, replicas int, err error) {
	lists, err := s.latestActivity(ctx)
	if err != nil {
		return nil, 0, err
	}
	asks, err := s.Asks(ctx)
	all = byID{}
	for _, seen := range slices.Concat(lists...) {
		all.at(seen.ID).add(seen)
	}
	for _, ask := range asks {
		seen := activityOf(&ask.Call, ask.Asked)
		all.at(seen.ID).add(seen)
		all[seen.ID].Waiting++
	}
	return all, len(lists), err
}

// addEarlier adds the activity of earlier sessions. With onlyKnown, those that would not be shown are only counted.
func (s *Sidecar) addEarlier(ctx context.Context, all byID, onlyKnown bool) (others int, err error) {
	counted, seed := map[uint64]bool{}, maphash.MakeSeed()
	err = s.visitEarlier(ctx, func(seen Activity) {
		if onlyKnown && all[seen.ID] == nil {
			counted[maphash.String(seed, seen.ID)] = true
		} else {
			all.at(seen.ID).add(seen)
		}
	})
	return len(counted), err
}

// listStates returns the sessions that are stopped or have active skills, by id, and whether there are too many to read.
func (s *Sidecar) listStates(ctx context.Context, search string) (states map[string]Session, partial bool, err error) {
	most := MaxListed
	if search != "" {
		most = maxSearched
	}
	kept, err := listOf[Session](ctx, s.Store, fleet.Sessions, most+1)
	states, partial = map[string]Session{}, len(kept) > most
	for _, session := range kept {
		states[session.ID] = session
	}
	if partial && err == nil {
		err = s.readStates(ctx, states, search)
	}
	return states, partial, err
}

// completeStates reads the state of each session in a list, so that none is shown as open for want of a look.
func (s *Sidecar) completeStates(ctx context.Context, list []Listed) error {
	var ids []string
	for _, l := range list {
		ids = append(ids, l.ID, l.Shared)
	}
	states := map[string]Session{}
	err := s.readStates(ctx, states, ids...)
	for i := range list {
		list[i].setState(states)
	}
	return err
}

func (s *Sidecar) readStates(ctx context.Context, into map[string]Session, ids ...string) error {
	values, err := s.Store.Get(ctx, fleet.Sessions, ids...)
	for i := 0; err == nil && i < len(values); i++ {
		if values[i] != nil {
			var session Session
			err = json.Unmarshal(values[i], &session)
			into[ids[i]] = session
		}
	}
	return err
}
