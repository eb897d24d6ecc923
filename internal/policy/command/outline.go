package command

import "strings"

// Outlines returns each reading of p as a text in which * stands for whatever is
// not literal. If p covers another pattern, then every literal part of one of p's
// outlines is found in the other's.
func (p Pattern) Outlines() []string {
	if len(p.redirects) > 0 { // it covers only the same text
		return []string{p.text}
	}
	var words []string
	for _, s := range p.stages {
		for _, w := range s {
			words = append(words, w.text())
		}
	}
	return []string{p.text, strings.Join(words, " ")}
}
