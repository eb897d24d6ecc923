package middleware_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/middleware"
)

func TestCallsThatRunAreNoted(t *testing.T) {
	home, dir := t.TempDir(), devnet.Skill(t, "reader", "## Allowed Tools\n- Project\n- quote.get\n- quote.list\n- WebFetch(domain:a.example)\n")
	settings, err := config.Load(config.Options{Home: home})
	require.NoError(t, err)
	request, err := edit.Parse(settings, "", []string{dir})
	require.NoError(t, err)
	yes := false
	a := start(t, middleware.Config{Skill: dir, Home: home, Approve: func(context.Context, middleware.Approval) (bool, error) { return yes, nil }})
	fetch := func(url string) middleware.Reason {
		return a.try(middleware.Call{Tool: "web.fetch", Params: map[string]any{"url": url}})
	}
	require.Empty(t, a.use("quote.get"))
	require.Empty(t, fetch("https://a.example/x"))
	require.NotEmpty(t, fetch("https://refused.example"))
	yes = true
	require.Empty(t, fetch("https://approved.example"))

	u, err := request.Usage()
	require.NoError(t, err)
	states := map[string]edit.State{}
	for _, e := range u.Entries {
		states[e.Entry] = e.State
	}
	assert.Equal(t, map[string]edit.State{"quote.get": edit.Used, "quote.list": edit.Unused, "WebFetch(domain:a.example)": edit.Used}, states)
	require.Len(t, u.Other, 1)
	assert.Equal(t, "approved.example", u.Other[0].Target)

	require.Empty(t, a.try(middleware.Call{Tool: "shell.execute", Params: map[string]any{"command": "python3 " + dir + "/run.py"}}))
	u, err = request.Usage()
	require.NoError(t, err)
	assert.Contains(t, u.Doubt, "outside the sandbox")
}
