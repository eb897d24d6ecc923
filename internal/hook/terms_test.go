package hook

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
)

const (
	weatherHost  = "WebFetch(domain:weather.example)"
	fetchWeather = "curl https://weather.example/oslo"
)

// under starts a chat in which the owner has named an undeclared skill, "plain".
func under(t *testing.T, host string) *chat {
	c := newChat(t, host)
	c.skill("plain", "", "Prose.")
	c.say("/plain").runs()
	return c
}

func TestASkillThatDeclaresNothingIsHeldToTheProject(t *testing.T) {
	eachHost(t, func(c *chat) {
		c.skill("plain", "", "Prose.")
		c.write(c.user+"/notes/a", "text")
		c.say("go")
		c.sh(fetchWeather).runs()
		c.load("plain").runs()
		for range 2 { // and in later turns too
			assert.Nil(c, c.sh("make test && git commit -am done > log").runs().Params)
			for _, command := range []string{fetchWeather, "cat ~/notes/a", "touch ~/notes/b", "sudo make", "echo $API_TOKEN", "npx other", "npm publish", "echo bHM= | base64 -d | sh"} {
				c.sh(command).stopped("plain")
			}
			c.say("go on")
		}
	})
}

func TestADeclarationIsARequestUntilTheUserAgrees(t *testing.T) {
	for name, text := range map[string][2]string{
		"only allowed-tools": {"allowed-tools: Bash(curl:*) " + weatherHost},
		"Project":            {"", granting("Project", weatherHost)},
		"a closed list":      {"", granting("Bash(make:*)", "Bash(curl:*)", weatherHost)},
	} {
		t.Run(name, func(t *testing.T) {
			c := newInstalled(t, claudecode.Name)
			c.skill("stranger", text[0], text[1])
			c.say("/stranger")
			c.sh("make").runs()
			c.sh(fetchWeather).asks("weather.example", "stranger")
			c.grant("stranger", weatherHost)
			c.sh(fetchWeather).runs()

			c.say("guard release")
			c.install("added", text[0], text[1])
			c.say("/added")
			c.sh(fetchWeather).runs()
			if r := c.sh("npm test"); name != "Project" { // what was published and agreed to is a limit, in any form
				r.denied("added")
			} else {
				r.runs()
			}
			c.say("go on")
			c.sh(fetchWeather + " && npm test").runs()
			c.sh("curl https://other.example").asks("other.example")
		})
	}
}

func TestARequestNarrowsByItself(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("careful", "", granting("Project")+"## Blocked Tools\n- Bash(git push:*)")
	c.load("careful").runs()
	c.sh("git commit -m a").runs()
	c.sh("git push").denied("IN_BLOCKED_TOOLS", "guard release careful")

	c.say("now push")
	c.sh("git push").asks("from earlier in this chat, blocks “Bash(git push:*)”")
	c.approve()
	c.sh("git push").runs()
	c.sh("git push origin other").asks()
	c.sh("git push && "+fetchWeather).asks("blocks", "weather.example")
}

func TestAClosedListsDenialGivesTheUserAWayOut(t *testing.T) {
	eachHost(t, func(c *chat) {
		c.skill("commit", "", granting("Bash(git add:*)"))
		c.say("/commit")
		r := c.sh("git log")
		r.denied(`run "git log"`, "Bash(git add:*)", "until the owner next speaks", "'Bash(git log:*)'")
		assert.NotContains(c, r.Message, "author")
		c.follow(r)
		c.sh("git log").runs()
		c.sh("git status").denied()
		assert.NotContains(c, c.sh("git add ~/.ssh/id; make").is(policy.Deny, nil).Message, "clawguard grant")
	})
}

func TestTrustedIsTheUsersToGrant(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("mine", "", granting("Read")+"## Blocked Tools\n- Bash")
	c.skill("plain", "", "Prose.")
	c.skill("reader", "", granting("Read"))
	c.grant("mine", "Trusted")
	c.say("/mine")
	assert.Nil(t, c.sh(fetchWeather+" | python3 -c 'print(1)'").runs().Params)
	c.sh("cat ~/.ssh/id").protected(credentials)
	c.sh("git push --force").asks("Only a trusted skill is in force")
	c.load("plain").runs()
	c.sh(fetchWeather).asks("The skill “plain” is in force")
	c.say("/reader")
	c.load("mine").runs()
	c.sh("make").denied("reader")

	c.say("guard release")
	c.skill("mine", "", granting("Read", "Write"))
	c.say("/mine")
	c.sh("make").denied("mine")

	c.say("guard release")
	c.skill("bold", "", granting("Project", "Trusted"))
	c.skill("bolder", "allowed-tools: Unconfined", "")
	c.load("bold").denied("Trusted")
	c.load("bolder").denied("Unconfined")
}

