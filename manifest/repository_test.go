package manifest

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newCheckout makes a repository with the skill skills/a, for a user with an empty home.
func newCheckout(t *testing.T, files tree) (top, skill string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	top = tree{"skills/a/SKILL.md": allow}.write(t, t.TempDir())
	mustGit(t, top, "init", "-q")
	return files.write(t, top), filepath.Join(top, "skills", "a")
}

func mustGit(t *testing.T, dir string, args ...string) string {
	out, err := git(dir, append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	require.NoError(t, err, args)
	return out
}

func TestPackLeavesOutWhatGitIgnores(t *testing.T) {
	rules := []string{"*.log", "!keep.log", "out/", "!out/", "out", "/skills/a/x", "a/x", "**/sub/x", "sub/*", "X", "!x", "*.LOG", "skills/*/sub", "/x", "a/**/keep.log"}
	names := []string{"x", "a.log", "keep.log", "out/x", "out/keep.log", "sub/x", "sub/a.log", "sub/out/y", "y"}
	random, left := rand.New(rand.NewPCG(15, 2)), 0
	top, skill := newCheckout(t, nil)
	for _, name := range names {
		tree{name: ""}.write(t, skill)
	}
	for range 60 {
		files := tree{}
		for _, file := range []string{".gitignore", "skills/.gitignore", ".git/info/exclude", "global"} {
			files[file] = rules[random.IntN(len(rules))] + "\n" + rules[random.IntN(len(rules))] + "\n"
		}
		files["skills/a/.gitignore"] = []string{"", "!*.log", "!out/", "!x"}[random.IntN(4)]
		files[".git/config"] = "[core]\nexcludesFile = global\nignoreCase = " + []string{"true", "false"}[random.IntN(2)]
		require.NoError(t, os.RemoveAll(filepath.Join(files.write(t, top), ".git", "index")))
		mustGit(t, skill, "add", "--force", names[random.IntN(len(names))])

		want := strings.Fields(mustGit(t, skill, "ls-files", "--cached", "--others", "--exclude-standard"))
		slices.Sort(want)
		p := mustPack(t, skill)
		require.Equal(t, want, pathsOf(p), "%q", files)
		changes, err := p.Manifest.CompareDir(skill)
		require.NoError(t, err)
		require.Empty(t, changes)
		left += p.GitIgnored
	}
	assert.Greater(t, left, 60)
}

func TestAnIgnoredFolderStillPublishes(t *testing.T) {
	for _, rule := range []string{"skills", "/skills/a/", "a", "*", "**", "*/", "/*", "skills/**", "skills/a/*", "skills/a/**", "*\n!*.md"} {
		top, skill := newCheckout(t, tree{".gitignore": "*.log\n" + rule, "skills/a/lib/run.py": "", "skills/a/lib/b.log": ""})
		assert.Equal(t, []string{"SKILL.md", "lib/run.py"}, pathsOf(mustPack(t, skill)), rule)

		// Where the author has chosen what git takes from it, that is the skill.
		mustGit(t, top, "add", "--force", "skills/a/SKILL.md", "skills/a/lib/b.log")
		assert.Equal(t, []string{"SKILL.md", "lib/b.log"}, pathsOf(mustPack(t, skill)), rule)
	}
	_, skill := newCheckout(t, tree{".gitignore": "*\n!*/\n!*.md", "skills/a/b.md": "", "skills/a/c": ""})
	assert.Equal(t, []string{"SKILL.md", "b.md"}, pathsOf(mustPack(t, skill)))
}

func TestEachKindOfCheckout(t *testing.T) {
	top, skill := newCheckout(t, tree{".gitignore": "root\n", ".git/info/exclude": "\ufeffexcluded\r\n"})
	tree{".config/git/ignore": "global"}.write(t, os.Getenv("HOME"))
	mustGit(t, top, "add", ".")
	mustGit(t, top, "commit", "-qm", "a")
	linked := filepath.Join(t.TempDir(), "linked")
	mustGit(t, top, "worktree", "add", "-q", linked)
	secrets := tree{"root": "", "excluded": "", "global": ""}
	linked = secrets.write(t, filepath.Join(linked, "skills", "a"))
	secrets.write(t, skill)
	packs := func(dir string, want ...string) {
		t.Helper()
		assert.Equal(t, append([]string{"SKILL.md"}, want...), pathsOf(mustPack(t, dir)))
	}
	packs(linked)
	packs(filepath.Join(tree{"link": "-> " + skill}.write(t, t.TempDir()), "link"))

	// A folder called .git is no checkout, and a checkout inside the skill has its own rules.
	tree{".git/other": ""}.write(t, skill)
	packs(skill)
	inner := secrets.write(t, filepath.Join(skill, "inner"))
	mustGit(t, inner, "init", "-q")
	tree{".git/info/exclude": "/root"}.write(t, inner)
	packs(skill, "inner/excluded")

	t.Run("without git", func(t *testing.T) {
		t.Setenv("PATH", "")
		packs(linked)
	})
	t.Run("in a hook of another repository", func(t *testing.T) {
		t.Setenv("GIT_DIR", "nowhere")
		packs(linked)
	})
	require.NoError(t, os.RemoveAll(top))
	packs(linked, "excluded")

	tree{".gitconfig": "[broken"}.write(t, os.Getenv("HOME"))
	_, err := tryPack(linked)
	assert.ErrorContains(t, err, "what git ignores is not known")
}

func TestANewRuleHidesNoPinnedFile(t *testing.T) {
	top, skill := newCheckout(t, tree{"skills/a/lib/run.py": "1"})
	m := mustPack(t, skill).Manifest
	tree{".gitignore": "lib/"}.write(t, top)
	changes, err := m.CompareDir(skill)
	require.NoError(t, err)
	assert.Empty(t, changes)
	changes, err = m.CompareDir(tree{"lib/run.py": "2"}.write(t, skill))
	require.NoError(t, err)
	assert.Equal(t, []Change{{"lib/run.py", Changed}}, changes)
}

func TestACheckoutsSettingsStartNoProgram(t *testing.T) {
	top, skill := newCheckout(t, tree{".gitignore": "*.log", "skills/a/b.log": ""})
	mustGit(t, top, "add", ".")
	ran := filepath.Join(top, "ran")
	mustGit(t, top, "config", "core.fsmonitor", "touch '"+ran+"'; false")
	mustPack(t, skill)
	assert.NoFileExists(t, ran)
}
