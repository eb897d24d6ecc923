package hosts

import (
	"slices"
	"strings"
)

// pathRule is the path and query of a Pattern.
type pathRule struct {
	// A path must match one of globs. If there are none, the rule matches any URL.
	globs []string
	// query is a glob that starts with "?", or is empty for any query.
	query string
}

func parsePathRule(text string, broad, anyDepth bool) pathRule {
	glob, query := cutBefore(requestPath(text), "?")
	if strings.HasSuffix(glob, "/") {
		glob += "*"
	}
	if glob == "/*" && query == "" {
		return pathRule{}
	}
	if !broad {
		return pathRule{[]string{glob}, query}
	}
	glob = strings.TrimSuffix(flatten(glob), "/*")
	if anyDepth && !strings.HasPrefix(glob, "/*") {
		glob = "*" + glob
	}
	if query != "" {
		query = "?*" + foldText(query[1:]) + "*"
	}
	return pathRule{[]string{glob, glob + "/*"}, query}
}

func (r *pathRule) matches(u *URL, broad bool) bool {
	switch {
	case r.globs == nil:
		return true
	case u.Partial:
		return broad != u.BestCase
	case !broad:
		path, query := cutBefore(u.Path, "?")
		return !u.loose.climbs && r.matchesParts(path, query)
	}
	for _, read := range &u.loose.readings {
		// A block such as "/*token=*" is meant for the query too.
		if r.matchesParts(read.path, read.whole[len(read.path):]) || r.matchesParts(read.whole, "") {
			return true
		}
	}
	return false
}

func (r *pathRule) matchesParts(path, query string) bool {
	return (r.query == "" || wildcard(r.query, query)) &&
		slices.ContainsFunc(r.globs, func(glob string) bool { return wildcard(glob, path) })
}

// covers matches r against the globs of other as if they were text, in which a
// star can be taken only by a star.
func (r *pathRule) covers(other *pathRule, broad, otherBroad bool) bool {
	if r.globs == nil {
		return true
	}
	if other.globs == nil || otherBroad && !broad {
		return false
	}
	for _, glob := range other.globs {
		query := other.query
		if broad && !otherBroad {
			// Decoding could join what a star takes to the literal beside it.
			if strings.ContainsAny(strings.TrimSuffix(glob, "*"), "*%") {
				return false
			}
			glob, query = flatten(glob), ""
		}
		if !r.matchesParts(glob, query) {
			return false
		}
	}
	return true
}
