package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
)

var (
	systemFolders = strings.Fields("/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu")
	// notPrograms are where projects and settings are kept among the system's programs.
	notPrograms = strings.Fields("/usr/src /usr/local/src")
	// systemSettings is all of /etc that is shown, since root could read any of it.
	systemSettings = strings.Fields(`alternatives ld.so.cache ld.so.conf ld.so.conf.d passwd group nsswitch.conf hosts localtime timezone os-release
		debian_version mime.types services protocols terminfo fonts locale.alias inputrc papersize magic perl python3* java* ImageMagick* crypto-policies`)
	systemCertificates = strings.Fields("ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates pki/ca-trust pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf")
	// settingsFiles are shown unless they seem to hold a secret.
	settingsFiles = strings.Fields("/etc/gitconfig /etc/pip.conf ~/.gitconfig ~/.config/git/config ~/.tool-versions ~/.config/git/ignore ~/.config/git/attributes ~/.config/pip/pip.conf ~/.config/go/env")
	// homeLibraries are where tools install into the home folder, apart from PATH.
	homeLibraries = strings.Fields(`.rustup .cargo/registry go/pkg/mod .local/lib .local/pipx/venvs .local/share/pipx/venvs .local/share/uv/python
		.local/share/uv/tools .local/share/mise/installs .volta/tools`)
	// prefixParts are what an installation keeps beside its bin folder. Its other files stay unseen.
	prefixParts = strings.Fields("bin lib lib64 libexec include share ssl pyvenv.cfg conda-meta shims versions version plugins pyenv.d rbenv.d installs")
	// programFolders are what an installation calls the folder that goes in PATH.
	programFolders = strings.Fields("bin sbin shims condabin")
	// systemData and homeData are what browsers and document converters need, beside their programs.
	systemData  = strings.Fields("/var/lib/texmf /var/lib/ghostscript /var/lib/libreoffice /var/cache/fontconfig")
	homeData    = strings.Fields(".cache/puppeteer .fonts .local/share/fonts .local/share/fnm")
	goRootParts = strings.Fields("src pkg go.env VERSION")
)

// findPrograms marks the programs and libraries that any command may read.
func (p *Plan) findPrograms() {
	for _, dir := range systemFolders {
		p.program(dir)
	}
	for _, dir := range slices.Concat(notPrograms, p.outline.Workspaces) {
		p.programs[dir] = false
	}
	entries, _ := os.ReadDir("/etc") // without it there is nothing to show
	for _, entry := range entries {
		if slices.ContainsFunc(systemSettings, func(pattern string) bool { return matches(pattern, entry.Name()) }) {
			p.program("/etc/" + entry.Name())
		}
	}
	for _, name := range systemCertificates {
		p.program("/etc/" + name)
	}
	for _, name := range slices.Concat(certificateVariables, []string{"RUSTUP_HOME", "PLAYWRIGHT_BROWSERS_PATH"}) {
		p.program(p.inherited(name))
	}
	if cargo := p.inherited("CARGO_HOME"); cargo != "" {
		p.program(cargo + "/registry")
	}
	for _, name := range homeLibraries {
		p.program(path.Join(p.outline.Home, name))
	}
	for _, name := range settingsFiles {
		p.settings(paths.ExpandHome(name, p.outline.Home), strings.HasSuffix(name, "config"))
	}
	if p.outline.Project {
		p.findProjectTools()
	}
	usersPath := filepath.SplitList(lookup(p.command.Users, "PATH"))
	for _, dir := range filepath.SplitList(lookup(p.Env, "PATH")) {
		if slices.Contains(usersPath, dir) || slices.Contains(programFolders, path.Base(dir)) {
			p.programFolder(dir)
		}
	}
	// A link to the program may lead to another installation, as a venv's does.
	if resolved := p.follow(p.Program); path.Base(path.Dir(resolved)) == "bin" {
		p.programFolder(path.Dir(resolved))
	} else if !p.inWorkspace(p.Program) {
		p.program(resolved)
	}
	if dir := path.Dir(p.Program); path.Base(dir) == "bin" {
		p.programFolder(dir)
	}
}

// inherited returns a variable if it has the user's own value. A line that names a folder must not grant it, nor must an earlier line.
func (p *Plan) inherited(name string) string {
	if value := lookup(p.Env, name); value == lookup(p.command.Users, name) {
		return value
	}
	return ""
}

