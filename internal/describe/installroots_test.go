package describe_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
)

func TestASkillIsInstalledInTheFewestFoldersThatCoverItsHosts(t *testing.T) {
	top := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(top, "moved"))
	place := policy.Place{Workspace: filepath.Join(top, "work"), Home: filepath.Join(top, "home")}
	for _, c := range []struct {
		hosts   string
		forUser bool
		want    string
	}{
		{"", false, ""},
		{"openclaw", false, "work/skills"},
		{"codex openclaw", false, "work/.agents/skills"},
		{"claude-code codex gemini openclaw", false, "work/.agents/skills work/.claude/skills"},
		{"claude-code gemini", true, "moved/skills home/.agents/skills"},
	} {
		var setUp []*hosts.Host
		var want []string
		for name := range strings.FieldsSeq(c.hosts) {
			setUp = append(setUp, all.Find(name))
		}
		for dir := range strings.FieldsSeq(c.want) {
			want = append(want, filepath.Join(top, dir))
		}
		assert.Equal(t, want, describe.InstallRoots(setUp, place, c.forUser), c.hosts)
	}
}
