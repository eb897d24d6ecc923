package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/policy"
)

// wayCase is some calls in one session, which every way in must answer alike.
type wayCase struct {
	name, policy string
	// skills gives the list of tools, and any further text, of each skill in force.
	skills map[string]string
	// prepare, if set, changes the machine once the skills are in the project.
	prepare func(*machine)
	// grants are the arguments of each `clawguard grant` that the user then runs. Without any, the user has
	// agreed to the MCP server "s" in the project, as a host takes a stranger's declaration only for a request.
	grants [][]string
	calls  []wayCall
	// except names a way to which the case does not apply.
	except string
}

// wayCall is a command line, a call to a tool of the MCP server "s", or one to the agent's own tool that views an image.
type wayCall struct {
	command, tool, path string
	view                bool
	// want is why it is denied, or empty if it runs.
	want policy.Reason
	// liftable says that this is a protection, about which a way asks if it can.
	liftable bool
}

const limitOfOne = "\n## Constraints\n- max_external_calls_per_session: 1\n"

// denialOfBoth is a granted command and a granted tool, both denied for one reason.
func denialOfBoth(reason policy.Reason) []wayCall {
	return []wayCall{{command: "true", want: reason}, {tool: "send", want: reason}}
}

var bothRun = denialOfBoth("")

var sender = map[string]string{"aa": "- Bash\n- mcp__s__send\n"}

var inProject = map[string]string{"aa": "- Project\n"}

const asks = policy.ConfirmationRequired