// findProjectTools shows the rest of the system, and of the home's tools, that the Project grant covers.
func (p *Plan) findProjectTools() {
	for _, dir := range slices.Concat(reach.SystemFolders(), systemData) {
		if dir = p.follow(dir); dir != "" && dir != "/sys" && !isProcOrDev(dir) {
			p.system = append(p.system, dir)
			p.show(dir, stage.ReadOnly)
		}
	}
	for _, dir := range reach.ToolFolders(p.outline.Home) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() { // a file of settings may hold a secret
			p.program(dir)
		}
	}
	for _, name := range homeData {
		p.program(path.Join(p.outline.Home, name))
	}
}

// isPublic reports whether a path is a file of the system's that every user may read. Root could read the others too.
func (p *Plan) isPublic(name string) bool {
	i := slices.IndexFunc(p.system, func(dir string) bool { return paths.Within(name, dir) })
	if i < 0 || name == "/etc/environment" || paths.Within(name, p.home) && paths.Within(p.home, p.system[i]) {
		return false
	}
	for ; name != p.system[i]; name = path.Dir(name) {
		if info, err := os.Lstat(name); err != nil || info.Mode()&0o004 == 0 {
			return false
		}
	}
	return true
}

// settings shows a file of settings unless it seems to hold a secret. For one of git's it also shows the
// files that it names: without the user's list of ignored files, `git add -A` would add those.
func (p *Plan) settings(name string, isGits bool) {
	text, ok := checkout.ReadFile(name, maxSettings)
	if !ok || p.programs[p.follow(name)] {
		return
	}
	if holdsSecret(text) {
		p.Notes = append(p.Notes, name+": it seems to hold a secret, so it is left out")
		return
	}
	if p.program(name) == "" || !isGits || p.inWorkspace(p.follow(name)) {
		return
	}
	included, lists := checkout.FilesNamedIn(name, p.outline.Home)
	for _, file := range included {
		p.settings(file, true)
	}
	for _, file := range lists {
		p.settings(file, false)
	}
}

// program marks a path, and returns where it leads, or "" if it is not to be shown.
// A link in a workspace may have been planted, and brings nothing in from outside.
func (p *Plan) program(name string) string {
	resolved := p.follow(name)
	holds := func(dir string) bool { return paths.Within(dir, resolved) }
	if resolved == "" || holds(p.home) || holds("/tmp") || slices.ContainsFunc(p.outline.Workspaces, holds) && resolved != "/usr" || p.inWorkspace(name) && !p.inWorkspace(resolved) {
		return ""
	}
	p.programs[resolved] = true
	p.show(resolved, stage.ReadOnly)
	return resolved
}

// programFolder marks a folder of PATH, and the installation that it is part of.
func (p *Plan) programFolder(dir string) {
	if dir = p.program(dir); dir == "" || paths.Within(dir, "/usr") {
		return
	}
	p.searched[dir] = true
	prefix, parts := path.Dir(dir), prefixParts
	if !slices.Contains(programFolders, path.Base(dir)) || prefix == p.home || prefix == p.home+"/.local" || slices.Contains(p.outline.Workspaces, prefix) {
		return
	}
	if _, err := os.Lstat(prefix + "/pkg/tool"); err == nil {
		parts = slices.Concat(parts, goRootParts)
	}
	entries, _ := os.ReadDir(prefix) // one that cannot be listed shows nothing more
	for _, entry := range entries {
		if slices.Contains(parts, entry.Name()) {
			p.programs[path.Join(prefix, entry.Name())] = true
			p.show(path.Join(prefix, entry.Name()), stage.ReadOnly)
		}
	}
}

// isProgram reports whether a path is part of an installed program.
func (p *Plan) isProgram(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if is, marked := p.programs[name]; marked {
			return is
		}
	}
	return false
}

// follow returns where an absolute path leads, or "" if nowhere. It marks the
// links on the way, so that the path leads there in the sandbox too.
func (p *Plan) follow(name string) string {
	if !path.IsAbs(name) {
		return ""
	}
	const mostLinks = 40
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		kind, exists := typeOf(next)
		if !exists || links > mostLinks {
			return ""
		} else if kind&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, _ := os.Readlink(next) // one that has gone is marked to no effect
		p.mounts[next] = stage.Mount{Kind: stage.Link, Path: next, Target: target}
		if path.IsAbs(target) {
			at = "/"
		}
		rest, links = append(strings.Split(target, "/"), rest...), links+1
	}
	return at
}

// ErrNoProgram says that a command's name leads to no program.
var ErrNoProgram = errors.New("is not found, or is no executable file; check its name and PATH")

// findProgram looks a command's name up as a shell would.
func findProgram(name, dir, search string) (string, error) {
	folders := filepath.SplitList(search)
	if strings.Contains(name, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		file := path.Join(folder, name)
		if !path.IsAbs(file) {
			file = path.Join(dir, file)
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file, nil
		}
	}
	return "", fmt.Errorf("%q %w", name, ErrNoProgram)
}
