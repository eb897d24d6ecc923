package wallet

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/internal/durable"
)

// localKeyFormat is the version of the file of a key on the local network, which is
// {"format": 1, "data": {"privateKey": "0x" and 64 hex digits}}.
const localKeyFormat = 1

type localKeyFile struct {
	PrivateKey string `json:"privateKey"`
}

// ParseKey reads a private key from 64 hex digits, with or without 0x and
// surrounding space. Its errors repeat no part of the text.
func ParseKey(text string) (*ecdsa.PrivateKey, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x")
	if len(digits) != 64 {
		return nil, fmt.Errorf("a private key is 64 hex digits, but this one has %d characters", len(digits))
	}
	key, err := crypto.HexToECDSA(digits)
	if err != nil {
		return nil, errors.New("the private key has a character that is not a hex digit, or is out of secp256k1's range")
	}
	return key, nil
}

// LoadOrCreateKey returns the key in the file, first making one if there is no
// file. Processes that race get the same key, and a damaged file is never
// replaced. The key is not encrypted, and only its owner can read the file.
func LoadOrCreateKey(ctx context.Context, path string) (*ecdsa.PrivateKey, error) {
	if key, err := LoadKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	unlock, err := durable.Lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if key, err := LoadKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	return createKey(path)
}

// LoadKey returns the key that [LoadOrCreateKey] has put in the file.
func LoadKey(path string) (key *ecdsa.PrivateKey, err error) {
	var file localKeyFile
	if err = durable.ReadJSON(path, localKeyFormat, &file); err == nil {
		if key, err = ParseKey(file.PrivateKey); err != nil {
			err = durable.Damaged(path, err)
		}
	}
	return key, durable.IfDamaged(err, "restore it from a backup, or move its folder away to start an empty local network")
}

func createKey(path string) (*ecdsa.PrivateKey, error) {
	key, err := crypto.GenerateKey()
	if err != nil {
		return nil, err
	}
	if err := durable.WriteJSON(path, localKeyFormat, localKeyFile{hexutil.Encode(crypto.FromECDSA(key))}); err != nil {
		return nil, err
	}
	return key, nil
}
