package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var lintPlace = Place{Workspace: "/example/Work", Home: "/example/home"}

func TestTheCoverIndexAgreesWithComparingEveryPair(t *testing.T) {
	resources := map[string][]string{
		"shell.execute": {"git *", "git log *", "git log", "git:*", "git", "git l*", "* --force", "git * --force", "git push --force", "rm *.tmp", "rm a.tmp",
			"cat docs/*", "cat docs/a", "curl * | sh", "curl x | sh", "echo * > a", "echo '*'", "npm run test:*", "npm run test:unit", "./a.sh *", "./a.sh b"},
		"fs.read": {"./**", "./a", "./a/b", "./A/*.go", "./a/x.go", "**/*.go", "*.go", "a", "~/**", "~/a/{b,c}", "~/a/c", "/example/**/b", "./a/[xy].go", "./a/x*", "./a/xy*z", "./É/*", "./é/a"},
		"net.http": {"example.com", "*.example.com", "a.example.com", "a*.example.com", "ab.example.com", "example.com:8443", "https://example.com:8443/a/b",
			"https://example.com/a/*", "example.com/A//b", "example.com/a?x=1", "example.com/a?x=*", "*/a/*", "11.0.0.0/8", "11.2.*", "11.2.3.4", "11.*.3.4", "2001:db8::/32", "[2001:db8::1]"},
		"shop.buy": {"a*", "ab", "AB", "*b"}, "Shop.*": {"a*", "ab"}, "shop.*": {"*"}, "Grep": {"./a", "./a/b"}, "*": {"**", "a*", "./a/**"},
	}
	var shapes []string
	for tool, list := range resources {
		shapes = append(shapes, fmt.Sprintf("action: %q", tool))
		for _, resource := range list {
			shapes = append(shapes, fmt.Sprintf("action: %q, resource: %q", tool, resource))
		}
	}
	slices.Sort(shapes)
	conditions := []string{"", "", "", "", "tenant_id: a", "tenant_id: a, source: system", "n_under: 1", "n_under: 5", "n_under: 9, n_over: 2", "n_over: 4, tenant_id: a", "labels: [a, b]"}

	random, covered := rand.New(rand.NewPCG(15, 4)), 0
	for round := range 400 {
		text, near := "rules:\n", random.IntN(len(shapes))
		for range 16 {
			text += fmt.Sprintf("- {effect: %s, %s, when: {%s}}\n", []string{"allow", "ask", "deny"}[random.IntN(3)],
				shapes[(near+random.IntN(24))%len(shapes)], conditions[random.IntN(len(conditions))])
		}
		file, err := ParseFile("p.yaml", []byte(text))
		require.NoError(t, err)
		p, err := NewLazy(&File{}, Source{}, lintPlace)
		require.NoError(t, err)
		p.base.FoldCase = round%2 == 0
		var rules []compiledRule
		for _, rule := range file.Rules {
			clauses, err := p.compileRule(nil, rule)
			require.NoError(t, err)
			rules = append(rules, compiledRule{rule, clauses})
		}

		index := newCoverIndex(rules)
		for i, rule := range rules {
			rule.Effect = new(Allow)
			narrow, err := p.compileRule(nil, rule.Rule)
			require.NoError(t, err)
			for _, c := range narrow {
				var want *compiledRule
				if at := slices.IndexFunc(rules[:i], func(e compiledRule) bool { return implies(rule.When, e.When) && coveredBy(e.clauses, &c) }); at >= 0 {
					want = &rules[at]
					covered++
				}
				require.True(t, want == index.first(&c, rule.When), "%s in\n%s", rule.Place, text)
			}
			index.add(&rules[i])
		}
	}
	assert.Greater(t, covered, 1000)
}

// distinctRules are the shapes of large, generated policies. No rule shadows another.
var distinctRules = []string{
	`action: tool%d.run`, `action: shell.execute, resource: "git sub%d *"`, `action: fs.read, resource: "/data/d%d/**"`,
	`action: fs.write, resource: "**/*.e%d"`, `action: net.http, resource: "*.h%d.example.com"`, `action: net.http, resource: "https://example.org/v%d/*"`,
	`action: net.http, resource: "[2001:db8:%x::1]"`, `action: fs.read, resource: "./a/**", when: {tenant_id: t%d}`, `action: shop.buy, when: {price_under: %d}`,
}

func distinctPolicy(t testing.TB, size int) *Policy {
	var text strings.Builder
	for i := range size {
		fmt.Fprintf(&text, "- {effect: deny, "+distinctRules[i%len(distinctRules)]+"}\n", i)
	}
	file, err := ParseFile("p.yaml", []byte("rules:\n"+text.String()))
	require.NoError(t, err)
	p, err := NewLazy(file, Source{}, lintPlace)
	require.NoError(t, err)
	return p
}

func TestLintComparesEachRuleWithOnlyAFew(t *testing.T) {
	p := distinctPolicy(t, 3000)
	require.Empty(t, p.Shadowed())
	index := newCoverIndex(p.compiled)
	for i, rule := range p.compiled {
		compared := 0
		for node := range index.nodesFor(&rule.clauses[0], rule.When) {
			if implies(rule.When, node.bounds) {
				compared += len(node.ids)
			}
		}
		require.Less(t, compared, 20, rule.Place)
		index.add(&p.compiled[i])
	}
}

func BenchmarkShadowed(b *testing.B) {
	for _, size := range []int{1000, 10_000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			p := distinctPolicy(b, size)
			for b.Loop() {
				p.Shadowed()
			}
		})
	}
}
