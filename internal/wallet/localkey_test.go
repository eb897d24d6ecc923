package wallet_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/wallet"
)

func TestParseKey(t *testing.T) {
	digits := strings.Repeat("c0ffee12", 8)
	want, err := crypto.HexToECDSA(digits)
	require.NoError(t, err)
	for _, text := range []string{digits, "0x" + digits, strings.ToUpper("0x" + digits), " \t0x" + digits + "\r\n"} {
		key, err := wallet.ParseKey(text)
		require.NoError(t, err)
		require.True(t, want.Equal(key))
	}
	for _, text := range []string{"", "0x", digits[1:], digits + "00", digits[1:] + "~", strings.Repeat("0", 64), strings.Repeat("f", 64)} {
		_, err := wallet.ParseKey(text)
		require.ErrorContains(t, err, "private key")
		require.NotRegexp(t, "c0f|fff|~", err.Error())
	}
}

func TestLoadOrCreateKeyKeepsItsKeyPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	made, err := wallet.LoadOrCreateKey(t.Context(), path)
	require.NoError(t, err)
	loaded, err := wallet.LoadOrCreateKey(t.Context(), path)
	require.NoError(t, err)
	require.True(t, made.Equal(loaded))

	info, err := os.Stat(path)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		require.EqualValues(t, 0o600, info.Mode().Perm())
	}
}

func TestLoadOrCreateKeyNeverReplacesAFile(t *testing.T) {
	for content, want := range map[string]string{
		"": "is damaged",
		`{"format":1,"data":{"privateKey":"0xc0ffee"}}`: "is damaged",
		`{"format":2}`: durable.ErrNewerFormat.Error(),
	} {
		path := filepath.Join(t.TempDir(), "key")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := wallet.LoadOrCreateKey(t.Context(), path)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, path)
		require.NotContains(t, err.Error(), "c0ffee")
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, content, string(kept))
	}
}
