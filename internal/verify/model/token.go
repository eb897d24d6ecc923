package model

import (
	"crypto/ecdsa"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

const (
	tokenPrefix = "app-sk-"
	// tokenLife is short, as a token is not tied to one request.
	tokenLife = 10 * time.Minute
	// ephemeralToken is the id of a token that takes none of the account's key slots.
	ephemeralToken = 255
	// recoveryBase is what Ethereum adds to the last byte of a signature.
	recoveryBase = 27
)

// session is what a provider's bearer token says. Times are in milliseconds.
type session struct {
	Address    string   `json:"address"`
	Provider   string   `json:"provider"`
	Timestamp  int64    `json:"timestamp"`
	ExpiresAt  int64    `json:"expiresAt"`
	Nonce      string   `json:"nonce"`
	Generation *big.Int `json:"generation"`
	TokenID    int      `json:"tokenId"`
}

func newSession(user, provider common.Address, generation *big.Int, now time.Time) session {
	return session{user.Hex(), provider.Hex(), now.UnixMilli(), now.Add(tokenLife).UnixMilli(), rand.Text(), generation, ephemeralToken}
}

// token is the prefix, then in base64 the session's JSON, "|", and the EIP-191
// signature of that JSON's Keccak hash.
func (s session) token(key *ecdsa.PrivateKey) (string, error) {
	message, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	signature, err := crypto.Sign(accounts.TextHash(crypto.Keccak256(message)), key)
	if err != nil {
		return "", err
	}
	signature[crypto.RecoveryIDOffset] += recoveryBase
	return tokenPrefix + base64.StdEncoding.EncodeToString(fmt.Appendf(message, "|%#x", signature)), nil
}
