package mcp

import (
	"net/http"
	"strings"

	"github.com/ethereum/go-ethereum/common/lru"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// maxSessions are remembered, each with an id of up to maxSessionID bytes. The user of any other is not asked.
	maxSessions  = 4096
	maxSessionID = 4096
)

// sessions holds what HTTP clients with a handshake have said in it, by their
// session's id. If the server gives no ids, the last handshake stands for all.
type sessions struct {
	elicits *lru.Cache[string, bool]
	// refusals holds the server's refusal of a call whose response the proxy had begun already.
	refusals *lru.Cache[string, refusal]
}

// refusal is a status on which a client must act, by signing in or by starting a new session.
type refusal struct {
	status     int
	challenges []string
}

func newSessions() sessions {
	return sessions{lru.NewCache[string, bool](maxSessions), lru.NewCache[string, refusal](maxQuestions)}
}

// noteHandshake reads a request that the server has answered.
func (s sessions) noteHandshake(m *message, response *http.Response) {
	id := response.Header.Get(sessionHeader)
	if m != nil && m.method == initialize && response.StatusCode == http.StatusOK && len(id) <= maxSessionID {
		s.elicits.Add(id, hasForms(m.params["capabilities"]))
	}
}

// clientOf returns the sender of a request. A question in the older form needs a stream to travel in.
func (s sessions) clientOf(r *http.Request) client {
	id := r.Header.Get(sessionHeader)
	elicits, _ := s.elicits.Get(id)
	return client{id, elicits && strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream)}
}

// keepRefusal saves a status for the session's next call. Otherwise a client whose calls all need approval would never see it.
func (s sessions) keepRefusal(id string, status int, header http.Header) {
	if status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound {
		s.refusals.Add(id, refusal{status, header.Values(challengeHeader)})
	}
}

// passRefusal answers with a saved status, once, and reports whether there was one.
func (s sessions) passRefusal(w http.ResponseWriter, id string) bool {
	kept, found := s.refusals.Get(id)
	if !found || !s.refusals.Remove(id) {
		return false
	}
	w.Header()[http.CanonicalHeaderKey(challengeHeader)] = kept.challenges
	w.WriteHeader(kept.status)
	return true
}
