package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// gitConfig is a repository's configuration, as far as it matters here.
type gitConfig struct {
	// other are the lines that are not known to be harmless, each after its section's.
	other []string
	// urls are the remotes' addresses, defined their names, and tracked the names that branches use.
	urls, defined, tracked []string
}

// readGitConfig knows only the lines that git itself writes. Any other could mean anything.
func readGitConfig(text string) (c gitConfig) {
	header := regexp.MustCompile(`^\[(\w+)(?: "([^"\\\n]+)")?\]\n$`)
	setting := regexp.MustCompile(`^\t(\w+) = ([^\\\n\x00]*)\n$`)
	harmless := regexp.MustCompile(`(?i)^(?:user\.(?:name|email)|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|fetch\.prune|extensions\.(?:objectformat|refstorage)|` +
		`core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|autocrlf|eol|safecrlf|quotepath|sparsecheckout|sparsecheckoutcone)|` +
		`(?:commit|tag)\.gpgsign|(?:gc|maintenance)\.auto|(?:advice|color)\.\w+|init\.defaultbranch|merge\.(?:ff|conflictstyle)|rebase\.auto(?:stash|squash)|` +
		`remote\.(?:url|fetch|tagopt|prune|promisor|partialclonefilter)|branch\.(?:remote|merge|rebase))$`)
	var section string
	for _, line := range regexp.MustCompile(`(?s)(?:\\\r\n|\\.|[^\n])*\n?`).FindAllString(text, -1) { // a backslash joins two lines
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			section = line
		}
		in, parts := header.FindStringSubmatch(section), setting.FindStringSubmatch(line)
		switch {
		case line == "", in != nil && line == section:
		case in == nil || parts == nil || !harmless.MatchString(in[1]+"."+parts[1]):
			c.other = append(c.other, section+line)
		case strings.EqualFold(parts[1], "url"):
			c.urls, c.defined = append(c.urls, parts[2]), append(c.defined, in[2])
		case strings.EqualFold(parts[1], "remote"):
			c.tracked = append(c.tracked, parts[2])
		}
	}
	return c
}

// harmlessEdit reports whether a change to a configuration can make git run nothing new.
// Git takes the name of a remote that is not defined for a folder's, so none may go.
func harmlessEdit(before, after string, allowed func(remote string) bool) bool {
	old, now := readGitConfig(before), readGitConfig(after)
	lacking := func(in ...[]string) func(string) bool {
		return func(name string) bool { return !slices.Contains(slices.Concat(in...), name) }
	}
	// Git ignores a remote whose name starts with a slash, and drops a value's comment and outer spaces.
	isPlain := regexp.MustCompile(`^[\pL\pN_][\pL\pN_./@+-]*$`).MatchString
	usable := slices.DeleteFunc(slices.Clone(now.defined), func(name string) bool { return !isPlain(name) })
	return slices.Equal(old.other, now.other) &&
		!slices.ContainsFunc(now.urls, func(url string) bool { return lacking(old.urls)(url) && (url == "" || !allowed(url)) }) &&
		!slices.ContainsFunc(old.defined, lacking(now.defined)) && !slices.ContainsFunc(now.tracked, lacking(usable, old.tracked, []string{"."}))
}

// reachable reports whether a remote is on a host that the command may reach itself.
// A folder is not, since git would run its hooks.
func reachable(rules *policy.Confinement, remote string) bool {
	const host = `(\w[\w.-]*(?::\d+)?)`
	parts := regexp.MustCompile(`^(?:https?://` + host + `/|ssh://\w+@` + host + `/|\w+@(\w[\w.-]*):)[\w/~][\w./~-]*$`).FindStringSubmatch(remote)
	if parts == nil {
		return false
	}
	url, err := hosts.Parse("https://" + strings.Join(parts[1:], ""))
	url.Partial = true
	return err == nil && rules.Host(url) == nil
}

// runsNoHooks reports whether a push to a remote runs nothing that the command could have written.
// A bare repository's hooks are not protected by name, as those in a folder .git are.
func (a *access) runsNoHooks(remote string) bool {
	if regexp.MustCompile(`^(?:(?:https?|ssh|git)://[^\s";#]+|(?:[\w.-]+@)?\w[\w.-]*:/?[\w~][\w./~-]*)$`).MatchString(remote) {
		return true
	}
	remote = strings.TrimPrefix(remote, "file://")
	dir, err := filepath.EvalSymlinks(remote)
	if err != nil || !path.IsAbs(remote) || strings.ContainsAny(remote, `";#%`) || strings.TrimSpace(remote) != remote {
		return false // git may take it for another folder
	} else if !a.write(supervisor.File{Path: dir + "/hooks/update"}).granted() {
		return true
	}
	_, notBare := os.Lstat(dir + "/HEAD")
	_, noTwin := os.Lstat(remote + ".git")
	return os.IsNotExist(notBare) && os.IsNotExist(noTwin) && !a.write(supervisor.File{Path: dir + "/.git/hooks/update"}).granted()
}
