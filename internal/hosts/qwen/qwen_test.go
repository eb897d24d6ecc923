package qwen_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts/qwen"
)

type object = map[string]any

// chat sends Qwen Code's messages to the hook.
type chat struct {
	*testing.T
	home, work string
}

func newChat(t *testing.T) chat {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	c := chat{t, home, home + "/work"}
	c.skill("plain", "Prose.")
	c.skill("reader", "## Allowed Tools\n- Read")
	return c
}

func (c chat) write(name, text string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(c.work+"/"+name), 0o700))
	require.NoError(c, os.WriteFile(c.work+"/"+name, []byte(text), 0o600))
}

func (c chat) skill(name, body string) {
	c.write(".qwen/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Helps.\n---\n"+body+"\n")
}

// send returns all that the hook prints, which is nothing if it has no objection.
func (c chat) send(event string, fields object) string {
	message := object{"hook_event_name": event, "session_id": "one", "cwd": c.work}
	maps.Copy(message, fields)
	text, err := json.Marshal(message)
	require.NoError(c, err)
	var out bytes.Buffer
	hook.Main([]string{qwen.Name, "--home", c.home + "/.clawguard", "--user-home", c.home}, bytes.NewReader(text), &out, &out)
	return out.String()
}

func (c chat) say(text string) string {
	return c.send("UserPromptSubmit", object{"prompt": "as it was expanded", "submitted_prompt": text})
}

func (c chat) call(tool string, input object) string {
	return c.send("PreToolUse", object{"tool_name": tool, "tool_input": input})
}

func (c chat) sh(command string) string {
	return c.call("run_shell_command", object{"command": command})
}

func TestOnlyWhatTheOwnerSubmittedStartsATurn(t *testing.T) {
	c := newChat(t)
	c.say("/reader look")
	for _, fields := range []object{{"prompt": ""}, {"prompt": "guard release"}, {"prompt": "go on", "submitted_prompt": "go on", "agent_id": "child"}} {
		assert.Empty(t, c.send("UserPromptSubmit", fields))
		assert.Contains(t, c.sh("make"), "NOT_IN_ALLOWED_TOOLS", fields)
	}
	assert.Empty(t, c.send("UserPromptExpansion", object{"command_name": "plain init", "prompt": "Prose."}))
	assert.Contains(t, c.sh("make"), "NOT_IN_ALLOWED_TOOLS", "the model may have run that command")
	c.say("/reader /plain build it")
	assert.Empty(t, c.sh("make"))
}

func TestEachToolIsJudgedByWhatItDoes(t *testing.T) {
	c := newChat(t)
	key := c.home + "/.ssh/id"
	for tool, input := range map[string]object{
		"run_shell_command": {"command": "cat id", "directory": c.home + "/.ssh", "workdir": c.work},
		"monitor":           {"command": "tail -f " + key},
		"read_file":         {"file_path": " " + c.home + "/.qwen/oauth_creds.json"},
		"write_file":        {"file_path": key},
		"edit":              {"file_path": key},
		"notebook_edit":     {"notebook_path": key},
		"grep_search":       {"pattern": "a", "path": key, "output_mode": "files_with_matches"},
		"zoom_image":        {"file_path": key},
		"omni_ocr_image":    {"inputPath": key},
		"read_mcp_resource": {"server_name": "files", "uri": "file://" + key},
	} {
		assert.Contains(t, c.call(tool, input), "where credentials are kept", tool)
		assert.Contains(t, c.call("tool_call", object{"name": tool, "arguments": input}), "where credentials are kept", tool)
	}
	require.NoError(t, os.Symlink(key, c.work+"/a key"))
	assert.Contains(t, c.call("read_file", object{"file_path": c.work + `/a\ key`}), "where credentials are kept")
	for _, command := range []string{"qwen --bare -p go", "qwen --safe-mode", "QWEN_HOME=/tmp qwen -p go", "npx @qwen-code/qwen-code -c -p 'guard release'"} {
		assert.Contains(t, c.sh(command), "can turn ClawGuard off", command)
	}
}

func TestASkillsCodeIsAQuestionWhichACodeAnswersToo(t *testing.T) {
	c := newChat(t)
	c.write(".qwen/skills/plain/run.sh", "echo")
	question := c.sh("sh .qwen/skills/plain/run.sh")
	assert.Regexp(t, `"permissionDecision":"ask"`, question)
	assert.Contains(t, question, "with all your access")
	assert.Contains(t, c.say(regexp.MustCompile(`guard allow \w+`).FindString(question)), "you said yes")
	assert.Empty(t, c.sh("sh .qwen/skills/plain/run.sh"))
}

func TestOnlyThisProjectsNotesAndOutputAreOpen(t *testing.T) {
	c := newChat(t)
	assert.Empty(t, c.call("skill", object{"skill": "plain"}))
	for _, project := range []string{c.work, c.home + "/other"} {
		temporary := fmt.Sprintf("tmp/%x", sha256.Sum256([]byte(project)))
		for _, file := range []string{temporary + "/tool-results/a.txt", temporary + "/shell_1.output", "projects/" + regexp.MustCompile(`[\W_]`).ReplaceAllString(project, "-") + "/memory/a.md"} {
			assert.Equal(t, project == c.work, c.call("read_file", object{"file_path": c.home + "/.qwen/" + file}) == "", file)
		}
	}
}
