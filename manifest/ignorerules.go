package manifest

import "slices"

// IgnoreRules are the rules of some files in the format of .gitignore. The zero value has none.
type IgnoreRules struct{ rules []ignoreRule }

// With returns the rules, and after them those of a file in dir, which ends in a slash.
func (r IgnoreRules) With(dir, text string) IgnoreRules {
	return IgnoreRules{slices.Concat(r.rules, parseIgnore(dir, text))}
}

// Len returns the number of rules.
func (r IgnoreRules) Len() int { return len(r.rules) }

// Match reports whether any rule is about a path inside all their folders, and whether the last such rule ignores it.
func (r IgnoreRules) Match(path string, isDir bool) (matched, ignored bool) {
	rule := lastMatch(r.rules, path, isDir, false)
	return rule != nil, rule != nil && !rule.negated
}
