package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// A diff may end up in a log or a chat, so it leaves out the keys that a user has written into a skill.
// It hides only a random value, and only where that is given as a secret. To hide whole lines
// or files for their contents would let an update conceal its code behind a made-up key.

const hiddenValue = "[hidden]"

var (
	// namedValue matches NAME=VALUE and its like, and "Bearer VALUE". Only a JWT may have dots, so no host is a value.
	namedValue = regexp.MustCompile(`(?m)([A-Za-z][\w.-]*["']?[ \t]*[:=][ \t]*["']?|[Bb]earer )(eyJ[\w-]+\.[\w-]+\.[\w-]+|[\w+/-]{16,256}={0,2})(["'\s,;&]|$)`)
	// urlPassword stops where a URL's host could start, so that it never covers one.
	urlPassword = regexp.MustCompile(`(://[\w.%-]*:)[\w%+=~-]+@`)
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END`)
	base64Run   = regexp.MustCompile(`[A-Za-z0-9+/]{24,}`)

	longWord  = regexp.MustCompile(`[A-Za-z0-9]{12,}`)
	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	// address is public, and a change of one is what a reviewer must see.
	address = regexp.MustCompile(`^0x[0-9a-fA-F]{40}$`)
)

// mayHoldSecrets is false for files that came whole from a registry or a source, which others can read anyway.
func (s side) mayHoldSecrets() bool {
	return s.manifest == nil || s.manifest.Origin != nil && s.manifest.Origin.Commit == ""
}

// hideSecrets returns a patch between two texts without the values that look like secrets.
func hideSecrets(patch string, texts ...[]byte) string {
	// A hunk may show a key's lines without the one that says what they are.
	ofKey := map[string]bool{}
	for _, text := range texts {
		for _, key := range privateKey.FindAll(text, -1) {
			for _, run := range base64Run.FindAll(key, -1) {
				ofKey[string(run)] = true
			}
		}
	}
	patch = base64Run.ReplaceAllStringFunc(patch, func(run string) string {
		if ofKey[run] {
			return hiddenValue
		}
		if run[0] == '+' && ofKey[run[1:]] { // the mark of an added line
			return "+" + hiddenValue
		}
		return run
	})
	patch = urlPassword.ReplaceAllString(patch, "${1}"+hiddenValue+"@")
	return namedValue.ReplaceAllStringFunc(patch, func(match string) string {
		parts := namedValue.FindStringSubmatch(match)
		name, value, end := parts[1], parts[2], parts[3]
		if !namesSecret(name) || !looksRandom(value) || address.MatchString(value) {
			return match
		}
		return name + hiddenValue + end
	})
}

func namesSecret(name string) bool {
	name = strings.TrimRight(name, "\"' \t:=")
	variable := strings.NewReplacer("-", "_", ".", "_").Replace(wordStart.ReplaceAllString(name, "${1}_${2}"))
	return strings.EqualFold(name, "bearer") || programs.LooksSecret(variable)
}

// looksRandom reports whether a value has a long run of letters and digits, as no name or path is likely to.
func looksRandom(value string) bool {
	return slices.ContainsFunc(longWord.FindAllString(value, -1), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
}
