package durable

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoCutOrFlippedBitChangesAValue(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "pin.json"), map[string]any{"seen": 3.0, "held": true, "name": "a <b>"}
	require.NoError(t, WriteJSON(path, 1, want))
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	read := func(text []byte) error {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		var got map[string]any
		err := ReadJSON(path, 1, &got)
		if err == nil {
			require.Equal(t, want, got, "%s", text)
		} else {
			require.True(t, errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewerFormat), err)
			require.ErrorContains(t, err, path)
		}
		return err
	}
	for at := range len(sound) - 1 {
		require.Error(t, read(sound[:at]))
		for bit := range 8 {
			flipped := bytes.Clone(sound)
			flipped[at] ^= 1 << bit
			_ = read(flipped)
		}
	}
	assert.NoError(t, read(bytes.ReplaceAll(sound, []byte("\n"), []byte("\r\n"))))
	assert.NoError(t, read([]byte(`{"format":1,"data":{"seen":3,"held":true,"name":"a <b>"}}`)))
	assert.ErrorIs(t, read([]byte(`{"format":2,"data":7,"check":1}`)), ErrNewerFormat)
}
