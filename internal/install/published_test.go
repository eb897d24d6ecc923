package install_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/registry"
)

func TestTheListSaysWhatAResolveWouldEnforce(t *testing.T) {
	const held, wider, narrower = "## Allowed Tools\n- a.read\n- b.read\n", "## Allowed Tools\n- a.read\n- b.read\n- c.read\n", "## Allowed Tools\n- a.read\n"
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	for i, c := range []struct {
		next      string
		installed bool
		inForce   uint32
	}{{wider, false, 1}, {narrower, false, 2}, {wider, true, 1}, {narrower, true, 1}} {
		id, home := fmt.Sprint("skill", i), net.NewHome(t, "")
		ref := devnet.Ref(t, author.MustPublish(t, id, held).Name)
		listed := func() *install.Item {
			items, err := install.Published(t.Context(), home.Client, id)
			require.NoError(t, err)
			require.Len(t, items, 1)
			return items[0]
		}
		assert.Nil(t, listed().InForce, "the home has not used it")
		require.NoError(t, home.Refresh(t.Context(), ref))
		if c.installed {
			_, err := install.Add(t.Context(), home.Client, id, agreeing(t.TempDir()))
			require.NoError(t, err)
		}
		next := author.MustPublish(t, id, c.next)

		item := listed()
		pin, err := home.Snapshots.Pin(item.Deployment, item.Name)
		require.NoError(t, err)
		assert.EqualValues(t, 1, pin.Version, "a list moves no pin")
		resolved, err := home.Resolve(t.Context(), ref)
		require.NoError(t, err)
		assert.Equal(t, &install.InForce{Version: c.inForce, Status: registry.StatusActive}, item.InForce, id)
		assert.Equal(t, resolved.Listing().Version, item.InForce.Version, id)
		assert.Equal(t, resolved.Listing().Waiting, item.Waiting, id)

		author.MustPublish(t, id, wider+"- d.read\n")
		_, err = install.Update(t.Context(), home.Client, item.Name, install.UpdateOptions{Only: next.ManifestHash})
		require.ErrorIs(t, err, install.ErrNotAsShown)
	}
}