var wayCases = []wayCase{
	{name: "grants and blocks", skills: map[string]string{"aa": "- Bash(true)\n- mcp__s__send\n- mcp__s__erase\n\n## Blocked Tools\n- mcp__s__erase\n"},
		calls: []wayCall{{command: "true"}, {command: "uname", want: policy.OutOfScope},
			{tool: "send"}, {tool: "erase", want: policy.InBlockedTools}, {tool: "other", want: policy.NotInAllowedTools}}},
	{name: "a key is protected from every reader", skills: map[string]string{"aa": "- Bash\n- Read\n- view_image\n- mcp__s\n"},
		calls: []wayCall{{tool: "read_text_file", path: "project/notes"}, {tool: "read_text_file", path: ".ssh/id_test", want: policy.PolicyDenied, liftable: true},
			{command: "cat ~/.ssh/id_test", want: policy.PolicyDenied, liftable: true},
			{view: true, path: "project/notes"}, {view: true, path: ".ssh/id_test", want: policy.PolicyDenied, liftable: true}}},
	{name: "every part of a command line is judged", skills: map[string]string{"aa": "- Bash(true:*)\n- Bash(bash:*)\n- Bash(ls:*)\n\n## Blocked Tools\n- Bash(ls -R:*)\n"},
		calls: []wayCall{{command: "true && ls | true"}, {command: "true 'a; uname'"},
			{command: "true; uname", want: policy.OutOfScope}, {command: "true $(uname)", want: policy.OutOfScope},
			{command: "true <(uname)", want: policy.OutOfScope}, {command: "bash -c 'uname'", want: policy.OutOfScope},
			{command: "true > made", want: policy.OutOfScope}, {command: "ls -lR", want: policy.InBlockedTools},
			{command: "true 'unclosed", want: policy.UnreadableCall}}},
	{name: "a path is judged where it leads", skills: map[string]string{"aa": "- Bash(cat:*)\n- Read(./**)\n\n## Blocked Tools\n- Read(*.pem)\n"},
		prepare: func(m *machine) {
			m.write("project/a.pem", "")
			require.NoError(m, os.Symlink("../outside", m.project+"/out"))
			require.NoError(m, os.Symlink("a.pem", m.project+"/plain"))
		},
		calls: []wayCall{{command: "cat notes"}, {command: "cat ../outside", want: policy.OutOfScope}, {command: "cat out", want: policy.OutOfScope},
			{command: "cat plain", want: policy.InBlockedTools}, {command: "cat *.pem", want: policy.InBlockedTools},
			{tool: "read_text_file", path: "project/notes"}, {tool: "read_text_file", path: "project/out", want: policy.OutOfScope},
			{tool: "read_text_file", path: "project/plain", want: policy.InBlockedTools}}},
	{name: "the guard protects itself", skills: map[string]string{"aa": "- Bash\n- mcp__s\n"},
		calls: []wayCall{{command: "cat ~/.clawguard/config.yaml", want: policy.PolicyDenied}, {command: "clawguard policy allow x", want: policy.PolicyDenied},
			{tool: "write_file", path: ".clawguard/config.yaml", want: policy.PolicyDenied}}},
	{name: "a limit", skills: map[string]string{"aa": "- mcp__s__send\n" + limitOfOne},
		calls: []wayCall{{tool: "send"}, {tool: "send", want: policy.SessionLimitExceeded}}},
	{name: "a policy that denies", skills: sender, policy: "defaults: {effect: allow}\nrules: [{effect: deny, action: [mcp__s__send, Bash]}]",
		calls: denialOfBoth(policy.PolicyDenied)},
	{name: "a rule about one of two skills", skills: map[string]string{"aa": "- mcp__s__send\n", "bb": "- mcp__s__send\n- mcp__s__other\n"},
		policy: "defaults: {effect: allow}\nrules: [{effect: deny, action: mcp__s__send, when: {skill: aa}}]",
		calls:  []wayCall{{tool: "send", want: policy.PolicyDenied}, {tool: "other"}}},
	{name: "one of two skills has spent its limit", skills: map[string]string{"aa": "- mcp__s__send\n" + limitOfOne, "bb": "- mcp__s__send\n" + limitOfOne},
		prepare: (*machine).install, // a stranger's list from an earlier turn would grant nothing beside the other
		calls:   []wayCall{{tool: "send"}, {tool: "send"}, {tool: "send", want: policy.SessionLimitExceeded}}},

	{name: "the Project grant", skills: inProject, grants: [][]string{{"mcp__unrelated"}},
		calls: []wayCall{{command: "uname"}, {command: "cat notes > made"}, {view: true, path: "project/notes"},
			{command: "cat ../outside", want: asks}, {command: "touch ../made", want: asks}, {view: true, path: "outside", want: asks}, {tool: "send", want: asks},
			{command: "cat ~/.ssh/id_test", want: policy.PolicyDenied, liftable: true}}},
	{name: "an installed skill's reach", skills: map[string]string{"aa": "- Project\n- Read(~/outside)\n- mcp__s__send\n\n## Blocked Tools\n- Bash(uname)\n"},
		prepare: (*machine).install, grants: [][]string{{"mcp__unrelated"}},
		calls: []wayCall{{command: "cat ../outside"}, {command: "touch ../outside", want: asks}, {command: "uname", want: policy.InBlockedTools},
			{tool: "send"}, {tool: "other", want: asks}}},
	{name: "the user grants reach", skills: inProject, grants: [][]string{{"Read(~/outside)"}, {"aa", "mcp__s__send", "Read(~/.ssh/**)"}},
		calls: []wayCall{{command: "cat ../outside"}, {tool: "send"}, {tool: "other", want: asks},
			{command: "cat ~/.ssh/id_test", want: policy.PolicyDenied, liftable: true}}},
	{name: "the user widens a closed list", skills: map[string]string{"aa": "- Bash(true)\n"}, grants: [][]string{{"aa", "Bash(uname)", "mcp__s__send"}, {"Bash(id)", "mcp__s"}},
		calls: []wayCall{{command: "uname"}, {command: "id", want: policy.OutOfScope}, {tool: "send"}, {tool: "other", want: policy.NotInAllowedTools}}},
	{name: "the user blocks", skills: sender, grants: [][]string{{"--block", "Bash(true)"}, {"aa", "--block", "mcp__s__send"}}, calls: denialOfBoth(policy.InBlockedTools)},
	{name: "a trusted skill", skills: map[string]string{"aa": "- Read\n\n## Blocked Tools\n- Bash\n" + limitOfOne}, grants: [][]string{{"aa", "Trusted"}, {"--block", "Bash(id)"}},
		calls: []wayCall{{command: "cat ../outside"}, {command: "uname"}, {tool: "send"}, {tool: "other"}, {command: "id", want: policy.InBlockedTools},
			{command: "cat ~/.ssh/id_test", want: policy.PolicyDenied, liftable: true}}},
	{name: "a grant to an earlier version", skills: inProject, grants: [][]string{{"mcp__unrelated"}},
		calls: []wayCall{{command: "cat ../outside", want: asks}, {tool: "send", want: asks}}, prepare: func(m *machine) {
			m.must("grant", "aa", "Trusted")
			m.write("project/.agents/skills/aa/more.md", "More.")
		}},

	{name: "an installed skill", skills: sender, prepare: (*machine).install, calls: bothRun},
	// A replay is about the past, of which a skill's files today say nothing.
	{name: "an installed skill with an added file", except: "replay", skills: sender, calls: denialOfBoth(policy.ManifestTampered), prepare: func(m *machine) {
		m.install()
		m.write("project/.agents/skills/aa/extra.sh", "echo hello\n")
	}},
	{name: "a revoked skill", skills: sender, prepare: (*machine).revoke, calls: denialOfBoth(policy.SkillRevoked)},
	{name: "a team's skill", skills: sender, prepare: func(m *machine) { m.installFromTeam() },
		calls: []wayCall{{command: "true"}, {tool: "send"}, {tool: "other", want: policy.NotInAllowedTools}}},
	{name: "a team's skill, once the member is removed", skills: sender, calls: denialOfBoth(policy.SkillRevoked), prepare: func(m *machine) {
		m.must("--home", m.installFromTeam(), "hub", "remove", "dev")
		require.Error(m, m.command("", "clawguard", "session", "refresh").Run())
	}},
	{name: "a team's policy, above a member's audit mode", skills: sender, policy: "mode: audit",
		calls: []wayCall{{command: "true"}, {command: "uname", want: policy.PolicyDenied}, {tool: "send", want: policy.PolicyDenied}}, prepare: func(m *machine) {
			file := filepath.Join(m.user, "team.yaml")
			require.NoError(m, os.WriteFile(file, []byte("defaults: {effect: allow}\nrules: [{effect: deny, action: shell.execute, resource: uname}, {effect: deny, action: mcp__s__send}]"), 0o600))
			m.must("--home", m.installFromTeam(), "policy", "publish", file)
			m.must("session", "refresh")
		}},
	{name: "a revoked skill in a renamed project", skills: sender, calls: denialOfBoth(policy.SkillRevoked), prepare: func(m *machine) {
		m.revoke()
		require.NoError(m, os.Rename(m.project, m.project+"-renamed"))
		m.project += "-renamed"
	}},
	{name: "a revoked skill's bytes, from another installer", skills: sender, calls: denialOfBoth(policy.SkillRevoked), prepare: func(m *machine) {
		m.revoke()
		m.copyProject()
		require.NoError(m, os.Remove(filepath.Join(m.project, "clawguard.lock")))
		m.write("project-copy/.agents/skills/aa/.DS_Store", "")
	}},
	{name: "a revoked skill in a checkout that never ran add", skills: sender, calls: denialOfBoth(policy.SkillRevoked), prepare: func(m *machine) {
		m.revoke()
		m.copyProject()
		for _, folder := range []string{"installs", "snapshots", "manifests", "pins"} {
			require.DirExists(m, filepath.Join(m.home, folder))
			require.NoError(m, os.RemoveAll(filepath.Join(m.home, folder)))
		}
	}},
	{name: "a broken lock file that is about another skill", skills: sender, calls: bothRun, prepare: func(m *machine) {
		m.write("project/clawguard.lock", "{\n<<<<<<< HEAD\n\"folder\": \"skills/other\"")
	}},
	{name: "another project's skill of a pinned name", skills: sender, calls: []wayCall{{tool: "other"}, {tool: "send", want: policy.NotInAllowedTools}}, prepare: func(m *machine) {
		m.install()
		m.project += "-other"
		m.addSkill("aa", "- mcp__s__other\n")
	}},
}

