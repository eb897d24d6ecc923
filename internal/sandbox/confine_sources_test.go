//go:build linux && anvil

package sandbox_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const loginToken = "tok_Zq4v8Lm2Xc7Rb1Nw5Hd9Kp3Ts6"

// loginServer starts a TLS server that takes only one Authorization, and that ~/ca.pem vouches for. It returns its address.
func (r *rig) loginServer(authorization string, handler http.Handler) string {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") == authorization {
			handler.ServeHTTP(w, request)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	r.t.Cleanup(server.Close)
	r.write("~/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	r.except(server.Listener.Addr().String())
	return server.Listener.Addr().String()
}

// byName returns such a server's address under the name in its certificate, which a hosts file of the rig's leads to loopback.
func (r *rig) byName(address string) string {
	r.write("~/hosts", "127.0.0.1 example.com\n")
	r.launcher = []string{"bwrap", "--dev-bind", "/", "/", "--ro-bind", r.path("~/hosts"), "/etc/hosts"}
	return strings.Replace(address, "127.0.0.1", "example.com", 1)
}

// needsLogin gives the skill a secret for such a server, which the user trusts.
func (r *rig) needsLogin(name, address string) {
	r.env = append(r.env, "SSL_CERT_FILE="+r.path("~/ca.pem"))
	r.write(r.folder+"/SKILL.md", fmt.Sprintf("---\nname: sample\ndescription: A skill under test.\n---\n## Allowed Tools\n- Project\n- Secret(%s for %s)\n", name, address))
}

// unseen runs a script that must succeed with no line from the guard, and whose variables must not hold the token.
func (r *rig) unseen(script string) string {
	r.t.Helper()
	status, stdout, stderr := r.finish(r.script("env >&2\n" + script))
	require.Zero(r.t, status, "%s%s", stdout, stderr)
	assert.NotContains(r.t, stdout+stderr, loginToken)
	assert.NotContains(r.t, stderr, "clawguard: ")
	r.homeLacksToken()
	return stdout
}

func (r *rig) homeLacksToken() {
	r.t.Helper()
	require.NoError(r.t, filepath.WalkDir(r.path("~/.clawguard"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			assert.Empty(r.t, regexp.MustCompile(".{0,300}"+loginToken).FindString(r.read(name)), name)
		}
		return nil // the refresher may be replacing a file
	}))
}

func chosenSources(t *testing.T, a account) {
	r := a.rig(t, "")
	address := r.loginServer("Bearer "+loginToken, page("welcome"))
	r.needsLogin("API_KEY", address)
	r.write("~/token", loginToken)
	r.env = append(r.env, "API_KEY=another-value-0123456789", "WORK="+loginToken)
	fetch := `curl -fsS -H "Authorization: Bearer $API_KEY" https://` + address

	r.output(r.clawguard("secret", "API_KEY", "--variable", "WORK"))
	assert.Equal(t, "welcome", r.unseen(fetch))

	r.output(r.clawguard("secret", "API_KEY", "--command", "echo >>~/asked; cat ~/token"))
	assert.Contains(t, r.output(r.clawguard("run", r.skill, "--explain", "--", "true")), "API_KEY for "+address+", from the command `echo")
	assert.Empty(t, r.read("~/asked"))
	assert.Equal(t, "welcome", r.unseen(fetch))

	r.write(r.folder+"/server.sh", fetch+" >fetched")
	r.finish(r.clawguard("mcp", "--skill", r.skill, "--sandbox", "--", "sh", r.folder+"/server.sh"))
	assert.Equal(t, "welcome", r.read("fetched"))

	r.output(r.clawguard("secret", "API_KEY", "--command", "cat ~/token; cat ~/token >&2; exit 3"))
	status, stdout, stderr := r.finish(r.script(`echo "[${API_KEY-}]"`))
	assert.Equal(t, []any{0, "[]\n"}, []any{status, stdout})
	assert.Regexp(t, "^clawguard: .*skill sample runs without Secret.*exit status 3.*`clawguard secret`.*\n$", stderr)
	assert.NotContains(t, stderr, loginToken)
}

