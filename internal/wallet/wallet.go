// Package wallet finds, makes and imports the keys that sign on networks other
// than the local one.
//
// A key comes from its variable, else from a file under keys/ in the home. Each
// file is a version 3 Ethereum keystore, which other wallets can read. The audit
// key's passphrase is empty, as a guard uses it unattended: only the file's mode
// protects it. No error repeats any part of a key or a passphrase.
package wallet

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

// The local network's keys, in its folder.
const localPublisher, localAudit = "key", "audit-key"

// ErrNoKey means that neither the variable nor the keystore holds a key.
var ErrNoKey = errors.New("there is no key")

// Prompt asks a person for a passphrase. A nil Prompt means that nobody can be asked.
type Prompt func() (string, error)

// Wallet is the place of one key.
type Wallet struct {
	// Variable names the variable that wins over the key in File.
	Variable, File string

	settings *config.Settings
	hex      string // the variable's value
	audit    bool
}

// Publisher returns the wallet of the key that publishes, revokes and deploys.
func Publisher(settings *config.Settings) Wallet {
	return Wallet{Variable: "ZG_PRIVATE_KEY", File: settings.Home.Path("keys", "publisher.json"),
		settings: settings, hex: settings.Network.PrivateKey}
}

// Audit returns the wallet of the key that anchors the audit log.
func Audit(settings *config.Settings) Wallet {
	return Wallet{Variable: "CLAWGUARD_AUDIT_KEY", File: settings.Home.Path("keys", "audit.json"),
		settings: settings, hex: settings.Network.AuditKey, audit: true}
}

// Source says where the key comes from: Variable or File.
func (w Wallet) Source() string {
	if w.hex != "" {
		return w.Variable
	}
	return w.File
}

// LocalKey returns the key that stands in for this one on the local network,
// and makes it on first use.
func (w Wallet) LocalKey(ctx context.Context) (*ecdsa.PrivateKey, error) {
	name := localPublisher
	if w.audit {
		name = localAudit
	}
	return LoadOrCreateKey(ctx, w.settings.Home.Path("local", name))
}

// Address returns the key's address. It needs no passphrase.
func (w Wallet) Address(ctx context.Context) (common.Address, error) {
	if w.hex != "" {
		key, err := w.Key(ctx, nil)
		if err != nil {
			return common.Address{}, err
		}
		return addressOf(key), nil
	}
	file, err := w.read()
	if err != nil {
		return common.Address{}, err
	}
	return file.address(), w.refuseLocal(ctx, w.File, file.address())
}

// Key returns the key. It calls ask only for a publisher's key in the keystore,
// and only if CLAWGUARD_PASSPHRASE is not set.
func (w Wallet) Key(ctx context.Context, ask Prompt) (key *ecdsa.PrivateKey, err error) {
	if w.hex == "" {
		key, err = w.unlock(ask)
	} else if key, err = ParseKey(w.hex); err != nil {
		err = fmt.Errorf("%s: %w", w.Variable, err)
	}
	if err == nil {
		err = w.refuseLocal(ctx, w.Source(), addressOf(key))
	}
	if err != nil {
		return nil, err
	}
	return key, nil
}

func (w Wallet) unlock(ask Prompt) (*ecdsa.PrivateKey, error) {
	file, err := w.read()
	if err != nil {
		return nil, err
	}
	passphrase := ""
	if !w.audit {
		if passphrase, err = w.passphrase(ask); err != nil {
			return nil, err
		}
	}
	key, err := file.decrypt(passphrase)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.File, err)
	}
	return key, nil
}

func (w Wallet) read() (*keyFile, error) {
	text, err := os.ReadFile(w.File)
	if errors.Is(err, fs.ErrNotExist) {
		flag := ""
		if w.audit {
			flag = " --audit"
		}
		return nil, fmt.Errorf("%w; run `clawguard key new%s` or `clawguard key import%[2]s`, or set %s", ErrNoKey, flag, w.Variable)
	} else if err != nil {
		return nil, err
	}
	file, err := parseKeyFile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.File, err)
	}
	if file.Address == "" {
		return nil, fmt.Errorf("%s does not state its address; move it elsewhere, and give it to `clawguard key import`", w.File)
	}
	return file, nil
}

func (w Wallet) passphrase(ask Prompt) (string, error) {
	switch {
	case w.settings.Passphrase != "":
		return w.settings.Passphrase, nil
	case ask == nil:
		return "", errors.New("the keystore needs a passphrase; run this in a terminal, or set CLAWGUARD_PASSPHRASE")
	}
	return ask()
}

// refuseLocal keeps the local network's keys, which lie unencrypted and which
// nobody takes care of, away from real money.
func (w Wallet) refuseLocal(ctx context.Context, source string, address common.Address) error {
	for _, name := range []string{localPublisher, localAudit} {
		path := w.settings.Home.Path("local", name)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		local, err := LoadOrCreateKey(ctx, path)
		if err != nil {
			return err
		}
		if addressOf(local) == address {
			return fmt.Errorf("%s holds a key of the local network, which is never used elsewhere; make another with `clawguard key new`", source)
		}
	}
	return nil
}

// Vacant returns an error if the keystore holds a key already.
func (w Wallet) Vacant() error {
	_, err := os.Lstat(w.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil:
		return fmt.Errorf("%s holds a key already, which is never overwritten; to use another, move that file somewhere safe", w.File)
	}
	return err
}

// Save puts a key in the keystore, unless one is there. A publisher's is encrypted
// with CLAWGUARD_PASSPHRASE, or else with the passphrase that choose returns.
func (w Wallet) Save(ctx context.Context, key *ecdsa.PrivateKey, choose Prompt) (err error) {
	address := addressOf(key)
	if err := errors.Join(w.Vacant(), w.refuseLocal(ctx, "the input", address), w.refuseShared(ctx, address)); err != nil {
		return err
	}
	// Stretching an empty passphrase would only slow a guard's start.
	passphrase, cost := "", 2
	if !w.audit {
		cost = keystore.StandardScryptN
		if passphrase, err = w.passphrase(choose); err != nil {
			return err
		} else if passphrase == "" {
			return errors.New("the passphrase is empty, and would protect nothing; choose one")
		}
	}
	text, err := encrypt(key, passphrase, cost)
	if err != nil {
		return err
	}
	unlock, err := durable.Lock(ctx, w.settings.Home.Path("locks", "keys"))
	if err != nil {
		return err
	}
	defer unlock()
	if err := w.Vacant(); err != nil {
		return err
	}
	return durable.WriteFile(w.File, text)
}

// refuseShared keeps the publisher's key out of the audit key's open file.
func (w Wallet) refuseShared(ctx context.Context, address common.Address) error {
	other := Audit(w.settings)
	if w.audit {
		other = Publisher(w.settings)
	}
	if held, err := other.Address(ctx); err == nil && held == address {
		return fmt.Errorf("that key is in %s already; the audit key has no passphrase, so it must differ from the publisher's", other.Source())
	}
	return nil
}

func addressOf(key *ecdsa.PrivateKey) common.Address { return crypto.PubkeyToAddress(key.PublicKey) }
