package verify

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hiddenIn finds, on each line, the first character that a reader would not see.
// It stops after maxHidden lines.
func hiddenIn(file, text string) (list []Finding) {
	line, counted := 1, 0
	for i := 0; i < len(text) && len(list) < maxHidden; i++ {
		if c := text[i]; c >= ' ' && c < 0x7f || c == '\n' || c == '\t' || c == '\r' || c == '\f' {
			continue
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		if isHidden(c, before) {
			line, counted = line+strings.Count(text[counted:i], "\n"), i
			if len(list) == 0 || list[len(list)-1].Line != line {
				what := "an invisible character, which a model reads and a person does not"
				if unicode.Is(unicode.Bidi_Control, c) {
					what = "a character that changes the direction of text, so that it may not read as it runs"
				}
				name := fmt.Sprintf("%U", c)
				list = append(list, Finding{file, line, KindHidden, name, name + " is " + what})
			}
		}
		i += size - 1
	}
	return list
}

func isHidden(c, before rune) bool {
	afterEmoji := unicode.In(before, unicode.So, unicode.Sk) || before == 0xfe0f
	switch c {
	case 0x200c, 0x200d: // joiners are part of emoji, and of Arabic and Indic spelling
		return !afterEmoji && (before < 0x600 || before > 0xdff)
	case 0xfe0e, 0xfe0f: // these choose an emoji's style
		return unicode.Is(unicode.Variation_Selector, before)
	}
	return unicode.In(c, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
