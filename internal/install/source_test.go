package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/internal/source/sourcetest"
)

var (
	oldNotes = sourcetest.Skill("notes", "Keep notes.\n")
	newNotes = sourcetest.Skill("notes", "Keep short notes.\n")
)

// user has a home and a checkout of their own.
type user struct {
	*devnet.Home
	t        *testing.T
	checkout string
}

func newUser(t *testing.T) *user {
	checkout, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return &user{devnet.OpenHome(t, t.TempDir(), nil), t, checkout}
}

func (u *user) path(file string) string { return filepath.Join(u.checkout, file) }

func (u *user) text(file string) string { return string(read(u.t, u.path(file))) }

func (u *user) write(file, text string) {
	require.NoError(u.t, os.MkdirAll(filepath.Dir(u.path(file)), 0o700))
	require.NoError(u.t, os.WriteFile(u.path(file), []byte(text), 0o600))
}

func (u *user) options() install.AddOptions {
	opts := agreeing(u.checkout)
	u.t.Cleanup(func() { _ = opts.Fetcher.Close() })
	return opts
}

func (u *user) add(address string, opts install.AddOptions) ([]*install.Addition, error) {
	from, err := source.Parse(address)
	require.NoError(u.t, err)
	return install.AddSource(u.t.Context(), u.Client, from, opts)
}

func (u *user) mustAdd(address string) []*install.Addition {
	additions, err := u.add(address, u.options())
	require.NoError(u.t, err)
	return additions
}

func (u *user) place() policy.Place {
	return policy.Place{Workspace: u.checkout, Home: u.path("nobody")}
}

// update returns the errors of the skills too.
func (u *user) update() (failures []error) {
	list, err := install.Identified(u.Client, discover.Search(u.place()))
	require.NoError(u.t, err)
	changed, whole := install.SplitChanged(u.Client, list)
	require.Empty(u.t, changed)
	opts := u.options()
	upstreams := install.Upstreams(u.t.Context(), u.Client, opts.Fetcher, whole)
	_, err = install.UpdateFromSources(u.t.Context(), u.Client, upstreams, false, opts.Confirm)
	require.NoError(u.t, err)
	for _, upstream := range upstreams {
		if upstream.Err != nil {
			failures = append(failures, upstream.Err)
		}
	}
	return failures
}

// guarded requires that a guard takes the folder for a pinned skill that may run.
func (u *user) guarded(folder string) {
	u.t.Helper()
	resolver := skill.NewResolver(skill.Config{Settings: u.Settings, Refresher: u.Client})
	defer resolver.Close()
	resolved := resolver.Resolve(u.t.Context(), new(resolver.Load(u.path(folder))))
	require.NoError(u.t, resolved.Err)
	require.True(u.t, resolved.Published)
}

func newRepository(t *testing.T, dir string) *sourcetest.Repository {
	sourcetest.Setenv(t, sourcetest.Isolated)
	repo := sourcetest.NewRepository(t, filepath.Join(dir, "skills.git"))
	repo.Commit(map[string]string{"skills/notes/SKILL.md": oldNotes})
	return repo
}

func TestASkillIsAddedRestoredAndUpdatedFromAServer(t *testing.T) {
	for kind, serve := range map[string]func(testing.TB, string) sourcetest.Server{"https": sourcetest.HTTPS, "ssh": sourcetest.SSH} {
		t.Run(kind, func(t *testing.T) {
			root := t.TempDir()
			repo, server, owner, mate := newRepository(t, root), serve(t, root), newUser(t), newUser(t)
			sourcetest.Setenv(t, server.Stranger)
			_, err := owner.add(server.URL+"/skills.git", owner.options())
			require.ErrorIs(t, err, source.ErrUnreachable)
			assert.NoDirExists(t, owner.path("skills"))

			sourcetest.Setenv(t, server.Env)
			owner.mustAdd(server.URL + "/skills.git")
			commit := repo.Commit(map[string]string{"skills/notes/SKILL.md": newNotes})
			mate.write(skill.LockFile, owner.text(skill.LockFile))
			_, err = install.Restore(t.Context(), mate.Client, mate.options())
			require.NoError(t, err)
			assert.Equal(t, oldNotes, mate.text("skills/notes/SKILL.md"))

			assert.Empty(t, mate.update())
			assert.Equal(t, newNotes, mate.text("skills/notes/SKILL.md"))
			assert.Contains(t, mate.text(skill.LockFile), commit)
			assert.NotContains(t, mate.text(skill.LockFile), sourcetest.Token)
			mate.guarded("skills/notes")
		})
	}
}

