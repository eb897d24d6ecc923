package cli_test

import (
	"fmt"
	"io"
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

const checkout = "../.."

func readmeBlocks(t *testing.T, language string) []string { return blocksOf(t, "README.md", language) }

func blocksOf(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(checkout, page))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// reader follows the README in a home of its own, beside a copy of the example skills.
type reader struct {
	*testing.T
	home, dir string
}

func newReader(t *testing.T) reader {
	r := reader{t, t.TempDir(), t.TempDir()}
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "skills"), os.DirFS(filepath.Join(checkout, "skills"))))
	return r
}

func (r reader) shell(command string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "HOME=" + r.home}
	return cmd
}

// hook sends a call as Claude Code would, and returns what the hook said and its
// error. It also waits for the hook's background work, which inherits a pipe.
func (r reader) hook(tool, input string) (string, error) {
	cmd := r.shell("clawguard-hook claude-code --home ~/.clawguard --user-home ~")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s}`, r.dir, tool, input))
	ended, running, err := os.Pipe()
	require.NoError(r, err)
	defer ended.Close()
	cmd.ExtraFiles = []*os.File{running}
	out, err := cmd.CombinedOutput()
	require.NoError(r, running.Close())
	_, unread := io.ReadAll(ended)
	require.NoError(r, unread)
	return string(out), err
}

func (r reader) follow(block string) {
	for _, example := range strings.Split("\n"+strings.TrimSpace(block), "\n$ ")[1:] {
		command, shown, _ := strings.Cut(example, "\n")
		switch command, _, _ = strings.Cut(command, " #"); {
		case strings.HasPrefix(command, "# Work"):
			for _, call := range [][2]string{{"Skill", `{"skill":"release-notes"}`}, {"Bash", `{"command":"git log"}`}, {"Bash", `{"command":"make"}`}} {
				said, err := r.hook(call[0], call[1])
				require.NoError(r, err, said)
			}
			continue
		case strings.HasPrefix(command, "clawguard add"):
			command += " --yes"
		case strings.HasPrefix(command, "clawguard serve"): // on a free port, until its input ends
			command = strings.Replace(command, ":8788", ":0", 1) + " --child"
		case !slices.Contains([]string{"clawguard", "echo", "mv", "rm", "cp"}, strings.Fields(command)[0]):
			continue // the test binary stands in for the installed one
		}
		cmd, notes := r.shell(command), new(strings.Builder)
		cmd.Stderr = notes
		out, err := cmd.Output()
		require.Equal(r, strings.HasPrefix(shown, "DENY") || strings.HasPrefix(shown, "WIDER"), err != nil, "%s: %v\n%s%s", command, err, out, notes)
		assert.Contains(r, string(out), shown, command)
	}
}

func TestTheReadmesJourneys(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	for _, block := range readmeBlocks(t, "console")[1:] {
		r.follow(block)
	}
	said, err := r.hook("Bash", `{"command":"make"}`)
	require.Error(t, err, "the operator ends in strict mode")
	assert.Contains(t, said, "OUT_OF_SCOPE")

	out, err := r.shell("clawguard suggest").CombinedOutput()
	require.NoError(t, err)
	assert.Contains(t, string(out), "release-notes went beyond its declaration", "the policy's allowing it was not enough")
}

func TestTheReadmesFirstScreenAndProgram(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	r.follow(readmeBlocks(t, "console")[0])

	home := filepath.Join(r.home, ".clawguard")
	program := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(program, []byte(readmeBlocks(t, "go")[0]), 0o600))
	run := exec.CommandContext(t.Context(), "go", "run", program)
	run.Env = append(os.Environ(), "CLAWGUARD_HOME="+home, "CLAWGUARD_NETWORK=local", "ZG_CHAIN_RPC=")
	out, err := run.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, "IN_BLOCKED_TOOLS\n", string(out))

	out, err = clawguard(t, home, "", "audit", "list", "--json").Output()
	require.NoError(t, err)
	assert.Contains(t, string(out), `"skillId":"defi-reader","blockedTool":"wallet.transfer","agentId":"monitor","sessionId":"s1","reason":"IN_BLOCKED_TOOLS"`)
}
