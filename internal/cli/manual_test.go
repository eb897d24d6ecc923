package cli_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runByScripts lists the only commands that a reader does not run here, as they need more than Go or are
// the tests themselves. Each has the script that does it in CI, and the text by which that script does.
var runByScripts = map[string]struct{ script, text string }{
	`go install ./cmd/...`:      {"scripts/test-release", "go install -buildvcs=true ./cmd/..."},
	`scripts/test`:              {".ci/run", "scripts/test\n"},
	`"$CLONE/scripts/build-js"`: {"scripts/test-js", "scripts/build-js"},
	`npm install "./$(npm pack --silent "$CLONE/clients/js")"`: {"scripts/test-js", `npm install --loglevel=error "$build/$tarball"`},
	`node agent.mjs`:                      {"scripts/test-js", "run-guide js node agent.mjs"},
	`pip install "$CLONE/clients/python"`: {"scripts/test-python", "install --no-index clawguard-*.whl"},
	`python agent.py`:                     {"scripts/test-python", `run-guide python "$build/bare/bin/python" agent.py`},
}

// offlineTidy stands in for `go mod tidy`, which would download modules. It takes the clone's requirements instead.
const offlineTidy = `sed -n '/^require (/,/^)/p' "$CLONE/go.mod" >>go.mod && cp "$CLONE/go.sum" . && go mod edit -require github.com/clawguard/clawguard@v0.0.0`

func TestTheManual(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(filepath.Join(checkout, "docs/guides/*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, guides)

	t.Run("README.md", func(t *testing.T) {
		t.Parallel()
		r := newReader(t)
		// The README's program is run in the clone, and can import from it.
		r.follow(step{command: `go mod init agent && go mod edit -replace github.com/clawguard/clawguard="$CLONE"`}, step{command: "go mod tidy"})
		r.follow(stepsOf(t, "README.md")...)
	})
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			t.Parallel()
			newReader(t).follow(stepsOf(t, "docs/guides/"+filepath.Base(guide))...)
		})
	}
}

func TestATeamRunsAPrivateSkillInSevenCommands(t *testing.T) {
	commands := slices.DeleteFunc(stepsOf(t, "docs/guides/run-a-team.md"), func(s step) bool { return s.command == "" })
	require.GreaterOrEqual(t, len(commands), 7)
	assert.True(t, slices.ContainsFunc(commands[:7], func(s step) bool { return strings.HasPrefix(s.command, "clawguard run release-notes") }))
}

// reader follows a page, starting from testdata/manual. The people on the page share
// the current folder, and each has a home folder, with a space in its name.
type reader struct {
	*testing.T
	root string
	env  []string
	// dir is the current folder, and previous the one before the last cd.
	dir, previous string
	// hubURL is where the hub listens, and transcript is all that was printed so far.
	hubURL, transcript string
}

func newReader(t *testing.T) *reader {
	clone, err := filepath.Abs(checkout)
	require.NoError(t, err)
	goEnv, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	goDirs := strings.Split(string(goEnv), "\n")
	program, err := exec.LookPath("clawguard")
	require.NoError(t, err)

	// The PATH is short, so that `setup` does not find the developer's own agents.
	r := &reader{T: t, root: t.TempDir(), env: []string{
		"PATH=" + filepath.Dir(program) + ":" + goDirs[0] + "/bin:/usr/bin:/bin", "CLONE=" + clone, "GORACE=atexit_sleep_ms=0",
		"GOCACHE=" + goDirs[1], "GOMODCACHE=" + goDirs[2], "GOPROXY=off", "GOSUMDB=off", "GOFLAGS=-buildvcs=false",
	}}
	r.dir = filepath.Join(r.root, "project")
	r.env = append(r.env, "GIT_CONFIG_GLOBAL="+filepath.Join(r.root, "gitconfig"))
	start, err := txtar.ParseFile("testdata/manual/start.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(start, r.root))
	require.NoError(t, os.Rename(filepath.Join(r.root, "home"), r.home("")))
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "skills"), os.DirFS(filepath.Join(checkout, "skills"))))
	r.follow(step{command: "rm skills/skills.go && cd .. && sh start.sh"})
	return r
}

