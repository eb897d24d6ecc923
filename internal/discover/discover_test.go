package discover_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
)

const plain = "---\nname: x\n---\nWork.\n"

// machine is a folder with a user's home, and a project in that.
type machine struct {
	t    *testing.T
	home string
}

// newMachine writes files in the home. HOME in one stands for that folder, and "-> TARGET" makes a link.
func newMachine(t *testing.T, files map[string]string) machine {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	require.NoError(t, os.Mkdir(filepath.Join(home, "project"), 0o700))
	for name, content := range files {
		file := filepath.Join(home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, file))
		} else {
			require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(content, "HOME", filepath.ToSlash(home))), 0o600))
		}
	}
	return machine{t, home}
}

func (m machine) search() *discover.Found {
	return discover.Search(policy.Place{Workspace: filepath.Join(m.home, "project"), Home: m.home})
}

// lines gives each item as its folder, and what describe says of it.
func (m machine) lines(items []*discover.Item, describe func(*discover.Item) any) (lines []string) {
	for _, item := range items {
		lines = append(lines, strings.ReplaceAll(fmt.Sprint(item.Dir, " ", describe(item)), m.home+"/", ""))
	}
	return lines
}

func TestEachRealFolderIsFoundOnceWithItsHosts(t *testing.T) {
	m := newMachine(t, map[string]string{
		"project/.agents/skills/pdf/SKILL.md":          plain,
		"project/.agents/skills/pdf/examples/SKILL.md": plain,
		"project/.claude/skills/pdf":                   "-> ../../.agents/skills/pdf",
		"project/.claude/skills/loop":                  "-> .",
		"project/.claude/skills/gone":                  "-> nowhere",
		"project/web/.claude/skills/css/skill.md":      plain,
		"project/docs/notes/SKILL.md":                  plain,
		".codex/skills/.system/own/SKILL.md":           plain,
		".gemini/skills/group/deep/SKILL.md":           "\x00",
		".openclaw/workspace/skills/mail/SKILL.md":     plain,
	})
	found := m.search()
	// Further hosts may read the same folders.
	ofFour := func(item *discover.Item) []string {
		return slices.DeleteFunc(slices.Clone(item.Hosts), func(host string) bool {
			return !slices.Contains([]string{"claude-code", "codex", "gemini", "openclaw"}, host)
		})
	}
	assert.Equal(t, []string{
		".codex/skills/.system/own [codex] true",
		".gemini/skills/group/deep [gemini] false",
		".openclaw/workspace/skills/mail [openclaw] false",
		"project/.agents/skills/pdf [claude-code codex gemini openclaw] false",
		"project/web/.claude/skills/css [claude-code] false",
	}, m.lines(found.Items, func(item *discover.Item) any { return fmt.Sprint(ofFour(item), item.Bundled) }))

	under := func(dir string) []string {
		return m.lines(found.Under(filepath.Join(m.home, dir)), func(item *discover.Item) any { return len(ofFour(item)) })
	}
	assert.Equal(t, []string{"project/.agents/skills/pdf 4"}, under("project/.claude/skills/pdf"))
	assert.Equal(t, []string{"project/docs/notes 0"}, under("project/docs"))
	assert.Empty(t, under("missing"))
}

