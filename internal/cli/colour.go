package cli

import "strings"

// colour is a terminal's code for one.
type colour string

const (
	plain  colour = ""
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// takesColour follows NO_COLOR and TERM. Windows' own console sets no TERM, and may not obey the codes.
func takesColour(getenv func(string) string) bool {
	return getenv("NO_COLOR") == "" && getenv("TERM") != "" && getenv("TERM") != "dumb"
}

// colourOf returns the colour of a verdict or a status.
func colourOf(word string) colour {
	switch strings.ToUpper(word) {
	case "ALLOW", "VERIFIED", "OK", "ACTIVE", "PASS":
		return green
	case "ASK", "INCONCLUSIVE", "LIMITED":
		return yellow
	case "DENY", "CAPABILITY_MISMATCH", "TAMPERED", "REVOKED", "FAILED", "FAIL":
		return red
	}
	return plain
}

// paint makes text safe for a terminal, and colours it for a person at one.
func (p *printer) paint(screen bool, c colour, text string) string {
	if c == plain || !screen || !p.colour || p.json {
		return visible(text)
	}
	return "\x1b[" + string(c) + "m" + visible(text) + "\x1b[0m"
}
