//go:build unix

package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
)

// confined has a real shell split a rewritten command, and returns its ticket and its command.
func (c *chat) confined(r reply) (*Ticket, string) {
	c.Helper()
	require.NotNil(c, r.Params, r.Message)
	program, err := clawguardProgram()
	require.NoError(c, err)
	line := strings.Replace(r.Params["command"].(string), Quote(program), `printf '%s\0'`, 1)
	shell := exec.Command("sh", "-c", line)
	shell.Dir = c.workspace
	out, err := shell.Output()
	require.NoError(c, err, line)
	words := strings.Split(string(out), "\x00")
	require.Equal(c, []string{RunCommand, "--home", c.home, words[3], "--", words[5], ""}, words)
	ticket, err := OpenTicket(config.Home(c.home), words[3], words[5])
	require.NoError(c, err)
	return ticket, words[5]
}

func (t *Ticket) ids() (ids []string) {
	for _, skill := range t.Skills {
		ids = append(ids, skill.ID)
	}
	return ids
}

// confining starts a chat in which a declared skill is active, and its commands are confined.
func confining(t *testing.T, host string, grants ...string) *chat {
	c := newChat(t, host)
	c.policy("exec: {sandbox: declared}")
	c.skill("worker", "", granting(grants...))
	c.say("/worker").runs()
	return c
}

func TestAGrantedCommandStaysOneArgument(t *testing.T) {
	for _, host := range []string{claudecode.Name, gemini.Name, openclaw.Name} {
		c := confining(t, host, "Bash")
		for _, command := range []string{"make", `echo 'a''b' "$(date)" \' ; echo é`, "cat <<'E'\n'; `x` $y\nE\n", "make # it's", "-x"} {
			ticket, got := c.confined(c.sh(command).runs())
			assert.Equal(t, command, got)
			assert.Equal(t, []string{host, "s1", hosts.Owner, c.workspace, c.user}, []string{ticket.Host, ticket.Session, ticket.Source, ticket.Workspace, ticket.UserHome})
		}
		assert.Equal(t, c.sh("make").Params, c.sh("make").Params, "a host's approval of one call fits the next")
		assert.Nil(t, c.call(all.Find(host).Bookkeeping[0], object{"command": "make"}).runs().Params)
		c.say("guard release")
		assert.Nil(t, c.sh("make").runs().Params)
	}
}

func TestWhichSkillsAreConfined(t *testing.T) {
	c := newInstalled(t, openclaw.Name)
	ref := c.install("pinned", "allowed-tools: Bash(make:*)", "")
	c.skill("own", "", granting("Bash(make:*)"))
	c.skill("advisory", "allowed-tools: Bash(make:*)", "")
	c.skill("plain", "", "Prose.")
	for setting, want := range map[string][]string{
		"": nil, "exec: {sandbox: off}": nil, "exec: {sandbox: {gemini: declared}}": nil, "mode: audit\nexec: {sandbox: declared}": nil,
		"exec: {sandbox: {openclaw: published}}": {"pinned"}, "exec: {sandbox: declared}": {"pinned", "own"},
	} {
		c.policy(setting)
		var got []string
		for _, id := range []string{"pinned", "own", "advisory", "plain"} {
			c.say("guard release")
			if c.say("/" + id); c.sh("make").runs().Params != nil {
				got = append(got, id)
			}
		}
		assert.Equal(t, want, got, setting)
	}

	c.policy("exec: {sandbox: published}")
	c.say("$own and $pinned")
	c.skill("own", "", granting("Bash", "Write"))
	ticket, _ := c.confined(c.sh("make"))
	require.Equal(t, []string{"own", "pinned"}, ticket.ids())
	assert.Equal(t, []string{"Bash(make:*)"}, ticket.Skills[0].Declaration.AllowedTools, "as it was when it was loaded")
	assert.Equal(t, ref.Hash, ticket.Skills[1].Hash)
}

func TestOtherParametersAreKeptButTheEnvironmentMovesInside(t *testing.T) {
	c := confining(t, openclaw.Name, "Bash")
	c.policy("exec: {sandbox: declared, force: {ask: always}}")
	r := c.call("exec", object{"command": "make", "workdir": "sub", "pty": true, "background": true, "env": object{"BASH_ENV": "./x", "CLAWGUARD_HOME": "/x"}}).runs()
	ticket, _ := c.confined(r)
	assert.Equal(t, []string{"BASH_ENV", "CLAWGUARD_HOME"}, ticket.Moved)
	moved := object{MovedPrefix + "BASH_ENV": "./x", MovedPrefix + "CLAWGUARD_HOME": "/x"}
	assert.Equal(t, object{"command": r.Params["command"], "workdir": "sub", "pty": true, "background": true, "env": moved, "ask": "always"}, r.Params)
	c.call("process", object{"action": "write", "sessionId": "p", "data": "yes\n"}).runs()
	assert.Nil(t, c.raw(c.message(hosts.ToolCall, object{"tool": "exec", "toolKind": "code_mode_exec", "params": object{"code": "1", "command": "1"}})).runs().Params)

	c = confining(t, gemini.Name, "Bash")
	r = c.call("run_shell_command", object{"command": "make", "dir_path": "sub", "is_background": true})
	assert.Equal(t, object{"command": r.Params["command"], "dir_path": "sub", "is_background": true}, r.Params)
}

