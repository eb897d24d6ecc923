package hosts_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const narrow, broad = false, true

func parse(t testing.TB, text string, broad bool) hosts.Pattern {
	p, err := hosts.ParsePattern(text, broad)
	require.NoError(t, err)
	return p
}

func indexOf(patterns ...hosts.Pattern) *hosts.Index {
	var x hosts.Index
	for id, p := range patterns {
		x.Add(p, int32(id))
	}
	return &x
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		text    string
		broad   bool
		yes, no string // URLs, with https:// if they have no scheme
	}{
		{"Example.com.", narrow, "example.com http://example.com:81/a", "a.example.com example.com.evil.test example.com@evil.test"},
		{"domain:*.example.com", narrow, "a.example.com a.b.example.com", "example.com aexample.com evil.test/.example.com"},
		{"example.com", broad, "example.com a.example.com", "aexample.com"},
		{"*.example.com", broad, "example.com a.example.com", "aexample.com"},
		{"bücher.test", narrow, "xn--bcher-kva.test", "bucher.test"},
		{"https://example.com*", narrow, "example.com:8/a", "example.com.evil.test example.community http://example.com"},
		{"https://example.com*", broad, "a.example.com example.com.test", "example.org"},
		{"*example.com", narrow, "example.com a.example.com", "evilexample.com"},
		{"api-*.example.com", narrow, "api-1.example.com", "api-1.x.example.com x.api-1.example.com"},
		{"*.s3.*.example.com", narrow, "a.b.s3.eu.example.com", "s3.eu.example.com a.s3.b.c.example.com"},
		{"*paste*", broad, "a.pastebin.test", "a.test/paste"},
		{"*://example.com/*", narrow, "http://example.com example.com/a", "a.test"},
		{"http://localhost:*", narrow, "http://localhost http://localhost:3000/a", "localhost http://localhost:1@a.test"},
		{"http://*", narrow, "http://a.test http://[::1]", "a.test"},
		{"example.com:443", narrow, "example.com", "http://example.com"},
		{"[::1]:3000", narrow, "[0::1]:3000", "[::1]"},
		{"::1", narrow, "[::1]:1", "[::2]"},
		{"0x7f.1", narrow, "127.0.0.1 [::ffff:7f00:1]", "[64:ff9b::7f00:1]"},
		{"10.0.0.0/8", broad, "10.9.9.9/a [64:ff9b::a00:1]", "11.0.0.1"},
		{"fc00::/7", narrow, "[fd00::1]", "[fe00::1]"},
		{"http://169.254.*", narrow, "http://0xa9fe0001/a", "http://169.254.evil.test http://169.255.0.1"},
		{"172.2*.*", narrow, "172.20.0.1", "172.2.evil.test 172.30.0.1"},
		{"http://127.0.0.1*", narrow, "http://127.0.0.1:8", "http://127.0.0.10"},
		{"file://*", broad, "", "a.test"},
		{"javascript:*", broad, "", "javascript"},
		{"a.test/v1/*", narrow, "a.test/v1/ a.test/v1/a%2fb?c=../", "a.test/v10 a.test/V1/a a.test/v1/%2e%2e/a a.test/v1/..%2fa a.test/v1/%252e%252e/a a.test/v1/..;/a a.test/v1%2fa"},
		{"a.test/status", narrow, "a.test/status?a", "a.test/status/a"},
		{"a.test/*/public", narrow, "a.test/x/y/public", "a.test/x?/public"},
		{"a.test/s?q=*", narrow, "a.test/s?q=1", "a.test/s a.test/s?r=1"},
		{"a.test/admin/*", broad, "a.test/admin a.test//ADMIN/x a.test/%61dmin%2fx a.test/x/..%2fadmin a.test/admin;a/x a.test/admin/..%2fx a.test/admin?x", "a.test/administer a.test/x/admin"},
		{"*/billing/*", broad, "a.test/billing/1 a.test/api/Billing", "billing a.test/rebilling/1"},
		{"*/billing/*", narrow, "a.test/billing/1", "a.test/api/billing/1"},
		{"https://*/*token=*", broad, "a.test/x?Token=1", "a.test/token"},
	} {
		x := indexOf(parse(t, c.text, c.broad))
		for want, texts := range map[bool]string{true: c.yes, false: c.no} {
			for text := range strings.FieldsSeq(texts) {
				if !strings.HasPrefix(text, "http://") {
					text = "https://" + text
				}
				u := parseURL(t, text)
				assert.Equal(t, want, x.First(u, 0) == 0, "%s on %s", c.text, text)
				assert.Zero(t, testing.AllocsPerRun(5, func() { x.First(u, 0) }), c.text)
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{
		"": "missing", "a b": "character", "a.test:x": "port", "10.0.0.0/33": "CIDR", "300.*": "IPv4", "u@a.test": "user", "é*.test": "label",
		"a?.test": "only wildcard", "{a,b}.test": "only wildcard",
		"GET": "one method", "GET POST a.test": "one method", "GET,POST a.test": "one method", "FETCH a.test": "methods are GET",
	} {
		_, err := hosts.ParsePattern(text, broad)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestPartial(t *testing.T) {
	x := indexOf(parse(t, "a.test/v1/*", narrow), parse(t, "b.test/x", broad), parse(t, "a.test/admin", broad), parse(t, "a.test/*", narrow))
	u := parseURL(t, "https://a.test/v1/")
	u.Partial = true
	assert.EqualValues(t, 2, x.First(u, 0))
	assert.EqualValues(t, 3, x.First(u, 3))
}

func TestCoversAndEverything(t *testing.T) {
	for wide, part := range map[string]string{
		"*": "http://*", "*.a.test": "*.b.a.test", "a.test": "https://a.test:1/x", "10.*": "10.1.0.0/16", "a.test/v1/": "a.test/v1/x/*",
	} {
		for _, broad := range []bool{narrow, broad} {
			w, p := parse(t, wide, broad), parse(t, part, broad)
			assert.True(t, w.Covers(p), wide)
			assert.False(t, p.Covers(w), part)
			assert.Equal(t, wide == "*", w.Everything(), wide)
			assert.Equal(t, wide == "a.test/v1/", w.HasPath(), wide)
		}
	}
	assert.True(t, parse(t, "*://*:*/**", narrow).Everything())
}

func TestIndexAndCoversAgreeWithEachPattern(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var patterns []hosts.Pattern
	var texts []string
	for range 200 {
		text := pick(r, "", "", "", "", "", "GET ", "HEAD ", "post ") + pick(r, "", "", "http://") + pick(r, "*", "a.test", "*.a.test", "b.a.test", "b*.a.test", "*.test", "a.*", "10.*", "10.0.0.1", "1*.1") +
			pick(r, "", "", ":80") + pick(r, "", "", "/x", "/x/*", "/X/y", "/*/y", "/x*", "/x?q=*")
		isBroad := r.IntN(2) == 0
		patterns, texts = append(patterns, parse(t, text, isBroad)), append(texts, fmt.Sprint(text, " ", isBroad))
	}
	var covering [][2]int
	alone := make([]*hosts.Index, len(patterns))
	for i, p := range patterns {
		alone[i] = indexOf(p)
		for j := range patterns {
			if p.Covers(patterns[j]) {
				covering = append(covering, [2]int{i, j})
			}
		}
	}
	require.Greater(t, len(covering), 1000)
	x := indexOf(patterns...)
	for range 1000 {
		u := parseURL(t, pick(r, "http://", "https://")+pick(r, "a.test", "b.a.test", "c.b.a.test", "bb.a.test", "test", "10.0.0.1", "10.2.0.1", "[2002:a00:1::]")+
			pick(r, "", "/x", "/x/", "/X/y", "/x/y", "//x", "/xy/y", "/x/..%2fy", "/z/..%2fx", "/x;a/y")+pick(r, "", "?q=1", "?/y"))
		u.Partial, u.Method = r.IntN(8) == 0, pick(r, "", "GET", "HEAD", "POST", "get", "PURGE")
		match, want := make([]bool, len(patterns)), int32(math.MaxInt32)
		for id := int32(len(patterns)) - 1; id >= 0; id-- {
			if match[id] = alone[id].First(u, 0) == 0; match[id] {
				want = id
			}
			require.Equal(t, want, x.First(u, id))
		}
		for _, pair := range covering {
			if match[pair[1]] && !match[pair[0]] {
				require.Failf(t, "unsound", "%s covers %s, but not %s", texts[pair[0]], texts[pair[1]], spell(u))
			}
		}
	}
}

func BenchmarkFirst(b *testing.B) {
	for _, size := range []int{6, 1000} {
		var x hosts.Index
		for id := range size {
			x.Add(parse(b, fmt.Sprintf([]string{"h%d.example.com", "*.d%d.test", "api.test/v%d/*"}[id%3], id), narrow), int32(id))
		}
		urls := [...]*hosts.URL{parseURL(b, "https://h0.example.com/"), parseURL(b, "https://a.d1.test/"), parseURL(b, "https://api.test/v2/a")}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if x.First(urls[i%3], 0) != int32(i%3) {
					b.Fatal("wrong answer")
				}
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if u, err := hosts.Parse("https://api.example.com/v1/items?page=2"); err != nil || u.Private() {
			b.Fatal("wrong answer")
		}
	}
}
