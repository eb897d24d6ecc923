// Package vault holds secrets' values in memory for one command, which gets a placeholder for each.
// It puts a value into a request for its own host, and takes it out of what comes back.
package vault

import (
	"io"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
)

// Vault is empty at first. Once every secret is added, it is safe for concurrent use.
type Vault struct {
	held []held
	// values finds each spelling of a value, and placeholders each spelling of a placeholder.
	values, placeholders finder
}

type held struct {
	secret.Binding
	value, placeholder string
}

// Add takes a secret, and returns its placeholder. One value has one placeholder, whatever its hosts.
func (v *Vault) Add(b secret.Binding, value string) (placeholder string, err error) {
	if i := slices.IndexFunc(v.held, func(h held) bool { return h.value == value }); i >= 0 {
		v.held = append(v.held, held{b, value, v.held[i].placeholder})
		return v.held[i].placeholder, nil
	}
	if placeholder, err = newPlaceholder(value); err != nil {
		return "", err
	}
	v.held = append(v.held, held{b, value, placeholder})
	for _, spell := range spellings {
		v.values.add(match{text: []byte(spell(value)), replacement: []byte(spell(placeholder))})
		v.placeholders.add(match{text: []byte(spell(placeholder)), of: b})
	}
	return placeholder, nil
}

// Empty reports whether it holds no secret.
func (v *Vault) Empty() bool { return v.held == nil }

// Serves reports whether some secret may go with a request for a URL.
func (v *Vault) Serves(url hosts.URL) bool {
	return slices.ContainsFunc(v.held, func(h held) bool { return h.Serves(url) })
}

// Trusts reports whether a host may have been sent a secret, and so could send it back.
func (v *Vault) Trusts(host string) bool {
	return slices.ContainsFunc(v.held, func(h held) bool { return h.Host == host })
}

// Fill replaces the placeholders of the secrets that serve a URL with their values.
func (v *Vault) Fill(url hosts.URL, text string) string {
	for _, h := range v.held {
		if h.Serves(url) {
			text = strings.ReplaceAll(text, h.placeholder, h.value)
		}
	}
	return text
}

// In returns the secrets whose values [Vault.Fill] would put into a text.
func (v *Vault) In(url hosts.URL, text string) (found []secret.Binding) {
	for _, h := range v.held {
		if h.Serves(url) && strings.Contains(text, h.placeholder) {
			found = append(found, h.Binding)
		}
	}
	return found
}

// Mask replaces each value in a text with its placeholder, in any usual spelling.
func (v *Vault) Mask(text string) string {
	data := []byte(text)
	v.MaskBytes(data)
	return string(data)
}

// MaskBytes is [Vault.Mask] in place. A placeholder is as long as its value.
func (v *Vault) MaskBytes(data []byte) {
	for at, m := range v.values.all(data) {
		copy(data[at:], m.replacement)
	}
}

// Longest is the length of the longest spelling of a value.
func (v *Vault) Longest() int { return v.values.longest }

// StrayError says that a placeholder was sent where its value may not go.
type StrayError struct{ secret.Binding }

func (e StrayError) Error() string { return "the placeholder of $" + e.Name + " is out of place" }

// Stray returns a [StrayError] if data holds a placeholder, in any usual spelling.
func (v *Vault) Stray(data []byte) error {
	for _, m := range v.placeholders.all(data) {
		return StrayError{m.of}
	}
	return nil
}

// Masked returns a stream with its values masked, wherever it is split.
func (v *Vault) Masked(r io.Reader) io.Reader { return &masked{vault: v, from: r} }

// Watched returns a stream that fails with a [StrayError] at a placeholder.
func (v *Vault) Watched(r io.Reader) io.Reader { return &watched{vault: v, from: r} }
