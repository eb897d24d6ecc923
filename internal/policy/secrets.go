package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// secretBlock is a block on secrets. Its name may hold stars, and it may leave out the host, or both.
type secretBlock struct {
	name  string
	host  hosts.Pattern
	entry string
}

func (b secretBlock) covers(s secret.Binding) bool {
	return matchStars(b.name, s.Name) && b.host.NamesHost(s.Host)
}

// includes reports whether b surely blocks all that another block does.
func (b secretBlock) includes(other secretBlock) bool {
	return matchStars(b.name, other.name) && b.host.Covers(other.host)
}

// addSecret reads a Secret entry. A grant that cannot be read grants no secret, and such a block blocks them all.
func (d *declared) addSecret(text, scope string, blocked bool) error {
	if blocked {
		name, host, err := parseSecretBlock(scope)
		if err != nil {
			name, host, _ = parseSecretBlock("") // that one can be read
		}
		d.secretBlocks = append(d.secretBlocks, secretBlock{name, host, text})
		return err
	}
	b, err := secret.Parse(scope)
	if err == nil {
		d.secrets = append(d.secrets, b)
	}
	return err
}

func parseSecretBlock(scope string) (name string, host hosts.Pattern, err error) {
	words := strings.Fields(scope)
	if len(words) < 2 {
		words = []string{cmp.Or(scope, "*"), "for", "*"}
	}
	name = strings.TrimPrefix(words[0], "$")
	if len(words) != 3 || !strings.EqualFold(words[1], "for") || !secret.IsName(strings.ReplaceAll(name, "*", "x")) {
		return "", host, fmt.Errorf("a block is on %[1]s, %[1]s(NAME) or %[1]s(NAME for HOST)", secret.Tool)
	}
	host, err = hosts.ParsePattern(words[2], true)
	return name, host, err
}

// grantSecretsHosts grants HTTPS to each secret's host, unless other grants say which requests may go there.
func (d *declared) grantSecretsHosts(grant func(rule string) clause) {
	for _, b := range d.secrets {
		if host, err := hosts.ParsePattern("https://"+b.Address(), false); err == nil && !d.limitsRequestsWith(b) {
			c := grant(b.String())
			c.kind, c.specific, c.host = action.Net, true, &host
			d.entries.add(c)
		}
	}
}

// limitsRequestsWith reports whether some grant names methods or paths on a secret's host.
func (d *declared) limitsRequestsWith(b secret.Binding) bool {
	return slices.ContainsFunc(d.entries.clauses, func(c clause) bool {
		return !c.broad && c.kind == action.Net && c.specific && c.host.PicksRequests() && c.host.NamesHost(b.Host)
	})
}

// limitsSecretAt reports whether a secret may go to a host with only some requests. A grant of the whole host would undo that.
func (d *declared) limitsSecretAt(host string) bool {
	return slices.ContainsFunc(d.secrets, func(b secret.Binding) bool { return b.Host == host && d.limitsRequestsWith(b) })
}

// GrantForRequest returns the grant to offer in place of a whole host, if the skill limits the requests
// with which a secret may go there. It is for the call's first request to that host which was refused. Otherwise it returns "".
func (r *Rules) GrantForRequest(call *Call, host string) string {
	if !r.limitsSecretAt(host) {
		return ""
	}
	_, steps := r.Explain(call)
	for _, step := range steps {
		if step.URL.Host == host && objects(step.Manifest) {
			return narrowEntry(step.URL)
		}
	}
	return narrowEntry(hosts.URL{Scheme: "https", Host: host, Port: 443, Partial: true})
}

// narrowEntry returns the grant of one request or, if none can name just that, a form for the user to fill in.
func narrowEntry(url hosts.URL) string {
	entry := reach.Entry("WebFetch", requestOf(url), "")
	if entry == "" || url.Partial || strings.HasSuffix(entry, "/)") { // a final slash covers all below it
		return "WebFetch(METHOD " + url.Origin() + "/PATH)"
	}
	return entry
}

// requestOf returns a request's method, if that is known, and its URL without the query.
func requestOf(url hosts.URL) string {
	path, _, _ := strings.Cut(url.Path, "?")
	return strings.TrimSpace(url.Method + " " + url.Origin() + path)
}

