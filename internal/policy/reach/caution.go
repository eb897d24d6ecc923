package reach

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
)

// Caution says why a grant of a secret is riskier than an ordinary Secret entry, or is empty.
func (r Reach) Caution() string {
	_, scope, _ := strings.Cut(strings.TrimSuffix(r.Entry, ")"), "(")
	if r.Kind == BoundSecret {
		b, _ := secret.Parse(scope) // one that cannot be read is of another kind
		return b.Caution()
	}
	if r.Kind == Secret && strings.HasPrefix(r.Entry, "Env(") && (programs.LooksSecret(scope) || strings.Contains(scope, "*")) {
		return "the skill sees the real value, and can print it or pass it on"
	}
	return ""
}
