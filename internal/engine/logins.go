package engine

import (
	"slices"

	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/source"
	"github.com/clawguard/clawguard/internal/set"
)

// withUsersHosts fills in the hosts of the logins that code needs, where only this machine tells them.
// own are the entries that it adds, whose hosts are not the skill's choice.
func (j *judge) withUsersHosts(needs []string) (all, own []string) {
	for _, entry := range needs {
		var variable string
		var addresses []string
		switch s := j.chat.Session; entry {
		case secret.ForUsersHosts(secret.GitToken):
			variable, addresses = secret.GitToken, reach.HTTPSRemotes(s.Workspace, s.Remotes, !s.Since.IsZero())
		case secret.ForUsersHosts(secret.NpmToken):
			variable, addresses = secret.NpmToken, source.NpmHosts()
		default:
			all = set.Add(all, entry)
		}
		for _, address := range addresses {
			if b, err := secret.Parse(variable + " for " + address); err == nil {
				own = set.Add(own, b.String())
			}
		}
	}
	return set.Add(slices.Clip(all), own...), own
}
