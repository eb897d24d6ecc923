// Package secret reads the entry Secret(NAME for HOST), which lets confined code use a secret with
// one host and never see it. The package source finds the value, and vault keeps it from the code.
package secret

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// Tool is the name of the entry.
const Tool = "Secret"

// Binding is a secret, and the host that may be sent it.
type Binding struct {
	// Name is the variable in which the code finds the placeholder.
	Name string
	// Host is spelled as in [hosts.URL]. Port is zero for any.
	Host string
	Port uint16
}

// Parse reads an entry's scope, "NAME for HOST". HOST may have a port.
func Parse(scope string) (Binding, error) {
	words := strings.Fields(scope)
	if len(words) != 3 || !strings.EqualFold(words[1], "for") {
		return Binding{}, fmt.Errorf("a secret names a variable and one host, as in %s(GH_TOKEN for api.github.com); write an entry for each pair", Tool)
	}
	name := strings.TrimPrefix(words[0], "$")
	if !IsName(name) {
		return Binding{}, fmt.Errorf("%q is not the name of a variable: use letters, digits and _", name)
	}
	host := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(words[2], "domain:"), "https://"), "/")
	if strings.ContainsAny(host, `*/\?#@,`) {
		return Binding{}, fmt.Errorf("a secret goes by HTTPS to one host, so write only that host's name, with no wildcard or path; WebFetch(https://HOST/PATH/*) beside it limits the paths")
	}
	url, err := hosts.Parse("https://" + host)
	if err != nil {
		return Binding{}, fmt.Errorf("the host %q cannot be read: %w", host, err)
	}
	if !url.IP.IsValid() && strings.Trim(url.Host, "abcdefghijklmnopqrstuvwxyz0123456789-._") != "" { // such as the star in "%2a.example"
		return Binding{}, fmt.Errorf("%q is not the name of one host: use letters, digits, dots and hyphens", host)
	}
	if url.Port == 0 {
		return Binding{}, fmt.Errorf("the port of %q is 0; leave it out to mean any port", host)
	}
	b := Binding{Name: name, Host: url.Host}
	if strings.LastIndexByte(host, ':') > strings.LastIndexByte(host, ']') {
		b.Port = url.Port
	}
	return b, nil
}

// IsName reports whether text can be the name of a variable.
func IsName(text string) bool {
	const digits = "0123456789"
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return text != "" && strings.Trim(text, letters+digits) == "" && !strings.Contains(digits, text[:1])
}

// Address returns the host as it stands in a URL, with its port if it has one.
func (b Binding) Address() string {
	host := b.Host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if b.Port == 0 {
		return host
	}
	return host + ":" + strconv.Itoa(int(b.Port))
}

// String returns the entry.
func (b Binding) String() string { return Tool + "(" + b.Name + " for " + b.Address() + ")" }

// Serves reports whether the secret may go with a request for a URL.
func (b Binding) Serves(url hosts.URL) bool {
	return url.Scheme == "https" && url.Host == b.Host && (b.Port == 0 || b.Port == url.Port)
}

// Covers reports whether b allows all that other does.
func (b Binding) Covers(other Binding) bool {
	return b.Name == other.Name && b.Host == other.Host && (b.Port == 0 || b.Port == other.Port)
}

// logins are the variables that stand for a login which the user already has, and the program that keeps it.
var logins = map[string]string{
	"GH_TOKEN": "gh", "GITHUB_TOKEN": "gh", "GH_ENTERPRISE_TOKEN": "gh", "GITHUB_ENTERPRISE_TOKEN": "gh",
	"GIT_TOKEN": "git", "NPM_TOKEN": "npm",
}

// Login returns the program whose login for this host is the value, if the user has given it no other. Most secrets have none.
func (b Binding) Login() string { return logins[b.Name] }
