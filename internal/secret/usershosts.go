package secret

// GitToken and NpmToken stand for the user's logins with git and npm.
const (
	GitToken = "GIT_TOKEN" //nolint:gosec // a variable's name
	NpmToken = "NPM_TOKEN" //nolint:gosec // a variable's name
)

// ForUsersHosts stands, among what a skill's code needs, for a login at the hosts that only
// the user's machine tells: the project's remotes, or npm's registries. It is no valid entry.
func ForUsersHosts(variable string) string { return Tool + "(" + variable + ")" }
