package hosts

import "github.com/go-json-experiment/json/jsontext"

// Fields says which fields a message has, with a value other than null. They show which host sent it.
type Fields map[string]present

// FieldsOf returns those of a message. Of one that cannot be read, it returns those before the fault.
func FieldsOf(message []byte) (fields Fields) {
	_ = Decode(message, &fields) // the host's own reader reports the fault
	return fields
}

// Has reports whether the message has a field.
func (f Fields) Has(name string) bool { return bool(f[name]) }

// present passes over a value, which may be a tool's whole result.
type present bool

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *present) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*p = decoder.PeekKind() != 'n'
	return decoder.SkipValue()
}
