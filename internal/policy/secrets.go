package policy

import (
	"fmt"
	"slices"
	"strings"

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

// addSecret reads a Secret entry.
func (d *declared) addSecret(text, scope string, blocked bool) error {
	if !blocked {
		b, err := secret.Parse(scope)
		d.secrets = append(d.secrets, b)
		return err
	}
	name, host, found := strings.Cut(scope, " for ")
	if name = strings.TrimPrefix(strings.TrimSpace(name), "$"); name == "" {
		name = "*"
	}
	if !secret.IsName(strings.ReplaceAll(name, "*", "x")) {
		return fmt.Errorf("a block is on %[1]s, %[1]s(NAME) or %[1]s(NAME for HOST)", secret.Tool)
	}
	if !found {
		host = "*"
	}
	pattern, err := hosts.ParsePattern(host, true)
	d.secretBlocks = append(d.secretBlocks, secretBlock{name, pattern, text})
	return err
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
func widerSecrets(old *manifest.Declaration, was, is declared) (found []string) {
	for _, b := range is.secrets {
		// The old version could send a variable anywhere, but got no login in its place.
		if !was.grantsSecret(b) && (!grantsVariable(old, b.Name) || b.Login() != "") {
			found = append(found, "grants "+b.String())
		}
	}
	for _, block := range was.secretBlocks {
		if !slices.ContainsFunc(is.secretBlocks, func(kept secretBlock) bool { return kept.entry == block.entry }) {
			found = append(found, "no longer blocks "+block.entry)
		}
	}
	return found
}