func TestOriginsComeFromTheInstallersRecords(t *testing.T) {
	const skill, projectLock = "project/.agents/skills/my-pdf/SKILL.md", "project/skills-lock.json"
	locked := func(fields string) string { return `{"version":1,"skills":{"bad":7,"My PDF":{` + fields + `}}}` }
	gitHub := manifest.Origin{Source: "https://github.com/acme/skills", Path: "skills/pdf", Ref: "v1"}
	const fromGitHub = `"source":"acme/skills","sourceType":"github","skillPath":"skills/pdf/SKILL.md","ref":"v1"`
	for name, c := range map[string]struct {
		file, content string
		want          manifest.Origin
	}{
		"npx skills":       {projectLock, locked(fromGitHub), gitHub},
		"saved on Windows": {projectLock, "\ufeff" + strings.ReplaceAll(locked(fromGitHub), ",", ",\r\n\t"), gitHub},
		"a commit":         {projectLock, locked(fromGitHub + `,"commit":"abc"`), gitHub},
		"credentials":      {projectLock, locked(`"sourceUrl":"https://me:token@git.example/a.git?key=token#token"`), manifest.Origin{Source: "https://git.example/a.git"}},
		"SSH":              {projectLock, locked(`"sourceUrl":"ssh://git:token@git.example/a.git"`), manifest.Origin{Source: "ssh://git@git.example/a.git"}},
		"SSH, in short":    {projectLock, locked(`"source":"git@git.example:a/b.git"`), manifest.Origin{Source: "git@git.example:a/b.git"}},
		"a site":           {projectLock, locked(`"sourceType":"well-known","sourceUrl":"https://a.example/.well-known/agent-skills/pdf/SKILL.md"`), manifest.Origin{Source: "https://a.example"}},
		"a folder":         {projectLock, locked(`"source":"../mine","sourceType":"local"`), manifest.Origin{Source: "folder ../mine"}},
		"an odd transport": {projectLock, locked(`"source":"ext::sh -c id"`), manifest.Origin{}},
		"odd fields":       {projectLock, locked(`"source":"a/b","skillPath":"../x","ref":"--upload-pack=x"`), manifest.Origin{Source: "https://github.com/a/b"}},
		"hidden text":      {projectLock, locked(`"source":"\u001b[2J","sourceType":"local"`), manifest.Origin{}},
		"a merge conflict": {projectLock, "{\n<<<<<<< HEAD\n", manifest.Origin{}},
		"the user's lock":  {".agents/.skill-lock.json", locked(fromGitHub), manifest.Origin{}},
		"gh skill":         {skill, "---\r\nmetadata:\r\n    github-path: skills/pdf\r\n    github-ref: refs/tags/v1\r\n    github-repo: https://github.com/acme/skills\r\n---\r\n", gitHub},
		"APM": {"project/apm.lock.yaml", "dependencies:\n- repo_url: acme/skills\n  resolved_ref: v1\n  resolved_commit: abc\n  virtual_path: skills/pdf\n" +
			"  deployed_files: [.agents/skills/my-pdf/SKILL.md]\n", gitHub},
		"ClawHub's lock": {"project/.clawhub/lock.json", `{"skills":{"my-pdf":{"ownerHandle":"ann"}}}`, manifest.Origin{Source: "ClawHub @ann/my-pdf"}},
		"ClawHub's mark": {"project/.agents/skills/my-pdf/.clawhub/origin.json", `{"slug":"pdf"}`, manifest.Origin{Source: "ClawHub pdf"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{skill: plain}
			files[c.file] = c.content
			found := newMachine(t, files).search()
			items := found.Items
			assert.Equal(t, name == "a merge conflict", found.Damaged() != nil)
			require.Len(t, items, 1)
			assert.Equal(t, c.want, items[0].Origin)
			assert.Equal(t, items[0].Dir, items[0].Lineage, "no record decides what a skill is adopted as")
		})
	}

	items := newMachine(t, map[string]string{".claude/skills/my-pdf/SKILL.md": plain, ".agents/.skill-lock.json": locked(fromGitHub)}).search().Items
	require.Len(t, items, 1)
	assert.Equal(t, gitHub, items[0].Origin)
}

func TestAPluginAndItsSkillsAreItems(t *testing.T) {
	const root = ".claude/plugins/"
	files := map[string]string{
		root + "installed_plugins.json": `{"version":2,"plugins":{"kit@shop":[{"installPath":"HOME/.claude/plugins/cache/shop/kit/2"}],
			"own@desk":[{"installPath":"HOME/.claude/plugins/cache/desk/own/1"}]}}`,
		root + "known_marketplaces.json": `{"shop":{"source":{"source":"git","url":"https://token@git.example/shop.git"}},
			"desk":{"source":{"source":"directory","path":"HOME/desk"}}}`,
		root + "cache/shop/kit/1/skills/lint/SKILL.md":       plain,
		root + "cache/shop/kit/2/skills/lint/SKILL.md":       plain,
		root + "cache/shop/removed/1/.orphaned_at":           "1",
		root + "cache/desk/own/1/hooks/hooks.json":           "{}",
		root + "marketplaces/shop/offer/skills/ad/SKILL.md":  plain,
		"desk/.claude-plugin/marketplace.json":               `{"plugins":[{"name":"own","source":"./own"},{"name":"offer","source":"./offer"}]}`,
		"desk/own/hooks/hooks.json":                          "{}",
		"desk/offer/skills/ad/SKILL.md":                      plain,
		".gemini/extensions/maps/gemini-extension.json":      `{"name":"atlas"}`,
		".gemini/extensions/maps/skills/directions/SKILL.md": plain,
	}
	m := newMachine(t, files)
	assert.Equal(t, []string{
		root + "cache/desk/own/1 plugin own@desk||own|" + root + "cache/desk/own|desk",
		root + "cache/shop/kit/2 plugin kit@shop||kit|" + root + "cache/shop/kit|https://git.example/shop.git",
		root + "cache/shop/kit/2/skills/lint plugin kit@shop|skills/lint||" + root + "cache/shop/kit/skills/lint|https://git.example/shop.git",
		".gemini/extensions/maps plugin atlas||atlas|.gemini/extensions/maps|",
		".gemini/extensions/maps/skills/directions plugin atlas|skills/directions||.gemini/extensions/maps/skills/directions|",
		"desk/own plugin own@desk||own|desk/own|desk",
	}, m.lines(m.search().Items, func(i *discover.Item) any {
		return strings.Join([]string{i.Origin.Source, i.Origin.Path, i.Origin.Plugin, i.Lineage, i.Upstream}, "|")
	}))
	assert.Len(t, m.search().Under(filepath.Join(m.home, root, "cache/shop/kit/2")), 2)

	files[root+"installed_plugins.json"] = `{"plugins":`
	assert.Len(t, newMachine(t, files).search().Items, 8, "without the record, either version of kit may be the one that loads")
}
