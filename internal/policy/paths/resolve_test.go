//go:build unix

package paths_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func realTempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

// linkTree fills a new folder with random folders, files and links, and returns
// the folders and a maker of random paths.
func linkTree(t *testing.T, r *rand.Rand) (dirs []string, randomPath func() string) {
	root := realTempDir(t)
	dirs = []string{root}
	randomPath = func() string {
		parts := make([]string, 1+r.IntN(4))
		for i := range parts {
			parts[i] = pick(r, "a", "b", "c", "a", "b", "c", "..", ".")
		}
		return pick(r, "", "", root+"/") + strings.Join(parts, pick(r, "/", "/", "//")) + pick(r, "", "", "", "/")
	}
	for range 25 {
		name := pick(r, dirs...) + "/" + pick(r, "a", "b", "c")
		if _, err := os.Lstat(name); err == nil {
			continue
		}
		switch r.IntN(7) {
		case 0:
			require.NoError(t, os.WriteFile(name, nil, 0o600))
		case 1, 2, 3:
			require.NoError(t, os.Symlink(randomPath(), name))
		default:
			require.NoError(t, os.Mkdir(name, 0o700))
			dirs = append(dirs, name)
		}
	}
	return dirs, randomPath
}

func TestResolveAgreesWithTheKernel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var opened, created, loops int
	for range 120 {
		dirs, randomPath := linkTree(t, r)
		for range 100 {
			dir, path, itself := pick(r, dirs...), randomPath(), r.IntN(3) == 0
			full, stat := path, os.Stat
			if path[0] != '/' {
				full = dir + "/" + path
			}
			if itself {
				stat = os.Lstat
			}
			got, err := paths.Resolve(dir, path, itself)
			want, kernelErr := stat(full)
			fresh := false
			if os.IsNotExist(kernelErr) && err == nil && !itself && strings.HasPrefix(got.Path, dirs[0]+"/") {
				if fresh = os.WriteFile(full, nil, 0o600) == nil; fresh {
					want, kernelErr = stat(full)
				}
			}
			if kernelErr != nil {
				if strings.Contains(kernelErr.Error(), syscall.ELOOP.Error()) {
					require.ErrorIs(t, err, syscall.ELOOP, full)
					loops++
				}
				continue
			}
			require.NoError(t, err, full)
			info, err := os.Lstat(got.Path)
			require.NoError(t, err, full)
			require.True(t, os.SameFile(want, info), "%s gave %s", full, got.Path)
			above, err := filepath.EvalSymlinks(filepath.Dir(got.Path))
			require.NoError(t, err)
			require.Equal(t, paths.Resolved{Path: filepath.Join(above, filepath.Base(got.Path)), Exists: !fresh, IsDir: want.IsDir()}, got, full)
			if opened++; fresh {
				require.NoError(t, os.Remove(got.Path))
				created++
			}
		}
	}
	assert.Greater(t, min(opened, created, loops), 200, "%d opened, %d created, %d loops", opened, created, loops)
}

func TestResolveMissingComponents(t *testing.T) {
	dir := realTempDir(t)
	require.NoError(t, os.WriteFile(dir+"/file", nil, 0o600))
	require.NoError(t, os.Symlink("far/away", dir+"/link"))
	for path, want := range map[string]string{
		"new/a/b/c":         "/new/a/b/c",
		"new/a/../../link":  "/far/away",
		"link/x/y":          "/far/away/x/y",
		"link/../x":         "/far/x",
		"file/x/y":          "/file/x/y",
		"./new//./x/":       "/new/x",
		"new/link/../link/": "/new/link",
	} {
		got, err := paths.Resolve(dir, path, false)
		require.NoError(t, err, path)
		assert.Equal(t, paths.Resolved{Path: dir + want}, got, path)
	}
}

func TestResolveRefuses(t *testing.T) {
	for path, want := range map[string]string{
		"":                         "empty",
		"a\x00b":                   "NUL",
		strings.Repeat("a/", 3000): "limit",
		"/dev/fd/987":              "each process",
		"/dev/stdin":               "each process",
	} {
		_, err := paths.Resolve("/", path, false)
		assert.ErrorContains(t, err, want)
	}
	_, err := paths.Resolve("", "a", false)
	assert.ErrorContains(t, err, "not absolute")
}

func TestPatternRootsAndLinks(t *testing.T) {
	dir := realTempDir(t)
	require.NoError(t, os.MkdirAll(dir+"/real/keys", 0o700))
	require.NoError(t, os.Symlink("real", dir+"/home"))
	require.NoError(t, os.Symlink("keys", dir+"/real/.ssh"))
	require.NoError(t, os.Symlink("loop", dir+"/real/loop"))
	base := paths.Base{Home: dir + "/home"}
	for path, narrow := range map[string]bool{"/home/.ssh/id": false, "/real/.ssh": false, "/real/keys/id": true} {
		assert.True(t, matches(parse(t, "~/.ssh/**", base, true), dir+path), path)
		assert.Equal(t, narrow, matches(parse(t, "~/.ssh/**", base, false), dir+path), path)
	}
	assert.True(t, matches(parse(t, "~/loop/x", base, true), dir+"/home/loop/x"))
	assert.False(t, matches(parse(t, "~/loop/x", base, false), dir+"/home/loop/x"))
	base.AsWritten = true
	assert.False(t, matches(parse(t, "~/.ssh/**", base, true), dir+"/real/keys/id"))
}

func TestFoldsCase(t *testing.T) {
	dir := realTempDir(t)
	require.NoError(t, os.WriteFile(dir+"/name", nil, 0o600))
	require.NoError(t, os.Mkdir(dir+"/1", 0o700))
	_, err := os.Stat(dir + "/NAME")
	assert.Equal(t, err == nil, paths.FoldsCase(dir))
	assert.Equal(t, err == nil, paths.FoldsCase(dir+"/1"))
	if err != nil {
		// A hard link is how such a file system looks from outside.
		require.NoError(t, os.Link(dir+"/name", dir+"/NAME"))
	}
	assert.True(t, paths.FoldsCase(dir))
}

func BenchmarkResolve(b *testing.B) {
	dir := realTempDir(b)
	require.NoError(b, os.MkdirAll(dir+"/a/b/c/d/e/f", 0o700))
	for _, path := range []string{"a", "a/b", "a/b/c/d/e/f", "a/b/c/d/e/new"} {
		b.Run(fmt.Sprintf("%q", path), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := paths.Resolve(dir, path, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
