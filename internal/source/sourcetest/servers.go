package sourcetest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// Token is the password that the HTTPS server takes, with any user's name.
const Token = "token-for-tests"

// Server serves the repositories in a folder until the test ends.
type Server struct {
	// URL, a slash and a repository's path in the folder make its address.
	URL string
	// Env is the environment of a user who has access, and Stranger of one who only trusts the server.
	Env, Stranger []string
}

// Backend serves the repositories in root to anyone, with git http-backend.
func Backend(root string) http.Handler {
	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, Isolated...)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// CGI needs the length of a request, which git does not give for a long one.
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	})
}

// HTTPS serves root to those who have [Token]. The user's git gets it from a credential helper.
func HTTPS(t testing.TB, root string) Server {
	backend := Backend(root)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != Token {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	authority := write(t, dir, "authority.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	tokens := write(t, dir, "tokens", []byte(strings.Replace(server.URL, "://", "://user:"+Token+"@", 1)+"\n"))
	settings := write(t, dir, "gitconfig", fmt.Appendf(nil, "[credential]\nhelper = store --file '%s'\n", tokens))
	stranger := append(slices.Clip(Isolated), "GIT_SSL_CAINFO="+authority)
	return Server{URL: server.URL, Stranger: stranger, Env: append(slices.Clip(stranger), "GIT_CONFIG_GLOBAL="+settings)}
}

func write(t testing.TB, dir, name string, data []byte) string {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	return filepath.ToSlash(filepath.Join(dir, name))
}

// SSH serves root to the holder of one key. The client is the real ssh.
func SSH(t testing.TB, root string) Server {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs ssh")
	}
	dir := t.TempDir()
	newKey := func(name string) (ssh.Signer, string) {
		_, key, unmade := ed25519.GenerateKey(nil)
		signer, unusable := ssh.NewSignerFromKey(key)
		block, err := ssh.MarshalPrivateKey(key, "")
		require.NoError(t, errors.Join(unmade, unusable, err))
		return signer, write(t, dir, name, pem.EncodeToMemory(block))
	}
	host, _ := newKey("host")
	user, userFile := newKey("user")
	_, strangerFile := newKey("stranger")
	settings := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	settings.AddHostKey(host)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serveConnection(conn, settings, root)
		}
	}()
	known := write(t, dir, "known_hosts", []byte(knownhosts.Line([]string{listener.Addr().String()}, host.PublicKey())+"\n"))
	env := func(key string) []string {
		return append(slices.Clip(Isolated), fmt.Sprintf("GIT_SSH_COMMAND=ssh -F none -o IdentityAgent=none -o IdentitiesOnly=yes -i '%s' -o 'UserKnownHostsFile=%s'", key, known))
	}
	return Server{URL: "ssh://git@" + listener.Addr().String(), Env: env(userFile), Stranger: env(strangerFile)}
}

func serveConnection(conn net.Conn, settings *ssh.ServerConfig, root string) {
	defer conn.Close()
	_, sessions, requests, err := ssh.NewServerConn(conn, settings)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for session := range sessions {
		if channel, requests, err := session.Accept(); err == nil {
			go serveSession(channel, requests, root)
		}
	}
}

// serveSession runs git upload-pack, and no other command.
func serveSession(channel ssh.Channel, requests <-chan *ssh.Request, root string) {
	defer channel.Close()
	env := append(os.Environ(), Isolated...)
	for request := range requests {
		var variable struct{ Name, Value string }
		if request.Type == "env" && ssh.Unmarshal(request.Payload, &variable) == nil && variable.Name == "GIT_PROTOCOL" {
			env = append(env, "GIT_PROTOCOL="+variable.Value)
		}
		var run struct{ Command string }
		_ = ssh.Unmarshal(request.Payload, &run) // other requests leave it empty
		name, isFetch := strings.CutPrefix(run.Command, "git-upload-pack ")
		_ = request.Reply(isFetch, nil)
		if request.Type != "exec" || !isFetch {
			continue
		}
		cmd := exec.Command("git", "upload-pack", filepath.Join(root, filepath.Clean("/"+strings.Trim(name, "'"))))
		cmd.Env, cmd.Stdout, cmd.Stderr = env, channel, channel.Stderr()
		// Run would wait for the client to close its end, if the channel were the input itself.
		input, err := cmd.StdinPipe()
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(input, channel)
			input.Close()
		}()
		_ = cmd.Run() // the client is told the status
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(cmd.ProcessState.ExitCode())}))
		return
	}
}
