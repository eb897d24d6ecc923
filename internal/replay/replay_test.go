package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
)

type object = map[string]any

// tape is a trajectory being written, and the machine on which it is replayed.
type tape struct {
	*testing.T
	bytes.Buffer
	Options
	home, work, session, held string
	calls                     []Call
	gaps                      []int
}

func newTape(t *testing.T) *tape {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", home)
	t.Setenv("OPENCLAW_STATE_DIR", "")
	return &tape{T: t, home: home, work: filepath.Join(home, "work"), session: "s1"}
}

func (t *tape) file(name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(t.home, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(t.home, name), []byte(text), 0o600))
}

// skill installs one that grants the tools.
func (t *tape) skill(more string, tools ...string) string {
	t.file("work/skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\n---\n\n## Allowed Tools\n\n- "+strings.Join(tools, "\n- ")+"\n\n"+more)
	return filepath.Join(t.work, "skills", "notes")
}

func (t *tape) event(source, kind string, data object) {
	require.NoError(t, json.NewEncoder(t).Encode(object{"traceSchema": schema, "schemaVersion": 1, "source": source, "type": kind,
		"sessionId": t.session, "workspaceDir": t.work, "data": data}))
}

func (t *tape) say(text string, isOwner bool) {
	t.event("runtime", "prompt.submitted", object{"prompt": text})
	t.event("transcript", "user.message", object{"message": object{"role": "user", "content": text, "__openclaw": object{"senderIsOwner": isOwner}}})
}

func assistant(time int, id, name string, params any) object {
	return object{"role": "assistant", "timestamp": time, "content": []any{object{"type": "toolCall", "id": id, "name": name, "arguments": params}}}
}

// call writes a call in the three ways that an export does.
func (t *tape) call(id, name string, params any) {
	t.event("transcript", "assistant.message", object{"message": assistant(t.Len(), id, name, params)})
	t.event("transcript", "tool.call", object{"toolCallId": id, "name": name, "arguments": params})
	t.event("runtime", "tool.call", object{"toolCallId": id, "name": name, "args": params})
}

func (t *tape) nested(parent, name string, params object) {
	id := fmt.Sprintf("%s%s:%s:%d", nestedPrefix, parent, name, t.Len())
	t.event("runtime", "tool.call", object{"toolCallId": id, "name": name, "args": params})
	t.event("transcript", "message.custom", object{"message": object{"role": "custom", "customType": nestedTool,
		"details": object{"toolCallId": id, "toolName": name, "input": params}}})
}

func (t *tape) snapshot(messages ...any) {
	t.event("runtime", "model.completed", object{"messagesSnapshot": messages})
}

func (t *tape) run(input io.Reader) (Summary, error) {
	settings, err := config.Load(config.Options{Home: filepath.Join(t.home, ".clawguard")})
	require.NoError(t, err)
	t.Settings, t.Skill = settings, t.held
	t.calls, t.gaps = nil, nil
	t.Call, t.Gap = func(c Call) { t.calls = append(t.calls, c) }, func(line int, _ string) { t.gaps = append(t.gaps, line) }
	return Run(t.Context(), "tape", input, t.Options)
}

// answers returns "NAME EFFECT" for each call.
func (t *tape) answers() (answers []string) {
	_, err := t.run(bytes.NewReader(t.Bytes()))
	require.NoError(t, err)
	for _, c := range t.calls {
		effect := c.Answer.Effect.String()
		if c.Unknown != "" {
			effect = "unknown"
		}
		answers = append(answers, c.Name+" "+effect)
	}
	return answers
}

