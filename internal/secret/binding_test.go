package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
)

var spellings = map[string]string{
	"A for b.example": "A for b.example", " $A  FOR https://B.Example./ ": "A for b.example", "a_1 for domain:b.example:8443": "a_1 for b.example:8443",
	"A for b.example:443": "A for b.example:443", "A for bücher.example": "A for xn--bcher-kva.example", "A for 0x7f.1": "A for 127.0.0.1",
	"A for [0::1]": "A for [::1]", "A for [::1]:8": "A for [::1]:8",
}

var mistakes = map[string]string{
	"": "a variable and one host", "A": "a variable and one host", "A to b.example": "a variable and one host", "A for a.example, b.example": "each pair",
	"1A for b.example": "name of a variable", "A* for b.example": "name of a variable", "A-B for b.example": "name of a variable",
	"A for *.example": "no wildcard", "A for b.example/v1": "or path", "A for http://b.example": "by HTTPS", "A for u@b.example": "only that host",
	"A for %2a.example": "example", "A for ＊.example": "example", "A for b.example:0": "any port", "A for b.example:x": "port", "A for ::1": "cannot be read",
}

func TestEachSpellingIsOneBinding(t *testing.T) {
	for scope, want := range spellings {
		b, err := secret.Parse(scope)
		require.NoError(t, err, scope)
		assert.Equal(t, "Secret("+want+")", b.String())
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for scope, want := range mistakes {
		_, err := secret.Parse(scope)
		assert.ErrorContains(t, err, want, scope)
	}
}

func TestABindingServesOnlyHTTPSToItsHost(t *testing.T) {
	anyPort, onePort := secret.Binding{Name: "A", Host: "b.example"}, secret.Binding{Name: "A", Host: "b.example", Port: 443}
	for text, want := range map[string][2]bool{
		"https://B.example./a": {true, true}, "https://b.example:8": {true, false},
		"http://b.example:443": {}, "https://a.b.example": {}, "https://b.example@c.example": {},
	} {
		url, err := hosts.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, [2]bool{anyPort.Serves(url), onePort.Serves(url)}, text)
	}
	assert.True(t, anyPort.Covers(onePort))
	assert.False(t, onePort.Covers(anyPort))
	assert.False(t, anyPort.Covers(secret.Binding{Name: "a", Host: "b.example"}))
	assert.False(t, anyPort.Covers(secret.Binding{Name: "A", Host: "a.b.example"}))
}

func FuzzParse(f *testing.F) {
	for _, scopes := range []map[string]string{spellings, mistakes} {
		for scope := range scopes {
			f.Add(scope)
		}
	}
	f.Fuzz(func(t *testing.T, scope string) {
		b, err := secret.Parse(scope)
		if err != nil {
			return
		}
		again, err := secret.Parse(strings.TrimSuffix(strings.TrimPrefix(b.String(), "Secret("), ")"))
		require.NoError(t, err)
		require.Equal(t, b, again)
		url, err := hosts.Parse("https://" + b.Address())
		require.NoError(t, err)
		require.True(t, b.Serves(url))
		// Its address is also read as a grant, which must be of that host alone.
		grant, err := hosts.ParsePattern("https://"+b.Address(), false)
		require.NoError(t, err)
		require.True(t, grant.NamesHost(b.Host))
		require.False(t, grant.NamesHost("x."+b.Host))
	})
}
