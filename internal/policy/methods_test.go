package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

// inDoubt are calls to https://a.test/v1/x whose method cannot be told.
var inDoubt = []string{
	`WebFetch {"url": "https://a.test/v1/x", "body": "a"}`, `WebFetch {"url": "https://a.test/v1/x", "method": 1}`,
	`WebFetch {"url": "https://a.test/v1/x", "method": "GET", "Method": "POST"}`, "WebFetch https://a.test/v1/x?_method=POST",
	`WebFetch {"url": "https://a.test/v1/x", "headers": {"X-HTTP-Method-Override": "POST"}}`,
	"browser https://a.test/v1/x", "send https://a.test/v1/x", "Bash curl --next https://a.test/v1/x",
}

const (
	mapsSend      = "tools: {send: {kind: net.http, params: [url]}}"
	allowsTheRest = "defaults: {effect: allow}\n"
)

func TestAGrantOfAMethodNeedsItToBeKnown(t *testing.T) {
	newWorld(t).under("Bash(curl:*); browser; WebFetch(GET https://a.test/v1/*); WebFetch(PUT b.test, POST c.test)", mapsSend).
		allows("WebFetch https://a.test/v1/x", "WebFetch HEAD https://a.test/v1/x", "Bash curl -s https://a.test/v1/x", "WebFetch POST https://c.test",
			`web_fetch {"url": "https://b.test", "method": "put", "body": "a"}`).
		denies("WebFetch POST https://a.test/v1/x", "Bash curl -d a https://a.test/v1/x", "Bash curl https://a.test/v2", "WebFetch PUT https://c.test").
		denies(inDoubt...)
}

func TestABlockOnAMethodTakesWhatIsInDoubt(t *testing.T) {
	w := newWorld(t)
	for _, g := range []guard{
		w.under("Bash; browser; WebFetch; !WebFetch(PUT a.test/v1/x, POST a.test/v1/x)", mapsSend),
		w.under("", mapsSend+"\n"+allowsTheRest+rules(`id: a, effect: deny, action: "*", resource: "POST https://a.test/*", examples: {match: "POST https://a.test/x", not_match: "https://a.test/x"}`)),
	} {
		g.allows("WebFetch https://a.test/v1/x", "Bash curl https://a.test/v1/x").denies("Bash wget --post-data a https://a.test/v1/x").denies(inDoubt...)
	}
}

func TestACommandIsNoMethod(t *testing.T) {
	newWorld(t).under("", allowsTheRest+rules(`id: a, effect: deny, action: "*", resource: ["head *", "PATCH *"]`)).
		allows("WebFetch HEAD https://a.test", "browser https://a.test").denies("Bash head keep")
}

func TestMethodsOfProgramsThatReach(t *testing.T) {
	g := newProject(t).with("WebFetch(GET https://a.test/v1/*)", "WebFetch(GET https://api.github.com/repos/acme/*)", "WebFetch(POST https://github.com/them/x/*)")
	g.allows("Bash https GET a.test/v1/x", "Bash http GET https://a.test/v1/x", "Bash gh api repos/acme/x/issues", "Bash gh api repos/them/x/issues -f a=b")
	for _, command := range []string{"http GET a.test/v1/x", "https POST a.test/v1/x", "https GET a.test/v2", "ssh a.test", "gh api repos/acme/x/issues -f a=b",
		"gh api repos/other/x", "gh api repos/acme/../other/x -X PUT", "GH_HOST=b.test gh api repos/acme/x", "gh api -X DELETE repos/them/x/y", "git push https://github.com/them/x"} {
		assert.NotEmpty(t, reachOf(g, command), command)
	}
}

func TestAMethodInTheWrongPlaceIsAnError(t *testing.T) {
	for _, entries := range []string{"WebFetch(GET)", "!WebFetch(PUT, POST a.test)", "WebFetch(get, post a.test)", "WebFetch(GET a.test/*, b.test)", "hosts=GET a.test", "hosts=get a.test"} {
		assert.ErrorContains(t, policy.Validate("a", declaration(entries)), "GET https://example.com/*", entries)
	}
	_, err := newWorld(t).load(rules(`id: a, effect: deny, action: net.http, resource: "PUT, POST a.test"`))
	assert.ErrorContains(t, err, "one method before each URL")
}

func TestAScopeWithAMethodIsNotWidened(t *testing.T) {
	p, err := newWorld(t).load("")
	require.NoError(t, err)
	for pair, want := range map[[2]string]bool{
		{"GET https://a.test/x", "GET https://a.test/*"}: true, {"GET https://a.test/x/*", "GET https://a.test/*"}: true, {"PUT https://a.test/x", "https://a.test/*"}: true,
		{"https://a.test/x", "GET https://a.test/*"}: false, {"https://a.test/x", "GET https://a.test/x"}: false, {"PUT https://a.test/x", "GET https://a.test/x"}: false,
	} {
		assert.Equal(t, want, p.Narrows(new(p.Request("WebFetch", pair[0])), pair[1]), pair)
	}
}

func TestCodeMayBeUsingAnyGrantedMethod(t *testing.T) {
	g := newWorld(t).under("WebFetch(POST a.test)", "")
	steps := g.ExplainActions("WebFetch", []action.Action{
		{Kind: action.Net, Target: "https://a.test"}, {Kind: action.Net, Target: "https://b.test"},
		{Kind: action.Net, Target: "https://a.test", Request: &action.Request{Method: "PUT"}},
	})
	for i, want := range []policy.Effect{policy.Allow, policy.Deny, policy.Deny} {
		assert.Equal(t, want, steps[i].Manifest.Effect, i)
	}
}

func TestAQuestionNamesTheMethod(t *testing.T) {
	assert.Equal(t, "connect to a.test (GET only)", policy.ReachOfEntry("WebFetch(get domain:a.test)").What())
	assert.True(t, policy.ReachOfEntry("WebFetch(GET localhost:3000)").Protected())
}

func TestTheSandboxJudgesTheMethodOfAScriptsURL(t *testing.T) {
	p := newProject(t).policy
	rules, err := p.Compile(declaring("Project; WebFetch(GET https://a.test/v1/*); WebFetch(b.test); !WebFetch(POST b.test); !WebFetch(c.test)"))
	require.NoError(t, err)
	for command, want := range map[string][2]policy.Effect{
		"./fetch.py https://a.test/v1/x": {policy.Ask, policy.Allow},
		"./fetch.py https://a.test/v2":   {policy.Ask, policy.Ask},
		"./fetch.py https://b.test/x":    {policy.Deny, policy.Allow},
		"./fetch.py https://c.test/x":    {policy.Deny, policy.Deny},
		"./fetch.py http://localhost/x":  {policy.Deny, policy.Deny},
		"curl -d a https://a.test/v1/x":  {policy.Ask, policy.Ask},
	} {
		call := p.Request("Bash", command)
		assert.Equal(t, want, [2]policy.Effect{rules.Decide(&call).Effect, rules.Decide(policy.InSandbox(&call)).Effect}, command)
	}
}
