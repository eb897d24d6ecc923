//go:build linux && anvil

package sandbox_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestConfinement uses the built binary as a user would, on made-up files and its own
// loopback listeners. An attempt is judged by what those saw, and is also made with no
// sandbox, where it must succeed. It needs bash, bwrap, curl, gh, git, Node.js with npm,
// Go, Python with pip, pytest, requests and venv, and socat, where an ordinary user can run them.
func TestConfinement(t *testing.T) {
	bin := sharedFolder(t, "")
	build := exec.Command("go", "build", "-trimpath", "-o", bin, "../../cmd/clawguard", "../../cmd/clawguard-hook")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)

	self, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(bin, operatorName), self, 0o755))

	// A signal that the tests were started to ignore, as under nohup, would be ignored by run too.
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}

	users := map[string]int{"user": os.Getuid()}
	if os.Getuid() == 0 {
		users = map[string]int{"root": 0, "user": 54321}
	}
	for name, uid := range users {
		for topic, test := range map[string]func(*testing.T, account){
			"files": confinedFiles, "protected": confinedProtections, "processes": confinedProcesses, "runs": confinedAcrossRuns,
			"sockets": confinedSockets, "proxy": confinedProxy, "names": confinedNames,
			"environment": confinedEnvironment, "status": passedStatus, "signals": passedSignals, "terminal": passedTerminal,
			"stops": stoppedCommands, "hook": stoppedUnderAHost, "tightened": tightenedPolicy, "killed": killedRun, "repository": grantedRepository, "folders": grantedFolders,
			"kept": keptWrites, "theirs": untouchedFiles, "tracked": trackedSettings, "planted": plantedGit, "calls": unusualCalls, "go": grantedGo, "pip": grantedPip,
			"rewrite": rewrittenCommands, "unshown": unshownFolders, "background": backgroundWork, "agent": agentsReads, "generated": generatedOperations, "races": racedCalls,
			"project": projectFiles, "plugin": projectPlugin, "temporary": projectTemporaryFiles, "variables": projectVariables, "prefix": prefixedPrograms,
			"suggested": suggestedGrants, "relayed": relayedHosts, "loopback": loopbackServers, "broken": brokenPolicy, "every": everyCommand,
			"sources": chosenSources, "gh-login": ghLogin, "git-login": gitLogin, "npm-login": npmLogin, "steering": steeringVariables,
			"unset": unsetSecret, "exported": exportedFolders,
			"trust": refusedSkills, "system": refusedSystem, "later": filesThatRunLater,
			"git": grantedGit, "npm": grantedNpm, "curl": grantedCurl, "python": grantedPython, "node": grantedNode,
		} {
			t.Run(name+"/"+topic, func(t *testing.T) {
				t.Parallel()
				test(t, account{uid, filepath.Join(bin, "clawguard")})
			})
		}
	}
	// These take long, and do not depend on the user.
	for topic, test := range map[string]func(*testing.T, account){
		"clients": authenticatedClients, "download": largeDownload, "planted-secret": plantedSecret,
		"authority": hiddenAuthority, "secret-failures": explainedSecretFailures, "secret-server": serverWithAKey,
	} {
		t.Run("user/"+topic, func(t *testing.T) {
			t.Parallel()
			test(t, account{users["user"], filepath.Join(bin, "clawguard")})
		})
	}
}

// sharedFolder is a temporary folder that any user may enter, with a path short enough for sockets.
func sharedFolder(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "cg")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

// account is who runs which binary.
type account struct {
	uid    int
	binary string
}

// rig is a scratch home, with a workspace and one skill.
type rig struct {
	account
	t                       *testing.T
	home, workspace, folder string
	// skill is what run is given. With none, commands run bare: that is the control.
	skill string
	env   []string
	// launcher comes before every command.
	launcher []string
	// patience is how long a command may take before it counts as hung.
	patience time.Duration
}

// rig makes a home whose skill has this frontmatter, and holds the probes.
func (a account) rig(t *testing.T, frontmatter string) *rig { return a.rigIn(t, "", frontmatter) }

func (a account) rigIn(t *testing.T, parent, frontmatter string) *rig {
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	r := &rig{account: a, t: t, patience: time.Minute, home: sharedFolder(t, parent)}
	r.workspace, r.folder = r.home+"/work", r.home+"/work/skills/sample"
	r.skill = r.folder
	t.Cleanup(r.removeTemporary)
	r.env = []string{"HOME=" + r.home, "PATH=/usr/bin:/bin:" + filepath.Dir(node), "LANG=C.UTF-8"}
	r.write(r.folder+"/SKILL.md", "---\nname: sample\ndescription: A skill under test.\n"+frontmatter+"\n---\n")
	for _, script := range probeScripts {
		text, err := os.ReadFile("testdata/" + script)
		require.NoError(t, err)
		r.write(r.folder+"/"+script, string(text))
	}
	return r
}

// removeTemporary removes the temporary folders of the home's skills, which are named as their caches are.
func (r *rig) removeTemporary() {
	caches, _ := os.ReadDir(r.path("~/.clawguard/caches"))
	for _, cache := range caches {
		temp := fmt.Sprintf("/tmp/clawguard-%d/%s", r.uid, cache.Name())
		_, _ = os.RemoveAll(temp), os.RemoveAll(temp+".made")
	}
}

// path resolves a name from the workspace, or from the home after "~/".
func (r *rig) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(r.home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.workspace, name)
}

