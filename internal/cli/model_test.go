package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/verify/model"
	"github.com/clawguard/clawguard/manifest"
)

func openModel(t *testing.T, vars map[string]string, args ...string) (*model.Reviewer, error) {
	settings, err := config.Load(config.Options{Home: t.TempDir(), Getenv: func(name string) string { return vars[name] }})
	require.NoError(t, err)
	var flags modelFlags
	cmd := &cobra.Command{}
	flags.register(cmd)
	require.NoError(t, cmd.ParseFlags(args))
	return flags.open(t.Context(), connection{settings: settings, network: settings.Network.Name})
}

func TestModelFlagsExplainMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"--model a":                          "network local has no model to ask",
		"a b --model":                        "network local has no model to ask",
		"--model . b":                        "network local has no model to ask",
		"--model org/m a":                    "write --model=org/m",
		"a --model m":                        "write --model=m",
		"a --provider 0x12":                  "40 hex digits",
		"a --provider auto":                  "no inference contract",
		"a --model-url=":                     "not an http or https URL",
		"a --model=m --model-url ftp://host": "not an http or https URL",
	} {
		_, err := openModel(t, nil, strings.Fields(line)...)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestAModelIsAskedOnlyByFlagAndWithItsOwnKey(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message := strings.Replace(r.Header.Get("Authorization"), "Bearer key-", "", 1) + "/" + r.Header.Get("X-0G-Provider-Trust-Mode")
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}]}`,
			`{"verdict":"CAPABILITY_MISMATCH","findings":[{"file":"SKILL.md","line":1,"message":"\u001b`+message+`"}]}`)
	}))
	defer server.Close()
	vars := map[string]string{"ZG_CHAIN_RPC": server.URL, "ZG_COMPUTE_ROUTER": server.URL, "CLAWGUARD_MODEL": "m",
		"ZG_COMPUTE_API_KEY": "key-router", "CLAWGUARD_MODEL_KEY": "key-endpoint"}
	reviewer, err := openModel(t, vars, "a")
	require.NoError(t, err)
	assert.Nil(t, reviewer)

	for flag, want := range map[string]string{"--model": "router/private", "--model-url=" + server.URL: "endpoint/"} {
		reviewer, err := openModel(t, vars, "a", flag)
		require.NoError(t, err)
		opinion, err := reviewer.Review(t.Context(), "a", nil, []manifest.Content{{Path: "SKILL.md", Data: []byte("a")}})
		require.NoError(t, err)
		var out strings.Builder
		a := &app{printer: newPrinter(&out, &out)}
		a.printOpinion(opinion)
		require.NoError(t, a.flush())
		assert.Contains(t, out.String(), "m says CAPABILITY_MISMATCH (1 part, ")
		assert.Contains(t, out.String(), "signer verified: no; content bound: no\n")
		assert.Contains(t, out.String(), `SKILL.md:1: \x1b`+want+"\n")
	}

	delete(vars, "ZG_COMPUTE_API_KEY")
	_, err = openModel(t, vars, "a", "--model")
	assert.ErrorContains(t, err, "set ZG_COMPUTE_API_KEY")
}
