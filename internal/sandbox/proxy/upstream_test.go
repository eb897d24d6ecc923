package proxy

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// company is the user's own proxy. Whatever host it is asked for, it connects to 127.0.0.1.
type company struct{ asked chan string }

func (c company) pass(client net.Conn, host, port string) {
	c.asked <- host
	if server, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
		go func() { _, _ = io.Copy(server, client); server.Close() }()
		_, _ = io.Copy(client, server)
	}
}

func (c company) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:hunter2")) {
		w.WriteHeader(http.StatusProxyAuthRequired)
	} else if r.Method != http.MethodConnect {
		c.asked <- r.URL.Hostname()
		fmt.Fprint(w, r.URL.RequestURI())
	} else if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		c.pass(client, r.URL.Hostname(), r.URL.Port())
	}
}

// serveSOCKS takes a request for a name, with no login (RFC 1928).
func (c company) serveSOCKS(client net.Conn) {
	defer client.Close()
	read := func(n byte) []byte {
		data := make([]byte, n)
		_, _ = io.ReadFull(client, data)
		return data
	}
	read(read(2)[1])
	_, _ = client.Write([]byte{5, 0})
	host, port := read(read(5)[4]), read(2)
	_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	c.pass(client, string(host), fmt.Sprint(int(port[0])<<8|int(port[1])))
}

// behindCompany names a new proxy in the user's variables, and returns the hosts that it is asked for.
func behindCompany(t *testing.T, scheme, password string) (asked chan string) {
	c := company{make(chan string, 100)}
	server := httptest.NewUnstartedServer(c)
	t.Cleanup(server.Close)
	switch scheme {
	case "http":
		server.Start()
	case "https":
		server.StartTLS()
	default:
		go func() {
			for client, err := server.Listener.Accept(); err == nil; client, err = server.Listener.Accept() {
				go c.serveSOCKS(client)
			}
		}()
	}
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY"} {
		t.Setenv(name, fmt.Sprintf("%s://me:%s@%s", scheme, password, server.Listener.Addr()))
	}
	return c.asked
}

func TestTheUsersProxyIsUsed(t *testing.T) {
	for _, scheme := range []string{"http", "https", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			asked := behindCompany(t, scheme, "hunter2")
			t.Setenv("NO_PROXY", "other.example.com")
			r := newRig(t, "Secret(API_TOKEN for far.example.com)", "WebFetch(domain:*.example.com)").start()
			path := func(w http.ResponseWriter, request *http.Request) { fmt.Fprint(w, request.RequestURI) }
			secure, plain := r.server(path), r.server(path)
			secure.StartTLS()
			plain.Start()
			for label, want := range map[string]string{"far": value, "farther": r.placeholder} {
				require.Equal(t, "/a", r.get(named(secure.URL, label)+"/a").text)
				assert.Equal(t, label+".example.com", <-asked)
				assert.Equal(t, want, tokenOf(r.arrived()[0]))
			}
			require.Equal(t, "/a%2Fb?c", r.get(named(plain.URL, "farther")+"/a%2Fb?c", "Authorization: none").text)
			assert.Equal(t, "farther.example.com", <-asked)

			assert.Equal(t, "/a", r.get(named(secure.URL, "other")+"/a").text)
			assert.Empty(t, asked, "NO_PROXY names it")
			for _, request := range r.arrived() {
				assert.Empty(t, request.Header.Get("Proxy-Authorization"))
			}
			assert.Empty(t, r.lines)
		})
	}
}

func TestARefusalByTheUsersProxyIsExplained(t *testing.T) {
	behindCompany(t, "http", "outdated")
	r := newRig(t, "Secret(API_TOKEN for far.example.com)", "WebFetch(domain:farther.example.com)").start()
	for _, address := range []string{"https://far.example.com", "http://farther.example.com"} {
		answer := r.get(address, "Authorization: none")
		assert.Equal(t, http.StatusBadGateway, answer.StatusCode)
		assert.NotContains(t, answer.text, "outdated")
		r.told(`^warning: .*through your proxy at 127.0.0.1:\d+: it answered 407.*HTTPS_PROXY.*NO_PROXY`)
	}
}

func TestTheUsersProxyLeadsToNoProtectedAddress(t *testing.T) {
	asked := behindCompany(t, "http", "hunter2")
	r := newRig(t, "Secret(API_TOKEN for inner.example.com)", "WebFetch(domain:*.example.com)")
	r.operator.Exceptions = nil
	site := r.start().site(nil)
	for _, address := range []string{strings.Replace(site, "api", "inner", 1), strings.Replace(site, "https://api", "http://inner", 1)} {
		assert.Equal(t, http.StatusForbidden, r.get(address, "Authorization: none").StatusCode)
		r.told(`^violation: .*127.0.0.1`)
	}
	assert.Empty(t, asked)
}

func TestACommandTrustsTheSystemsAndTheUsersAuthorities(t *testing.T) {
	other, err := newAuthority()
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "node.pem")
	require.NoError(t, os.WriteFile(file, []byte("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"+other.pem()), 0o600))
	trustedAuthorities() // before the variables change
	t.Setenv(NodeVariable, file)
	t.Setenv("PIP_CERT", filepath.Join(t.TempDir(), "missing"))
	npms, err := newAuthority()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file+".npm", []byte(npms.pem()), 0o600))
	require.NoError(t, os.WriteFile(file+".npmrc", []byte("cafile="+file+".npm\n"), 0o600))
	t.Setenv("npm_config_userconfig", file+".npmrc")
	r := newRig(t, apiSecret).start()
	trust, own := r.Authorities(), r.opener.authority.pem()
	assert.Equal(t, own+other.pem(), trust.Extra)
	for _, certificates := range []string{own, other.pem(), npms.pem(), inPEM(serversAuthority), certificatesIn([]string{systemBundle()})} {
		assert.True(t, strings.Contains(trust.Bundle, certificates))
	}
	assert.False(t, strings.Contains(trust.Bundle, "PRIVATE KEY"))
	assert.NotEqual(t, trust.Extra, newRig(t, apiSecret).start().Authorities().Extra, "each command has an authority of its own")
}
