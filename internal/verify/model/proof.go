package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// proof is what a provider's signature shows about one reply.
type proof struct {
	signerVerified, contentBound bool
	// refuted means that the reply is not from whom it should be.
	refuted bool
	// lack says what was not shown.
	lack string
}

func unchecked(why any) proof { return proof{lack: fmt.Sprint("no signature was checked: ", why)} }

// proveRouted finds the provider that the router says it used. m may be nil.
func (m *Market) proveRouted(ctx context.Context, r *reply) proof {
	if m == nil {
		return unchecked("the network has no inference contract (ZG_COMPUTE_INFERENCE)")
	}
	var routed struct {
		Trace struct{ Provider common.Address } `json:"x_0g_trace"`
	}
	if json.Unmarshal(r.body, &routed) != nil || routed.Trace.Provider == (common.Address{}) {
		return unchecked("the router named no provider")
	}
	offer, err := m.service(ctx, routed.Trace.Provider)
	if err != nil {
		return unchecked(err)
	}
	if err := offer.sealed(); err != nil {
		return proof{refuted: true, lack: "the router left its private mode: " + err.Error()}
	}
	provider, err := m.connect(ctx, offer)
	if err != nil {
		return unchecked(err)
	}
	return offer.prove(ctx, provider, r)
}

// prove fetches the signature of a reply, and checks it.
func (s *service) prove(ctx context.Context, provider *server, r *reply) proof {
	var completion struct{ ID string }
	_ = json.Unmarshal(r.body, &completion) // the header may do
	key := cmp.Or(r.header.Get("ZG-Res-Key"), completion.ID)
	if key == "" {
		return unchecked("the answer has no id")
	}
	target := provider.base.JoinPath("signature", url.PathEscape(key))
	target.RawQuery = url.Values{"model": {s.Model}}.Encode()
	// A signature may be stored just after the answer is sent.
	fetched, err := provider.exchange(ctx, target, nil, http.StatusBadRequest, http.StatusNotFound)
	if err != nil {
		return unchecked(err)
	}
	return check(fetched.body, s.signer(), r)
}

// check holds a signature document against the expected signer, and the reply.
func check(document []byte, signer common.Address, r *reply) proof {
	var signed struct{ Text, Signature string }
	err := json.Unmarshal(document, &signed)
	signature := common.FromHex(signed.Signature)
	if err == nil && len(signature) == crypto.SignatureLength {
		signature[crypto.RecoveryIDOffset] %= recoveryBase
		if key, err := crypto.SigToPub(accounts.TextHash([]byte(signed.Text)), signature); err == nil && crypto.PubkeyToAddress(*key) == signer {
			if signed.Text != fmt.Sprintf("%x:%x", sha256.Sum256(r.request), sha256.Sum256(r.body)) {
				return proof{signerVerified: true, lack: "the right signer signed, but not the bytes that were sent and received"}
			}
			return proof{signerVerified: true, contentBound: true}
		}
	}
	return proof{refuted: true, lack: fmt.Sprintf("the signature is not by %s, the signer on chain, so the answer was set aside", signer)}
}
