package vault

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"math/big"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

const (
	// minRandom is the fewest letters and digits that a value may have. A shorter one would turn up in ordinary text.
	minRandom = 8
	maxLength = 16 << 10
	// minAfterPrefix is how many must be left for a prefix to be shown.
	minAfterPrefix = 16

	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// alphabets are those that tokens are drawn from, each before any that holds it.
var alphabets = []string{digits, digits + "abcdef", digits + "ABCDEF", digits + lowerCase, digits + upperCase, digits + lowerCase + upperCase}

// publicPrefix matches the start by which programs tell a token's kind.
var publicPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Bearer |Bot )?(AIza|ATATT|eyJ|SG\.|(github|secret|glpat|shpat|[a-z]{2,4})[_-]((pat|ant|api(03)?|oat01|admin|proj|svcacct|live|test|or|v1)[_-])*)?`)
})

// newPlaceholder returns a random text of a value's shape: its length, public prefix, alphabet and punctuation.
func newPlaceholder(value string) (string, error) {
	switch {
	case len(value) > maxLength:
		return "", fmt.Errorf("its value has over %d bytes", maxLength)
	case strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c > '~' }):
		return "", errors.New("its value is not one line of ASCII, so it cannot go in a header")
	case len(lettersAndDigits(value)) < minRandom:
		return "", fmt.Errorf("its value has fewer than %d letters and digits, too few to be told from other text", minRandom)
	}
	prefix := len(publicPrefix().FindString(value))
	if len(lettersAndDigits(value[prefix:])) < minAfterPrefix {
		prefix = 0
	}
	used, alphabet := lettersAndDigits(value[prefix:]), ""
	for _, alphabet = range alphabets {
		if strings.Trim(used, alphabet) == "" {
			break
		}
	}
	placeholder := []byte(value)
	for i := prefix; i < len(value); i++ {
		if isLetterOrDigit(rune(value[i])) {
			n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // that reader never fails
			placeholder[i] = alphabet[n.Int64()]
		}
	}
	return string(placeholder), nil
}

func isLetterOrDigit(c rune) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func lettersAndDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !isLetterOrDigit(c) }), "")
}

// spellings are the usual ways in which a server repeats a text. Each gives a value and its placeholder the same length.
var spellings = []func(string) string{
	func(text string) string { return text },
	strings.ToLower, strings.ToUpper, url.QueryEscape, url.PathEscape, html.EscapeString, inJSON,
	func(text string) string { return strings.ToLower(url.QueryEscape(text)) }, // as in a header's name
	strings.NewReplacer("/", "%2f", "+", "%2b", "=", "%3d", ":", "%3a").Replace,
	strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace,
	strings.NewReplacer(`\`, `\\`, `"`, `\"`, "/", `\/`).Replace,
	func(text string) string { return fmt.Sprintf("%x", text) },
	func(text string) string { return fmt.Sprintf("%X", text) },
	inBase64(base64.RawStdEncoding, 0), inBase64(base64.RawStdEncoding, 1), inBase64(base64.RawStdEncoding, 2),
	inBase64(base64.RawURLEncoding, 0), inBase64(base64.RawURLEncoding, 1), inBase64(base64.RawURLEncoding, 2),
}

func inJSON(text string) string {
	quoted, _ := json.Marshal(text) // any string can be written
	return string(quoted[1 : len(quoted)-1])
}

// inBase64 spells a text that starts so many bytes into a group of three. It leaves out the
// characters at each end that the text shares with its neighbours.
func inBase64(encoding *base64.Encoding, offset int) func(string) string {
	return func(text string) string {
		encoded := encoding.EncodeToString(append(make([]byte, offset), text...))
		return encoded[(8*offset+5)/6 : 8*(offset+len(text))/6]
	}
}
