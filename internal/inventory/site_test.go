//go:build unix

package inventory_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

// sharedVariable names the folder with the built programs, and one filled site.
const sharedVariable = "INVENTORY_TEST_SHARED"

func TestMain(m *testing.M) {
	if os.Getenv(sharedVariable) == "" {
		dir, err := os.MkdirTemp("", "inventory")
		if err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(dir)
		// The hook stands alone, so that it starts no refresher behind a test's back.
		script := `chmod 755 "$0" && go build -ldflags=-s -o "$0/" ../../cmd/... && mkdir "$0/alone" && mv "$0/clawguard-hook" "$0/alone"`
		if out, err := exec.Command("sh", "-c", script, dir).CombinedOutput(); err != nil || os.Setenv(sharedVariable, dir) != nil {
			log.Panicf("%v: %s", err, out)
		}
	}
	m.Run()
}

func shared(names ...string) string {
	return filepath.Join(os.Getenv(sharedVariable), filepath.Join(names...))
}

// site is a home, and the checkout in which its programs run.
type site struct {
	*testing.T
	home, work string
	// user, if set, runs the programs.
	user *syscall.Credential
}

var filling sync.Mutex

// filled returns a copy of a home that [site.fill] has filled. All share one checkout.
func filled(t *testing.T) site { return filledIn(t, t.TempDir()) }

func filledIn(t *testing.T, dir string) site {
	filling.Lock()
	defer filling.Unlock()
	s := site{T: t, home: shared("home"), work: shared("work")}
	if _, err := os.Stat(s.home); err != nil {
		s.fill(false)
	}
	s.home = filepath.Join(dir, "home")
	require.NoError(t, os.RemoveAll(s.home))
	s.copy(shared("home"), s.home)
	return s
}

// copy keeps the files' times, and gives them the modes of a home.
func (s site) copy(from, to string) {
	s.walk(from, func(path string, info fs.FileInfo) error {
		target := filepath.Join(to, strings.TrimPrefix(path, from))
		if info.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		s.write(target, s.read(path))
		return os.Chtimes(target, time.Time{}, info.ModTime())
	})
}

func (s site) walk(dir string, visit func(string, fs.FileInfo) error) {
	require.NoError(s, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(s, err)
		return visit(path, info)
	}))
}

func (s site) read(path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(s, err)
	return data
}

func (s site) write(path string, data []byte) {
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s, os.WriteFile(path, data, 0o600))
}

// find returns the first of the home's files that matches the pattern and holds the text.
func (s site) find(pattern, text string) string {
	paths, err := filepath.Glob(filepath.Join(s.home, pattern))
	require.NoError(s, err)
	for _, path := range paths {
		if bytes.Contains(s.read(path), []byte(text)) {
			return path
		}
	}
	s.Fatalf("no %s holds %q", pattern, text)
	return ""
}

// command reads a line whose words have no spaces. "hook SESSION TOOL [KEY VALUE]" is
// a call that Claude Code asks about, "ran" in place of "hook" tells that it ran, and any other line is for clawguard.
func (s site) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	s.Cleanup(cancel)
	words := strings.Fields(line)
	cmd := exec.CommandContext(ctx, shared("clawguard"), words...)
	if name := map[string]string{"hook": "PreToolUse", "ran": "PostToolUse"}[words[0]]; name != "" {
		input := map[string]string{}
		if len(words) == 5 {
			input[words[3]] = words[4]
		}
		event, err := json.Marshal(map[string]any{"hook_event_name": name, "tool_use_id": "call", "session_id": words[1], "cwd": s.work, "tool_name": words[2], "tool_input": input})
		require.NoError(s, err)
		cmd = exec.CommandContext(ctx, shared("alone", "clawguard-hook"), "claude-code")
		cmd.Stdin = bytes.NewReader(event)
	}
	cmd.Dir, cmd.SysProcAttr = s.work, &syscall.SysProcAttr{Credential: s.user}
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + filepath.Join(s.work, "..", "user"), "CLAWGUARD_HOME=" + s.home, "CLAWGUARD_PASSPHRASE=" + passphrase}
	return cmd
}

// try runs a line, which may fail but neither crash nor hang.
func (s site) try(line string) (out string, ok bool) {
	s.Helper()
	cmd := s.command(line)
	text, err := cmd.CombinedOutput()
	require.Contains(s, []int{0, 1, 2}, cmd.ProcessState.ExitCode(), "%s: %v\n%s", line, err, text)
	require.NotContains(s, string(text), "panic", line)
	return string(text), err == nil && !bytes.Contains(text, []byte(`"deny"`)) && !bytes.Contains(text, []byte(`"permissionDecision":"ask"`))
}

func (s site) must(lines ...string) (out string) {
	s.Helper()
	for _, line := range lines {
		var ok bool
		out, ok = s.try(line)
		require.True(s, ok, "%s: %s", line, out)
	}
	return out
}

func (s site) refused(line string) string {
	s.Helper()
	out, ok := s.try(line)
	require.False(s, ok, "%s: %s", line, out)
	return out
}

// ask returns the Go API's answer to each "SKILL TOOL": nil if the call ran.
func (s site) ask(calls ...string) (answers []error) {
	cfg := middleware.Config{Home: s.home, Network: "local", Workspace: s.work, Logger: slog.New(slog.DiscardHandler)}
	cfg.Refresh.Wait = time.Minute
	for _, call := range calls {
		cfg.Skills = append(cfg.Skills, strings.Fields(call)[0])
	}
	guard, unstarted := middleware.New(s.Context(), cfg)
	for _, call := range calls {
		err := unstarted
		if skill, tool, _ := strings.Cut(call, " "); err == nil {
			_, err = guard.Wrap(func(context.Context, middleware.Call) (any, error) { return nil, nil })(s.Context(), policy.Call{Skill: skill, Tool: tool})
		}
		answers = append(answers, err)
	}
	if unstarted == nil {
		assert.NoError(s, guard.Close())
	}
	return answers
}

// violations returns how many the log holds.
func (s site) violations() (total int) {
	for line := range strings.Lines(s.must("audit list --json")) {
		var record struct{ Count int }
		require.NoError(s, json.Unmarshal([]byte(line), &record), line)
		total += max(1, record.Count)
	}
	return total
}

func (s site) replace(path, old, next string) {
	text := string(s.read(path))
	require.Contains(s, text, old)
	s.write(path, fmt.Append(nil, strings.Replace(text, old, next, 1)))
}
