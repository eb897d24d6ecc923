package proxy

import (
	"context"
	"net/http"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// methodHeaders make some servers treat a request as one of another method.
var methodHeaders = []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}

// methodsOf returns each method that a server could take a request to have. An empty one stands for any.
func methodsOf(r *http.Request) []string {
	methods := []string{r.Method}
	if r.Header.Get("Upgrade") != "" { // what follows can do what any method can
		methods[0] = ""
	}
	for _, name := range methodHeaders {
		methods = append(methods, r.Header[name]...)
	}
	if hosts.MayOverrideMethod("?" + r.URL.RawQuery) {
		methods = append(methods, "")
	}
	return methods
}

// exchange is a request and its answer. A stream may outlast the rules under which it began.
type exchange struct {
	to      hosts.URL
	methods []string
	cut     context.CancelFunc
}

// follow returns a request that new rules can cut, until end is called. Call it before the request is judged.
func (p *Proxy) follow(r *http.Request, to hosts.URL, methods []string) (followed *http.Request, end func()) {
	ctx, cut := context.WithCancel(r.Context())
	e := &exchange{to, methods, cut}
	p.underWay.Store(e, nil)
	return r.WithContext(ctx), func() {
		p.underWay.Delete(e)
		cut()
	}
}

// cutRequests ends those that the rules refuse. One whose whole host they refuse ends with its connection.
func (p *Proxy) cutRequests(rules *policy.Confinement) {
	for key := range p.underWay.Range {
		e := key.(*exchange)
		to := e.to
		for _, to.Method = range e.methods {
			if ruling := rules.Host(to); ruling != nil && rules.Host(anyRequestTo(to)) == nil {
				e.cut()
				go p.config.Refused(rules.RefuseRequest(to, ruling)) // a full stderr must not hold the watch up
				break
			}
		}
	}
}