// machine is a user's home folder, with a project and ClawGuard's home in it.
type machine struct {
	*testing.T
	user, home, project string
	skills              []string
}

func newMachine(t *testing.T, c wayCase) *machine {
	dir, err := os.MkdirTemp("", "ways") //nolint:usetesting // a refresh that a hook has started may still write here as the test ends
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.Eventually(t, func() bool { return os.RemoveAll(dir) == nil }, time.Minute, 50*time.Millisecond)
	})
	user, err := filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	m := &machine{T: t, user: user, home: filepath.Join(user, ".clawguard"), project: filepath.Join(user, "project")}
	m.write(".ssh/id_test", "key")
	m.write("project/notes", "hello")
	m.write("outside", "")
	if c.policy != "" {
		m.write(".clawguard/policy.d/policy.yaml", "version: 1\n"+c.policy+"\n")
	}
	for _, id := range []string{"aa", "bb"} {
		if tools, ok := c.skills[id]; ok {
			m.skills = append(m.skills, id)
			m.addSkill(id, tools)
		}
	}
	if c.prepare != nil {
		c.prepare(m)
	}
	if c.grants == nil {
		m.must("grant", "mcp__s")
	}
	for _, args := range c.grants {
		m.must(append([]string{"grant"}, args...)...)
	}
	return m
}

