package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/live"
)

// newProxy guards the server "s" in a new workspace, under a skill's frontmatter and a policy.
func newProxy(t testing.TB, frontmatter, rules string) (p *Proxy, workspace string) {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	settings, err := config.Load(config.Options{Home: t.TempDir()})
	require.NoError(t, err)
	cfg := engine.Config{Settings: settings, Workspace: workspace, RecordAllowed: true, Approve: approve, Logger: slog.New(slog.DiscardHandler)}
	cfg.Policy = filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(cfg.Policy, []byte("version: 1\n"+rules), 0o600))
	if frontmatter != "" {
		cfg.Default = filepath.Join(t.TempDir(), "notes")
		cfg.Skills = []string{cfg.Default}
		require.NoError(t, os.Mkdir(cfg.Default, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(cfg.Default, "SKILL.md"), []byte("---\nname: notes\ndescription: Notes.\n"+frontmatter+"\n---\n"), 0o600))
	}
	guard, err := live.Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, guard.Close()) })
	p = &Proxy{Engine: guard.Engine, Name: "s", Logger: cfg.Logger}
	require.NoError(t, p.folders.noteCommand([]string{"mcp-server-filesystem", workspace}))
	p.folders.dir = workspace
	return p, workspace
}

// exchange runs a scripted server, which reads all that it is sent and then says its piece.
func exchange(t *testing.T, p *Proxy, client, server string) (clientGot, serverGot string) {
	serverIn, toServer := io.Pipe()
	fromServer, serverOut := io.Pipe()
	var seen, answers bytes.Buffer
	go func() {
		_, _ = io.Copy(&seen, serverIn)
		_, _ = io.WriteString(serverOut, server)
		serverOut.Close()
	}()
	require.NoError(t, p.serve(t.Context(), strings.NewReader(client), &answers, toServer, fromServer))
	return answers.String(), seen.String()
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
}

func call(tool, arguments string) string {
	return request(callTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, cmp.Or(arguments, "{}")))
}

func resource(method, uri string) string { return request(method, fmt.Sprintf(`{"uri":%q}`, uri)) }

// verdicts holds, for each message, part of its denial, or nothing if the server is to see it.
type verdicts map[string]string

func (v verdicts) check(t *testing.T, p *Proxy, workspace string) {
	t.Helper()
	for line, denial := range v {
		line = strings.ReplaceAll(line, "$W", workspace)
		answer, seen := exchange(t, p, line, "")
		if denial == "" {
			assert.Equal(t, line, seen, answer)
			assert.Empty(t, answer)
		} else {
			assert.Empty(t, seen)
			assert.Contains(t, answer, denial, "%.200s", line)
		}
	}
}

