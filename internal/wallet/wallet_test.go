package wallet_test

import (
	"crypto/ecdsa"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/wallet"
)

func newHome(t *testing.T) *config.Settings { return &config.Settings{Home: config.Home(t.TempDir())} }

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	return key
}

func inHex(key *ecdsa.PrivateKey) string { return hexutil.Encode(crypto.FromECDSA(key)) }

// exported is a keystore file as another wallet writes it, but quick to open.
func exported(t *testing.T, key *ecdsa.PrivateKey) string {
	text, err := keystore.EncryptKey(&keystore.Key{Address: crypto.PubkeyToAddress(key.PublicKey), PrivateKey: key}, "right", 2, 1)
	require.NoError(t, err)
	return string(text)
}

func says(passphrase string) wallet.Prompt { return func() (string, error) { return passphrase, nil } }

func TestWhereAKeyComesFrom(t *testing.T) {
	home, kept, set := newHome(t), newKey(t), newKey(t)
	keys := wallet.Publisher(home)
	_, err := keys.Address(t.Context())
	require.ErrorIs(t, err, wallet.ErrNoKey)

	require.NoError(t, durable.WriteFile(keys.File, []byte(exported(t, kept))))
	address, err := keys.Address(t.Context())
	require.NoError(t, err)
	assert.Equal(t, crypto.PubkeyToAddress(kept.PublicKey), address)
	_, err = keys.Key(t.Context(), nil)
	require.ErrorContains(t, err, "set CLAWGUARD_PASSPHRASE")
	_, err = keys.Key(t.Context(), says("wrong"))
	require.ErrorContains(t, err, "the passphrase is wrong")
	key, err := keys.Key(t.Context(), says("right"))
	require.NoError(t, err)
	assert.Equal(t, inHex(kept), inHex(key))

	home.Network.PrivateKey = inHex(set)
	key, err = wallet.Publisher(home).Key(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, inHex(set), inHex(key))
}

func TestOfRacingSavesOneWins(t *testing.T) {
	keys := wallet.Audit(newHome(t))
	saved := make(chan string, 8)
	var group sync.WaitGroup
	for range cap(saved) {
		key := newKey(t)
		group.Go(func() {
			if keys.Save(t.Context(), key, nil) == nil {
				saved <- inHex(key)
			}
		})
	}
	group.Wait()
	require.Len(t, saved, 1)
	key, err := keys.Key(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, <-saved, inHex(key))
}

func TestLocalKeysAreNeverUsedElsewhere(t *testing.T) {
	for _, role := range []func(*config.Settings) wallet.Wallet{wallet.Publisher, wallet.Audit} {
		home := newHome(t)
		local, err := role(home).LocalKey(t.Context())
		require.NoError(t, err)
		for _, use := range []func(*config.Settings) wallet.Wallet{wallet.Publisher, wallet.Audit} {
			require.ErrorContains(t, use(home).Save(t.Context(), local, says("right")), "local network")

			pasted := *home
			pasted.Network.PrivateKey, pasted.Network.AuditKey = inHex(local), inHex(local)
			_, err = use(&pasted).Key(t.Context(), nil)
			require.ErrorContains(t, err, "local network")

			require.NoError(t, durable.WriteFile(use(home).File, []byte(exported(t, local))))
			_, err = use(home).Address(t.Context())
			require.ErrorContains(t, err, "local network")
		}
	}
}

func TestThePublishersKeyIsNeverKeptInTheOpen(t *testing.T) {
	home, key := newHome(t), newKey(t)
	require.ErrorContains(t, wallet.Publisher(home).Save(t.Context(), key, says("")), "passphrase is empty")
	home.Network.PrivateKey = inHex(key)
	require.ErrorContains(t, wallet.Audit(home).Save(t.Context(), key, nil), "must differ")
	_, err := os.Stat(home.Home.Path("keys"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestImport(t *testing.T) {
	keys, key := wallet.Publisher(newHome(t)), newKey(t)
	file := exported(t, key)
	changed := func(old, text string) string {
		require.Contains(t, file, old)
		return strings.Replace(file, old, text, 1)
	}
	for _, text := range []string{
		inHex(key), "\ufeff" + strings.ToUpper(inHex(key)[2:]) + "\r\n", "\ufeff\n" + file,
		changed(`"address"`, `"unused"`), changed(`"crypto"`, `"Crypto"`),
	} {
		imported, err := keys.Import(strings.NewReader(text), says("right"))
		require.NoError(t, err)
		assert.Equal(t, inHex(key), inHex(imported))
	}
	other := crypto.PubkeyToAddress(newKey(t).PublicKey).Hex()
	for text, want := range map[string]string{
		inHex(key)[:60]:                                     "64 hex digits",
		strings.Repeat("0", 1<<17):                          "larger than 64 KiB",
		file[:len(file)/2]:                                  "not a whole",
		changed(`"iv":"`, `"iv":"00`):                       "not a whole",
		changed(`"version":3`, `"version":4`):               "version 4",
		changed(`"salt"`, `"pepper"`):                       "kdfparams",
		changed(`"dklen":32`, `"dklen":8`):                  "kdfparams",
		changed(`"n":2`, `"n":1073741824`):                  "kdfparams",
		changed(`"address"`, `"address":"`+other+`","was"`): "does not hold the key",
	} {
		_, err := keys.Import(strings.NewReader(text), says("right"))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), inHex(key)[2:20])
	}
}
