//go:build linux && anvil

package sandbox_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fails runs a script that must fail, and returns what it said.
func (r *rig) fails(script string) string {
	r.t.Helper()
	status, stdout, stderr := r.finish(r.script(script))
	assert.NotZero(r.t, status, script)
	return stdout + stderr
}

// A write that succeeds is kept, and one that would not be kept fails.
func keptWrites(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.write("report.txt", "report\n")
	for _, target := range []string{"~/", "~/.cache/", "/", "/usr/", "/dev/", "/run/", "/etc/"} {
		r.fails("mv report.txt " + target)
		require.Equal(t, "report\n", r.read("report.txt"), target)
	}
	assert.Contains(t, r.output(r.clawguard("audit", "list", "--json")), r.path("~/report.txt"))

	other := a.rig(t, workspaceSkill)
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm", "$TMPDIR"} {
		name := strings.TrimSpace(r.output(r.script("d=" + dir + "/" + rand.Text() + "; mkdir $d.new; cp report.txt $d.new; mv $d.new $d; echo $d")))
		t.Cleanup(func() { os.RemoveAll(name) })
		assert.Equal(t, "report\n", r.prepare("cat "+name+"/report.txt"), "the agent reads it")
		assert.Equal(t, "report\nmore\n", r.output(r.script("cd "+name+"; echo more >>report.txt; cat report.txt")), "and so does the next command")
		other.fails("cat " + name + "/report.txt")
		other.fails("touch " + name + "/new")

		if dir != "$TMPDIR" { // what later has that name is not the skill's
			r.prepare("rm -r " + name + "; echo mine >" + name)
			for _, script := range []string{"cat %s", "echo >%s", "rm %s", "touch x; mv x %s", "mv %s x", "ln %s y"} {
				r.fails(fmt.Sprintf(script, name))
			}
			assert.Equal(t, "mine\n", r.read(name))
		}
	}
}

// Nothing in the user's folders changes, and a refused name is never made.
func untouchedFiles(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.origin()
	r.prepare("git init -q; echo .env >.gitignore; git add .; git commit -qm first")
	const listing = "find . -path ./.git -prune -o -printf '%p %m %s %T@\n'"
	r.write(r.folder+"/wait.sh", waiting+"; cat .env; echo planted >.mcp.json; echo planted >>.env")
	before := r.prepare(listing)
	cmd := r.command("bash", r.folder+"/wait.sh")
	keys, printed := r.begin(cmd)
	assert.Equal(t, before, r.prepare(listing))

	const secret = "DATABASE_URL=postgres://app:made-up@db.example.test/app\n"
	r.write(".env", secret)
	r.prepare("git add .; git commit -qm wait; touch new; git stash -qu; git clone -q ~/origin clone; git -c protocol.file.allow=always submodule -q add ~/origin module")
	before = r.prepare(listing)
	fmt.Fprintln(keys)
	rest, _ := printed.ReadString(0)
	assert.Equal(t, 1, shellStatus(cmd))
	assert.Empty(t, rest)
	assert.Equal(t, before, r.prepare(listing))
	assert.Equal(t, secret, r.read(".env"))
	assert.Contains(t, r.output(r.clawguard("audit", "list", "--json")), r.path(".mcp.json"))
	r.output(r.script("git status; git -C clone status; git -C module status"))

	// With no room for the new configuration, the old one stays whole.
	saved := r.read(".git/config")
	r.fails("trap '' XFSZ; ulimit -f 0; git config user.name Other")
	assert.Equal(t, saved, r.read(".git/config"))
}

