//go:build !linux

package paths

// resolveLinkless is a short cut that only Linux offers.
func resolveLinkless(_, _ string) (Resolved, bool) { return Resolved{}, false }