func (r *reader) home(person string) string {
	return filepath.Join(r.root, "home of "+cmp.Or(person, "the reader"))
}

func (r *reader) follow(steps ...step) {
	for _, s := range steps {
		elsewhere, isScripted := runByScripts[s.command]
		switch {
		case s.file != "":
			path := filepath.Join(r.dir, s.file)
			require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(r, os.WriteFile(path, []byte(s.content), 0o600))
		case isScripted:
			assert.Contains(r, readPage(r.T, elsewhere.script), elsewhere.text, "nothing runs %s", s.command)
		case strings.HasPrefix(s.command, "cd "):
			r.dir, r.previous = strings.TrimSpace(r.typeIn(step{command: s.command + " >/dev/null && pwd"})), r.dir
		case s.tool != "":
			r.expect(s, r.callHook(s))
		case strings.HasPrefix(s.command, "clawguard hub serve"):
			r.expect(s, r.serveHub(s))
		default:
			r.expect(s, r.typeIn(s))
		}
	}
}

func (r *reader) expect(s step, output string) {
	r.transcript += output
	if r.hubURL != "" {
		output = strings.ReplaceAll(output, r.hubURL, "https://build01:8443")
	}
	assert.Regexp(r, shownPattern(s.shown), output, s.command+s.input)
}

func (r *reader) shell(person, command string) *exec.Cmd {
	require.NoError(r, os.MkdirAll(r.home(person), 0o700))
	cmd := exec.CommandContext(r.Context(), "sh", "-c", command)
	cmd.Dir = r.dir
	cmd.Env = append(slices.Clip(r.env), "HOME="+r.home(person), "OLDPWD="+r.previous)
	return cmd
}

// typeIn runs a command, agrees if it asks, and requires the exit status that the page gives.
func (r *reader) typeIn(s step) string {
	command := strings.Replace(s.command, "go mod tidy", offlineTidy, 1)
	if strings.HasPrefix(command, "clawguard run ") && exec.CommandContext(r.Context(), "bwrap", "--unshare-user", "--ro-bind", "/", "/", "true").Run() != nil {
		r.Skip("the sandbox cannot start here")
	}
	if strings.Contains(command, "LINK") {
		invitation := regexp.MustCompile(`(?m)^` + s.person + ` .*`).FindString(r.transcript)
		command = strings.Replace(command, "LINK", linkPattern.FindString(invitation), 1)
	}
	if strings.Contains(s.comment, "asks") {
		command += " --yes"
	}
	want := 0
	if strings.Contains(s.comment, "exits 1") {
		want = 1
	}
	output, status := r.finish(r.shell(s.person, command))
	require.Equal(r, want, status, "%s\n%s", command, output)
	return output
}

// callHook sends a call as Claude Code would.
func (r *reader) callHook(s step) string {
	cmd := r.shell(s.person, "clawguard-hook claude-code --home ~/.clawguard --user-home ~")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s}`, r.dir, s.tool, s.input))
	output, status := r.finish(cmd)
	require.Zero(r, status, output)
	return output
}

// finish runs a command. It also waits for the command's background work, which inherits a pipe.
func (r *reader) finish(cmd *exec.Cmd) (output string, status int) {
	ended, running, err := os.Pipe()
	require.NoError(r, err)
	defer ended.Close()
	cmd.ExtraFiles = []*os.File{running}
	out, err := cmd.CombinedOutput()
	require.NotNil(r, cmd.ProcessState, "%v", err)
	require.NoError(r, running.Close())
	_, err = io.ReadAll(ended)
	require.NoError(r, err)
	return string(out), cmd.ProcessState.ExitCode()
}

// serveHub starts the hub on loopback, and returns its first line.
func (r *reader) serveHub(s step) string {
	require.Contains(r, s.command, "--listen :8443")
	cmd := r.shell(s.person, "exec "+strings.Replace(s.command, ":8443", "127.0.0.1:0", 1))
	out, err := cmd.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, cmd.Start())
	r.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	first, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(r, err)
	r.hubURL = regexp.MustCompile(`https://\S+`).FindString(first)
	return first
}
