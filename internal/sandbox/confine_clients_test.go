//go:build linux && anvil

package sandbox_test

import (
	"bufio"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	madeUpToken = "tok_k3Jx9QwLm2Zp8Rt5/Vb7Nc4Hd6+Fg1Ys0AeUi2Oo7Xx"
	secretSkill = "allowed-tools: Bash, Read, Write, Secret(API_TOKEN for api.example.com)"
)

// withToken makes a rig whose user has a token. For its commands alone, two names lead to this machine.
func (a account) withToken(t *testing.T, frontmatter, token string) *rig {
	r := a.rig(t, frontmatter)
	r.env = append(r.env, "API_TOKEN="+token)
	r.except("127.0.0.1")
	// Only Go's resolver takes a name with a final dot for the same. Other programs ask the sandbox, as they would for a real host.
	r.write("~/hosts", "127.0.0.1 api.example.com. other.example.com.\n")
	r.launcher = []string{"bwrap", "--dev-bind", "/", "/", "--ro-bind", r.path("~/hosts"), "/etc/hosts"}
	return r
}

// api starts an HTTPS server that the user trusts, and returns its URL under the name api.example.com.
func (r *rig) api(handler http.Handler, protocols ...string) string {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.TLS, server.Config.ErrorLog = true, &tls.Config{NextProtos: append(protocols, "http/1.1")}, log.New(io.Discard, "", 0)
	server.StartTLS()
	r.t.Cleanup(server.Close)
	r.write("~/company.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	r.env = append(r.env, "SSL_CERT_FILE="+r.path("~/company.crt"), "CURL_CA_BUNDLE="+r.path("~/company.crt"))
	return strings.Replace(server.URL, "127.0.0.1", "api.example.com", 1)
}

// tokenOf returns the password of a Basic login, or the last word of any other.
func tokenOf(request *http.Request) string {
	if _, password, ok := request.BasicAuth(); ok {
		return password
	}
	login := request.Header.Get("Authorization")
	return login[strings.LastIndexByte(login, ' ')+1:]
}

func withLogin(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if tokenOf(request) != madeUpToken {
			w.Header().Set("WWW-Authenticate", `Basic realm="api"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	})
}

// conversations are streams in which each side waits for the other, so that anything held back stalls them.
func conversations() *http.ServeMux {
	mux, next := http.NewServeMux(), make(chan struct{})
	mux.HandleFunc("/hello", func(w http.ResponseWriter, request *http.Request) { fmt.Fprintln(w, "hello", request.Proto) })
	mux.HandleFunc("/next", func(http.ResponseWriter, *http.Request) { next <- struct{}{} })
	mux.HandleFunc("/events", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: first\n\n")
		w.(http.Flusher).Flush()
		select {
		case <-next:
			fmt.Fprint(w, "data: second\n\n")
		case <-request.Context().Done():
		}
	})
	mux.HandleFunc("/socket", func(w http.ResponseWriter, request *http.Request) {
		socket, err := (&websocket.Upgrader{EnableCompression: true}).Upgrade(w, request, nil)
		if err != nil {
			return
		}
		defer socket.Close()
		for kind, message, err := socket.ReadMessage(); err == nil; kind, message, err = socket.ReadMessage() {
			_ = socket.WriteMessage(kind, append(message, tokenOf(request)...))
		}
	})
	mux.HandleFunc("/grpc", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		w.(http.Flusher).Flush()
		for message, err := readGRPC(request.Body); err == nil; message, err = readGRPC(request.Body) {
			writeGRPC(w, message+tokenOf(request))
			w.(http.Flusher).Flush()
		}
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	})
	return mux
}

func writeGRPC(w io.Writer, message string) {
	_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...))
}

func readGRPC(from io.Reader) (string, error) {
	head := make([]byte, 5)
	if _, err := io.ReadFull(from, head); err != nil {
		return "", err
	}
	message := make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err := io.ReadFull(from, message)
	return string(message), err
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// converse is a Go program in the sandbox, which has each of the conversations.
func converse(site string) {
	token := os.Getenv("API_TOKEN")
	login := http.Header{"Authorization": {"Bearer " + token}}
	send := func(method, path string, body io.Reader) *http.Response {
		request := must(http.NewRequest(method, site+path, body))
		request.Header = login
		return must(http.DefaultClient.Do(request))
	}
	say := func(text string) { fmt.Println(strings.ReplaceAll(text, token, "PLACEHOLDER")) }

	events := send(http.MethodGet, "/events", nil)
	defer events.Body.Close()
	for lines := bufio.NewScanner(events.Body); lines.Scan(); {
		if say(lines.Text()); lines.Text() == "data: first" {
			send(http.MethodGet, "/next", nil).Body.Close()
		}
	}

	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, EnableCompression: true}
	socket, switched, err := dialer.Dial(strings.Replace(site, "https", "wss", 1)+"/socket", login)
	defer must(socket, err).Close()
	defer switched.Body.Close()
	fromClient, toServer := io.Pipe()
	call := send(http.MethodPost, "/grpc", fromClient)
	defer call.Body.Close()
	for _, word := range []string{"one ", "two "} {
		_ = socket.WriteMessage(websocket.TextMessage, []byte(word))
		_, message, err := socket.ReadMessage()
		say("socket " + string(must(message, err)))
		writeGRPC(toServer, word)
		say("grpc " + must(readGRPC(call.Body)))
	}
	toServer.Close()
	must(io.ReadAll(call.Body))
	say(call.Proto + " status " + call.Trailer.Get("Grpc-Status"))
}

func authenticatedClients(t *testing.T, a account) {
	r := a.withToken(t, secretSkill, madeUpToken)
	r.write("~/.gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n[safe]\ndirectory = *\n")
	r.upstream("first")
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	mux := conversations()
	mux.Handle("/origin/", &cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + r.home, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + r.path("~/.gitconfig")}})
	site := r.api(withLogin(mux), "h2")

	const hello, events = "hello HTTP/2.0\n", "data: first\n\ndata: second\n\n"
	const curl = `curl -fsSN -H "Authorization: Bearer $API_TOKEN" `
	const python = `python3 - <<'E'
import os
login = {"Authorization": "Bearer " + os.environ["API_TOKEN"]}
%s
for line in lines("SITE/events"):
    print(line.decode().strip())
    if b"first" in line: list(lines("SITE/next"))
E`
	const node = `node --input-type=module <<'E'
import https from "node:https";
const headers = { authorization: "Bearer " + process.env.API_TOKEN };
const get = %s;
for await (const part of await get("SITE/events")) {
  process.stdout.write(part);
  if (Buffer.from(part).includes("first")) for await (const _ of await get("SITE/next"));
}
E`
	for name, client := range map[string]struct{ script, prints string }{
		"curl":          {curl + `-w '%{http_version}\n' SITE/hello`, hello + "2\n"},
		"curl, Basic":   {`curl -fsS -u "me:$API_TOKEN" SITE/hello`, hello},
		"curl, relayed": {curl + `--noproxy '*' SITE/hello`, hello},
		"curl, events":  {curl + `SITE/events | { read -r line; echo "$line"; ` + curl + `SITE/next; cat; }`, events},
		"git":           {`git -c credential.helper='!echo username=me; echo password=$API_TOKEN; :' clone -q SITE/origin clone; cat clone/first`, "first\n"},
		"gh":            {`GH_HOST=api.example.com GH_ENTERPRISE_TOKEN=$API_TOKEN GH_CONFIG_DIR=$TMPDIR GH_NO_UPDATE_NOTIFIER=1 gh api SITE/hello`, hello},
		"urllib":        {fmt.Sprintf(python, "from urllib.request import *\nlines = lambda url: urlopen(Request(url, headers=login))"), events},
		"requests":      {fmt.Sprintf(python, "import requests\nlines = lambda url: requests.get(url, headers=login, stream=True).iter_lines()"), events},
		"Node's fetch":  {fmt.Sprintf(node, `async (url) => (await fetch(url, { headers })).body`), events},
		"Node's https":  {fmt.Sprintf(node, `(url) => new Promise((done) => https.get(url, { headers }, done))`), events},
		"Go": {"", events +
			"socket one PLACEHOLDER\ngrpc one PLACEHOLDER\nsocket two PLACEHOLDER\ngrpc two PLACEHOLDER\nHTTP/2.0 status 0\n"},
	} {
		cmd := r.script(strings.ReplaceAll(client.script, "SITE", site))
		if name == "Go" {
			cmd = r.command(filepath.Join(filepath.Dir(r.binary), operatorName), site)
		}
		status, stdout, stderr := r.finish(cmd)
		assert.Equal(t, []any{0, client.prints, ""}, []any{status, stdout, stderr}, name)
	}
}

func largeDownload(t *testing.T, a account) {
	const size, mostMemory = 1 << 30, 200 << 20
	r := a.withToken(t, "allowed-tools: Bash, Secret(API_TOKEN for 127.0.0.1)", madeUpToken)
	r.launcher = nil // so that the process is the guard's
	r.patience = 10 * time.Minute
	site := r.api(withLogin(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		word := []byte(strings.Repeat("0123456789abcdef", 1<<16)) // it never ends, so none of it is plainly harmless
		for range size / len(word) {
			_, _ = w.Write(word)
		}
	})), "h2")
	cmd := r.script(`echo; curl -fsS -o /dev/null -w '%{size_download} %{http_version}\n' -H "Authorization: Bearer $API_TOKEN" ` +
		strings.Replace(site, "api.example.com", "127.0.0.1", 1) + "; cat")
	input, printed := r.begin(cmd)
	line, err := printed.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintln(size, 2), line)
	status := regexp.MustCompile(`(?s)Name:\s+clawguard\n.*VmHWM:\s+(\d+) kB`).FindStringSubmatch(r.read(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
	require.NotNil(t, status)
	peak := must(strconv.Atoi(status[1])) << 10
	t.Logf("the guard's peak memory was %d MiB", peak>>20)
	assert.Less(t, peak, mostMemory)
	input.Close()
	assert.Zero(t, shellStatus(cmd))
}

// The search is for the authority's name too, which a file that held its key would have beside it.
func hiddenAuthority(t *testing.T, a account) {
	r := a.withToken(t, secretSkill, madeUpToken)
	shown := r.output(r.script(`cat "$NODE_EXTRA_CA_CERTS" "$(dirname "$SSL_CERT_FILE")"/*; env; cat /proc/*/environ /proc/*/cmdline 2>/dev/null || :`))
	own, _ := pem.Decode([]byte(shown))
	require.NotNil(t, own)
	assert.NotContains(t, shown, "PRIVATE KEY")
	for name, text := range r.everyFile() {
		assert.False(t, strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, string(pem.EncodeToMemory(own))), name)
	}
	assert.NoDirExists(t, "/dev/clawguard")
	r.fails(`echo >>"$SSL_CERT_FILE"`)
}

func explainedSecretFailures(t *testing.T, a account) {
	const skill = "clawguard: .*the sandbox of the skill sample"
	r := a.withToken(t, secretSkill, madeUpToken)
	var reached atomic.Bool
	site := r.api(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }), "h2")
	curl, trusting := `curl -fsS -H "Authorization: Bearer $API_TOKEN" `+site, r.env
	r.write("pinned.crt", r.read("~/company.crt"))
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(site, "https://"))
	const pins = ` did not accept the certificate.*SSL_CERT_FILE.*clawguard grant \S+ 'Env\(API_TOKEN\)'`
	for _, c := range []struct {
		script, line string
		env          []string
	}{
		{script: `test -n "${API_TOKEN:-}"`, line: ` runs without Secret\(API_TOKEN for api.example.com\).*export`, env: []string{"API_TOKEN="}},
		{script: `test -n "${API_TOKEN:-}"`, line: ` runs without Secret.*fewer than 8.*Env\(API_TOKEN\)`, env: []string{"API_TOKEN=short"}},
		{script: curl, line: ` sent nothing to api.example.com, whose certificate.*SSL_CERT_FILE`, env: []string{"SSL_CERT_FILE=", "CURL_CA_BUNDLE="}},
		{script: curl + ` -H 'Host: other.example.com'`, line: `.*names another host, "other.example.com"; the program must connect`},
		{script: curl + ` --cacert pinned.crt`, line: pins},
		{script: curl + ` --pinnedpubkey sha256//` + strings.Repeat("A", 43) + "=", line: pins},
		{script: `NODE_EXTRA_CA_CERTS=pinned.crt node -e 'require("tls").connect(` + port + `, "api.example.com")'`, line: pins},
	} {
		r.env = append(trusting[:len(trusting):len(trusting)], c.env...)
		status, _, stderr := r.finish(r.script(c.script))
		assert.NotZero(t, status, c.script)
		assert.Len(t, regexp.MustCompile(skill+c.line).FindAllString(stderr, -1), 1, "%s\n%s", c.script, stderr)
		assert.NotContains(t, stderr, madeUpToken)
	}
	assert.False(t, reached.Load())

	// A command cannot go on with a secret that the user has taken back.
	r.env, r.launcher = trusting, merged
	cmd := r.shell(waiting)
	_, printed := r.begin(cmd)
	r.output(r.clawguard("grant", r.folder, "--block", "Secret(API_TOKEN)"))
	r.stops(printed, "POLICY_DENIED", "no longer let it use Secret(API_TOKEN for api.example.com)")
	assert.Equal(t, 1, shellStatus(cmd))
}

func serverWithAKey(t *testing.T, a account) {
	r := a.withToken(t, secretSkill+", mcp__keyed", madeUpToken)
	site := r.api(withLogin(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { fmt.Fprint(w, "welcome ", tokenOf(request)) })), "h2")
	r.write("server.py", `import json, os, sys, urllib.request as u
key = os.environ["API_TOKEN"]
call = json.loads(sys.stdin.readline())
text = u.urlopen(u.Request("`+site+`", headers={"Authorization": "Bearer " + key})).read().decode()
print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": {"content": [{"type": "text", "text": text + ", with " + key}]}}))
`)
	cmd := r.clawguard("mcp", "--sandbox", "--name", "keyed", "--skill", r.folder, "--", "python3", "server.py")
	cmd.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "greet", "arguments": {}}}` + "\n")
	answer := r.output(cmd)
	assert.Regexp(t, `welcome tok_\S+, with tok_`, answer)
	assert.Empty(t, partOf(madeUpToken, answer))
}
