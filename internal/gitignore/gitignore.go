// Package gitignore reads and applies files in the format of .gitignore.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are the rules of some files, in order. The last that matches a path decides.
type Rules []Rule

// Rule is one line of a .gitignore.
type Rule struct {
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

// With returns the rules, and after them those of a file in dir, as gitignore(5) defines them.
func (r Rules) With(dir, text string) Rules {
	rules := slices.Clip(r)
	translate := strings.NewReplacer(globSyntax[:]...)
	for raw := range strings.SplitSeq(text, "\n") {
		glob := strings.TrimRight(raw, " ")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if slashes := len(glob) - len(strings.TrimRight(glob, `\`)); slashes%2 == 1 && glob != raw {
			glob += " " // an escaped space stays
		}
		rule := Rule{dir: dir}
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

// Matches takes a path that starts with the folder of the rule's file.
func (rule *Rule) Matches(p string, isDir, foldCase bool) bool {
	glob, name := rule.glob, p[len(rule.dir):]
	if !rule.anchored {
		name = path.Base(name)
	}
	if foldCase {
		glob, name = strings.ToLower(glob), strings.ToLower(name)
	}
	return (isDir || !rule.dirOnly) && doublestar.MatchUnvalidated(glob, name)
}

// Match reports whether any rule matches a path inside all their folders, and whether the last such rule ignores it.
func (r Rules) Match(p string, isDir, foldCase bool) (matched, ignored bool) {
	for i := range slices.Backward(r) {
		if r[i].Matches(p, isDir, foldCase) {
			return true, !r[i].negated
		}
	}
	return false, false
}
