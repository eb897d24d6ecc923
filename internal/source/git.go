package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// remote is the source's name in the temporary repository. No setting of the user's is meant for it.
const remote = "clawguard-source"

// gitSettings are put over the user's own, whose credentials, proxies and URL rewrites still apply.
var gitSettings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
	"core.fsync=none", "fetch.unpackLimit=1", "fetch.negotiationAlgorithm=noop", "protocol.version=2",
	// If ClawGuard is killed, this ends a download that it can no longer watch.
	"http.lowSpeedLimit=1", "http.lowSpeedTime=300",
}

// localServer serves a file:// repository, whose own settings may be a stranger's. Those could
// name a program to fetch missing objects with, so the server may fetch nothing.
const localServer = "GIT_ALLOW_PROTOCOL=none git -c uploadpack.allowFilter=true upload-pack"

// repositoryVariables would point git at another repository. They are set inside git's hooks.
var repositoryVariables = []string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"}

// command returns a git command that may use only the given transports.
func (r *repository) command(ctx context.Context, transports, input string, args []string) *exec.Cmd {
	settings := append(slices.Clip(gitSettings), "remote."+remote+".url="+r.source.address())
	if strings.HasPrefix(r.source.URL, "file://") {
		settings = append(settings, "remote."+remote+".uploadpack="+localServer)
	}
	options := []string{"--git-dir", r.dir, "--no-replace-objects"}
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL="+transports, "GIT_NO_LAZY_FETCH=1", "LANGUAGE=en") // its messages are read below
	if !r.fetcher.Interactive {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
		detach(cmd)
	}
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(input), time.Second
	return cmd
}

// run runs a command, and returns up to limit bytes of output and the end of its messages.
func (r *repository) run(cmd *exec.Cmd, limit int64, heard io.Writer) (out []byte, said string, err error) {
	output, messages := &limitedBuffer{limit: limit}, &excerpt{}
	cmd.Stdout, cmd.Stderr = output, io.MultiWriter(messages, heard)
	switch err = cmd.Run(); {
	case output.full:
		err = fmt.Errorf("%s holds more than the limit of %d MiB of files or names; download the skill yourself, and `clawguard adopt` its folder", r.source, limit>>20)
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("%s %w without git; install git, and put it on the PATH", r.source, ErrUnreachable)
	case errors.Is(err, exec.ErrWaitDelay): // git succeeded, and a credential helper or a shared ssh connection lives on
		err = nil
	case err != nil:
		err = r.explain(string(messages.data), err)
	}
	return output.data.Bytes(), string(messages.data), err
}

// read runs a command that has no use for the network.
func (r *repository) read(ctx context.Context, input string, limit int64, args ...string) ([]byte, error) {
	out, _, err := r.run(r.command(ctx, "none", input, args), limit, io.Discard)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return out, err
}

// ask runs a command that talks to the source, within the limits on a download.
func (r *repository) ask(ctx context.Context, input string, args ...string) (out []byte, said string, err error) {
	var heard counter // git's own progress is a sign of life too
	err = r.fetcher.watch(ctx, r.source, func() int64 { return sizeOf(r.dir) + heard.Load() }, func(ctx context.Context) (err error) {
		out, said, err = r.run(r.command(ctx, "https:http:ssh:file", input, args), maxListingSize, &heard)
		return err
	})
	if err == nil {
		err = r.checkRedirect(said)
	}
	return out, said, err
}

func (r *repository) fetch(ctx context.Context, input string, args ...string) (said string, err error) {
	_, said, err = r.ask(ctx, input, append([]string{"fetch", "--progress", "--no-tags", "--no-recurse-submodules"}, args...)...)
	return said, err
}

var redirect = regexp.MustCompile(`(?m)^warning: redirecting to (\S+)`)

