package hosts

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// methodRule is the method of a Pattern, or empty for any. GET stands for HEAD too.
type methodRule string

// ErrMethod is the error of a method that is not where a pattern can have it.
var ErrMethod = errors.New(`write one method before each URL, as in "GET https://example.com/*"`)

// IsMethod reports whether a word is a method that a pattern can name, in capitals.
func IsMethod(word string) bool { return slices.Contains(methods, word) }

// Methods returns them all.
func Methods() iter.Seq[string] { return slices.Values(methods) }

// CutMethod returns the method with which a pattern starts, in capitals, and the rest. Most have no method.
func CutMethod(pattern string) (method, rest string) {
	if word, rest, found := strings.Cut(pattern, " "); found && IsMethod(strings.ToUpper(word)) {
		return strings.ToUpper(word), strings.TrimSpace(rest)
	}
	return "", pattern
}

// parseMethod is [CutMethod] for what must be a pattern of URLs.
func parseMethod(pattern string) (methodRule, string, error) {
	method, rest := CutMethod(pattern)
	word, _, more := strings.Cut(rest, " ")
	if IsMethod(word) || more && word == strings.ToUpper(word) && !strings.ContainsAny(word, "./:*") {
		return "", "", fmt.Errorf("%w; the methods are %s", ErrMethod, strings.Join(methods, ", "))
	}
	return methodRule(method), rest, nil
}

// CheckMethods refuses a list of patterns in which a method may be meant for more than the
// one that it stands before, as in "PUT, POST a.example" or "GET a.example, b.example".
func CheckMethods(patterns []string) error {
	named := false
	for _, pattern := range patterns {
		method, _ := CutMethod(pattern)
		if IsMethod(strings.ToUpper(pattern)) && len(patterns) > 1 || IsMethod(pattern) || named && method == "" {
			return ErrMethod
		}
		named = method != ""
	}
	return nil
}

// MayOverrideMethod reports whether part of a request holds the name of a header or a
// field by which some servers let it stand for a request of another method.
func MayOverrideMethod(text string) bool {
	text = strings.ToLower(text)
	if !strings.Contains(text, "method") {
		return false
	}
	for _, name := range [...]string{"method-override", "method_override", "x-http-method", "x_http_method", "?_method", "&_method", "%5fmethod"} {
		if strings.Contains(text, name) {
			return true
		}
	}
	return strings.HasPrefix(text, "_method")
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
