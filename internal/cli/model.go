package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/verify/model"
)

// defaultModel is the value of a bare --model.
const defaultModel = "default"

// modelFlags ask for a model's second opinion. Any of the three turns it on.
type modelFlags struct {
	cmd           *cobra.Command
	name          string
	url, provider string
	// next is the index of the first argument after a bare --model, or -1.
	next int
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.cmd, f.next = cmd, -1
	flags := cmd.Flags()
	flags.Func("model", "send the skill's text to a model for a second opinion; --model=`NAME` chooses it (default $CLAWGUARD_MODEL)", func(name string) error {
		if f.name, f.next = name, -1; name == defaultModel {
			f.name, f.next = "", flags.NArg()
		}
		return nil
	})
	flags.Lookup("model").NoOptDefVal = defaultModel
	flags.StringVar(&f.url, "model-url", "", "ask the OpenAI-compatible API at this `URL`, not the network's router")
	flags.StringVar(&f.provider, "provider", "", "ask the 0G Compute provider with this `address` directly; auto picks one that you have funded")
	cmd.MarkFlagsMutuallyExclusive("model-url", "provider")
}

// open returns the reviewer that the flags ask for, or nil if they ask for none.
func (f *modelFlags) open(ctx context.Context, s connection) (*model.Reviewer, error) {
	flags := f.cmd.Flags()
	if !flags.Changed("model") && !flags.Changed("model-url") && !flags.Changed("provider") {
		return nil, nil
	}
	if word := flags.Arg(f.next); word != "" && flags.NArg() > 1 {
		if info, err := os.Stat(word); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%q after --model could be a model or a skill; write --model=%s for a model, or put --model last", word, word)
		}
	}
	keys, network := s.settings.Model, s.settings.Network
	name := cmp.Or(f.name, keys.Name)
	if flags.Changed("model-url") {
		return model.Endpoint(ctx, model.API{URL: f.url, Key: keys.EndpointKey, Model: name})
	}
	var market *model.Market
	if network.ComputeInference != "" {
		client, err := s.ComputeChain()
		if err != nil {
			return nil, err
		}
		market = &model.Market{Chain: client, Contract: common.HexToAddress(network.ComputeInference)}
	}
	switch {
	case flags.Changed("provider"):
		return f.direct(ctx, s, market, name)
	case network.ComputeRouter == "":
		return nil, fmt.Errorf("network %s has no model to ask; give --model-url URL, or use --network galileo or mainnet for 0G Compute", s.network)
	case keys.RouterKey == "":
		return nil, fmt.Errorf("the router of network %s needs an API key; set ZG_COMPUTE_API_KEY", s.network)
	}
	return model.Router(ctx, model.API{URL: network.ComputeRouter, Key: keys.RouterKey, Model: name}, market)
}

func (f *modelFlags) direct(ctx context.Context, s connection, market *model.Market, name string) (*model.Reviewer, error) {
	want := model.Choice{Model: name}
	if f.provider != "auto" {
		if want.Provider = common.HexToAddress(f.provider); !common.IsHexAddress(f.provider) || want.Provider == (common.Address{}) {
			return nil, errors.New("--provider takes a provider's address (0x and 40 hex digits), or auto")
		}
	}
	if market == nil {
		return nil, fmt.Errorf("network %s has no inference contract to list providers; use --network galileo or mainnet, or give --model-url URL", s.network)
	}
	key, err := s.ComputeKey(ctx)
	if err != nil {
		return nil, fmt.Errorf("--provider needs the key of an account with the provider: %w", err)
	}
	return model.Direct(ctx, market, want, key)
}

// printOpinion prints an opinion as text. It prints nothing for nil.
func (a *app) printOpinion(opinion *model.Opinion) {
	if opinion == nil {
		return
	}
	said := map[bool]string{true: "yes", false: "no"}
	a.field("model", fmt.Sprintf("%s says %s (%s, %s)", opinion.Model, opinion.Verdict, count(opinion.Parts, "part"), opinion.Route))
	a.field("proof", fmt.Sprintf("signer verified: %s; content bound: %s", said[opinion.SignerVerified], said[opinion.ContentBound]))
	for _, found := range opinion.Findings {
		place := found.File
		if found.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, found.Line)
		}
		a.field("model finds", place+": "+found.Message)
	}
	for _, note := range opinion.Notes {
		a.field("note", note)
	}
}
