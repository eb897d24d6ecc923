package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

const (
	// useRemotes are git's subcommands whose first operand is a remote, and takeURLs all that may be given a URL.
	useRemotes programs.Set = "push pull fetch ls-remote send-pack fetch-pack"
	takeURLs                = useRemotes + " clone remote submodule subtree config archive request-pull lfs svn"
)

// Remotes returns the repositories that the checkout round a folder names now, each as HOST/PATH.
func Remotes(dir string) []string {
	remotes := []string{}
	for _, urls := range checkout.Remotes(dir) {
		for _, url := range urls {
			if name := repositoryAt(url); name != "" && !slices.Contains(remotes, name) {
				remotes = append(remotes, name)
			}
		}
	}
	slices.Sort(remotes)
	return remotes
}

// repositoryAt returns HOST/PATH for a URL or for [USER@]HOST:PATH, and "" for anything else.
func repositoryAt(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	if !isURL {
		var remote bool
		if host, path, remote = strings.Cut(address, ":"); !remote || strings.ContainsAny(host, "/ ") {
			return ""
		}
	}
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	if host == "" || scheme == "file" {
		return ""
	}
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}

// InRemotes reports whether a URL is a page of one of the repositories, or its part of GitHub's API.
func InRemotes(url hosts.URL, remotes []string) bool {
	page := strings.ToLower(url.Host + url.Path + "/")
	page = strings.Replace(strings.Replace(page, "api.github.com/repos/", "github.com/", 1), ".git/", "/", 1)
	return !strings.Contains(page, "..") && !strings.Contains(page, "%2e") &&
		slices.ContainsFunc(remotes, func(remote string) bool { return strings.HasPrefix(page, remote+"/") })
}

// foreign returns the reach of using a repository, unless it is one of the remotes.
func foreign(name string, remotes func() []string) []Reach {
	if name == "" || slices.Contains(remotes(), name) {
		return nil
	}
	return []Reach{Of(Repository, name, "WebFetch", "https://"+name+"/*")}
}

var unknownRepository = Reach{Kind: Repository, Target: "a repository that is known only at run time"}

// forcedPush returns the reach of a push with one of some options.
func forcedPush(c programs.Command, a *action.Action, forcing ...string) []Reach {
	if c.Is("git/push") == nil {
		return nil
	}
	options := programs.OptionsOf(&action.Action{Argv: c.Argv, Implied: a.Implied})
	for _, option := range forcing {
		if slices.Contains(options.Words, option) && !slices.Contains(options.Words, "--dry-run") {
			return []Reach{Of(ForcedPush, "git push "+option, "Bash", "git push "+option+":*")}
		}
	}
	return nil
}

func git(c programs.Command, a *action.Action, remotes func() []string) (found []Reach) {
	operands := c.Operands(0)
	if len(operands) == 0 || !takeURLs.Has(operands[0].Text) {
		return nil
	}
	verb, operands := operands[0].Text, operands[1:]
	options := programs.OptionsOf(&action.Action{Argv: c.Argv, Implied: a.Implied})
	var addresses []string
	// A setting can name a remote, or send one's traffic elsewhere: url.BASE.insteadOf, remote.NAME.url, http.proxy.
	for _, word := range options.Operands {
		key, value, _ := strings.Cut(word.Text, "=")
		if base, ok := strings.CutPrefix(key, "url."); ok {
			addresses = append(addresses, base[:max(0, strings.LastIndexByte(base, '.'))])
		}
		for _, text := range []string{word.Text, value} {
			// A refspec has a colon too.
			if strings.Contains(text, "://") && !strings.Contains(text, "=") || strings.HasPrefix(text, "git@") {
				addresses = append(addresses, text)
			}
		}
	}
	switch {
	case verb == "remote" && len(operands) >= 3, verb == "submodule" && len(operands) >= 2 && operands[0].Text == "add", verb == "clone" && len(operands) > 0:
		address := operands[map[string]int{"remote": 2, "submodule": 1}[verb]]
		if addresses = append(addresses, address.Text); address.Unknown {
			found = append(found, unknownRepository)
		}
	case useRemotes.Has(verb) && len(operands) > 0 && operands[0].Unknown, useRemotes.Has(verb) && a.Dir == "":
		found = append(found, unknownRepository)
	case useRemotes.Has(verb):
		dir := a.Dir
		for _, into := range c.Before(0).Values("-C") {
			dir = under(dir, into)
		}
		configured := checkout.Remotes(dir)
		if len(operands) > 0 {
			addresses = append(append(addresses, operands[0].Text), configured[operands[0].Text]...)
			break
		}
		for _, urls := range configured {
			addresses = append(addresses, urls...)
		}
	}
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		found = append(found, foreign(repositoryAt(address), remotes)...)
	}
	return found
}

