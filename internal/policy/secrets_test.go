package policy_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
)

const (
	aSecret = "Secret(A for a.test)"
	aRule   = "WebFetch(GET https://a.test/v1/*)"
)

func declaring(entries string) policy.Skill { return policy.Skill{Declaration: declaration(entries)} }

func confineSkills(t *testing.T, p *policy.Policy, skills ...policy.Skill) *policy.Confinement {
	var all []*policy.Rules
	for _, skill := range skills {
		rules, err := p.Compile(skill)
		require.NoError(t, err)
		all = append(all, rules)
	}
	c, err := policy.Confine(policy.Call{}, all...)
	require.NoError(t, err)
	return c
}

// sendsSecret reports whether confined code can send $A with a request, which is a method and a URL.
func sendsSecret(t *testing.T, c *policy.Confinement, request string) bool {
	method, text := hosts.CutMethod(request)
	url, err := hosts.Parse(text)
	require.NoError(t, err)
	url.Method = method
	return c.Host(url) == nil && slices.ContainsFunc(c.Secrets(), func(b secret.Binding) bool { return b.Name == "A" && b.Serves(url) })
}

func TestWhoGetsASecret(t *testing.T) {
	p := newProject(t).policy
	gets := func(skills ...policy.Skill) bool {
		return sendsSecret(t, confineSkills(t, p, skills...), "GET https://a.test/v1/x")
	}
	for _, block := range []string{"Secret", "Secret(*)", "Secret(A)", "Secret($A FOR a.test)", "Secret(* for *.test)", "Env(A)", "Env(*)", "WebFetch(GET a.test)"} {
		assert.False(t, gets(declaring("Project; "+aSecret+"; !"+block)), block)
		assert.False(t, gets(declaring(aSecret), declaring("Project; !"+block)), "another skill blocks %s", block)
	}
	for _, other := range []string{"Project", "Read", aRule, "!Secret(B)", "!Secret(A for b.test)", "!WebFetch(POST a.test)"} {
		assert.True(t, gets(declaring(aSecret+"; "+other)), other)
	}
	for agreed, want := range map[string]bool{"Project": false, "WebFetch; Env(A)": false, "WebFetch; Secret(A for a.test:8)": false, "Secret(A for A.test)": true} {
		assert.Equal(t, want, gets(policy.Skill{Declaration: declaration(aSecret), Agreed: declaration(agreed)}), agreed)
	}
	assert.False(t, gets(policy.Skill{Declaration: declaration("Project"), Trusted: true}))
	assert.Empty(t, confineSkills(t, p, declaring("Secret(CLAWGUARD_PRIVATE_KEY for a.test)")).Secrets())
	assert.Equal(t, policy.Ungranted, confineSkills(t, p, declaring(aSecret)).Variable("A"))
}

func TestOnlyItsOwnGrantsLiftTheLimitOnASkillsSecret(t *testing.T) {
	const whole, other = "WebFetch(domain:a.test)", "WebFetch(POST https://a.test/v2/*)"
	both := confineSkills(t, newProject(t).policy, declaring("Project; "+aSecret+"; "+aRule), declaring("Project; "+whole))
	assert.True(t, sendsSecret(t, both, "GET https://a.test/v1/x"))
	assert.False(t, sendsSecret(t, both, "POST https://a.test/v1/x"))

	project := []string{whole, "WebFetch", "WebFetch(domain:*.test)", other, "WebFetch(domain:b.test)", "mcp__linear"}
	assert.Equal(t, project[3:], policy.KeepingLimits([]string{aSecret, aRule}, project))
	assert.Equal(t, project, policy.KeepingLimits([]string{aSecret}, project))
	assert.Equal(t, project, policy.KeepingLimits([]string{aRule}, project))
}

