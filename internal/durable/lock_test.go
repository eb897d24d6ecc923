package durable

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryWayToLockTakesTheSameLock(t *testing.T) {
	for name, lock := range map[string]func(string) (func(), error){
		"TryLock":      TryLock,
		"Lock":         func(path string) (func(), error) { return Lock(t.Context(), path) },
		"LockPromptly": LockPromptly,
	} {
		path := filepath.Join(t.TempDir(), "new", "lock")
		unlock, err := lock(path)
		require.NoError(t, err, name)
		second, err := TryLock(path)
		require.NoError(t, err, name)
		require.Nil(t, second, name)

		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		_, err = Lock(ctx, path)
		require.ErrorIs(t, err, context.Canceled, name)

		go unlock()
		unlock, err = LockPromptly(path)
		require.NoError(t, err, name)
		unlock()
	}
}
