package all_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/all"
)

func TestTheDocsSayWhatEachHostEnforces(t *testing.T) {
	table := "| Host | `HOST` | Asks | Confines | Named skills | Subagents | Hook missing | Hook crashes | Hook hangs | Tested |\n|---|---|---|---|---|---|---|---|---|---|\n"
	word := map[bool]string{true: "yes", false: "no"}
	for _, h := range all.Hosts {
		for field, value := range reflect.ValueOf(h.Enforces).Fields() {
			assert.False(t, value.IsZero(), "%s has no Enforces.%s", h.Name, field.Name)
		}
		a := h.Abilities()
		table += fmt.Sprintf("| %s | `%s` | %s | %s | %s | %s | %s | %s | %s | %s |\n",
			h.Title, h.Name, word[a.Asks], word[a.Confines], a.NamedSkills, a.Subagents, a.HookMissing, a.HookCrashes, a.HookHangs, a.Tested)
	}
	docs, err := os.ReadFile("../../../docs/hosts.md")
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(docs), table+"\n"), "docs/hosts.md must hold this table:\n%s", table)
}
