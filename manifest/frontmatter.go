package manifest

import "strings"

// frontmatter reads the frontmatter, if there is one, and returns the body with
// the number of its first line.
func (r *reader) frontmatter(text string) (body string, first int) {
	opening, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n\ufeff"), "\n")
	if strings.TrimRight(opening, " \t") != "---" {
		return text, 1
	}
	first = 1 + strings.Count(text[:len(text)-len(rest)], "\n")
	var lines []string
	size := 0
	for raw := range strings.Lines(rest) {
		mark := strings.TrimRight(raw, " \t\n")
		if mark == "---" {
			if markdownAfterKeys(lines) {
				break
			}
			r.hasFrontmatter = true
			r.frontmatterYAML(lines, first)
			return rest[size+len(raw):], first + len(lines) + 1
		}
		lines, size = append(lines, expandIndent(raw)), size+len(raw)
	}
	// Never closed, so all of it is body, where a key of ours is an error.
	return text, 1
}

// markdownAfterKeys reports whether the lines between two rules hold a section
// or a [CAPABILITIES] block, which YAML would take for comments and lists.
func markdownAfterKeys(lines []string) bool {
	for i, raw := range lines {
		text := strings.TrimRight(raw, "\n")
		if !strings.HasPrefix(text, " ") && isCapabilitiesMarker(text) {
			return true
		}
		if !strings.HasPrefix(text, "#") {
			continue
		}
		if s, exact := matchHeading(text); s == noSection || !exact {
			continue
		}
		for _, next := range lines[i+1:] {
			if strings.TrimSpace(next) != "" {
				if next[0] != '#' && yamlKey(next) == "" {
					return true
				}
				break
			}
		}
	}
	return false
}

// frontmatterYAML reads the frontmatter whole or, if YAML rejects it, key by key.
func (r *reader) frontmatterYAML(lines []string, first int) {
	source := strings.Join(lines, "")
	y := r.newYAML(formFrontmatter, source, first)
	if y == nil || y.read(source) == nil {
		return
	}
	open := 0 // the line of a broken value that may run on over later keys
	for len(lines) > 0 && r.err == nil {
		end := 1
		for end < len(lines) && yamlKey(lines[end]) == "" {
			end++
		}
		name, field := yamlKey(lines[0]), strings.Join(lines[:end], "")
		source = source[len(field):]
		key, _ := matchKey(name)
		if key != "" && open > 0 {
			r.fail(y.first, "%s may be inside a quote, bracket or code fence that opens at or after line %d: close that", name, open)
		}
		if err := y.read(field); err != nil && key != "" {
			y.unreadable(name, err)
		} else if err != nil {
			_, value, _ := strings.Cut(field, ":")
			value = strings.TrimSpace(value)
			y.brokenField(name, value, lines[:end])
			if open == 0 && (runsOn(value, source) || strings.Count(field, "\n```")%2 == 1) {
				open = y.first
			}
		}
		lines, y.first = lines[end:], y.first+end
	}
}

// brokenField takes a field that is not YAML as plain text.
func (y *yamlReader) brokenField(name, value string, lines []string) {
	y.describe(name, value)
	for i, raw := range lines {
		text, _ := cutBullet(raw)
		key, _ := matchKey(yamlKey(text))
		if key == "" {
			key = strayKey(text)
		}
		if key != "" {
			y.fail(y.first+i, "%s is inside text that is not valid YAML: write it unindented, as \"%s: VALUE\"", key, key)
		}
	}
}

// runsOn reports whether value opens a quote or a bracket that only rest closes.
func runsOn(value, rest string) bool {
	if value == "" {
		return false
	}
	opener := value[:1]
	switch opener {
	case `"`, "'":
		return strings.Count(value, opener)%2 != strings.Count(value, `\`+opener)%2 && strings.Count(rest, opener)%2 == 1
	case "{", "[":
		closer := string(value[0] + 2) // in ASCII, two places after its opener
		return strings.Count(value, opener) > strings.Count(value, closer) && strings.Count(rest, closer) > strings.Count(rest, opener)
	}
	return false
}