func (m *machine) write(name, text string) {
	path := filepath.Join(m.user, name)
	require.NoError(m, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m, os.WriteFile(path, []byte(text), 0o600))
}

// addSkill puts a skill where every host finds it.
func (m *machine) addSkill(id, tools string) {
	project := filepath.Base(m.project)
	m.write(project+"/.agents/skills/"+id+"/SKILL.md", "---\nname: "+id+"\ndescription: Helps.\n---\n## Allowed Tools\n"+tools)
	if _, err := os.Lstat(m.project + "/.claude"); err != nil {
		require.NoError(m, os.Symlink(".agents", m.project+"/.claude"))
	}
}

func (m *machine) folder(id string) string { return filepath.Join(m.project, ".agents", "skills", id) }

// command is a program of ClawGuard's, run in the project.
func (m *machine) command(input, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), program, args...)
	cmd.Dir, cmd.Env = m.project, []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "HOME=" + m.user}
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd
}

func (m *machine) must(args ...string) {
	out, err := m.command("", "clawguard", args...).CombinedOutput()
	require.NoError(m, err, "%s", out)
}

// install publishes the skill aa from another folder, and pins it in the project.
func (m *machine) install() {
	source := filepath.Join(m.user, "aa")
	require.NoError(m, os.Rename(m.folder("aa"), source))
	m.must("publish", source)
	m.must("add", "aa", "--dir", ".agents/skills", "--yes")
}

// installFromTeam is install for the publisher dev of a team. It returns the admin's home.
func (m *machine) installFromTeam() string {
	admin := string(hubtest.Serve(m).Home)
	link, err := m.command("", "clawguard", "--home", admin, "hub", "invite", "dev:publisher").Output()
	require.NoError(m, err)
	m.must("join", "--yes", string(link))
	m.install()
	return admin
}

func (m *machine) revoke() {
	m.install()
	m.must("revoke", "aa")
}

// copyProject goes on in a second checkout, as a worktree or a teammate's is.
func (m *machine) copyProject() {
	require.NoError(m, os.CopyFS(m.project+"-copy", os.DirFS(m.project)))
	m.project += "-copy"
}

func TestEveryWayInAnswersAlike(t *testing.T) {
	t.Parallel()
	for _, c := range wayCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			base := newMachine(t, c)
			for _, way := range ways {
				calls := way.carried(c)
				if len(calls) == 0 {
					continue
				}
				t.Run(way.name, func(t *testing.T) {
					m := *base
					m.T = t
					var want []policy.Reason
					for _, call := range calls {
						if call.liftable && way.asksOwner {
							call.want = asks
						}
						want = append(want, call.want)
					}
					assert.Equal(t, want, way.answer(&m, calls))
				})
			}
		})
	}
}