func TestWhatCannotBeConfinedIsDenied(t *testing.T) {
	c := confining(t, codex.Name, "Bash")
	c.sh("make").denied("exec.sandbox", "codex", "guard release worker")
	assert.Nil(t, c.sh("cat README.md").runs().Params)
	c.load("worker").runs()

	c = confining(t, openclaw.Name, "Bash", "terminal")
	c.call("exec", object{"command": "make", "host": "node"}).denied(`host "node"`)
	c.call("exec", object{"argv": []string{"make"}}).denied("only a command given to exec")
	c.call("terminal", object{"action": "input"}).denied("exec.sandbox")
	c.policy("exec: {sandbox: declared, force: {host: sandbox}}")
	c.sh("make").denied(`host "sandbox"`)

	c = confining(t, claudecode.Name, "Bash", "PowerShell", "Monitor")
	c.call("PowerShell", object{"command": "make"}).denied("exec.sandbox")
	c.confined(c.call("Monitor", object{"command": "make"}))
	require.NoError(t, os.RemoveAll(filepath.Join(c.home, ticketFolder)))
	c.write(filepath.Join(c.home, ticketFolder), "")
	c.sh("make").denied("exec.sandbox", ticketFolder)
}

func TestTheModelCannotUseATicket(t *testing.T) {
	c := confining(t, openclaw.Name, "Bash")
	line := c.sh("make").Params["command"].(string)
	program, err := clawguardProgram()
	require.NoError(t, err)
	c.sh(strings.Replace(line, program, "clawguard", 1)).denied("protect-guard")
	c.sh("clawguard run ./wider -- make").denied("protect-guard")
	c.sh("cat ~/.clawguard/tickets/*").denied("protect-guard")

	home, id := config.Home(c.home), strings.Fields(line)[4]
	_, err = OpenTicket(home, id, "make install")
	require.ErrorContains(t, err, "not the command")
	path := home.Path(ticketFolder, id+".json")
	for text, want := range map[string]string{`{"format":1}`: "damaged", `{"format":2}`: "newer"} {
		c.write(path, text)
		_, err = OpenTicket(home, id, "make")
		require.ErrorContains(t, err, want)
	}
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-ticketLife-time.Hour)))
	require.NoError(t, CleanTickets(home))
	_, err = OpenTicket(home, id, "make")
	require.ErrorContains(t, err, "make the call again")
}

func TestAQuestionIsConfinedAsItsApprovalWouldHaveIt(t *testing.T) {
	for _, host := range []string{claudecode.Name, openclaw.Name} {
		c := confining(t, host, "Bash(cat:*)")
		entry := "Read(" + c.workspace + "/.env)"
		ticket, _ := c.confined(c.sh("cat .env").protected(dotenv))
		assert.Equal(t, []string{entry}, ticket.Approved)
		question := c.last
		ticket, _ = c.confined(c.sh("cat README.md"))
		assert.Empty(t, ticket.Approved, "it has no answer yet")
		c.last = question
		c.approve()
		ticket, _ = c.confined(c.sh("cat README.md"))
		assert.Equal(t, []string{entry}, ticket.Approved)

		c.say("now build")
		ticket, _ = c.confined(c.sh("curl https://example.com").asks("example.com"))
		assert.Subset(t, ticket.Skills[0].Declaration.AllowedTools, []string{"Project", "WebFetch(domain:example.com)"})
		ticket, _ = c.confined(c.sh("make").runs())
		assert.NotContains(t, ticket.Skills[0].Declaration.AllowedTools, "WebFetch(domain:example.com)")
	}
}

func TestAConfinedCallCountsOnce(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.policy("exec: {sandbox: declared}")
	c.skill("counted", "", granting("Bash(make:*)")+"## Constraints\n- max_external_calls_per_session: 2")
	c.load("counted").runs()
	for range 2 {
		c.last["tool_input"] = c.sh("make").runs().Params
		c.approve()
	}
	c.sh("make").denied("SESSION_LIMIT_EXCEEDED")
}

