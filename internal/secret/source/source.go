// Package source finds a secret's value, where the user keeps it. It stores none.
//
// The value comes from the [Choice] in the home's config.yaml. Without one it comes from
// the variable of the secret's name, or else from the user's login for the secret's host.
// A program that is run for a value gets this process's variables, so those must be the user's own.
package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/secret"
)

// Finder finds the values for one command.
type Finder struct {
	Home config.Home
	// Variable returns one that the command would have had without a sandbox.
	Variable func(name string) string
	// Project has the folders from which no program is run, even if PATH names them.
	Project []string
}

// Found is a secret's value, or why there is none.
type Found struct {
	Value string
	// User is the name that goes with a login of git's.
	User string
	// Err says how the user can supply the value. It holds no part of it, nor of a
	// [Choice], into which a value may have been pasted.
	Err error
	// Unset says that the user has chosen no source, and has neither the variable nor a login.
	Unset bool
}

// source is one place that may hold a value. Two with the same description are the same.
type source struct {
	description string
	fetch       func(context.Context) Found
}

// Find returns what it finds for each secret. It asks all their sources at once, and each only once.
func (f Finder) Find(ctx context.Context, secrets []secret.Binding) []Found {
	found := make([]Found, len(secrets))
	fetches := map[string]func() Found{}
	var all sync.WaitGroup
	for i, s := range f.sources(secrets) {
		if fetches[s.description] == nil {
			fetches[s.description] = sync.OnceValue(func() Found { return s.fetch(ctx) })
		}
		fetch := fetches[s.description]
		all.Go(func() { found[i] = fetch() })
	}
	all.Wait()
	return found
}

// Describe says where each secret's value would come from. It runs nothing.
func (f Finder) Describe(secrets []secret.Binding) (descriptions []string) {
	for _, s := range f.sources(secrets) {
		descriptions = append(descriptions, s.description)
	}
	return descriptions
}

func (f Finder) sources(secrets []secret.Binding) (sources []source) {
	if len(secrets) == 0 {
		return nil
	}
	choices, err := Choices(f.Home)
	for _, b := range secrets {
		choice, isChosen := choices[b.Name]
		value, login := strings.TrimSpace(f.Variable(b.Name)), logins[b.Login()]
		switch {
		case err != nil: // the user may have chosen another value than the variable's
			sources = append(sources, known("nowhere: "+err.Error(), Found{Err: err}))
		case isChosen:
			sources = append(sources, f.chosen(choice))
		case value != "":
			sources = append(sources, known(Choice{Variable: b.Name}.String(), Found{Value: value}))
		case login != nil:
			sources = append(sources, login(f, b))
		default:
			missing := fmt.Errorf("$%s is not set; the owner can export it, or run `clawguard secret %[1]s --command COMMAND`", b.Name)
			sources = append(sources, known("nowhere: $"+b.Name+" is not set", Found{Err: missing, Unset: true}))
		}
	}
	return sources
}

func known(description string, found Found) source {
	return source{description, func(context.Context) Found { return found }}
}

func (f Finder) chosen(c Choice) source {
	return source{c.String(), func(ctx context.Context) Found {
		var value string
		var err error
		switch {
		case c.Command != "":
			value, err = f.output(ctx, program{name: "its command", argv: []string{"/bin/sh", "-c", c.Command}})
		case c.Keyring != "":
			value, err = f.output(ctx, program{name: "secret-tool, which reads the keyring,", argv: keyringLookup(c.Keyring)})
		default:
			if value = strings.TrimSpace(f.Variable(c.Variable)); value == "" {
				err = errors.New("the variable that it comes from is not set")
			}
		}
		if err != nil {
			return Found{Err: fmt.Errorf("%w; `clawguard secret` shows the owner that source, to try in a terminal", err)}
		}
		return Found{Value: value}
	}}
}

// keyringLookup is the command that reads SERVICE[/ACCOUNT] from the Secret Service. It uses
// the attributes under which the keyring libraries of Python and Go store a password.
func keyringLookup(item string) []string {
	service, account, _ := strings.Cut(item, "/")
	argv := []string{"secret-tool", "lookup", "service", service}
	if account != "" {
		argv = append(argv, "username", account)
	}
	return argv
}
