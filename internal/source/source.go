// Package source gets skills from where their authors keep them: a git repository, or a site's
// .well-known/agent-skills. It runs nothing from a source, and knows nothing of pins.
//
// [Parse] reads what a user typed, and [FromOrigin] what a lock file or a manifest holds.
// A [Fetcher] then downloads the skills, or asks only for the newest commit.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

var (
	// ErrNotSource means that a text is a skill's name or a folder's path.
	ErrNotSource = errors.New("not a git repository or a site")
	// ErrUnreachable means that a source gave no answer, or refused the user.
	ErrUnreachable = errors.New("cannot be fetched")
	// ErrChanged means that a source no longer has what was pinned, or served other bytes than it lists.
	ErrChanged = errors.New("has changed")
	// ErrTagMoved means that a tag names another commit than the one that was pinned.
	ErrTagMoved = errors.New("has a rewritten tag")
)

// Source says which skills to get, and from where.
type Source struct {
	// URL is a repository or a site. It holds no credentials.
	URL string
	// Path is the folder of a repository to search, or the name of a skill in a site's index.
	Path string
	// Ref is a branch, a tag or a commit. Empty means the default branch.
	Ref string
	// Commit, if set, is fetched in place of what Ref names now. For a site it is the skill's digest.
	Commit string
	// Skills chooses skills by name, or by their paths below Path. Empty means all.
	Skills []string

	credentials string // as typed before the host, if any were
	exact       bool   // Path is a skill's own folder, and is not searched
	refInPath   bool   // Ref and Path came from one URL path, where a ref with a slash is split wrongly
}

// FromOrigin returns the source of one skill. The origin may be a stranger's, as in a lock file.
// To fetch the newest version and not the pinned one, clear the result's Commit.
func FromOrigin(origin manifest.Origin) (Source, error) {
	s, err := Parse(origin.Source)
	switch {
	case errors.Is(err, ErrNotSource):
		return Source{}, fmt.Errorf("%.200q is %w", withoutCredentials(origin.Source), err)
	case err != nil:
		return Source{}, err
	case s.credentials != "" || s.Path != "" || s.Ref != "" || s.Skills != nil:
		return Source{}, fmt.Errorf("the source %s holds more than an address; give the path and the ref their own fields, and leave credentials to git", s.URL)
	}
	s = Source{URL: s.URL, Path: origin.Path, Ref: origin.Ref, Commit: origin.Commit, exact: true}
	if err := s.checkParts(); err != nil {
		return Source{}, fmt.Errorf("%s: %w", s.URL, err)
	}
	return s, nil
}

var (
	fullCommit  = regexp.MustCompile(`^[0-9a-f]{40}$`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{7,39}$`)
	siteDigest  = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	// badRef matches what git-check-ref-format refuses, and what git would read as an option or a refspec.
	badRef = regexp.MustCompile(`^[-+/.]|[ ~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock(/|$)|[/.]$|^@$`)
)

// check holds a Source to the rules of [Parse], since a caller may have set its fields.
func (s Source) check() error {
	plain, err := FromOrigin(manifest.Origin{Source: s.URL, Path: s.Path, Ref: s.Ref, Commit: s.Commit})
	if err == nil && plain.URL != s.URL {
		return fmt.Errorf("write the source %s as %s", s.URL, plain.URL)
	}
	return err
}

func (s Source) checkParts() error {
	switch {
	case s.Path != "" && !isCleanPath(s.Path):
		return fmt.Errorf("the path %.200q is not a folder inside the source; write it as skills/NAME", s.Path)
	case !isPrintable(s.Ref) || badRef.MatchString(s.Ref):
		return fmt.Errorf("%.200q is not the name of a branch, a tag or a commit", s.Ref)
	case s.Commit != "" && !fullCommit.MatchString(s.Commit) && (s.namesRepository() || !siteDigest.MatchString(s.Commit)):
		return fmt.Errorf("%.200q is neither a commit of 40 hex digits nor a site's digest", s.Commit)
	}
	return nil
}

// namesRepository reports whether the URL or the ref shows that this is git. If not, it may be either kind.
func (s Source) namesRepository() bool {
	return !strings.HasPrefix(s.URL, "https://") && !strings.HasPrefix(s.URL, "http://") ||
		strings.HasSuffix(s.URL, ".git") || strings.Contains(s.URL, "/_git/") || s.Ref != ""
}

// address is the URL with the credentials that were typed.
func (s Source) address() string {
	if s.credentials == "" {
		return s.URL
	}
	return strings.Replace(s.URL, "://", "://"+s.credentials+"@", 1)
}

// String returns the URL and the ref, for messages.
func (s Source) String() string { return strings.TrimSuffix(s.URL+"#"+s.Ref, "#") }

func isPrintable(text string) bool {
	return len(text) <= limits.MaxPathSize && utf8.ValidString(text) && !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) })
}

func isCleanPath(p string) bool {
	return p != "." && fs.ValidPath(p) && isPrintable(p) && !strings.Contains(p, `\`)
}

var credentialsInURL = regexp.MustCompile(`://\S*@`)

func withoutCredentials(text string) string { return credentialsInURL.ReplaceAllString(text, "://") }
