package audit

import (
	"strconv"
	"strings"
)

// decodePlain reads a line up to its check, or a leaf up to its last brace, exactly
// as this package lays it out. It reports false for any other, or one with escapes
// or counts. It spares most lines encoding/json, which costs more than all the rest of a seal.
func decodePlain(body []byte) (e entry, ok bool) {
	f := fields{rest: string(body)}
	if !strings.HasPrefix(f.rest, lineStart) {
		return entry{}, false
	}
	e.Format = format
	e.Sequence = f.number(lineStart)
	e.Timestamp = f.number(`,"timestamp":`)
	e.SkillID = f.text(`,"skillId":`)
	e.BlockedTool = f.text(`,"blockedTool":`)
	e.AgentID = f.text(`,"agentId":`)
	e.SessionID = f.text(`,"sessionId":`)
	e.Reason = f.text(`,"reason":`)
	e.Resource = f.text(`,"resource":`)
	e.Rule = f.text(`,"rule":`)
	e.Mode = f.text(`,"mode":`)
	e.Outcome = Outcome(f.text(`,"outcome":`))
	if hash := f.text(`,"manifestHash":`); hash != "" && e.ManifestHash.UnmarshalText([]byte(hash)) != nil {
		return entry{}, false
	}
	e.StateHash = f.text(`,"stateHash":`)
	e.Public = Public(f.number(`,"public":`))
	e.Fold = f.number(`,"fold":`)
	return e, f.rest == ""
}

// fields takes keys from the front of a line. It leaves one that it cannot read.
type fields struct{ rest string }

func (f *fields) number(key string) int64 {
	value, found := strings.CutPrefix(f.rest, key)
	if !found {
		return 0
	}
	digits, _, _ := strings.Cut(value, ",")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err == nil {
		f.rest = value[len(digits):]
	}
	return number
}

func (f *fields) text(key string) string {
	value, found := strings.CutPrefix(f.rest, key)
	if !found || !strings.HasPrefix(value, `"`) {
		return ""
	}
	text, rest, closed := strings.Cut(value[1:], `"`)
	if closed && !strings.Contains(text, `\`) {
		f.rest = rest
	}
	return text
}
