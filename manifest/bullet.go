package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/limits"
)

// cutBullet returns the text after a bullet or a number. Beyond Markdown's
// markers it knows those of word processors, and a hyphen with no space.
func cutBullet(line string) (text string, ok bool) {
	line = strings.Trim(line, " \t")
	rest := strings.TrimLeft(line, "0123456789")
	switch {
	case line == "":
		return "", false
	case rest != line:
		ok = strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ")")
	case line[0] == '-' && len(line) > 1 && (isAlnum(rune(line[1])) || strings.IndexByte("`*_\"~", line[1]) >= 0):
		return line[1:], true
	case line[0] > unicode.MaxASCII:
		rest = strings.TrimLeft(line, "•◦▪●·‣–—−‐‑")
		return strings.TrimLeft(rest, " \t"), rest != line
	default:
		ok = strings.IndexByte("-*+", line[0]) >= 0
	}
	if !ok || len(rest) > 1 && rest[1] != ' ' && rest[1] != '\t' {
		return line, false
	}
	return strings.TrimLeft(rest[1:], " \t"), true
}

// bulletEntries reads the text of a bullet: entries with commas between them,
// and then perhaps a remark.
func bulletEntries(text string) (entries []string, remark string, err error) {
	if strings.HasPrefix(text, "[ ]") {
		return nil, "", errors.New("an empty checkbox could mean on or off: remove it")
	}
	text = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text, "[x] "), "[X] "), " \t")
	if meansNone(text) {
		return nil, "", nil
	}
	for len(entries) <= limits.MaxEntries {
		entry, rest, quoted := cutEntry(text)
		if err := checkEntry(entry); err != nil {
			return nil, "", err
		}
		if !quoted && entry[0] == '_' && entry[len(entry)-1] == '_' {
			return nil, "", fmt.Errorf("the underscores round %q could be emphasis: put the name in backticks", entry)
		}
		entries = append(entries, entry)
		switch rest = strings.TrimLeft(rest, " \t"); {
		case rest == "" || rest == "." || rest == "," || rest == ";":
			return entries, "", nil
		case rest[0] == ',' || rest[0] == ';':
			text = strings.TrimPrefix(strings.TrimLeft(rest[1:], " \t"), "and ")
		case isRemark(rest), rest[0] == '(' && quoted, rest[0] == ':' && len(rest) > 1 && (quoted || toolLike(entry)):
			return entries, rest, nil
		default:
			return nil, "", fmt.Errorf("cannot read %.60q after %q: write one tool a bullet, as TOOL, TOOL(SCOPE) or TOOL - remark", rest, entry)
		}
	}
	return nil, "", fmt.Errorf("more than the limit of %d entries", limits.MaxEntries)
}

// cutEntry cuts the first entry from text, without the marks round it.
func cutEntry(text string) (entry, rest string, quoted bool) {
	if inner, rest, ok := cutMarks(text, "**"); ok && inner != "" && !strings.HasPrefix(inner, "**") {
		if strings.HasPrefix(rest, "*") { // the entry ends in a wildcard
			inner, rest = inner+"*", rest[1:]
		}
		entry, left, quoted := cutEntry(inner)
		return entry, left + rest, quoted
	}
	for _, mark := range [...]string{"``", "`", `"`, "'"} {
		if inner, rest, ok := cutMarks(text, mark); ok {
			return strings.Trim(inner, " "), rest, true
		}
	}
	end := tokenEnd(text, ",; \t—")
	// In "Azure MCP/list", the space is part of a server's name.
	if end < len(text) && text[end] == ' ' {
		if longer := end + 1 + tokenEnd(text[end+1:], ",; \t"); checkToolName(text[:longer]) == nil {
			end = longer
		}
	}
	entry = strings.TrimRight(text[:end], ".:")
	rest = text[len(entry):]
	// Formatters escape these two.
	return strings.ReplaceAll(strings.ReplaceAll(entry, `\_`, "_"), `\*`, "*"), rest, false
}

