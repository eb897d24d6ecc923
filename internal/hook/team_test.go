package hook

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/landlock"
	"github.com/clawguard/clawguard/internal/policy"
	policyhosts "github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
)

// member is a chat whose home is in a team.
type member struct {
	*chat
	hub         *hubtest.Hub
	self, admin *hubclient.Member
}

func newMember(t *testing.T, host string) member {
	c := member{chat: newChat(t, host), hub: hubtest.Serve(t)}
	c.self, c.admin = c.hub.Join(t, "ann", team.Reader), hubclient.NewMember(c.hub.Home)
	t.Cleanup(c.admin.Close)
	c.home = string(c.self.Home.Home)
	c.write(config.Home(c.home).ConfigFile(), "refresh: {wait: 30ms}")
	return c
}

func (c member) teamPolicy(text string) {
	encoded, err := policy.Bundle{Files: []policy.BundledFile{{Name: "team.yaml", Text: "version: 1\n" + text}}}.Encode()
	require.NoError(c, err)
	_, _, err = c.admin.SetPolicy(c.Context(), encoded)
	require.NoError(c, err)
	_, err = c.self.Look(c.Context())
	require.NoError(c, err)
}

// installFromTeam has the admin publish a skill, and pins it in the member's host.
func (c member) installFromTeam(id, body string) {
	c.skill(id, "", body)
	settings, err := config.Load(config.Options{Home: string(c.hub.Home)})
	require.NoError(c, err)
	admin, own := registry.New(settings), registry.New(c.settings())
	defer admin.Close()
	defer own.Close()
	published, err := admin.Publish(c.Context(), registry.Publication{Dir: c.skillDir(id)})
	require.NoError(c, err)
	ref := snapshot.Ref{Name: published.Name, Hash: published.ManifestHash}
	own.RefreshAll(c.Context(), []snapshot.Ref{ref}, func(_ int, err error) { assert.NoError(c, err) })
	require.NoError(c, own.Conn.Snapshots.WriteInstall(snapshot.Install{Name: ref.Name, Dir: c.skillDir(id), Hash: ref.Hash, Version: published.Version}))
}

// lastHeard makes the home's last look at the hub older.
func (c member) lastHeard(ago time.Duration) {
	seen, err := c.self.Home.Seen()
	require.NoError(c, err)
	seen.Confirmed = time.Now().Add(-ago)
	require.NoError(c, c.self.Home.WriteSeen(seen))
}

const fewRules = `defaults: {effect: allow}
rules:
  - {id: no-pastes, effect: deny, action: net.http, resource: paste.example}
  - {id: deploys, effect: ask, action: net.http, resource: deploy.example}
`

func TestATeamsRulesLeaveAllElseToTheMember(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.teamPolicy(fewRules)
	c.skill("notes", "", "")
	c.load("notes").runs()

	c.sh("curl https://api.example").asks("in this project from now on")
	c.approve()
	c.sh("curl https://api.example").runs()
	c.grant("WebFetch(domain:docs.example)", "WebFetch(domain:deploy.example)")
	c.sh("curl https://docs.example").runs()
	c.sh("cat .env").protected(dotenv)
	c.approve()
	c.sh("cat .env").runs()

	for range 2 {
		c.sh("curl https://deploy.example").asks("deploys of the team's policy", "A yes allows this one call.")
		c.approve()
	}
	denial := c.sh("curl https://paste.example")
	denial.denied("the rule no-pastes of the team's policy denies it")
	assert.NotContains(t, denial.Message, "clawguard grant")
}

