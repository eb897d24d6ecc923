package proxy

import (
	"net/http"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
)

// Unset is a secret that the user has not set. Many keys are optional, so its
// warning is given only if its host turns a request away, or if the command fails.
type Unset struct {
	secret.Binding
	Warning string
}

// lacksSecret reports whether an unset secret would have gone with a request for a URL.
func (p *Proxy) lacksSecret(url hosts.URL) bool {
	return slices.ContainsFunc(p.config.Unset, func(u Unset) bool { return u.Serves(url) })
}

// warnIfTurnedAway gives the warnings of a URL's unset secrets, if its server wants credentials.
func (p *Proxy) warnIfTurnedAway(url hosts.URL, status int) {
	for _, u := range p.config.Unset {
		if u.Serves(url) && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
			p.warn(u.Warning)
		}
	}
}

// WarnOfUnset gives each warning of [Config.Unset] that has not been given yet.
func (p *Proxy) WarnOfUnset() {
	for _, u := range p.config.Unset {
		p.warn(u.Warning)
	}
}
