package shell

import (
	"encoding/hex"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// A hole is a part of a word that is known only at run time. Words are plain
// strings, and since no argument can hold a NUL, a hole is written inside one as
//
//	NUL, 0x10|kind, name, [0x05, guess in hexadecimal], NUL
//
// None of those bytes is punctuation, so a word can be cut at "/" or "=" as if
// it were known.
type hole struct {
	kind  origin
	name  string // the variable that it came from, if any
	guess string // a value that it may have, such as the default in ${x:-default}
}

// origin says where the text of a hole comes from.
type origin uint8

const (
	number    origin = 1 << iota // digits
	inherited                    // the environment, which the line did not choose
	computed                     // anything that the line can steer, such as a program's output
	split                        // it may be any number of words
)

const (
	someNumber  = "\x00\x11\x00"
	someText    = "\x00\x14\x00"
	someNumbers = "\x00\x19\x00"
	someWords   = "\x00\x1c\x00"
)

func (h hole) String() string {
	guess := ""
	if h.guess != "" && len(h.guess) <= maxPath {
		guess = "\x05" + hex.EncodeToString([]byte(h.guess))
	}
	return "\x00" + string(rune(0x10|h.kind)) + h.name + guess + "\x00"
}

func known(word string) bool { return strings.IndexByte(word, 0) < 0 }

// mayBeOption reports whether an unknown word could start with a dash.
func mayBeOption(word string) bool { return !known(word) && (word[0] == 0 || word[0] == '-') }

// cutHole splits a word around its first hole.
func cutHole(word string) (before string, h hole, after string, found bool) {
	before, rest, found := strings.Cut(word, "\x00")
	if !found {
		return word, hole{}, "", false
	}
	body, after, _ := strings.Cut(rest, "\x00")
	if body == "" {
		return before, hole{kind: computed}, after, true
	}
	name, encoded, _ := strings.Cut(body[1:], "\x05")
	guess, _ := hex.DecodeString(encoded) // written by String; a damaged guess is only a shorter one
	return before, hole{origin(body[0] & 0x0f), name, string(guess)}, after, true
}

// holes returns the origins of all the holes in a word.
func holes(word string) (kinds origin) {
	for !known(word) {
		var h hole
		_, h, word, _ = cutHole(word)
		kinds |= h.kind
	}
	return kinds
}

// fill replaces each hole in a word.
func fill(word string, with func(hole) string) string {
	if known(word) {
		return word
	}
	return rewrite(word, func(text string) string { return text }, with)
}

// replaceKnown replaces text in the known parts of a word.
func replaceKnown(word, old, with string) string {
	return rewrite(word, func(text string) string { return strings.ReplaceAll(text, old, with) }, hole.String)
}

// rewrite maps each known part of a word, and each hole.
func rewrite(word string, mapText func(string) string, mapHole func(hole) string) string {
	var out strings.Builder
	for {
		before, h, after, found := cutHole(word)
		out.WriteString(mapText(before))
		if !found {
			return out.String()
		}
		out.WriteString(mapHole(h))
		word = after
	}
}

// describe spells a word for a person.
func describe(word string) string {
	return fill(word, func(h hole) string {
		if h.name == "" {
			return "$(...)"
		}
		return "$" + h.name
	})
}

// sample returns one value that a word could have.
func sample(word string) string {
	return fill(word, func(h hole) string {
		if h.guess != "" || h.name == "*" {
			return h.guess
		}
		return "x"
	})
}

// knownPart returns the text of a word that does not come from run time.
func knownPart(word string) string {
	return fill(word, func(h hole) string { return h.guess })
}

// oneWord returns a word whose holes cannot be split.
func oneWord(word string) string {
	if !isSplit(word) {
		return word
	}
	return fill(word, func(h hole) string {
		h.kind &^= split
		return h.String()
	})
}

// originOf says what a hole that stands for this word must allow for.
func originOf(word string) origin {
	kind := holes(word) &^ split
	if strings.Trim(knownPart(word), "0123456789 ") != "" && !isNumber(word) {
		return kind | computed
	}
	return kind | number
}

func isNumber(word string) bool {
	word = strings.TrimPrefix(word, "-")
	return word != "" && strings.Trim(word, "0123456789") == ""
}

func toWords(args []string) []action.Word {
	words := make([]action.Word, len(args))
	for i, arg := range args {
		if end := strings.IndexByte(arg, 0); end >= 0 {
			words[i] = action.Word{Text: arg[:end], Unknown: true, Single: holes(arg)&split == 0}
		} else {
			words[i].Text = arg
		}
	}
	return words
}