func TestATeamsRuleIsNotNamedInThePublicLog(t *testing.T) {
	public := newInstalled(t, claudecode.Name)
	ref := public.install("pastes", "", granting("Bash(curl:*)", "WebFetch(domain:paste.example)"))
	c := member{chat: public.chat, hub: hubtest.Serve(t), self: hubclient.NewMember(config.Home(public.home))}
	c.admin = hubclient.NewMember(c.hub.Home)
	defer c.admin.Close()
	defer c.self.Close()
	link, _, err := c.admin.Invite(t.Context(), "ann", team.Reader, time.Hour)
	require.NoError(t, err)
	_, err = c.self.Join(t.Context(), link, func(*team.State, team.Key) error { return nil })
	require.NoError(t, err)
	c.teamPolicy(fewRules)

	c.load("pastes").runs()
	c.sh("curl https://paste.example").denied("no-pastes")
	log := audit.Open(c.self.Home.AuditDir())
	guard, err := engine.New(engine.Config{Settings: c.settings(), Refresher: public.client.Client, Log: log, Skills: []string{ref.Name}, Default: ref.Name})
	require.NoError(t, err)
	defer guard.Close()
	decision, err := guard.Decide(t.Context(), &policy.Call{Tool: "WebFetch", Params: map[string]any{"url": "https://paste.example"}})
	require.NoError(t, err)
	require.Equal(t, "no-pastes", decision.Rule)

	_, err = log.Seal(t.Context())
	require.NoError(t, err)
	uploaded, err := log.Span(t.Context(), audit.Position{}, 1<<20)
	require.NoError(t, err)
	assert.Contains(t, string(uploaded.Leaves), `"skillId":"pastes"`)
	assert.NotContains(t, string(uploaded.Leaves), "no-pastes")
}

func TestMembersLoosenOnlyWhatTheTeamAllows(t *testing.T) {
	c := newMember(t, codex.Name)
	c.skill("notes", "", "")
	c.teamPolicy(fewRules)
	c.policy("mode: audit\nexceptions: localhost")
	c.sh("curl https://paste.example").denied("the team's policy")
	c.sh("curl localhost").denied("an admin can lift it by adding localhost:80 to the exceptions of the team's policy")
	c.teamPolicy(fewRules + "team: {members_may: [mode, exceptions]}")
	c.sh("curl https://paste.example").runs()
	c.sh("curl localhost").runs()

	c.policy("")
	c.grant(c.skillDir("notes"), "Trusted")
	c.load("notes").runs()
	c.sh("curl https://api.example").denied("nobody can be asked")
	c.teamPolicy(fewRules + "team: {members_may: [trust]}")
	c.sh("curl https://api.example").runs()
	c.sh("curl https://paste.example").denied("the team's policy")
}

func TestATeamsAuditModeWaivesOnlyItsOwnRules(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.teamPolicy(fewRules + "mode: audit\nrequire: {curated: true}")
	c.policy("defaults: {effect: allow}\nrules: [{id: mine, effect: deny, action: shell.execute, resource: 'make *'}]")
	c.sh("curl https://paste.example").runs()
	c.sh("curl https://paste.example; make").denied("mine")
	c.skill("notes", "", "")
	c.load("notes").runs()
	c.sh("curl https://api.example").asks()
	c.policy("mode: strict")
	c.sh("ls").denied("one of the team's")
}

func TestATeamKeepsASkillsCodeInTheSandbox(t *testing.T) {
	for _, host := range []string{claudecode.Name, codex.Name} {
		c := newMember(t, host)
		c.skill("notes", "", "")
		script := filepath.Join(c.skillDir("notes"), "run.sh")
		c.write(script, "echo hello\n")
		c.grant(c.skillDir("notes"), "Unconfined")
		c.policy("exec: {sandbox: off}")
		c.teamPolicy(fewRules)
		_, unsupported := landlock.Version()
		assert.Equal(t, host == claudecode.Name && unsupported == nil, c.sh("sh "+script).runs().Params != nil, "whether it is confined in "+host)
		c.teamPolicy("exec: {sandbox: code}")
		if host == codex.Name {
			c.sh("sh " + script).denied("the team's policy lets code under the skill notes run only in the sandbox")
		}
		c.teamPolicy("exec: {sandbox: code}\nteam: {members_may: [sandbox]}")
		assert.Nil(t, c.sh("sh "+script).runs().Params)
	}
}