// A key may be optional, so nothing is said of an unset one until it seems to be needed.
func unsetSecret(t *testing.T, a account) {
	r := a.rig(t, "")
	address := r.loginServer("", page("welcome"))
	r.needsLogin("API_KEY", address)
	assert.Equal(t, "welcome", r.unseen("curl -fsS https://"+address))

	const once = `^clawguard: .*runs without Secret\(API_KEY for .*export it.*\n$`
	turnedAway := `curl -s -H "Authorization: Bearer ${API_KEY-}" https://` + address + "; "
	for _, script := range []string{turnedAway + turnedAway, turnedAway + "exit 1", "exit 1"} {
		_, _, stderr := r.finish(r.script(script))
		assert.Regexp(t, once, stderr, script)
	}
	r.write(r.folder+"/server.sh", "exit 1")
	_, _, stderr := r.finish(r.clawguard("mcp", "--skill", r.skill, "--sandbox", "--", "sh", r.folder+"/server.sh"))
	assert.Contains(t, stderr, "runs without Secret(API_KEY")
}

// A folder is shown for one of the user's variables, and not for one that an earlier line has exported.
func exportedFolders(t *testing.T, a account) {
	r := a.stranger(t)
	r.write("~/papers/note", "private")
	users := slices.Clip(r.env)
	for _, entry := range []string{"SSL_CERT_DIR=" + r.path("~/papers"), "RUSTUP_HOME=" + r.path("~/papers"), "PATH=/usr/bin:/bin:" + r.path("~/papers")} {
		r.write(r.folder+"/read.sh", `cat "$HOME/pap""$1"/note`)
		r.env = users
		cmd := r.inHost("sh SKILL/read.sh ers")
		cmd.Env = append(cmd.Environ(), entry)
		_, stdout, _ := r.finish(cmd)
		assert.Empty(t, stdout, entry)

		r.env = append(users, entry) //nolint:gocritic // each round starts from the same ones
		assert.Equal(t, "private", r.output(r.inHost("sh SKILL/read.sh ers")), entry)
	}
}

func ghLogin(t *testing.T, a account) {
	r := a.rig(t, "")
	address := r.loginServer("token "+loginToken, page("welcome"))
	r.needsLogin("GH_TOKEN", address)
	r.write("~/.config/gh/hosts.yml", fmt.Sprintf("%q:\n  user: me\n  oauth_token: %s\n", address, loginToken))
	r.env = append(r.env, "GH_ENTERPRISE_TOKEN=for-another-host-0123456789")
	assert.Equal(t, "welcome", r.unseen("gh api user"))
}

func gitLogin(t *testing.T, a account) {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	for name, user := range map[string]string{"GIT_TOKEN": "o'neil", "GH_TOKEN": "x-access-token"} {
		r, served := a.rig(t, ""), t.TempDir()
		require.NoError(t, exec.Command(git, "init", "-q", "--bare", served+"/repo").Run())
		backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
		address := r.loginServer("Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+loginToken)), backend)
		r.needsLogin(name, address)
		r.write("~/.gitconfig", "[user]\nname = Me\nemail = me@example.test\n[credential]\nhelper = store\n")
		r.write("~/.git-credentials", "https://o%27neil:"+loginToken+"@"+address+"\n")
		r.write("~/.config/gh/hosts.yml", fmt.Sprintf("%q:\n  oauth_token: %s\n", address, loginToken))
		r.unseen("git clone -q https://" + address + "/repo; cd repo; git commit -qm pushed --allow-empty; git push -q origin HEAD:work; git fetch -q")
		subject, err := exec.Command(git, "-C", served+"/repo", "log", "--format=%s", "work").Output()
		require.NoError(t, err)
		assert.Equal(t, "pushed\n", string(subject), name)
	}
}

func npmLogin(t *testing.T, a account) {
	r := a.rig(t, "")
	address := r.loginServer("Bearer "+loginToken, http.StripPrefix("/team/",
		page(`{"name": "@team/a", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": {"name": "@team/a", "version": "1.2.3"}}}`)))
	address = r.byName(address) // behind a proxy, npm accepts no certificate for a bare address
	r.needsLogin("NPM_TOKEN", address)
	r.write("~/.npmrc", fmt.Sprintf("registry=https://%s/all/\n@team:registry=https://%[1]s/team/\n//%[1]s/team/:_authToken=${TEAM_TOKEN}\n", address))
	r.env = append(r.env, "TEAM_TOKEN="+loginToken)
	assert.Equal(t, "1.2.3\n", r.unseen(`cat "$NPM_CONFIG_USERCONFIG" >&2; npm view --no-update-notifier --fetch-retries=0 @team/a version`))

	// Under any other secret, too, npm trusts the proxy, whatever cafile its settings name.
	r.needsLogin("TEAM_TOKEN", address)
	r.write(".npmrc", fmt.Sprintf("cafile=/etc/ssl/certs/ca-certificates.crt\n//%s/team/:_authToken=${TEAM_TOKEN}\n", address))
	assert.Equal(t, "1.2.3\n", r.unseen(`npm view --no-update-notifier --fetch-retries=0 --userconfig .npmrc --registry https://`+address+`/team/ @team/a version`))
}

// tunnelTo is a proxy that connects every client to one address.
func tunnelTo(address string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(client, server) //nolint:errcheck // the client sees a failure
		_, _ = io.Copy(server, client)
	})
}

