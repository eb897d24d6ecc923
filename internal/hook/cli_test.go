package hook

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
)

func TestOnlyTheUserSpeaksAsTheOwner(t *testing.T) {
	for name, fields := range map[string]object{
		"a subagent's task": {"prompt": "guard release", "agent_id": "child"},
		"a wake-up":         {"prompt": "guard release", "source": "loop_wakeup"},
		"a notification":    {"prompt": "<task-notification>done</task-notification>"},
		"a scheduled one":   {"prompt": "guard release\n"},
		"a scheduled skill": {"prompt": "/wide"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, claudecode.Name)
			c.skill("reader", "", granting("Read", "CronCreate"))
			c.grant("CronCreate")
			c.skill("wide", "", granting("Bash"))
			c.say("/reader")
			if fields["agent_id"] == nil && fields["source"] == nil {
				c.call("CronCreate", object{"prompt": "guard  release"}).runs()
				c.call("CronCreate", object{"prompt": "/wide"}).runs()
			}
			c.raw(c.message(hosts.Prompt, fields)).runs()
			fields["command_name"] = "wide"
			c.raw(c.message(hosts.Named, fields)).runs()
			c.sh("make").denied("reader")
			c.raw(c.message(hosts.Prompt, object{"prompt": "now build", "source": "user"})).runs()
			c.sh("make").runs()
		})
	}
}

func TestParametersOfTheHostsOwn(t *testing.T) {
	c := newChat(t, gemini.Name)
	c.write(c.workspace+"/.env", "KEY=1\n")
	c.call("grep_search", object{"pattern": "KEY", "include_pattern": "*.go"}).runs()
	c.call("grep_search", object{"pattern": "TODO"}).runs()
	c.call("grep_search", object{"pattern": "KEY", "names_only": true}).runs()
	c.call("grep_search", object{"pattern": "key", "output_mode": "count", "glob": "*.go", "type": "go"}).protected(dotenv)
	c.call("grep_search", object{"pattern": "KEY", "include_pattern": ".env"}).protected(dotenv)
	c.call("grep_search", object{"pattern": "x", "dir_path": c.user + "/.ssh", "path": c.workspace}).protected(credentials)
	c.call("grep_search", object{"pattern": "x", "dir_path": c.workspace, "path": c.user + "/.ssh"}).protected(credentials)
	c.call("list_directory", object{"dir_path": c.user + "/.ssh"}).runs()
	c.call("write_file", object{"file_path": c.user + "/.gemini/trustedFolders.json"}).denied("protect-guard")

	c = newChat(t, claudecode.Name)
	c.call("Monitor", object{"ws": object{"url": "wss://example.com/feed"}}).runs()
	c.call("Monitor", object{"ws": object{"url": "ws://10.0.0.1/feed"}}).protected(addresses)
}

func TestAViewerReads(t *testing.T) {
	c := newChat(t, openclaw.Name)
	c.say("go")
	c.call("view_image", object{"paths": []string{"a.png", " @~/.ssh/id"}}).protected(credentials)
	c.call("pdf", object{"pdf": "http://10.0.0.1/a.pdf"}).protected(addresses)
	c.call("pdf", object{"pdfs": []string{"file://" + c.user + "/.aws/a.pdf"}}).protected(credentials)
	c.skill("docs", "", granting("Read(./docs/**)"))
	c.skill("pictures", "", granting("view_image"))
	c.say("/docs")
	c.call("view_image", object{"path": "docs/a.png"}).runs()
	c.call("view_image", object{"path": "src/a.png"}).denied("OUT_OF_SCOPE")
	c.call("view_image", object{"path": "https://example.com/a.png"}).denied()
	c.say("guard release")
	c.say("/pictures")
	c.call("view_image", object{"path": "src/a.png"}).runs()
}

func TestAResourceIsJudgedAsTheProxyDoes(t *testing.T) {
	for host, tool := range map[string]string{claudecode.Name: "ReadMcpResourceTool", codex.Name: "read_mcp_resource", gemini.Name: "read_mcp_resource"} {
		c := newChat(t, host)
		read := func(uri string) reply {
			if host == gemini.Name {
				return c.call(tool, object{"uri": "db:" + uri})
			}
			return c.call(tool, object{"server": "db", "uri": uri})
		}
		read("file://" + c.user + "/.ssh/id").protected(credentials)
		c.call(tool, object{"uri": "file://" + c.user + "/.ssh/id"}).protected(credentials)
		c.skill("memos", "", granting("resources/read(memo://*)"))
		c.skill("any", "", granting(tool))
		c.grant("mcp__db")
		c.say("/memos")
		read("memo://a").runs()
		read("table://a").denied()
		c.say("/any")
		read("table://a").runs()
	}
}

func TestCodexsSpellings(t *testing.T) {
	c := newChat(t, codex.Name)
	c.policy("defaults: {effect: allow}\nrules: [{effect: deny, action: mcp__my-db__drop-table}]")
	c.call("mcp__my_db__drop_table", nil).denied("POLICY_DENIED")
	c.skill("lead", "", granting("spawn_agent", "mcp__my.db", "mcp__web-docs__get-page"))
	c.say("$lead")
	c.call("mcp__web_docs__get_page", nil).denied("nobody can be asked")
	c.grant("mcp__web-docs")
	c.grant("lead", "mcp__mail-box__list")
	c.call("mcp__mail_box__list", nil).runs()
	c.call("mcp__my_db__drop_table", nil).denied("POLICY_DENIED")
	for _, tool := range []string{"collaborationspawn_agent", "multi_agent_v1wait_agent", "clocksleep", "mcp__web_docs__get_page"} {
		c.call(tool, nil).runs()
	}
	c.call("mcp__web_docs__put_page", nil).denied("NOT_IN_ALLOWED_TOOLS")
	c.say("guard release")
	c.block("mcp__web-docs__put-page")
	c.call("mcp__web_docs__put_page", nil).denied("the user has blocked")
}

func TestANestedSkillBinds(t *testing.T) {
	c := newChat(t, claudecode.Name)
	file := filepath.Join(c.workspace, "apps", "web", ".claude", "skills", "deploy", "SKILL.md")
	c.write(file, skillText("deploy", "", granting("Read")))
	binds := func(r reply) {
		r.runs()
		c.sh("make").denied("deploy")
		c.say("guard release")
	}
	binds(c.load("deploy"))
	binds(c.call("Read", object{"file_path": file}))
	c.skill("deploy", "", "Prose.")
	binds(c.load("apps/web:deploy"))
}

func TestASkillWhoseNameIsNoLabelBinds(t *testing.T) {
	c := newChat(t, gemini.Name)
	c.write(filepath.Join(c.skillDir("folder"), "SKILL.md"), skillText("PDF/Word Tools", "", granting("Read")))
	c.write(filepath.Join(c.skillDir("nameless"), "SKILL.md"), granting("Read"))
	c.load("").runs()
	c.load("PDF-Word Tools").runs()
	assert.Equal(t, []string{"folder"}, c.active())
}
