package hosts

import (
	"fmt"
	"slices"
	"strings"
)

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// methodRule is the method of a Pattern, or empty for any. GET stands for HEAD too.
type methodRule string

// cutMethod takes the method off the start of a pattern, if it has one.
func cutMethod(pattern string) (method methodRule, rest string, err error) {
	word, rest, found := strings.Cut(pattern, " ")
	switch upper := strings.ToUpper(word); {
	case found && slices.Contains(methods, upper):
		return methodRule(upper), strings.TrimSpace(rest), nil
	case slices.Contains(methods, word), found && word == upper && !strings.ContainsAny(word, "./:*"):
		return "", "", fmt.Errorf("a pattern may start with one method, as in \"GET https://example.com/*\"; write an entry for each of %s that you mean", strings.Join(methods, ", "))
	}
	return "", pattern, nil
}

// WithoutMethod returns the rest of a pattern.
func WithoutMethod(pattern string) string {
	_, rest, _ := cutMethod(pattern) // nothing is left of one that cannot be read
	return rest
}

func (m methodRule) covers(other methodRule) bool {
	return m == "" || m == other || m == "GET" && other == "HEAD"
}

func (m methodRule) matches(u *URL, broad bool) bool {
	switch {
	case m == "":
		return true
	case u.Method == "":
		return broad != u.BestCase
	case broad: // some servers ignore its case
		return m.covers(methodRule(strings.ToUpper(u.Method)))
	}
	return m.covers(methodRule(u.Method))
}
