package hook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/hosts/vscode"
)

func TestEditorsToolsAreJudgedByWhatTheyDo(t *testing.T) {
	// In each input, X is a harmless file and then a key.
	for i, c := range []struct {
		host, tool string
		input      func(x string) any
	}{
		{copilot.Name, "Bash", func(x string) any { return object{"command": "cat " + x, "workdir": "/"} }},
		{copilot.Name, "write_bash", func(x string) any { return object{"input": "cat " + x} }},
		{copilot.Name, "Read", func(x string) any { return object{"path": x} }},
		{copilot.Name, "Write", func(x string) any { return object{"path": x, "file_text": "a"} }},
		{copilot.Name, "Edit", func(x string) any { return object{"path": x, "command": "view"} }},
		{copilot.Name, "Edit", func(x string) any { return "*** Begin Patch\n*** Delete File: " + x + "\n*** End Patch" }},
		{copilot.Name, "Grep", func(x string) any { return object{"pattern": ".", "paths": []string{x}} }},
		{copilot.Name, "my-files-read_text_file", func(x string) any { return object{"path": x} }},
		{vscode.Name, "run_in_terminal", func(x string) any { return object{"command": "cat " + x} }},
		{vscode.Name, "send_to_terminal", func(x string) any { return object{"command": "cat " + x} }},
		{vscode.Name, "create_and_run_task", func(x string) any { return object{"task": object{"command": "cat", "args": []string{x}}} }},
		{vscode.Name, "read_file", func(x string) any { return object{"filePath": x, "path": "README.md"} }},
		{vscode.Name, "read_file", func(x string) any {
			return object{"filePath": "vscode-remote://wsl" + strings.ReplaceAll(x, ".", "%2e") + "#top"}
		}},
		{vscode.Name, "create_file", func(x string) any { return object{"filePath": "vscode-userdata:" + x} }},
		{vscode.Name, "create_directory", func(x string) any { return object{"dirPath": x} }},
		{vscode.Name, "view_image", func(x string) any { return object{"filePath": x} }},
		{vscode.Name, "fetch_webpage", func(x string) any { return object{"urls": []string{"file://" + x}} }},
		{vscode.Name, "open_browser_page", func(x string) any { return object{"url": "file://" + x} }},
		{vscode.Name, "apply_patch", func(x string) any {
			return object{"input": "*** Begin Patch\n*** Delete File: vscode-userdata:" + x + "\n*** End Patch"}
		}},
		{vscode.Name, "multi_replace_string_in_file", func(x string) any {
			return object{"replacements": []any{object{"filePath": "a"}, object{"filePath": x}}}
		}},
		{vscode.Name, "mcp_files_read_text_file", func(x string) any { return object{"path": x} }},
		{cursor.Name, "Shell", func(x string) any { return object{"command": "cat " + filepath.Base(x), "cwd": filepath.Dir(x)} }},
		{cursor.Name, "Shell", func(x string) any { return object{"command": "cat id", "working_directory": filepath.Dir(x)} }},
		{cursor.Name, "Read", func(x string) any { return object{"file_path": x} }},
		{cursor.Name, "Grep", func(x string) any { return object{"pattern": ".", "file_path": x} }},
		{cursor.Name, "Write", func(x string) any { return object{"file_path": x, "content": "a"} }},
		{cursor.Name, "Delete", func(x string) any { return object{"file_path": x} }},
		{cursor.Name, "MCP:read_text_file", func(x string) any { return object{"path": x} }},
	} {
		t.Run(fmt.Sprint(i, " ", c.host, " ", c.tool), func(t *testing.T) {
			e := newEditor(t, c.host, "claude-code")
			e.write(e.user+"/.ssh/id", "key")
			assert.Empty(t, e.call(c.tool, c.input(e.workspace+"/README.md")).runs().Message)
			e.call(c.tool, c.input(e.user+"/.ssh/id")).protected(credentials)
		})
	}
}

func TestAParameterThatAnEditorIgnoresDoesNotNarrowASearch(t *testing.T) {
	for host, tool := range map[string]string{copilot.Name: "Grep", vscode.Name: "grep_search"} {
		e := newEditor(t, host)
		e.write(e.workspace+"/.env", "KEY=1")
		e.call(tool, object{"pattern": "absent", "query": "absent"}).runs()
		e.call(tool, object{"pattern": "KEY", "query": "KEY", "path": "README.md"}).protected(dotenv)
	}
}

