package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/strictyaml"
)

const (
	// settingKey is the key of config.yaml under which the choices are kept, by the secret's name.
	settingKey = "secrets"
	maxConfig  = 1 << 20
)

// Choice is where the user has said that a secret's value comes from. One field is set.
type Choice struct {
	// Command prints the value. It is run by sh.
	Command  string `yaml:"command,omitempty"  json:"command,omitempty"`
	Variable string `yaml:"variable,omitempty" json:"variable,omitempty"`
	// Keyring is SERVICE or SERVICE/ACCOUNT.
	Keyring string `yaml:"keyring,omitempty" json:"keyring,omitempty"`
}

func (c Choice) String() string {
	switch {
	case c.Command != "":
		return "the command `" + c.Command + "`"
	case c.Keyring != "":
		return "the keyring, by `" + strings.Join(keyringLookup(c.Keyring), " ") + "`"
	}
	return "the variable $" + c.Variable
}

// check repeats nothing that may be a value in the wrong place.
func (c Choice) check(name string) error {
	given := slices.DeleteFunc([]string{c.Command, c.Variable, c.Keyring}, func(text string) bool { return text == "" })
	switch {
	case !secret.IsName(name):
		return errors.New("a secret's name is that of a variable, such as GH_TOKEN, with no value or host")
	case len(given) != 1 || strings.TrimSpace(given[0]) == "":
		return fmt.Errorf("%s needs exactly one of command, variable and keyring", name)
	case c.Variable != "" && !secret.IsName(c.Variable):
		return fmt.Errorf("the variable of %s must be a name, with no $", name)
	case strings.HasPrefix(c.Keyring, "/"):
		return fmt.Errorf("the keyring of %s must be SERVICE or SERVICE/ACCOUNT", name)
	}
	return nil
}

// Choices returns the user's, by the secret's name. They are read apart from the other
// settings, so that a mistake in them costs a command its secrets, and denies no call.
func Choices(home config.Home) (map[string]Choice, error) {
	text, err := readConfig(home)
	if err != nil {
		return nil, err
	}
	var file struct {
		Secrets map[string]Choice    `yaml:"secrets"`
		Others  map[string]yaml.Node `yaml:",inline"`
	}
	err = strictyaml.Decode(text, &file)
	for _, name := range slices.Sorted(maps.Keys(file.Secrets)) {
		if err == nil {
			err = file.Secrets[name].check(name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; under %s, write each as NAME: {command: COMMAND}, {variable: OTHER} or {keyring: SERVICE}", home.ConfigFile(), err, settingKey)
	}
	return file.Secrets, nil
}

func readConfig(home config.Home) ([]byte, error) {
	text, err := limits.ReadFile(os.OpenFile, home.ConfigFile(), maxConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Choose saves where a secret's value comes from.
func Choose(home config.Home, name string, c Choice) error {
	if err := c.check(name); err != nil {
		return err
	}
	var value yaml.Node
	if err := value.Encode(c); err != nil {
		return err
	}
	_, err := editChoices(home, func(choices *yaml.Node) bool {
		if at := valueAt(choices, name); at > 0 {
			choices.Content[at] = &value
		} else {
			choices.Content = append(choices.Content, textNode(name), &value)
		}
		return true
	})
	return err
}

// Forget removes the choice for a secret, and reports whether there was one.
func Forget(home config.Home, name string) (bool, error) {
	return editChoices(home, func(choices *yaml.Node) bool { return removeKey(choices, name) })
}

// editChoices rewrites config.yaml, with its other settings and its comments, if edit changes the choices.
func editChoices(home config.Home, edit func(choices *yaml.Node) (changed bool)) (bool, error) {
	if err := os.MkdirAll(home.Path("locks"), 0o700); err != nil {
		return false, durable.Explain(err)
	}
	unlock, err := durable.LockPromptly(home.Path("locks", "config.lock"))
	if err != nil {
		return false, err
	}
	defer unlock()
	text, err := readConfig(home)
	if err != nil {
		return false, err
	}
	path := home.ConfigFile()
	var document yaml.Node
	if err := strictyaml.Decode(text, &document); err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	if document.Content == nil { // the decoder drops comments that stand alone
		document.Kind, document.Content = yaml.DocumentNode, []*yaml.Node{{Kind: yaml.MappingNode}}
		document.HeadComment = strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	}
	settings := document.Content[0]
	if asMapping(settings) && valueAt(settings, settingKey) < 0 {
		settings.Content = append(settings.Content, textNode(settingKey), &yaml.Node{Kind: yaml.MappingNode})
	}
	at := valueAt(settings, settingKey)
	if !asMapping(settings) || !asMapping(settings.Content[at]) {
		return false, fmt.Errorf("%s: the file and its %s must each hold keys with values; correct it, and try again", path, settingKey)
	}
	if !edit(settings.Content[at]) {
		return false, nil
	}
	if len(settings.Content[at].Content) == 0 && len(settings.Content) > 2 {
		removeKey(settings, settingKey)
	}
	var edited bytes.Buffer
	encoder := yaml.NewEncoder(&edited)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return false, err
	}
	if err := strictyaml.Decode(edited.Bytes(), &yaml.Node{}); err != nil { // as when an alias has lost its anchor
		return false, fmt.Errorf("%s was not changed, as it could no longer be read (%w); edit its %s by hand", path, err, settingKey)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // a link to the user's own copy stays one
		path = target
	}
	return true, durable.WriteFile(path, edited.Bytes())
}

// asMapping reports whether a node holds keys with values. It turns one that holds nothing into such a node.
func asMapping(node *yaml.Node) bool {
	if node.Kind == yaml.ScalarNode && node.Tag == "!!null" {
		node.Kind, node.Tag, node.Value = yaml.MappingNode, "", ""
	}
	if node.Kind == yaml.MappingNode && len(node.Content) == 0 {
		node.Style = 0
	}
	return node.Kind == yaml.MappingNode
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// valueAt returns the index of a key's value in a mapping's content, or -1.
func valueAt(mapping *yaml.Node, key string) int {
	for at := 1; at < len(mapping.Content); at += 2 {
		if mapping.Content[at-1].Value == key {
			return at
		}
	}
	return -1
}

func removeKey(mapping *yaml.Node, key string) bool {
	at := valueAt(mapping, key)
	if at > 0 {
		mapping.Content = slices.Delete(mapping.Content, at-1, at+1)
	}
	return at > 0
}
