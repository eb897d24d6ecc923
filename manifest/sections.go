package manifest

import (
	"slices"
	"strings"
)

// body reads the sections and [CAPABILITIES] blocks of the Markdown.
func (r *reader) body(lines []line) {
	var constraints [][]line
	// above is the tool section that a deeper heading has cut short.
	above, aboveLevel := noSection, uint8(0)
	for len(lines) > 0 && r.err == nil {
		head := &lines[0]
		if opensCapabilities(head) {
			r.requireUnambiguous(head)
			lines, above = r.capabilities(lines), noSection
			continue
		}
		end := 1
		for end < len(lines) && lines[end].kind != headingLine && !opensCapabilities(&lines[end]) {
			end++
		}
		part := lines[:end]
		lines = lines[end:]
		if head.kind != headingLine {
			r.prose(part, noSection)
			continue
		}

		s, exact := matchHeading(head.text)
		if head.level <= aboveLevel && !head.underlined {
			above = noSection
		}
		switch {
		case !exact:
			if s == noSection {
				s = above
			}
			r.prose(part, s)
		case s == constraintsSection:
			constraints, above = append(constraints, part[1:]), noSection
		default:
			r.requireUnambiguous(head)
			r.addForm(formSections)
			r.tools(s, part)
			above, aboveLevel = s, head.level
		}
	}
	for _, part := range constraints {
		r.constraints(part)
	}
}

// requireUnambiguous refuses a declaration that some readers would not see.
func (r *reader) requireUnambiguous(l *line) {
	if l.unclosed > 0 {
		r.fail(l.number, "%s", unclosedMessage(l))
	}
}

// tools reads an Allowed Tools or Blocked Tools section, heading included.
func (r *reader) tools(s section, part []line) {
	key := keyAllowed
	if s == blockedSection {
		key = keyBlocked
	}
	var mention *line // the first text, other than an entry, that may name a tool
	listed := false
	for i := 1; i < len(part) && r.err == nil; i++ {
		l, next := &part[i], nextContent(part[i+1:])
		leadsList := next != nil && (next.kind == bulletLine || next.quoted)
		if l.kind == codeLine && mention == nil {
			mention = l
		}
		if l.kind != bulletLine && l.kind != proseLine || l.text == "" {
			continue
		}
		entries, _, err := bulletEntries(l.text)
		named := mentionedTools(l.text)
		switch nested := l.depth > 1 && l.indented(); {
		case opensOther(s, l, leadsList, listed):
			r.fail(l.number, "%.60q is not a heading, so what follows is still under %s: start that list with a heading of its own, such as \"## Blocked Tools\"", l.text, s)
		case strayKey(l.text) != "":
			r.fail(l.number, "%.60q is a setting, not a tool: a constraint goes under \"## Constraints\", and each list of tools under its own heading", l.text)
		case l.kind == proseLine:
			label := leadsList && len(named) == 0
			wrapped := l.indented() && l.block != l.number && len(named) == 0
			if strings.HasPrefix(l.text, "|") || namesTool(l.text) && !label && !wrapped {
				r.fail(l.number, "only bullets are read under %s: write each tool as \"- TOOL\", outside any table or quote", s)
			}
			r.stray(l, next)
			if len(named) > 0 && s == blockedSection && !r.blocked[named[0]] {
				r.warn(l.number, "a sentence blocks nothing: if %q is a tool to block, give it a bullet", named[0])
				mention = l
			}
		case nested && err != nil && len(named) == 0: // a remark on the bullet above
		case nested && s == allowedSection:
			r.fail(l.number, "a nested bullet could be a grant or a limit on the bullet above: unindent it, or write TOOL(SCOPE)")
		case err != nil:
			r.fail(l.number, "under %s: %v", s, err)
		default:
			r.requireUnambiguous(l)
			r.add(key, l.number, entries)
			listed = true
		}
	}
	if !listed && mention != nil {
		r.reportUnread(s == blockedSection, mention.number, "%s has no bullets, and code and sentences declare nothing: write each tool as \"- TOOL\"", s)
	}
}

// opensOther reports whether a line in a tool section is a label that gives the
// bullets after it the opposite meaning.
func opensOther(s section, l *line, leadsList, listed bool) bool {
	if !leadsList || len(l.text) > longestName {
		return false
	}
	if other, exact := matchHeading(l.text); other != noSection && other != s && (exact || len(words(l.text)) <= 2) {
		return l.kind == proseLine || strings.Contains(l.text, " ") && exact
	}
	if l.kind != proseLine || s != allowedSection {
		return false
	}
	w := words(l.text)
	label := strings.HasSuffix(strings.TrimRight(l.text, "*_"), ":") && (listed || len(w) <= 5) || len(w) <= 3 && !l.indented()
	return label && slices.ContainsFunc(w, forbidding)
}

func nextContent(lines []line) *line {
	for i := range lines {
		if lines[i].kind != blankLine {
			return &lines[i]
		}
	}
	return nil
}

// constraints reads the lines under a Constraints heading. Many skills have one
// for prose alone, so an unknown key is an error only beside a tool section.
func (r *reader) constraints(part []line) {
	for i := range part {
		l := &part[i]
		if l.kind != bulletLine && l.kind != proseLine {
			continue
		}
		text := strings.ReplaceAll(l.text, `\_`, "_")
		name, value, ok := cutSetting(text)
		key, exact := matchKey(name)
		switch {
		case isConstraint(key) && exact && !l.quoted && !strings.ContainsAny(name, "[~"):
			r.requireUnambiguous(l)
			r.set(key, l.number, settingValue(value))
		case isConstraint(key) && (strayKey(text) != "" || isSnakeCase(name)):
			r.reportUnread(true, l.number, "cannot read the constraint %q: write \"- %s: VALUE\"", name, key)
		case ok && l.kind == bulletLine && isSnakeCase(name) && slices.Contains(r.skill.forms, formSections):
			r.fail(l.number, "unknown constraint %q: there are %s and %s", name, keyMaxCalls, keyConfirm)
		case l.kind == bulletLine && mentionsConstraint(text) != "":
			r.reportUnread(true, l.number, "cannot read this constraint: write \"- %s: VALUE\"", mentionsConstraint(text))
		default:
			r.stray(l, nextContent(part[i+1:]))
		}
	}
}

func isSnakeCase(name string) bool {
	return strings.Contains(name, "_") && name[0] != '_' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func mentionsConstraint(text string) string {
	for word := range strings.FieldsSeq(text) {
		if key, _ := matchKey(word); isConstraint(key) {
			return key
		}
	}
	return ""
}