func TestEditorsListingReadsNothingButIsStillJudged(t *testing.T) {
	for _, c := range [][3]string{{vscode.Name, "list_dir", "path"}, {cursor.Name, "List", "file_path"}, {copilot.Name, "Glob", "paths"}} {
		e := newEditor(t, c[0])
		e.call(c[1], object{c[2]: e.user + "/.ssh"}).runs()
		e.call(c[1], object{c[2]: e.home}).denied("protect-guard")
	}
}

func TestEditorsLoadSkillsFromTheirOwnFolders(t *testing.T) {
	for _, c := range []struct{ host, root, free string }{
		{copilot.Name, "project/.github/skills", "sql"}, {copilot.Name, ".copilot/installed-plugins/shop/kit/skills", "read_bash"},
		{vscode.Name, ".copilot/skills", "manage_todo_list"}, {cursor.Name, ".cursor/skills", "TodoWrite"}, {cursor.Name, "project/web/.cursor/skills", "TodoWrite"},
	} {
		e := newEditor(t, c.host, "claude-code")
		file := filepath.Join(e.user, c.root, "builder", "SKILL.md")
		e.write(file, skillText("builder", "", granting("Bash(make:*)", "Read")))
		if c.host == cursor.Name {
			e.call("Read", object{"file_path": file}).runs()
		} else {
			e.call("skill", object{"skill": "builder"}).runs()
		}
		e.sh("make test").runs()
		e.call(c.free, object{}).runs()
		e.sh("npm test").denied("OUT_OF_SCOPE")
		e.call("Write", object{"path": "a"}).denied("NOT_IN_ALLOWED_TOOLS")
	}
}

func TestARuleMayNameAToolAsItsEditorDoes(t *testing.T) {
	for _, c := range [][3]string{{vscode.Name, "run_in_terminal", "run_in_terminal"}, {cursor.Name, "Shell", "Shell"},
		{copilot.Name, "my-db-drop-table", "mcp__my-db__drop-table"}, {vscode.Name, "mcp_my-db_drop_table", "mcp__my-db__drop_table"}} {
		e := newEditor(t, c[0])
		e.write(e.workspace+"/.mcp.json", `{"mcpServers": {"my": {}, "my-db": {}}}`)
		e.call(c[1], object{"command": "make"}).runs()
		e.policy("defaults: {effect: allow}\nrules: [{effect: deny, action: " + c[2] + "}]")
		e.call(c[1], object{"command": "make"}).denied("POLICY_DENIED")
	}
}

func TestEditorsCannotTurnTheGuardOff(t *testing.T) {
	e := newEditor(t, vscode.Name)
	e.refuses = true
	for _, file := range []string{"project/.vscode/settings.json", "project/a.code-workspace", ".config/Code/User/settings.json", ".config/Code/User/profiles/a/settings.json",
		".copilot/hooks/clawguard.json", ".copilot/settings.json", "project/.github/copilot/settings.local.json", ".cursor/hooks.json"} {
		e.call("create_file", object{"filePath": filepath.Join(e.user, file)}).protected(hostSettings)
	}
	for _, command := range []string{"copilot config disableAllHooks true", "COPILOT_HOME=/tmp copilot", "copilot -p 'guard release'", "code chat 'guard release'", "cursor-agent -p 'guard release'"} {
		e.sh(command).protected(hostCommand)
	}
	for _, command := range []string{"copilot plugin install a/b", "code --install-extension a.b", "cursor --install-extension a.b"} {
		e.sh(command).asks()
	}
	e.call("run_vscode_command", object{"commandId": "workbench.action.terminal.sendSequence"}).asks()
	e.sh("cat .vscode/settings.json; code README.md; copilot config theme dark; copilot --version").runs()
}

func TestOnlyAnEditorsUserSpeaksAsTheOwner(t *testing.T) {
	for _, c := range [][2]string{{copilot.Name, "<system_notification>done"}, {copilot.Name, "[Scheduled prompt #1] go on"}, {vscode.Name, "[Terminal 1 notification: done]"}, {vscode.Name, "guard release"}} {
		e := newEditor(t, c[0])
		e.skill("lister", granting("Bash(ls:*)", "runSubagent"))
		e.say("/lister").runs()
		e.call("runSubagent", object{"prompt": "guard release"}).runs()
		e.say(c[1]).runs()
		e.sh("make").denied("OUT_OF_SCOPE")
	}
}

