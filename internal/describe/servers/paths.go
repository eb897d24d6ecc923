package servers

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Site is where a server runs.
type Site struct {
	// Home is the user's home folder.
	Home string
	// Bases returns each folder against which the filesystem server, or the browser,
	// may resolve a relative path. Such a path is refused if there is none.
	Bases func(browser bool) []string
}

// actions returns what one path or URL in a parameter amounts to.
func (s Site) actions(p param, target string, browser bool) (actions []action.Action, err error) {
	switch {
	case target == "" && p.optional, p.kind == action.Net && target == "about:blank":
		return nil, nil
	case p.kind == action.Net && schemeOf(target) == "file":
		return ResourceActions(target)
	case p.kind == action.Net:
		return []action.Action{{Kind: action.Net, Target: target}}, nil
	}
	files := []string{paths.ExpandHome(target, s.Home)}
	if !filepath.IsAbs(files[0]) {
		files = nil
	}
	if files == nil || browser && !filepath.IsAbs(target) { // only the filesystem server surely expands ~
		for _, base := range s.Bases(browser) {
			files = append(files, base+string(filepath.Separator)+target)
		}
	}
	if files == nil {
		return nil, fmt.Errorf("the folder in which the server would look for %.300q is not known; give the path in full", target)
	}
	return pathActions(p, files...)
}

// pathActions judges each path both as the system resolves it and as Node.js
// does, which drops ".." before it follows links.
func pathActions(p param, files ...string) (actions []action.Action, err error) {
	for _, path := range files {
		clean := filepath.Clean(path)
		if twin := unicodeTwin(clean); twin != "" {
			return nil, fmt.Errorf("the path %.300q is spelled %+.300q on disk; spell it that way", path, twin)
		}
		for _, target := range slices.Compact([]string{path, clean}) {
			actions = append(actions, action.Action{Kind: p.kind, Role: p.role, Target: target, Dir: "/", Recursive: p.recursive})
		}
	}
	return actions, nil
}

// unicodeTwin returns the file that the filesystem server would open in place
// of a missing one, because their names have the same normal form.
func unicodeTwin(path string) string {
	missing := ""
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
		missing = filepath.Base(path)
	}
	// Of ASCII, only these three have another spelling.
	if !strings.ContainsFunc(missing, func(c rune) bool { return c > unicode.MaxASCII || strings.ContainsRune("K;`", c) }) {
		return ""
	}
	entries, _ := os.ReadDir(path) // what cannot be listed here cannot be by the server
	missing = norm.NFC.String(missing)
	for _, entry := range entries {
		if norm.NFC.String(entry.Name()) == missing {
			return filepath.Join(path, entry.Name())
		}
	}
	return ""
}

// ResourceActions returns the read or the host that a URI stands for, if any.
func ResourceActions(uri string) ([]action.Action, error) {
	switch schemeOf(uri) {
	case "http", "https":
		return []action.Action{{Kind: action.Net, Target: uri}}, nil
	case "file":
		path, err := FilePath(uri)
		if err != nil {
			return nil, err
		}
		return pathActions(param{kind: action.Read}, path)
	case "":
		return nil, fmt.Errorf("%.300q is not a URI with a scheme", uri)
	}
	return nil, nil
}

// schemeOf returns nothing for a scheme that URL parsers would first tidy.
func schemeOf(uri string) string {
	scheme, _, _ := strings.Cut(uri, ":")
	parsed, err := url.Parse(uri[:min(len(uri), len(scheme)+1)])
	if err != nil {
		return ""
	}
	return parsed.Scheme
}

// FilePath returns the path of a file: URI that can be read in only one way.
func FilePath(uri string) (string, error) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" || !strings.HasPrefix(parsed.Path, "/") ||
		strings.ContainsAny(uri, `\?#`) || strings.HasSuffix(uri, " ") {
		return "", fmt.Errorf("%.300q may be read in more than one way; write file:///FULL/PATH, with no query or fragment", uri)
	}
	if filepath.VolumeName(parsed.Path[1:]) != "" {
		return parsed.Path[1:], nil
	}
	return parsed.Path, nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
