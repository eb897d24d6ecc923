// Package console is the operator's web page: static files, and the JSON routes
// under /api/ that they call. The routes are private to the page, and may change.
//
// It checks no credential. Package server gives it a listener of its own, and
// requires the operator's token there.
package console

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/live"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/survey"
	"github.com/clawguard/clawguard/internal/teamview"
	"github.com/clawguard/clawguard/registry"
)

// contentPolicy lets the page reach only its own address, and turn no text into markup or code.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// patience is how long a reply may take. A pass over a long log outlasts the server's usual limit.
const patience = 10 * time.Minute

//go:embed static
var static embed.FS

// Config says what a console shows.
type Config struct {
	Settings *config.Settings
	Engine   *live.Engine
	Logger   *slog.Logger
	// Sidecar is nil if the console runs without one. It then has no approvals, and only the agent hosts' sessions.
	Sidecar *sidecar.Sidecar
	// Redis is the fleet's, or nil.
	Redis *fleet.Redis
}

// Of returns the Config of a sidecar's console.
func Of(side *sidecar.Sidecar) Config {
	shared, _ := side.Store.(*fleet.Redis)
	return Config{Settings: side.Settings, Engine: side.Engine, Logger: side.Logger, Sidecar: side, Redis: shared}
}

type console struct {
	Config
	health    *health
	watcher   *teamview.Watcher
	published atomic.Pointer[catalogue]
	surveyor  *survey.Surveyor
}

// New returns a console.
func New(cfg Config) http.Handler {
	c := &console{Config: cfg, health: newHealth(cfg)}
	c.surveyor = survey.New(c.logs())
	c.watcher = teamview.NewWatcher(c.registry())
	files, _ := fs.Sub(static, "static") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", c.index)
	for pattern, handle := range map[string]route{
		"GET /api/status":            c.status,
		"GET /api/skills":            c.skills,
		"GET /api/skill":             c.skill,
		"GET /api/diff":              c.diff,
		"GET /api/mine":              c.mine,
		"GET /api/mine/skill":        c.mySkill,
		"GET /api/mine/review":       c.review,
		"POST /api/mine/adopt":       c.adopt,
		"POST /api/mine/preview":     c.previewUpdate,
		"POST /api/mine/update":      c.update,
		"POST /api/mine/take-back":   c.takeBack,
		"GET /api/violations":        c.violations,
		"GET /api/sessions":          c.sessions,
		"POST /api/sessions/stop":    c.withSidecar(c.stop),
		"POST /api/sessions/release": c.release,
		"GET /api/asks":              c.withSidecar(c.asks),
		"POST /api/asks/answer":      c.withSidecar(c.answer),
		"POST /api/asks/refuse":      c.withSidecar(c.refuse),
		"GET /api/usage":             c.usage,
		"POST /api/usage/drop":       c.dropUnused,
		"GET /api/team":              c.team,
		"GET /api/team/policy":       c.teamPolicyDiff,
		"GET /api/team/violations":   c.teamViolations,
		"POST /api/team/revoke":      c.teamRevoke,
		"POST /api/try":              c.try,
	} {
		mux.Handle(pattern, handle)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, policy.MaxCallSize)
		mux.ServeHTTP(w, r)
	})
}

// index serves index.html, marked if there is a sidecar.
func (c *console) index(w http.ResponseWriter, _ *http.Request) {
	page, _ := static.ReadFile("static/index.html") // it is embedded
	if c.Sidecar != nil {
		page = bytes.Replace(page, []byte("<html"), []byte("<html data-sidecar"), 1)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page) // the browser reports a page that is cut short
}

// route returns a reply's body. An error is sent as {"message": …}.
type route func(*http.Request) (any, error)

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience)) // net/http supports it
	body, err := handle(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(statusOf(err))
		body = map[string]string{"message": err.Error()}
	}
	_ = json.MarshalWrite(w, body, jsontext.AllowInvalidUTF8(true)) // the page reports a body that is cut short
}

var errNoSidecar = invalid("this console runs without a sidecar; start one with `clawguard serve --console 127.0.0.1:8788`")

// withSidecar refuses a route in a console that has none.
func (c *console) withSidecar(handle route) route {
	if c.Sidecar == nil {
		return func(*http.Request) (any, error) { return nil, errNoSidecar }
	}
	return handle
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, sidecar.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, snapshot.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, sidecar.ErrNoQuestion):
		return http.StatusGone
	case errors.Is(err, edit.ErrOutdated), errors.Is(err, install.ErrNotAsShown):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}

// invalidError is a [sidecar.ErrInvalid] whose text is only its cause, since a person reads that.
type invalidError struct{ error }

func (invalidError) Is(target error) bool { return target == sidecar.ErrInvalid }

func invalid(format string, args ...any) error { return invalidError{fmt.Errorf(format, args...)} }

func read(r *http.Request, into any) error {
	data, err := io.ReadAll(r.Body)
	if err := cmp.Or(err, policy.DecodeJSON(data, into)); err != nil {
		return invalid("the request cannot be read: %s", err)
	}
	return nil
}

// textOf is for a fault that leaves the rest of a reply worth showing.
func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (c *console) registry() *registry.Client { return c.Engine.Registry }
