// Package server puts a sidecar on HTTP: the agents' API, who may call it, and
// the listeners. openapi.yaml describes every route.
package server

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

//go:embed openapi.yaml
var openAPI []byte

// api answers agents.
type api struct {
	*sidecar.Sidecar
	*metrics
	large   chan struct{}
	buffers sync.Pool
}

// route is what one path does.
type route struct {
	method string
	// handle is given the principal to which the caller's token is tied, or "" for any.
	handle func(ctx context.Context, r *fasthttp.RequestCtx, principal string)
	// public says that it needs no token.
	public bool
}

// mandatesPath is followed by a mandate's id.
const mandatesPath = "/v1/mandates/"

func newAPI(s *sidecar.Sidecar) *api {
	return &api{Sidecar: s, metrics: newMetrics(), large: make(chan struct{}, maxLargeBodies),
		buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
}

// handler returns the API as one listener serves it.
func (a *api) handler(ctx context.Context, door door) fasthttp.RequestHandler {
	routes := map[string]route{
		"/v1/check":              {method: http.MethodPost, handle: a.check},
		"/v1/activate":           {method: http.MethodPost, handle: a.activate},
		"/v1/authorize":          {method: http.MethodPost, handle: a.authorize},
		"/authorize":             {method: http.MethodPost, handle: a.authorize},
		"/v1/verify":             {method: http.MethodPost, handle: a.verify},
		"/v1/delegate":           {method: http.MethodPost, handle: a.delegate},
		"/v1/revoke":             {method: http.MethodPost, handle: a.revoke},
		mandatesPath:             {method: http.MethodGet, handle: a.describe},
		"/metrics":               {method: http.MethodGet, handle: a.expose},
		"/health":                {method: http.MethodGet, handle: a.health, public: true},
		"/.well-known/jwks.json": {method: http.MethodGet, handle: a.keys, public: true},
		"/openapi.yaml":          {method: http.MethodGet, handle: specify, public: true},
	}
	return func(r *fasthttp.RequestCtx) {
		route, found := routes[string(r.Path())]
		if bytes.HasPrefix(r.Path(), []byte(mandatesPath)) {
			route, found = routes[mandatesPath], true
		}
		header := &r.Request.Header
		var origins []string
		for _, origin := range header.PeekAll("Origin") {
			origins = append(origins, string(origin))
		}
		principal, unknown := door.bearer(string(header.Peek("Authorization")))
		switch foreign := door.addressed(string(r.Host()), origins); {
		case foreign != nil:
			refuse(r, http.StatusForbidden, foreign)
		case !found:
			refuse(r, http.StatusNotFound, errors.New("there is no such route; /openapi.yaml lists them"))
		case string(r.Method()) != route.method && (!r.IsHead() || route.method != http.MethodGet):
			r.Response.Header.Set("Allow", route.method)
			refuse(r, http.StatusMethodNotAllowed, fmt.Errorf("this route takes %s", route.method))
		case unknown != nil && !route.public:
			r.Response.Header.Set("WWW-Authenticate", "Bearer")
			refuse(r, http.StatusUnauthorized, unknown)
		default:
			route.handle(ctx, r, principal)
		}
		if length := header.ContentLength(); r.Response.StatusCode() != http.StatusOK && (length == chunked || length >= largeBody) {
			linger(r) // some of the body may be unread
		}
	}
}

func (a *api) check(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var request sidecar.Request
	if status, err := a.read(r, &request); err != nil {
		refuse(r, status, err)
	} else if err := request.Validate(); err != nil {
		refuse(r, http.StatusBadRequest, err)
	} else if err := bind(&request.Call, principal); err != nil {
		refuse(r, http.StatusForbidden, err)
	} else {
		if request.Wait > 0 { // a question is withdrawn if its caller goes
			var stop func()
			ctx, stop = untilHangUp(ctx, r)
			defer stop()
		}
		reply := a.Check(ctx, &request)
		a.note(ctx, &request.Call, reply.Answer, r.Time())
		respond(r, http.StatusOK, &reply)
	}
}

func specify(_ context.Context, r *fasthttp.RequestCtx, _ string) {
	r.Success("application/yaml", openAPI)
}

// note counts an answer, and logs it unless it is a plain allow. No parameter is logged.
func (a *api) note(ctx context.Context, call *policy.Call, answer policy.Answer, started time.Time) {
	a.count(answer, time.Since(started))
	if answer.Reason != "" {
		a.Logger.InfoContext(ctx, "violation", "effect", answer.Effect, "reason", answer.Reason, "rule", answer.Rule,
			"tool", fmt.Sprintf("%.200s", call.Tool), "skill", fmt.Sprintf("%.200s", call.Skill), "session", call.Session, "principal", call.Principal)
	}
}

func (a *api) activate(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var body struct {
		Session string `json:"session"`
		Skill   string `json:"skill"`
	}
	if status, err := a.read(r, &body); err != nil {
		refuse(r, status, err)
		return
	}
	request := sidecar.Request{Call: policy.Call{Session: body.Session}}
	if err := errors.Join(request.Validate(), bind(&request.Call, principal)); err != nil {
		refuse(r, http.StatusBadRequest, err)
	} else if err := a.Activate(ctx, request.Session, body.Skill); errors.Is(err, sidecar.ErrInvalid) {
		refuse(r, http.StatusBadRequest, err)
	} else if err != nil {
		refuse(r, http.StatusServiceUnavailable, err)
	} else {
		respond(r, http.StatusOK, body)
	}
}

// health needs no token, so it leaves the cause to the log.
func (a *api) health(ctx context.Context, r *fasthttp.RequestCtx, _ string) {
	if err := a.Ready(ctx); err != nil {
		a.Logger.Warn("unhealthy", "error", err)
		respond(r, http.StatusServiceUnavailable, map[string]string{"status": "denying"})
		return
	}
	respond(r, http.StatusOK, map[string]string{"status": "ok"})
}