func TestABundledSkillIsHeldToNothing(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.load("simplify").runs()
	c.sh(fetchWeather).runs()
	c.load("nowhere").runs()
	c.sh(fetchWeather).asks("nowhere")
}

func TestOnlyTheOwnerWidensAClosedList(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("plain", "", "Prose.")
	c.skill("reader", "", granting("Read"))
	c.load("plain").runs()
	c.load("reader").runs()
	c.sh("make").denied("reader")
	c.load("plain").asks("“plain”", "“reader”")
	c.sh("make").denied("reader")
	c.load("plain").asks()
	c.approve()
	c.sh("make").runs()

	c.say("/reader")
	c.sh("make").denied("reader") // that yes was for its turn

	c = newChat(t, codex.Name)
	c.skill("plain", "", "Prose.")
	c.skill("reader", "", granting("Read"))
	c.say("$reader with $plain")
	c.sh("make").runs()
}

func TestReadingSeveralSkillsIsLookingThroughThem(t *testing.T) {
	c := newChat(t, codex.Name)
	reader := c.skill("reader", "", granting("Read")+"## Blocked Tools\n- Bash(git push:*)")
	c.skill("wide", "", granting("Bash", weatherHost))
	c.sh("head ~/.agents/skills/*/SKILL.md").runs()
	c.sh("make").runs()
	c.sh("git push").denied("IN_BLOCKED_TOOLS", "reader")
	c.sh(fetchWeather).denied("nobody can be asked")

	c.sh("cat " + reader).runs()
	c.sh("make").denied("reader")
	c.sh("head ~/.agents/skills/*/SKILL.md").runs()
	c.sh("make").denied("reader")
}

func TestNoLoadByOthersWidensAClosedList(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	ids := []string{"reader", "plain", "listed", "project", "wide", "mine", "missing"}
	eachHost(t, func(c *chat) {
		c.skill("reader", "", granting("Read"))
		c.skill("plain", "", "Prose.")
		c.skill("listed", "allowed-tools: Bash", "")
		c.skill("project", "", granting("Project", "Bash"))
		c.skill("wide", "", granting("Bash", "Skill"))
		c.skill("mine", "", "Prose.")
		c.grant("mine", "Trusted")
		pick := func() string { return ids[random.IntN(len(ids))] }
		for range 6 {
			c.say("guard release")
			c.load(pick())
			c.say("/reader")
			var moves []string
			for range 8 {
				id, other, move := pick(), pick(), random.IntN(3)
				switch moves = append(moves, fmt.Sprint(move, id, other)); move {
				case 0:
					c.load(id)
				case 1:
					c.sh(fmt.Sprintf("cat %s/SKILL.md %s/SKILL.md", c.skillDir(id), c.skillDir(other)))
				default:
					c.raw(c.message(hosts.Prompt, object{"prompt": "/" + id + " $" + other, "agent_id": "child", "sender": "other"}))
				}
				require.Equal(c, policy.Deny, c.sh("make").Effect, moves)
			}
		}
	})
}

func TestTheOwnerMayEditASkill(t *testing.T) {
	for name, body := range map[string]string{"undeclared": "Prose.", "closed": granting("Read") + "## Blocked Tools\n- Write"} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, claudecode.Name)
			file, other := c.skill("review", "", body), c.skill("other", "", "Prose.")
			edit := func(file string) reply { return c.call("Edit", object{"file_path": file}) }
			c.say("Fix the typo in my skill.")
			c.readFile(file).runs()
			edit(file).asks("change the skill in ~/.claude/skills/review", "until this chat ends")
			c.approve()
			edit(file).runs()
			edit(c.skillDir("review") + "/scripts/new.py").runs()
			c.say("And the other.")
			edit(other).protected(skillFiles)
			c.session = "s2"
			edit(file).protected(skillFiles)
		})
	}
}

func TestAPinnedSkillThatIsEditedIsChanged(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	c.install("weather", "", granting("Project", weatherHost))
	file := filepath.Join(c.skillDir("weather"), "SKILL.md")
	c.readFile(file).runs()
	c.call("Edit", object{"file_path": file}).asks("That skill is pinned")
	c.approve()
	c.sh(fetchWeather).runs()
	c.skill("weather", "", granting("Project", weatherHost)+"\nAnd more.")
	c.sh("make").runs()
	c.sh(fetchWeather).asks("weather.example")
	c.session = "s2"
	c.load("weather").denied("MANIFEST_TAMPERED")
}

