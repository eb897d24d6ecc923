package session_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/session"
)

func FuzzASessionsFile(f *testing.F) {
	f.Add([]byte(`{"format":1,"skills":[{"id":"a"}],"spent":{"a":1},"asked":[{"key":"k","byCode":{"code":"7K2F"}}],"answered":[{"event":"e"}]}`))
	f.Add([]byte(`{"format":1,"check":"0"}`))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, text []byte) {
		files := session.Files{Home: config.Home(t.TempDir())}
		require.NoError(t, os.Mkdir(files.Home.Path("sessions"), 0o700))
		require.NoError(t, os.WriteFile(files.Path("h", "s"), text, 0o600))
		before, unread := files.Read("h", "s")
		err := files.Update(t.Context(), "h", "s", func(s *session.Session) {
			s.Allow("7K2F")
			s.Recall("e", "hook", true)
			s.Keep("hook", session.Answered{Event: "e"})
			s.Inherit(before)
		})
		if unread != nil {
			assert.Error(t, err, "a damaged session must not start again with no skill")
			return
		}
		require.NoError(t, err)
		after, err := files.Read("h", "s")
		require.NoError(t, err)
		assert.Equal(t, len(before.Skills) > 0, len(after.Skills) > 0)
	})
}
