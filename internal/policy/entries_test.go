package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/manifest"
)

// reachingCommands each reach out of the project, to whatever stands for %s.
var reachingCommands = []string{
	"cat ~/%s", "cat ~/Documents/%s/a", "touch ~/%s", "rm -r ~/Documents/%s", "curl -g https://%s/a", "ssh %s", "psql -h %s", "npm install %s", "npx %s", "pip install %s",
	"git clone https://example.com/%s", "git push example.com:%s", "gh repo clone them/%s", "gh api repos/them/%s/issues", "gh --hostname %s api user",
	"kubectl get secret%s", "aws %s delete-all", "printenv %s_TOKEN",
}

func reachOf(g guard, command string) []reach.Reach {
	call := policy.Call{Tool: "Bash", Params: map[string]any{"command": command}}
	if decision := g.Decide(&call); decision.Effect == policy.Ask {
		return decision.Reach
	}
	return nil
}

func TestAnOfferedEntryGrantsItsReachAndNoOther(t *testing.T) {
	p := newProject(t)
	g, random := p.with(), rand.New(rand.NewPCG(17, 1))
	pieces := []string{"a", "b", "a", "b", ".", "-", "*", "**", "/*", ":*", "/**", "?", "[a-z]", "{a,b}", ", ", ")", "(", " ", ";id", "|", "'", `"`, `\`, "$HOME", "#", "@", "%2e", "\u202e", "\n"}
	granted := 0
	for range 1200 {
		text := ""
		for range 1 + random.IntN(3) {
			text += pieces[random.IntN(len(pieces))]
		}
		command := fmt.Sprintf(reachingCommands[random.IntN(len(reachingCommands))], policy.Quote(text))
		for _, x := range reachOf(g, command) {
			if x.Entry == "" || x.Protected() || x.Target == "every environment variable" {
				continue
			}
			entry, err := manifest.ParseEntry(x.Entry)
			require.NoError(t, err, command)
			own := map[string]string{"Read": "/**", "Write": "/**", "Bash": ":*"}[entry.Tool]
			if strings.HasPrefix(entry.Scope, "https://") {
				own = "/*"
			}
			require.False(t, strings.ContainsAny(strings.TrimSuffix(entry.Scope, own), `*?[{,$\`), "%s offers %s", command, x.Entry)
			require.NotContains(t, x.Allows(), "\n")

			rules, err := p.policy.Compile(policy.Skill{Declaration: &manifest.Declaration{AllowedTools: []string{manifest.Project, x.Entry}}})
			require.NoError(t, err, command)
			after := guard{world: p.world, Rules: rules}
			require.NotContains(t, reachOf(after, command), x, "%s offers %s", command, x.Entry)
			granted++

			// What is left is asked about still, unless the question said that a yes allows it.
			other := fmt.Sprintf(reachingCommands[random.IntN(len(reachingCommands))], "zebra")
			for _, y := range reachOf(g, other) {
				said := x.Allows()[strings.LastIndexByte(x.Allows(), ' ')+1:]
				require.True(t, strings.HasPrefix(y.Target, said) || slices.Contains(reachOf(after, other), y), "%s grants %s", x.Entry, other)
			}
		}
	}
	assert.Greater(t, granted, 150)
}

func TestWideningMissesNoReach(t *testing.T) {
	p := newProject(t)
	entries := strings.Split("Bash; Bash(git:*); Bash(git push --force:*); Bash(npm:*); Bash(npm install:*); Bash(npm install a:*); Bash(sudo:*); Bash(cat:*); *; "+
		"Package; Package(a); Package(a*); Env(*); Env(TOKEN); Env(T*); WebFetch; WebFetch(domain:example.com); Read; Read(~/Documents/**); Write; NotebookEdit; tool", "; ")
	calls := []string{"Bash sudo id", "Bash git push --force origin", "Bash npm install a", "Bash npm install a ab", "Bash npx ab", "Bash echo $TOKEN", "Bash env", "Bash ssh example.com",
		"Bash git clone https://example.com/a", "Bash cat ~/Documents/tax.pdf", "Bash cat src/a.txt", "Bash make", "Read src/a.txt", "NotebookEdit ~/Documents/a", "tool"}
	random := rand.New(rand.NewPCG(17, 2))
	pick := func() string {
		switch n := random.IntN(12); {
		case n < 4:
			return "Project"
		case n < 6:
			return "!" + entries[random.IntN(len(entries))]
		}
		return entries[random.IntN(len(entries))]
	}
	narrower := 0
	for range 800 {
		list := []string{pick(), pick(), pick(), pick()}
		random.Shuffle(3, func(i, j int) { list[i], list[j] = list[j], list[i] })
		old, next := declaration(strings.Join(list[:3], "; ")), declaration(strings.Join(list[random.IntN(2):2+random.IntN(3)], "; "))
		if len(policy.Widening(old, next)) > 0 {
			continue
		}
		narrower++
		was, err := p.policy.Compile(policy.Skill{Declaration: old})
		require.NoError(t, err)
		is, err := p.policy.Compile(policy.Skill{Declaration: next})
		require.NoError(t, err)
		for _, text := range calls {
			call := guard{world: p.world, Rules: was}.call(text)
			require.LessOrEqual(t, is.Decide(&call).Effect, was.Decide(&call).Effect, "%s, from %v to %v", text, old, next)
		}
	}
	assert.Greater(t, narrower, 150)
	assert.Equal(t, []string{"grants Bash(git push --force:*)"}, policy.Widening(declaration("Project; Bash(git:*)"), declaration("Project; Bash(git push --force:*)")))
	assert.Empty(t, policy.Widening(declaration("Project; Bash(git:*)"), declaration("Project; Bash(git log:*)")))
}
