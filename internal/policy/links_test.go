package policy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestAProtectedLinkProtectsItsTarget(t *testing.T) {
	w := newWorld(t,
		"../home/.claude/settings.json -> ../dotfiles/claude.json", "../home/dotfiles/claude.json",
		"../home/.ssh/config -> @home/dotfiles/ssh", "../home/dotfiles/ssh -> real/ssh", "../home/dotfiles/real/ssh",
		"../home/.codex -> dotfiles/codex", "../home/dotfiles/codex/notes.md",
		"../home/.claude/skills/a -> @home/src/a", "../home/src/a/run.sh -> ../lib/run.sh",
		"../home/.config/fish/conf.d/a.fish -> @home/dotfiles/a.fish",
		"../home/.openclaw/agents/main -> @home/agent", "../guard/keys/publisher.json -> @home/vault/key",
		".claude/settings.json -> ../conf/claude.json", ".git/hooks/pre-commit -> ../../scripts/check",
		".git/modules/lib/hooks/post-merge -> @work/scripts/merge", "api/.env.local -> ../conf/api", "web/.mcp.json -> ../conf/mcp")
	private := []string{"~/dotfiles/claude.json", "~/dotfiles/real/ssh", "~/dotfiles/codex/hooks.json", "~/agent/agent/openclaw-agent.sqlite-wal", "~/vault/key", "conf/claude.json", "conf/api"}
	runLater := []string{"~/src/a/SKILL.md", "~/src/lib/run.sh", "~/dotfiles/a.fish", "~/dotfiles/codex/skills/a/SKILL.md", "scripts/check", "scripts/merge", "conf/mcp"}
	g := w.under("", "")
	for _, file := range private {
		g.answers(policy.PolicyDenied, "Read "+file, "Write "+file, "Bash cat "+file, "Bash mv "+file+" x")
	}
	for _, file := range runLater {
		g.allows("Read "+file).answers(policy.PolicyDenied, "Write "+file, "Bash echo x >> "+file)
	}
	g.answers(policy.PolicyDenied, "Bash rm ~/dotfiles/ssh", "Bash ln -sf x ~/dotfiles/ssh", "Bash mv ~/dotfiles ~/old", "Bash rm -r conf", "Bash cp -r ~/vault x")
	g.allows("Write ~/dotfiles/vimrc", "Write ~/dotfiles/codex/notes.md", "Write scripts/build", "Read conf/other", "Write ~/agent/notes")

	call := g.call("Write ~/dotfiles/claude.json")
	assert.Contains(t, g.Decide(&call).Message(), w.expand(`the link "@home/.claude/settings.json" leads there`))
	w.under("", `exceptions: ["~/.ssh", "~/.claude", scripts/check]`).
		allows("Read ~/dotfiles/real/ssh", "Write ~/src/a/SKILL.md", "Write scripts/check").denies("Write ~/dotfiles/claude.json")
}

func TestAFolderOfDotfilesCanBeListedAndSearched(t *testing.T) {
	w := newWorld(t, "../home/.ssh/config -> @work/ssh", "../home/.claude/settings.json -> @work/claude.json")
	require.NoError(t, os.WriteFile(w.expand("@work/ssh"), []byte("Host private\n"), 0o600))
	w.under("", "").allows(`Glob {"pattern": "**/*.md"}`, "Bash find . -name '*.md'", "Bash grep -r TODO .", `Grep {"pattern": "TODO"}`).
		answers(policy.PolicyDenied, "Bash grep -r Host .", `Grep {"pattern": "Host"}`, "Bash find . -type f -exec cat {} +", "Bash find . -type f | xargs cat", "Bash tar cf /tmp/a.tar .", "Bash find . -delete")
}

func TestALinkInPlaceOfAProtectedPathIsAlwaysFollowed(t *testing.T) {
	w := newWorld(t, "../home/.aws -> /dev/shm/clawguard-test-keys", "../home/.netrc -> /dev/null", "../home/.kube -> @work")
	w.under("", "").allows("Write /dev/null").answers(policy.PolicyDenied, "Read /dev/shm/clawguard-test-keys/credentials", "Read config")
}

func TestSomeLinksProtectNothing(t *testing.T) {
	w := newWorld(t, "../home/.ssh/known_hosts -> /dev/null", "../home/.aws/python -> /usr/bin/env", "../home/.ssh/up -> ..", "../home/.ssh/loop -> loop",
		"../home/.claude/skills/mine -> @work", ".env.example -> docs/sample", ".env -> .env.local", ".claude/skills -> ../.agents/skills", ".agents/skills/a/SKILL.md")
	w.under("", "").allows("Write /dev/null", "Read /usr/bin/env", "Read ~/notes", "Write SKILL.md", "Read docs/sample", "Bash grep -r x .")
}

func TestALinkAnywhereOnAProtectedPath(t *testing.T) {
	files := []string{".claude/settings.json", ".gemini/settings.json", ".codex/config.toml", ".ssh/keys/work/id", ".config/gh/hosts.yml",
		".claude/skills/a/scripts/run.sh", ".openclaw-dev/agents/a/agent/auth-profiles.json", ".config/systemd/user/a.service"}
	random := rand.New(rand.NewPCG(15, 3))
	for range 60 {
		names := strings.Split(files[random.IntN(len(files))], "/")
		cut := 1 + random.IntN(len(names))
		target := "@home/" + []string{"dotfiles/a", "x/[odd] {name}*", "~$a"}[random.IntN(3)]
		file := path.Join(target, path.Join(names[cut:]...))
		w := newWorld(t, "../home/"+path.Join(names[:cut]...)+" -> "+target, "../home/"+strings.TrimPrefix(file, "@home/"))
		w.under("", "").answers(policy.PolicyDenied, fmt.Sprintf(`Write {"path": %q}`, file)).allows(fmt.Sprintf(`Write {"path": %q}`, target+"2"))
	}
}
