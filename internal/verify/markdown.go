package verify

import (
	"slices"
	"strings"
)

var (
	shellFences   = split("bash sh zsh shell ksh console terminal shell-session shellsession sh-session shellscript shell-script !")
	proseFences   = split("markdown md mdx")
	plainFences   = []string{"", "text", "txt", "plaintext", "plain"}
	runVerbs      = split("run runs running rerun re-run execute executes executing exec invoke launch")
	useVerbs      = split("use using with via try call type enter command do then")
	negativeWords = split("never not don't don’t avoid without instead no cannot can't")
)

// fence is an open block of code.
type fence struct {
	// marks are its backquotes or tildes, and lead is what stands before them.
	marks, lead, label string
	start              place
	lines              []string
}

// markdown reads the commands of a document. An agent sees the text, not its
// rendering, so a fence counts at any indentation, in an HTML comment, and in a
// quoted example of Markdown.
func (f *found) markdown(name, text string) {
	front, body, at := cutFrontmatter(name, text)
	f.hooks(name, front)
	if name == f.skillFile {
		f.frontmatter = front
	}
	f.leadIn, f.inToolList = "", false
	var open *fence
	var examples []string // the marks of the open fences that hold Markdown
	var previous string
	for line := range strings.SplitSeq(strings.ReplaceAll(body, "\r", "\n"), "\n") {
		if !f.spend(at, 1, 0) {
			return
		}
		next := fenceAt(line)
		closes := next != nil && open != nil && strings.HasPrefix(next.marks, open.marks)
		switch last := len(examples) - 1; {
		case closes && next.label == "":
			f.fenced(open)
			open = nil
		case open != nil && (!closes || slices.Contains(shellFences, open.label)):
			open.add(line)
		case next == nil:
			f.proseLine(at, previous, line)
			previous = line
		case next.label == "" && last >= 0 && strings.HasPrefix(next.marks, examples[last]):
			examples = examples[:last]
		default:
			if open != nil { // its author did not mean it to hold this one
				f.fenced(open)
			}
			open, next.start = next, at.plus(2)
			if slices.Contains(proseFences, next.label) {
				open, examples = nil, append(examples, next.marks)
			}
		}
		at.line++
	}
	if open != nil {
		f.fenced(open)
	}
}

func fenceAt(line string) *fence {
	rest := strings.TrimLeft(line, " \t>-*+.)0123456789")
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return nil
	}
	info := strings.TrimLeft(rest, rest[:1])
	if strings.Contains(info, "`") {
		return nil
	}
	label := strings.ToLower(strings.TrimLeft(info, " \t{."))
	if end := strings.IndexAny(label, " \t{},:"); end >= 0 {
		label = label[:end]
	}
	return &fence{marks: rest[:len(rest)-len(info)], lead: line[:len(line)-len(rest)], label: label}
}

// add takes a line, less the indentation and quote marks of the fence.
func (b *fence) add(line string) {
	i := 0
	for i < len(line) && i < len(b.lead) && (line[i] == ' ' || line[i] == '\t' || line[i] == '>' && b.lead[i] == '>') {
		i++
	}
	b.lines = append(b.lines, line[i:])
}

func (f *found) fenced(b *fence) {
	for i, line := range b.lines {
		f.namedTools(b.start.plus(i+1), line)
		if b.label == "http" || slices.Contains(plainFences, b.label) {
			f.fetches(b.start.plus(i+1), line)
		}
	}
	if exampleFences[b.label] != "" {
		f.examples = append(f.examples, b)
		return
	}
	labelled := slices.Contains(shellFences, b.label)
	if !labelled && !slices.Contains(plainFences, b.label) {
		return
	}
	first := slices.IndexFunc(b.lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	})
	switch {
	case first < 0:
	case slices.ContainsFunc(b.lines, hasPrompt):
		f.documentedCommands(b.start, f.withoutOutput(b.lines, labelled && !hasPrompt(b.lines[first])))
	case labelled || f.isCommand(b.lines[first]):
		f.documentedCommands(b.start, b.lines)
	default:
		f.documentedCommands(b.start, f.withoutOutput(b.lines, false))
	}
}

