package filename

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// credentialNames are secret beside those that [SecretsWith] is given.
var credentialNames = []string{"settings.local.json", ".credentials.json", "_netrc"}

// These are compiled when they are first used, to spare the hook.
var (
	dotenvName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.env(rc)?([^a-z].*)?|_env|.*\.env|(.*\.)?env[._-]?(local|dev|development|prod|production|stage|staging|test)` +
			`|\..+\.vars(\..*)?|\.flaskenv|\.renviron|\.secrets)$`)
	})
	// copyMarks is what editors and file managers add to the name of a copy.
	copyMarks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^#| (- )?copy( \d+)?| \(\d+\)|([ ._-](bak|backup|old|orig|save|swp|txt|\d+)|[~#])+$`)
	})
)

// Secrets tells by its path whether a file holds secrets.
type Secrets struct{ patterns []string }

// SecretsWith knows dotenv files, key stores, and what matches one of the patterns at any depth, such as ".aws".
func SecretsWith(patterns []string) Secrets {
	patterns = slices.Concat(credentialNames, patterns)
	for i, pattern := range patterns {
		patterns[i] = strings.ToLower(pattern)
	}
	return Secrets{patterns}
}

// Check returns an error for a file whose path says that it holds secrets, or that it is a copy of such a file.
func (s Secrets) Check(p string) error {
	names := strings.Split(p, "/")
	for i := range names {
		names[i] = Fold(names[i])
		if _, renamed := Former(names[i]); renamed {
			return errors.New("the sandbox of an earlier release set this aside, and it may hold secrets (`clawguard doctor` says how to get it back)")
		}
	}
	name := names[len(names)-1]
	original := copyMarks().ReplaceAllString(name, "")
	copied := original != name && matchesAtAnyDepth(s.patterns, append(slices.Clip(names[:len(names)-1]), original))
	switch ext := path.Ext(original); {
	case ext == ".p12" || ext == ".pfx":
		return errors.New("a key store holds a private key")
	case dotenvName().MatchString(original) && !IsTemplate(name):
		return errors.New("a dotenv file holds secrets (a template may be called .env.example)")
	case copied || matchesAtAnyDepth(s.patterns, names):
		return errors.New("credentials are kept under this name")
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
