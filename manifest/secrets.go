package manifest

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/filename"
)

const foreverPublic = ", and published files are public for good"

// credentialNames are refused beside those that [Skill.Pack] is given.
var credentialNames = []string{"settings.local.json", ".credentials.json", "_netrc"}

var (
	dotenvName = lazyRegexp(`^(\.env(rc)?([^a-z].*)?|_env|.*\.env|(.*\.)?env[._-]?(local|dev|development|prod|production|stage|staging|test)` +
		`|\..+\.vars(\..*)?|\.flaskenv|\.renviron|\.secrets)$`)
	// copyMarks is what editors and file managers add to the name of a copy.
	copyMarks = lazyRegexp(`^#| (- )?copy( \d+)?| \(\d+\)|([ ._-](bak|backup|old|orig|save|swp|txt|\d+)|[~#])+$`)
)

// lazyRegexp spares the hook, which never packs, the time to compile.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// checkSecretName refuses a file whose path says that it holds secrets, or that it
// is a copy of such a file. The protected patterns are in lower case.
func checkSecretName(p string, protected []string) error {
	names := strings.Split(p, "/")
	for i := range names {
		names[i] = filename.Fold(names[i])
		if _, renamed := filename.Former(names[i]); renamed {
			return errors.New("the sandbox of an earlier release set this aside, and it may hold secrets (`clawguard doctor` says how to get it back)")
		}
	}
	name := names[len(names)-1]
	original := copyMarks().ReplaceAllString(name, "")
	copied := original != name && matchesAtAnyDepth(protected, append(slices.Clip(names[:len(names)-1]), original))
	switch ext := path.Ext(original); {
	case ext == ".p12" || ext == ".pfx":
		return errors.New("a key store holds a private key" + foreverPublic)
	case dotenvName().MatchString(original) && !filename.IsTemplate(name):
		return errors.New("a dotenv file holds secrets" + foreverPublic + " (a template may be called .env.example)")
	case copied || matchesAtAnyDepth(protected, names):
		return errors.New("credentials are kept under this name" + foreverPublic)
	}
	return nil
}

// matchesAtAnyDepth reports whether a pattern matches the file or a folder above it.
func matchesAtAnyDepth(patterns, names []string) bool {
	for i := range names {
		rest := strings.Join(names[i:], "/")
		for _, pattern := range patterns {
			mayMatch := strings.HasPrefix(rest, pattern[:1]) || pattern[0] == '*'
			if mayMatch && doublestar.MatchUnvalidated(pattern+"/**", rest) {
				return true
			}
		}
	}
	return false
}
