// Package source finds a secret's value, where the user keeps it. It stores none.
package source

import (
	"context"
	"fmt"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/secret"
)

// Finder finds the values for one command.
type Finder struct {
	Home config.Home
	// Variable returns one that the command would have had without a sandbox.
	Variable func(name string) string
}

// Value returns a secret's value. An error says how the user can supply it, and holds no part of it.
func (f Finder) Value(_ context.Context, b secret.Binding) (string, error) {
	if value := f.Variable(b.Name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("$%s is not set; export it", b.Name)
}