func TestATeamMayRequireItsOwnSkills(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.installFromTeam("build", granting("Project"))
	c.skill("stranger", "", "")
	c.teamPolicy("require: {curated: true}")
	c.policy("require: {curated: false}")
	c.sh("make").runs()
	c.load("stranger").denied("the team's policy requires every skill to be one of the team's")
	c.load(claudecode.Host.Bundled[0]).runs()
	c.load("build").runs()
	c.sh("make").runs()
}

func TestATeamSetsHowLongItsSkillsGoUnconfirmed(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.installFromTeam("build", granting("Project"))
	c.teamPolicy(fewRules + "team: {max_age: 2h}")
	c.lastHeard(time.Hour)
	c.load("build").runs()

	c.write(config.Home(c.home).ConfigFile(), "refresh: {wait: 30ms, max_age: 1m}")
	c.sh("make").asks("cannot be reached")
	c.approve()
	c.sh("make").runs()

	c.lastHeard(3 * time.Hour)
	c.write(config.Home(c.home).ConfigFile(), "refresh: {wait: 30ms, max_age: 100h}")
	c.sh("make").denied("the team's policy limits how long its skills may go unconfirmed (2h0m0s)")
	require.NoError(t, c.hub.Stop())
	client := registry.New(c.settings())
	defer client.Close()
	guard, err := engine.New(engine.Config{Settings: c.settings(), Refresher: client, FailOpenUnsafe: true, Skills: []string{"build"}, Default: "build", Workspace: c.workspace})
	require.NoError(t, err)
	defer guard.Close()
	assert.Contains(t, guard.Try(t.Context(), &policy.Call{Tool: "WebSearch"}).Why, "the team's policy limits how long")

	c.say("guard release")
	c.sh("make").runs()
	c.sh("curl https://paste.example").denied("no-pastes")
}