func TestALockFileWithSourcesIsNotTrusted(t *testing.T) {
	repo, owner, mate := newRepository(t, t.TempDir()), newUser(t), newUser(t)
	owner.mustAdd(repo.URL())
	honest, ran := owner.text(skill.LockFile), owner.path("ran")
	with := func(key string, value any) string {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return regexp.MustCompile(`"`+key+`": (\[[^]]*]|[^,\n]*)`).ReplaceAllLiteralString(honest, `"`+key+`": `+string(text))
	}
	beside := func(field string) string { return strings.Replace(honest, `"commit"`, field+`, "commit"`, 1) }

	for _, c := range []struct{ lock, want string }{
		{with("source", "ext::touch "+ran), "cannot be a source"},
		{with("source", "--upload-pack=touch "+ran), "cannot be used"},
		{with("source", "git://127.0.0.1:1/skills.git"), "use https://"},
		{with("source", "../skills.git"), "not a git repository"},
		{with("path", "../notes"), "not a folder inside"},
		{beside(`"ref": "--upload-pack=touch"`), "not the name of a branch"},
		{beside(`"name": "notes.skills.clawhub.eth"`), "takes only"},
		{beside(`"plugin": "kit"`), "takes only"},
		{with("commit", "main"), "neither a commit"},
		{with("commit", ""), "needs a commit"},
		{with("commit", strings.Repeat("1", 40)), "is gone"},
		{with("digest", "0x"+strings.Repeat("1", 64)), "another digest"},
		{with("folder", "../notes"), "inside the checkout"},
		{with("folder", ".git/hooks"), "outside .git"},
		{with("format", 1), "needs format 2"},
		{with("grants", []string{}), "which clawguard.lock does not list"},
	} {
		mate.write(skill.LockFile, c.lock)
		opts := mate.options()
		opts.Frozen = true
		_, err := install.Restore(t.Context(), mate.Client, opts)
		require.ErrorContains(t, err, c.want)
		assert.NoDirExists(t, mate.path("skills"))
		assert.NoFileExists(t, ran)
	}

	asking := with("grants", []string{"Project", "WebFetch(domain:other.example)"})
	mate.write(skill.LockFile, asking)
	added, err := install.Restore(t.Context(), mate.Client, mate.options())
	require.NoError(t, err)
	assert.Equal(t, []string{"Project"}, added[0].Manifest.AllowedTools, "a lock file's grants are only a request")
	assert.Contains(t, added[0].Adoption.Risks[0], "other.example")
	assert.Equal(t, asking, mate.text(skill.LockFile))

	require.NoError(t, os.RemoveAll(repo.Dir))
	added, err = install.Restore(t.Context(), mate.Client, mate.options())
	require.NoError(t, err, "what is installed needs no source")
	assert.True(t, added[0].Unchanged)
}

func TestALockFileHasTheSecondFormatOnlyWhileItListsASource(t *testing.T) {
	repo, u := newRepository(t, t.TempDir()), newUser(t)
	u.MustPublish(t, "reader", narrow)
	add(t, u.Home, u.checkout)
	published := u.text(skill.LockFile)
	assert.Contains(t, published, `"format": 1`)

	u.mustAdd(repo.URL())
	assert.Contains(t, u.text(skill.LockFile), `"format": 2`)
	require.NoError(t, os.RemoveAll(u.path("skills")))
	added, err := install.Restore(t.Context(), u.Client, u.options())
	require.NoError(t, err)
	assert.Len(t, added, 2)

	_, err = install.Remove(t.Context(), u.Client, u.place(), "notes", func([]*install.Removal) error { return nil })
	require.NoError(t, err)
	assert.Equal(t, published, u.text(skill.LockFile))
}

