package all_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/effect"
)

func FuzzAMessage(f *testing.F) {
	for _, h := range all.Hosts {
		for _, tool := range h.Tools {
			call := hosts.Call{Tool: strings.Fields(tool.Names)[0], Params: map[string]any{"command": "ls", "path": "a", "prompt": "@a https://a.example"}}
			message, err := json.Marshal(h.Send("s", "/work", call))
			require.NoError(f, err)
			f.Add(message)
		}
	}
	f.Add([]byte(`{"hook_event_name":"UserPromptSubmit","timestamp":1,"cwd":"/work","prompt":"/a $b","submitted_prompt":"/a"}`))
	f.Add([]byte(`{"hook_event_name":"PreToolUse","cursor_version":"1"}`))
	f.Add([]byte(`{"hook_event_name":"PreToolUse","hookEventName":"PreToolUse"}`))
	f.Add([]byte(`{"event":"prompt","sender":"owner","prompt":"Read each skill's SKILL.md before acting:\n- a (SKILL.md: a)"}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, owner := range all.Hosts {
			h, event, err := all.Read(owner, message)
			for _, other := range all.Hosts {
				if event.SenderIsSure && other.Sent != nil {
					assert.False(t, other.Sent(hosts.FieldsOf(message)), "%s would pass for %s", other.Name, h.Name)
				}
			}
			if err != nil || event.Kind != hosts.ToolCall {
				continue
			}
			assert.NotEmpty(t, event.Calls, "%s would judge nothing", h.Name)
			var stdout strings.Builder
			status := h.Reply(&event, hosts.Answer{Message: "no"}, &stdout, io.Discard)
			answer, ok := h.Receive(status, []byte(stdout.String()), "no")
			assert.True(t, ok && answer.Effect == effect.Deny, "%s would not take a denial", h.Name)
		}
	})
}

// records are the hosts' files that say where further skills lie, from the user's home.
var records = []string{".claude/plugins/installed_plugins.json", ".claude/plugins/known_marketplaces.json", ".claude/transcript.jsonl",
	".copilot/settings.json", ".gemini/projects.json", ".gemini/extensions/a/.gemini-extension-install.json"}

func writeRecords(t *testing.T, text string) (home string) {
	home = t.TempDir()
	for _, name := range records {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	return home
}

func FuzzAHostsRecords(f *testing.F) {
	f.Add(`{"plugins":{"a@m":[{"installPath":"/"}]},"m":{"source":{"source":"directory","path":"/m"}}}`)
	f.Add(`{"skillDirectories":["/a"],"type":"link","source":"/b","projects":{"/work":"w*"}}`)
	f.Add(`{"isMeta":true,"message":{"content":[{"text":"Base directory for this skill: /a"}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		home := writeRecords(t, text)
		var found []string
		for _, h := range all.Hosts {
			for _, root := range h.SkillRoots {
				root, inHome := strings.CutPrefix(root, "~/")
				if inHome && h.LinkedRoots != nil {
					found = append(found, h.LinkedRoots(filepath.Join(home, root))...)
				}
				if inHome && h.InstalledPlugins != nil {
					plugins, _ := h.InstalledPlugins(filepath.Join(home, root))
					for _, plugin := range plugins {
						found = append(found, plugin.Dir)
					}
				}
			}
			if h.LoadedFrom != nil {
				found = append(found, h.LoadedFrom(filepath.Join(home, ".claude/transcript.jsonl"), "a"))
			}
			if h.Files.Name != nil {
				assert.Regexp(t, `^[\w-]*$`, h.Files.Name("/work", home))
			}
		}
		for _, dir := range found {
			assert.True(t, dir == "" || filepath.IsAbs(dir), "%q would depend on the hook's own folder", dir)
		}
	})
}

func TestCopilotsSkillFoldersAreFoundInSettingsThatAPersonHasEdited(t *testing.T) {
	t.Setenv("COPILOT_SKILLS_DIRS", "")
	dir := t.TempDir()
	listed := `"skillDirectories": [` + strconv.Quote(dir) + `]`
	for _, text := range []string{"{" + listed + "}", "\uFEFF{\r\n" + listed + ",\r\n}", "{ /* caf\xe9 */" + listed + "} // mine", `{"skillDirectories": ["/old"], ` + listed + "}"} {
		root := filepath.Join(writeRecords(t, text), ".copilot", "installed-plugins")
		assert.Equal(t, []string{dir}, all.Find("copilot").LinkedRoots(root), text)
	}
}
