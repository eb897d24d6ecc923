// Package reserved names the entries that only the user can grant, and that no skill can declare.
package reserved

const (
	// Trusted holds a skill to nothing of its own.
	Trusted = "Trusted"
	// Unconfined lets a skill's code run where there is no sandbox.
	Unconfined = "Unconfined"
)

// ForUser reports whether an entry is one of them.
func ForUser(entry string) bool { return entry == Trusted || entry == Unconfined }
