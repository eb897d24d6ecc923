package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// secretRounds is how often each load is run, and firstRounds each first request. The best counts.
	secretRounds, firstRounds = 2, 5
	secretLoadTime            = "300ms"
	downloadSize              = 64 << 20
)

// secretLoads are the client's options. With -http2 it offers that protocol, as curl and Go do. Python and Node.js do not.
var secretLoads = []struct{ name, options, path string }{
	{"Requests a second, one at a time", "", "/item"},
	{"The same, offering HTTP/2", "-http2", "/item"},
	{"Requests a second, 32 at once", "-workers 32", "/item"},
	{"The same, offering HTTP/2", "-workers 32 -http2", "/item"},
	{"MB a second", "", "/download"},
	{"The same, offering HTTP/2", "-http2", "/download"},
}

// secrets has one client call one TLS server with a token: bare, and in each sandbox, where it has only a placeholder.
// It needs what [sandbox] does.
//
// A request fetches 1 kB, and a download 64 MiB. Rates are of connections that are already open. The skill may reach
// only the secret's host, so neither ClawGuard nor the bare client loads the system's authorities. Where other hosts are
// granted too, curl takes some 15 ms more to load them, as it does in sandbox-runtime.
func secrets(r *report, at site) error {
	b := secretBench{token: "ghp_" + rand.Text() + strings.ToLower(rand.Text()[:10])}
	server := tokenServer(b.token)
	defer server.Close()
	if err := b.prepare(at, server); err != nil {
		return err
	}
	var rows [][]string
	leads := map[string][]float64{}
	for _, load := range secretLoads {
		best := make([]float64, len(b.launchers))
		for range secretRounds {
			for i := range best {
				got := b.run(i, "./secretclient -for "+secretLoadTime+" "+load.options+" "+server.URL+load.path)
				done := got.Requests
				if load.path == "/download" {
					done = got.Bytes / 1e6
				}
				best[i] = max(best[i], done/got.Seconds)
			}
		}
		lead := best[inOurs] / best[inPeer]
		leads[load.path] = append(leads[load.path], lead)
		rows = append(rows, secretRow(load.name, best, lead, func(rate float64) string { return fmt.Sprintf("%.0f", rate) }))
	}

	const curl = `curl --silent --fail --noproxy '' --output /dev/null --header "Authorization: Bearer $API_TOKEN" ` +
		`--write-out "{\"Token\": \"$API_TOKEN\", \"Seconds\": %{time_total}}"`
	for _, client := range []struct{ name, command string }{{"curl", curl}, {"Go", "./secretclient -http2"}} {
		whole, own := make([]float64, len(b.launchers)), make([]float64, len(b.launchers))
		for range firstRounds {
			for i := range whole {
				got := b.run(i, client.command+" "+server.URL+"/item")
				whole[i], own[i] = min(cmp.Or(whole[i], got.nanos), got.nanos), min(cmp.Or(own[i], got.Seconds*1e9), got.Seconds*1e9)
			}
		}
		fromLaunch, fromRequest := whole[inPeer]/whole[inOurs], own[inPeer]/own[inOurs]
		leads["launch"], leads["request"] = append(leads["launch"], fromLaunch), append(leads["request"], fromRequest)
		rows = append(rows, secretRow("A first request by "+client.name+", from the launch", whole, fromLaunch, duration),
			secretRow("The same, from the start of the request", own, fromRequest, duration))
	}
	if b.err != nil {
		return b.err
	}
	r.table([]string{"", "No sandbox", "**ClawGuard**", sandboxPeer, "Lead"}, rows)
	target := func(promise string, leads []float64, wanted float64) {
		r.target(promise, times(slices.Min(leads)), slices.Min(leads) >= wanted)
	}
	target("With a secret, the proxy serves twice sandbox-runtime's requests a second", leads["/item"], 2)
	target("It passes twice its bytes a second", leads["/download"], 2)
	target("A first request is answered in a fifth of its time, from the launch", leads["launch"], 5)
	target("The same, from the start of the request", leads["request"], 5)
	return nil
}

func secretRow(name string, figures []float64, lead float64, format func(float64) string) []string {
	return []string{name, format(figures[unconfined]), format(figures[inOurs]), format(figures[inPeer]), times(lead)}
}

// The indexes of a secretBench's launchers.
const (
	unconfined = iota
	inOurs
	inPeer
)

