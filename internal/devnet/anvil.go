//go:build anvil

package devnet

import (
	"io"
	"log"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/enstest"
)

// StartAnvil is [Start] on a real anvil. With officialENS, the names are in
// ENS's own contracts.
func StartAnvil(t testing.TB, officialENS bool) *Net {
	t.Helper()
	n := proxyTo(t, anviltest.Start(t))
	if officialENS {
		n.ENSRegistry = enstest.Deploy(t, n.Account(t, n.Keys[0]).Sender, Parent)
	}
	n.deploy(t)
	return n
}

func proxyTo(t testing.TB, node *anviltest.Node) *Net {
	target, err := url.Parse(node.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return serve(t, proxy, node.Keys)
}