func TestWhereASecretMayGo(t *testing.T) {
	w := newWorld(t)
	requests := []string{"GET https://a.test/v1/x", "POST https://a.test/v1/x", "GET https://a.test/v2", "GET http://a.test/v1/x", "GET https://b.a.test/v1/x"}
	for _, c := range []struct {
		entries, operator string
		sent              []int
	}{
		{aSecret, "", []int{0, 1, 2}},
		{aSecret + "; " + aRule, "", []int{0}},
		{aSecret + "; WebFetch(GET *.a.test)", "", []int{0, 1, 2}},
		{aSecret + "; WebFetch(GET *)", "", []int{0, 2}},
		{aSecret, rules(`id: a, effect: deny, action: net.http, resource: "POST a.test"`), []int{0, 2}},
		{aSecret, "defaults: {effect: deny}\ngrants: [Project]", nil},
		{"WebFetch", "defaults: {effect: deny}\ngrants: [Project, '" + aSecret + "']", nil},
	} {
		p, err := w.load(c.operator)
		require.NoError(t, err)
		confined := confineSkills(t, p, declaring("Project; "+c.entries))
		for i, request := range requests {
			assert.Equal(t, slices.Contains(c.sent, i), sendsSecret(t, confined, request), "%s under %s and %q", request, c.entries, c.operator)
		}
	}
}

func TestAYesToOneRequestDoesNotOpenASecretsHost(t *testing.T) {
	g := newProject(t).with(aSecret, aRule)
	for command, want := range map[string]reach.Span{"curl -d a https://a.test/v1/x": reach.Once, "https PUT a.test": reach.Once, "curl https://b.test": reach.ForProject} {
		if found := reachOf(g, command); assert.Len(t, found, 1, command) {
			assert.Equal(t, want, found[0].Span(), command)
		}
	}
}

func TestNoAdviceOffersAllOfAHostThatLimitsASecret(t *testing.T) {
	p := newProject(t)
	skill := declaring("Read; " + aSecret + "; " + aRule)
	skill.Dir = t.TempDir()
	rules, err := p.policy.Compile(skill)
	require.NoError(t, err)
	confined := confineSkills(t, p.policy, skill)
	for request, want := range map[string]string{
		"POST https://a.test/v2/x?key=1": "WebFetch(POST https://a.test/v2/x)",
		"GET https://a.test:8/v2":        "WebFetch(GET https://a.test:8/v2)",
		"POST https://a.test":            "WebFetch(METHOD https://a.test/PATH)",
		"GET https://a.test/v2/*":        "WebFetch(METHOD https://a.test/PATH)",
	} {
		call := p.policy.Request("WebFetch", request)
		assert.Equal(t, want, rules.GrantForRequest(&call, "a.test"))
		assert.NotContains(t, rules.Decide(&call).Message(), "domain:")

		method, text := hosts.CutMethod(request)
		url, err := hosts.Parse(text)
		require.NoError(t, err)
		url.Method = method
		assert.Contains(t, confined.RefuseRequest(url, confined.Host(url)).Why, want)
		url.Method, url.Partial = "", true
		assert.Contains(t, confined.RefuseHost(url, confined.Host(url)).Why, "WebFetch(METHOD "+url.Origin()+"/PATH)")
	}
	assert.Empty(t, rules.GrantForRequest(new(p.policy.Request("WebFetch", "https://b.test/x")), "b.test"))
}

func TestWideningOfSecrets(t *testing.T) {
	for _, c := range [][3]string{
		{aSecret, "Secret($A for https://A.test)", ""}, {aSecret, "Secret(A for a.test:8)", ""}, {aSecret, aSecret + "; " + aRule, ""},
		{"Secret(A for a.test:8)", aSecret, "grants " + aSecret}, {aSecret + "; " + aRule, aSecret, "grants " + aSecret},
		{"WebFetch; Secret(A for b.test)", "WebFetch; " + aSecret, "grants " + aSecret},
		{"a; !Secret(A for a.test)", "a; !Secret(A)", ""}, {"a; !Secret(A)", "a; !Secret(A for a.test)", "no longer blocks Secret(A)"},
	} {
		assert.Equal(t, c[2], strings.Join(policy.Widening(declaration(c[0]), declaration(c[1])), ", "), "%s to %s", c[0], c[1])
	}
}

