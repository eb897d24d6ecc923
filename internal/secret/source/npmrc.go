package source

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
)

const (
	maxNpmrc = 1 << 20
	// tokenSuffix ends the key of a registry's token, as in //HOST/PATH/:_authToken.
	tokenSuffix = ":_authToken"
)

// systemNpmrcs are where an npm that is installed for all users keeps its settings.
var systemNpmrcs = strings.Fields("/etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc")

// npmSetting is one line of the user's own .npmrc. A project's is never read. Its value may still name variables.
type npmSetting struct{ Key, Value string }

// readNpmrc reads ~/.npmrc, or the file that npm is told to use in its place. One that cannot be read sets nothing.
func readNpmrc() []npmSetting {
	home, _ := os.UserHomeDir() // without it the path is not absolute
	name := cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc"))
	return readNpmrcAt(name)
}

func readNpmrcAt(name string) []npmSetting {
	if !filepath.IsAbs(name) {
		return nil
	}
	text, _ := limits.ReadFile(os.OpenFile, name, maxNpmrc)
	return parseNpmrc(string(text))
}

// parseNpmrc reads the lines KEY=VALUE before any [section]. The last one for a key counts.
func parseNpmrc(text string) (settings []npmSetting) {
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			break
		}
		key, value, found := strings.Cut(line, "=")
		if key = iniText(key); found && key != "" {
			settings = slices.DeleteFunc(settings, func(s npmSetting) bool { return s.Key == key })
			settings = append(settings, npmSetting{key, iniText(value)})
		}
	}
	return settings
}

// iniText takes the quotes from a key or a value, or else the comment that follows it.
func iniText(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.Contains(`"'`, text[:1]) {
		return text[1:last]
	}
	if comment := strings.IndexAny(text, ";#"); comment >= 0 {
		text = text[:comment]
	}
	return strings.TrimSpace(text)
}

// tokenSite returns the [Site] whose token a setting is, or "" if it is no token.
func (s npmSetting) tokenSite() string {
	registry, isToken := strings.CutSuffix(s.Key, tokenSuffix)
	if !isToken || !strings.HasPrefix(registry, "//") || s.Value == "" {
		return ""
	}
	at, err := hosts.Parse("https:" + registry)
	if err != nil {
		return ""
	}
	return Site(secret.Binding{Host: at.Host, Port: at.Port})
}

// NpmHosts returns the hosts for which the user's ~/.npmrc has a token, each as it is written after "for" in an entry.
func NpmHosts() (sites []string) {
	for _, setting := range readNpmrc() {
		if site := setting.tokenSite(); site != "" {
			sites = set.Add(sites, site)
		}
	}
	return sites
}

// NpmAuthorities returns the files that the user's and the system's settings for npm name as cafile.
func NpmAuthorities() (files []string) {
	settings := readNpmrc()
	for _, name := range systemNpmrcs {
		settings = append(settings, readNpmrcAt(name)...)
	}
	for _, setting := range settings {
		if file := expand(setting.Value, os.Getenv); setting.Key == "cafile" && filepath.IsAbs(file) {
			files = set.Add(files, file)
		}
	}
	return files
}

// NpmrcWith returns an .npmrc for confined code. It has the user's registries, none
// of the user's tokens, and for each [Site] in placeholders that placeholder.
func NpmrcWith(placeholders map[string]string) string {
	var text strings.Builder
	writeToken := func(key, site string) { fmt.Fprintf(&text, "%s=%q\n", key, placeholders[site]) }
	for _, site := range slices.Sorted(maps.Keys(placeholders)) {
		writeToken("//"+site+"/"+tokenSuffix, site)
	}
	for _, setting := range readNpmrc() {
		if site := setting.tokenSite(); placeholders[site] != "" {
			writeToken(setting.Key, site)
		} else if setting.Key == "registry" || strings.HasPrefix(setting.Key, "@") && strings.HasSuffix(setting.Key, ":registry") {
			fmt.Fprintf(&text, "%s=%q\n", setting.Key, withoutLogin(setting.Value))
		}
	}
	return text.String()
}

// withoutLogin takes from a registry's URL a password, a query, and a part of the path that is long enough to be a token.
func withoutLogin(registry string) string {
	registry = regexp.MustCompile(`//[^/]*@`).ReplaceAllString(registry, "//")
	registry, _, _ = strings.Cut(registry, "?")
	return regexp.MustCompile(`([^/])/[^/$]*\w{20}[^/]*`).ReplaceAllString(registry, "$1")
}

// expand replaces ${NAME} and ${NAME?} with a variable, as npm does.
func expand(text string, variable func(string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return regexp.MustCompile(`\$\{[^${}]+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		return variable(strings.Trim(reference, "${}?"))
	})
}
