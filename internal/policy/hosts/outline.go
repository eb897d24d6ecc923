package hosts

import "fmt"

// Outlines returns each reading of p as a text in which * stands for whatever is
// not literal. If p covers another pattern, then every literal part of one of p's
// outlines is found in the other's.
func (p Pattern) Outlines() []string {
	outline := p.host.text
	if p.host.kind == addresses { // a block starts with the bits of each block that holds it
		bits := []byte("@")
		for _, b := range p.host.block.Addr().AsSlice() {
			bits = fmt.Appendf(bits, "%08b", b)
		}
		outline = string(bits[:1+p.host.block.Bits()])
	}
	if p.hasPort {
		outline += fmt.Sprint("*:", p.port)
	}
	if !p.HasPath() {
		return []string{outline}
	}
	outline += "*" + p.path.query + "*"
	return []string{outline + p.path.globs[0], outline + flatten(p.path.globs[0])}
}
