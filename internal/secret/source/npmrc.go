package source

import (
	"cmp"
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

// Npmrc is the user's own settings for npm, in the order of the file. A project's are never read.
type Npmrc []NpmSetting

// NpmSetting is one line of an [Npmrc]. Its value may still name variables.
type NpmSetting struct{ Key, Value string }

// ReadNpmrc reads ~/.npmrc, or the file that npm is told to use in its place. One that cannot be read sets nothing.
func ReadNpmrc() Npmrc {
	home, _ := os.UserHomeDir() // without it the path is not absolute
	name := cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc"))
	if !filepath.IsAbs(name) {
		return nil
	}
	text, _ := limits.ReadFile(os.OpenFile, name, maxNpmrc)
	return parseNpmrc(string(text))
}

// parseNpmrc reads the lines KEY=VALUE before any [section]. The last one for a key counts.
func parseNpmrc(text string) (settings Npmrc) {
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			break
		}
		key, value, found := strings.Cut(line, "=")
		if key = iniText(key); found && key != "" {
			settings = slices.DeleteFunc(settings, func(s NpmSetting) bool { return s.Key == key })
			settings = append(settings, NpmSetting{key, iniText(value)})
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

// tokenURL returns the registry whose token a setting is, if it is one.
func (s NpmSetting) tokenURL() (hosts.URL, bool) {
	registry, isToken := strings.CutSuffix(s.Key, tokenSuffix)
	if !isToken || !strings.HasPrefix(registry, "//") || s.Value == "" {
		return hosts.URL{}, false
	}
	url, err := hosts.Parse("https:" + registry)
	return url, err == nil
}

// NpmHosts returns the hosts for which the user's ~/.npmrc has a token, each as it is written after "for" in an entry.
func NpmHosts() (addresses []string) {
	for _, setting := range ReadNpmrc() {
		if url, isToken := setting.tokenURL(); isToken {
			b := secret.Binding{Host: url.Host}
			if url.Port != 443 {
				b.Port = url.Port
			}
			addresses = set.Add(addresses, b.Address())
		}
	}
	return addresses
}

// expand replaces ${NAME} and ${NAME?} with a variable, as npm does.
func expand(text string, variable func(string) string) string {
	return regexp.MustCompile(`\$\{[^${}]+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		return variable(strings.Trim(reference, "${}?"))
	})
}
