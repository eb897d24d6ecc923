package suggest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/manifest"
)

func call(tool, key, value string) policy.Call {
	return policy.Call{Tool: tool, Params: map[string]any{key: value}}
}

func bash(command string) policy.Call { return call("Bash", "command", command) }

// trial is a guard with no rules, which notes calls.
type trial struct {
	*testing.T
	place policy.Place
	log   *audit.Log
	// confined, if set, is the declaration under which commands run in the sandbox.
	confined *manifest.Declaration
}

func observe(t *testing.T, mode policy.Mode, calls ...policy.Call) trial {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	tr := trial{t, policy.Place{Workspace: dir + "/my work", Home: dir + "/home", GuardHome: dir + "/guard"}, audit.Open(dir + "/guard/audit"), nil}
	require.NoError(t, os.MkdirAll(tr.place.Workspace+"/sub", 0o700))
	rules := tr.compile(&policy.File{Mode: mode}, policy.Skill{})
	for _, c := range calls {
		decision, steps := rules.Explain(&c)
		require.NoError(t, suggest.Note(tr.log, audit.Event{SkillID: "notes", Tool: c.Tool, Mode: string(mode)}, decision, func() []policy.Step { return steps }))
	}
	return tr
}

func (tr trial) compile(file *policy.File, skill policy.Skill) *policy.Rules {
	p, err := policy.New(file, policy.Source{}, tr.place)
	require.NoError(tr, err)
	rules, err := p.Compile(skill)
	require.NoError(tr, err)
	return rules
}

func (tr trial) draft(form suggest.Form, filter audit.Filter) suggest.Suggestion {
	s, err := suggest.Draft(tr.log, filter, form, func(string) suggest.Folders {
		return suggest.Folders{Workspace: tr.place.Workspace, Home: tr.place.Home}
	}, func(string, string) *manifest.Declaration { return tr.confined })
	require.NoError(tr, err)
	return s
}

// load reads a suggestion as its user's guard would.
func (tr trial) load(s suggest.Suggestion) *policy.Rules {
	if s.Form == suggest.Policy {
		file, err := policy.ParseFile("suggested.yaml", []byte(s.Text))
		require.NoError(tr, err, s.Text)
		assert.Empty(tr, file.Exceptions)
		return tr.compile(file, policy.Skill{})
	}
	dir := tr.TempDir()
	require.NoError(tr, os.WriteFile(dir+"/SKILL.md", []byte(s.Text), 0o600))
	skill, err := manifest.Read(dir, "notes")
	require.NoError(tr, err, s.Text)
	return tr.compile(&policy.File{}, policy.Skill{ID: "notes", Declaration: &skill.Declaration})
}

var forms = []suggest.Form{suggest.Policy, suggest.Declaration}

func TestSeenCallsPassAndTheirNeighboursDoNot(t *testing.T) {
	seen := []policy.Call{
		bash("git status --short && go test ./... | tee out.log"), bash("git"), bash("cd sub && ./build.sh fast > build.log"),
		bash("python3 scripts/run.py --all"), bash("curl -s https://api.example.com/v1"), bash("cat ~/notes.txt"), bash("grep -rn todo sub"),
		bash("timeout 5 make"), bash("git -C sub --no-pager log -3"), bash(`npm "odd; word" x`), bash("[ -f a ] && mkdir -p gen/x"),
		call("Read", "file_path", "README.md"), call("Write", "file_path", "docs/a b - c # d.md"), call("Read", "file_path", "app/[id]/*(1),{x}.tsx"),
		call("Read", "file_path", "résumé: 'a'.md"), call("Grep", "pattern", "x"), call("MultiEdit", "file_path", "main.go"),
		call("WebFetch", "url", "https://example.org/a"), call("WebFetch", "url", "https://[2606:4700::1]/"),
		call("Skill", "skill", "plugin:pdf"), call("mcp__notes__search", "query", "x"),
	}
	unseen := []policy.Call{
		bash("git push"), bash("git -C sub push"), bash("rm -rf sub"), bash("python3 -c 1"), bash("./build.sh"), bash("make install"), bash("curl https://example.net"),
		bash("cat other.txt"), bash("git status > main.c"), call("Read", "file_path", "other.txt"), call("Write", "file_path", "README.md"),
		call("Read", "file_path", "app/i/a(1),x.tsx"), call("WebFetch", "url", "https://a.example.org/"),
		call("Skill", "skill", "other"), call("mcp__notes__delete", "id", "1"),
	}
	for _, form := range forms {
		tr := observe(t, policy.Audit, seen...)
		s := tr.draft(form, audit.Filter{})
		assert.Empty(t, s.LeftOut)
		rules := tr.load(s)
		for _, c := range seen {
			assert.True(t, rules.Decide(&c).Allowed(), "%v: %s\n%s", c, rules.Decide(&c).Message(), s.Text)
		}
		for _, c := range unseen {
			assert.False(t, rules.Decide(&c).Allowed(), "%v\n%s", c, s.Text)
		}
	}
}