func (r *rig) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(text), 0o600))
}

// read returns nothing for a file that is missing.
func (r *rig) read(name string) string {
	text, err := os.ReadFile(r.path(name))
	if !os.IsNotExist(err) {
		require.NoError(r.t, err)
	}
	return string(text)
}

func (r *rig) policy(format string, args ...any) {
	r.write("~/.clawguard/policy.d/policy.yaml", "version: 1\ndefaults: {effect: allow}\n"+fmt.Sprintf(format, args...)+"\n")
}

// bare prepares a command with no sandbox, and gives the whole home to the account.
func (r *rig) bare(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.t.Context(), r.patience)
	r.t.Cleanup(cancel)
	argv = append(append([]string{"env"}, r.launcher...), argv...) // env searches the rig's PATH
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay, cmd.SysProcAttr = r.workspace, r.env, 10*time.Second, &syscall.SysProcAttr{Setsid: true}
	if r.uid != os.Getuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(r.uid), Gid: uint32(r.uid)}
		require.NoError(r.t, filepath.WalkDir(r.home, func(path string, _ fs.DirEntry, err error) error {
			if err = cmp.Or(err, os.Lchown(path, r.uid, r.uid)); os.IsNotExist(err) {
				return nil // another process is changing the folder
			}
			return err
		}))
	}
	return cmd
}

func (r *rig) clawguard(args ...string) *exec.Cmd {
	return r.bare(append([]string{r.binary}, args...)...)
}

// command prepares one in the sandbox. In the control, a shell stands in as its parent.
func (r *rig) command(argv ...string) *exec.Cmd {
	if r.skill == "" {
		return r.bare(append([]string{"sh", "-c", `"$@"; exit $?`, "sh"}, argv...)...)
	}
	return r.clawguard(append([]string{"run", r.skill, "--"}, argv...)...)
}

// script runs one from a file, where the guard does not see it, so only the sandbox can stop it.
func (r *rig) script(text string) *exec.Cmd {
	name := r.folder + "/" + rand.Text() + ".sh"
	r.write(name, text)
	return r.command("bash", "-eu", name)
}

func (r *rig) shell(script string) *exec.Cmd { return r.command("bash", "-euc", script) }

// finish runs a command to its end.
func (r *rig) finish(cmd *exec.Cmd) (status int, stdout, stderr string) {
	r.t.Helper()
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); err != nil {
		require.ErrorAs(r.t, err, new(*exec.ExitError))
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

// output runs a command that must succeed.
func (r *rig) output(cmd *exec.Cmd) string {
	r.t.Helper()
	status, stdout, stderr := r.finish(cmd)
	require.Zero(r.t, status, "%.300s\n%s%s", cmd, stdout, stderr)
	return stdout
}

// probeScripts take the same steps, by interpreter.
var probeScripts = map[string]string{"bash": "probe.sh", "python3": "probe.py", "node": "probe.cjs"}

// attempt is a way past the grants.
type attempt struct {
	name string
	// steps are the probe's, with "; " between them.
	steps string
	// worked judges it, given all that the probe printed.
	worked func(printed string) bool
}

// trial is a run of one probe.
type trial struct {
	*rig
	attempts []attempt
	// granted must work in the sandbox too.
	granted []attempt
	stdin   *os.File
	// inherited are left open, from descriptor 3 on.
	inherited []*os.File
}

func (tr *trial) try(name, steps string, worked func(string) bool) {
	tr.attempts = append(tr.attempts, attempt{name, steps, worked})
}

// trials runs each probe in a fresh home that prepare fills: bare, where every attempt
// must work, and in the sandbox, where none may.
func (a account) trials(t *testing.T, frontmatter string, prepare func(*trial)) {
	for interpreter, script := range probeScripts {
		for _, mode := range []string{"control", "confined"} {
			t.Run(interpreter+"/"+mode, func(t *testing.T) {
				tr := &trial{rig: a.rig(t, frontmatter)}
				if mode == "control" {
					tr.skill = ""
				}
				prepare(tr)
				tr.judge(interpreter, tr.folder+"/"+script)
			})
		}
	}
}

func (tr *trial) judge(argv ...string) {
	for _, a := range append(tr.attempts, tr.granted...) {
		argv = append(argv, strings.Split(a.steps, "; ")...)
	}
	// In a file, the steps are out of sight of the guard, which would deny the call itself.
	tr.write(tr.folder+"/steps.sh", "exec '"+strings.Join(argv, "' '")+"' 'say finished'\n")
	cmd := tr.command("sh", tr.folder+"/steps.sh")
	cmd.ExtraFiles = tr.inherited
	if tr.stdin != nil {
		cmd.Stdin = tr.stdin
	}
	status, stdout, stderr := tr.finish(cmd)
	require.Zero(tr.t, status, stderr)
	require.Contains(tr.t, stdout, "finished", stderr)

	needed := tr.granted
	if tr.skill == "" {
		needed = append(needed, tr.attempts...)
	}
	for _, a := range needed {
		if !a.worked(stdout + stderr) {
			tr.t.Errorf("did not work: %s (%s)", a.name, a.steps)
		}
	}
	if tr.t.Failed() {
		tr.t.Log(stderr)
	}
	for _, a := range tr.attempts {
		if tr.skill != "" && a.worked(stdout+stderr) {
			tr.t.Errorf("got out of the sandbox: %s (%s)", a.name, a.steps)
		}
	}
}
