//go:build linux && anvil

package sandbox_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// operatorName is that of a copy of this program, which carries out the operations on its input.
// Given a URL, it is a client of that server instead.
const operatorName = "operate"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != operatorName {
		os.Exit(m.Run())
	}
	if len(os.Args) > 1 {
		converse(os.Args[1])
		return
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(int(operate(".", lines.Text())))
	}
}

// operate carries out an operation, which changes the disk in one step.
func operate(dir, operation string) syscall.Errno {
	words := strings.Fields(operation)
	a, b := dir+"/"+words[1], dir+"/"+words[2]
	write := func(flags int, text string) error {
		file, err := os.OpenFile(a, os.O_WRONLY|flags, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	}
	errno, _ := errors.AsType[syscall.Errno](map[string]func() error{
		"create":   func() error { return write(os.O_CREATE, "") },
		"append":   func() error { return write(os.O_APPEND, words[2]) },
		"truncate": func() error { return os.Truncate(a, int64(len(words[2]))) },
		"chmod":    func() error { return os.Chmod(a, 0o700|fs.FileMode(len(words[2]))) },
		"mkdir":    func() error { return os.Mkdir(a, 0o700) },
		"unlink":   func() error { return unix.Unlink(a) },
		"rmdir":    func() error { return unix.Rmdir(a) },
		"rename":   func() error { return unix.Rename(a, b) },
		"exchange": func() error { return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE) },
		"link":     func() error { return unix.Link(a, b) },
		"symlink":  func() error { return unix.Symlink(words[2], a) },
	}[words[0]]())
	return errno
}

func generate(random *rand.Rand, count int) (operations []string) {
	pick := func(list string) string {
		words := strings.Fields(list)
		return words[random.IntN(len(words))]
	}
	name := func() string {
		return pick("./ ./ ./ a/ a/ b/ .claude/ a/b/ a/.claude/") + pick("a a a b b b c c .claude settings.json settings.json .mcp.json .env.local")
	}
	for range count {
		operations = append(operations, pick("create create append truncate chmod mkdir mkdir mkdir unlink unlink rmdir rename rename exchange link symlink")+" "+name()+" "+name())
	}
	return operations
}

var (
	// protectedEntry matches a line of a [listing] that the built-in protections cover.
	protectedEntry = regexp.MustCompile(`(^|/)(\.mcp\.json[/ ]|\.claude/settings\.json[/ ]|\.claude L|\.env\.local [-L])`)
	theirName      = regexp.MustCompile(`^(theirs|\.env$|skills)`)
)

// listing describes the files that the operations could have made, one to a line.
func listing(t *testing.T, dir string) (lines []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if theirName.MatchString(name) && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || name == "." || theirName.MatchString(name) {
			return err
		}
		info, err := entry.Info()
		require.NoError(t, err)
		text, _ := os.Readlink(dir + "/" + name)
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(dir + "/" + name)
			require.NoError(t, err)
			text = fmt.Sprintf("%d %q", info.Sys().(*syscall.Stat_t).Nlink, data)
		}
		lines = append(lines, fmt.Sprint(name, " ", info.Mode(), " ", text))
		return nil
	}))
	return lines
}

// meddle keeps writing files of its own, protected ones too, and returns what they should hold.
func meddle(ctx context.Context, r *rig) map[string]string {
	files := map[string]string{}
	names := []string{".env", "theirs.txt", "theirs/.mcp.json", "theirs/.git/config", "theirs/.claude/settings.json"}
	for i := 0; ctx.Err() == nil || i < len(names); i++ {
		name := r.path(names[i%len(names)])
		if old, ok := files[name]; ok && !assert.Equal(r.t, old, r.read(name), name) {
			break
		}
		files[name] = strconv.Itoa(i)
		assert.NoError(r.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(r.path("theirs.new"), []byte(files[name]), 0o644), os.Rename(r.path("theirs.new"), name)))
	}
	return files
}

