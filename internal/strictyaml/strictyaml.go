// Package strictyaml reads the YAML files that people write for ClawGuard, and
// passes over nothing in them.
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decode reads text's one document. An unknown key is an error, and an empty
// text sets nothing.
func Decode(text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	for err == nil {
		var more any
		if err = decoder.Decode(&more); more != nil {
			return errors.New("it holds more than one YAML document; remove the --- between them")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(plain(strings.Join(wrong.Errors[:min(len(wrong.Errors), 5)], "; ")))
	}
	return withCause(err, text)
}

// withCause names what an editor or pasting from a page leaves in a text, which the decoder's message does not show.
func withCause(err error, text []byte) error {
	for _, pasted := range [][2]string{
		{"(?m)^```", "is a Markdown fence; remove it"},
		{`(?m)^ *\t`, "is indented with a tab; use spaces"},
		{`(?m)(^[ -]*|:)\x{a0}`, "has a no-break space; type a plain one"},
	} {
		if at := regexp.MustCompile(pasted[0]).FindIndex(text); at != nil {
			return fmt.Errorf("%w (line %d %s)", err, 1+bytes.Count(text[:at[0]], []byte("\n")), pasted[1])
		}
	}
	return err
}

// plain takes Go's type names out of the decoder's message.
func plain(message string) string {
	for _, rewrite := range [][2]string{
		{`field (\S+) not found in type [\w.]+`, `unknown key "$1"`},
		{`cannot unmarshal [^;]* into time\.Duration`, `want a time with its unit, such as 10s`},
		{`cannot unmarshal [^;]* into u?int\d*`, `want a whole number, with no quotes`},
		{`cannot unmarshal [^;]* into float\d*`, `want a number, with no quotes`},
		{`cannot unmarshal [^;]* into bool`, `want true or false`},
		{`cannot unmarshal [^;]* into string`, `want text`},
		{`cannot unmarshal [^;]* into \[\][^;]+`, `want a list, with - before each item`},
		{`cannot unmarshal [^;]+`, `want keys with values`},
	} {
		message = regexp.MustCompile(rewrite[0]).ReplaceAllString(message, rewrite[1])
	}
	return message
}
