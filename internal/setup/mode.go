package setup

import (
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
)

// Mode returns the home's mode. A policy that does not load is strict.
func Mode(home config.Home) policy.Mode {
	if file, err := policy.InHome(home).Read(); err == nil && file.Mode != "" {
		return file.Mode
	}
	return policy.Strict
}
