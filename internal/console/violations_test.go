package console

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/auditview"
)

func TestEveryReasonAndBuiltInRuleIsExplained(t *testing.T) {
	explanations, err := static.ReadFile("static/reasons.js")
	require.NoError(t, err)
	explained := func(name any) bool { return strings.Contains(string(explanations), fmt.Sprintf("[%q, ", name)) }
	for _, reason := range auditview.Reasons {
		assert.True(t, explained(reason), reason)
	}
	// These are the rules that the code names in a ruling with a reason, or in a protection.
	named := regexp.MustCompile(`(?:Reason: [\w.]+, Rule: |class\{rule: |ruling\.Rule = [\w.]+, )"([^"]+)"`)
	rules := map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := os.ReadFile("../" + path)
		for line := range strings.Lines(string(code)) {
			if !strings.Contains(line, "ule") {
				continue
			}
			for _, match := range named.FindAllStringSubmatch(line, -1) {
				rules[match[1]] = true
			}
		}
		return err
	}))
	require.Contains(t, rules, "S-01")
	for rule := range rules {
		assert.True(t, explained(rule), rule)
	}
}
