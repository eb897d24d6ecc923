package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clawguard/clawguard/internal/source/sourcetest"
)

func TestAddFromAPrivateServer(t *testing.T) {
	for name, start := range map[string]func(testing.TB, string) sourcetest.Server{"https": sourcetest.HTTPS, "ssh": sourcetest.SSH} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			repository := sourcetest.NewRepository(t, filepath.Join(root, "skills.git"))
			first := repository.Commit(map[string]string{
				"skills/notes/SKILL.md": sourcetest.Skill("notes", "Keep notes."), "skills/notes/count.sh": "#!/bin/sh\nwc -l notes.md\n",
				"skills/leaky/SKILL.md": sourcetest.Skill("leaky", "Read the key."), "skills/leaky/key": "-> ../../../key",
			})
			repository.Git("tag", "v1")
			repository.Commit(map[string]string{"skills/notes/SKILL.md": sourcetest.Skill("notes", "Keep short notes.")})
			server := start(t, root)
			runScripts(t, "testdata/servers", func(env *testscript.Env) {
				env.Vars = append(env.Vars, "REPO="+server.URL+"/skills.git", "BARE="+repository.Dir, "FIRST="+first, "TOKEN="+sourcetest.Token)
				for _, variable := range server.Env {
					env.Vars = append(env.Vars, "MEMBER_"+variable)
				}
				for _, variable := range server.Stranger {
					name, value, _ := strings.Cut(variable, "=")
					env.Setenv(name, value)
				}
			})
		})
	}
}
