package proxy

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/secret/vault"
	"github.com/clawguard/clawguard/manifest"
)

func TestTheSystemsAuthoritiesAreLeftOutOnlyIfNoHostNeedsThem(t *testing.T) {
	system := certificatesIn([]string{systemBundle()})
	if system == "" {
		t.Skip("this system has no bundle of authorities")
	}
	trustedAuthorities() // before the variables change
	for _, name := range BundleVariables {
		t.Setenv(name, "")
	}
	granting := func(more ...string) *policy.Confinement {
		p, err := policy.New(&policy.File{}, policy.Source{}, policy.Place{Workspace: t.TempDir(), Home: t.TempDir()})
		require.NoError(t, err)
		rules, err := p.Compile(policy.Skill{ID: "sample", Declaration: &manifest.Declaration{AllowedTools: append(more, "Project", "Secret(FOUND for a.example)")}})
		require.NoError(t, err)
		confined, err := policy.Confine(policy.Call{}, rules)
		require.NoError(t, err)
		return confined
	}
	var warnings []string
	serve := func(rules *policy.Confinement) *Proxy {
		secrets := &vault.Vault{}
		_, err := secrets.Add(granting().Secrets()[0], "made-up-0123456789")
		require.NoError(t, err)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		p, err := Serve(listener, Config{Rules: rules, Secrets: secrets, OpensTLS: true, Warn: func(line string) { warnings = append(warnings, line) }})
		require.NoError(t, err)
		t.Cleanup(p.Close)
		return p
	}
	for _, entry := range []string{"WebFetch(domain:b.example)", "Secret(MISSING for b.example)"} {
		p := serve(granting(entry))
		assert.True(t, strings.Contains(p.Authorities().Bundle, system), entry)
		p.checkBundle(granting(entry, "WebFetch(domain:c.example)"))
	}
	p := serve(granting())
	assert.Equal(t, p.opener.authority.pem(), p.Authorities().Bundle)
	p.checkBundle(granting())
	assert.Empty(t, warnings)

	p.checkBundle(granting("WebFetch(domain:b.example)"))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "start the command again")
}
