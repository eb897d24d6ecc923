package manifest

import (
	"bytes"
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/clawguard/clawguard/internal/limits"
)

type lineKind uint8

const (
	blankLine lineKind = iota
	proseLine
	bulletLine
	headingLine
	ruleLine // a thematic break, or a heading's underline
	codeLine
)

// line is one line of the body, with the structure that Markdown gives it.
type line struct {
	number int
	start  int    // its offset in the body
	raw    string // as written, but for HTML comments
	text   string // without indentation, bullet or the marks of a heading
	kind   lineKind
	level  uint8 // of a heading
	depth  uint8 // how many list items it is in
	quoted bool
	// underlined is set on a heading whose next line is its underline.
	underlined bool
	// block is the number of the first line of its paragraph or comment.
	block int
	// unclosed is the number of an earlier line that opens a comment or a fence
	// with no proper end, so that readers differ on whether this line is in it.
	unclosed int
}

// outline is the lines of a body.
type outline struct {
	lines   []line
	work    int // the levels of nesting, summed over the lines so far
	tooDeep int // the line at which a limit was passed
}

// outline splits the body, whose first line has the given number, into lines.
func (r *reader) outline(body string, first int) []line {
	if r.err != nil {
		return nil
	}
	// A last line of prose shows up a fence that is never closed, by falling in it.
	body += "\n\n."
	o := outline{lines: make([]line, 0, strings.Count(body, "\n")+1)}
	start, markers := 0, 0
	for raw := range strings.SplitSeq(body, "\n") {
		l := line{number: first + len(o.lines), start: start, raw: raw, kind: proseLine}
		n := countMarkers(raw)
		if markers += n; n > limits.MaxNesting || markers > limits.MaxSkillFileLines {
			r.fail(l.number, "too many bullets and quote marks: the limits are %d on a line and %d in all", limits.MaxNesting, limits.MaxSkillFileLines)
			return nil
		}
		o.lines = append(o.lines, l)
		start += len(raw) + 1
	}

	blocks := []util.PrioritizedValue[parser.BlockParser]{}
	for i, p := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), limitedParser{parser.NewListParser(), &o}, parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), limitedParser{parser.NewBlockquoteParser(), &o},
		commentsOnly{parser.NewHTMLBlockParser()}, parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized(p, i))
	}
	tree := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...)).Parse([]byte(body))
	if o.tooDeep > 0 {
		r.fail(o.tooDeep, "lists and quotes nest too deep: the limits are %d levels, and %d for the levels of all lines together", limits.MaxNesting, limits.MaxNestedLines)
		return nil
	}
	o.mark(tree.(ast.BlockNode), 0, false)
	o.dropComments(body)

	lines := o.lines[:len(o.lines)-1]
	for i := range lines {
		lines[i].classify()
	}
	return lines
}

// countMarkers counts the bullets and quote marks that open a line.
func countMarkers(raw string) (n int) {
	if strings.Trim(raw, "-* \t") == "" && len(raw) < longestName*2 {
		return min(1, len(raw)) // a rule
	}
	for ; n <= limits.MaxNesting; n++ {
		var ok bool
		if raw, ok = strings.CutPrefix(strings.TrimLeft(raw, " \t"), ">"); ok {
			continue
		}
		if raw, ok = cutBullet(raw); !ok {
			break
		}
	}
	return n
}

// limitedParser stops a container parser at the limits, since every open container
// adds to the time and memory that every line costs.
type limitedParser struct {
	parser.BlockParser
	outline *outline
}

func (m limitedParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	o := m.outline
	if o.work++; o.tooDeep == 0 && (o.work > limits.MaxNestedLines || len(pc.OpenedBlocks()) > 2*limits.MaxNesting) {
		at, _ := reader.Position()
		o.tooDeep = o.lines[min(at, len(o.lines)-1)].number
	}
	if o.tooDeep > 0 {
		return parser.Close
	}
	return m.BlockParser.Continue(node, reader, pc)
}

// commentsOnly leaves other HTML as text, so that a section straight after a
// tag such as <details> is still read.
type commentsOnly struct{ parser.BlockParser }

func (c commentsOnly) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if rest, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// index returns the index of the line that holds an offset.
func (o *outline) index(offset int) int {
	return max(0, sort.Search(len(o.lines), func(i int) bool { return o.lines[i].start > offset })-1)
}

