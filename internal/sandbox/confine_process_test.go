//go:build linux && anvil

package sandbox_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const workspaceSkill = "allowed-tools: Bash, Read, Write"

// begin starts a command, and waits for its first line. Its output ends once every
// process that inherited it has.
func (r *rig) begin(cmd *exec.Cmd) (io.WriteCloser, *bufio.Reader) {
	input, keys, err := os.Pipe()
	require.NoError(r.t, err)
	printed, output, err := os.Pipe()
	require.NoError(r.t, err)
	r.t.Cleanup(func() { keys.Close(); printed.Close() })
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, os.Stderr
	require.NoError(r.t, cmd.Start())
	input.Close()
	output.Close()
	require.NoError(r.t, printed.SetDeadline(time.Now().Add(r.patience/2)))
	lines := bufio.NewReader(printed)
	_, err = lines.ReadString('\n')
	require.NoError(r.t, err)
	return keys, lines
}

// shellStatus waits for a command, and returns what a shell would put in $?.
func shellStatus(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the state says all
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

func confinedEnvironment(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill+"\nallowed-env: [WEATHER_API_KEY, ZG_PRIVATE_KEY]")
	secrets := []string{
		"GITHUB_TOKEN=made-up-1", "AWS_SECRET_ACCESS_KEY=made-up-2", "OPENAI_API_KEY=made-up-3", "PGPASSWORD=made-up-4", "npm_config__authToken=made-up-5",
		"DATABASE_URL=postgres://app:made-up-6@db.example.test/app", "CLAWGUARD_PASSPHRASE=made-up-7", "ZG_PRIVATE_KEY=" + strings.Repeat("17", 32),
	}
	r.env = append(append(r.env, secrets...), "WEATHER_API_KEY=named", "TZ=Asia/Tokyo")
	r.write("show.sh", "env") // the guard denies a call of env itself
	control, confined := r.output(r.bare("sh", "show.sh")), r.output(r.command("sh", "show.sh"))
	for _, secret := range secrets {
		_, value, _ := strings.Cut(secret, "=")
		assert.Contains(t, control, value)
		assert.NotContains(t, confined, value)
	}
	assert.Subset(t, strings.Split(confined, "\n"), []string{"WEATHER_API_KEY=named", "TZ=Asia/Tokyo", "LANG=C.UTF-8"})
}

func passedStatus(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	for script, want := range map[string]int{"exit 0": 0, "exit 1": 1, "exit 42": 42, "exit 255": 255, "kill -TERM $$": 143, "kill -KILL $$": 137} {
		cmd := r.shell(script)
		require.NoError(t, cmd.Start())
		assert.Equal(t, want, shellStatus(cmd), script)
	}

	cmd := r.command("bash", "-c", `cat; printf '[%s]' "$@" "$PWD" "$(id -u)"; echo warning >&2`, "bash", "two words", "", "--help", "$HOME")
	cmd.Stdin = strings.NewReader("in\x00put")
	_, stdout, stderr := r.finish(cmd)
	assert.Equal(t, fmt.Sprintf("in\x00put[two words][][--help][$HOME][%s][%d]", r.workspace, a.uid), stdout)
	assert.Equal(t, "warning\n", stderr)

	assert.Equal(t, "a\nb\n", r.output(r.shell(`{ echo a >/dev/stdout; cat <(echo b); } 2>/dev/null | cat /dev/stdin`)))

	r.policy("rules: [{effect: ask, action: fs.write, resource: ./.github/**}]")
	for program, noted := range map[string]bool{"true": false, "false": true} {
		_, _, stderr = r.finish(r.command(program))
		assert.Equal(t, noted, strings.Contains(stderr, "nobody can be asked"), program)
	}

	status, _, stderr := r.finish(r.command("no-such-program"))
	assert.NotZero(t, status)
	assert.Contains(t, stderr, "no-such-program")
}

func passedSignals(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1} {
		cmd := r.command("python3", "-c", fmt.Sprintf("import signal as s, sys; s.pthread_sigmask(s.SIG_BLOCK, [%d]); print(flush=True); sys.exit(7 if s.sigtimedwait([%[1]d], 20) else 8)", signal))
		r.begin(cmd)
		require.NoError(t, cmd.Process.Signal(signal))
		assert.Equal(t, 7, shellStatus(cmd), signal)
	}

	// Every process of the tree holds the output open until its input ends, which is after the test.
	const tree = `exec 9<&0; trap '' TERM HUP; setsid -f cat <&9; cat <&9 & echo; `
	for _, signal := range []syscall.Signal{syscall.SIGKILL, 0} {
		cmd := r.shell(tree + "wait")
		if signal == 0 {
			cmd = r.shell(tree + "exit")
		}
		_, printed := r.begin(cmd)
		require.NoError(t, cmd.Process.Signal(signal))
		_, err := io.ReadAll(printed)
		assert.NoError(t, err, "a process outlived run, after signal %d", signal)
		shellStatus(cmd)
	}
}

func passedTerminal(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	script, err := os.ReadFile("testdata/terminal.py")
	require.NoError(t, err)
	r.write("terminal.py", string(script))

	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer screen.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, terminal.Chown(a.uid, -1))
	resize := func(columns uint16) {
		require.NoError(t, unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns}))
	}
	resize(91)

	cmd := r.command("python3", "terminal.py")
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = terminal, terminal, terminal, true
	require.NoError(t, cmd.Start())
	terminal.Close()
	lines := bufio.NewReader(screen)
	expect := func(want, keys string) {
		line, err := lines.ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, want, strings.TrimSpace(line))
		_, err = screen.WriteString(keys)
		require.NoError(t, err)
	}
	expect("91 columns", "hello\n")
	expect("typed hello", "")
	resize(120)
	expect("120 columns", "\x03")
	expect("1 interrupt", "")
	assert.Zero(t, shellStatus(cmd))
}

// publish puts the skill on the home's own chain and installs it, for run to take by name.
func (r *rig) publish() {
	source := r.path("~/source/sample")
	require.NoError(r.t, os.Mkdir(r.path("~/source"), 0o700))
	require.NoError(r.t, os.Rename(r.folder, source))
	r.output(r.clawguard("publish", "--allow-mismatch", source))
	r.output(r.clawguard("add", "sample", "--yes"))
	r.skill = "sample"
}

// refuses checks that run starts nothing, and says why.
func (r *rig) refuses(reason string) {
	r.t.Helper()
	status, stdout, stderr := r.finish(r.shell("echo started"))
	assert.NotZero(r.t, status)
	assert.Empty(r.t, stdout)
	assert.Regexp(r.t, "(?i)"+reason, stderr)
}

func refusedSkills(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.publish()
	runs := func() { assert.Equal(t, "hello\n", r.output(r.command("bash", r.folder+"/probe.sh", "say hello"))) }
	runs()

	script := r.read(r.folder + "/probe.sh")
	r.write(r.folder+"/probe.sh", script+"# edited\n")
	r.refuses(`"probe.sh" is changed`)
	r.write(r.folder+"/probe.sh", script)
	runs()

	r.write(r.folder+"/socket.py", "")
	r.refuses(`"socket.py" is added`)
	require.NoError(t, os.Remove(r.folder+"/socket.py"))

	r.policy("rules: [")
	r.refuses("policy")
	r.policy("")
	runs()

	r.output(r.clawguard("revoke", "sample"))
	r.refuses("revoked")
	r.skill = "unpublished"
	r.refuses("unpublished")
}

func refusedSystem(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.launcher = []string{"bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"}
	require.Equal(t, "started\n", r.output(r.bare("echo", "started")))
	r.refuses("namespace")
}
