package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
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
		limits := func(c clause) bool {
			return !c.broad && c.kind == action.Net && c.specific && c.host.PicksRequests() && c.host.NamesHost(b.Host)
		}
		if host, err := hosts.ParsePattern("https://"+b.Address(), false); err == nil && !slices.ContainsFunc(d.entries.clauses, limits) {
			c := grant(b.String())
			c.kind, c.specific, c.host = action.Net, true, &host
			d.entries.add(c)
		}
	}
}

// hasSecretFor reports whether some secret is for a host, which may be in brackets.
func (d *declared) hasSecretFor(host string) bool {
	return slices.ContainsFunc(d.secrets, func(b secret.Binding) bool { return b.Host == strings.Trim(host, "[]") })
}

func (d *declared) grantsSecret(b secret.Binding) bool {
	return slices.ContainsFunc(d.secrets, func(granted secret.Binding) bool { return granted.Covers(b) })
}

// Secrets returns those that the program may use, through placeholders. A block on a variable covers its secret too.
func (c *Confinement) Secrets() (granted []secret.Binding) {
	for _, r := range c.rules {
		for _, b := range r.secrets {
			blocks := func(other *Rules) bool {
				return slices.ContainsFunc(other.secretBlocks, func(block secretBlock) bool { return block.covers(b) })
			}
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