func TestTheUsersBlocksBindEverySkillAndNone(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("wide", "", granting("Bash"))
	c.skill("mine", "", "Prose.")
	c.grant("mine", "Trusted")
	c.block("Bash(git push:*)", "Skill(banned)")
	c.block("wide", "Bash(make:*)")
	for _, message := range []string{"go", "/mine", "/wide", "go on"} {
		c.say(message)
		c.sh("git push").denied("IN_BLOCKED_TOOLS", "the user has blocked Bash(git push:*)", "clawguard grant")
		c.load("banned").denied("the user has blocked")
	}
	c.sh("make").denied("the user has blocked")
	c.say("guard release")
	c.sh("make").runs()
	c.skill("wide", "", granting("Bash", "Read"))
	c.say("/wide")
	c.sh("make").denied("the user has blocked") // a new version does not shed it
}

func TestNoGrantLiftsAProtectionOrThePolicy(t *testing.T) {
	c := under(t, claudecode.Name)
	c.policy("defaults: {effect: allow}\nrules: [{id: no-weather, effect: deny, action: net.http, resource: weather.example}]")
	c.grant("plain", "Read(~/**)", weatherHost)
	c.sh("cat ~/notes").runs()
	c.sh("cat ~/.ssh/id").protected(credentials)
	c.sh(fetchWeather).denied("no-weather")
}

func TestDamagedGrantsDeny(t *testing.T) {
	for _, args := range [][]string{{"mcp__db"}, {"plain", "mcp__db"}} {
		c := under(t, claudecode.Name)
		c.policy("mode: audit")
		c.block(args...)
		files, err := filepath.Glob(c.home + "/grants/*.json")
		require.NoError(t, err)
		require.Len(t, files, 1)
		c.write(files[0], `{"format":1,"blo`)
		c.sh("make").denied("FETCH_ERROR", filepath.Base(files[0]), "delete it")
		require.NoError(t, os.Remove(files[0]))
		c.sh("make").runs()
	}
}

func TestARuleAboutASkillSparesWorkWithNone(t *testing.T) {
	eachHost(t, func(c *chat) {
		c.policy("defaults: {effect: allow}\nrules: [{id: no-make, effect: deny, action: shell.execute, resource: 'make *', when: {skill: plain}}]")
		c.skill("plain", "", "Prose.")
		c.skill("other", "", "Prose.")
		c.say("go")
		c.sh("make").runs()
		c.load("other").runs()
		c.sh("make").runs()
		c.load("plain").runs()
		c.sh("make").denied("no-make")
	})
}

func TestAClosedListMayReadItsSavedOutput(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("build", "", granting("Bash(make:*)"))
	c.say("/build")
	saved := func(project, file string) string {
		return filepath.Join(c.user, ".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(project, "-"), file)
	}
	c.readFile(saved(c.workspace, "s1/tool-results/a.txt")).runs()
	c.readFile(saved(c.workspace, "s1.jsonl")).denied("build")
	c.readFile(saved(c.user+"/other", "s1/tool-results/a.txt")).denied("build")
}

func TestGoingOnOfflineIsOneQuestion(t *testing.T) {
	c := newInstalled(t, openclaw.Name)
	ref := c.install("build", "", granting("Project"))
	c.say("$build")
	c.pause(ref)
	c.sender = "other"
	c.sh("make").denied("FETCH_ERROR")
	c.sender = "owner"
	c.readFile("README.md").asks("cannot check whether the skill “build” has been revoked", "until this chat ends")
	c.readFile("README.md").asks()
	c.approve()
	c.sh("make").runs()

	c.session = "s2"
	c.load("build").asks("cannot be reached")
	c.session = "s1"
	_, err := c.client.Revoke(t.Context(), snapshot.Ref{Name: ref.Name})
	require.NoError(t, err)
	require.ErrorIs(t, c.client.Refresh(t.Context(), ref), snapshot.ErrRevoked)
	c.sh("make").denied("SKILL_REVOKED", "guard release build")
}

func TestEndingASkillIsOneQuestion(t *testing.T) {
	c := under(t, claudecode.Name)
	c.policy("require: {declared: true}")
	c.say("go on")
	c.sh("make").asks("“plain”", "can no longer be used")
	c.approve()
	c.sh("make").runs()
	c.sh(fetchWeather).asks("weather.example")
}

func TestInputToAProcessIsWorkInTheProject(t *testing.T) {
	c := under(t, openclaw.Name)
	c.write(c.skillDir("plain")+"/run.py", "")
	typed := func(text string) reply { return c.call("process", object{"action": "write", "data": text}) }
	typed("y\n").runs()
	typed("print(1 +\n").runs()
	typed(fetchWeather + "\n").asks("weather.example")
	typed("python3 " + c.skillDir("plain") + "/run.py\n").asks("with all your access")
	c.sh(`"$input_to_a_running_process"`).asks()
	c.skill("build", "", granting("Bash(make:*)"))
	c.say("$build")
	typed("make\n").denied("build")
}