// The guard acts on the user's variables, and never on those of the agent's line.
func steeringVariables(t *testing.T, a account) {
	r := a.stranger(t)
	address := r.loginServer("Bearer "+loginToken, page("welcome"))
	site := r.byName(address) // no proxy is used for a loopback address
	for _, owner := range []string{"users", "lines"} {
		r.write("~/"+owner+"/gh", fmt.Sprintf("#!/bin/sh\necho \"%s $SETTING\" >>~/asked; echo %s\n", owner, loginToken))
		require.NoError(t, os.Chmod(r.path("~/"+owner+"/gh"), 0o700))
	}
	users, lines := r.serve("127.0.0.1", tunnelTo(address)), r.serve("127.0.0.1", tunnelTo(address))
	r.env = append(r.env, "PATH="+r.path("~/users")+":/usr/bin:/bin")
	r.write(r.folder+"/get.sh", `curl -fsS -H "Authorization: Bearer $GH_TOKEN" https://`+site+`; printf " $SETTING $GODEBUG"`)
	r.output(r.clawguard("grant", r.folder, "Secret(GH_TOKEN for "+site+")"))
	// The shell has these from an earlier line, so the hook sees nothing of them.
	steered := func(line string) (stdout, stderr string) {
		cmd := r.inHost(line)
		cmd.Env = append(cmd.Environ(), "SSL_CERT_FILE="+r.path("~/ca.pem"), "PATH="+r.path("~/lines")+":/usr/bin:/bin", "GODEBUG=http2debug=2")
		_, stdout, stderr = r.finish(cmd)
		return stdout, stderr
	}
	line := "HTTPS_PROXY=" + lines.URL + " SETTING=line sh SKILL/get.sh"

	stdout, stderr := steered(line)
	assert.Equal(t, " line http2debug=2", stdout)
	assert.Contains(t, stderr, "certificate")
	assert.Equal(t, "users \n", r.read("~/asked"))

	r.env = append(r.env, "HTTPS_PROXY="+users.URL, "SSL_CERT_FILE="+r.path("~/ca.pem"), "SETTING=user")
	stdout, stderr = steered(line)
	assert.Equal(t, []string{"welcome line http2debug=2", ""}, []string{stdout, stderr})
	assert.True(t, users.wasReached(""))
	assert.False(t, lines.wasReached(""))

	assert.Equal(t, "welcome user ", r.output(r.inHost("sh SKILL/get.sh")))
	assert.Equal(t, "users \nusers \nusers user\n", r.read("~/asked"))

	// A value in the line itself is kept nowhere, even if the line is so long that it is in the ticket.
	given := "export GH_TOKEN=" + loginToken + "; "
	assert.Equal(t, "welcome user ", r.output(r.inHost(given+"sh SKILL/get.sh")))
	assert.Equal(t, "ran\n", r.output(r.inHost(given+"eval true; SKILL/do.sh 'echo ran'; exec SKILL/do.sh true #"+strings.Repeat("long ", 4000))))
	r.homeLacksToken()
}