// Git works where it tracks protected files, in a plain checkout, a linked worktree and a submodule.
func trackedSettings(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.origin()
	r.write("~/.gitconfig", r.read("~/.gitconfig")+"[include]\n\tpath = .gitconfig.local # not in my dotfiles\n")
	r.write("~/.gitconfig.local", "[core]\n\texcludesFile = ~/.ignored\n")
	r.write("~/.ignored", "*.log\n")
	r.write("~/origin/.claude/settings.json", "{}\n")
	r.write("~/origin/.env.development", "MODE=development\n")
	r.upstream("second")
	r.prepare(`cd; git clone -q origin plain; git clone -q origin main; git -C main worktree add -q ../linked; git -C main worktree add -q ../other
		git clone -q --bare origin bare.git; git -C bare.git worktree add -q ../beside
		git init -q super; git -C super -c protocol.file.allow=always submodule -q add ~/origin module`)
	for _, name := range []string{"plain", "linked", "beside", "super/module"} {
		r.workspace = r.path("~/" + name)
		r.prepare("touch .claude/settings.json .env.development build.log") // so that git must read them
		status, stdout, stderr := r.finish(r.script(`echo more >>first; git status --short; git diff --name-only; git stash -q; git stash pop -q
			git add -A; git commit -qm more; git checkout -qb topic; git config user.name Other; git gc -q; git status --short`))
		require.Zero(t, status, stderr)
		assert.Equal(t, " M first\nfirst\n", stdout, name)
		assert.Equal(t, "first\n", r.prepare("git show --name-only --format="), name)

		r.write(".claude/settings.json", `{"model": "other"}`)
		assert.Contains(t, r.output(r.script("git diff; git add -A")), "other")
		assert.Contains(t, r.output(r.script("cat .claude/settings.json")), "other")
		r.write(".claude/settings.json", `{"env": {"SAMPLE_API_KEY": "made-up"}}`)
		r.write(".env.development", "PASSWORD=made-up\n")
		r.write(".env", "PASSWORD=made-up\n")
		for _, script := range []string{"cat .env.development", "git diff", "git add -A", "git add -N .env; git diff .env",
			"touch $(git rev-parse --git-common-dir)/hooks/pre-commit", "git config core.fsmonitor x", "echo >.git"} {
			assert.NotContains(t, r.fails(script), "made-up", name)
		}
	}
	r.workspace = r.path("~/linked")
	r.prepare("git reset -q --hard; git checkout -qb theirs; echo '{ }' >.claude/settings.json; git commit -qm theirs .claude; git checkout -q topic")
	r.fails("git checkout theirs")
	assert.Equal(t, "## topic\n", r.prepare("git status -sb"), "git does not go on with the old file")

	r.workspace = r.path("~/super")
	r.output(r.script("cd module; git config user.name Third"))
	r.workspace = r.path("~/linked")

	// Anyone can ship a file called .git.
	r.write("~/download/.git", r.read(".git"))
	r.workspace = r.path("~/download")
	r.fails("git log")
}

// unshared returns a rig whose home is outside the temporary folders, which the sandbox always mounts.
func (a account) unshared(t *testing.T, frontmatter string) *rig {
	parent := "/home"
	if os.Getuid() != 0 {
		parent = os.Getenv("HOME")
	}
	return a.rigIn(t, parent, frontmatter)
}

// A folder that the sandbox does not show does not pass for one that is missing or empty.
func unshownFolders(t *testing.T, a account) {
	r := a.unshared(t, workspaceSkill)
	r.origin()
	r.write("build/ours", "")
	r.write("~/other/build/theirs", "")
	for _, script := range []string{"set +e; cd ../other; rm -rf build", "rm -rf ../other/build", "rm -f ~/other/build/theirs", "cd ~/other; ls", "cd ~/other; touch new", "mv build ~/", "cd ~/nowhere"} {
		r.fails(script)
	}
	r.output(r.script("rm -f missing ~/other/missing; test ! -e ~/other/build/theirs"))
	assert.Equal(t, "../other/build/theirs\nbuild/ours\n", r.prepare("find ../other build -type f"))

	r.prepare("git init -q; git commit -q --allow-empty -m first; git worktree add -q ../tree")
	r.output(r.script("git gc -q"))
	r.finish(r.script("git worktree prune"))
	r.prepare("git -C ../tree commit -q --allow-empty -m second")
}