// checkRedirect refuses a repository that has moved, as it may have a new owner. A pinned commit is the same anywhere.
func (r *repository) checkRedirect(said string) error {
	m := redirect.FindStringSubmatch(said)
	if m == nil || r.source.Commit != "" {
		return nil
	}
	to := strings.TrimSuffix(withoutCredentials(m[1]), "/")
	if strings.EqualFold(strings.TrimSuffix(to, ".git"), strings.TrimSuffix(r.source.URL, ".git")) {
		return nil
	}
	return fmt.Errorf("%s has moved to %.200q; if you trust that address, add the skill from there", r.source.URL, to)
}

var (
	errNoSuchRef = errors.New("it lacks the ref or the commit")
	errOnlyRefs  = errors.New("it sends only whole branches and tags")
)

// gitFailures says what git's and ssh's messages mean. The first that matches counts.
var gitFailures = []struct {
	message *regexp.Regexp
	cause   error
	advice  string
}{
	{regexp.MustCompile(`couldn't find remote ref|not our ref`), errNoSuchRef, "check the ref"},
	{regexp.MustCompile(`unadvertised object|does not support shallow`), errOnlyRefs, "name a branch or a tag"},
	{regexp.MustCompile(`Host key verification failed`), errors.New("ssh does not trust its host's key"),
		"connect once with ssh in a terminal, and check the key that it shows"},
	{regexp.MustCompile(`Permission denied \(`), errors.New("it refused your ssh key"),
		"check that `ssh-add -l` lists a key that has access, or use its https:// address"},
	{regexp.MustCompile(`could not read (Username|Password)|Authentication failed|error: 40[13]`), errors.New("it is private, or does not exist"),
		"check the address, then give git a token that has access (for GitHub, `gh auth login` and `gh auth setup-git`), or use its SSH address"},
	{regexp.MustCompile(`(?i)not found|not appear to be a git repository|is this a git repository`), errors.New("there is no such repository, or you have no access to it"),
		"check the address, and whether it has moved"},
	{regexp.MustCompile(`(?i)certificate`), errors.New("its certificate is not trusted"), "if it has a private authority, name that in git's http.sslCAInfo"},
	{regexp.MustCompile(`mismatched algorithms`), errors.New("it names commits by SHA-256"), "clone it yourself, and `clawguard adopt` the skill's folder"},
	{regexp.MustCompile(`unknown option`), errors.New("this git is too old"), "install git 2.29 or later"},
	{regexp.MustCompile(``), errors.New("git failed"), "check the address and the network, and try again"},
}

// gitNoise matches the lines that say nothing of a failure.
var gitNoise = regexp.MustCompile(`^$|\d+% \(|^remote: (Enumerating|Counting|Total)|^warning: |^Please make sure|^and the repository exists|Could not read from remote`)

func (r *repository) explain(said string, exit error) error {
	lines := strings.FieldsFunc(withoutCredentials(said), func(c rune) bool { return c == '\n' || c == '\r' })
	lines = slices.DeleteFunc(lines, gitNoise.MatchString)
	said = strings.Join(lines[max(0, len(lines)-3):], " ")
	if said == "" {
		said = exit.Error()
	}
	failure := gitFailures[0]
	for _, failure = range gitFailures {
		if slices.ContainsFunc(lines, failure.message.MatchString) {
			break
		}
	}
	return fmt.Errorf("%s %w: %w; %s. Git said: %.400q", r.source, ErrUnreachable, failure.cause, failure.advice, said)
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			if info, err := e.Info(); err == nil { // git renames files as it goes
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// limitedBuffer refuses a write that would take it past its limit.
type limitedBuffer struct {
	data  bytes.Buffer
	limit int64
	full  bool
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.full = int64(b.data.Len()+len(data)) > b.limit; b.full {
		return 0, io.ErrShortWrite
	}
	return b.data.Write(data)
}

// excerpt keeps the start of what is written to it, where git's warnings are, and the end, where its errors are.
type excerpt struct{ data []byte }

func (t *excerpt) Write(data []byte) (int, error) {
	const kept = 16 << 10
	if t.data = append(t.data, data...); len(t.data) > 4*kept {
		t.data = slices.Delete(t.data, kept, len(t.data)-kept)
	}
	return len(data), nil
}
