package policy_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestWhatLiesWithinAResource(t *testing.T) {
	w := newWorld(t, "src/a", "src/deep/b", "other/c", "src/out -> @work/other/c", "src/up -> @work/other")
	p, err := w.load("")
	require.NoError(t, err)
	for _, c := range []struct {
		tool, resource  string
		within, outside []string
	}{
		{"fs.read", "./src/*", []string{"src/a", "@work/src/new", "other/../src/a"}, []string{"src/../other/c", "src/out", "src/deep/b", "srcs/a", ""}},
		{"fs.write", "./src/**", []string{"src/deep/b"}, []string{"src/up/c", "src/up/../a"}},
		{"fs.read", "src", []string{"./src/"}, []string{"src/a"}},
		{"exec", "git *", []string{"git log", "git  status && git diff"}, []string{"git log; rm x", "git log > x", "git $(rm x)", "echo x", "LD_PRELOAD=x git log", "gitk", "git '", ""}},
		{"exec", "cat $a", []string{"cat $a"}, []string{"cat $b"}},
		{"net.http", "https://a.example/docs/*", []string{"https://A.example:443/docs/x/y"}, []string{"https://a.example/docs/../x", "https://a.example@b.example/docs/x", "http://a.example/docs/x"}},
		{"net.http", "https://a.example/", []string{"https://a.example"}, []string{"https://a.example/x", "https://a.example/?q"}},
		{"fs.delete", "tmp/*", []string{"tmp/a/b"}, []string{"tmp/../a", "tmp/%2E%2e/a", "a", ""}},
		{"wallet.send", "", []string{""}, []string{"a"}},
	} {
		for _, resource := range c.within {
			assert.True(t, p.Within(new(p.Request(c.tool, w.expand(resource))), c.resource), "%q in %q", resource, c.resource)
		}
		for _, resource := range c.outside {
			assert.False(t, p.Within(new(p.Request(c.tool, resource)), c.resource), "%q in %q", resource, c.resource)
		}
	}
	assert.False(t, p.Within(&policy.Call{Tool: "fs.read", Params: map[string]any{"path": "src/a", "paths": []any{"other/c"}}}, "./src/*"))
	assert.True(t, p.Within(&policy.Call{Tool: "Read", Cwd: "src", Params: map[string]any{"file_path": "deep/b"}}, "./deep/*"))
}

func TestANarrowerResourceTakesInNothingMore(t *testing.T) {
	w := newWorld(t, "a/a", "a/b/a", "b/a", "a/l -> @work/b")
	p, err := w.load("")
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		tool, start, joint string
		parts              []string
	}{
		{"fs.read", "./", "/", []string{"a", "a", "b", "l", "..", "*", "**", "a*", "?", "{a,b}", "{a,..}"}},
		{"exec", "git ", " ", []string{"log", "log", "push", "*", "*", "l*", "; rm", "&& git", "> f", "$x", "'*'", "| sh"}},
		{"net.http", "https://", "/", []string{"a.example", "a.example", "*.example", "*", "x", "x*", "..", "?x"}},
		{"mail.send", "", "", []string{"a", "b", "*", "/", ".."}},
	} {
		var texts []string
		for range 160 {
			parts := make([]string, 1+random.IntN(3))
			for i := range parts {
				parts[i] = kind.parts[random.IntN(len(kind.parts))]
			}
			texts = append(texts, kind.start+strings.Join(parts, kind.joint))
		}
		within := map[[2]string]bool{}
		for _, text := range texts {
			for _, resource := range texts {
				if _, done := within[[2]string{text, resource}]; !done {
					within[[2]string{text, resource}] = p.Within(new(p.Request(kind.tool, text)), resource)
				}
			}
		}
		narrowed := 0
		for pair, inside := range within {
			child, parent := pair[0], pair[1]
			if child == parent || !inside || !p.Narrows(new(p.Request(kind.tool, child)), parent) {
				continue
			}
			narrowed++
			for _, text := range texts {
				require.False(t, within[[2]string{text, child}] && !within[[2]string{text, parent}], "%q is in the child %q, and not in its parent %q", text, child, parent)
			}
		}
		assert.Greater(t, narrowed, 50, kind.tool)
	}
}

func TestRequireVerificationIsReadStrictly(t *testing.T) {
	w := newWorld(t)
	for checks, want := range map[string]string{
		"[]": "is empty", "~": "is empty", "[url_contains]": "want a check", "[{predicate: mine}]": "predicate: it is not one of",
		"[{url_contains: }]": "want one text", "[{url_matches: '('}]": "missing closing", "{exit_code: ok}": "whole number",
		"{element_text_contains: {selector: a}}": "want {selector: …, text: …}", "{file_sha256: {path: a, sha256: 12}}": "64 hex digits",
	} {
		_, err := w.load(rules("effect: allow, action: a, require_verification: " + checks))
		assert.ErrorContains(t, err, want, checks)
		assert.ErrorContains(t, err, "line 2", checks)
	}
	p, err := w.load(rules("id: a, effect: deny, action: a, require_verification: {exit_code: 0}",
		"id: b, effect: allow, action: b, require_verification: {file_exists: x, file_not_exists: x}", "effect: ask, action: c, require_verification: {exit_code: 0}"))
	require.NoError(t, err)
	findings := p.Unverifiable()
	require.Len(t, findings, 2)
	assert.Equal(t, []string{"a", "b"}, []string{findings[0].Rule, findings[1].Rule})
}
