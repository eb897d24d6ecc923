package manifest

import (
	"fmt"
	"strings"
)

// prose checks lines that declare nothing for text that was meant to. If they
// follow something that resembles a section, like names it.
func (r *reader) prose(part []line, like section) {
	for i := range part {
		l := &part[i]
		switch l.kind {
		case blankLine, ruleLine, codeLine:
			continue
		case headingLine:
			if !strings.Contains(l.text, ":") && !l.underlined {
				continue
			}
		}
		r.stray(l, nextContent(part[i+1:]))
		if like != noSection && l.kind != headingLine && listsTool(l) {
			r.reportUnread(like == blockedSection, l.number, "%.60q is not read, since it is not directly under a \"## %s\" heading: put it there, or reword it", l.text, like)
			like = noSection
		}
		if strings.Contains(l.text, "ools") || strings.Contains(l.text, "OOLS") { // spares most lines the match
			if s, exact := matchHeading(l.text); exact && s == blockedSection {
				like = s
			}
		}
	}
}

func listsTool(l *line) bool {
	if l.kind == bulletLine {
		return namesTool(l.text) || startsWithTool(l.text)
	}
	cell, _, _ := strings.Cut(strings.TrimLeft(l.text, "| "), "|")
	return namesTool(strings.TrimSpace(cell)) && len(mentionedTools(cell)) > 0
}

// stray checks one line for a key or a heading that is out of place.
func (r *reader) stray(l, next *line) {
	key := strayKey(l.text)
	s, exact := noSection, false
	// A label matters only if a list follows it.
	if l.kind != headingLine && next != nil && next.kind != codeLine && listsTool(next) {
		s, exact = matchHeading(l.text)
	}
	label := s != noSection && s != constraintsSection && (exact || len(words(l.text)) <= 3)
	marker := isCapabilitiesMarker(strings.TrimLeft(l.text, "> "))
	restricts := key != "" && limiting(key) || label && s == blockedSection || marker

	switch {
	case key == "" && !label && !marker:
	case l.unclosed > 0:
		r.reportUnread(restricts, l.number, "%s", unclosedMessage(l))
	case marker:
		r.reportUnread(restricts, l.number, "[CAPABILITIES] is not read here: give it a line of its own, outside any list or quote")
	case key == "":
		r.reportUnread(restricts, l.number, "%.60q is not a heading, so the list after it is not read: write \"## %s\", outside any list or quote", l.text, s)
	case isConstraint(key):
		r.reportUnread(restricts, l.number, "%s is not read here: put it under a \"## Constraints\" heading", key)
	case !r.hasFrontmatter && len(r.skill.forms) == 0 && strings.HasPrefix(l.raw, key+":"):
		r.fail(l.number, "%s is outside the frontmatter, which must start the file and stand between two --- lines", key)
	default:
		r.reportUnread(restricts, l.number, "%s is not read here: put it in the frontmatter, or in a code fence if it is an example", key)
	}
}

func unclosedMessage(l *line) string {
	return fmt.Sprintf("this may be inside the comment or code fence that opens on line %d: close that, and start a comment of several lines on a line of its own", l.unclosed)
}
