package sandbox

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// goDownloads is where Go keeps the user's modules, in the layout of a module proxy.
const goDownloads = "go/pkg/mod/cache/download"

// toolVariables move what tools keep in the user's home to the skill's cache.
func (p *Plan) toolVariables() []string {
	cache := p.scratch[0].Cache
	env := []string{"XDG_CACHE_HOME=" + cache + "/cache", "npm_config_cache=" + cache + "/npm", "GOPATH=" + cache + "/go"}
	p.configLinks = map[string]string{}
	browsers := path.Join(p.outline.Home, ".cache/ms-playwright")
	if _, exists := typeOf(browsers); exists && p.outline.Project {
		p.configLinks["cache/ms-playwright"] = browsers
	}
	if !p.grantsIn(".local/state") {
		env = append(env, "XDG_STATE_HOME="+cache+"/state")
	}
	if !p.grantsIn(".config") {
		env = append(env, "XDG_CONFIG_HOME="+cache+"/config")
		for _, name := range settingsFiles {
			if rest, ok := strings.CutPrefix(name, "~/.config/"); ok {
				p.configLinks["config/"+rest] = path.Join(p.outline.Home, ".config", rest)
			}
		}
	}
	return append(env, p.goVariables()...)
}

// grantsIn reports whether a manifest names a folder of the home, or a path in it. Its tools must then find the real one.
func (p *Plan) grantsIn(dir string) bool {
	dir = path.Join(p.home, dir)
	return slices.ContainsFunc(roots(slices.Concat(p.outline.Grants[:]...)), func(root string) bool {
		return paths.Within(root, dir) || paths.Within(dir, root)
	})
}

// goVariables let Go copy the modules that the user already has, with no network, and keep the copies removable.
func (p *Plan) goVariables() []string {
	program, err := findProgram("go", "/", lookup(p.command.Env, "PATH"))
	if err != nil {
		return nil
	}
	var settings []string
	for _, name := range []string{path.Join(p.outline.Home, ".config/go/env"), path.Join(p.follow(program), "../../go.env")} {
		text, _ := readSettings(name) // one that is missing sets nothing
		settings = append(settings, strings.Split(text, "\n")...)
	}
	setting := func(name string) string {
		if value := cmp.Or(lookup(p.command.Set, name), lookup(p.command.Env, name), lookup(settings, name)); !holdsSecret(value) {
			return value
		}
		return ""
	}
	env := []string{"GOFLAGS=" + strings.TrimSpace("-modcacherw "+setting("GOFLAGS"))}
	downloads := path.Join(p.outline.Home, goDownloads)
	if _, err := os.Stat(downloads); err == nil {
		env = append(env, "GOPROXY=file://"+downloads+","+cmp.Or(setting("GOPROXY"), "direct"))
	}
	return env
}

// isStale reports whether a file would mislead a tool, and so is said not to exist.
func (p *Plan) isStale(f supervisor.File) bool {
	name := f.Path
	// It lists only the versions that the user happens to have, so Go would take an old one for the latest.
	if strings.HasSuffix(name, "/@v/list") {
		return paths.Within(name, path.Join(p.home, goDownloads))
	}
	// Without it, resolvers ask the sandbox's own name server.
	if cmp.Or(f.Named, name) == "/etc/resolv.conf" {
		return true
	}
	// Python would run what is there in place of the source that was published.
	return strings.Contains(name, "/__pycache__/") && p.inFixedSkill(name)
}

// inFixedSkill reports whether a path is in the folder of a skill that may not be edited.
func (p *Plan) inFixedSkill(name string) bool {
	return slices.ContainsFunc(p.outline.Skills, func(skill policy.Skill) bool { return !skill.Editable && paths.Within(name, skill.Dir) })
}

var packageFolders = []string{"/node_modules/", "/site-packages/"}

// isPackagesOwnFile reports whether a change to a protected name installs or removes a package.
// Much-used packages ship their authors' .env or .claude/settings.local.json by mistake, and
// no host loads those. Git would load a repository there, so its files stay protected.
func (a *access) isPackagesOwnFile(r *supervisor.Request) bool {
	for _, folder := range packageFolders {
		above, inside, found := strings.Cut(r.Path, folder)
		if found && a.plan.inWorkspace(above) && a.rules.Folder(action.Write, above+folder) == policy.Granted &&
			!strings.Contains("/"+inside+"/", "/.git/") && !a.isRooted(r.Path) {
			return r.Op == supervisor.Remove || r.IsBy(slices.Collect(programs.Installers.All())...)
		}
	}
	return false
}

// triedUnasked are files that tools look for whatever they are asked to do.
var triedUnasked = strings.Fields(`/sys /run /var/run /etc/machine-id /etc/host.conf /etc/gai.conf ~/.netrc ~/.npmrc ~/.yarnrc ~/.yarnrc.yml ~/.curlrc ~/.wgetrc
	~/.cargo/config ~/.cargo/config.toml ~/.cargo/credentials ~/.cargo/credentials.toml ~/.gem/credentials`)

// isTriedUnasked reports whether a read of a file that the sandbox does not show is not worth reporting.
func (p *Plan) isTriedUnasked(name string) bool {
	return p.inAny(name, triedUnasked) || p.inAny(name, settingsFiles)
}

var (
	// optionalNames and optionalFolders are where tools write unasked, and do without.
	optionalNames   = strings.Fields("__pycache__ .pytest_cache pytest-cache-files-* index.lock .package-cache .package-cache-mutate .global-cache")
	optionalFolders = strings.Fields("~/.pki ~/.local/share/pki /usr/lib/chromium /usr/share/fonts /var/cache/fontconfig")
)

// isOptional reports whether a refused write is not worth reporting.
func (p *Plan) isOptional(name string) bool {
	return slices.ContainsFunc(optionalNames, func(pattern string) bool { return matches(pattern, path.Base(name)) }) ||
		path.Base(path.Dir(name)) == "__pycache__" || name == p.home+"/.cargo" || p.inAny(name, optionalFolders)
}

// inAny reports whether a path is in one of some places, which may start with "~/".
func (p *Plan) inAny(name string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return paths.Within(name, paths.ExpandHome(place, p.home)) })
}