func TestOneSkillThatCannotBeInstalledStopsTheRest(t *testing.T) {
	repo, u := newRepository(t, t.TempDir()), newUser(t)
	repo.Commit(map[string]string{"skills/notes/SKILL.md": oldNotes, "skills/other/SKILL.md": sourcetest.Skill("other", "")})
	u.write("skills/other/SKILL.md", "My own.")
	_, err := u.add(repo.URL(), u.options())
	require.ErrorIs(t, err, install.ErrOccupied)
	assert.NoDirExists(t, u.path("skills/notes"))
	assert.NoFileExists(t, u.path(skill.LockFile))
}

func TestAFetchedSkillIsWholeInEachStateThatAKillLeaves(t *testing.T) {
	finishes := map[string]func(*user, string){
		"update": func(u *user, _ string) { assert.Empty(u.t, u.update()) },
		"add":    func(u *user, address string) { u.mustAdd(address) },
	}
	for _, state := range []string{"after anchoring", "before the swap", "between two renames", "after the swap", "before the lock file"} {
		for command, finish := range finishes {
			t.Run(state+", "+command, func(t *testing.T) {
				repo, u := newRepository(t, t.TempDir()), newUser(t)
				store, dir := snapshot.NewStore(u.Settings), u.mustAdd(repo.URL())[0].Folder
				old, _, err := store.InstalledAt(dir)
				require.NoError(t, err)
				oldLock := u.text(skill.LockFile)
				repo.Commit(map[string]string{"skills/notes/SKILL.md": newNotes})
				require.Empty(t, u.update())
				next, _, err := store.InstalledAt(dir)
				require.NoError(t, err)
				newLock := u.text(skill.LockFile)

				// Undo the steps that the kill would have prevented.
				pending := old
				pending.Next = &next
				record := map[string]snapshot.Install{"after anchoring": old, "before the lock file": next}[state]
				if record.Name == "" {
					record = pending
				}
				require.NoError(t, store.WriteInstall(record))
				u.write(skill.LockFile, oldLock)
				if state != "after the swap" && state != "before the lock file" {
					u.write("skills/notes/SKILL.md", oldNotes)
					u.write("skills/.clawguard-notes/new/SKILL.md", newNotes)
				}
				if state == "between two renames" {
					require.NoError(t, os.Rename(dir, u.path("skills/.clawguard-notes/old")))
				} else {
					u.guarded("skills/notes")
				}

				finish(u, repo.URL())
				u.guarded("skills/notes")
				assert.Equal(t, newNotes, u.text("skills/notes/SKILL.md"))
				assert.Equal(t, newLock, u.text(skill.LockFile))
				assert.NoDirExists(t, u.path("skills/.clawguard-notes"))
			})
		}
	}
}

func TestAnUpdateLeavesALockFileThatFollowsAnotherRef(t *testing.T) {
	repo, u := newRepository(t, t.TempDir()), newUser(t)
	u.mustAdd(repo.URL() + "#main")
	theirs := strings.Replace(u.text(skill.LockFile), `"main"`, `"v2"`, 1)
	u.write(skill.LockFile, theirs)
	repo.Commit(map[string]string{"skills/notes/SKILL.md": newNotes})
	failures := u.update()
	require.Len(t, failures, 1)
	require.ErrorContains(t, failures[0], "clawguard add")
	assert.Equal(t, theirs, u.text(skill.LockFile))
}

func TestAFileSavedWhileRemoveAsksSurvives(t *testing.T) {
	repo, u := newRepository(t, t.TempDir()), newUser(t)
	u.mustAdd(repo.URL())
	_, err := install.Remove(t.Context(), u.Client, u.place(), "notes", func([]*install.Removal) error {
		u.write("skills/notes/mine.md", "")
		return nil
	})
	require.ErrorIs(t, err, install.ErrOccupied)
	assert.FileExists(t, u.path("skills/notes/mine.md"))
}
