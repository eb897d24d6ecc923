package secret

import (
	"slices"
	"strings"
)

var (
	// credentialWords end the name of a header that holds credentials, as in X-Api-Key and Private-Token.
	credentialWords = []string{"authorization", "auth", "authentication", "key", "token", "secret", "password"}
	// storedWords mark a header whose value a server keeps, and shows to others, as in X-Amz-Meta-Key.
	storedWords = []string{"meta", "idempotency", "idempotent", "websocket", "cache", "partition", "routing", "dedup", "object"}
)

// HoldsCredentials reports whether a header is one for credentials, and so may be given a secret.
func HoldsCredentials(header string) bool {
	name := strings.ToLower(header)
	return slices.ContainsFunc(credentialWords, func(word string) bool { return strings.HasSuffix(name, word) }) &&
		!slices.ContainsFunc(storedWords, func(word string) bool { return strings.Contains(name, word) })
}
