package sandbox

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/sandbox/proxy"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
)

var (
	// ordinaryVariables pass without being named, unless they hold a password.
	ordinaryVariables = append(strings.Fields(`PATH USER LOGNAME SHELL TERM TERM_PROGRAM COLORTERM COLUMNS LINES LANG LANGUAGE LC_* TZ
		NO_COLOR FORCE_COLOR CLICOLOR CI EDITOR VISUAL PAGER SOURCE_DATE_EPOCH LD_LIBRARY_PATH
		GIT_AUTHOR_* GIT_COMMITTER_* GIT_EDITOR GIT_PAGER GIT_TERMINAL_PROMPT GIT_CONFIG_NOSYSTEM
		VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH PYTHONHOME PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUTF8
		NODE_ENV NODE_PATH NVM_DIR VOLTA_HOME GOROOT GOPROXY GOPRIVATE GONOSUMDB GOSUMDB GOFLAGS GOTOOLCHAIN CGO_ENABLED CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUST_BACKTRACE
		npm_config_registry NPM_CONFIG_REGISTRY PIP_INDEX_URL OLDPWD
		JAVA_HOME RBENV_ROOT RBENV_VERSION GEM_HOME GEM_PATH CLAUDE_SKILL_DIR CLAUDE_PROJECT_DIR`), certificateVariables...)
	// certificateVariables name files that are readable too.
	certificateVariables = append([]string{"SSL_CERT_DIR"}, proxy.BundleVariables...)
)

// holdsSecret reports whether settings seem to hold a password or a token.
func holdsSecret(text string) bool {
	return strings.ContainsAny(text, "@=\"") && secretPattern().MatchString(text)
}

var secretPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)https?://[^/\s]*@|://[^/\s]*:[^/\s]*@|(token|pass(word)?|secret|extraheader|_auth|authorization|[_-]key|apikey)("?\s*=|"\s*:)`)
})

func proxyVariables(url string) (env []string) {
	for _, name := range strings.Fields("http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY npm_config_proxy npm_config_https_proxy") {
		env = append(env, name+"="+url)
	}
	return append(env, "NODE_USE_ENV_PROXY=1")
}

const (
	// bundleFile holds the authorities that the system trusts and the proxy's, and authorityFile those that Node.js adds to its own.
	bundleFile    = "/dev/clawguard/bundle.pem"
	authorityFile = "/dev/clawguard/authority.pem"
)

// useProxy points a command's programs at the proxy, and has them trust its authority, if it has one.
func useProxy(spec *stage.Spec, url string, trust proxy.Authorities) {
	spec.Env = append(proxyVariables(url), spec.Env...)
	if trust.Bundle == "" {
		return
	}
	spec.Mounts = append(slices.Clip(spec.Mounts), stage.Mount{Kind: stage.Text, Path: bundleFile, Target: trust.Bundle},
		stage.Mount{Kind: stage.Text, Path: authorityFile, Target: trust.Extra})
	for _, name := range proxy.BundleVariables {
		spec.Env = withVariable(spec.Env, name, bundleFile)
	}
	spec.Env = withVariable(spec.Env, proxy.NodeVariable, authorityFile)
	if trust.Complete { // beside the bundle, Go's programs would read each file in the system's folder of authorities
		spec.Env = withVariable(spec.Env, "SSL_CERT_DIR", path.Dir(bundleFile))
	}
}

func withoutVariable(env []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

func withVariable(env []string, name, value string) []string {
	return append(withoutVariable(env, name), name+"="+value)
}

// environment returns the command's variables, less those of the proxy. Those in own replace the
// caller's, and those that the command sets replace both.
func environment(rules *policy.Confinement, c *Command, own []string) (env []string) {
	values := map[string]string{}
	for _, entry := range c.Env {
		name, value, _ := strings.Cut(entry, "=")
		matches := func(pattern string) bool { return command.MatchStars(strings.Split(pattern, "*"), name) }
		reach := rules.Variable(name)
		isOrdinary := reach == policy.Ordinary || reach == policy.Ungranted && slices.ContainsFunc(ordinaryVariables, matches)
		if !strings.EqualFold(name, "no_proxy") && (reach == policy.Granted || isOrdinary && !holdsSecret(value)) {
			values[name] = entry
		}
	}
	for i, entry := range slices.Concat(own, c.Set) {
		if name, _, _ := strings.Cut(entry, "="); i < len(own) || rules.Variable(name) != policy.Forbidden {
			values[name] = entry
		}
	}
	for _, entry := range proxyVariables("") {
		name, _, _ := strings.Cut(entry, "=")
		delete(values, name)
	}
	return slices.Sorted(maps.Values(values))
}

func lookup(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