func under(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return dir + "/" + name
}

// forge reads a command of GitHub's or GitLab's CLI. Without a repository, each acts on the checkout's own.
func forge(c programs.Command, a *action.Action, remotes func() []string) (found []Reach) {
	options, operands := c.Before(len(c.Argv)), c.Operands(0)
	setting := func(option string, variables ...string) []string {
		values := options.Values(option)
		for _, variable := range a.Env {
			if name, value, _ := strings.Cut(variable, "="); slices.Contains(variables, name) {
				values = append(values, value)
			}
		}
		return values
	}
	host := cmp.Or(append(setting("--hostname", "GH_HOST", "GITLAB_HOST"), map[string]string{"gh": "github.com", "glab": "gitlab.com"}[c.Name])...)
	// A remote may go by an alias from ssh's settings, so OWNER/NAME is the project's on any host.
	add := func(name string) {
		name = strings.ToLower(strings.TrimSuffix(name, ".git"))
		switch parts := strings.Split(name, "/"); {
		case repositoryAt(name) != "":
			found = append(found, foreign(repositoryAt(name), remotes)...)
		case len(parts) > 2 && strings.Contains(parts[0], "."):
			found = append(found, foreign(name, remotes)...)
		case !slices.ContainsFunc(remotes(), func(remote string) bool { return strings.HasSuffix(remote, "/"+name) }):
			found = append(found, foreign(host+"/"+name, remotes)...)
		}
	}
	for _, name := range setting("--repo", "GH_REPO") {
		if name == "" || slices.ContainsFunc(c.Argv, func(word action.Word) bool { return word.Unknown && strings.HasSuffix(word.Text, name) }) {
			found = append(found, unknownRepository)
		} else {
			add(name)
		}
	}
	switch {
	case c.Is("gh/gist glab/snippet") != nil:
		found = append(found, Of(Service, c.Name+" "+operands[0].Text, "Bash", c.Name+" "+operands[0].Text+":*"))
	case c.Is("gh/repo/create gh/repo/fork glab/repo/create glab/repo/fork") != nil:
		command := c.Name + " repo " + operands[1].Text
		found = append(found, Of(Publish, command, "Bash", command+":*"))
	case c.Is("gh/repo/clone/* gh/repo/view/* gh/repo/set-default/* gh/repo/sync/* glab/repo/clone/*") != nil && !operands[2].Unknown && strings.Contains(operands[2].Text, "/"):
		add(operands[2].Text)
	case c.Is("gh/api/* glab/api/*") != nil:
		changes := slices.ContainsFunc(options.Values("--method"), func(method string) bool { return !strings.EqualFold(method, "GET") })
		endpoint := strings.Split(strings.Trim(strings.TrimPrefix(operands[1].Text, "https://api.github.com"), "/"), "/")
		switch named := len(endpoint) > 3 || len(endpoint) == 3 && !operands[1].Unknown; {
		case endpoint[0] == "repos" && named && !slices.Contains(endpoint, ".."):
			if name, _, _ := strings.Cut(endpoint[1]+"/"+endpoint[2], "?"); name != "{owner}/{repo}" && name != ":owner/:repo" {
				add(name)
			}
		case changes && endpoint[0] != "graphql" && !strings.HasPrefix(strings.Join(endpoint, "/"), "projects/:"):
			found = append(found, Reach{Kind: Repository, Target: "the API's " + cmp.Or(operands[1].Text, "address")})
		}
	}
	for _, operand := range operands[:min(3, len(operands))] { // as in `gh pr view URL`
		if parts := strings.Split(repositoryAt(operand.Text), "/"); strings.HasPrefix(operand.Text, "http") && len(parts) > 2 && operands[0].Text != "api" {
			found = append(found, foreign(strings.Join(parts[:3], "/"), remotes)...)
		}
	}
	if host != "github.com" && host != "gitlab.com" && !slices.ContainsFunc(remotes(), func(remote string) bool { return strings.HasPrefix(remote, host+"/") }) {
		found = append(found, hostIn(action.Word{Text: host}))
	}
	return found
}