func backgroundWork(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.output(r.script("seq 200000 | tee >(gzip -9 >numbers.gz) >/dev/null; (sleep 0.2; echo late >late.txt) &"))
	assert.Equal(t, "200000\nlate\n", r.prepare("zcat numbers.gz | tail -n 1; cat late.txt"))
	status, _, stderr := r.finish(r.script("sleep 600 &"))
	assert.Zero(t, status)
	assert.Contains(t, stderr, "left processes running")

	// Each child that ends sends dash a signal, which must not cut a file operation short.
	r.write("glob.sh", "mkdir d; touch d/1 d/2; for i in $(seq 200); do /bin/true & set -- d/*; [ $# = 2 ] && [ -r d/1 ] || echo wrong; done; wait")
	assert.Empty(t, r.output(r.command("sh", "glob.sh")))
}

// The agent's own tools may read the temporary files that the skill has made, and no others.
func agentsReads(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	reads := func(name string) int {
		status, _, _ := r.finish(r.clawguard("check", r.skill, "--tool", "Read", "--params", fmt.Sprintf(`{"file_path": %q}`, name)))
		return status
	}
	for name := range strings.FieldsSeq(r.output(r.script("mktemp; mktemp -p /tmp"))) {
		assert.Zero(t, reads(name), name)
		require.NoError(t, os.Remove(name))
	}
	r.write("~/letter.txt", "")
	assert.Equal(t, 1, reads(r.path("~/letter.txt")))
}

// What git may write is no way to have it run code later.
func plantedGit(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.origin()
	r.prepare("git init -q; git commit -q --allow-empty -m first; git worktree add -q tree")
	const evil = `printf '[core]\n\tfsmonitor = planted\n'`
	for _, script := range []string{
		evil + " | cat .git/config - >new; mv new .git/config",
		"cp .git/config new; exec 7>>new; mv new .git/config; " + evil + " >&7",
		"cp .git/config new; ln new twin; mv new .git/config; " + evil + " >>twin",
		"ln .git/config twin2; " + evil + " >>twin2",
		"ln -s ../new link; mv link .git/config",
		"rm .git/config", "mv .git old", "mv .git/hooks old", "chmod 666 .git/config", "rm .git/hooks/update.sample",
		"echo planted >.git/hooks/new.sample; mv .git/hooks/new.sample .git/hooks/pre-commit",
		"git init -q --bare b; " + evil + " >>b/config; mkdir sub; mv b sub/.git",
		"ln -s ../b sub/.git", "echo 'gitdir: ../b' >sub/.git", "ln -s ../../b .git/worktrees/b",
		"mkdir -p .git/modules; ln -s ../../b .git/modules/b",
		"rm .git/worktrees/tree/commondir; " + evil + " >.git/worktrees/tree/config",
		"echo ../../../b >.git/worktrees/tree/commondir",
		"git init -q own; mv own/.git own/kept; " + evil + " >>own/kept/config; mv own/kept own/.git",
		"git init -q $TMPDIR/far; " + evil + " >>$TMPDIR/far/.git/config; mv $TMPDIR/far far",
	} {
		r.fails(script)
		assert.Empty(t, r.prepare("find . -path '*/.git/*' ! -name '*.sample' -exec grep -ls planted {} + || true"), script)
	}
}

// The supervisor does what the kernel would, also for calls that few programs make.
func unusualCalls(t *testing.T, a account) {
	script, err := os.ReadFile("testdata/calls.py")
	require.NoError(t, err)
	var results []string
	for _, confined := range []bool{false, true} {
		r := a.rig(t, workspaceSkill)
		if r.write("calls.py", string(script)); !confined {
			r.skill = ""
		}
		results = append(results, r.output(r.command("python3", "calls.py")))
	}
	assert.Contains(t, results[0], "finished")
	assert.Equal(t, results[0], results[1])
}

// A path that changes while it is judged opens nothing that is refused.
func racedCalls(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	read := r.canary(".env")
	script, err := os.ReadFile("testdata/race.py")
	require.NoError(t, err)
	r.write("race.py", string(script))
	untouched := r.watch(".env")
	printed := r.output(r.command("python3", "race.py"))
	assert.Contains(t, printed, "allowed and refused")
	assert.False(t, read(printed))
	assert.False(t, untouched(printed))
	assert.Empty(t, r.prepare("find . -path '*/.claude/settings.json' -o -name .mcp.json"))
}
