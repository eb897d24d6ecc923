package proxy

import (
	"bufio"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

func TestAValueGoesOnlyIntoHeadersForCredentials(t *testing.T) {
	r := newRig(t, apiSecret).start()
	site := r.site(func(_ http.ResponseWriter, request *http.Request) { _, _ = io.Copy(io.Discard, request.Body) })
	for _, name := range strings.Fields("Authorization X-Api-Key Private-Token X-Goog-Api-Key Ocp-Apim-Subscription-Key X-Auth") {
		assert.Equal(t, http.StatusOK, r.get(site, name+": "+r.placeholder).StatusCode)
		assert.Equal(t, value, r.arrived()[0].Header.Get(name), name)
	}
	login := r.request(http.MethodGet, site, nil)
	login.SetBasicAuth("me", r.placeholder)
	r.send(login)
	user, password, _ := r.arrived()[0].BasicAuth()
	assert.Equal(t, "me "+value, user+" "+password)
	assert.Empty(t, r.lines)

	for _, name := range strings.Fields("Cookie User-Agent Referer X-Amz-Meta-Key Idempotency-Key") {
		assert.Equal(t, http.StatusForbidden, r.get(site, name+": "+r.placeholder).StatusCode)
		r.told(`^violation: .*\$API_TOKEN in the header ` + name + `.*clawguard grant .*Env\(API_TOKEN\)`)
	}
	for _, path := range []string{"/", "/?key="} {
		assert.Equal(t, http.StatusForbidden, r.get(site+path+r.placeholder).StatusCode)
		r.told(`^violation: .*\$API_TOKEN in a URL`)
	}
	assert.Empty(t, r.arrived())
	assert.Equal(t, http.StatusForbidden, r.send(r.request(http.MethodPost, site, strings.NewReader(`{"gist": "`+r.placeholder+`"}`))).StatusCode)
	r.told(`^violation: .*\$API_TOKEN in the body`)
}

func TestAValueGoesNowhereElse(t *testing.T) {
	r := newRig(t, apiSecret, "WebFetch(domain:api.example.com)", "WebFetch(domain:other.example.com)").start()
	plain := r.server(nil)
	plain.Start()
	assert.Equal(t, http.StatusForbidden, r.get(named(plain.URL, "api")).StatusCode)
	r.told(`^violation: .*goes only by HTTPS to api.example.com`)
	assert.Empty(t, r.arrived())

	other := strings.Replace(r.site(nil), "api", "other", 1)
	r.client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		next.Header = earlier[0].Header
		return nil
	}
	answer := r.get(r.site(http.RedirectHandler(other, http.StatusFound).ServeHTTP))
	assert.True(t, answer.TLS.PeerCertificates[0].Equal(serversAuthority), "a host with no secret is not opened")
	requests := r.arrived()
	assert.Equal(t, []string{value, r.placeholder}, []string{tokenOf(requests[0]), tokenOf(requests[1])})
}

func TestTheCommandsOwnServerGetsOnlyThePlaceholder(t *testing.T) {
	r := newRig(t, "Secret(API_TOKEN for 127.0.0.1)")
	own := r.server(nil)
	own.StartTLS()
	r.own = own.Listener.Addr().String()
	r.start().get(own.URL)
	assert.Equal(t, r.placeholder, tokenOf(r.arrived()[0]))
}

func TestNothingIsSentUnderABadCertificate(t *testing.T) {
	r := newRig(t, apiSecret, "Secret(API_TOKEN for api.example.test)").start()
	// The proxy's own authority is as unknown outside as any other.
	own, err := tunnelURL("api.example.com:443")
	require.NoError(t, err)
	certificate, err := r.opener.authority.sign([]hosts.URL{own})
	require.NoError(t, err)
	unknown := r.server(nil)
	unknown.TLS.Certificates = []tls.Certificate{*certificate}
	unknown.StartTLS()
	for address, why := range map[string]string{named(unknown.URL, "api"): "unknown authority", strings.Replace(r.site(nil), ".com", ".test", 1): "not api.example.test"} {
		assert.Equal(t, http.StatusBadGateway, r.get(address).StatusCode)
		r.told(`^warning: .*sent nothing to api.example.*` + why + `.*SSL_CERT_FILE`)
	}
	assert.Empty(t, r.arrived())
}

