package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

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