func cutMarks(text, mark string) (inner, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, mark); !ok {
		return "", "", false
	}
	return strings.Cut(text, mark)
}

// tokenEnd returns the index of the first separator outside parentheses and braces.
func tokenEnd(text, separators string) int {
	skipTo := 0
	for i, c := range text {
		switch {
		case i < skipTo:
		case c == '(' || c == '{':
			end := strings.IndexByte(text[i+1:], '}')
			if c == '(' {
				end = closingParen(text[i+1:])
			}
			if end < 0 {
				return len(text)
			}
			skipTo = i + end + 2
		case strings.ContainsRune(separators, c):
			return i
		}
	}
	return len(text)
}

// splitList splits text at separators outside parentheses, and unquotes items.
func splitList(text, separators string) (items []string) {
	for {
		if text = strings.TrimLeft(text, separators+" "); text == "" {
			return items
		}
		item, rest, quoted := "", "", false
		if strings.IndexByte("\"'`", text[0]) >= 0 {
			item, rest, quoted = cutMarks(text, text[:1])
		}
		if !quoted || rest != "" && strings.IndexByte(separators, rest[0]) < 0 {
			end := tokenEnd(text, separators)
			item, rest = strings.TrimRight(text[:end], " "), text[end:]
		}
		items, text = append(items, item), rest
	}
}

func isRemark(text string) bool {
	return slices.ContainsFunc([]string{"- ", "-\t", "-- ", "—", "– ", "#", "// "}, func(mark string) bool { return strings.HasPrefix(text, mark) })
}

func meansNone(text string) bool {
	text = strings.Trim(text, "()_*. ")
	return strings.EqualFold(text, "none") || strings.EqualFold(text, "n/a")
}

// oneWordTools are common tools whose names look like ordinary words.
var oneWordTools = [...]string{"Agent", "Bash", "Edit", "Glob", "Grep", "Read", "Skill", "Task", "Write", "exec"}

// toolLike reports whether a valid entry could not be taken for a word of prose.
func toolLike(entry string) bool {
	if entry == "e.g" || entry == "i.e" {
		return false
	}
	return strings.ContainsAny(entry, "._(*") || strings.HasPrefix(entry, "Web") && len(entry) > 3 && unicode.IsUpper(rune(entry[3])) ||
		slices.Contains(oneWordTools[:], entry)
}

// namesTool reports whether a line is a list of tools, and not a sentence.
func namesTool(text string) bool {
	text = text[:min(len(text), limits.MaxEntrySize)]
	entries, remark, err := bulletEntries(text)
	if err == nil {
		return slices.ContainsFunc(entries, toolLike) || len(entries) > 0 && (text[0] == '`' || remark == "" && !strings.HasSuffix(text, "."))
	}
	// "a.b c.d", "a.b (risky)" and "~~a.b~~ - risky" are lists too.
	text = strings.TrimLeft(strings.TrimPrefix(text, "[x]"), "[]|> \t")
	for startsWithTool(text) {
		word, rest, _ := strings.Cut(text, " ")
		if text = strings.TrimLeft(rest, " "); text == "" || isRemark(text) || text[0] == '(' || strings.HasSuffix(word, ":") {
			return true
		}
	}
	return false
}

func startsWithTool(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return len(mentionedTools(word)) > 0
}

// mentionedTools returns the words of a sentence that look like tools' names.
func mentionedTools(text string) (tools []string) {
	for word := range strings.FieldsSeq(text[:min(len(text), limits.MaxEntrySize)]) {
		word = strings.TrimFunc(word, func(c rune) bool { return !isAlnum(c) })
		word, _, _ = strings.Cut(word, "(")
		if toolLike(word) && unicode.IsLetter(rune(word[0])) && checkToolName(word) == nil {
			tools = append(tools, word)
		}
	}
	return tools
}
