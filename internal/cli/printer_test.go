package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextStaysText(t *testing.T) {
	const text = "é\x1b[2J\r\n\u009b\u202e\U000e0041"
	var out, errs strings.Builder
	p := newPrinter(&out, &errs)
	p.linef("%s", text)
	p.object(text)
	p.errorf(errors.New(text))
	require.NoError(t, p.flush())

	lines := strings.Split(out.String(), "\n")
	assert.Equal(t, []string{`é\x1b[2J\r\n\u009b\u202e\U000e0041`, `"é\u001b[2J\r\n\u009b\u202e\udb40\udc41"`, ""}, lines)
	assert.Equal(t, "clawguard: é\\x1b[2J\\r\n  \\u009b\\u202e\\U000e0041\n", errs.String())
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(lines[1]), &decoded))
	assert.Equal(t, text, decoded)
}

func TestSeveralObjectsArePrintedAsOne(t *testing.T) {
	var out strings.Builder
	p := newPrinter(&out, io.Discard)
	p.object(map[string]any{"a": "}\n{", "b": struct{}{}}, map[string]int{"c": 1})
	require.NoError(t, p.flush())
	assert.Equal(t, `{"a":"}\n{","b":{},"c":1}`+"\n", out.String())
}

func TestTheLoggerSaysFailuresWithTheirCauses(t *testing.T) {
	var errs strings.Builder
	logger := newPrinter(io.Discard, &errs).logger()
	logger.Error("clawguard: a violation could not be recorded", "reason", "OUT_OF_SCOPE", "error", errors.New("disk\x1b full"))
	logger.Warn("clawguard: not yet anchored", "error", errors.New("no route"))
	logger.Info("clawguard: allowed", "rule", "builds")
	assert.Equal(t, `clawguard: a violation could not be recorded (reason OUT_OF_SCOPE): disk\x1b full
warning: not yet anchored: no route
clawguard: allowed (rule builds)
`, errs.String())
}

func TestColourIsForAPersonWhoWantsIt(t *testing.T) {
	const (
		painted   = "\x1b[31mDENY \x1b[0m \\x1b[32m\n\x1b[32m+\\x1b[0m\x1b[0m\n|\x1b[31mclawguard:\x1b[0m \\a\n"
		unpainted = "DENY  \\x1b[32m\n+\\x1b[0m\n|clawguard: \\a\n"
	)
	for _, c := range []struct {
		term, noColor string
		screen, json  bool
		want          string
	}{
		{"xterm", "", true, false, painted},
		{"xterm", "", false, false, unpainted},
		{"xterm", "", true, true, unpainted},
		{"xterm", "1", true, false, unpainted},
		{"dumb", "", true, false, unpainted},
		{"", "", true, false, unpainted},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		var out, errs strings.Builder
		p := newPrinter(&out, &errs)
		p.outScreen, p.errScreen, p.json = c.screen, c.screen, c.json
		p.verdictf("DENY", 5, " %s", "\x1b[32m")
		p.colourf(green, "+%s", "\x1b[0m")
		p.errorf(errors.New("\a"))
		assert.Equal(t, c.want, out.String()+"|"+errs.String(), "%+v", c)
	}
}

func TestAWaitIsSaidOnlyToAPersonKeptInSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var errs strings.Builder
		p := newPrinter(io.Discard, &errs)
		p.ifSlow("in a pipe")
		time.Sleep(2 * slowAfter)
		p.errScreen = true
		p.ifSlow("answered")
		p.linef("the answer")
		time.Sleep(2 * slowAfter)
		p.ifSlow("fetching")
		time.Sleep(2 * slowAfter)
		synctest.Wait()
		assert.Equal(t, "fetching…\n", errs.String())
	})
}
