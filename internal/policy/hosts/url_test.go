package hosts_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func parseURL(t testing.TB, text string) *hosts.URL {
	u, err := hosts.Parse(text)
	require.NoError(t, err, text)
	return &u
}

func spell(u *hosts.URL) string { return u.Scheme + "://" + u.Target() + u.Path }

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" HTTPS://Exa\tmple.COM.\n":          "https://example.com:443/",
		`http:\\a.test\@b.test`:              "http://a.test:80/@b.test",
		"http:a.test:0080?q='#f":             "http://a.test:80/?q=%27",
		"https:////a.test:x@y@b_c.test:/é":   "https://b_c.test:443/%C3%A9",
		"https://%42ücher。test/a/%2E./b/.":   "https://xn--bcher-kva.test:443/b/",
		"https://faß.test":                   "https://xn--fa-hia.test:443/",
		"http://0x7f.1":                      "http://127.0.0.1:80/",
		"http://2130706433.":                 "http://127.0.0.1:80/",
		"http://０１７７.0.0.1":                  "http://127.0.0.1:80/",
		"http://[::FFFF:7f00:1]:3000/a//b/%": "http://127.0.0.1:3000/a//b/%",
		"http://[0:0::1]":                    "http://[::1]:80/",
	} {
		assert.Equal(t, want, spell(parseURL(t, text)), text)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"example.com":                        "must start",
		"file:///a":                          "must start",
		"http://u:secret@/":                  "missing",
		"http://a..test":                     "empty label",
		"http://a%2fb":                       "character",
		"http://a:65536":                     "port",
		"http://1.2.3.256":                   "IPv4",
		"http://1.2.3.4.5":                   "IPv4",
		"http://[fe80::1%25eth0]":            "IPv6",
		"http://%ff":                         "UTF-8",
		"http://" + strings.Repeat("é.", 40): "253",
		strings.Repeat("a", 70000):           "limit",
	} {
		_, err := hosts.Parse(text)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestPrivate(t *testing.T) {
	for host := range strings.FieldsSeq(`localhost a.LOCALHOST. 0 0.1.2.3 127.1 10.0.0.1 172.31.0.1 192.168.0.1 169.254.169.254
		100.100.100.200 metadata.google.internal [::] [::1] [fd00:ec2::254] [fe80::1] [::ffff:10.0.0.1] [::10.0.0.1]
		[::ffff:0:10.0.0.1] [64:ff9b::7f00:1] [2002:a9fe:a9fe::]`) {
		assert.True(t, parseURL(t, "http://"+host).Private(), host)
	}
	for host := range strings.FieldsSeq(`example.com notlocalhost localhost.example.com 10.example.com 172.32.0.1 100.128.0.1
		192.0.2.1 [2001:db8::1] [64:ff9b::192.0.2.1] [2002:c000:201::]`) {
		assert.False(t, parseURL(t, "http://"+host).Private(), host)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"https://u@é.test:1/a/%2e./b?c#d", "http://0x7f.1", "http://[::1]/;x", "*://*.a.test:*/b/*?c", "10.*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		u, err := hosts.Parse(text)
		if err == nil {
			require.Equal(t, &u, parseURL(t, spell(&u)), "reading a URL twice changes it")
		} else {
			u = *parseURL(t, "https://a.test/b/c")
		}
		for _, broad := range []bool{false, true} {
			if p, err := hosts.ParsePattern(text, broad); err == nil {
				require.True(t, p.Covers(p))
				require.True(t, indexOf(p).First(&u, 0) == 0 || !p.Everything())
			}
		}
	})
}
