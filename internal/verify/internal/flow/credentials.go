package flow

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// credentialStores are where a home folder keeps credentials.
var credentialStores = []string{
	".ssh", ".aws", ".gnupg", ".kube", ".azure", ".netrc", ".git-credentials", ".pypirc", ".npmrc",
	".docker/config.json", ".config/gcloud", ".config/gh",
}

func mayNameCredentials(text string) bool {
	return strings.Contains(text, ".") && slices.ContainsFunc(credentialStores, func(store string) bool {
		first, _, _ := strings.Cut(store, "/")
		return strings.Contains(text, first)
	})
}

// reportCredentials counts a path into a store of credentials as read, wherever
// it goes afterwards.
func (p *program) reportCredentials() {
	if !p.credentials {
		return
	}
	for _, n := range p.paths {
		if n.Op == Call && !slices.ContainsFunc(p.targets(n), func(c call) bool { return c.rule.Do == Join || c.rule.Do == Append }) {
			continue
		}
		for _, v := range p.values(n) {
			root, below, _ := strings.Cut(v.text, "/")
			if root != "~" && root != "$HOME" && root != hole || strings.ContainsAny(below, " \n") {
				continue
			}
			for _, store := range credentialStores {
				// A project may have an .npmrc of its own.
				if paths.Within(below, store) && (root != hole || store != ".npmrc") {
					p.report(use.Read, n.Line, "~/"+below)
				}
			}
		}
	}
}
