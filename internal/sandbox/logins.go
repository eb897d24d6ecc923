package sandbox

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/source"
)

const (
	npmrcFile = "/dev/clawguard/npmrc"
	// tokenUser goes with a token that has no user's name. Hosts of git take any.
	tokenUser = "x-access-token"
)

// hidden is a secret as the command gets it.
type hidden struct {
	secret.Binding
	placeholder, user string
}

// useLogins has gh, git and npm send the placeholders that stand for their logins.
func (p *Plan) useLogins(spec *stage.Spec, secrets []hidden) {
	of := func(program string) []hidden {
		return slices.DeleteFunc(slices.Clone(secrets), func(h hidden) bool { return h.Login() != program })
	}
	p.useGhLogins(spec, of("gh"))
	for _, h := range slices.Concat(of("gh"), of("git")) { // the last for a host counts
		useGitLogin(spec, h)
	}
	useNpmLogins(spec, of("npm"))
}

func (p *Plan) useGhLogins(spec *stage.Spec, logins []hidden) {
	if len(logins) == 0 {
		return
	}
	usesGitHub := false
	for _, h := range logins {
		// gh picks the variable by the host, whichever the skill has named.
		site, variable := source.GhSite(h.Binding), "GH_ENTERPRISE_TOKEN"
		if site == source.GitHub || strings.HasSuffix(site, ".ghe.com") {
			usesGitHub, variable = true, "GH_TOKEN"
		}
		spec.Env = withDefault(spec.Env, variable, h.placeholder)
	}
	if !usesGitHub {
		spec.Env = withDefault(spec.Env, "GH_HOST", source.GhSite(logins[0].Binding))
	}
	// gh stops if it cannot read its folder, and the user's is protected.
	spec.Env = withVariable(spec.Env, "GH_CONFIG_DIR", p.scratch[0].Cache+"/config/gh")
}

// useGitLogin replaces the user's credential helpers for one host, which could not reach their stores.
func useGitLogin(spec *stage.Spec, h hidden) {
	user := "grep -q ^username= || echo username=" + tokenUser // the URL or the user's settings may have one
	if h.user != "" {
		user = `printf 'username=%s\n' ` + quote(h.user)
	}
	key := "credential.https://" + source.Site(h.Binding) + ".helper"
	addGitSetting(spec, key, "")
	addGitSetting(spec, key, `!f() { test "$1" = get || return 0; `+user+`; printf 'password=%s\n' `+quote(h.placeholder)+"; }; f")
}

// quote makes text one word for sh, which runs git's helpers and may not be bash.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// addGitSetting adds one that git reads after those in its files.
func addGitSetting(spec *stage.Spec, key, value string) {
	count, _ := strconv.Atoi(lookup(spec.Env, "GIT_CONFIG_COUNT")) // usually there is none
	spec.Env = withVariable(spec.Env, "GIT_CONFIG_KEY_"+strconv.Itoa(count), key)
	spec.Env = withVariable(spec.Env, "GIT_CONFIG_VALUE_"+strconv.Itoa(count), value)
	spec.Env = withVariable(spec.Env, "GIT_CONFIG_COUNT", strconv.Itoa(count+1))
}

func useNpmLogins(spec *stage.Spec, logins []hidden) {
	if len(logins) == 0 {
		return
	}
	placeholders := map[string]string{}
	for _, h := range logins {
		placeholders[source.Site(h.Binding)] = h.placeholder
	}
	spec.Mounts = append(slices.Clip(spec.Mounts), stage.Mount{Kind: stage.Text, Path: npmrcFile, Target: source.NpmrcWith(placeholders)})
	spec.Env = withVariable(withoutVariable(spec.Env, "npm_config_userconfig"), "NPM_CONFIG_USERCONFIG", npmrcFile)
}

// withDefault sets a variable, unless it has a value.
func withDefault(env []string, name, value string) []string {
	if lookup(env, name) != "" {
		return env
	}
	return withVariable(env, name, value)
}
