package reach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// usualHosts are where GitHub's and GitLab's programs connect, unless they are told otherwise.
var usualHosts = map[string]string{"gh": "github.com", "glab": "gitlab.com"}

// endInRepository are their commands whose last word here is a repository.
const endInRepository programs.Set = "gh/repo/clone/* gh/repo/view/* gh/repo/set-default/* gh/repo/sync/* gh/issue/transfer/*/* glab/repo/clone/*"

// forge is one command of those programs.
type forge struct {
	programs.Command
	options *programs.Options
	env     []string
	host    string
	remotes func() []string
}

// ofForge returns the reach of gh or glab. Without a repository, each acts on the checkout's own.
func ofForge(c programs.Command, env []string, remotes func() []string) (found []Reach) {
	f := forge{Command: c, options: c.Options(), env: env, host: usualHosts[c.Name], remotes: remotes}
	for _, host := range f.setting("--hostname", "GH_HOST GITLAB_HOST") {
		isOwn := func(remote string) bool { return strings.HasPrefix(remote, host.Text+"/") }
		if f.host = host.Text; host.Unknown || f.host != usualHosts[c.Name] && !slices.ContainsFunc(remotes(), isOwn) {
			found = append(found, hostIn(host))
		}
	}
	operands, repositories := c.Operands(0), f.setting("--repo", "GH_REPO")
	if words := c.Is(endInRepository); words != nil {
		repositories = append(repositories, operands[len(words)-2])
	}
	for _, repository := range repositories {
		found = append(found, f.repository(repository)...)
	}
	if c.Is("gh/api/* glab/api/*") != nil {
		return append(found, f.endpoint(operands[1])...)
	}
	for _, operand := range operands[:min(3, len(operands))] { // as in `gh pr view URL`
		if parts := strings.Split(repositoryAt(operand.Text), "/"); strings.HasPrefix(operand.Text, "http") && len(parts) > 2 {
			found = append(found, foreign(strings.Join(parts[:3], "/"), remotes)...)
		}
	}
	return found
}

// setting returns what the command is given for an option, and in the variables that stand for it.
func (f forge) setting(option string, variables programs.Set) []action.Word {
	values := f.Words(f.options.Values(option))
	for _, variable := range f.env {
		if name, value, _ := strings.Cut(variable, "="); variables.Has(name) && value != "" {
			values = append(values, action.Word{Text: value, Unknown: strings.Contains(value, "$")})
		}
	}
	return values
}

// repository returns the reach of using a URL, HOST/OWNER/NAME or OWNER/NAME.
func (f forge) repository(word action.Word) []Reach {
	name := strings.ToLower(strings.TrimSuffix(word.Text, ".git"))
	host, rest, _ := strings.Cut(name, "/")
	switch {
	case word.Unknown:
		return f.anyRepository(unknownRepository.Target)
	case repositoryAt(name) != "":
		return foreign(repositoryAt(name), f.remotes)
	case strings.Contains(host, ".") && strings.Contains(rest, "/"):
		return foreign(name, f.remotes)
	// A remote may go by an alias from ssh's settings, so OWNER/NAME is the project's on any host.
	case slices.ContainsFunc(f.remotes(), func(remote string) bool { return strings.HasSuffix(remote, "/"+name) }):
		return nil
	case rest == "": // one of the user's own, and no entry can say whose that is
		return []Reach{{Kind: Repository, Target: "your repository " + name}}
	}
	return foreign(f.host+"/"+name, f.remotes)
}

// anyRepository returns reach that only a grant of the whole host can cover.
func (f forge) anyRepository(target string) []Reach {
	return []Reach{{Kind: Repository, Target: target, Entry: Entry("WebFetch", "domain:"+f.host, "")}}
}

