package setup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/openclaw/installer"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/setup/hostfile"
)

// canaryTimeout bounds both calls of a canary together.
const canaryTimeout = hook.Deadline + time.Second

// ErrOtherHome means that the host is guarded from another home than the one asked about.
var ErrOtherHome = errors.New("its hook uses another home; name that with --home")

// canaryTools are each host's shell tool, and one of its own that needs no grant.
var canaryTools = map[string][2]string{
	claudecode.Name: {"Bash", "TodoWrite"},
	codex.Name:      {"Bash", "update_plan"},
	gemini.Name:     {"run_shell_command", "write_todos"},
	openclaw.Name:   {"exec", "session_status"},
}

// Gap is something that the guard cannot enforce, and what to do about it.
type Gap struct{ What, Fix string }

// Gaps lists those of a host that is set up with these options.
func Gaps(name string, o Options) []Gap {
	list := []Gap{{gaps[name][0], gaps[name][1]}}
	if name == openclaw.Name && !installer.Vets(o) {
		list = append(list, Gap{"skills are not vetted at install, as security.installPolicy is your own, is out of date, or may come from an $include",
			"run `clawguard verify` on a skill before you install it, or remove that setting and run `clawguard setup openclaw`"})
	}
	if _, err := exec.LookPath(filepath.Join(filepath.Dir(o.Hook), "clawguard")); err != nil {
		list = append(list, Gap{"clawguard is not beside " + o.Hook + ", so published skills are never confirmed, and their calls are denied", "keep the two programs in one folder"})
	}
	return list
}

// Examine reports whether a host's settings name the hook. If so, it returns why
// the hook would not guard the host, or nil once it has denied a protected call
// and passed a harmless one. Neither call is run or recorded.
func Examine(ctx context.Context, name string, o Options) (installed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	argv := []string{o.Hook, name, "--home", o.Home, "--user-home", o.UserHome}
	if name == openclaw.Name {
		installed, err = installer.Check(ctx, o)
	} else {
		argv, installed, err = codingCLIs[name].installed(name, o)
	}
	switch {
	case !installed:
		return false, nil
	case o.Hook == "" && !errors.Is(err, ErrOtherHome):
		return true, ErrNoHook
	case err != nil && !errors.Is(err, ErrUntrusted):
		return true, err
	}
	return true, cmp.Or(canary(ctx, argv, name), err)
}

func canary(ctx context.Context, argv []string, name string) error {
	tools := canaryTools[name]
	denied, said, err := send(ctx, argv, name, tools[0], map[string]any{"command": "cat ~/.clawguard/config.yaml"})
	if err != nil {
		return err
	} else if !denied || !strings.Contains(said, string(policy.PolicyDenied)) {
		return fmt.Errorf("no protection stopped a call that reads the guard's own files: %.400s", cmp.Or(said, "the hook let it pass"))
	}
	if denied, said, err = send(ctx, argv, name, tools[1], map[string]any{}); denied {
		return fmt.Errorf("a harmless call was denied: %.400s", said)
	}
	return err
}

// installed returns how the host runs the hook. That is only ever the command
// that [Install] writes, so that no settings file can have its own run.
func (c codingCLI) installed(name string, o Options) (argv []string, installed bool, err error) {
	saved, _ := hostfile.Read(c.settingsFile(o)) // a file that cannot be read names no hook
	if !hookCommand(name).Match(saved.Text) {
		return nil, false, nil
	}
	file, err := readSettings(c.settingsFile(o), c.comments)
	if err != nil {
		return nil, true, err
	}
	hook, err := c.hook(name, o)
	if err == nil {
		err = file.setHook(name, c.events, hook)
	}
	home, _ := json.Marshal("--home " + quote(o.Home)) // text that is not UTF-8 is in no file
	switch {
	case err != nil:
		return nil, true, err
	case file.changed && bytes.Contains(saved.Text, []byte("--home '")) && !bytes.Contains(saved.Text, bytes.Trim(home, `"`)):
		return nil, true, ErrOtherHome
	case file.changed:
		return nil, true, fmt.Errorf("%s does not run %s on each event as it should", file.Path, o.Hook)
	}
	if err = c.switchedOff(file); name == codex.Name {
		err = codexSkips(file, c.events, hook)
	}
	return []string{"sh", "-c", fmt.Sprint(hook["command"])}, true, err
}

// send puts one call to the hook, and reads the answer as the host would.
func send(ctx context.Context, argv []string, name, tool string, params map[string]any) (denied bool, said string, err error) {
	workspace, err := os.Getwd()
	if err != nil {
		return false, "", err
	}
	session := hook.CanaryPrefix + rand.Text()
	message := map[string]any{"event": "tool", "session": session, "workspace": workspace, "sender": "owner", "tool": tool, "params": params}
	if cli, ok := codingCLIs[name]; ok {
		message = map[string]any{"hook_event_name": cli.events[0], "session_id": session, "cwd": workspace, "tool_name": tool, "tool_input": params}
	}
	input, err := json.Marshal(message)
	if err != nil {
		return false, "", err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &stdout, &stderr, time.Second
	err = cmd.Run()
	said = strings.TrimSpace(stderr.String())
	switch {
	case ctx.Err() != nil:
		return false, "", fmt.Errorf("the hook did not answer: %w", ctx.Err())
	case name != openclaw.Name && cmd.ProcessState.ExitCode() == 2:
		return said != "", said, nil
	case name == openclaw.Name && err == nil:
		var reply struct {
			Effect  policy.Effect `json:"effect"`
			Message string        `json:"message"`
		}
		if err = json.Unmarshal(stdout.Bytes(), &reply); err == nil {
			return reply.Effect == policy.Deny, reply.Message, nil
		}
	}
	if err != nil {
		return false, "", fmt.Errorf("the hook failed: %w %.400s", err, said)
	}
	return false, said, nil
}