// hasSecretFor reports whether some secret is for a host, which may be in brackets.
func (d *declared) hasSecretFor(host string) bool {
	return slices.ContainsFunc(d.secrets, func(b secret.Binding) bool { return b.Host == strings.Trim(host, "[]") })
}

func (d *declared) grantsSecret(b secret.Binding) bool {
	return slices.ContainsFunc(d.secrets, func(granted secret.Binding) bool { return granted.Covers(b) })
}

// BlocksSecret reports whether the skill's own blocks cover a secret, or its variable.
func (r *Rules) BlocksSecret(b secret.Binding) bool {
	return slices.ContainsFunc(r.secretBlocks, func(block secretBlock) bool { return block.covers(b) }) ||
		slices.ContainsFunc(blockedVariables(r.skill.Declaration), func(pattern string) bool { return matchStars(pattern, b.Name) })
}

// Secrets returns those that the program may use, through placeholders. A block on a variable covers its secret too.
func (c *Confinement) Secrets() (granted []secret.Binding) {
	for _, r := range c.rules {
		for _, b := range r.secrets {
			blocks := func(other *Rules) bool { return other.BlocksSecret(b) }
			switch {
			case r.agreed != nil && !r.agreed.grantsSecret(b):
			case c.Variable(b.Name) == Forbidden, slices.ContainsFunc(c.rules, blocks):
			case !slices.Contains(granted, b):
				granted = append(granted, b)
			}
		}
	}
	return granted
}

// widerSecrets lists the secrets that a new version may send to a host where the old one could not, and the blocks that it drops.
// An old grant of the variable stands for none of them, as a secret's value may also come from a login or a keyring.
func widerSecrets(was, is declared) (found []string) {
	for _, b := range is.secrets {
		if !was.grantsSecret(b) {
			found = append(found, "grants "+b.String())
		}
	}
	for _, block := range was.secretBlocks {
		if !slices.ContainsFunc(is.secretBlocks, func(kept secretBlock) bool { return kept.includes(block) }) {
			found = append(found, "no longer blocks "+block.entry)
		}
	}
	return found
}

// SecretIn returns the secret that an entry binds, if it is such an entry.
func SecretIn(text string) (secret.Binding, bool) {
	entry, err := manifest.ParseEntry(text)
	if err != nil || entry.Tool != secret.Tool {
		return secret.Binding{}, false
	}
	b, err := secret.Parse(entry.Scope)
	return b, err == nil
}

// KeepingLimits returns those of a project's grants that may be added to a skill's own. It leaves out a
// grant of a whole host, if the skill's secret may go to that host with only some methods or paths.
func KeepingLimits(own, project []string) []string {
	if !slices.ContainsFunc(own, func(text string) bool { return strings.HasPrefix(text, secret.Tool+"(") }) {
		return project
	}
	in := abstractScope()
	compile := func(entries ...string) declared {
		d, _ := in.declare("", &manifest.Declaration{AllowedTools: entries}) // a fault shows when the skill is compiled
		return d
	}
	skill := compile(own...)
	limited := slices.DeleteFunc(slices.Clone(skill.secrets), func(b secret.Binding) bool { return !skill.limitsRequestsWith(b) })
	grantsWholeHost := func(c clause) bool {
		return c.kind == action.Net && slices.ContainsFunc(limited, func(b secret.Binding) bool {
			return !c.specific || !c.host.PicksRequests() && c.host.NamesHost(b.Host)
		})
	}
	return slices.DeleteFunc(slices.Clone(project), func(text string) bool {
		return len(limited) > 0 && slices.ContainsFunc(compile(text).entries.clauses, grantsWholeHost)
	})
}

// LosingLimits returns the Secret entries that would grant their whole host if some grants were cut down to
// those that are kept, because the last rule on the host's methods or paths would be gone.
func LosingLimits(grants, kept []string) (entries []string) {
	wider := sync.OnceValue(func() []string {
		return Widening(&manifest.Declaration{AllowedTools: grants}, &manifest.Declaration{AllowedTools: kept})
	})
	for _, entry := range kept {
		if b, ok := SecretIn(entry); ok && len(kept) < len(grants) && slices.Contains(wider(), "grants "+b.String()) {
			entries = append(entries, entry)
		}
	}
	return entries
}
