package paths

import "strings"

// Outlines returns each reading of p as a text in which * stands for whatever is
// not literal. If p covers another pattern, then every literal part of one of p's
// outlines is found in the other's.
func (p Pattern) Outlines() (outlines []string) {
	for _, f := range p.forms {
		parts := make([]string, len(f.segments))
		for i, s := range f.segments {
			parts[i] = s.text
			if s.kind != literal {
				parts[i] = s.prefix + "*" + s.suffix
			}
		}
		outline := strings.Join(parts, "/")
		outlines = append(outlines, outline)
		if folded := foldString(outline); folded != outline {
			outlines = append(outlines, folded)
		}
	}
	return outlines
}