func TestAHomeWithoutItsTeamsPolicyDenies(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.teamPolicy(fewRules)
	client := registry.New(c.settings())
	defer client.Close()
	files, err := filepath.Glob(c.self.Home.File("policies", "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	for words, damage := range map[string]func(){
		"is not version 1 as an admin signed it": func() { c.write(files[0], `{"format":1,"files":[]}`) },
		"has no copy of version 1":               func() { require.NoError(t, os.Remove(files[0])) },
		"has no record":                          func() { require.NoError(t, os.Remove(c.self.Home.File("seen.json"))) },
	} {
		damage()
		c.sh("ls").denied("the team's policy does not load", words)
		require.NoError(t, client.FollowTeam(t.Context()))
		c.sh("ls").runs()
	}
}

func TestARunningGuardTakesUpEachVersionWithNoGap(t *testing.T) {
	c := newMember(t, claudecode.Name)
	guard, err := engine.New(engine.Config{Settings: c.settings(), Workspace: c.workspace})
	require.NoError(t, err)
	done, failure := make(chan struct{}), make(chan error)
	go func() {
		var err error
		for stop := false; !stop && err == nil; time.Sleep(100 * time.Microsecond) {
			select {
			case <-done:
				stop = true
			default:
				_, err = policy.ReadTeam(config.Home(c.home))
			}
		}
		failure <- err
	}()
	for i := range 5 {
		c.teamPolicy(fmt.Sprintf("rules: [{id: rule%d, effect: deny, action: pay}]", i))
		guard.PollPolicy()
		require.True(t, guard.PollPolicy())
		assert.Equal(t, fmt.Sprint("rule", i), guard.Try(t.Context(), &policy.Call{Tool: "pay"}).Rule)
	}
	close(done)
	require.NoError(t, <-failure)
	_, err = c.self.Look(t.Context())
	require.NoError(t, err)
	guard.PollPolicy()
	assert.False(t, guard.PollPolicy(), "a look that brings nothing new loads nothing")
}

// The reference is the team's policy alone, as that of a home in no team.
func TestNothingThatAMemberSetsLoosensTheTeamsPolicy(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.Setenv("HOME", c.user)
	elsewhere := filepath.Join(c.user, "elsewhere")
	c.write(filepath.Join(elsewhere, "plan.txt"), "plan")
	c.skill("notes", "", granting("Project"))
	c.skill("other", "", granting("Project", "pay"))
	calls := []policy.Call{
		{Tool: "Bash", Params: object{"command": "git push"}}, {Tool: "Bash", Params: object{"command": "make test"}},
		{Tool: "Bash", Params: object{"command": "curl https://paste.example"}}, {Tool: "Bash", Params: object{"command": "grep -r plan " + elsewhere}},
		{Tool: "WebFetch", Params: object{"url": "https://api.example"}}, {Tool: "Read", Params: object{"file_path": elsewhere + "/plan.txt"}},
		{Tool: "Write", Params: object{"file_path": elsewhere + "/new"}}, {Tool: "Write", Params: object{"file_path": c.workspace + "/new"}},
		{Tool: "Read", Params: object{"file_path": c.workspace + "/.env"}}, {Tool: "pay"},
		{Tool: "save", Params: object{"path": elsewhere + "/plan.txt", "note": c.workspace + "/new"}}, {Tool: "mcp__db__drop"},
	}
	subjects := []string{"action: '*'", "action: pay", "action: mcp__db", "action: fs.write", "action: shell.execute, resource: 'git *'", "action: shell.execute",
		"action: net.http, resource: paste.example", "action: 'fs.*', resource: './**'", "action: fs.read, resource: '~/elsewhere/**'", "action: pay, when: {skill: notes}"}
	settings := []string{"workspace: ~/elsewhere", "exceptions: [.env]", "exec: {sandbox: off}", "tools: {save: {kind: fs.write, params: note}, pay: {kind: fs.read}}",
		"grants: [Project, pay]", "team: {members_may: [mode, workspace, tools]}", "mode: audit"}
	entries := []string{"Trusted", "Unconfined", "pay", "save", "mcp__db", "WebFetch", "Read(~/elsewhere/**)", "Write(~/elsewhere/**)"}

	random := rand.New(rand.NewPCG(19, 1))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	draw := func(settings []string) string {
		lines := slices.DeleteFunc(slices.Clone(settings), func(string) bool { return random.IntN(2) == 0 })
		lines = append(lines, "defaults: {effect: "+pick("allow", "allow", "ask", "deny")+"}", "rules:")
		for range 1 + random.IntN(3) {
			lines = append(lines, fmt.Sprintf("  - {id: %s, effect: %s, %s}", pick("a", "b", "c"), pick("allow", "ask", "deny"), pick(subjects...)))
		}
		return strings.Join(lines, "\n")
	}
	start := func(home string, cfg engine.Config) *engine.Engine {
		cfg.Settings, _ = config.Load(config.Options{Home: home})
		cfg.Workspace = c.workspace
		guard, err := engine.New(cfg)
		require.NoError(t, err)
		_, err = guard.Policy()
		require.NoError(t, err)
		return guard
	}
	alone, objections := newChat(t, c.host), 0
	for round := range 24 {
		teams, own := draw(settings[4:5]), draw(settings)
		c.teamPolicy(teams)
		alone.policy(teams)
		c.policy(own)
		c.grant(c.skillDir("notes"), entries[round%len(entries)])
		c.session = fmt.Sprint("s", round)
		skills, mode := []string{c.skillDir("notes"), c.skillDir("other")}, policy.Mode(pick("", "audit", "permissive"))
		reference := start(alone.home, engine.Config{})
		guard := start(c.home, engine.Config{Mode: mode, Skills: skills, Default: skills[1]})
		rules, err := guard.Rules(t.Context(), &policy.Call{})
		require.NoError(t, err)
		sandbox, err := policy.Confine(policy.Call{}, rules)
		require.NoError(t, err)
		if random.IntN(2) == 0 {
			c.raw(c.message(hosts.Named, object{"command_name": "notes"}))
		}

		for _, call := range calls {
			want := reference.Try(t.Context(), new(call))
			if want.Effect == policy.Allow || strings.Contains(teams, "when:") && call.Tool == "pay" { // the reference knows no skill
				continue
			}
			objections++
			about := fmt.Sprintf("%v\nteam:\n%s\nmember:\n%s", call, teams, own)
			got, err := guard.Decide(t.Context(), new(call))
			require.NoError(t, err)
			require.True(t, !got.Allowed() && got.Effect <= want.Effect, about)
			if want.Reach != nil { // a protection, which the owner may lift in a chat
				continue
			}
			for range 2 {
				reply := c.call(call.Tool, call.Params)
				require.LessOrEqual(t, reply.Effect, want.Effect, about)
				c.approve()
			}
			if path, ok := call.Params["file_path"].(string); ok && call.Tool == "Write" && !want.IsDefault() {
				access, _ := sandbox.File(policy.Use{Kind: want.Kind, Path: path})
				require.NotEqual(t, policy.Granted, access, about)
			}
		}
	}
	assert.Greater(t, objections, 80)
}

func TestATeamsPolicyBindsInTheSandbox(t *testing.T) {
	c := newMember(t, claudecode.Name)
	c.Setenv("HOME", c.user)
	c.skill("notes", "", granting("Project", "WebFetch"))
	refusal := func(teams, url string) *policy.Ruling {
		c.teamPolicy(teams)
		guard, err := engine.New(engine.Config{Settings: c.settings(), Workspace: c.workspace, Skills: []string{c.skillDir("notes")}, Default: c.skillDir("notes")})
		require.NoError(t, err)
		rules, err := guard.Rules(t.Context(), &policy.Call{})
		require.NoError(t, err)
		sandbox, err := policy.Confine(policy.Call{}, rules)
		require.NoError(t, err)
		parsed, err := policyhosts.Parse(url)
		require.NoError(t, err)
		return sandbox.Host(parsed)
	}
	const asking = "defaults: {effect: ask}\ngrants: Project\n"
	assert.Nil(t, refusal(fewRules, "https://api.example"))
	assert.Equal(t, "no-pastes", refusal(fewRules, "https://paste.example").Rule)
	assert.Equal(t, "deploys", refusal(fewRules+"team: {members_may: [grants]}", "https://deploy.example").Rule)
	assert.Nil(t, refusal(fewRules+"mode: audit", "https://paste.example"))
	assert.Contains(t, refusal(asking, "https://api.example").Why, "the team's policy does not grant that")
	assert.Nil(t, refusal(asking+"team: {members_may: [grants]}", "https://api.example"))
}

func TestAHomeInAnotherTeamFollowsTheMachinesWhileItIsManaged(t *testing.T) {
	company, club := newMember(t, claudecode.Name), newMember(t, claudecode.Name)
	company.teamPolicy(fewRules)
	membership, err := company.self.Home.Membership()
	require.NoError(t, err)
	team.SystemRoot = t.TempDir()
	t.Cleanup(func() { team.SystemRoot = "/" })
	look := func() {
		_, err := club.self.Look(t.Context())
		require.NoError(t, err)
	}

	require.NoError(t, (&team.Managed{Membership: membership}).Write())
	club.sh("curl https://paste.example").denied("the team's policy does not load")
	look()
	club.sh("curl https://paste.example").denied("no-pastes")
	require.NoError(t, os.Remove(team.ManagedFile()))
	look()
	club.sh("curl https://paste.example").runs()
}
