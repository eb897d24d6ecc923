package search

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/gitignore"
)

const gitIgnore = ".gitignore"

// ignores holds the rules in force in a folder, for each of a search's IgnoreFiles.
type ignores struct {
	rules []gitignore.Rules
	// inCheckout is set inside a git checkout, as only there does .gitignore count.
	inCheckout bool
}

func (g ignores) count() (n int) {
	for _, rules := range g.rules {
		n += len(rules)
	}
	return n
}

func (g ignores) match(path string, folder bool) (matched, ignored bool) {
	for _, rules := range slices.Backward(g.rules) {
		if matched, ignored = rules.Match(path, folder, false); matched {
			break
		}
	}
	return matched, ignored
}

// ignoresAbove returns the rules of the folders above the searched one.
func (k *walk) ignoresAbove() (g ignores) {
	for i := range len(k.root) - 1 {
		if above := k.root[:i+1]; k.root[i] == '/' {
			g = k.ignoresIn(above, g, func(name string) bool { return exists(above + name) }, k.LooseParents)
		}
	}
	return g
}

// ignoresIn adds the rules in a folder to those from above it.
func (k *walk) ignoresIn(dir string, g ignores, holds func(name string) bool, loose bool) ignores {
	for i, name := range k.IgnoreFiles {
		startsCheckout := name == gitIgnore && holds(".git")
		if !startsCheckout && !holds(name) {
			continue
		}
		g.rules = append(make([]gitignore.Rules, 0, len(k.IgnoreFiles)), g.rules...)[:len(k.IgnoreFiles)]
		if startsCheckout {
			user, _ := k.read(k.userExcludes(), maxFile)
			own, _ := k.read(checkout.CommonDir(dir)+"/info/exclude", maxFile)
			g.rules[i], g.inCheckout = gitignore.Rules{}.With(dir, sureRules(user, true)).With(dir, sureRules(own, loose)), true
		}
		if text, ok := k.read(dir+name, maxFile); !ok && holds(name) {
			g.rules[i] = g.rules[i].With(dir, "!*") // it may take back any rule
		} else if name != gitIgnore || g.inCheckout {
			g.rules[i] = g.rules[i].With(dir, sureRules(text, loose))
		}
	}
	return g
}

// sureRules rewrites an ignore file so that it ignores only what every program would.
func sureRules(text string, loose bool) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		negated := strings.HasPrefix(line, "!")
		switch {
		case negated && strings.Contains(line, "{"): // ripgrep reads choices in braces
			line = "!*"
		case negated:
			line = strings.TrimSpace(line)
		case strings.Contains(line, "{"), loose && !strings.HasPrefix(line, "**/") && strings.Contains(strings.TrimSuffix(line, "/"), "/"):
			continue
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

var excludesSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^\s*excludesfile\s*=\s*(\S+)\s*$`) })

// userExcludes returns the file of rules that git applies in all the user's checkouts.
func (w *Walker) userExcludes() string {
	folder := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), w.Home+"/.config") + "/git"
	for _, file := range []string{w.Home + "/.gitconfig", folder + "/config"} {
		text, _ := w.read(file, maxFile)
		if found := excludesSetting().FindStringSubmatch(text); found != nil {
			if rest, ok := strings.CutPrefix(found[1], "~/"); ok {
				return w.Home + "/" + rest
			}
			return path.Join("/", found[1])
		}
	}
	return folder + "/ignore"
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
