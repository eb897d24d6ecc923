package source

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/internal/secret"
)

// GitHub is the host of the login that also serves its API.
const GitHub = "github.com"

// logins have the source for each program that [secret.Binding.Login] names.
var logins = map[string]func(Finder, secret.Binding) source{"gh": Finder.ghLogin, "git": Finder.gitLogin, "npm": Finder.npmLogin}

// ghHosts are those that take another host's login.
var ghHosts = map[string]string{"api.github.com": GitHub, "uploads.github.com": GitHub}

// Site returns a secret's host as programs write it: with its port, unless that is the usual one.
func Site(b secret.Binding) string {
	if b.Port == httpsPort {
		b.Port = 0
	}
	return b.Address()
}

const httpsPort = 443

// GhSite returns the site whose login gh uses for a secret's host.
func GhSite(b secret.Binding) string { return cmp.Or(ghHosts[Site(b)], Site(b)) }

// ghVariables returns those that must be kept from gh when it is asked about a site, also as
// git's helper. It would give their values for a host that they are not meant for.
func ghVariables(site string) []string {
	names := []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	if site != GitHub {
		names = append(names, "GH_TOKEN", "GITHUB_TOKEN")
	}
	return names
}

func noLogin(why error, remedy string) Found {
	return Found{Err: fmt.Errorf("its variable is not set, and %w; the owner can %s", why, remedy), Unset: true}
}

func (f Finder) ghLogin(b secret.Binding) source {
	site := GhSite(b)
	description := "your login of gh for " + site
	if strings.HasSuffix(site, "."+GitHub) { // gh would answer with the login for another host
		return known(description, noLogin(fmt.Errorf("%s has no login of its own", site), "export the variable"))
	}
	return source{description, func(ctx context.Context) Found {
		argv := []string{"gh", "auth", "token", "--hostname", site}
		token, err := f.output(ctx, program{name: "`" + strings.Join(argv, " ") + "`", argv: argv, unset: ghVariables(site)})
		if err != nil {
			return noLogin(err, "run `gh auth login --hostname "+site+"`")
		}
		return Found{Value: token}
	}}
}

func (f Finder) gitLogin(b secret.Binding) source {
	site := Site(b)
	return source{"your login of git for " + site, func(ctx context.Context) Found {
		printed, err := f.output(ctx, program{
			name: "`git credential fill`", argv: []string{"git", "-c", "credential.interactive=false", "credential", "fill"},
			input: "protocol=https\nhost=" + site + "\n\n",
			set:   []string{"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never"}, unset: ghVariables(site),
		})
		fields := map[string]string{}
		for line := range strings.Lines(printed) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			fields[key] = value
		}
		found := Found{Value: fields["password"], User: fields["username"]}
		if found.Value == "" || found.Value == "x-oauth-basic" { // the token stands in the place of the name
			found = Found{Value: found.User}
		}
		if found.Value == "" {
			return noLogin(cmp.Or(err, fmt.Errorf("git has no login for %s", site)), "fetch from https://"+site+" once in a terminal, with a credential helper")
		}
		return found
	}}
}

func (f Finder) npmLogin(b secret.Binding) source {
	site := Site(b)
	return source{"your login of npm for " + site, func(context.Context) Found {
		for _, setting := range readNpmrc() {
			if setting.tokenSite() != site {
				continue
			}
			if token := strings.TrimSpace(expand(setting.Value, f.Variable)); token != "" {
				return Found{Value: token}
			}
		}
		return noLogin(fmt.Errorf("~/.npmrc gives no token for %s", site), "run `npm login --registry https://"+site+"`")
	}}
}
