package evidence

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Predicate sorts siblings with localeCompare, which is the order of ICU. Go's collator
// has that of Unicode 6.2, before most emoji, so each symbol is respelled for it.

// symbolRuns lists the spaces, punctuation and symbols of Unicode 17 in ICU's order. A run is
// its first code point in hex, a mark, and its length. After the mark ~ each differs from the
// one before only as an accent would, and after + in full.
//
//go:generate node symbols.mjs
//go:embed symbols.txt
var symbolRuns string

// spellings gives each symbol a rank, after a sign that precedes all digits and letters.
var spellings = sync.OnceValue(func() map[rune]string {
	accents := []rune("\u0301\u0300\u0306\u0302\u030C\u030A\u0308\u030B\u0303") // in rising order
	spelled, rank, variants := map[rune]string{}, 0, 0
	for run := range strings.FieldsSeq(symbolRuns) {
		var first, mark, length rune
		_, _ = fmt.Sscanf(run, "%x%c%d", &first, &mark, &length) // the list is generated
		for r := first; r < first+length; r++ {
			if mark == '~' {
				spelled[r] = fmt.Sprintf("_%04d%c", rank, accents[variants])
				variants++
			} else {
				rank, variants = rank+1, 0
				spelled[r] = fmt.Sprintf("_%04d", rank)
			}
		}
	}
	for _, r := range "ѓќїўѷӑӓӗӂӝӟӥӧӫӭӱӳӵӹӛ" { // Unicode 6.2 had these as letters, and not as accented ones
		parts := []rune(norm.NFD.String(string(r)))
		spelled[r] = string([]rune{parts[0], '\u034F', parts[1]})
	}
	spelled['₧'] = "pts"
	return spelled
})

// sortable is text with its respelling.
type sortable struct{ text, respelled string }

func newSortable(text string) sortable {
	var respelled strings.Builder
	symbols := spellings()
	for _, whole := range strings.Replace(text, half, "\U0010FFFD", 1) { // half a pair sorts as what is unassigned
		parts := string(whole)
		if symbols[whole] == "" && !unicode.IsLetter(whole) {
			parts = norm.NFKD.String(parts)
		}
		for _, r := range parts {
			respelled.WriteString(cmp.Or(symbols[r], string(r)))
		}
	}
	return sortable{text, respelled.String()}
}

// newOrder returns localeCompare, for one goroutine. The texts themselves part
// what respelling joins, such as … and three dots.
func newOrder() func(a, b sortable) int {
	collator := collate.New(language.English)
	return func(a, b sortable) int {
		if a.text == b.text {
			return 0
		}
		if order := collator.CompareString(a.respelled, b.respelled); order != 0 {
			return order
		}
		return collator.CompareString(a.text, b.text)
	}
}