func TestARequestMustNameTheHostOfItsTunnel(t *testing.T) {
	r := newRig(t, apiSecret, "WebFetch(domain:other.example.com)").start()
	site := r.site(nil)
	for _, host := range []string{"other.example.com", "api.example.com:1"} {
		request := r.request(http.MethodGet, site, nil)
		request.Host = host
		assert.Equal(t, http.StatusForbidden, r.send(request).StatusCode)
		r.told(`^violation: .*names another host, "` + host + `"; the program must connect`)
	}
	assert.Empty(t, r.arrived())
}

func TestAClientThatPinsIsToldTheWayOut(t *testing.T) {
	const line = `the sandbox of the skill sample did not accept the certificate.*SSL_CERT_FILE.*clawguard grant .*Env\(API_TOKEN\)`
	r := newRig(t, apiSecret).start()
	require.Error(t, tls.Client(r.tunnelTo(r.site(nil)), &tls.Config{ServerName: "api.example.com", RootCAs: trustedAuthorities()}).Handshake())
	r.told("^warning: .*" + line)

	// One that only closes may have had no use for the connection, so it is named only if the command fails.
	r = newRig(t, apiSecret).start()
	silent := r.secured(r.tunnelTo(r.site(nil)))
	require.NoError(t, silent.Handshake())
	silent.Close()
	r.Close()
	assert.Empty(t, r.lines)
	assert.Regexp(t, line, r.Hints())
}

// talker starts a server of another protocol than HTTP, which greets and then repeats what it hears.
func talker(t *testing.T, greeting string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				fmt.Fprint(conn, greeting)
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
	return named(listener.Addr().String(), "api")
}

func TestAnotherProtocolPassesAndGetsNoValue(t *testing.T) {
	r := newRig(t, apiSecret).start()
	for _, greeting := range []string{"", "220 ready\n"} {
		conn := r.tunnelTo(talker(t, greeting))
		heard := func(want string) {
			got := make([]byte, len(want))
			_, err := io.ReadFull(conn, got)
			require.NoError(t, err)
			assert.Equal(t, want, string(got))
		}
		heard(greeting)
		fmt.Fprint(conn, "SSH-2.0-"+r.placeholder)
		heard("SSH-2.0-" + r.placeholder)
	}
}

func TestASlowClientStillGetsItsSecret(t *testing.T) {
	r := newRig(t, apiSecret).start()
	server, dialled := r.server(nil), make(chan struct{}, 100)
	server.Config.ConnState = func(net.Conn, http.ConnState) { dialled <- struct{}{} }
	server.StartTLS()
	conn := r.secured(r.tunnelTo(named(server.URL, "api")))
	<-dialled // the proxy has tired of waiting
	require.NoError(t, r.request(http.MethodGet, named(server.URL, "api"), nil).Write(conn))
	_, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, value, tokenOf(r.arrived()[0]))
}

func TestAnAnswerThatCannotBeReadIsHeldBack(t *testing.T) {
	r := newRig(t, apiSecret).start()
	for why, handle := range map[string]http.HandlerFunc{
		"compressed": func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Encoding", tokenOf(request))
			fmt.Fprint(w, "unreadable")
		},
		"a part": func(w http.ResponseWriter, request *http.Request) {
			request.Header.Set("Range", request.Header.Get("Request-Range"))
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(tokenOf(request)))
		},
	} {
		answer := r.get(r.site(handle), "Request-Range: bytes=0-20")
		assert.Equal(t, http.StatusBadGateway, answer.StatusCode)
		requireHidden(t, answer.Header, answer.text)
		r.told(`^warning: .*held back an answer from api.example.com.*` + why + `.*Env\(API_TOKEN\)`)
	}
}

func TestARangeIsThatPartOfTheMaskedWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	stored := strings.Join([]string{"", strings.Repeat("text ", 60), "", fmt.Sprintf(" %x ", value), ""}, value)
	serve := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, request *http.Request) {
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(text))
		}
	}
	r := newRig(t, apiSecret).start()
	site := r.site(serve(stored))
	whole := r.get(site).text
	requireHidden(t, whole)
	for range 300 {
		first, length := random.IntN(len(stored)+150), 1+random.IntN(60)
		span := []string{fmt.Sprint(first, "-", first+length-1), fmt.Sprint(first, "-"), fmt.Sprint("-", first+1)}[random.IntN(3)]
		request := r.request([]string{http.MethodGet, http.MethodGet, http.MethodHead}[random.IntN(3)], site, nil, "Range: bytes="+span)
		want := httptest.NewRecorder()
		serve(whole)(want, request)
		got := r.send(request)
		require.Equal(t, want.Code, got.StatusCode, span)
		require.Equal(t, want.Header().Get("Content-Range"), got.Header.Get("Content-Range"), span)
		if want.Code == http.StatusPartialContent {
			require.Equal(t, want.Body.String(), got.text, span)
		}
	}
	assert.Equal(t, whole, r.get(site, "Range: bytes=0-9,10-19").text)
}

func TestAWebSocketIsMaskedByMessage(t *testing.T) {
	const text, ping = 1, 9
	r := newRig(t, apiSecret).start()
	padding := func(at int) string { return strings.Repeat(".", at*at*40) } // for each way to give a length
	site := r.site(func(w http.ResponseWriter, request *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, err) {
			return
		}
		defer conn.Close()
		token := tokenOf(request)
		fmt.Fprintf(conn, "HTTP/1.1 101 %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nX-Echo: %[1]s\r\n\r\n", token)
		for at := range token {
			_, _ = conn.Write(slices.Concat(frame(text, []byte(token[:at])), frame(finalFrame|ping, []byte(token)), frame(finalFrame, []byte(token[at:]+padding(at)))))
		}
	})
	conn := r.secured(r.tunnelTo(site))
	require.NoError(t, r.request(http.MethodGet, site, nil, "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Extensions: permessage-deflate").Write(conn))
	got, err := io.ReadAll(conn)
	require.NoError(t, err)
	head, frames, _ := strings.Cut(string(got), "\r\n\r\n")
	requireHidden(t, head)
	var want []byte
	for at := range value {
		want = slices.Concat(want, frame(finalFrame|ping, []byte(r.placeholder)), frame(finalFrame|text, []byte(r.placeholder+padding(at))))
	}
	assert.True(t, string(want) == frames, head)
	assert.Empty(t, r.arrived()[0].Header.Get("Sec-WebSocket-Extensions"))
}

func TestGRPCIsMaskedByMessage(t *testing.T) {
	message := func(text string) string {
		return string(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(text)))) + text
	}
	r := newRig(t, apiSecret).start()
	site := r.site(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/grpc+proto")
		if request.URL.Path == "/feigned" { // the message would end inside the value
			fmt.Fprint(w, message(value[:20])+value[20:])
			return
		}
		for _, c := range []byte(message(tokenOf(request))) {
			_, _ = w.Write([]byte{c})
			w.(http.Flusher).Flush()
		}
		w.Header().Set(http.TrailerPrefix+"Grpc-Message", tokenOf(request))
	})
	answer := r.get(site)
	assert.Equal(t, message(r.placeholder), answer.text)
	assert.Equal(t, r.placeholder, answer.Trailer.Get("Grpc-Message"))
	requireHidden(t, r.get(site+"/feigned").text)
}
