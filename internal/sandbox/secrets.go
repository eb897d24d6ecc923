package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox/proxy"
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

func (p *Plan) finder() source.Finder {
	return source.Finder{Home: p.command.Home, Project: p.outline.Workspaces, Variable: func(name string) string {
		return cmp.Or(lookup(p.command.Set, name), lookup(p.command.Env, name))
	}}
}

// Sources says where the value of each of [Plan.Secrets] would come from. It asks none of them.
func (p *Plan) Sources() []string { return p.finder().Describe(p.Secrets) }

// hideSecrets finds each secret's value, and gives the command its placeholder.
// It goes without one that cannot be found, as it may not need that one.
func (p *Plan) hideSecrets(spec *stage.Spec) (secrets *vault.Vault, unset []proxy.Unset) {
	secrets = &vault.Vault{}
	var given []hidden
	for i, found := range p.finder().Find(context.Background(), p.Secrets) {
		b := p.Secrets[i]
		if found.Err != nil {
			warning := fmt.Sprintf("%s runs without %s: %s", p.rules.Sandbox(), b, found.Err)
			if found.Unset {
				unset = append(unset, proxy.Unset{Binding: b, Warning: warning})
			} else {
				p.command.Warn(warning)
			}
			continue
		}
		placeholder, err := secrets.Add(b, found.Value)
		if err != nil {
			p.command.Warn(fmt.Sprintf("%s runs without %s: %s. %s", p.rules.Sandbox(), b, err, p.rules.HowToShow(b.Name)))
			continue
		}
		given = append(given, hidden{b, placeholder, secrets.Mask(found.User)})
	}
	p.useLogins(spec, given)
	for _, h := range given {
		spec.Env = withDefault(spec.Env, h.Name, h.placeholder)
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
	return secrets, unset
}