// secretBench runs clients under each launcher. After a failure it runs no more.
type secretBench struct {
	token, workspace string
	env              []string
	launchers        [3][]string
	err              error
}

// prepare gives both sandboxes the same secret for the same host, and has both trust the server by the same variable.
func (b *secretBench) prepare(at site, server *httptest.Server) error {
	dir, host := filepath.Join(at.root, "secrets"), server.Listener.Addr().String()
	home, skill := filepath.Join(dir, "user"), filepath.Join(dir, "sample")
	settings, authority := filepath.Join(dir, "settings.json"), filepath.Join(dir, "server.pem")
	b.workspace = filepath.Join(dir, "project")
	b.env = []string{"HOME=" + home, "PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "API_TOKEN=" + b.token, "NODE_EXTRA_CA_CERTS=" + authority}
	cli, unbuilt := at.program()
	peer, err := installSandboxPeer(at, settings)
	b.launchers = [...][]string{
		unconfined: {"env", "SSL_CERT_FILE=" + authority, "CURL_CA_BUNDLE=" + authority, "SSL_CERT_DIR=" + dir},
		inOurs:     {cli, "run", skill, "--"},
		inPeer:     peer,
	}
	return errors.Join(unbuilt, err, build(b.workspace, []string{"go", "install", "./secretclient"}),
		write(authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
		write(filepath.Join(skill, "SKILL.md"), "---\nname: sample\ndescription: Calls an API.\n---\n## Allowed Tools\n- Project\n- Secret(API_TOKEN for "+host+")\n"),
		write(filepath.Join(home, ".clawguard", "policy.d", "policy.yaml"), fmt.Sprintf("version: 1\nexceptions: [%q]\n", host)),
		write(settings, fmt.Sprintf(`{
			"network": {"allowedDomains": [%q], "deniedDomains": [], "tlsTerminate": {}},
			"filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
			"credentials": {"envVars": [{"name": "API_TOKEN", "mode": "mask"}]}
		}`, host)))
}

// clientResult is what a client prints, and how long after its launch it did so.
type clientResult struct {
	Token                    string
	Requests, Bytes, Seconds float64
	nanos                    float64
}

// run runs a shell command, which must have seen the real token only if it was unconfined.
func (b *secretBench) run(launcher int, command string) (got clientResult) {
	if b.err != nil {
		return got
	}
	var notes bytes.Buffer
	argv := append(slices.Clip(b.launchers[launcher]), "sh", "client.sh")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = b.workspace, b.env, &notes
	out, err := cmd.StdoutPipe()
	err = errors.Join(err, write(filepath.Join(b.workspace, "client.sh"), "exec "+command))
	start := time.Now()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = json.NewDecoder(out).Decode(&got)
		got.nanos = float64(time.Since(start))
		err = errors.Join(err, cmd.Wait())
	}
	if err == nil && (got.Token == b.token) != (launcher == unconfined) {
		err = fmt.Errorf("the client saw the token %q", got.Token)
	}
	if err != nil {
		b.err = fmt.Errorf("%s, with %s: %w: %s", cmd, command, err, &notes)
	}
	return got
}

// tokenServer answers only requests that hold the token. It speaks HTTP/1.1 and HTTP/2.
func tokenServer(token string) *httptest.Server {
	mux := http.NewServeMux()
	for path, body := range map[string][]byte{"/item": records(1 << 10), "/download": mixedData(downloadSize)} {
		size, sum := fmt.Sprint(len(body)), fmt.Sprint(crc32.ChecksumIEEE(body))
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				http.Error(w, "wrong token", http.StatusUnauthorized)
				return
			}
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Length", size)
			w.Header().Set("Checksum", sum)
			_, _ = w.Write(body) // the client checks it
		})
	}
	server := httptest.NewUnstartedServer(mux)
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	return server
}

// records returns about that many bytes of JSON lines.
func records(size int) (text []byte) {
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, `{"id": %d, "node_id": %q, "state": "open", "title": "The build fails on a clean checkout"}`+"\n", i, rand.Text())
	}
	return text
}

// mixedData is in turn JSON, random bytes such as an archive holds, and base64.
func mixedData(size int) (data []byte) {
	const part = 256 << 10
	random := make([]byte, part)
	for len(data) < size {
		rand.Read(random)
		data = base64.StdEncoding.AppendEncode(append(append(data, records(part)...), random...), random[:part*3/4])
	}
	return data[:size]
}
