package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// A link that is handed to a browser shows in the list of processes and in the browser's history.
// So it holds a code, which the page trades for the token, once.

const maxCodeSize = 256

var errSpentCode = errors.New("this link has been used already, or is too old; run `clawguard console` for a new one")

// codes keeps the codes that have not been used, by their digests.
type codes interface {
	keep(digest string, expires time.Time) error
	// take removes a code. It returns when that expires, or the zero time if there is none.
	take(digest string) time.Time
}

func digestOf(code string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

// memoryCodes are those of a console that makes its own links.
type memoryCodes struct{ expiries sync.Map }

func (m *memoryCodes) keep(digest string, expires time.Time) error {
	m.expiries.Store(digest, expires)
	return nil
}

func (m *memoryCodes) take(digest string) time.Time {
	found, _ := m.expiries.LoadAndDelete(digest)
	expires, _ := found.(time.Time)
	return expires
}

// folderCodes are those that `clawguard console` leaves in the home for a sidecar's console: a file for
// each, which holds its expiry. Reading them gives nothing away. Whoever can write there can also edit the policy.
type folderCodes string

func (f folderCodes) keep(digest string, expires time.Time) error {
	return durable.WriteFile(filepath.Join(string(f), digest), []byte(expires.Format(time.RFC3339)))
}

func (f folderCodes) take(digest string) (expires time.Time) {
	path := filepath.Join(string(f), digest)
	if text, err := os.ReadFile(path); err == nil && os.Remove(path) == nil { // of two takers, only one removes it
		expires, _ = time.Parse(time.RFC3339, string(text)) // a damaged one has expired
	}
	return expires
}

// Door is a console for which links can be made.
type Door struct {
	URL   string
	codes codes
}

// Link returns one that signs in once, within life, and opens My skills. withdraw ends it early.
func (d Door) Link(life time.Duration) (link string, withdraw func(), err error) {
	code := rand.Text()
	withdraw = func() { d.codes.take(digestOf(code)) }
	return d.URL + "/#/mine?code=" + code, withdraw, d.codes.keep(digestOf(code), time.Now().Add(life))
}

// signIn answers a code with the token.
func signIn(unused codes, token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		code, err := io.ReadAll(io.LimitReader(r.Body, maxCodeSize))
		if err != nil || !time.Now().Before(unused.take(digestOf(string(code)))) {
			refuseOperator(w, http.StatusUnauthorized, errSpentCode)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(map[string]string{"token": token}) // only the client is the worse for it
	}
}
