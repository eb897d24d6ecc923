package model

import (
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
)

// API names a model behind an OpenAI-compatible base URL.
type API struct {
	// URL is what comes before /chat/completions.
	URL string
	// Key, unless empty, is sent as the bearer token.
	Key string
	// Model may be empty if the API lists only one.
	Model string
}

// Endpoint returns a reviewer that asks any OpenAI-compatible API. Its answers carry no proof.
func Endpoint(ctx context.Context, api API) (*Reviewer, error) {
	return api.reviewer(ctx, "endpoint", http.Header{}, map[int]string{
		http.StatusUnauthorized: "set CLAWGUARD_MODEL_KEY to a key of this endpoint",
		http.StatusNotFound:     "check the model's name, and that the URL is the API's base, which often ends in /v1",
	})
}

// Router returns a reviewer that asks 0G's router, always in its private mode.
// Signatures are checked against the market, unless that is nil.
func Router(ctx context.Context, api API, market *Market) (*Reviewer, error) {
	r, err := api.reviewer(ctx, "router", http.Header{"X-0g-Provider-Trust-Mode": {"private"}}, map[int]string{
		http.StatusUnauthorized:       "set ZG_COMPUTE_API_KEY to a key of this network's router",
		http.StatusPaymentRequired:    "deposit to the router's balance, which is apart from the wallet's",
		http.StatusServiceUnavailable: "only a provider that runs the model in an enclave is accepted; try later, or another model",
	})
	if err != nil {
		return nil, err
	}
	r.prove = market.proveRouted
	return r, nil
}

func (api API) reviewer(ctx context.Context, route string, header http.Header, advice map[int]string) (*Reviewer, error) {
	s, err := newServer(api.URL, false)
	if err != nil {
		return nil, fmt.Errorf("the URL of the model's %s: %w", route, err)
	}
	s.key, s.header, s.advice = api.Key, header, advice
	if api.Model == "" {
		if api.Model, err = s.onlyModel(ctx); err != nil {
			return nil, fmt.Errorf("name a model with --model=NAME or CLAWGUARD_MODEL: %w", err)
		}
	}
	return &Reviewer{model: api.Model, route: route + " " + s.origin(), server: s}, nil
}

func (s *server) onlyModel(ctx context.Context) (string, error) {
	r, err := s.exchange(ctx, s.base.JoinPath("models"), nil)
	if err != nil {
		return "", err
	}
	var list struct{ Data []struct{ ID string } }
	if json.Unmarshal(r.body, &list) != nil || len(list.Data) == 0 {
		return "", fmt.Errorf("%s lists none", s.origin())
	}
	var names []string
	for _, entry := range list.Data {
		names = append(names, s.quote(entry.ID))
	}
	if len(names) > 1 {
		return "", fmt.Errorf("%s has %s", s.origin(), some(names))
	}
	return names[0], nil
}

// Direct returns a reviewer that asks a sealed service of the market, on the
// key's account with it. It sends no transaction.
func Direct(ctx context.Context, market *Market, want Choice, key *ecdsa.PrivateKey) (*Reviewer, error) {
	user := crypto.PubkeyToAddress(key.PublicKey)
	offer, funds, err := market.choose(ctx, want, user)
	if err != nil {
		return nil, err
	}
	open, err := market.connect(ctx, offer)
	if err != nil {
		return nil, err
	}
	paid := *open
	paid.token = func() (string, error) {
		return newSession(user, offer.Provider, funds.Generation, time.Now()).token(key)
	}
	advice := fmt.Sprintf("a provider wants about 1 0G in reserve in the account of %s, and may take 2 minutes to notice funds", user)
	paid.advice = map[int]string{http.StatusBadRequest: advice, http.StatusUnauthorized: advice, http.StatusPaymentRequired: advice, http.StatusForbidden: advice}
	return &Reviewer{model: open.quote(offer.Model), route: "direct " + offer.Provider.Hex(), server: &paid,
		prove: func(ctx context.Context, r *reply) proof { return offer.prove(ctx, open, r) }}, nil
}
