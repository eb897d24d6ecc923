package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// The widths between which a wrapped table follows the terminal's.
const narrowest, widest = 80, 120

// table prints rows whose last cell may be long, and wraps that under itself.
type table struct {
	*printer
	// widths are those of all the columns but the last.
	widths []int
	width  int
}

// newTable sizes its columns for the rows. A cell that would leave the last too little room pushes that to the next line.
func (p *printer) newTable(rows [][]string) *table {
	t := &table{printer: p, widths: make([]int, len(rows[0])-1), width: widest}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		t.width = min(max(width, narrowest), widest)
	}
	for _, row := range rows {
		for i := range t.widths {
			t.widths[i] = max(t.widths[i], min(utf8.RuneCountInString(visible(row[i])), t.width/4-2))
		}
	}
	return t
}

func (t *table) row(cells []string) {
	line, start := "", 0
	for i, width := range t.widths {
		start += width + 2
		line = fmt.Sprintf("%-*s", start, line+visible(cells[i])+"  ")
	}
	if utf8.RuneCountInString(line) > start {
		t.line(strings.TrimRight(line, " "))
		line = strings.Repeat(" ", start)
	}
	t.wrapped(plain, line, cells[len(t.widths)])
}

// wrapped prints a text after a start, and indents its further lines as far.
func (t *table) wrapped(c colour, start, text string) {
	indent := utf8.RuneCountInString(start)
	line := ""
	for word := range strings.FieldsSeq(visible(text)) {
		if line != "" && indent+utf8.RuneCountInString(line+word) > t.width {
			t.colourf(c, "%s", start+strings.TrimSuffix(line, " "))
			start, line = strings.Repeat(" ", indent), ""
		}
		line += word + " "
	}
	t.colourf(c, "%s", strings.TrimRight(start+line, " "))
}

// shortPath writes a folder from the current one or the user's home, if it is in either.
func shortPath(dir string) string {
	home, _ := os.UserHomeDir() // without one, the path stays whole
	here, _ := os.Getwd()
	for _, from := range []struct{ dir, mark string }{{here, "."}, {home, "~"}} {
		base, err := filepath.EvalSymlinks(from.dir)
		if rest, ok := strings.CutPrefix(dir, base+string(filepath.Separator)); ok && err == nil {
			return from.mark + string(filepath.Separator) + rest
		}
	}
	return dir
}

// shortSource leaves out of an address what people do not type, and of a folder its start.
func shortSource(source string) string {
	if dir, ok := strings.CutPrefix(source, "folder "); ok {
		return shortFolder(dir)
	}
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(source, "https://"), "github.com/"), ".git")
}

// shortFolder fits a folder in a column.
func shortFolder(dir string) string {
	const most = widest/4 - 2
	runes := []rune(shortPath(dir))
	if len(runes) > most {
		return "…" + string(runes[len(runes)-most+1:])
	}
	return string(runes)
}