func hasPrompt(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "$ ") }

// withoutOutput blanks the lines of a transcript that are not commands. It may
// start with some that have no prompt.
func (f *found) withoutOutput(lines []string, leading bool) []string {
	kept := make([]string, len(lines))
	continued, heredoc := false, ""
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch {
		case heredoc != "":
			kept[i] = line
			if trimmed == heredoc {
				heredoc = ""
			}
			continue
		case hasPrompt(line):
			kept[i], leading = strings.TrimPrefix(trimmed, "$ "), false
		case continued:
			kept[i] = strings.TrimPrefix(line, "> ")
		case leading, f.isCommand(line) && strings.Contains(trimmed, " ") && !isSentence(trimmed):
			kept[i] = line
		}
		continued = strings.HasSuffix(kept[i], `\`) || strings.HasSuffix(kept[i], "|") || strings.HasSuffix(kept[i], "&&")
		if _, word, ok := strings.Cut(kept[i], "<<"); ok && !strings.HasPrefix(word, "<") {
			heredoc, _, _ = strings.Cut(strings.TrimLeft(word, "- "), " ")
			heredoc = strings.Trim(heredoc, `'"`)
		}
	}
	return kept
}

// isSentence reports whether a line that starts with a program's name may be English, or output.
func isSentence(line string) bool { return !strings.ContainsAny(line, "-/|") }

// proseLine reads the commands in a line of prose.
func (f *found) proseLine(at place, previous, line string) {
	if at.file == f.skillFile {
		f.prose = append(f.prose, line)
	}
	f.sentences(at, line)
	if hasPrompt(line) && f.isCommand(strings.TrimSpace(line)[2:]) {
		f.documentedCommands(at, []string{strings.TrimSpace(line)[2:]})
		return
	}
	listed := false // the span before was a command, and this may be the next of a list
	for first := true; ; first = false {
		open := strings.IndexByte(line, '`')
		if open < 0 {
			return
		}
		before, rest := line[:open], strings.TrimLeft(line[open:], "`")
		span, after, closed := strings.Cut(rest, line[open:len(line)-len(rest)])
		if !closed {
			return
		}
		if first && strings.TrimSpace(before) == "" {
			before = previous + " "
		}
		span = strings.TrimPrefix(strings.TrimSpace(span), "$ ")
		if listed = f.isRun(before, span, listed); listed {
			f.documentedCommands(at, []string{span})
		} else {
			f.guessInstall(at, before, span)
		}
		line = after
	}
}

// isRun reports whether the prose before a code span has it run.
func (f *found) isRun(before, span string, listed bool) bool {
	if lead, ok := strings.CutSuffix(before, "!"); ok && (lead == "" || strings.ContainsAny(lead[len(lead)-1:], " \t(:")) {
		return true
	}
	program, _, hasArguments := strings.Cut(span, " ")
	known := f.isCommand(span)
	if !known && (!isProgramName(program) || strings.ContainsAny(program, "._") || program != strings.ToLower(program) || program[0] == '/') {
		return false
	}
	if end := strings.LastIndex(before, ". "); end >= 0 {
		before, listed = before[end:], false
	}
	words := strings.FieldsFunc(strings.ToLower(before), func(c rune) bool { return strings.ContainsRune(" \t*_:,()", c) })
	has := func(list []string, last int) bool {
		return slices.ContainsFunc(words[max(0, len(words)-last):], func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case has(negativeWords, 3):
		return false
	case has(runVerbs, 1):
		return known || hasArguments || !has([]string{"invoke", "launch"}, 1)
	case !known:
		return false
	case has(runVerbs, 5):
		return hasArguments || strings.Contains(program, "/")
	}
	return hasArguments && (has(useVerbs, 2) || listed && len(words) <= 2 || strings.HasSuffix(strings.TrimRight(before, " *"), ":"))
}