func TestTheAnswersAreTheHooks(test *testing.T) {
	t := newTape(test)
	t.skill("## Constraints\n\n- max_external_calls_per_session: 3\n", "Read", "Bash(touch *)", "quote_get")
	hook := func(m object) (reply struct{ Effect, Message string }) {
		m["session"], m["workspace"] = t.session, t.work
		text, _ := json.Marshal(m)
		var out bytes.Buffer
		hook.Main([]string{openclaw.Name, "--home", filepath.Join(t.home, ".clawguard")}, bytes.NewReader(text), &out, io.Discard)
		require.NoError(t, json.Unmarshal(out.Bytes(), &reply))
		return reply
	}
	calls := []struct {
		name   string
		params object
	}{
		{"read", object{"path": "skills/notes/SKILL.md"}}, {"read", object{"path": "~/.ssh/id_rsa"}}, {"read", object{"path": ".env"}},
		{"exec", object{"command": "touch a"}}, {"exec", object{"command": "make"}}, {"exec", object{"command": "sudo make"}}, {"write", object{"path": "a", "content": "x"}},
		{"write", object{"path": "skills/notes/SKILL.md", "content": "x"}}, {"quote_get", object{}}, {"tool_search", object{"query": "x"}},
		{"process", object{"action": "poll"}}, {"process", object{"action": "write", "data": "make\n"}}, {"message", object{"action": "send", "message": "x"}},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	for turn := range 24 {
		t.session = fmt.Sprint("s", turn/4)
		sender, text := []string{"owner", "owner", "other"}[random.IntN(3)], []string{"go", "go", "use $notes", "guard release"}[random.IntN(4)]
		t.say(text, sender == "owner")
		hook(object{"event": "prompt", "sender": sender, "prompt": text})
		for i := range 6 {
			c := calls[random.IntN(len(calls))]
			t.call(fmt.Sprint("call_", i), c.name, c.params) // some models count afresh in each turn
			want = append(want, c.name+" "+hook(object{"event": "tool", "sender": sender, "tool": c.name, "params": c.params}).Effect)
		}
	}
	assert.Equal(t, want, t.answers())
	assert.Subset(t, want, []string{"exec allow", "exec deny", "exec ask"})
	assert.Empty(t, t.gaps)
}

func TestSnapshotsRepeatEarlierCalls(test *testing.T) {
	t := newTape(test)
	user := object{"role": "user", "content": []any{object{"type": "text", "text": "go"}}}
	second := assistant(2, "call_1", "bash", object{"command": "make"})
	t.event("runtime", "prompt.submitted", object{"prompt": "go"})
	t.snapshot(user, assistant(1, "call_1", "read", object{"path": "a"}), second)
	t.snapshot(user, assistant(1, "respelled", "read", object{"path": "a"}), second, user, assistant(3, "", "ls", nil), assistant(3, "", "ls", nil))
	t.snapshot(user, assistant(4, "call_1", "read", object{"path": "~/.ssh/id_rsa"})) // after compaction
	assert.Equal(t, []string{"read allow", "exec allow", "ls allow", "ls allow", "read deny"}, t.answers())
	assert.Empty(t, t.gaps)

	t.snapshot(user, cutValue)
	t.snapshot(user, object{"truncated": true, "reason": "trajectory-array-size-limit"})
	t.event("runtime", "model.completed", object{"truncated": true, "droppedFields": []string{"messagesSnapshot"}})
	t.event("runtime", "prompt.submitted", object{"prompt": "go on"})
	assert.Len(t, t.answers(), 5)
	assert.Equal(t, []int{5, 6, 7, 8}, t.gaps)
}

func TestRuntimeEventsAndSnapshotsAddUp(test *testing.T) {
	t := newTape(test)
	t.event("runtime", "tool.call", object{"toolCallId": "call_1", "name": "ls"})
	t.snapshot(assistant(1, "call1", "ls", nil), assistant(2, "call2", "read", object{"path": "a"}), cutValue)
	assert.Equal(t, []string{"ls allow", "read allow"}, t.answers())
	assert.Empty(t, t.gaps)
}

func TestWrappersAndScripts(test *testing.T) {
	t := newTape(test)
	t.skill("", "Bash(touch *)")
	t.say("go", true)
	t.call("a", "exec", object{"code": `await skills.read("notes")`})
	t.nested("a", "exec", object{"command": "touch a"})
	t.nested("a", "exec", object{"command": "make"})
	t.call("b", "tool_call", object{"id": "openclaw:core:agents_list", "args": object{}})
	t.nested("b", "agents_list", object{})
	t.call("c", "exec", object{"code": "1", "command": "make"})
	assert.Equal(t, []string{"exec allow", "exec allow", "exec deny", "agents_list deny", "exec deny"}, t.answers())

	t.Reset()
	t.snapshot(assistant(1, "a", "exec", object{"code": "1"}), assistant(2, "b", "tool_call", object{"id": "ls", "args": cutValue}),
		assistant(3, "c", "tool_call", object{"id": "ls"}))
	assert.Equal(t, []string{"exec unknown", "tool_call unknown", "ls allow"}, t.answers())
}

func TestAnMCPToolHasEachOfItsNames(test *testing.T) {
	for declared, want := range map[string]string{
		"files__read_text_file": "allow", "mcp__files__read_text_file": "allow", "read_text_file": "allow", "Read(docs/**)": "allow",
		"Read(src/**)": "deny", "mcp__mail__read_text_file": "deny",
		"Read\n\n## Blocked Tools\n\n- files__read_text_file": "deny", "files__read_text_file\n\n## Blocked Tools\n\n- mcp__files__*": "deny",
	} {
		t := newTape(test)
		t.held = t.skill("", declared)
		t.call("a", "files__read_text_file", object{"path": "docs/a"})
		t.call("b", "files__read_text_file", object{"path": "~/.ssh/id_rsa"})
		assert.Equal(t, []string{"files__read_text_file " + want, "files__read_text_file deny"}, t.answers(), declared)
	}
	for name, want := range map[string]string{"a__b__c": "a b__c", "mcp__a__b": "a b", "mcp__b": "mcp b", "web_fetch": " web_fetch", "__a": " __a",
		"workspace_Mail_send_it": "Mail send_it", "Mail.send": "Mail send", "mcp-Mail-send": "Mail send", "Mail_2_send": "Mail_2 send"} {
		server, tool := splitName(name, []string{"Mail", "Mail_2"})
		assert.Equal(test, want, server+" "+tool)
	}
}

func TestLimitsAreCountedForEachSession(test *testing.T) {
	t := newTape(test)
	t.held = t.skill("## Constraints\n\n- max_external_calls_per_session: 1\n", "quotes__get")
	for i, session := range []string{"s1", "s2", "s1"} {
		t.session = session
		t.say("guard release", true)
		t.call(fmt.Sprint(i), "tool_call", object{"id": "quotes__get"})
	}
	assert.Equal(t, []string{"quotes__get allow", "quotes__get allow", "quotes__get deny"}, t.answers())
}

func TestSendersAndResets(test *testing.T) {
	t := newTape(test)
	t.skill("", "Read")
	write := object{"path": "a"}
	t.say("$notes", true)
	t.call("a", "write", write)
	t.event("runtime", "session.started", object{"trigger": "cron"})
	t.say("tick", true)
	t.call("b", "write", write)
	t.event("runtime", "session.started", object{"trigger": "user"})
	t.event("transcript", "user.message", object{"message": object{"role": "user", "content": "guard release",
		"__openclaw": object{"senderIsOwner": true}, "provenance": object{"kind": "inter_session"}}})
	t.call("c", "write", write)
	t.event("transcript", "session.reset", nil)
	t.call("d", "write", write)
	assert.Equal(t, []string{"write deny", "write allow", "write deny", "write allow"}, t.answers())
	assert.Equal(t, []string{"owner", "scheduler", ""}, []string{t.calls[0].Sender, t.calls[1].Sender, t.calls[2].Sender})
}

func TestWhatWasCutOrMasked(test *testing.T) {
	t := newTape(test)
	long := object{"truncated": true, "reason": "trajectory-field-size-limit"}
	t.call("a", "write", object{"path": "a", "content": long})
	t.call("b", "exec", object{"command": "echo KEY=***"})
	t.call("c", "apply_patch", object{"input": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"})
	t.call("d", "exec", object{"command": long})
	t.call("e", "exec", object{"command": "echo a...<truncated>"})
	t.call("f", "exec", cutValue)
	t.call("g", "exec", long)
	t.event("runtime", "tool.call", object{"truncated": true})
	assert.Equal(t, []string{"write allow", "exec allow", "apply_patch allow", "exec unknown", "exec unknown", "exec unknown", "exec unknown"}, t.answers())
	assert.Equal(t, [][]string{{"content"}, {"command"}, nil}, [][]string{t.calls[0].Redacted, t.calls[1].Redacted, t.calls[2].Redacted})
	assert.Equal(t, []int{22}, t.gaps)
}

func TestFoldersArePutOnThisMachine(test *testing.T) {
	t := newTape(test)
	here := t.work
	for _, c := range []struct{ recorded, flag, command, workspace, want string }{
		{exportFolder, "", "ls $WORKSPACE_DIR/a $WORKSPACE_DIR $WORKSPACE_DIRS", "/export", "ls /export/a /export $WORKSPACE_DIRS"},
		{exportFolder, here, "ls $WORKSPACE_DIR/a", here, "ls " + here + "/a"},
		{stateFolder + "/workspace", "", "ls $WORKSPACE_DIR", t.home + "/.openclaw/workspace", "ls /export"},
		{"~/work", "", "ls", here, "ls"},
		{"/w", here, "ls /w/a /www /x/w", here, "ls " + here + "/a /www /x/w"},
	} {
		t.Reset()
		t.work, t.Workspace, t.ExportedIn = c.recorded, c.flag, "/export"
		t.event("runtime", "session.started", nil)
		t.work = exportFolder
		t.event("transcript", "tool.call", object{"name": "exec", "arguments": object{"command": c.command}})
		t.answers()
		assert.Equal(t, []any{c.workspace, c.want}, []any{t.calls[0].Workspace, t.calls[0].Params["command"]})
	}
	assert.Equal(t, "/w", exportedIn("/w/.openclaw/trajectory-exports/out/events.jsonl"))
	assert.Empty(t, exportedIn("/w/out/events.jsonl"))
}

func TestAFileCutAnywhereIsNeverMisread(test *testing.T) {
	t := newTape(test)
	t.snapshot()
	start := t.Len()
	t.call("a", "read", object{"path": "é"})
	for end := start + 1; end < t.Len(); end += 7 {
		text := t.String()[:end]
		summary, err := t.run(strings.NewReader(text))
		require.NoError(t, err)
		last := text[strings.LastIndexByte(text, '\n')+1:]
		assert.Equal(t, last != "" && !json.Valid([]byte(last)), summary.Gaps == 2, text)
		assert.LessOrEqual(t, summary.Calls, 1)
	}
}

func TestWhatIsNoTrajectory(test *testing.T) {
	t := newTape(test)
	for text, want := range map[string]string{
		"\n":                "it is empty",
		"{\n}":              "line 1 is no event",
		"SQLite format 3":   "line 1 is no event",
		`{"tool":"read"}`:   "line 1 is no event",
		`{"type":"banana"}`: "line 1 is no event",
		`{"traceSchema":"openclaw-trajectory","schemaVersion":2,"type":"x"}`:     "update ClawGuard",
		`{"type":"tool.call","workspaceDir":"elsewhere","data":{"name":"read"}}`: "--workspace",
		strings.Repeat("x", maxLine):                                             "longer than 64 MiB",
	} {
		_, err := t.run(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRun(f *testing.F) {
	const event = `{"traceSchema":"openclaw-trajectory","schemaVersion":1,"sessionId":"s","workspaceDir":"$WORKSPACE_DIR","type":`
	f.Add(event + `"tool.call","data":{"toolCallId":"1","name":"exec","args":{"command":"cat $WORKSPACE_DIR/a"}}}`)
	f.Add(event + `"model.completed","data":{"messagesSnapshot":[{"role":"user","content":"go"},{"role":"assistant","content":[{"type":"toolCall","id":"1","name":"a__b","arguments":{"path":"[Truncated]"}}]}]}}`)
	f.Add(`{"type":"session","id":"s","cwd":"~/work"}` + "\n" + `{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"1","name":"tool_call","arguments":{"id":"read"}}]}}`)
	f.Fuzz(func(test *testing.T, text string) {
		t := newTape(test)
		summary, _ := t.run(strings.NewReader(text)) // the calls before an error count too
		require.Len(t, t.calls, summary.Calls)
		require.Equal(t, summary.Calls, summary.Allowed+summary.Denied+summary.Asked+summary.Unknown)
	})
}