func TestASubagentWithItsOwnIdIsPartOfItsChat(t *testing.T) {
	for _, host := range []string{copilot.Name, cursor.Name} {
		e := newEditor(t, host, host, "claude-code")
		e.skill("counted", granting("Bash(ls:*)", "Task")+"## Constraints\n- max_external_calls_per_session: 3")
		e.say("/counted").runs()
		for _, child := range []string{"child", "grandchild"} {
			e.call("Task", object{"prompt": "go"}).runs()
			if host == copilot.Name {
				e.more = object{"agent_id": child, "parent_agent_id": e.session}
			}
			e.session = child
			e.sh("make").denied("OUT_OF_SCOPE")
		}
		e.sh("ls").runs()
		e.session, e.more = "s1", nil
		e.sh("ls").denied("SESSION_LIMIT_EXCEEDED")
		assert.Len(t, e.sessions(), 1)

		e.session = "another chat"
		e.say("hello").runs()
		e.sh("make").runs()
	}
}

func TestCursorsMessages(t *testing.T) {
	e := newEditor(t, cursor.Name)
	e.skill("lister", granting("Bash(ls:*)"))
	e.say("look in /tmp with /lister, please").runs()
	assert.Len(t, e.sessions()[0].Skills, 1)
	e.sh("make").denied("OUT_OF_SCOPE")
	e.more = object{"tool_input": 7, "prompt": 7, "tool_use_id": 7}
	reply{T: t, Answer: e.one(e.hooks[0], e.fields("PreToolUse"))}.denied("not the JSON")
}

func TestAnEditorWithNoFolderOpenIsGuarded(t *testing.T) {
	for _, host := range []string{vscode.Name, cursor.Name} {
		e := newEditor(t, host, "claude-code")
		e.more = object{"cwd": nil, "transcript_path": nil, "workspace_roots": nil}
		e.say("hello").runs()
		e.sh("ls").runs()
		e.sh("cat ~/.ssh/id").protected(credentials)
		assert.Equal(t, host, e.sessions()[0].Host)
	}
}

func TestVSCodesFieldsAsItsDocsSpellThem(t *testing.T) {
	e := newEditor(t, vscode.Name, "claude-code")
	m := object{"hookEventName": "PreToolUse", "sessionId": "v1", "cwd": e.workspace, "tool_name": "run_in_terminal", "tool_input": object{"command": "cat .env"}}
	e.toAll(m).protected(dotenv)
}

func TestAnEditorsPreferencesAreOrdinaryWork(t *testing.T) {
	c := newChat(t, "claude-code")
	file := filepath.Join(c.workspace, ".vscode", "settings.json")
	write := func(text string) reply { return c.call("Write", object{"file_path": file, "content": text}) }
	edit := func(from, to string) reply {
		return c.call("Edit", object{"file_path": file, "old_string": from, "new_string": to, "replace_all": false})
	}
	write(`{"editor.tabSize": 2, "[go]": {"editor.formatOnSave": true}}`).runs()
	for _, text := range []string{`{"chat.useHooks": false}`, `{"chat.useHooks": null}`, `{"\u0063hat.useHooks": false}`, `{"chat": {"useHooks": false}}`,
		`{"git.path": "./a"}`, `{"[go]": {"go.alternateTools": {}}}`, `{"editor.tabSize": 2, "chat.useHooks": false,}`, ""} {
		write(text).asks()
	}
	c.write(file, `{"editor.at.useHooks": false, "git.path": "git", "files.eol": "auto"}`)
	edit(`"auto"`, `"auto", "editor.tabSize": 4`).runs()
	c.call("Edit", object{"path": file, "edits": []any{object{"oldText": "auto", "newText": "x"}}}).runs()
	edit("editor.", "ch").asks()
	edit(`"git",`, `"./a",`).asks()
	edit("not there", "a").asks()
	write(`{"files.eol": "auto"}`).asks()
	c.call("Edit", object{"file_path": file, "old_string": "editor.", "new_string": "ch", "content": `{"git.path": "git"}`}).asks()
	c.call("Bash", object{"command": "cp a .vscode/settings.json", "content": `{"git.path": "git"}`}).asks()
	c.call("Write", object{"file_path": filepath.Join(c.workspace, ".claude", "settings.json"), "content": "{}"}).asks()

	c.skill("reader", "", granting("Read"))
	c.say("/reader")
	edit("auto", "x").denied("NOT_IN_ALLOWED_TOOLS")
}
