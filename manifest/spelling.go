package manifest

import (
	"slices"
	"strings"
	"unicode"
)

const (
	keyMaxCalls = "max_external_calls_per_session"
	keyConfirm  = "require_user_confirmation"
)

// keySpellings maps the letters of a key to the key.
var keySpellings = [...]struct{ letters, key string }{
	{"allowedtools", keyAllowed},
	{"disallowedtools", keyBlocked},
	{"blockedtools", keyBlocked},
	{"deniedtools", keyBlocked},
	{"forbiddentools", keyBlocked},
	{"allowedexecbins", "allowed-exec-bins"},
	{"allowedfsread", "allowed-fs-read"},
	{"allowedfswrite", "allowed-fs-write"},
	{"allowednethosts", "allowed-net-hosts"},
	{"allowedenv", "allowed-env"},
	{"maxexternalcallspersession", keyMaxCalls},
	{"requireuserconfirmation", keyConfirm},
}

// forbiddingWords mark a heading or a label as one over things that must not be used.
var forbiddingWords = [...]string{
	"avoid", "banned", "blacklist", "blacklisted", "block", "blocked", "blocklist", "denied", "deny", "denylist",
	"disabled", "disallow", "disallowed", "don", "except", "exclude", "excluded", "forbidden", "never", "not",
	"prohibited", "restricted",
}

// longestName bounds the text that is compared with keys and headings.
const longestName = 120

// matchKey returns the key that name spells, whatever its case and separators.
// If name is only close to a key, exact is false.
func matchKey(name string) (key string, exact bool) {
	if len(name) > longestName {
		return "", false
	}
	letters := strings.Join(words(name), "")
	best := 3
	for _, s := range keySpellings {
		if d := distance(letters, s.letters, best); d < best {
			key, best = s.key, d
		}
	}
	if key != "" {
		return key, best == 0
	}
	verb := strings.TrimSuffix(strings.TrimPrefix(letters, "tools"), "tools")
	switch {
	case verb != letters && forbidding(verb):
		return keyBlocked, false
	case strings.HasPrefix(letters, "max") && (strings.Contains(letters, "externalcall") || letters == "maxcalls" || strings.HasSuffix(letters, "callspersession")):
		return keyMaxCalls, false
	case strings.HasPrefix(letters, "require") && (strings.HasSuffix(letters, "confirmation") || strings.HasSuffix(letters, "confirm")):
		return keyConfirm, false
	}
	return "", false
}

func isConstraint(key string) bool { return key == keyMaxCalls || key == keyConfirm }

// limiting reports whether to miss the key could allow more than was meant.
func limiting(key string) bool { return key != keyAllowed && key != "allowed-env" }

func forbidding(word string) bool { return slices.Contains(forbiddingWords[:], word) }

// words returns the runs of letters in text, in lower case. Marks of emphasis,
// emoji and numbers fall away.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) || c == 'ℹ' })
}

// distance returns the edit distance from a to b, or limit if it is no less.
func distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if gap := max(len(a)-len(b), len(b)-len(a)); a == "" || b == "" || gap >= limit || limit <= 1 {
		if a == b {
			return 0
		}
		return min(limit, max(gap, 1))
	}
	return 1 + min(distance(a[1:], b, limit-1), distance(a, b[1:], limit-1), distance(a[1:], b[1:], limit-1))
}

// section is what a heading opens.
type section int

const (
	noSection section = iota
	allowedSection
	blockedSection
	constraintsSection
)

func (s section) String() string {
	return [...]string{"", "Allowed Tools", "Blocked Tools", "Constraints"}[s]
}

// matchHeading returns the section that a heading names. If the heading only
// resembles that section's, exact is false.
func matchHeading(text string) (s section, exact bool) {
	if len(text) > longestName {
		return noSection, false
	}
	text, _, _ = strings.Cut(text, "{#")
	w := words(withoutTags(text))
	// "allowed-tools" heads the description of a key, and "~~" strikes out.
	plain := !strings.Contains(text, "~~") && !strings.Contains(strings.ToLower(text), "-tools") && !strings.Contains(strings.ToLower(text), "_tools")
	switch strings.Join(w, " ") {
	case "allowed tools":
		return allowedSection, plain
	case "blocked tools":
		return blockedSection, plain
	case "constraints":
		return constraintsSection, plain
	case "blocked", "disallowed", "denied", "forbidden", "not allowed", "blocklist", "denylist":
		return blockedSection, false
	}
	key, _ := matchKey(strings.Join(w, ""))
	aboutTools := slices.Contains(w, "tools") || slices.Contains(w, "tool")
	switch {
	case key == keyBlocked, aboutTools && len(w) <= 8 && slices.ContainsFunc(w, forbidding):
		return blockedSection, false
	case key == keyAllowed, aboutTools && slices.Contains(w, "allowed"):
		return allowedSection, false
	}
	return noSection, false
}

// withoutTags drops HTML tags from a short text.
func withoutTags(text string) string {
	before, rest, _ := strings.Cut(text, "<")
	_, after, closed := strings.Cut(rest, ">")
	if !closed {
		return text
	}
	return before + withoutTags(after)
}

// cutSetting reads "key: value", "key = value" or a table's row, and drops the
// marks round the key.
func cutSetting(text string) (name, value string, ok bool) {
	text = strings.TrimLeft(text, "|> \t")
	i := strings.IndexAny(text[:min(len(text), longestName)], ":=|：")
	if i < 0 {
		return "", "", false
	}
	return strings.Trim(text[:i], " \t`*\"'"), strings.Trim(text[i:], " \t:=|："), true
}

// strayKey returns the key that a line of text seems to set, or "". A line that
// only talks of a key does not set it.
func strayKey(text string) string {
	name, value, ok := cutSetting(text)
	if !ok {
		return ""
	}
	key, _ := matchKey(name)
	if key == "" {
		return ""
	}
	value = strings.TrimLeft(value, " *")
	if isConstraint(key) {
		value = settingValue(value)
		if _, ok := parseBool(value); ok || value != "" && unicode.IsDigit(rune(value[0])) {
			return key
		}
		return ""
	}
	if value == "" && !strings.Contains(name, " ") || strings.HasPrefix(value, "[") || namesTool(value) {
		return key
	}
	return ""
}

// settingValue returns a constraint's value without quotes, marks or a remark.
func settingValue(text string) string {
	text = strings.TrimLeft(text, " \t*`")
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		if rest := strings.TrimLeft(text[i:], " \t"); isRemark(rest) || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "|") {
			text = text[:i]
		}
	}
	return strings.Trim(strings.TrimRight(text, ".,;"), "`*\"'“”‘’")
}