func TestCallsAreJudged(t *testing.T) {
	const missing, blocked, outside, denied, unread = "NOT_IN_ALLOWED_TOOLS", "IN_BLOCKED_TOOLS", "OUT_OF_SCOPE", "POLICY_DENIED", "UNREADABLE_CALL"
	for name, test := range map[string]struct {
		skill, rules string
		verdicts
	}{
		"either spelling": {"allowed-tools: a mcp__s__b c mcp__s__d mcp__other__e\ndisallowed-tools: mcp__s__C d", "", verdicts{
			call("a", ""): "", call("b", ""): "", call("c", ""): blocked, call("d", ""): blocked, call("e", ""): missing,
			request(callTool, `{"name":"e","inputResponses":{},"requestState":"x"}`): missing,
		}},
		"kinds cover the filesystem server": {"allowed-tools: Read(./data/**) Write(./out/**)\ndisallowed-tools: mcp__s__create_directory Read(./data/own/**) Read(./out/key)", "", verdicts{
			call("read_text_file", `{"path":"$W/data/a"}`):                  "",
			call("read_file", `{"path":"data/a"}`):                          "",
			call("list_allowed_directories", ""):                            "",
			call("write_file", `{"path":"out/a","content":"x"}`):            "",
			call("move_file", `{"source":"out/a","destination":"out/b"}`):   "",
			call("move_file", `{"source":"data/a","destination":"out/b"}`):  outside,
			call("move_file", `{"source":"out/a","destination":"b"}`):       outside,
			call("move_file", `{"source":"out/key","destination":"out/b"}`): blocked,
			call("edit_file", `{"path":"out/key"}`):                         blocked,
			call("read_multiple_files", `{"paths":["data/a","b"]}`):         outside,
			call("read_media_file", `{"PATH":"data/../b"}`):                 outside,
			call("read_text_file", `{"path":"data/.env"}`):                  denied,
			call("read_text_file", `{"path":7}`):                            unread,
			call("read_text_file", `{"file":"b"}`):                          missing,
			call("search_files", `{"path":"data","pattern":"*"}`):           blocked,
			call("create_directory", `{"path":"out/d"}`):                    blocked,
		}},
		"a name grants one tool": {"allowed-tools: mcp__s__create_directory read_file", "", verdicts{
			call("create_directory", `{"path":"d"}`): "", call("create_directory", `{"path":".git/hooks/d"}`): denied,
			call("write_file", `{"path":"a"}`): missing, call("read_file", `{"path":"../a"}`): outside,
		}},
		"the built-in table binds any server": {"allowed-tools: mcp__s\ndisallowed-tools: Bash(rm:*)", "", verdicts{
			call("exec", `{"command":"ls"}`): "", call("exec", `{"command":"rm a"}`): blocked, call("read", `{"ticket":1}`): "",
			call("browser_evaluate", `{"function":"1"}`): blocked,
		}},
		"playwright": {"allowed-tools: mcp__s__browser_* WebFetch(domain:example.com) Write(./out/**) Read(./data/**) browser_evaluate", "", verdicts{
			call("browser_navigate", `{"url":"https://example.com"}`):   "",
			call("browser_navigate", `{"url":"about:blank"}`):           "",
			call("browser_click", `{"target":"e1"}`):                    "",
			call("browser_evaluate", `{"function":"1"}`):                "",
			call("browser_take_screenshot", `{"filename":"out/a.png"}`): "",
			call("browser_take_screenshot", `{"filename":"a.png"}`):     outside,
			call("browser_tabs", `{"url":"https://example.org"}`):       outside,
			call("browser_navigate", `{"url":"file://$W/a"}`):           outside,
			call("browser_file_upload", `{"paths":["$W/.env"]}`):        denied,
			call("browser_run_code_unsafe", `{"code":"page => page"}`):  missing,
		}},
		"code runs under a bare Bash": {"allowed-tools: mcp__s Bash", "", verdicts{call("browser_run_code", `{"code":"1"}`): ""}},
		"resources and prompts": {"allowed-tools: Read(./data/**) WebFetch(domain:example.com) resources/read(memo://*) prompts/get(plan)", "", verdicts{
			resource(readResource, "file://$W/data/a"):                                                "",
			resource(readResource, "https://example.com/a"):                                           "",
			resource(readResource, "memo://1"):                                                        "",
			request(getPrompt, `{"name":"plan"}`):                                                     "",
			request(listen, `{"notifications":{"toolsListChanged":true}}`):                            "",
			request(getPrompt, `{"name":"other"}`):                                                    missing,
			resource(readResource, "db://1"):                                                          missing,
			resource(readResource, "FILE://$W/data/%2e%2e/a"):                                         outside,
			resource(subscribe, "https://example.org"):                                                outside,
			resource(readResource, "fi\tle://$W/a"):                                                   unread,
			resource(readResource, "file://$W/data/a#/../../b"):                                       unread,
			request(listen, `{"notifications":{"resourceSubscriptions":["memo://1","file://$W/a"]}}`): outside,
		}},
		"the policy alone": {"", `tools: {mcp__s__save: {kind: fs.write, params: to}}
rules:
  - {effect: deny, action: mcp__s__b}
  - {effect: allow, action: [mcp__s__a, b, create_directory, browser_evaluate, "browser_run*"]}
  - {effect: allow, action: fs.read, resource: ./data/**}
  - {effect: deny, action: "*"}`, verdicts{
			call("a", ""): "", call("b", ""): denied, call("c", ""): denied, call("save", `{"to":".env"}`): "would write",
			call("read_text_file", `{"path":"data/a"}`): "", call("read_text_file", `{"path":"a"}`): denied,
			call("create_directory", `{"path":"d"}`): "", call("browser_evaluate", ""): "", call("browser_run_code", ""): denied,
		}},
		"audit mode":          {"allowed-tools: a", "mode: audit", verdicts{call("b", ""): "", call("read_file", `{"path":".env"}`): denied}},
		"the session's limit": {"allowed-tools: a\nmax_external_calls_per_session: 0", "", verdicts{call("a", ""): "SESSION_LIMIT_EXCEEDED"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, workspace := newProxy(t, test.skill, test.rules)
			test.check(t, p, workspace)
		})
	}
}

func TestWithoutANameEveryServersBlockHolds(t *testing.T) {
	p, workspace := newProxy(t, "allowed-tools: a b mcp__files__c\ndisallowed-tools: mcp__files__b", "")
	p.Name = ""
	verdicts{call("a", ""): "", call("b", ""): "IN_BLOCKED_TOOLS", call("c", ""): "NOT_IN_ALLOWED_TOOLS"}.check(t, p, workspace)
}

