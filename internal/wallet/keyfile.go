package wallet

import (
	"bytes"
	"crypto/aes"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/limits"
)

const (
	// MaxImportSize is the size in bytes of the largest input that [Wallet.Import] reads.
	MaxImportSize = 64 << 10

	keyFileVersion = 3
	// maxScryptWork bounds n·r·p. It is four times go-ethereum's, and takes 1 GiB.
	maxScryptWork = 1 << 23
	// maxRounds bounds PBKDF2, at ten times what wallets use.
	maxRounds = 10_000_000
)

// keyFile is a keystore file, with the fields that go-ethereum uses unchecked.
type keyFile struct {
	Version int    `json:"version"`
	Address string `json:"address"`
	Crypto  keystore.CryptoJSON
}

func parseKeyFile(text []byte) (*keyFile, error) {
	var file keyFile
	err := json.Unmarshal(text, &file)
	if file.Version > keyFileVersion {
		return nil, fmt.Errorf("it is a version %d keystore, and this ClawGuard reads version %d; upgrade it", file.Version, keyFileVersion)
	}
	if err != nil || file.Version != keyFileVersion || len(file.Crypto.CipherParams.IV) != 2*aes.BlockSize || file.Address != "" && !common.IsHexAddress(file.Address) {
		return nil, errors.New("it is not a whole version 3 keystore file; export the key again, or restore the file from a copy")
	}
	if !file.derivable() {
		return nil, errors.New("its kdfparams are incomplete, or ask for more than 1 GiB or ten million rounds; export the key again")
	}
	return &file, nil
}

// derivable reports whether the key derivation is fully stated, and affordable.
func (f *keyFile) derivable() bool {
	params := f.Crypto.KDFParams
	isText := func(name string) bool { _, ok := params[name].(string); return ok }
	number := func(name string) float64 { n, _ := params[name].(float64); return n }
	if !isText("salt") || number("dklen") < 32 || number("dklen") > 64 {
		return false
	}
	if f.Crypto.KDF == "pbkdf2" {
		return isText("prf") && number("c") >= 1 && number("c") <= maxRounds
	}
	n, r, p := number("n"), number("r"), number("p")
	return min(n, r, p) >= 1 && n*r*p <= maxScryptWork
}

func (f *keyFile) address() common.Address { return common.HexToAddress(f.Address) }

func (f *keyFile) decrypt(passphrase string) (*ecdsa.PrivateKey, error) {
	plain, err := keystore.DecryptDataV3(f.Crypto, passphrase)
	if errors.Is(err, keystore.ErrDecrypt) {
		return nil, errors.New("the passphrase is wrong; try again, or correct CLAWGUARD_PASSPHRASE if it is set")
	} else if err != nil {
		return nil, fmt.Errorf("it cannot be decrypted: %w", err)
	}
	key, err := crypto.ToECDSA(plain)
	if err != nil || f.Address != "" && addressOf(key) != f.address() {
		return nil, errors.New("it does not hold the key of the address that it states; restore it from a copy")
	}
	return key, nil
}

func encrypt(key *ecdsa.PrivateKey, passphrase string, cost int) ([]byte, error) {
	return keystore.EncryptKey(&keystore.Key{Id: uuid.New(), Address: addressOf(key), PrivateKey: key}, passphrase, cost, keystore.StandardScryptP)
}

// Import reads a key for [Wallet.Save]: 64 hex digits, or a keystore file, which
// it opens with CLAWGUARD_PASSPHRASE or else with what ask returns.
func (w Wallet) Import(input io.Reader, ask Prompt) (*ecdsa.PrivateKey, error) {
	text, err := limits.ReadAll(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), MaxImportSize)
	if err != nil {
		return nil, fmt.Errorf("reading a key or a keystore file: %w", err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return ParseKey(string(text))
	}
	file, err := parseKeyFile(text)
	if err != nil {
		return nil, err
	}
	passphrase, err := w.passphrase(ask)
	if err != nil {
		return nil, err
	}
	return file.decrypt(passphrase)
}
