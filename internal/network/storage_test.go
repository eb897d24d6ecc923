package network

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/storage"
)

var errFull = errors.New("the bucket is full")

// bucket is a back end with a check of its own, and no price.
type bucket struct{ storage.Folder }

func (bucket) Check(context.Context) error { return errFull }

func TestANewBackendIsOneLine(t *testing.T) {
	store, before := bucket{storage.Folder(t.TempDir())}, backends
	t.Cleanup(func() { backends = before })
	backends = slices.Concat([]Backend{
		{selected: func(n config.Network) bool { return n.Name == "team" }, open: func(context.Context, *Conn, *payer) (storage.Store, error) { return store, nil }},
	}, before)
	conn, data := New(&config.Settings{Home: config.Home(t.TempDir()), Network: config.Network{Name: "team"}}), []byte("a file")

	fee, err := conn.PlanUpload(t.Context(), common.Address{}, data)
	require.NoError(t, err)
	assert.Nil(t, fee)
	sent, err := conn.Upload(t.Context(), nil, data)
	require.NoError(t, err)
	assert.Empty(t, sent)
	assert.FileExists(t, store.Path(storage.RefOf(data)))
	got, err := storage.Fetch(t.Context(), conn.Storage(), storage.RefOf(data))
	require.NoError(t, err)
	assert.Equal(t, data, got)
	_, err = conn.CheckStorage(t.Context())
	assert.ErrorIs(t, err, errFull)
}
