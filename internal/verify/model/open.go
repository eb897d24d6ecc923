package model

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
)

// Request is a user's choice of a model, and of the way to it. By default that is the network's router.
type Request struct {
	Model string
	// URL, if set, is that of an OpenAI-compatible API. Provider, if set, is an address or "auto".
	URL, Provider *string
}

// Compute gives the chain that lists 0G Compute's providers, and the key whose account pays them.
type Compute interface {
	Chains() (*network.Chains, error)
	PublisherKey(ctx context.Context) (*ecdsa.PrivateKey, error)
}

// Open returns the reviewer that a request asks for.
func Open(ctx context.Context, settings *config.Settings, compute Compute, r Request) (*Reviewer, error) {
	keys, network := settings.Model, settings.Network
	name := cmp.Or(r.Model, keys.Name)
	if r.URL != nil {
		return Endpoint(ctx, API{URL: *r.URL, Key: keys.EndpointKey, Model: name})
	}
	var market *Market
	if network.ComputeInference != "" {
		chains, err := compute.Chains()
		if err != nil {
			return nil, err
		}
		market = &Market{Chain: chains.Main, Contract: common.HexToAddress(network.ComputeInference)}
	}
	if r.Provider == nil {
		switch {
		case network.ComputeRouter == "":
			return nil, fmt.Errorf("network %s has no model to ask; give --model-url URL, or use --network galileo or mainnet for 0G Compute", network.Name)
		case keys.RouterKey == "":
			return nil, fmt.Errorf("the router of network %s needs an API key; set ZG_COMPUTE_API_KEY", network.Name)
		}
		return Router(ctx, API{URL: network.ComputeRouter, Key: keys.RouterKey, Model: name}, market)
	}
	want := Choice{Model: name}
	if *r.Provider != "auto" {
		want.Provider = common.HexToAddress(*r.Provider)
		if !common.IsHexAddress(*r.Provider) || want.Provider == (common.Address{}) {
			return nil, errors.New("--provider takes a provider's address (0x and 40 hex digits), or auto")
		}
	}
	if market == nil {
		return nil, fmt.Errorf("network %s has no inference contract to list providers; use --network galileo or mainnet, or give --model-url URL", network.Name)
	}
	key, err := compute.PublisherKey(ctx)
	if err != nil {
		return nil, fmt.Errorf("--provider needs the key of an account with the provider: %w", err)
	}
	return Direct(ctx, market, want, key)
}
