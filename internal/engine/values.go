package engine

import (
	"regexp"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// assignment matches NAME=value where the value is plain text, which can run nothing.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s;&|(])(\w+)=["']?(\w[\w.+/=~-]{7,})`)
})

// withoutValues takes out of a command the values that it gives to secret variables, so that it may be shown and kept.
func withoutValues(command string) string {
	if !strings.Contains(command, "=") {
		return command
	}
	return assignment().ReplaceAllStringFunc(command, func(match string) string {
		parts := assignment().FindStringSubmatch(match)
		if !programs.LooksSecret(parts[1]) {
			return match
		}
		return strings.TrimSuffix(match, parts[2]) + "…"
	})
}
