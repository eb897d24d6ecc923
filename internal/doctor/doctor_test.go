package doctor

import (
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
)

// noHosts keeps the tests away from the agent hosts of whoever runs them.
func noHosts(context.Context, *config.Settings) []Check { return nil }

// diagnose returns the checks that are not ok, each as "status: detail; fix".
func diagnose(ctx context.Context, t *testing.T, home string, vars ...map[string]string) map[string]string {
	env := map[string]string{}
	for _, more := range vars {
		maps.Copy(env, more)
	}
	found := map[string]string{}
	for _, check := range run(ctx, config.Options{Home: home, Getenv: func(name string) string { return env[name] }}, noHosts) {
		assert.Equal(t, check.Status == Failed || check.Status == Limited, check.Fix != "", "%+v", check)
		if check.Status != OK {
			found[check.Name] = check.Status + ": " + check.Detail + "; " + check.Fix
		}
	}
	return found
}

func assertFindings(t *testing.T, want, found map[string]string) {
	t.Helper()
	assert.Len(t, found, len(want), "%q", found)
	for name, pattern := range want {
		assert.Regexp(t, "^"+pattern, found[name], name)
	}
}

func healthy(net *devnet.Net) map[string]string {
	return map[string]string{"ZG_CHAIN_RPC": net.URL, "REGISTRY_ADDRESS": net.Registry.Hex(), "CLAWGUARD_ENS_REGISTRY": net.ENSRegistry.Hex(),
		"ZG_PRIVATE_KEY": net.Keys[0], "CLAWGUARD_AUDIT_KEY": net.Keys[1]}
}

func TestDoctorNamesEachFaultOnce(t *testing.T) {
	type table = map[string]string
	const nothing = "0x00000000000000000000000000000000000000aa"
	net := devnet.Start(t)
	for name, c := range map[string]struct{ vars, want table }{
		"healthy":     {},
		"bad setting": {table{"REGISTRY_ADDRESS": "0x1"}, table{"settings": "failed: .*REGISTRY_ADDRESS"}},
		"a reader": {table{"ZG_PRIVATE_KEY": "", "CLAWGUARD_AUDIT_KEY": ""},
			table{"key": "limited: .*stops publish", "parent": "skipped", "balance": "skipped", "audit-key": "limited: .*not anchored"}},
		"a bad key":         {table{"ZG_PRIVATE_KEY": "0x12"}, table{"key": "failed: ZG_PRIVATE_KEY", "parent": "skipped", "balance": "skipped"}},
		"another's parent":  {table{"ZG_PRIVATE_KEY": net.Keys[2]}, table{"parent": "limited: .*CLAWGUARD_PARENT"}},
		"no registry":       {table{"REGISTRY_ADDRESS": ""}, table{"registry": "failed: .*clawguard deploy"}},
		"an empty address":  {table{"REGISTRY_ADDRESS": nothing}, table{"registry": "failed: .*no contract"}},
		"another contract":  {table{"REGISTRY_ADDRESS": net.ENSRegistry.Hex()}, table{"registry": "failed: .*not a SkillRegistry"}},
		"the original only": {table{"REGISTRY_ADDRESS": "", "CLAWGUARD_ORIGINAL_REGISTRIES": nothing}, table{"registry": "limited"}},
		"no ENS":            {table{"CLAWGUARD_ENS_REGISTRY": ""}, table{"ens": "failed: .*--dev-ens", "parent": "skipped"}},
		"no Flow": {table{"ZG_INDEXER_RPC": net.URL, "ZG_FLOW_CONTRACT": nothing},
			table{"storage": "failed: .*ZG_INDEXER_RPC", "flow": "failed: .*no contract.*ZG_FLOW_CONTRACT"}},
	} {
		t.Run(name, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), "home")
			assertFindings(t, c.want, diagnose(t.Context(), t, home, healthy(net), c.vars))
			assert.NoDirExists(t, home)
		})
	}
}

func TestDoctorExaminesEachChain(t *testing.T) {
	net, names := devnet.Start(t), devnet.Start(t)
	home := filepath.Join(t.TempDir(), "home")
	require.NoError(t, os.Mkdir(home, 0o700))
	apart := map[string]string{"CLAWGUARD_PARENT": devnet.Parent, "ETH_SEPOLIA_RPC": names.URL, "CLAWGUARD_ENS_REGISTRY": names.ENSRegistry.Hex()}
	look := func(settings string) map[string]string {
		require.NoError(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte("networks: {custom: {"+settings+"}}"), 0o600))
		return diagnose(t.Context(), t, home, healthy(net), apart)
	}
	withoutENS := func(why string) map[string]string {
		return map[string]string{"ens-chain": "failed: " + why, "ens": "skipped", "parent": "skipped", "ens-balance": "skipped"}
	}
	assert.Empty(t, look("max_head_age: 1h"))
	assertFindings(t, withoutENS(".*right chain"), look("ens_chain_id: 11155111"))

	names.Break(devnet.Rewriting(`"timestamp":"0x\w+"`, `"timestamp":"0x1"`))
	assertFindings(t, withoutENS(".*keeps up"), look("max_head_age: 1h"))

	names.Break(func(w http.ResponseWriter, r *http.Request, body string, forward func(http.ResponseWriter)) {
		if strings.Contains(body, "eth_getBalance") {
			devnet.Rewriting(`"result":"0x\w{8,}"`, `"result":"0x0"`)(w, r, body, forward)
		} else {
			forward(w)
		}
	})
	assertFindings(t, map[string]string{"ens-balance": "failed: .*holds no GO.*send GO"}, look("ens_coin: GO"))

	delete(apart, "ETH_SEPOLIA_RPC")
	assertFindings(t, withoutENS(".*on Sepolia.*ETH_SEPOLIA_RPC"), look("ens_chain_id: 11155111"))
}

func TestDoctorEndsWhateverHangs(t *testing.T) {
	t.Parallel()
	net := devnet.Start(t)
	net.Break(devnet.Hung)
	home, done := filepath.Join(t.TempDir(), "home"), make(chan map[string]string, 1)
	go func() {
		done <- diagnose(t.Context(), t, home, healthy(net), map[string]string{"ETH_SEPOLIA_RPC": net.URL + "/ens"})
	}()
	promised := time.After(15 * time.Second)

	stalled := make(chan struct{})
	defer close(stalled)
	ended, end := context.WithCancel(t.Context())
	end()
	checks := run(ended, config.Options{Home: home, Getenv: func(string) string { <-stalled; return "" }}, noHosts)
	require.Len(t, checks, 1)
	assert.Equal(t, "it did not finish in time", checks[0].Detail)

	select {
	case found := <-done:
		assert.Regexp(t, "^failed: .*ZG_CHAIN_RPC", found["chain"])
		assert.Regexp(t, "^failed: .*ETH_SEPOLIA_RPC", found["ens-chain"])
		assert.NotContains(t, found, "key")
	case <-promised:
		t.Fatal("it is still waiting")
	}
}
