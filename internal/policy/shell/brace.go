package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxBraces is the most unquoted opening braces in one word.
	maxBraces = 256
	// maxSequence is the longest {1..n} that is spelled out.
	maxSequence = 1024
)

// braces returns the words that brace expansion makes of one.
func (r *reader) braces(word *syntax.Word) [][]syntax.WordPart {
	opening, lists := 0, false
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opening += strings.Count(lit.Value, "{")
			lists = lists || strings.Contains(lit.Value, ",") || strings.Contains(lit.Value, "..")
		}
	}
	if opening == 0 || !lists {
		return [][]syntax.WordPart{word.Parts}
	}
	if opening > maxBraces {
		r.fail(limitError(maxBraces, "braces in one word"))
		return nil
	}
	braced := &syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(braced)
	if !slices.ContainsFunc(braced.Parts, func(p syntax.WordPart) bool { _, ok := p.(*syntax.BraceExp); return ok }) {
		return [][]syntax.WordPart{word.Parts}
	}
	return r.product(braced.Parts)
}

// choices is [reader.braces] for the text of a pattern that a program expands itself.
func (r *reader) choices(text string) (texts []string) {
	for _, parts := range r.braces(&syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}) {
		texts = append(texts, (&syntax.Word{Parts: parts}).Lit())
	}
	return texts
}

func (r *reader) product(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence {
			choices = sequence(brace)
		} else if ok {
			choices = nil
			for _, elem := range brace.Elems {
				choices = append(choices, r.product(elem.Parts)...)
			}
		}
		if len(words)*len(choices) > MaxWords {
			r.fail(limitError(MaxWords, "words in one command"))
			return nil
		}
		var next [][]syntax.WordPart
		for _, word := range words {
			for _, choice := range choices {
				if !r.spend(len(word) + len(choice)) {
					return nil
				}
				next = append(next, r.joinParts(word, choice))
			}
		}
		words = next
	}
	return words
}

// joinParts joins two parts of a word as bash does, which is as text: ~{a,b}
// names users, and $x{a,b} names the variables xa and xb.
func (r *reader) joinParts(left, right []syntax.WordPart) []syntax.WordPart {
	out := slices.Clone(left)
	for _, part := range right {
		lit, ok := part.(*syntax.Lit)
		if ok && lit.Value == "" {
			continue
		}
		if ok && len(out) > 0 {
			switch last := out[len(out)-1].(type) {
			case *syntax.Lit:
				r.spend((len(last.Value) + len(lit.Value)) / bytesPerStep)
				if strings.HasSuffix(withoutEscaped(last.Value[max(0, len(last.Value)-2):]), "$") {
					r.opaque("an expansion that braces put together")
				}
				out[len(out)-1] = &syntax.Lit{Value: last.Value + lit.Value}
				continue
			case *syntax.ParamExp:
				if size := nameLength(lit.Value); last.Short && size > 0 && syntax.ValidName(last.Param.Value) {
					out[len(out)-1] = &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: last.Param.Value + lit.Value[:size]}}
					if size == len(lit.Value) {
						continue
					}
					part = &syntax.Lit{Value: lit.Value[size:]}
				}
			}
		}
		out = append(out, part)
	}
	return out
}

// nameLength counts the letters, digits and underscores at the start of text.
func nameLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, isNameRune))
}

func sequence(brace *syntax.BraceExp) (words [][]syntax.WordPart) {
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	step := int64(1)
	if len(brace.Elems) > 2 {
		n, _ := strconv.ParseInt(brace.Elems[2].Lit(), 10, 32) // out of range, it is the nearest step in range
		step = max(n, -n, 1)
	}
	from, errFrom := strconv.ParseInt(first, 10, 62)
	to, errTo := strconv.ParseInt(last, 10, 62)
	letters := len(first) == 1 && len(last) == 1 && errFrom != nil
	if letters {
		from, to = int64(first[0]), int64(last[0])
	}
	count := max(to-from, from-to)/step + 1
	if !letters && (errFrom != nil || errTo != nil) || count > maxSequence {
		return [][]syntax.WordPart{{&syntax.SglQuoted{Value: someNumbers}}}
	}
	if to < from {
		step = -step
	}
	width := 0
	for _, end := range [...]string{first, last} {
		if digits := strings.TrimPrefix(end, "-"); len(digits) > 1 && digits[0] == '0' {
			width = min(max(len(first), len(last)), maxPath)
		}
	}
	for i := range count {
		text := fmt.Sprintf("%0*d", width, from+i*step)
		if letters {
			text = string(rune(from + i*step))
		}
		words = append(words, []syntax.WordPart{&syntax.Lit{Value: text}})
	}
	return words
}
