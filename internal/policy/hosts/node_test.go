//go:build anvil

package hosts_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// parseInNode only parses: nothing is dialled.
const parseInNode = `
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => {
	try {
		const u = new URL(text);
		const port = Number(u.port || (u.protocol === "http:" ? 80 : 443));
		return { scheme: u.protocol.slice(0, -1), host: u.hostname, port, path: u.pathname + u.search };
	} catch { return null; }
})));`

func randomURL(r *rand.Rand) string {
	some := func(most int, between string, from ...string) string {
		parts := make([]string, 1+r.IntN(most))
		for i := range parts {
			parts[i] = pick(r, from...)
		}
		return strings.Join(parts, between)
	}
	host := pick(r,
		some(3, pick(r, ".", ".", "。", "%2e", ""), "a", "Test", "b_c", "-d-", "ab--c", "é", "e\u0301", "ß", "Ａ", "a\u00ad", "%41", "%c3%a9", "日本", "ſ", "İ", "xn--bcher-kva", "1", "☃", "*"),
		some(5, ".", "0", "1", "127", "255", "256", "0x7F", "0x", "017", "08", "65535", "4294967295", "4294967296", "１", "0xg"),
		"["+pick(r, "::", "", "::ffff:", "1::", "1:2:3:4:5:6:")+some(3, ":", "0", "1", "FFFF", "7f00", "", "1.2.3.4", "01.2.3.4", "00001")+"]",
	)
	text := pick(r, "http:", "https:", "HTTP:", " https:") + pick(r, "//", "//", "", "/", `\\`, "///") +
		pick(r, "", "", "", "u@", "u:p@", "a.test@b@") + host + pick(r, "", "", ".") + pick(r, "", "", "", ":", ":80", ":0443", ":65536") +
		pick(r, "", "/", "/", `\`, "?", "#") + some(4, pick(r, "/", `\`), "a", "B", "", ".", "..", "%2e", ".%2E", "%2f", "é", "a b", "?q='<", "#f", "{`\"}", "%")
	if runes := []rune(text); r.IntN(3) == 0 {
		at := r.IntN(len(runes))
		return string(runes[:at]) + pick(r, "\t", "\n", "@", ":", `\`, "/", "#", "?", " ", "%", "[", "]", "\x00") + string(runes[at:])
	}
	return text
}

// refusedLabel holds for the labels that Node lets through and we do not: an empty
// one, and Punycode for plain ASCII, which Unicode 15.1 made invalid.
func refusedLabel(label string) bool {
	return label == "" || strings.HasPrefix(label, "xn--") && strings.HasSuffix(label, "-")
}

func TestParseAgreesWithNode(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 30000)
	for i := range texts {
		texts[i] = randomURL(r)
	}
	input, err := json.Marshal(texts)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "node", "-e", parseInNode)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	require.NoError(t, err)
	var answers []*struct {
		Scheme, Host, Path string
		Port               uint16
	}
	require.NoError(t, json.Unmarshal(output, &answers))
	require.Len(t, answers, len(texts))

	agreed := 0
	for i, want := range answers {
		got, err := hosts.Parse(texts[i])
		if want == nil || slices.ContainsFunc(strings.Split(strings.TrimSuffix(want.Host, "."), "."), refusedLabel) {
			assert.Error(t, err, "%q", texts[i])
			continue
		}
		host := strings.Trim(want.Host, "[].")
		ip, notIP := netip.ParseAddr(host)
		if notIP == nil {
			host = ip.Unmap().String()
		}
		if assert.NoError(t, err, "%q", texts[i]) {
			// Node leaves out the "?" of an empty query.
			if strings.Index(got.Path, "?") == len(got.Path)-1 {
				want.Path += "?"
			}
			assert.Equal(t, []any{want.Scheme, host, ip.Unmap(), want.Port, want.Path}, []any{got.Scheme, got.Host, got.IP, got.Port, got.Path}, "%q", texts[i])
			agreed++
		}
	}
	assert.Greater(t, agreed, len(texts)/4)
}
