package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/source"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

// planSecrets picks those that get a placeholder. A variable that the command may see gets none.
func (p *Plan) planSecrets() {
	p.Secrets = slices.DeleteFunc(p.rules.Secrets(), func(b secret.Binding) bool {
		return p.rules.Variable(b.Name) == policy.Granted && lookup(p.Env, b.Name) != ""
	})
	for _, b := range p.Secrets {
		p.Env = withoutVariable(p.Env, b.Name)
	}
}

func (p *Plan) hides(name string) bool {
	return slices.ContainsFunc(p.Secrets, func(b secret.Binding) bool { return b.Name == name })
}

// hideSecrets finds each secret's value, and gives the command its placeholder.
// It goes without one that cannot be found, as it may not need that one.
func (p *Plan) hideSecrets(spec *stage.Spec) *vault.Vault {
	secrets := &vault.Vault{}
	finder := source.Finder{Home: p.command.Home, Variable: func(name string) string {
		return cmp.Or(lookup(p.command.Set, name), lookup(p.command.Env, name))
	}}
	for _, b := range p.Secrets {
		value, err := finder.Value(context.Background(), b)
		if err != nil {
			p.command.Warn(fmt.Sprintf("%s runs without %s: %s", p.rules.Sandbox(), b, err))
			continue
		}
		placeholder, err := secrets.Add(b, strings.TrimSpace(value))
		if err != nil {
			p.command.Warn(fmt.Sprintf("%s runs without %s: %s. %s", p.rules.Sandbox(), b, err, p.rules.HowToShow(b.Name)))
		} else if lookup(spec.Env, b.Name) == "" {
			spec.Env = withVariable(spec.Env, b.Name, placeholder)
		}
	}
	// The shell may have copied a value into an argument, or into another variable.
	spec.Argv, spec.Env = slices.Clone(spec.Argv), slices.Clone(spec.Env)
	for i, word := range spec.Argv {
		spec.Argv[i] = secrets.Mask(word)
	}
	for i, entry := range spec.Env {
		if name, value, _ := strings.Cut(entry, "="); p.rules.Variable(name) != policy.Granted {
			spec.Env[i] = name + "=" + secrets.Mask(value)
		}
	}
	return secrets
}
