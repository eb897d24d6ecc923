package policy

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// clause is the part of a rule that is about one kind of action and one pattern.
type clause struct {
	ruling *Ruling
	when   []condition
	// tool is the pattern of a Use clause. In any other it is empty for the whole
	// kind, or the one lesser tool that the clause is about.
	tool string
	kind action.Kind
	// broad marks a clause that takes whatever might match, as a block does.
	broad bool
	// general marks a clause of a rule about several kinds, such as "*".
	general bool

	// specific marks a clause with a pattern: the one of these for its kind.
	specific bool
	text     []string
	command  *command.Pattern
	path     paths.Pattern
	host     *hosts.Pattern
}

// clausesPerRule is room enough for most rules and entries.
const clausesPerRule = 4

// scope holds what is needed to read the patterns of rules.
type scope struct {
	tools toolTable
	base  paths.Base
	// workspaces are the workspace and the operator's further folders.
	workspaces []string
}

// appendClauses appends a rule's clauses for one tool pattern and one resource, which
// may be empty. model gives their ruling, conditions and breadth.
//
// A rule about several kinds keeps its resource for those that can read it.
// With [hosts.ErrMethod], it also returns the clauses that it could read.
func (s scope) appendClauses(list []clause, model clause, tool, resource string) (_ []clause, err error) {
	before, covered := len(list), s.tools.coverageOf(tool, model.broad)
	onlyURLs := len(covered.kinds) == 1 && covered.kinds[0] == action.Net
	resources := alternatives(resource, onlyURLs)
	if plain := withPlainSpaces(resource); model.broad && plain != resource {
		resources = append(resources, alternatives(plain, onlyURLs)...)
	}
	model.general = slices.Contains(covered.kinds, action.Exec) && len(covered.kinds) > 1
	add := func(kind action.Kind, tool string) {
		c := model
		c.kind, c.tool = kind, tool
		for _, one := range resources {
			if len(covered.kinds) > 1 && !suits(kind, one, model) {
				continue
			}
			var failed error
			list, failed = s.appendWithPattern(list, c, one)
			err = cmp.Or(err, failed)
		}
	}
	for _, kind := range covered.kinds {
		add(kind, "")
	}
	for _, t := range covered.lesser {
		add(t.kind, t.name)
	}
	if onlyURLs && (errors.Is(err, hosts.ErrMethod) || hosts.CheckMethods(resources) != nil) {
		return list, cmp.Or(err, hosts.ErrMethod)
	}
	if len(list) == before && err != nil {
		return nil, err
	}
	model.general = len(list) > before
	for _, name := range covered.names {
		add(action.Use, name)
	}
	return list, nil
}

// withPlainSpaces replaces no-break spaces and their like, which come unseen with pasted text.
func withPlainSpaces(text string) string {
	return strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.IsSpace(c) {
			return ' '
		}
		return c
	}, text)
}

// alternatives splits a list that was written as one pattern: "rm *, sudo *",
// "*.pem, *.key". The comma of "cut -d, -f1" is a command's own.
func alternatives(resource string, onlyURLs bool) []string {
	parts := strings.Split(strings.ReplaceAll(resource, ":*,", ":*, "), ", ")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
		part := parts[i]
		if onlyURLs || isRequest(part) {
			_, part = hosts.CutMethod(part)
		}
		if part == "" || i < len(parts)-1 && strings.Contains(part, " ") && !strings.HasSuffix(part, "*") {
			return []string{resource}
		}
	}
	return parts
}

// isRequest tells a method and its URL from a command or a query, such as "patch *" or "DELETE *".
func isRequest(pattern string) bool {
	method, url := hosts.CutMethod(pattern)
	return method != "" && !strings.Contains(url, " ") && (strings.Contains(url, "://") || strings.HasPrefix(url, "domain:"))
}

// suits reports whether a pattern in a rule about several kinds has the shape of one for this kind.
func suits(kind action.Kind, pattern string, model clause) bool {
	isURL := strings.Contains(pattern, "://")
	isCommand := strings.Contains(pattern, " ")
	isPath := !isURL && (strings.Contains(pattern, "/") || strings.HasPrefix(pattern, ".") || strings.HasPrefix(pattern, "**"))
	switch {
	case pattern == "**" || kind == action.Use:
		return true
	case kind == action.Exec:
		return isCommand || !isURL && !isPath && !strings.HasPrefix(pattern, "*.")
	case kind == action.Net && isCommand:
		method, _ := hosts.CutMethod(pattern)
		return isRequest(pattern) || model.broad && method == ""
	case kind == action.Net:
		return model.broad || !isPath && !strings.HasPrefix(pattern, "*.")
	}
	return !isURL
}

// appendWithPattern appends c's clauses for one pattern. After an error, list is as it was.
func (s scope) appendWithPattern(list []clause, c clause, resource string) (_ []clause, err error) {
	before := len(list)
	if resource == "" || resource == "*" || resource == "**" && (c.kind == action.Exec || c.kind == action.Net) {
		return append(list, c), nil
	}
	c.specific = true
	switch c.kind {
	case action.Use:
		if c.broad {
			resource = fold(resource)
		}
		c.text = strings.Split(resource, "*")
		list = append(list, c)
	case action.Exec:
		patterns, err := command.ParsePatterns(resource, s.base, c.broad)
		for i := range patterns {
			c.command, c.specific = &patterns[i], !patterns[i].Everything()
			list = append(list, c)
		}
		return list, err
	case action.Net:
		host, err := hosts.ParsePattern(resource, c.broad)
		if err != nil {
			return list, err
		}
		c.host, c.specific = &host, !host.Everything()
		list = append(list, c)
	default:
		for _, base := range s.bases(resource) {
			if c.path, err = paths.ParsePattern(resource, base, c.broad); err != nil {
				return list[:before], err
			}
			c.specific = !c.path.Everything()
			list = append(list, c)
		}
	}
	return list, nil
}

// bases returns a base for each workspace folder that a path pattern is relative to.
func (s scope) bases(pattern string) (bases []paths.Base) {
	for _, workspace := range s.workspaces {
		base := s.base
		base.Workspace = workspace
		if bases = append(bases, base); strings.ContainsAny(pattern[:1], "/~$") {
			break
		}
	}
	return bases
}

// covers reports whether c surely matches every action that other does,
// whatever their conditions.
func (c *clause) covers(other *clause) bool {
	tool := other.tool
	if c.broad && c.kind == action.Use {
		tool = fold(tool)
	}
	switch {
	case c.kind != other.kind:
		return false
	// A * in a name is matched only by a * in a pattern, so this compares patterns too.
	case c.kind == action.Use && !matchStars(c.tool, tool), c.kind != action.Use && c.tool != "" && c.tool != tool:
		return false
	case !c.specific || !other.specific:
		return !c.specific
	}
	switch c.kind {
	case action.Use:
		return command.MatchStars(c.text, strings.Join(other.text, "*"))
	case action.Exec:
		return c.command.Covers(*other.command)
	case action.Net:
		return c.host.Covers(*other.host)
	}
	return c.path.Covers(other.path)
}

func coveredBy(list []clause, other *clause) bool {
	for i := range list {
		if list[i].covers(other) {
			return true
		}
	}
	return false
}
