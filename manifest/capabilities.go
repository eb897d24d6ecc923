package manifest

import (
	"strings"
	"unicode"
)

func isCapabilitiesMarker(text string) bool {
	text = strings.Trim(text, "*_:# \t")
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, `\[`) || len(text) > longestName {
		return false
	}
	name, rest, _ := strings.Cut(strings.TrimLeft(text, `\[`), "]")
	rest = strings.TrimLeft(rest, " \t")
	return strings.EqualFold(strings.Trim(name, `\ `), "capabilities") && (rest == "" || rest[0] == '#')
}

func opensCapabilities(l *line) bool {
	return (l.kind == proseLine || l.kind == headingLine) && !l.quoted && isCapabilitiesMarker(l.text)
}

// capabilities reads the block that lines[0] opens, and returns the lines after it.
func (r *reader) capabilities(lines []line) []line {
	r.addForm(formCapabilities)
	marker, lines := &lines[0], lines[1:]
	end := 0
	for end < len(lines) && !endsCapabilities(lines[end:]) {
		end++
	}

	// Prose is blanked, and not removed, so that YAML counts lines as the file does.
	var source strings.Builder
	var prose []line
	inProse, apart, last := false, false, ""
	for i := range lines[:end] {
		l := &lines[i]
		comment := strings.HasPrefix(strings.TrimLeft(l.raw, " \t"), "#")
		name := yamlKey(strings.TrimLeft(l.raw, " \t"))
		key, _ := matchKey(name)
		switch {
		case l.kind == blankLine || l.kind == ruleLine || l.kind == codeLine:
			apart, inProse = true, inProse || l.kind == codeLine
			source.WriteByte('\n')
			continue
		case key != "" || isSnakeCase(name) && !l.indented():
			inProse, last = false, key
		case apart && !comment && !l.indented() && l.kind != bulletLine && (name == "" || !unicode.IsLower(rune(name[0]))):
			inProse = true
		}
		apart = apart && comment
		if inProse {
			prose = append(prose, *l)
		} else {
			if comment && last != keyBlocked {
				r.strayComment(l, nextContent(lines[i+1:end]))
			}
			r.requireUnambiguous(l)
			source.WriteString(expandIndent(l.raw))
		}
		source.WriteByte('\n')
	}
	if last == "" {
		defer r.fail(marker.number, "no allowed_tools or blocked_tools follows [CAPABILITIES]: write the YAML straight after it, outside any code fence")
	}
	r.capabilitiesYAML(source.String(), marker.number+1)

	// Bullets that are cut off from blocked_tools may have been meant for it.
	if last != keyBlocked {
		r.prose(prose, noSection)
		return lines[end:]
	}
	r.prose(prose, blockedSection)
	if end < len(lines) && (!apart || lines[end].indented()) {
		s, _ := matchHeading(lines[end].text)
		if next := nextContent(lines[end+1:]); s == noSection && next != nil && next.kind == bulletLine && namesTool(next.text) {
			r.fail(lines[end].number, "this heading ends the [CAPABILITIES] block in the middle of a list: start a comment with one #")
		}
	}
	return lines[end:]
}

// strayComment refuses a comment that reads as the heading of a list to block.
func (r *reader) strayComment(l, next *line) {
	if s, _ := matchHeading(l.text); s == blockedSection && next != nil && (next.kind == bulletLine || listsTool(next) && yamlKey(next.raw) == "") {
		r.fail(l.number, "this is a YAML comment, so the list after it is not blocked: write blocked_tools: or \"## Blocked Tools\"")
	}
}

// endsCapabilities reports whether lines[0] is past the end of a block. A
// heading of level one is a YAML comment, unless it plainly opens a section.
func endsCapabilities(lines []line) bool {
	l := &lines[0]
	if l.kind != headingLine || opensCapabilities(l) {
		return opensCapabilities(l)
	}
	s, exact := matchHeading(l.text)
	if l.underlined {
		// A rule straight after the YAML underlines its last line.
		return exact && !strings.Contains(l.text, "_") || !l.indented() && yamlKey(l.raw) == ""
	}
	if l.level > 1 {
		return true
	}
	next := nextContent(lines[1:])
	return next != nil && yamlKey(strings.TrimLeft(next.raw, " ")) == "" && s != noSection && (!l.indented() && exact || s == blockedSection && (exact || !l.indented()))
}
