package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
)

// printer writes results to stdout and progress to stderr. Whatever text it is
// given stays text: no control character reaches the terminal.
type printer struct {
	out  *bufio.Writer
	err  io.Writer
	json bool
	// failure is the first value that could not be encoded.
	failure error
	// outScreen and errScreen say which streams a person is watching, and colour
	// whether that person's terminal takes colour.
	outScreen, errScreen, colour bool
	// slow says that a job goes on, unless something else is said first.
	slow *time.Timer
}

// slowAfter is how long a command may keep a person waiting in silence.
const slowAfter = time.Second

func newPrinter(out, err io.Writer) *printer {
	return &printer{out: bufio.NewWriter(out), err: err, outScreen: isTerminal(out), errScreen: isTerminal(err), colour: takesColour(os.Getenv)}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *printer) flush() error { return errors.Join(p.failure, p.out.Flush()) }

// ifSlow tells a person who is kept waiting what for.
func (p *printer) ifSlow(format string, args ...any) {
	p.endWait()
	if text := visible(fmt.Sprintf(format, args...)); p.errScreen {
		p.slow = time.AfterFunc(slowAfter, func() { fmt.Fprintln(p.err, text+"…") })
	}
}

// endWait is called before anything is said or asked.
func (p *printer) endWait() {
	if p.slow != nil {
		p.slow.Stop()
	}
}

// linef prints one line of a result.
func (p *printer) linef(format string, args ...any) { p.colourf(plain, format, args...) }

// colourf prints one line of a result, in a colour where that is wanted.
func (p *printer) colourf(c colour, format string, args ...any) {
	p.line(p.paint(p.outScreen, c, fmt.Sprintf(format, args...)))
}

// verdictf prints a line that starts with a verdict, such as DENY, in that word's colour.
func (p *printer) verdictf(verdict any, width int, format string, args ...any) {
	word := fmt.Sprint(verdict)
	p.line(p.paint(p.outScreen, colourOf(word), fmt.Sprintf("%-*s", width, word)) + visible(fmt.Sprintf(format, args...)))
}

// field prints a labelled line of a result, unless the value is empty.
func (p *printer) field(label string, value any) { p.colourField(plain, label, value) }

func (p *printer) colourField(c colour, label string, value any) {
	if text := fmt.Sprint(value); text != "" {
		p.line(fmt.Sprintf("  %-13s %s", visible(label), p.paint(p.outScreen, c, text)))
	}
}

// line prints text that is safe already. A person sees it at once.
func (p *printer) line(text string) {
	p.endWait()
	p.out.WriteString(text + "\n") //nolint:errcheck // flush reports it
	if p.outScreen {
		_ = p.out.Flush() // flush reports it
	}
}

// columns prints rows with their cells aligned.
func (p *printer) columns(rows [][]string) {
	p.endWait()
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(namesOf(row, visible), "\t"))
	}
	_ = table.Flush() // flush reports it
}

// notef prints one line of progress or advice.
func (p *printer) notef(format string, args ...any) {
	_ = p.out.Flush() // keeps the two streams in order; flush reports a failure
	p.endWait()
	p.note(fmt.Sprintf(format, args...))
}

// note leaves the results alone, so any goroutine may call it.
func (p *printer) note(text string) {
	label, rest, _ := strings.Cut(text, " ")
	if c := map[string]colour{"clawguard:": red, "warning:": yellow}[label]; c != plain {
		fmt.Fprintln(p.err, p.paint(p.errScreen, c, label), visible(rest))
	} else {
		fmt.Fprintln(p.err, visible(text))
	}
}

func (p *printer) errorf(err error) {
	prefix := "clawguard: "
	for line := range strings.Lines(err.Error()) {
		p.notef("%s%s", prefix, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  "))
		prefix = "  "
	}
}

// logger returns a logger whose records are notes: a guard's failures, its
// warnings, and the trace of debug mode.
func (p *printer) logger() *slog.Logger { return slog.New(notes{slog.DiscardHandler, p}) }

type notes struct {
	slog.Handler
	printer *printer
}

func (n notes) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (n notes) Handle(_ context.Context, record slog.Record) error {
	prefix := "clawguard:"
	if record.Level == slog.LevelWarn {
		prefix = "warning:"
	}
	text := strings.TrimPrefix(record.Message, "clawguard: ")
	for attr := range record.Attrs {
		if attr.Key == "error" {
			text += ": " + attr.Value.String()
		} else {
			text += " (" + attr.Key + " " + attr.Value.String() + ")"
		}
	}
	n.printer.note(prefix + " " + text)
	return nil
}

// resultf prints the value with --json, and else a line.
func (p *printer) resultf(value any, format string, args ...any) {
	if p.json {
		p.object(value)
	} else {
		p.linef(format, args...)
	}
}

// object prints a value as one line of JSON. Several values, each an object with fields, become one.
func (p *printer) object(values ...any) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			p.failure = errors.Join(p.failure, err)
			return
		}
	}
	// The encoder writes a line break only after a value.
	line := strings.ReplaceAll(strings.TrimSuffix(lines.String(), "\n"), "}\n{", ",")
	p.line(escape(line, func(r rune) (text string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			text += fmt.Sprintf(`\u%04x`, unit)
		}
		return text
	}))
}

// visible spells out each character that a terminal would obey or hide.
func visible(text string) string {
	return escape(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	hidden := func(r rune) bool { return (r < ' ' || r > '~') && !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if hidden(r) {
			safe.WriteString(spell(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// count says "1 file" or "2 files".
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// clipped is the start of a text, with a mark if there was more.
func clipped(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + "…"
	}
	return text
}