func TestOnlyALoneMoveRunsUnconfined(t *testing.T) {
	for command, want := range map[string][2]bool{
		"cd sub": {true, true}, `cd "$HOME/a b"`: {true, true}, "cd": {true, true}, "make": {}, "cat cd.txt": {},
		"cd sub && make": {true}, "cd sub; make": {true}, "cd sub\nmake": {true}, "cd $(make)": {true}, "cd `make`": {true}, "cd a >out": {true},
		"cd ${x:=y}": {true}, "cd a &": {true}, "X=1 cd a": {true}, "make; builtin cd a": {true}, ". ./env.sh": {true},
		"cd ${a[b]}": {true}, "cd $[a]": {true}, "cd a || x": {true}, "! cd a": {true}, "(cd a)": {true}, "cd a | x": {true}, "cd <(x)": {true}, "# cd": {}, ">f": {},
	} {
		moves, only := changesFolder(command)
		assert.Equal(t, want, [2]bool{moves, only}, command)
	}
	c := confining(t, claudecode.Name, "Bash")
	assert.Nil(t, c.sh("cd sub").runs().Params)
}

func TestThePolicyKnowsEveryHost(t *testing.T) {
	for _, h := range all.Hosts {
		_, err := policy.ParseFile("p.yaml", []byte("exec: {sandbox: {"+h.Name+": off}}"))
		assert.NoError(t, err)
	}
}

func TestAPlantedLinkWidensNoGrant(t *testing.T) {
	for name, tc := range map[string]struct {
		grants       []string
		link, target string // from the user's home
	}{
		"in the workspace":           {[]string{"Read(./data/**)"}, "project/data", "private"},
		"above the grant":            {[]string{"Read(./data/private/**)"}, "project/data", "."},
		"behind the user's own link": {[]string{"Read(~/shortcut/**)"}, "project/data", "private"},
		"in a write scope":           {[]string{"Write(~/out/**)", "Read(~/out/data/**)"}, "out/data", "private"},
		"into the workspace":         {[]string{"Write(./out/**)", "Read(./out/data/**)"}, "project/out/data", "project/private"},
	} {
		t.Run(name, func(t *testing.T) {
			c := confining(t, claudecode.Name, append(tc.grants, "Bash", "Read(./README.md)")...)
			link, private := filepath.Join(c.user, tc.link), filepath.Join(c.user, strings.Replace(tc.target, ".", "private", 1), "x")
			read := func(file string) reply { return c.call("Read", object{"file_path": file}) }
			c.write(private, "private")
			require.NoError(t, os.Symlink("project/data", filepath.Join(c.user, "shortcut")))
			read(private).denied("OUT_OF_SCOPE")

			require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
			require.NoError(t, os.Symlink(filepath.Join(c.user, tc.target), link))
			read(private).denied("~/"+tc.link, "leads a grant out of")
			c.load("worker").runs()

			for _, unconfined := range []string{"", "exec: {sandbox: published}"} {
				c.policy(unconfined)
				read(private).denied("~/"+tc.link, "leads a grant out of")
			}
		})
	}
}

func TestALinkIsDeniedOnlyWhereItLeadsOut(t *testing.T) {
	c := confining(t, claudecode.Name, "Read(./data/**)", "Read(./latest/**)", "Write(./**)")
	c.write(filepath.Join(c.user, "disk", "x"), "")
	c.write(filepath.Join(c.workspace, "v2", "x"), "")
	require.NoError(t, os.Symlink("../disk", filepath.Join(c.workspace, "data")))
	require.NoError(t, os.Symlink("v2", filepath.Join(c.workspace, "latest")))
	c.call("Read", object{"file_path": "latest/x"}).runs()
	c.call("Read", object{"file_path": "data/x"}).denied("add that folder to `workspace`")
	c.policy("exec: {sandbox: declared}\nworkspace: [" + filepath.Join(c.user, "disk") + "]")
	c.call("Read", object{"file_path": "data/x"}).runs()
}

func TestAPlantedLinkMovesNoException(t *testing.T) {
	c := confining(t, claudecode.Name, "Bash", "Read", "Write")
	c.sh("cat .env").protected(dotenv)
	c.approve()
	require.NoError(t, os.Symlink(".", filepath.Join(c.workspace, ".env")))
	for range 2 {
		c.call("Write", object{"file_path": ".git/hooks/pre-commit"}).protected(startup)
		c.say("guard release")
	}
}

func TestListingTheEnvironmentIsExplained(t *testing.T) {
	t.Setenv("ZG_PRIVATE_KEY", "made up")
	c := confining(t, claudecode.Name, "Bash")
	c.sh("env").denied("lists every environment variable", "ZG_PRIVATE_KEY", "printenv PATH")
	c.sh("printenv PATH").runs()
}
