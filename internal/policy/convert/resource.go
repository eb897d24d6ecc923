package convert

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// maxInnerStars is the number of stars inside words that a denied command may have.
const maxInnerStars = 4

var (
	stars     = regexp.MustCompile(`\*+`)
	classes   = regexp.MustCompile(`\?|\[[^\]]+\]`)
	scheme    = regexp.MustCompile(`^[\w*+.-]+://`)
	innerStar = regexp.MustCompile(`[^\s|&;>]\*[^\s|&;>]`)
	wordEnd   = regexp.MustCompile(`(\S\*) `)
)

// hasClass reports whether a glob has a wildcard other than *. An unclosed [ is literal.
func hasClass(glob string) bool { return classes.MatchString(glob) }

// translate spells Predicate's globs, whose * takes any text at all, as patterns
// of one kind. A glob that no resource of the kind could match gives none.
func (b *builder) translate(kind string, globs []string, deny bool) (patterns []string, err error) {
	for _, written := range globs {
		var more []string
		switch glob := stars.ReplaceAllString(written, "*"); {
		case glob == "*":
			return []string{"*"}, nil
		case kind == "net.http":
			more, err = urlPatterns(glob, deny)
		case scheme.MatchString(glob):
		case kind == "shell.execute":
			more, err = b.commandPatterns(glob, deny)
		default:
			more, err = b.pathPatterns(written, deny)
		}
		if err != nil {
			return nil, fmt.Errorf("the resource %q cannot be carried over to %s: %w", written, kind, err)
		}
		patterns = append(patterns, more...)
	}
	return patterns, nil
}

func (b *builder) base() paths.Base {
	return paths.Base{Workspace: b.place.Workspace, Home: b.place.Home, AsWritten: true}
}

func (b *builder) pathPatterns(glob string, deny bool) ([]string, error) {
	glob = strings.NewReplacer(`\`, `\\`, "{", `\{`, "}", `\}`).Replace(glob)
	if !strings.Contains(glob, "]") {
		glob = strings.ReplaceAll(glob, "[", `\[`)
	}
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		segments[i] = stars.ReplaceAllString(segment, "**")
		if segment == "*" && i > 0 && i < len(segments)-1 {
			segments[i] = "*/**" // at least one folder
		}
	}
	if glob = strings.Join(segments, "/"); glob[0] == '*' {
		glob = "/" + glob
	}
	_, err := paths.ParsePattern(glob, b.base(), deny)
	return []string{glob}, err
}

func (b *builder) commandPatterns(glob string, deny bool) ([]string, error) {
	if hasClass(glob) || strings.ContainsAny(glob, "#<") || deny && strings.Contains(glob, "*") && strings.ContainsAny(glob, `'"\`) {
		return nil, errors.New("commands are matched word by word, with * as the only wildcard; rewrite it as a program and its arguments")
	}
	patterns := []string{glob}
	if deny && strings.Contains(glob, "*") {
		// Any star may take spaces, and so stand for further arguments.
		glob = wordEnd.ReplaceAllString(glob, "$1 * ")
		if !strings.HasSuffix(glob, "*") && !strings.Contains(glob, ">") {
			glob += " *"
		}
		patterns = splitInnerStars(glob, maxInnerStars)
	}
	for _, pattern := range patterns {
		if pattern == "" {
			return nil, fmt.Errorf("it has more than %d stars inside words", maxInnerStars)
		}
		if _, err := command.ParsePatterns(pattern, b.base(), deny); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

// splitInnerStars reads each star inside a word both as part of that word and as
// spanning several. Past the limit, it gives an empty pattern.
func splitInnerStars(glob string, limit int) (patterns []string) {
	at := innerStar.FindStringIndex(glob)
	if at == nil {
		return []string{glob}
	}
	if limit == 0 {
		return []string{""}
	}
	star := at[0] + strings.IndexByte(glob[at[0]+1:], '*') + 2
	for _, rest := range splitInnerStars(glob[star:], limit-1) {
		if rest == "" {
			return []string{""}
		}
		patterns = append(patterns, glob[:star]+rest, glob[:star]+" * *"+rest)
	}
	return patterns
}

func urlPatterns(glob string, deny bool) ([]string, error) {
	start := scheme.FindString(glob)
	host, path, hasPath := strings.Cut(glob[len(start):], "/")
	_, err := hosts.ParsePattern(glob, deny)
	method, _ := hosts.CutMethod(glob)
	var patterns []string
	switch {
	case method != "":
		return nil, nil // a command such as "patch *.py": Predicate's URLs have no method
	case start == "" && glob[0] != '*' && (err != nil || !strings.ContainsAny(host, ".:") && host != "localhost"):
		return nil, nil // a path, a command or a selector
	case strings.Contains(path, "]") && hasClass(strings.ReplaceAll(path, "?", "")):
		return nil, errors.New("* is the only wildcard in a URL")
	case err == nil:
		patterns = []string{glob}
	case start != "":
		return nil, err
	}
	switch {
	case host == "*" && hasPath && path != "*" && path != "" && (start != "" || !deny):
		patterns = append(patterns, start+"*/*/"+path) // the star takes folders too
	case deny && host != "*" && strings.HasPrefix(host, "*") && (start == "" || !hasPath):
		patterns = append(patterns, start+"*/"+glob[len(start):]) // it may all lie in the path
	}
	return patterns, nil
}