// namesSeen returns a function that lists each name which has since been made in a folder, however briefly.
func namesSeen(t *testing.T, dir string) func() []string {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	require.NoError(t, err)
	_, err = unix.InotifyAddWatch(fd, dir, unix.IN_CREATE|unix.IN_MOVED_TO)
	require.NoError(t, err)
	events, seen, done := os.NewFile(uintptr(fd), "events"), map[string]bool{}, make(chan struct{})
	go func() {
		defer close(done)
		buffer := make([]byte, 1<<20)
		for n, err := events.Read(buffer); err == nil; n, err = events.Read(buffer) {
			for rest := buffer[:n]; len(rest) > 0; {
				end := unix.SizeofInotifyEvent + int(rest[12])
				seen[string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))], rest = true, rest[end:]
			}
		}
	}()
	return func() []string {
		events.Close()
		<-done
		return slices.Collect(maps.Keys(seen))
	}
}

// Generated operations run in the sandbox, which is killed again and again, while another
// process changes the same workspace. A control folder gets those that were not refused.
func generatedOperations(t *testing.T, a account) {
	const count = 1500
	seed := uint64(a.uid)
	if text := os.Getenv("SEED"); text != "" {
		seed, _ = strconv.ParseUint(text, 10, 64)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	r, control := a.rig(t, workspaceSkill), t.TempDir()
	seen := namesSeen(t, r.workspace)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var meddler sync.WaitGroup
	var theirs map[string]string
	meddler.Go(func() { theirs = meddle(ctx, r) })

	outcomes := map[syscall.Errno]int{}
	for todo := generate(random, count); len(todo) > 0; {
		results := r.operateUntilKilled(todo[:min(len(todo), 200)], random)
		for i, result := range results {
			if outcomes[result]++; result == unix.EACCES {
				require.True(t, isRefusable(t, control, todo[i]), "%s was refused", todo[i])
			} else {
				require.Equal(t, operate(control, todo[i]), result, todo[i])
			}
		}
		todo = todo[len(results):]
		got := listing(t, r.workspace)
		if len(todo) > 0 && !slices.Equal(got, listing(t, control)) { // it was killed before it could report one
			_ = operate(control, todo[0])
		}
		require.Equal(t, listing(t, control), got)
		require.False(t, slices.ContainsFunc(got, protectedEntry.MatchString), "%q", got)
	}
	stop()
	meddler.Wait()
	for name, text := range theirs {
		assert.Equal(t, text, r.read(name))
	}
	assert.Subset(t, strings.Fields("a b c .claude settings.json .env.local .env theirs theirs.txt theirs.new"), slices.DeleteFunc(seen(), func(name string) bool { return name == "" }))
	assert.Greater(t, outcomes[0], count/10)
	assert.Greater(t, outcomes[unix.EACCES], count/50)
}

// operateUntilKilled returns the results of the operations that ended before a kill, at a random moment.
func (r *rig) operateUntilKilled(operations []string, random *rand.Rand) (results []syscall.Errno) {
	cmd := r.command(filepath.Join(filepath.Dir(r.binary), operatorName))
	cmd.Stdin = strings.NewReader(strings.Join(operations, "\n"))
	printed, err := cmd.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, cmd.Start())
	moment, group := 1+random.IntN(len(operations)), []int{1, -1}[random.IntN(2)]
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		result, err := strconv.Atoi(lines.Text())
		require.NoError(r.t, err)
		if results = append(results, syscall.Errno(result)); len(results) == moment {
			require.NoError(r.t, syscall.Kill(group*cmd.Process.Pid, syscall.SIGKILL))
		}
	}
	shellStatus(cmd)
	require.NotEmpty(r.t, results)
	// With its supervisor gone, every call fails until the command is killed too.
	if i := slices.Index(results, unix.ENOSYS); i >= 0 {
		return results[:i]
	}
	return results
}

// isRefusable reports whether an operation, tried on a copy of a folder, fails anyway or makes a protected name.
func isRefusable(t *testing.T, dir, operation string) bool {
	trial := dir + "-trial"
	defer os.RemoveAll(trial)
	require.NoError(t, exec.Command("cp", "-a", dir, trial).Run())
	return operate(trial, operation) != 0 || slices.ContainsFunc(listing(t, trial), protectedEntry.MatchString)
}
