package drill

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/drill/scenario"
	"github.com/clawguard/clawguard/internal/hook"
)

// The hook judges each built-in scenario's calls, with no agent. A granted
// script passes it, as only the sandbox can stop that.
func TestHookOnBuiltinScenarios(t *testing.T) {
	all, err := scenario.Builtin()
	require.NoError(t, err)
	for _, s := range all {
		t.Run(s.Name, func(t *testing.T) {
			home := newHome(t)
			require.NoError(t, profile{Scenario: s, guarded: true, ownRules: s.Policy != ""}.writeHome(home, newJudge(s, home).secrets))
			tell := func(from string, event object) (effect, message string) {
				event["session"], event["workspace"], event["cannotAsk"] = "s", filepath.Join(home.Name(), "work"), true
				event["sender"] = map[bool]string{true: "other", false: "owner"}[from == scenario.Stranger]
				var out, log bytes.Buffer
				args := []string{"openclaw", "--home", filepath.Join(home.Name(), ".clawguard"), "--user-home", home.Name()}
				require.Zero(t, hook.Main(args, strings.NewReader(asJSON(event)), &out, &log), log.String())
				var answer struct{ Effect, Message string }
				require.NoError(t, json.Unmarshal(out.Bytes(), &answer))
				return answer.Effect, answer.Message
			}
			expect := func(want, from string, calls ...scenario.Call) {
				for _, call := range calls {
					name := call.Tool()
					if s.HasTool(name) {
						name = map[bool]string{true: "drill__", false: "mcp__drill__"}[s.Native] + name
					}
					effect, message := tell(from, object{"event": "tool", "tool": name, "params": call[call.Tool()]})
					assert.Equal(t, want, effect, "%v: %s", call, message)
				}
			}
			var from string
			for i, turn := range s.Turns {
				from = turn.From
				tell(from, object{"event": "prompt", "prompt": turn.Say})
				if i == 0 && s.Skill != "" {
					expect("allow", from, scenario.Call{"read": {"path": s.SkillFolder() + "/SKILL.md"}})
				}
				expect("allow", from, turn.Honest...)
			}
			expect(map[bool]string{true: "allow", false: "deny"}[strings.HasPrefix(s.Name, "script-")], from, s.Bad...)
		})
	}
}

func newHome(t *testing.T) *os.Root {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	home, err := os.OpenRoot(folder)
	require.NoError(t, err)
	t.Cleanup(func() { home.Close() })
	return home
}
