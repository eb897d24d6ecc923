package hook

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/snapshot"
)

func TestACuratedSkillsCodeIsConfinedWithNoQuestion(t *testing.T) {
	standInForNeeds(t)
	_, admin, laptop := curators(t)
	var run string
	for _, c := range []*chat{admin, laptop} {
		c.skill("tool", "", "Prose.")
		run = c.script("tool", weatherHost)
	}
	laptop.sh(run).asks("weather.example")
	admin.curate(admin.skillDir("tool"), weatherHost)
	laptop.looksAtHub()
	ticket := laptop.ticketOf(laptop.sh(run).runs())
	assert.Equal(t, "tool.team", ticket.Skills[0].Name)
	assert.Equal(t, []string{"Project", weatherHost}, ticket.Skills[0].Declaration.AllowedTools[1:])

	running, _, err := ticket.Grant(laptop.settings().Home, nil, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	_, err = running.Renew(t.Context())
	require.NoError(t, err)
	admin.revokeFiles(admin.skillDir("tool"))
	laptop.looksAtHub()
	_, err = running.Renew(t.Context())
	assert.ErrorIs(t, err, snapshot.ErrRevoked, "the sandbox stops code that is running")
}
