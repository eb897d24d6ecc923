package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// The commands that may log in.
const (
	gitReads   programs.Set = "git/clone git/fetch git/pull git/ls-remote"
	ghRunsGit  programs.Set = "gh/repo/clone gh/pr/checkout"
	npmFetches programs.Set = "npm/install npm/i npm/add npm/ci npm/update npm/outdated npm/view npm/info"
	npmChanges programs.Set = "npm/publish npm/unpublish npm/whoami npm/dist-tag npm/deprecate npm/access npm/owner"
)

// login is a place at which code needs a login that the user has. Its Host is
// empty if only the user's machine tells that: the project's remotes, or npm's registries.
type login struct {
	place
	secret.Binding
	// fetches marks git's reading of a remote that it does not name, which may be a clone's.
	fetches bool
}

// guessLogin records the login that a program would use.
func (f *found) guessLogin(at place, argv []action.Word) {
	name := path.Base(argv[0].Text)
	if !programs.Set("gh git npm").Has(name) || path.Base(at.file) == "package.json" {
		return
	}
	add := func(variable, host string, fetches bool) {
		f.logins = append(f.logins, login{at, bindingAt(variable, host), fetches})
	}
	switch c := programs.Parse(argv); {
	case c.AsksForHelp(), len(argv) > 1 && programs.Set("--version version").Has(argv[1].Text):
	case name == "gh":
		add("GH_TOKEN", "api.github.com", false)
		if c.Is(ghRunsGit) != nil {
			add(secret.GitToken, "github.com", false)
		}
	case c.Is(npmChanges) != nil, c.Is(npmFetches) != nil && mayBePrivate(c.Operands(1)):
		add(secret.NpmToken, "", false)
	case c.Is(gitReads+" git/push") != nil:
		reads, clones, remote := c.Is(gitReads) != nil, c.Is("git/clone") != nil, c.Operands(1)
		f.clones = f.clones || clones && f.runs(at.file)
		at := slices.IndexFunc(remote, func(word action.Word) bool {
			return strings.Contains(word.Text, "://") || strings.Contains(word.Text, "@")
		})
		if at < 0 && !clones {
			add(secret.GitToken, "", reads)
		} else if at >= 0 {
			if host := gitLoginHost(remote[at], reads); host != "" {
				add(secret.GitToken, host, false)
			}
		}
	}
}

// mayBePrivate reports whether npm is to fetch the project's own packages, or any with a scope.
func mayBePrivate(packages []action.Word) bool {
	return len(packages) == 0 || slices.ContainsFunc(packages, func(word action.Word) bool { return word.Unknown || strings.HasPrefix(word.Text, "@") })
}

// gitLoginHost returns the host at which git would log in for an address, or "". A repository
// on a public forge that the code names in full, and only reads, is taken to be public.
func gitLoginHost(address action.Word, reads bool) string {
	if address.Unknown {
		address.Text += use.Hole
	}
	names := secureHosts(address.Text)
	if names == nil || strings.Contains(address.Text, "@") || reads && !address.Unknown && secret.Forges.Has(names[0]) {
		return ""
	}
	return names[0]
}

// listLogins lists the logins whose hosts the code names, and keeps the variables of the others.
func (s *survey) listLogins() {
	for _, l := range s.logins {
		o := s.originOf(l.file)
		if o.guessed = true; l.Host != "" {
			s.note(s.secret(l.Binding, l.place, o), nil, o)
			continue
		}
		if o.example || l.fetches && s.clones {
			continue
		}
		s.userLogins = set.Add(s.userLogins, l.Name)
		for _, b := range declaredSecrets(s.declared) {
			if b.Name == l.Name {
				s.secret(b, l.place, o)
			}
		}
	}
}
