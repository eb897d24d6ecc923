package flow

import (
	"slices"
	"strconv"
	"strings"
)

// glue joins a list with a separator, given in either order.
func glue(a, b value) value {
	if a.items == nil {
		a, b = b, a
	}
	if a.items == nil {
		return value{text: hole}
	}
	var out strings.Builder
	for i, item := range a.items {
		if out.Len() > maxText {
			break
		}
		if i > 0 {
			out.WriteString(b.text)
		}
		out.WriteString(item.text)
	}
	return value{text: out.String()}
}

// split takes a command line apart at its spaces, and removes its quotes.
func split(v value) value {
	var items []value
	var word []byte
	var quote byte
	for _, c := range []byte(v.text + " ") {
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || c > ' ':
			word = append(word, c)
		case len(word) > 0:
			items = append(items, value{text: string(word), many: strings.Contains(string(word), hole)})
			word = word[:0]
		}
	}
	if quote != 0 {
		items = append(items, value{text: hole, many: true})
	}
	return listOf(items...)
}

// percent fills the directives of a printf-style format.
func percent(format, args value) value {
	items := args.items
	if items == nil {
		items = []value{args}
	}
	var out strings.Builder
	for text := format.text; out.Len() <= maxText; {
		before, after, found := strings.Cut(text, "%")
		out.WriteString(before)
		if !found {
			break
		}
		if strings.HasPrefix(after, "(") {
			_, after, _ = strings.Cut(after, ")")
		}
		after = strings.TrimLeft(after, "0123456789.-+# ")
		switch {
		case strings.HasPrefix(after, "%"):
			out.WriteByte('%')
		case len(items) > 0 && !items[0].many:
			out.WriteString(items[0].text)
			items = items[1:]
		default:
			out.WriteString(hole)
		}
		text = after[min(1, len(after)):]
	}
	return value{text: out.String()}
}

// format fills the braces of a format from the arguments of the call.
func (p *program) format(c call) []value {
	var out []value
	for _, format := range p.subject(c) {
		if strings.Contains(format.text, "${_") {
			// The braces of a hole are not fields, so only its start is kept.
			format.text = format.text[:strings.Index(format.text, "${_")] + "{?}"
		}
		filled := []value{{from: format.from}}
		for text, next := format.text, 0; text != "" && !p.exhausted; {
			before, after, found := strings.Cut(text, "{")
			filled = p.combine(filled, []value{{text: strings.ReplaceAll(before, "}}", "}")}}, concat)
			if !found {
				break
			}
			if strings.HasPrefix(after, "{") {
				filled, text = p.combine(filled, []value{{text: "{"}}, concat), after[1:]
				continue
			}
			var field string
			field, text, _ = strings.Cut(after, "}")
			if end := strings.IndexAny(field, ":!"); end >= 0 {
				field = field[:end]
			}
			at, err := strconv.Atoi(field)
			if field == "" {
				at, next = next, next+1
			} else if err != nil || at < 0 {
				at = len(c.args)
			}
			filled = p.combine(filled, p.argument(c, at, field), concat)
		}
		out = p.union(out, filled)
	}
	return slices.Clip(out)
}
