package policy

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/policy/command"
)

// none is what an index returns where nothing matches.
const none = math.MaxInt32

// ids are clause numbers in ascending order.
type ids []int32

func (list ids) first(from int32) int32 {
	if len(list) == 0 {
		return none
	}
	if i, _ := slices.BinarySearch(list, from); i < len(list) {
		return list[i]
	}
	return none
}

// after reports whether every clause of the list comes after id, so that none can precede it.
func (list ids) after(id int32) bool { return len(list) == 0 || id < list[0] }

// nameIndex finds the first of many names and * patterns that matches a name.
type nameIndex struct {
	exact map[string]ids
	// every holds the lone *. Other patterns are filed under their literal start,
	// and lengths holds how long those starts are.
	every    ids
	byPrefix map[string][]namePattern
	lengths  []int
}

type namePattern struct {
	parts []string
	id    int32
}

func (x *nameIndex) add(pattern string, id int32) {
	if x.exact == nil {
		x.exact, x.byPrefix = map[string]ids{}, map[string][]namePattern{}
	}
	switch parts := strings.Split(pattern, "*"); {
	case len(parts) == 1:
		x.exact[pattern] = append(x.exact[pattern], id)
	case pattern == "*":
		x.every = append(x.every, id)
	default:
		x.byPrefix[parts[0]] = append(x.byPrefix[parts[0]], namePattern{parts, id})
		if !slices.Contains(x.lengths, len(parts[0])) {
			x.lengths = append(x.lengths, len(parts[0]))
		}
	}
}

func (x *nameIndex) first(name string, from int32) int32 {
	first := min(x.exact[name].first(from), x.every.first(from))
	for _, length := range x.lengths {
		if length > len(name) {
			continue
		}
		for _, p := range x.byPrefix[name[:length]] {
			if from <= p.id && p.id < first && command.MatchStars(p.parts, name) {
				first = p.id
			}
		}
	}
	return first
}

// matchStars reports whether text fits pattern, in which * is any run of characters.
func matchStars(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == text
	}
	return command.MatchStars(strings.Split(pattern, "*"), text)
}

// fold maps texts that differ only in letter case to one.
func fold(text string) string {
	if isPlain(text) {
		return text
	}
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// maxToolName is the length of the longest tool name that is judged.
const maxToolName = 512

// isPlain reports whether a name is valid, and its own fold, by the quickest test.
func isPlain(name string) bool {
	for i := range len(name) {
		if c := name[i]; c-'!' > '~'-'!' || c-'A' <= 'Z'-'A' {
			return false
		}
	}
	return name != "" && len(name) <= maxToolName
}

func isValidName(name string) bool {
	return name != "" && len(name) <= maxToolName && name == strings.TrimSpace(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}
