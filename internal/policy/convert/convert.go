package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/titanous/json5"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/policy"
)

// maxBrackets bounds the nesting of a JSON5 text, whose reader has no limit of its own.
const maxBrackets = 100_000

// Result is an imported policy.
type Result struct {
	// Form is "predicate", "harness" or, for a file that needed no change, "clawguard".
	Form string `json:"form"`
	// Policy is the text of a policy file that loads.
	Policy   string   `json:"policy"`
	Warnings []string `json:"warnings"`
}

// Import converts a Predicate policy or a Safety Harness config, and checks that
// the result loads in the given place.
func Import(text []byte, place policy.Place) (*Result, error) {
	if len(text) > policy.MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", policy.MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	top, err := decode(text)
	if err != nil {
		return nil, err
	}
	b := &builder{place: place, file: policy.File{Version: policy.FileVersion}, ids: map[string]bool{}, warnings: []string{}}
	result := &Result{Form: "clawguard", Policy: string(text)}
	switch {
	case isPredicate(top):
		result.Form, err = "predicate", b.predicate(top)
	case top["plugins"] != nil || top["rules"] == nil && top["defaults"] == nil && top["version"] == nil:
		result.Form, err = "harness", b.harness(top)
	}
	if err == nil && result.Form != "clawguard" {
		result.Policy, err = b.text()
	}
	if err == nil {
		err = b.check(result.Policy)
	}
	if err != nil {
		return nil, err
	}
	result.Warnings = b.warnings
	return result, nil
}

// decode reads JSON5 or YAML. Some texts are both and mean different things, so JSON5 comes first.
func decode(text []byte) (top map[string]any, err error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("it has more than %d lists and objects", maxBrackets)
	}
	notJSON := json5.Unmarshal(append(slices.Clip(text), '\n'), &top)
	if notJSON != nil {
		top = nil
		documents := yaml.NewDecoder(bytes.NewReader(text))
		if err := documents.Decode(&top); err != nil {
			return nil, fmt.Errorf("it is neither JSON5 (%w) nor YAML (%w)", notJSON, err)
		}
		var more any
		if err := documents.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
			return nil, errors.New("it holds more than one YAML document; import each on its own")
		}
	}
	if top == nil {
		return nil, errors.New("it holds no policy")
	}
	// The JSON5 reader keeps the last of two equal keys, which could drop a deny.
	if _, err := jsontext.NewDecoder(bytes.NewReader(text)).ReadValue(); errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, err
	}
	return top, nil
}

// builder collects the policy that is being made.
type builder struct {
	place    policy.Place
	file     policy.File
	ids      map[string]bool
	warnings []string
}

func (b *builder) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

// add appends a rule, under an id of its own: a repeated one would replace the earlier rule.
func (b *builder) add(rule policy.Rule) {
	for n, id := 2, rule.ID; b.ids[rule.ID]; n++ {
		rule.ID = fmt.Sprintf("%s-%d", id, n)
	}
	b.ids[rule.ID] = true
	b.file.Rules = append(b.file.Rules, rule)
}

func (b *builder) text() (string, error) {
	text := bytes.NewBufferString("# Imported by `clawguard policy import`. For each action, the first rule that matches decides.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(b.file), encoder.Close())
	return text.String(), err
}

// check loads the text, and warns of denies and allows that will have no effect.
func (b *builder) check(text string) error {
	file, err := policy.ParseFile("as imported", []byte(text))
	if err != nil {
		return err
	}
	loaded, err := policy.New(policy.Merge(file), policy.Source{}, b.place)
	if err != nil {
		return err
	}
	denies := map[string]bool{}
	for _, rule := range file.Rules {
		denies[rule.Place] = rule.Effect != nil && *rule.Effect == policy.Deny
	}
	for _, finding := range slices.Concat(slices.DeleteFunc(loaded.Shadowed(), func(f policy.Finding) bool { return !denies[f.Place] }), loaded.Overridden()) {
		b.warnf("rule %s: %s", finding.Rule, finding.Message)
	}
	return nil
}

// settings is an object whose keys are taken one by one, so that none is passed over.
type settings struct {
	values map[string]any
	// prefix leads a key in a message.
	prefix string
	errs   *[]error
}

func newSettings(values map[string]any, prefix string) settings {
	return settings{maps.Clone(values), prefix, new([]error)}
}

func (s settings) failf(key, format string, args ...any) {
	*s.errs = append(*s.errs, fmt.Errorf("%s%s: %s", s.prefix, key, fmt.Sprintf(format, args...)))
}

// take removes a key, and returns its value or else the fallback.
func take[T any](s settings, key, want string, fallback T) T {
	value := s.values[key]
	delete(s.values, key)
	typed, ok := value.(T)
	if ok {
		return typed
	}
	if value != nil {
		s.failf(key, "want %s", want)
	}
	return fallback
}

func (s settings) text(key string) string { return take(s, key, "text", "") }

func (s settings) flag(key string, fallback bool) bool {
	return take(s, key, "true or false", fallback)
}

func (s settings) object(key string) settings {
	return settings{maps.Clone(take[map[string]any](s, key, "keys with values", nil)), s.prefix + key + ".", s.errs}
}

// list takes a list of texts, which may be written as its only item.
func (s settings) list(key string) (texts []string) {
	if text, ok := s.values[key].(string); ok {
		s.values[key] = []any{text}
	}
	for _, item := range take[[]any](s, key, "a list of texts", nil) {
		if text, _ := item.(string); text != "" {
			texts = append(texts, text)
		} else {
			s.failf(key, "want a list of texts, none of them empty")
		}
	}
	return texts
}

// finish refuses each key that is left, and returns all errors so far.
func (s settings) finish() error {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		s.failf(key, "ClawGuard has nothing that does this; remove it to import the rest")
	}
	return errors.Join(*s.errs...)
}