func TestASuggestedPolicyTakesNothingFromAConfinedSkill(t *testing.T) {
	for _, declared := range []manifest.Declaration{
		{AllowedTools: []string{"Bash"}},
		{AllowedTools: []string{"Bash", "Read", "Read(~/notes/**)", "Edit(./out/**)", "WebFetch(domain:a.example)", "Read(${CLAUDE_SKILL_DIR}/x)"}},
		{AllowedTools: []string{"Bash", "Read", "WebFetch"}, FSRead: []string{"./sub/**"}, FSWrite: []string{}, NetHosts: []string{"b.example"}},
	} {
		tr := observe(t, policy.Audit, bash("git log"), call("Grep", "path", "a"), call("Write", "file_path", "b"), call("WebFetch", "url", "https://c.example/"))
		tr.confined = &declared
		text := tr.draft(suggest.Policy, audit.Filter{}).Text
		file, err := policy.ParseFile("suggested.yaml", []byte(text))
		require.NoError(t, err, text)
		own := tr.place.Home + "/skills/notes"
		reached := func(file *policy.File, id string) (granted []string) {
			c, err := policy.Confine(policy.Call{}, tr.compile(file, policy.Skill{ID: id, Dir: own, Declaration: &declared}))
			require.NoError(t, err)
			for _, path := range []string{own + "/run.sh", tr.place.Home + "/notes/x", tr.place.Workspace + "/.git/HEAD", tr.place.Workspace + "/sub/x", tr.place.Workspace + "/out/x"} {
				for _, kind := range []action.Kind{action.Read, action.Write} {
					if reach, _ := c.File(policy.Use{Kind: kind, Path: path}); reach == policy.Granted {
						granted = append(granted, kind.String()+" "+path)
					}
				}
			}
			for _, host := range []string{"a.example", "b.example", "d.example"} {
				if url, _ := hosts.Parse("https://" + host); c.Host(url) == nil {
					granted = append(granted, host)
				}
			}
			return granted
		}
		assert.Equal(t, reached(&policy.File{}, "notes"), reached(file, "notes"), text)
		assert.Equal(t, []string{"fs.read " + own + "/run.sh"}, reached(file, "another"), text)
	}
}

func TestWhatHasNoNarrowRuleIsLeftOut(t *testing.T) {
	for _, c := range []policy.Call{
		bash(`"$program"`), {Tool: "Bash"}, bash(`'*' x`), call("bash", "command", `"$program"`), call("*", "a", "b"), call("group:fs", "a", "b"),
		call("Skill", "skill", "*"), call("ls", "path", "/"), call("Read", "file_path", "a, b"), call("Read", "file_path", "a`)\n- Bash"),
		call("Read", "file_path", "a\x1b[2J"), call("Read", "file_path", "a), Bash("),
	} {
		for _, form := range forms {
			s := observe(t, policy.Audit, c).draft(form, audit.Filter{})
			assert.Empty(t, s.Text, "%v", c)
			assert.NotEmpty(t, s.LeftOut, "%v", c)
		}
	}
}

func TestBlockedCallsAndStrictModeLeaveNothing(t *testing.T) {
	none := suggest.Suggestion{Form: suggest.Policy, LeftOut: []string{}}
	assert.Equal(t, none, observe(t, policy.Audit, bash("make && cat ~/.ssh/id_rsa"), call("Read", "file_path", ".env")).draft(suggest.Policy, audit.Filter{}))
	assert.Equal(t, none, observe(t, policy.Strict, bash("make")).draft(suggest.Policy, audit.Filter{}))
}

func TestNeedlessGrantsAndArgumentsAreDropped(t *testing.T) {
	tr := observe(t, policy.Audit, bash("cd sub; git log"), bash("git log -3; mysql -psecret"), bash("mkdir out"), call("Write", "file_path", "out/a"))
	assert.Equal(t, "## Allowed Tools\n\n- `Write(./out)`\n- `Bash(git log *)`\n- `Bash(mkdir *)`\n- `Bash(mysql *)`\n",
		tr.draft(suggest.Declaration, audit.Filter{SkillID: "notes"}).Text)
	assert.Empty(t, tr.draft(suggest.Declaration, audit.Filter{SkillID: "other"}).Text)
	assert.Empty(t, tr.draft(suggest.Declaration, audit.Filter{Since: time.Now().Add(time.Hour)}).Text)
	assert.Contains(t, observe(t, policy.Audit, bash("echo hi")).draft(suggest.Declaration, audit.Filter{}).Text, "Bash(echo *)")
}