// endpoint returns the reach of a call of the API. One that names no repository passes if it only reads.
func (f forge) endpoint(word action.Word) []Reach {
	text := strings.TrimPrefix(word.Text, "https://api.github.com/")
	if strings.Contains(text, "://") && !strings.ContainsAny(text[:strings.Index(text, "://")], "/?") {
		return []Reach{hostIn(word)}
	}
	text, _, hasQuery := strings.Cut(strings.TrimPrefix(text, "/"), "?")
	parts := strings.Split(text, "/")
	namesWhole := len(parts) > 3 || len(parts) == 3 && (!word.Unknown || hasQuery)
	if parts[0] == "repos" && namesWhole && !slices.Contains(parts, "..") {
		found := f.lastingChange(parts[3:], word.Unknown && !hasQuery)
		if name := parts[1] + "/" + parts[2]; name != "{owner}/{repo}" && name != ":owner/:repo" {
			return append(f.repository(action.Word{Text: name}), found...)
		}
		return found
	}
	switch {
	case text == "graphql" && f.mayMutate(): // it names what it changes by an id, which may be any repository's
		return []Reach{{Kind: Service, Target: f.Name + " api graphql, to make changes", Entry: Entry("Bash", f.Name+" api graphql", ":*")}}
	case !f.changes(), text == "graphql", strings.HasPrefix(text, "projects/:"):
		return nil
	case parts[0] == "repos":
		return f.anyRepository(unknownRepository.Target)
	}
	return []Reach{{Kind: Repository, Target: "the API's " + cmp.Or(text, "address")}}
}

// lastingParts are those of a repository's API whose change publishes something, gives access to it, or cannot be undone.
var lastingParts = strings.Fields(`keys hooks collaborators invitations transfer forks releases deployments pages environments rulesets
	branches git/refs actions/secrets actions/permissions actions/runners dependabot/secrets codespaces/secrets`)

// lastingChange returns the reach of changing one of those parts, or the repository itself. The path may be known only in part.
func (f forge) lastingChange(parts []string, partial bool) []Reach {
	path := strings.ToLower(strings.Join(parts, "/"))
	lasts := func(part string) bool {
		return strings.HasPrefix(path+"/", part+"/") || partial && strings.HasPrefix(part, path)
	}
	if !f.changes() || path == "releases/generate-notes" || path != "" && !slices.ContainsFunc(lastingParts, lasts) {
		return nil
	}
	return []Reach{{Kind: Publish, Target: f.Name + " api, on the repository's " + cmp.Or(path, "own settings")}}
}

// changes reports whether a call of the API has another method than GET. Fields imply POST, unless it names a method.
func (f forge) changes() bool {
	named := 0
	for _, arg := range f.Argv {
		if strings.HasPrefix(arg.Text, "--method") || strings.HasPrefix(arg.Text, "-") && !strings.HasPrefix(arg.Text, "--") && strings.Contains(arg.Text, "X") {
			named++
		}
	}
	methods := f.options.Values("--method")
	return len(methods) > 0 && (named != 1 || !strings.EqualFold(methods[0], "GET"))
}

// mayMutate reports whether a call of the GraphQL API may change more than whether a review's thread is resolved.
func (f forge) mayMutate() bool {
	fields := slices.Concat(f.options.Values("--raw-field"), f.options.Values("--field"))
	return f.options.Given("--input") || slices.ContainsFunc(f.Words(fields), func(field action.Word) bool {
		name, query, named := strings.Cut(field.Text, "=")
		query = strings.TrimSpace(query)
		switch {
		case !named, name == "operationName": // that picks one of several
			return true
		case name != "query", strings.HasPrefix(query, "query"), strings.HasPrefix(query, "{"):
			return false
		case field.Unknown, strings.HasPrefix(query, "@"):
			return true
		}
		// Each mutation takes an argument called input.
		resolves := len(regexp.MustCompile(`\b(un)?resolveReviewThread\s*\(\s*input`).FindAllString(query, -1))
		return strings.Contains(query, "mutation") && (resolves == 0 || resolves != strings.Count(query, "input"))
	})
}
