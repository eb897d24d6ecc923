package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
)

// MovedPrefix comes before the name of a variable that is only for the confined command,
// so that it steers neither the host's shell nor clawguard on its way there.
const MovedPrefix = "CLAWGUARD_SET_"

var (
	// plainVariables are kept whole, but for a password, so that a line cannot even take them away.
	plainVariables = strings.Fields("PATH SSL_CERT_FILE SSL_CERT_DIR HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy")
	// changingVariables differ from call to call, and would give each call a ticket of its own.
	changingVariables = strings.Fields("_ PWD OLDPWD SHLVL TRACEPARENT")
)

// UsersVariables tells the user's own variables, which the hook has, from those that the agent's
// shell adds or changes. Only the user's may steer what clawguard does outside the sandbox: which
// proxy it uses, which authorities it trusts, and which program gives it a secret.
type UsersVariables struct {
	// Plain are entries NAME=value. Digests has one for each of the user's entries, but for a skill's secrets.
	Plain   []string `json:"plain,omitempty"`
	Digests []string `json:"digests,omitempty"`
}

// noteVariables records the hook's environment, once the ticket has its session and its skills.
func (t *Ticket) noteVariables(environ []string) {
	leftOut := append(t.secretNames(), changingVariables...)
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(plainVariables, name) {
			if strings.HasSuffix(strings.ToLower(name), "_proxy") && strings.Contains(value, "@") {
				value = regexp.MustCompile(`(?s)^(\w+://)?.*@`).ReplaceAllString(value, "$1")
			}
			t.Users.Plain = append(t.Users.Plain, name+"="+value)
		}
		if !slices.Contains(leftOut, name) {
			t.Users.Digests = append(t.Users.Digests, t.digest(entry))
		}
	}
	slices.Sort(t.Users.Plain)
	slices.Sort(t.Users.Digests)
}

// UsersEnvironment returns the user's own variables, as far as the ticket and a command's
// environment have them. Of two entries for a name, the last counts.
func (t *Ticket) UsersEnvironment(environ []string) []string {
	unchanged := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return !slices.Contains(t.Users.Digests, t.digest(entry)) })
	return slices.Concat(t.Users.Plain, unchanged, []string{"HOME=" + t.UserHome})
}

// digest is salted with the session, since a random salt would give each call a ticket of its own.
// The agent may know that salt, so the digest is too long for it to find another value that fits.
func (t *Ticket) digest(entry string) string {
	sum := sha256.Sum256([]byte(t.Session + "\x00" + entry))
	return hex.EncodeToString(sum[:8])
}

// secretNames returns the variables that the skills' Secret entries name.
func (t *Ticket) secretNames() (names []string) {
	for _, s := range t.Skills {
		if s.Declaration == nil {
			continue
		}
		for _, entry := range s.Declaration.AllowedTools {
			if b, isSecret := policy.SecretIn(entry); isSecret {
				names = append(names, b.Name)
			}
		}
	}
	return names
}
