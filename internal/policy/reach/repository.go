package reach

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/hosts"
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
	if !hidesHost(host) { // else it stays whole, and so is no remote's
		host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	}
	if host == "" || scheme == "file" {
		return ""
	}
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}

// InRemotes reports whether a URL is a page of one of the repositories, or its part of GitHub's API or raw files.
func InRemotes(url hosts.URL, remotes []string) bool {
	page := strings.ToLower(url.Host + url.Path)
	if !url.Partial {
		page += "/"
	}
	for _, other := range []string{"api.github.com/repos/", "raw.githubusercontent.com/"} {
		if rest, ok := strings.CutPrefix(page, other); ok {
			page = "github.com/" + rest
		}
	}
	page = strings.Replace(page, ".git/", "/", 1)
	return !strings.Contains(page, "..") && !strings.Contains(page, "%2e") &&
		slices.ContainsFunc(remotes, func(remote string) bool { return strings.HasPrefix(page, remote+"/") })
}

// foreign returns the reach of using a repository, unless it is one of the remotes.
func foreign(name string, remotes func() []string) []Reach {
	if name == "" || slices.Contains(remotes(), name) {
		return nil
	}
	x := Reach{Kind: Repository, Target: name}
	// Such characters would make the entry another URL's.
	if !strings.ContainsAny(name, "#%@ ") && !strings.Contains(name, "..") {
		x.Entry = Entry("WebFetch", "https://"+strings.TrimSuffix(name, "/"), "/*")
	}
	return []Reach{x}
}

var unknownRepository = Reach{Kind: Repository, Target: "a repository that is known only at run time"}
