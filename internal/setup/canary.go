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
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
)

// canaryTimeout bounds both calls of a canary together.
const canaryTimeout = hook.Deadline + time.Second

// ErrOtherHome means that the host is guarded from another home than the one asked about.
var ErrOtherHome = errors.New("its hook uses another home; name that with --home")

// Gap is something that the guard cannot enforce, and what to do about it.
type Gap = hosts.Gap

// Gaps lists those of a host that is set up with these options.
func Gaps(name string, o Options) []Gap {
	list := append([]Gap{all.Find(name).Setup.Gap}, installerFor(name, o).gaps()...)
	if _, err := exec.LookPath(filepath.Join(filepath.Dir(o.Hook), "clawguard")); err != nil {
		list = append(list, Gap{What: "clawguard is not beside " + o.Hook + ", so published skills are never confirmed, and their calls are denied", Fix: "keep the two programs in one folder"})
	}
	return list
}

// Examine reports whether a host's settings name the hook. If so, it returns why
// the hook would not guard the host, or nil once it has denied a protected call
// and passed a harmless one. Neither call is run or recorded. An error that is
// a [*Gap] means that the hook works, and says what is left to the user.
func Examine(ctx context.Context, name string, o Options) (installed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	argv, installed, err := installerFor(name, o).check()
	switch _, isGap := errors.AsType[*Gap](err); {
	case !installed:
		return false, nil
	case o.Hook == "" && !errors.Is(err, ErrOtherHome):
		return true, ErrNoHook
	case err != nil && !isGap:
		return true, err
	}
	return true, cmp.Or(canary(ctx, argv, all.Find(name)), err)
}

func canary(ctx context.Context, argv []string, h *hosts.Host) error {
	answer, err := send(ctx, argv, h, hosts.Call{Tool: h.Setup.ShellTool, Params: map[string]any{"command": "cat ~/.clawguard/config.yaml"}})
	if err != nil {
		return err
	} else if answer.Effect != policy.Deny || !strings.Contains(answer.Message, string(policy.PolicyDenied)) {
		return fmt.Errorf("no protection stopped a call that reads the guard's own files: %.400s", cmp.Or(answer.Message, "the hook let it pass"))
	}
	answer, err = send(ctx, argv, h, hosts.Call{Tool: h.Setup.FreeTool, Params: map[string]any{}})
	if err == nil && answer.Effect == policy.Deny {
		return fmt.Errorf("a harmless call was denied: %.400s", answer.Message)
	}
	return err
}

// send puts one call to the hook, and reads the answer as the host would.
func send(ctx context.Context, argv []string, h *hosts.Host, call hosts.Call) (answer hosts.Answer, err error) {
	workspace, err := os.Getwd()
	if err != nil {
		return answer, err
	}
	input, err := json.Marshal(h.Send(hook.CanaryPrefix+rand.Text(), workspace, call))
	if err != nil {
		return answer, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &stdout, &stderr, time.Second
	err = cmd.Run()
	said := strings.TrimSpace(stderr.String())
	answer, ok := h.Receive(cmd.ProcessState.ExitCode(), stdout.Bytes(), said)
	if ctx.Err() != nil {
		return answer, fmt.Errorf("the hook did not answer: %w", ctx.Err())
	} else if !ok || errors.Is(err, exec.ErrWaitDelay) {
		return answer, fmt.Errorf("the hook failed: %w %.400s", cmp.Or(err, errors.New("its reply cannot be read")), said)
	}
	return answer, nil
}