func TestPathsAreJudgedWhereTheServerLooks(t *testing.T) {
	p, workspace := newProxy(t, "allowed-tools: Read(./data/**)", "")
	require.NoError(t, os.MkdirAll(workspace+"/data/deep/er", 0o700))
	require.NoError(t, os.Symlink("deep/er", workspace+"/data/link"))
	require.NoError(t, os.Symlink("..", workspace+"/data/e\u0301"))
	read := func(path string) string { return call("read_text_file", `{"path":"`+path+`"}`) }

	p.folders.given = []string{workspace + "/data"}
	verdicts{read("a"): "", read("link/../../a"): "OUT_OF_SCOPE", read("\u00e9/a"): "clawguard: "}.check(t, p, workspace)
	verdicts{`{"id":0,"result":{"roots":[{"uri":"file://$W"}]}}`: ""}.check(t, p, workspace)
	verdicts{read("a"): "OUT_OF_SCOPE"}.check(t, p, workspace)
	p.folders.isFilesystem = false
	verdicts{read("data/a"): "give the path in full", read("$W/data/a"): ""}.check(t, p, workspace)
}

func TestRootsInARetryBindThatCall(t *testing.T) {
	p, workspace := newProxy(t, "allowed-tools: Read(./data/**)", "")
	p.folders.given = []string{workspace + "/data"}
	retry := func(key, root string) string {
		return request(callTool, `{"name":"read_text_file","arguments":{"path":"a"},"`+key+`":{"r":{"roots":[{"uri":"file://`+root+`"}]}}}`)
	}
	verdicts{retry("inputResponses", "$W/data/deep"): "", retry("inputresponses", "$W"): "could be taken"}.check(t, p, workspace)
	verdicts{retry("inputResponses", "$W"): "OUT_OF_SCOPE"}.check(t, p, workspace)
}

func TestAmbiguousMessagesAreRefused(t *testing.T) {
	p, workspace := newProxy(t, "allowed-tools: a", "")
	good := strings.TrimSpace(call("a", ""))
	verdicts{
		"[" + good + "]":              "batch",
		good + good:                   "not JSON",
		`{"x":` + "\r" + good + "\r}": "carriage return",
		`{"method":"tools/call","params":{"name":"a"}}`:                   "needs an id",
		`{"id":null,"method":"tools/call","params":{"name":"a"}}`:         "needs an id",
		`{"id":1,"method":"ping","Method":"tools/call"}`:                  "could be taken",
		`{"id":1,"method":"ping","method":"tools/call"}`:                  `"id":1`,
		`{"id":1,"method":["tools/call"]}`:                                "not a name",
		request("Tools/Call", `{"name":"b"}`):                             "must be spelled",
		request(callTool, `["b"]`):                                        "needs an object",
		request(callTool, `{"name":"a","n\u0061me":"b"}`):                 "duplicate",
		request(callTool, `{"name":"a","argumentſ":{}}`):                  "could be taken",
		request(callTool, `{"name":["a"]}`):                               "needs a text",
		request(listen, `{"notifications":{"resourcesubscriptions":[]}}`): "could be taken",
		call("a", `{"path":"a","Path":"b"}`):                              "could be taken",
		call("a", `"{}"`):                                                 "not an object",
		call("a", "{\"x\":\"\xff\"}"):                                     "UTF-8",
		call("a", `{"x":"`+strings.Repeat("x", 17<<20)+`"}`):              "16 MiB",
	}.check(t, p, workspace)
}

func TestDenialsKeepTheIDAndTheEra(t *testing.T) {
	p, _ := newProxy(t, "allowed-tools: a", "")
	answer, _ := exchange(t, p, `{"id":9007199254740993,"method":"tools/call","params":{"name":"b"}}`, "")
	assert.Regexp(t, `^{"id":9007199254740993,"jsonrpc":"2.0","result":{"content":\[.*\],"isError":true}}\n$`, answer)
	answer, _ = exchange(t, p, request(callTool, `{"name":"b","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`), "")
	assert.Contains(t, answer, `"isError":true,"resultType":"complete"`)
}

func TestTheRestPassesByteForByte(t *testing.T) {
	p, _ := newProxy(t, "allowed-tools: a", "")
	client := "{ \"id\" : 1.0, \"method\":\"initialize\", \"new\":\"\\u00e9\" }\r\n" + `{"method":"notifications/cancelled"}` + "\n" +
		`{"id":"s1","result":{"action":"accept"}}` + "\n" + call("a", `{"text":"`+strings.Repeat("x", 1<<20)+`"}`)
	server := "starting\n\xff\n" + `{"id":"s1", "method":"sampling/createMessage","params":{"tools":[{"name":"b"}]}}` + "\r\n" +
		`{"result": {"tools": [{"name": "a"}]}, "id": 2}` + "\n" + strings.Repeat("x", maxHeld+3*pieceSize) + "\nno end"
	answers, seen := exchange(t, p, client, server)
	assert.True(t, seen == client, "the server's copy differs")
	assert.True(t, answers == server, "the client's copy differs")
}
