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
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// printer writes results to stdout and progress to stderr. Whatever text it is
// given stays text: no control character reaches the terminal.
type printer struct {
	out  *bufio.Writer
	err  io.Writer
	json bool
	// failure is the first value that could not be encoded.
	failure error
}

func newPrinter(out, err io.Writer) *printer { return &printer{out: bufio.NewWriter(out), err: err} }

func (p *printer) flush() error { return errors.Join(p.failure, p.out.Flush()) }

// linef prints one line of a result.
func (p *printer) linef(format string, args ...any) {
	p.out.WriteString(visible(fmt.Sprintf(format, args...)) + "\n") //nolint:errcheck // flush reports it
}

// field prints a labelled line of a result, unless the value is empty.
func (p *printer) field(label string, value any) {
	if text := fmt.Sprint(value); text != "" {
		p.linef("  %-13s %s", label, text)
	}
}

// notef prints one line of progress or advice.
func (p *printer) notef(format string, args ...any) {
	_ = p.out.Flush() // keeps the two streams in order; flush reports a failure
	fmt.Fprintln(p.err, visible(fmt.Sprintf(format, args...)))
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

// Handle may be called from any goroutine, so it leaves the results alone.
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
	_, err := fmt.Fprintln(n.printer.err, prefix, visible(text))
	return err
}

// object prints a value as one line of JSON.
func (p *printer) object(value any) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		p.failure = errors.Join(p.failure, err)
		return
	}
	p.linef("%s", escape(strings.TrimSuffix(line.String(), "\n"), func(r rune) (text string) {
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
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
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
