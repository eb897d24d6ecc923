package hosts

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Fields says which fields a message has, with a value other than null. They show which host sent it.
type Fields struct {
	message []byte
	// parsed is nil until a field is asked for whose name occurs in the message.
	parsed map[string]present
}

// FieldsOf returns those of a message. One that cannot be read has those before the fault.
func FieldsOf(message []byte) *Fields { return &Fields{message: message} }

// Has reports whether the message has a field. Ask for a rare one first: most messages are then never parsed.
func (f *Fields) Has(name string) bool {
	if f.parsed == nil && bytes.Contains(f.message, []byte(name+`"`)) {
		f.parsed = map[string]present{}
		_ = Decode(f.message, &f.parsed) // the host's own reader reports the fault
	}
	return bool(f.parsed[name])
}

// present passes over a value, which may be a tool's whole result.
type present bool

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *present) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*p = decoder.PeekKind() != 'n'
	return decoder.SkipValue()
}
