package proxy

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

// maxWarnings is how many different ones are given for one command.
const maxWarnings = 20

// warnings keeps each from being given twice.
type warnings struct {
	mu sync.Mutex
	// given have been said at once, and doubts are said only if the command fails.
	given, doubts []string
}

// answer is the proxy's own. The body may be piped to a shell, so it is a comment.
func answer(w http.ResponseWriter, status int, message string) {
	http.Error(w, "# clawguard: "+reach.Plain(message), status)
}

func (p *Proxy) deny(w http.ResponseWriter, d policy.Decision) {
	p.config.Refused(d)
	answer(w, http.StatusForbidden, d.Message())
}

func (p *Proxy) refuse(url hosts.URL, ruling *policy.Ruling) policy.Decision {
	decision := p.rules.Load().RefuseHost(url, ruling)
	p.config.Refused(decision)
	return decision
}

// fail answers a request that could not be passed on.
func (p *Proxy) fail(w http.ResponseWriter, url hosts.URL, err error) {
	status, message := p.explain(url, err)
	answer(w, status, message)
}

// explain reports a failure to the user, if it is a violation or they can mend it, and returns the answer for the program.
func (p *Proxy) explain(url hosts.URL, err error) (status int, message string) {
	rules := p.rules.Load()
	if refused, ok := errors.AsType[refusal](err); ok {
		return http.StatusForbidden, p.refuse(url, refused.Ruling).Message()
	}
	if stray, ok := errors.AsType[vault.StrayError](err); ok {
		decision := rules.RefusePlaceholder(url, stray.Binding, "the body of a request")
		p.config.Refused(decision)
		return http.StatusForbidden, decision.Message()
	}
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return http.StatusBadGateway, p.warn(fmt.Sprintf("%s sent nothing to %s, whose certificate cannot be verified (%s). "+
			"If your company signs it, add that authority to the system's, or name its file in SSL_CERT_FILE", rules.Sandbox(), url.Host, bad.Err))
	}
	if failed, ok := errors.AsType[upstreamError](err); ok {
		return http.StatusBadGateway, p.warn(fmt.Sprintf("%s cannot reach %s through your proxy at %s: %s. Check HTTPS_PROXY and HTTP_PROXY, or name the host in NO_PROXY",
			rules.Sandbox(), url.Host, failed.address, failed.error))
	}
	if why, ok := errors.AsType[unreadableAnswer](err); ok {
		return http.StatusBadGateway, p.warn(fmt.Sprintf("%s held back an answer from %s, as it cannot look for a secret in it: %s. %s",
			rules.Sandbox(), url.Host, why, p.wayRound(url)))
	}
	// Any other may quote what the server sent, in part or respelled.
	if _, isNetwork := errors.AsType[*net.OpError](err); !isNetwork && p.config.Secrets.Trusts(url.Host) {
		return http.StatusBadGateway, url.Host + " gave no answer that can be read"
	}
	return http.StatusBadGateway, err.Error()
}

// distrusted reports a client that would not send a request under the proxy's certificate. One that
// gives no reason may only have had no use for the connection.
func (p *Proxy) distrusted(url hosts.URL, err error) {
	warning := fmt.Sprintf("a program in %s did not accept the certificate under which the sandbox reads its requests to %s. "+
		"It may pin certificates, or ignore SSL_CERT_FILE; have it trust the file in that variable. %s", p.rules.Load().Sandbox(), url.Host, p.wayRound(url))
	if failed, ok := errors.AsType[*net.OpError](err); ok && strings.HasSuffix(failed.Op, " error") { // a TLS alert
		p.warn(warning)
	} else {
		p.warnings.note(&p.warnings.doubts, warning)
	}
}

// wayRound says how a host's connections can be passed on unread.
func (p *Proxy) wayRound(url hosts.URL) string {
	rules := p.rules.Load()
	for _, b := range rules.Secrets() {
		if b.Host == url.Host {
			return rules.HowToShow(b.Name)
		}
	}
	return "The sandbox reads nothing if all of that host is granted, with no block on a method or a path"
}

func (p *Proxy) warn(warning string) string {
	warning = reach.Plain(p.config.Secrets.Mask(warning))
	if p.warnings.note(&p.warnings.given, warning) {
		p.config.Warn(warning)
	}
	return warning
}

func (w *warnings) note(list *[]string, warning string) (isNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if isNew = len(*list) < maxWarnings && !slices.Contains(*list, warning); isNew {
		*list = append(*list, warning)
	}
	return isNew
}

// Hints returns what may be why the command failed. Call it after [Proxy.Close].
func (p *Proxy) Hints() (hints []string) {
	for _, d := range p.relay.unreached() {
		hints = append(hints, d.Message())
	}
	p.warnings.mu.Lock()
	defer p.warnings.mu.Unlock()
	return append(hints, slices.DeleteFunc(p.warnings.doubts, func(doubt string) bool { return slices.Contains(p.warnings.given, doubt) })...)
}
