package cli

import (
	"context"
	"fmt"
	"os"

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
	request := model.Request{Model: f.name}
	if flags.Changed("model-url") {
		request.URL = &f.url
	}
	if flags.Changed("provider") {
		request.Provider = &f.provider
	}
	return model.Open(ctx, s.settings, s.Conn, request)
}

func (a *app) printOpinion(opinion *model.Opinion) {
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
