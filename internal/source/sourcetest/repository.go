// Package sourcetest makes git repositories for tests, and serves them on loopback with the real git.
package sourcetest

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Isolated is the environment in which git reads none of this machine's settings.
var Isolated = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ASKPASS=", "SSH_ASKPASS=", "NO_PROXY=*", "no_proxy=*"}

// Setenv sets variables, each written NAME=VALUE, until the test ends.
func Setenv(t testing.TB, variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// Repository is a bare repository whose default branch is main.
type Repository struct {
	Dir string
	t   testing.TB
}

// NewRepository makes an empty repository, which serves partial fetches as the forges do.
func NewRepository(t testing.TB, dir string) *Repository {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	require.NoError(t, os.MkdirAll(dir, 0o755))
	r := &Repository{Dir: dir, t: t}
	r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	r.Git("config", "uploadpack.allowFilter", "true")
	return r
}

// URL returns its file:// address.
func (r *Repository) URL() string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/")
}

// Git runs a command in the repository, and returns its output.
func (r *Repository) Git(args ...string) string { return r.git("", args...) }

func (r *Repository) git(input string, args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"--git-dir", r.Dir, "-c", "user.name=Author", "-c", "user.email=author@example.com"}, args...)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), Isolated...), strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// Commit adds a commit to main that holds exactly these files, by path, and returns its id. A text that
// starts with "#!" is executable, "-> TARGET" is a link, and "submodule ID" is a submodule.
func (r *Repository) Commit(files map[string]string) string {
	r.t.Helper()
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Author <author@example.com> 1700000000 +0000\ndata 0\n")
	if parent := r.Git("for-each-ref", "--format=%(objectname)", "refs/heads/main"); parent != "" {
		stream.WriteString("from " + parent + "\ndeleteall\n")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, mode := files[name], "100644"
		if id, isSubmodule := strings.CutPrefix(text, "submodule "); isSubmodule {
			stream.WriteString("M 160000 " + id + " " + name + "\n")
			continue
		} else if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			text, mode = target, "120000"
		} else if strings.HasPrefix(text, "#!") {
			mode = "100755"
		}
		stream.WriteString("M " + mode + " inline " + name + "\ndata " + strconv.Itoa(len(text)) + "\n" + text + "\n")
	}
	r.git(stream.String(), "-c", "fastimport.unpackLimit=0", "-c", "core.fsync=none", "fast-import", "--quiet")
	return r.Git("rev-parse", "main")
}

// Skill returns the text of a SKILL.md.
func Skill(name, body string) string {
	return "---\nname: " + name + "\ndescription: A skill for tests.\n---\n\n" + body + "\n"
}