// mark copies the structure of the tree under node to the lines.
func (o *outline) mark(node ast.BlockNode, depth uint8, quoted bool) {
	switch node.Kind() {
	case ast.KindListItem:
		depth++
	case ast.KindBlockquote:
		quoted = true
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if block, ok := child.(ast.BlockNode); ok {
			o.mark(block, depth, quoted)
		}
	}

	segments := node.Source()
	switch node := node.(type) {
	case *ast.HTMLBlock:
		segments = node.Value.Segments()
	case *ast.CodeBlock:
		segments = node.Value.Segments()
	}
	first, last := o.index(node.Pos()), o.index(node.Pos())
	if len(segments) > 0 {
		first, last = o.index(segments[0].Start), o.index(segments[len(segments)-1].Start)
	} else if node.HasChildren() {
		return
	}
	switch node := node.(type) {
	case *ast.ThematicBreak:
		o.lines[first].kind = ruleLine
	case *ast.Heading:
		o.markHeading(node, last, quoted)
	case *ast.CodeBlock:
		if node.CodeBlockKind == ast.CodeBlockKindFenced {
			o.markFence(o.index(node.Pos()), last)
		} else if isFence(o.lines[first].raw) {
			o.markFence(first, last)
		}
	}
	for i := first; i <= last; i++ {
		l := &o.lines[i]
		l.depth, l.quoted, l.block = depth, quoted, o.lines[first].number
	}
}

func (o *outline) markHeading(node *ast.Heading, at int, quoted bool) {
	l := &o.lines[at]
	if _, bullet := cutBullet(l.raw); quoted || bullet && node.Parent().Kind() == ast.KindListItem {
		return
	}
	l.kind, l.level = headingLine, uint8(node.Level)
	if node.HeadingKind == ast.HeadingKindSetext {
		l.underlined = true
		o.lines[min(at+1, len(o.lines)-1)].kind = ruleLine
	}
}

// markFence marks a fenced block, from its opening line to its last of content.
func (o *outline) markFence(first, last int) {
	unclosed := last == len(o.lines)-1
	if !unclosed && isFence(o.lines[last+1].raw) {
		last++
	}
	for i := first; i <= last; i++ {
		o.lines[i].kind = codeLine
		if unclosed && i > first {
			o.lines[i].kind, o.lines[i].unclosed = proseLine, o.lines[first].number
		}
	}
}

func isFence(raw string) bool {
	raw = strings.TrimLeft(raw, "> \t")
	return strings.HasPrefix(raw, "```") || strings.HasPrefix(raw, "~~~")
}

// dropComments removes HTML comments from the lines. One that does not end in
// the block where it starts stays, and puts the lines it may cover in doubt.
func (o *outline) dropComments(body string) {
	clean, done := []byte(nil), 0
	for i := range o.lines {
		l := &o.lines[i]
		for end := l.start + len(l.raw); l.kind != codeLine && l.unclosed == 0 && done < end; {
			from := max(done, l.start)
			open := commentStart(body[from:end])
			if open < 0 {
				break
			}
			open += from
			done = len(body)
			if n := strings.Index(body[open+2:], "-->"); n >= 0 {
				done = open + 2 + n + len("-->")
			}
			last := o.index(done - 1)
			if done == len(body) || o.lines[last].block != l.block {
				for j := i + 1; j <= last; j++ {
					o.lines[j].unclosed = l.number
				}
				break
			}
			if clean == nil {
				clean = []byte(body)
			}
			clear(clean[open:done]) // the text holds no NUL of its own
		}
		if clean != nil {
			l.raw = strings.ReplaceAll(string(clean[l.start:l.start+len(l.raw)]), "\x00", "")
		}
	}
}

// commentStart returns the index of the first "<!--" outside code spans, or -1.
func commentStart(s string) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '`':
			rest := strings.TrimLeft(s[i:], "`")
			ticks := s[i : len(s)-len(rest)]
			i += len(ticks) - 1
			if n := strings.Index(rest[:min(len(rest), limits.MaxEntrySize)], ticks); n >= 0 {
				i += n + len(ticks)
			}
		case '<':
			if strings.HasPrefix(s[i:], "<!--") {
				return i
			}
		}
	}
	return -1
}

func (l *line) classify() {
	l.text = strings.Trim(l.raw, " \t")
	if l.underlined {
		// A rule straight after an entry does not make it a heading.
		text, bullet := cutBullet(l.text)
		if s, _ := matchHeading(text); s == noSection && (bullet || startsWithTool(text)) {
			l.kind, l.underlined = proseLine, false
		}
	}
	switch {
	case l.kind == headingLine:
		l.text = strings.Trim(l.text, "# \t")
	case l.kind != proseLine:
	case l.text == "":
		l.kind = blankLine
	case l.quoted:
		l.text, _ = cutBullet(strings.TrimLeft(l.text, "> \t"))
	default:
		if text, ok := cutBullet(l.text); ok {
			l.kind, l.text = bulletLine, text
		}
	}
}

func (l *line) indented() bool {
	return strings.HasPrefix(l.raw, " ") || strings.HasPrefix(l.raw, "\t")
}
