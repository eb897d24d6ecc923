package cli

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/wallet"
)

func (a *app) key() *cobra.Command {
	cmd := group("key", "Make, import and show the key that signs on real networks",
		&cobra.Command{
			Use:   "new",
			Short: "Make a key, and keep it encrypted in the home",
			Long: `Make a key, and keep it in the home as an encrypted keystore file. The passphrase
is asked for, or taken from CLAWGUARD_PASSPHRASE. A key is never overwritten:
to change it, move keys/publisher.json away.`,
			Example: "  clawguard key new\n  clawguard key new --audit",
			Args:    arguments(0, 0),
			RunE: a.addKey(func(context.Context, wallet.Wallet, []string) (*ecdsa.PrivateKey, error) {
				return crypto.GenerateKey()
			}),
		},
		&cobra.Command{
			Use:   "import [FILE]",
			Short: "Keep a key that you already have",
			Long: `Read a key as 64 hex digits or as a keystore file, from FILE, a hidden prompt or
standard input, and keep it as "key new" does. The key itself is never an
argument, where other processes and the shell's history would see it.`,
			Example: "  clawguard key import\n  clawguard key import ~/.foundry/keystores/publisher",
			Args:    arguments(0, 1),
			RunE:    a.addKey(a.readKey),
		},
		&cobra.Command{
			Use:     "show",
			Short:   "Print the key's address, and where the key comes from",
			Example: "  clawguard key show\n  clawguard key show --audit --json",
			Args:    arguments(0, 0),
			RunE: a.onWallet(func(ctx context.Context, keys wallet.Wallet, _ []string) error {
				address, err := keys.Address(ctx)
				if err == nil {
					a.showKey(address, keys.Source())
				}
				return err
			}),
		})
	cmd.PersistentFlags().Bool("audit", false, "the key that anchors the audit log, which has no passphrase")
	return cmd
}

// onWallet makes a command's function from one that uses the key that --audit selects.
func (a *app) onWallet(run func(ctx context.Context, keys wallet.Wallet, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(a.options)
		if err != nil {
			return err
		}
		keys := wallet.Publisher(settings)
		if cmd.Flag("audit").Value.String() == "true" {
			keys = wallet.Audit(settings)
		}
		if settings.Network.IsLocal() {
			a.notef("note: network local signs with keys of its own; this one is for all other networks")
		}
		return run(cmd.Context(), keys, args)
	}
}

// addKey makes a command that saves the key that obtain returns.
func (a *app) addKey(obtain func(context.Context, wallet.Wallet, []string) (*ecdsa.PrivateKey, error)) func(*cobra.Command, []string) error {
	return a.onWallet(func(ctx context.Context, keys wallet.Wallet, args []string) error {
		if err := keys.Vacant(); err != nil {
			return err
		}
		key, err := obtain(ctx, keys, args)
		if err != nil {
			return err
		}
		if err := keys.Save(ctx, key, a.newPassphrase(ctx)); err != nil {
			return err
		}
		a.showKey(crypto.PubkeyToAddress(key.PublicKey), keys.File)
		a.notef("Back up that file, and its passphrase if it has one: nothing can recover either.")
		if keys.Source() != keys.File {
			a.notef("note: %s is set, and is used instead until you unset it", keys.Variable)
		}
		return nil
	})
}

// readKey never repeats its argument, which may be a key that was pasted there.
func (a *app) readKey(ctx context.Context, keys wallet.Wallet, args []string) (key *ecdsa.PrivateKey, err error) {
	ask := a.hiddenPrompt(ctx, "Passphrase of the keystore file: ")
	switch {
	case len(args) == 1 && args[0] != "-":
		if _, err := wallet.ParseKey(args[0]); err == nil {
			return nil, errors.New("a key is never taken from an argument; remove it from your shell's history, and run `clawguard key import` alone")
		}
		var file *os.File
		if file, err = os.Open(args[0]); err == nil {
			defer file.Close()
			key, err = keys.Import(file, ask)
		}
	case isTerminal(os.Stdin):
		var typed []byte
		if typed, err = a.readHidden(ctx, "Private key (64 hex digits): "); err == nil {
			key, err = keys.Import(bytes.NewReader(typed), ask)
		}
	default:
		key, err = keys.Import(os.Stdin, ask)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, fmt.Errorf("reading the key to import: %w", err)
	}
	return key, nil
}

func (a *app) showKey(address common.Address, source string) {
	if a.json {
		a.object(map[string]any{"address": address, "source": source})
		return
	}
	a.linef("%s", address)
	a.field("from", source)
}
