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

// request is one that may be answered.
type request struct {
	*fasthttp.RequestCtx
	ctx context.Context
	// principal is the one to which the caller's token is tied, or "" for any.
	principal string
}

// handler returns the body of a reply, or nil if it has written one itself. An
// error is sent as a denial, with the status that [statusOf] gives it.
type handler func(request) (any, error)

// route is what one path does.
type route struct {
	method string
	handle handler
	// public says that it needs no token.
	public bool
}

// post returns a route whose body is a T.
func post[T any](a *api, handle func(request, *T) (any, error)) route {
	return route{method: http.MethodPost, handle: func(r request) (any, error) {
		body := new(T)
		if err := a.read(r.RequestCtx, body); err != nil {
			return nil, err
		}
		return handle(r, body)
	}}
}

// mandatesPath is followed by a mandate's id.
const mandatesPath = "/v1/mandates/"

func newAPI(s *sidecar.Sidecar) *api {
	return &api{Sidecar: s, metrics: newMetrics(), large: make(chan struct{}, maxLargeBodies),
		buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
}

// handler returns the API as one listener serves it.
func (a *api) handler(ctx context.Context, rules access) fasthttp.RequestHandler {
	routes := map[string]route{
		"/v1/check":              post(a, a.check),
		"/v1/activate":           post(a, a.activate),
		"/v1/authorize":          {method: http.MethodPost, handle: a.authorize},
		"/authorize":             {method: http.MethodPost, handle: a.authorize},
		"/v1/verify":             post(a, a.verify),
		"/v1/delegate":           post(a, a.delegate),
		"/v1/revoke":             post(a, a.revoke),
		mandatesPath:             {method: http.MethodGet, handle: a.describe},
		"/metrics":               {method: http.MethodGet, handle: a.expose},
		"/health":                {method: http.MethodGet, handle: a.health, public: true},
		"/.well-known/jwks.json": {method: http.MethodGet, handle: a.keys, public: true},
		"/openapi.yaml":          {method: http.MethodGet, handle: specify, public: true},
	}
	return func(r *fasthttp.RequestCtx) {
		if body, err := dispatch(ctx, r, routes, rules); err != nil {
			refuse(r, err)
		} else if body != nil {
			respond(r, body)
		}
		if length := r.Request.Header.ContentLength(); r.Response.StatusCode() != http.StatusOK && (length == chunked || length >= largeBody) {
			linger(r) // some of the body may be unread
		}
	}
}

// dispatch hands a request to its route, if its caller may use that.
func dispatch(ctx context.Context, r *fasthttp.RequestCtx, routes map[string]route, rules access) (any, error) {
	route, found := routes[string(r.Path())]
	if bytes.HasPrefix(r.Path(), []byte(mandatesPath)) {
		route, found = routes[mandatesPath], true
	}
	var origins []string
	for _, origin := range r.Request.Header.PeekAll("Origin") {
		origins = append(origins, string(origin))
	}
	principal, unknown := rules.bearer(string(r.Request.Header.Peek("Authorization")))
	switch foreign := rules.checkHost(string(r.Host()), origins); {
	case foreign != nil:
		return nil, withStatus(http.StatusForbidden, foreign)
	case !found:
		return nil, withStatus(http.StatusNotFound, errors.New("there is no such route; /openapi.yaml lists them"))
	case string(r.Method()) != route.method && (!r.IsHead() || route.method != http.MethodGet):
		r.Response.Header.Set("Allow", route.method)
		return nil, withStatus(http.StatusMethodNotAllowed, fmt.Errorf("this route takes %s", route.method))
	case unknown != nil && !route.public:
		r.Response.Header.Set("WWW-Authenticate", "Bearer")
		return nil, withStatus(http.StatusUnauthorized, unknown)
	}
	return route.handle(request{r, ctx, principal})
}

func (a *api) check(r request, body *sidecar.Request) (any, error) {
	if err := r.admit(&body.Call, body.Validate()); err != nil {
		return nil, err
	}
	if body.Wait > 0 { // a question is withdrawn if its caller goes
		var stop func()
		r.ctx, stop = untilHangUp(r.ctx, r.RequestCtx)
		defer stop()
	}
	reply := a.Check(r.ctx, body)
	a.note(r, &body.Call, reply.Answer)
	return &reply, nil
}

func specify(r request) (any, error) {
	r.Success("application/yaml", openAPI)
	return nil, nil
}

// note counts an answer, and logs it unless it is a plain allow. No parameter is logged.
func (a *api) note(r request, call *policy.Call, answer policy.Answer) {
	a.count(answer, r.Time())
	if answer.Reason != "" {
		a.Logger.InfoContext(r.ctx, "violation", "effect", answer.Effect, "reason", answer.Reason, "rule", answer.Rule,
			"tool", fmt.Sprintf("%.200s", call.Tool), "skill", fmt.Sprintf("%.200s", call.Skill), "session", call.Session, "principal", call.Principal)
	}
}

type activation struct {
	Session string `json:"session"`
	Skill   string `json:"skill"`
}

func (a *api) activate(r request, body *activation) (any, error) {
	asked := sidecar.Request{Call: policy.Call{Session: body.Session}}
	if err := r.admit(&asked.Call, asked.Validate()); err != nil {
		return nil, err
	}
	return body, a.Activate(r.ctx, asked.Session, body.Skill)
}

// health needs no token, so it leaves the cause to the log.
func (a *api) health(r request) (any, error) {
	if err := a.Ready(r.ctx); err != nil {
		a.Logger.Warn("unhealthy", "error", err)
		r.SetStatusCode(http.StatusServiceUnavailable)
		return map[string]string{"status": "denying"}, nil
	}
	return map[string]string{"status": "ok"}, nil
}
