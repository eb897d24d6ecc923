package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const ignoreFile = ".gitignore"

// ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	dir      string // where the file is: "" or a path that ends in a slash
	glob     string
	anchored bool // the glob is for the path from dir, and not for the name alone
	dirOnly  bool
	negated  bool
}

// globSyntax holds pairs of git's syntax and doublestar's.
var globSyntax = [...]string{
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[]", `[\]`, "[!]", `[!\]`, "[^]", `[^\]`, `\[`, `\[`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:blank:]", " \t", "[:digit:]", "0-9", "[:lower:]", "a-z",
	"[:upper:]", "A-Z", "[:space:]", " \t-\r", "[:xdigit:]", "0-9a-fA-F", "[:punct:]", ":-@!-/\\[-`\\{-~",
	"[:cntrl:]", "\x01-\x1f\x7f", "[:graph:]", "\\!-~", "[:print:]", " -~",
}

// parseIgnore reads a .gitignore in dir, by the rules of gitignore(5).
func parseIgnore(dir, text string) (rules []ignoreRule) {
	translate := strings.NewReplacer(globSyntax[:]...)
	for raw := range strings.SplitSeq(text, "\n") {
		glob := strings.TrimRight(raw, " ")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if slashes := len(glob) - len(strings.TrimRight(glob, `\`)); slashes%2 == 1 && glob != raw {
			glob += " " // an escaped space stays
		}
		rule := ignoreRule{dir: dir}
		glob, rule.negated = strings.CutPrefix(glob, "!")
		glob, rule.dirOnly = strings.CutSuffix(glob, "/")
		rule.anchored = strings.Contains(glob, "/")
		segments := strings.Split(translate.Replace(strings.TrimPrefix(glob, "/")), "/")
		for i, s := range segments {
			if len(s) > 2 && strings.Trim(s, "*") == "" {
				segments[i] = "**"
			}
		}
		if rule.anchored && segments[len(segments)-1] == "**" {
			segments = append(segments, "*") // what is inside, but not the folder itself
		}
		if rule.glob = strings.Join(segments, "/"); doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// appendIgnore adds the rules of a .gitignore in dir.
func appendIgnore(rules []ignoreRule, dir string, data []byte) ([]ignoreRule, error) {
	text, err := decodeText(data)
	if rules = append(slices.Clip(rules), parseIgnore(dir, text)...); len(rules) > maxIgnoreRules {
		return nil, fmt.Errorf("more than the limit of %d ignore rules", maxIgnoreRules)
	}
	return rules, err
}

// matches takes a path that starts with the rule's dir.
func (rule *ignoreRule) matches(p string, isDir, foldCase bool) bool {
	glob, name := rule.glob, p[len(rule.dir):]
	if !rule.anchored {
		name = path.Base(name)
	}
	if foldCase {
		glob, name = strings.ToLower(glob), strings.ToLower(name)
	}
	return (isDir || !rule.dirOnly) && doublestar.MatchUnvalidated(glob, name)
}

// lastMatch returns the rule that decides about p, or nil.
func lastMatch(rules []ignoreRule, p string, isDir, foldCase bool) *ignoreRule {
	for i := range slices.Backward(rules) {
		if rules[i].matches(p, isDir, foldCase) {
			return &rules[i]
		}
	}
	return nil
}

// ignored reports whether the last rule that matches p leaves it out.
func ignored(rules []ignoreRule, p string, isDir, foldCase bool) bool {
	rule := lastMatch(rules, p, isDir, foldCase)
	return rule != nil && !rule.negated
}
