package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
)

type env = map[string]string

func load(t *testing.T, file, network string, vars env) (*config.Settings, error) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(file), 0o600))
	return config.Load(config.Options{Home: home, Network: network, Getenv: func(name string) string { return vars[name] }})
}

const team = "network: team\nnetworks:\n  team:\n    rpc: http://team.example\n    registry: 0x00000000000000000000000000000000000000aa\n"

func TestWhichNetworkIsChosen(t *testing.T) {
	const rpc = "http://chain.example"
	for _, c := range []struct {
		file, flag string
		vars       env
		name, rpc  string
	}{
		{name: "local"},
		{vars: env{"ZG_PRIVATE_KEY": "k", "REGISTRY_ADDRESS": "nonsense"}, name: "local"},
		{vars: env{"ZG_CHAIN_RPC": rpc}, name: "custom", rpc: rpc},
		{flag: "local", vars: env{"ZG_CHAIN_RPC": rpc}, name: "local"},
		{file: team, name: "team", rpc: "http://team.example"},
		{file: "\ufeff" + team, vars: env{"CLAWGUARD_NETWORK": "local"}, name: "local"},
		{file: team, vars: env{"ZG_CHAIN_RPC": rpc}, name: "custom", rpc: rpc},
		{file: team, flag: "team", vars: env{"ZG_CHAIN_RPC": rpc + "\r"}, name: "team", rpc: rpc},
	} {
		settings, err := load(t, c.file, c.flag, c.vars)
		require.NoError(t, err, "%+v", c)
		assert.Equal(t, []string{c.name, c.rpc}, []string{settings.Network.Name, settings.Network.RPC}, "%+v", c)
	}
}

func TestRefreshSettings(t *testing.T) {
	settings, err := load(t, "refresh: {wait: 500ms}\n", "", nil)
	require.NoError(t, err)
	assert.Equal(t, config.Refresh{Interval: 10 * time.Second, MaxAge: time.Minute, Wait: 500 * time.Millisecond}, settings.Refresh)
}

func TestBadSettingsNameTheCauseAndNoValue(t *testing.T) {
	for want, c := range map[string]struct {
		file string
		vars env
	}{
		"favourite":               {file: "favourite: team\n"},
		"newer ClawGuard":         {file: "version: 2\nnovelty: true\n"},
		"at least 1ms":            {file: "refresh: {interval: -1s}\n"},
		"maximum age (0s)":        {file: "refresh: {max_age: 0s}\n"},
		"such as 10s":             {file: "refresh: {wait: 10}\n"},
		"more than one YAML":      {file: "---\n---\nnetwork: team\n"},
		"line 1 is a Markdown":    {file: "```yaml\nnetwork: local\n```\n"},
		"line 2 has a no-break":   {file: "refresh:\n\u00a0\u00a0wait: 1s\n"},
		"line 1 has a no-break":   {file: "network:\u00a0local\n"},
		"line 2 is indented with": {file: "refresh:\n\twait: 1s\n"},
		"want a number":           {file: "audit: {daily_coin: '0.05'}\n"},
		"is built in":             {file: "networks: {local: {}}\n"},
		`no network is called`:    {vars: env{"CLAWGUARD_NETWORK": "moon"}},
		"ZG_CHAIN_RPC (rpc) must": {vars: env{"ZG_CHAIN_RPC": "chain.example/SECRET"}},
		"REGISTRY_ADDRESS":        {vars: env{"ZG_CHAIN_RPC": "http://chain.example", "REGISTRY_ADDRESS": "0xSECRET"}},
	} {
		_, err := load(t, c.file, "", c.vars)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestAuditSettings(t *testing.T) {
	settings, err := load(t, team+"audit: {daily_batches: 0}\n", "", env{"ZG_PRIVATE_KEY": "publisher"})
	require.NoError(t, err)
	assert.Equal(t, config.Audit{DailyCoin: 0.05, DailyBytes: 128 << 20}, settings.Audit)
	assert.Empty(t, settings.Network.AuditKey)
	for _, bad := range []string{"daily_coin: -1", "daily_coin: .nan", "daily_bytes: -1"} {
		_, err := load(t, "audit: {"+bad+"}\n", "", nil)
		assert.ErrorContains(t, err, "0 or more", bad)
	}
}
