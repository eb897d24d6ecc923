package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

const (
	// useRemotes are git's commands whose first operand is a remote, and takeURLs all that may be given a URL.
	useRemotes programs.Set = "git/push git/pull git/fetch git/ls-remote git/send-pack git/fetch-pack"
	takeURLs                = useRemotes + " git/clone git/remote* git/submodule git/subtree git/config git/archive git/request-pull git/lfs git/svn git/http-*"
	// endInAddress are those whose last word here is a repository's address, in any form.
	endInAddress programs.Set = "git/clone/* git/submodule/add/* git/remote/add/*/* git/remote/set-url/*/* git/config/remote.*url/*"
)

func gitOptions(c programs.Command, a *action.Action) *programs.Options {
	return programs.OptionsOf(&action.Action{Argv: c.Argv, Implied: a.Implied})
}

// forcedPush returns the reach of a push with one of some options.
func forcedPush(c programs.Command, a *action.Action, forcing ...string) []Reach {
	if c.Is("git/push") == nil {
		return nil
	}
	options := gitOptions(c, a)
	if i := slices.IndexFunc(forcing, options.Given); i >= 0 && !isDryRun(c, options) {
		return []Reach{ofCommand(ForcedPush, "git push "+forcing[i])}
	}
	return nil
}

// deletingPush returns the reach of a push that deletes a branch or a tag, in any spelling.
func deletingPush(c programs.Command, a *action.Action) []Reach {
	if c.Is("git/push") == nil {
		return nil
	}
	if options := gitOptions(c, a); options.Given("--delete") && !isDryRun(c, options) {
		return []Reach{ofCommand(Publish, "git push --delete")}
	}
	return nil
}

// git returns the repositories that a command of git's would use, but for the project's own.
func (p *Project) git(c programs.Command, a *action.Action, remotes func() []string) (found []Reach) {
	if c.Is(takeURLs) == nil {
		return nil
	}
	options, operands := gitOptions(c, a), c.Operands(1)
	var addresses []action.Word
	for _, word := range options.Operands {
		addresses = append(addresses, addressInArgument(word))
	}
	if words := c.Is(endInAddress); words != nil {
		addresses = append(addresses, operands[len(words)-3])
	}
	if c.Is(useRemotes) != nil {
		named := append(operands[:min(1, len(operands))], c.Words(options.Values("--repo"))...)
		addresses = append(addresses, named...)
		for name, urls := range checkout.Remotes(p.gitFolder(c, a.Dir)) {
			if len(named) > 0 && !slices.Contains(named, action.Word{Text: name}) {
				continue
			}
			for _, url := range urls {
				addresses = append(addresses, action.Word{Text: url})
			}
		}
	}
	for _, address := range addresses {
		if address.Unknown {
			found = append(found, unknownRepository)
		} else {
			found = append(found, foreign(repositoryAt(address.Text), remotes)...)
		}
	}
	slices.SortFunc(found, func(a, b Reach) int { return cmp.Compare(a.Target, b.Target) })
	return slices.Compact(found)
}

// addressInArgument returns the URL that an argument is, or the address in a setting that names
// a remote or sends one's traffic elsewhere: remote.NAME.url, url.BASE.insteadOf, http.proxy.
func addressInArgument(word action.Word) action.Word {
	key, value, isSetting := strings.Cut(word.Text, "=")
	switch lower := strings.ToLower(key); {
	case strings.HasPrefix(lower, "url.") && strings.HasSuffix(lower, "insteadof"):
		return action.Word{Text: strings.TrimSuffix(key[len("url."):], path.Ext(key))}
	case isSetting && strings.HasPrefix(lower, "remote.") && strings.HasSuffix(lower, "url"):
		word.Text = value
	case strings.Contains(key, "://"), strings.HasPrefix(key, "git@"): // a refspec has a colon too
	case strings.Contains(value, "://"):
		word.Text = value
	default:
		return action.Word{}
	}
	return word
}

// gitFolder returns the one in which git works. One that is known only at run time is taken for the workspace.
func (p *Project) gitFolder(c programs.Command, dir string) string {
	dir = cmp.Or(dir, p.Folders[0])
	for _, into := range c.Before(0).Values("-C") {
		if !path.IsAbs(into) {
			into = dir + "/" + into
		}
		dir = into
	}
	return dir
}
