package policy

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxCallSize is the size of the largest call that is read as JSON, in bytes.
const MaxCallSize = 16 << 20

// DecodeJSON reads a [Call] or its parameters. It refuses what another reader
// might take differently: a repeated, unknown or wrongly cased key, and text
// that is not UTF-8. A number keeps its digits, where a float64 might lose some.
func DecodeJSON(data []byte, into any) error {
	if len(data) > MaxCallSize {
		return fmt.Errorf("it is longer than %d bytes", MaxCallSize)
	}
	options := json.RejectUnknownMembers(true)
	if hasLongNumber(data) {
		options = json.JoinOptions(options, json.WithUnmarshalers(json.UnmarshalFromFunc(keepLongNumber)))
	}
	err := json.Unmarshal(data, into, options)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		switch key := wrong.JSONPointer.LastToken(); {
		case errors.Is(err, json.ErrUnknownName):
			return fmt.Errorf("the key %.100q is unknown", key)
		case key == "":
			return errors.New("it is not a JSON object")
		case wrong.JSONKind == '"' && wrong.Err != nil: // a word that is not among those allowed
			return fmt.Errorf("the value of %.100q: %w", key, wrong.Err)
		default:
			return fmt.Errorf("the value of %.100q has the wrong type", key)
		}
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not JSON at byte %d: %w", broken.ByteOffset+1, broken.Err)
	}
	return err
}

// LongNumber is a number as it was written. Were it rounded, two calls could share
// an approval or a mandate, and a person would be shown another amount.
type LongNumber string

// Float64 returns the nearest float.
func (n LongNumber) Float64() (float64, error) { return strconv.ParseFloat(string(n), 64) }

// MarshalJSON writes the number as it was read.
func (n LongNumber) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// hasLongNumber reports whether text has a run of more digits than a float64 always keeps.
func hasLongNumber(text []byte) bool {
	digits := 0
	for _, c := range text {
		if c-'0' > 9 && c != '.' {
			digits = 0
		} else if digits++; digits > 15 {
			return true
		}
	}
	return false
}

func keepLongNumber(decoder *jsontext.Decoder, into *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported // which asks for the usual reading
	}
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	number, err := strconv.ParseFloat(string(text), 64)
	if *into = number; hasLongNumber(text) && strconv.FormatFloat(number, 'f', -1, 64) != string(text) {
		*into = LongNumber(text)
	}
	return err
}