func TestNeitherANarrowerVersionNorTakingBackSendsASecretFurther(t *testing.T) {
	p, random := newProject(t).policy, rand.New(rand.NewPCG(21, 1))
	grants := []string{aSecret, aSecret, "Secret(A for a.test:8)", "Secret(A for b.test)", aRule, "WebFetch(POST a.test)", "WebFetch(a.test:8/v1/*)", "WebFetch(GET *)", "WebFetch(domain:a.test)", "Env(A)"}
	entries := append([]string{"!Secret(A)", "!Secret(* for b.test)", "!Env(A)", "!WebFetch(POST *)"}, grants...)
	pick := func(from []string) (list []string) {
		for range 4 {
			list = append(list, from[random.IntN(len(from))])
		}
		return list
	}
	sent := 0
	check := func(old, next []string) {
		confine := func(list []string) *policy.Confinement {
			return confineSkills(t, p, declaring(strings.Join(append([]string{"Project"}, list...), "; ")))
		}
		was, is := confine(old), confine(next)
		for _, request := range []string{"GET https://a.test/v1/x", "POST https://a.test/v2", "PUT https://a.test:8/v2", "PUT https://b.test", "https://a.test/v1/x"} {
			if sendsSecret(t, is, request) {
				sent++
				require.True(t, sendsSecret(t, was, request), "%s, from %v to %v", request, old, next)
			}
		}
	}
	for range 200 {
		list := pick(entries)
		if old, next := list[:3], list[random.IntN(2):2+random.IntN(3)]; policy.Widening(declaration(strings.Join(old, "; ")), declaration(strings.Join(next, "; "))) == nil {
			check(old, next)
		}
		list = pick(grants)
		check(list, policy.Without(list, list[:1]))
	}
	assert.Greater(t, sent, 200)
}

func TestTakingBackOneOfAKeysHostsLeavesNoBareGrant(t *testing.T) {
	grants := policy.ReachIn(declaration("Project; WebFetch; hosts=a.test b.test"))
	assert.Equal(t, []string{"WebFetch(domain:b.test)"}, policy.Without(grants, []string{"WebFetch(domain:a.test)"}))
}

func TestAStoredManifestKeepsWhatItsEntriesMeant(t *testing.T) {
	p := newProject(t)
	for _, entry := range []string{"Secret", "Secret(x)", "WebFetch(GET)", "hosts=GET a.test", "!Secret(a/b c)"} {
		skill := declaring("Read; " + entry)
		require.Error(t, policy.Validate("a", skill.Declaration), entry)
		_, err := p.policy.Compile(skill)
		require.Error(t, err, entry)
		skill.Stored = true
		assert.Empty(t, confineSkills(t, p.policy, skill).Secrets(), entry)
		assert.Empty(t, policy.Widening(skill.Declaration, skill.Declaration), entry)
	}
	rules, err := p.policy.Compile(policy.Skill{Declaration: declaration("Secret"), Stored: true})
	require.NoError(t, err)
	assert.Equal(t, policy.Allow, rules.Decide(&policy.Call{Tool: "Secret"}).Effect)
	p.with("!Secret").denies("Secret")
}

func TestVoidLimits(t *testing.T) {
	for entries, want := range map[string]string{
		aSecret + "; Env(A)": aSecret + " hides nothing", aSecret + "; env=*": aSecret + " hides nothing",
		aRule + "; WebFetch(domain:a.test)": aRule + " limits nothing, as WebFetch(domain:a.test)", "WebFetch(a.test/x); WebFetch": "limits nothing, as WebFetch grants",
	} {
		if found := policy.VoidLimits(declaration(entries)); assert.Len(t, found, 1, entries) {
			assert.Contains(t, found[0], want)
		}
	}
	assert.Empty(t, policy.VoidLimits(declaration(aSecret+"; "+aRule+"; Env(B); WebFetch; hosts=b.test; !WebFetch(POST b.test)")))
}
