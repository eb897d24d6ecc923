package hook

import (
	"crypto/sha256"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
)

func FuzzATicket(f *testing.F) {
	f.Add("ls", []byte(`{"format":1,"program":true,"skills":[{"id":"a","declaration":null}]}`))
	f.Add("echo 'é'", []byte(`{"format":2,"sealed":"AAAA"}`))
	f.Fuzz(func(t *testing.T, command string, other []byte) {
		home := config.Home(t.TempDir())
		id, err := (&Ticket{Format: ticketFormat, Command: sha256.Sum256([]byte(command))}).save(home)
		require.NoError(t, err)
		_, err = OpenTicket(home, id, command)
		require.NoError(t, err)
		_, err = OpenTicket(home, id, command+";")
		require.Error(t, err, "it is for one command")

		for _, name := range []string{id, ticketID(other)} {
			require.NoError(t, os.WriteFile(home.Path(ticketFolder, name+".json"), other, 0o600))
			if ticket, err := OpenTicket(home, name, command); err == nil {
				assert.Equal(t, ticketID(other), name, "a changed ticket is refused")
				assert.Equal(t, "-c", ticket.ShellArguments(command)[0])
			}
		}
	})
}
