package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clawguard/clawguard/internal/limits"
)

// Declaration is what a skill says it may do. Every list holds its entries as
// written, sorted and without duplicates.
//
// For ExecBins, FSRead, FSWrite and NetHosts, nil means that the key is absent.
// An empty list means that it is present, and narrows a bare grant to nothing.
type Declaration struct {
	AllowedTools []string    `json:"allowedTools"`
	BlockedTools []string    `json:"blockedTools"`
	ExecBins     []string    `json:"allowedExecBins,omitzero"`
	FSRead       []string    `json:"allowedFsRead,omitzero"`
	FSWrite      []string    `json:"allowedFsWrite,omitzero"`
	NetHosts     []string    `json:"allowedNetHosts,omitzero"`
	Env          []string    `json:"allowedEnv,omitempty"`
	Constraints  Constraints `json:"constraints"`
}

// Constraints limit the calls that a declaration grants.
type Constraints struct {
	// MaxExternalCallsPerSession is nil for no limit. Zero allows no call.
	MaxExternalCallsPerSession *int `json:"maxExternalCallsPerSession,omitzero"`
	// RequireUserConfirmation turns allow into ask.
	RequireUserConfirmation bool `json:"requireUserConfirmation"`
}

// canonical returns d with its lists sorted, in memory of their own.
func (d Declaration) canonical() Declaration {
	for _, k := range listKeys() {
		list := k.field(&d)
		*list = sortedSet(*list)
	}
	if d.AllowedTools == nil {
		d.AllowedTools = []string{}
	}
	if d.BlockedTools == nil {
		d.BlockedTools = []string{}
	}
	if len(d.Env) == 0 {
		d.Env = nil
	}
	return d
}

// sortedSet returns a sorted copy of list without duplicates. Nil stays nil.
func sortedSet(list []string) []string {
	list = slices.Clone(list)
	slices.Sort(list)
	return slices.Compact(list)
}

func (d Declaration) validate() error {
	for _, k := range listKeys() {
		list := *k.field(&d)
		if len(list) > limits.MaxEntries {
			return fmt.Errorf("%s has more than %d entries", k.name, limits.MaxEntries)
		}
		for _, entry := range list {
			if err := k.check(entry); err != nil {
				return fmt.Errorf("%s: %w", k.name, err)
			}
		}
	}
	if n := d.Constraints.MaxExternalCallsPerSession; n != nil && (*n < 0 || *n > limits.MaxCallLimit) {
		return fmt.Errorf("the call limit %d is not between 0 and %d", *n, limits.MaxCallLimit)
	}
	return nil
}

// listKey is one list of a Declaration, under its frontmatter name.
type listKey struct {
	name  string
	field func(*Declaration) *[]string
	check func(entry string) error
}

const (
	keyAllowed = "allowed-tools"
	keyBlocked = "disallowed-tools"
)

func listKeys() []listKey {
	return []listKey{
		{keyAllowed, func(d *Declaration) *[]string { return &d.AllowedTools }, checkEntry},
		{keyBlocked, func(d *Declaration) *[]string { return &d.BlockedTools }, checkEntry},
		{"allowed-exec-bins", func(d *Declaration) *[]string { return &d.ExecBins }, checkText},
		{"allowed-fs-read", func(d *Declaration) *[]string { return &d.FSRead }, checkText},
		{"allowed-fs-write", func(d *Declaration) *[]string { return &d.FSWrite }, checkText},
		{"allowed-net-hosts", func(d *Declaration) *[]string { return &d.NetHosts }, checkText},
		{"allowed-env", func(d *Declaration) *[]string { return &d.Env }, checkText},
	}
}

// Entry is one grant or block: a tool's name, with or without a scope in
// parentheses. The policy package gives a scope its meaning.
type Entry struct {
	Tool   string
	Scope  string
	Scoped bool
}

// Project is the entry that grants work in the project, and makes whatever reaches beyond it a question.
const Project = "Project"

// ParseEntry reads TOOL or TOOL(SCOPE). A tool's name is made of ASCII letters,
// digits and _ - . / : @ *, with spaces only before the slash of SERVER/TOOL.
// A scope is any visible text; spaces round it are dropped.
func ParseEntry(text string) (Entry, error) {
	if err := checkText(text); err != nil {
		return Entry{}, err
	}
	tool, rest, scoped := strings.Cut(text, "(")
	if err := checkToolName(tool); err != nil {
		return Entry{}, fmt.Errorf("%q is not TOOL or TOOL(SCOPE): %w", text, err)
	}
	if !scoped {
		return Entry{Tool: tool}, nil
	}
	switch end := closingParen(rest); {
	case end < 0:
		return Entry{}, fmt.Errorf("%q has no closing parenthesis", text)
	case end < len(rest)-1:
		return Entry{}, fmt.Errorf("%q has text after its closing parenthesis", text)
	}
	scope := strings.Trim(rest[:len(rest)-1], " ")
	if scope == "" {
		return Entry{}, fmt.Errorf("%q has an empty scope: write %s alone for the whole tool", text, tool)
	}
	return Entry{Tool: tool, Scope: scope, Scoped: true}, nil
}

func checkEntry(text string) error {
	_, err := ParseEntry(text)
	return err
}

func checkToolName(name string) error {
	for _, r := range name {
		if !isAlnum(r) && !strings.ContainsRune("_-./:@* ", r) {
			return fmt.Errorf("a tool's name cannot hold %+q", r)
		}
	}
	if name == "" {
		return errors.New("the tool's name is missing")
	}
	if server, tool, ok := strings.Cut(name, "/"); strings.Contains(name, " ") && (!ok || strings.Contains(tool, " ") || strings.ContainsAny(server, "._*:")) {
		return errors.New("a space belongs only in a server's name, as in \"Azure MCP/list\"")
	}
	for word := range strings.SplitSeq(name, " ") {
		if word == "" {
			return errors.New("there is a stray space")
		}
		if strings.ContainsAny(word[:1], "-./:") || strings.ContainsAny(word[len(word)-1:], "-./:") {
			return errors.New("a tool's name cannot start or end with punctuation")
		}
	}
	return nil
}

// closingParen returns the index of the parenthesis that closes one opened just
// before s, or -1. Parentheses that are escaped or inside a pair of quotes do
// not count.
func closingParen(s string) int {
	depth := 1
	for i := 0; i < len(s); i++ {
		switch c := s[i]; c {
		case '\\':
			i++
		case '"', '\'':
			// An apostrophe inside a word opens nothing.
			if c == '"' || i == 0 || !isAlnum(rune(s[i-1])) {
				i += strings.IndexByte(s[i+1:], c) + 1
			}
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// checkText refuses an entry that a reader could not see as it is.
func checkText(text string) error {
	switch {
	case text == "":
		return errors.New("an entry is empty")
	case len(text) > limits.MaxEntrySize:
		return fmt.Errorf("the entry %.40q... is longer than %d bytes", text, limits.MaxEntrySize)
	case text[0] == ' ' || text[len(text)-1] == ' ':
		return fmt.Errorf("%q starts or ends with a space", text)
	}
	if i := strings.IndexFunc(text, invisible); i >= 0 {
		r, _ := utf8.DecodeRuneInString(text[i:])
		return fmt.Errorf("%+q holds the control, invisible or invalid character %U: type it again", text, r)
	}
	return nil
}

// invisible reports whether r is invalid, draws nothing or moves other text.
// Every space but U+0020 counts.
func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	const brailleBlank = 0x2800
	return r == utf8.RuneError || r == brailleBlank ||
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isAlnum(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
