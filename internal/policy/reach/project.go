package reach

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Project is where an agent works. It is safe for concurrent use.
type Project struct {
	// Folders are the workspace and then those that the policy adds, and Home is the
	// user's. All are absolute and free of links.
	Folders []string
	Home    string

	once sync.Once
	// top is the workspace's checkout, and repository the folder that its worktrees share.
	top, repository string
}

var (
	temporary = []string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders"}
	system    = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt", "/proc", "/sys", "/dev/null", "/nix", "/snap", "/var/lib/dpkg",
		"/System/Library", "/System/Applications", "/Library", "/Applications", "/private/etc", "/home/linuxbrew"}
	// tools are the folders of a home in which programs and their packages are installed.
	tools = []string{".nvm", ".fnm", ".volta", ".bun", ".deno", ".npm/_npx", ".npm-global", ".yarn", ".pnpm-store", "Library/pnpm", ".pyenv", ".virtualenvs",
		"miniconda3", "anaconda3", "miniforge3", ".cargo/bin", ".cargo/registry", ".cargo/git", ".rustup", "go/bin", "go/pkg", "sdk", ".m2/repository",
		".gradle/caches", ".sdkman", ".gem", ".rbenv", ".nuget/packages", ".dotnet", ".asdf", ".nix-profile", ".local/bin", ".local/lib",
		".local/share/mise", ".local/share/pnpm", ".local/share/uv", ".local/share/pipx", ".cache/ms-playwright", ".cache/uv", ".gitconfig", ".config/git/config"}
)

func withinAny(file string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return dir != "" && paths.Within(file, dir) })
}

// findCheckout passes over one that holds the whole home, as a repository of dotfiles does.
func (p *Project) findCheckout() {
	p.once.Do(func() {
		if top, found := checkout.Top(p.Folders[0]); found && !paths.Within(p.Home, top) {
			p.top, p.repository = top, checkout.CommonDir(top)
		}
	})
}

// Root names the project, and is the same in each of its worktrees.
func (p *Project) Root() string {
	if p.findCheckout(); p.repository == "" {
		return p.Folders[0]
	}
	return strings.TrimSuffix(p.repository, "/.git")
}

// Holds reports whether a path is in the project: in its folders, or in any worktree of its repository.
func (p *Project) Holds(file string) bool {
	if withinAny(file, p.Folders) {
		return true
	}
	if p.findCheckout(); p.top == "" {
		return false
	}
	top, found := checkout.Top(file)
	return paths.Within(file, p.top) || paths.Within(file, p.repository) || found && checkout.CommonDir(top) == p.repository
}

// Worktrees returns the top of each checkout of the project's repository.
func (p *Project) Worktrees() []string {
	if p.findCheckout(); p.top == "" {
		return nil
	}
	return checkout.Worktrees(p.top)
}

// IsTemporary reports whether a path is in a folder for temporary files. A home that lies in one is not.
func (p *Project) IsTemporary(file string) bool {
	return withinAny(file, temporary) && (!paths.Within(file, p.Home) || p.Home == "/" || slices.Contains(temporary, p.Home))
}

// OfRead returns the reach of reading a file or a folder, if that is any.
func (p *Project) OfRead(file string, isFolder bool) []Reach {
	inHome, ok := strings.CutPrefix(file, p.Home+"/")
	isInstalled := ok && withinAny(inHome, tools) || !ok && withinAny(file, system)
	isPublicKey := ok && !isFolder && path.Dir(inHome) == ".ssh" && path.Ext(file) == ".pub"
	if isInstalled || isPublicKey || p.IsTemporary(file) || p.Holds(file) {
		return nil
	}
	return []Reach{p.Elsewhere(action.Read, file, isFolder)}
}

// OfWrite returns the reach of changing a file or a folder, if that is any. With deletes, all inside it goes too.
func (p *Project) OfWrite(file string, isFolder, deletes bool) []Reach {
	switch {
	case p.IsTemporary(file) || p.Holds(file) || strings.HasPrefix(file, "/dev/pts/"):
		return nil
	case paths.Within(file, "/dev"):
		return []Reach{{Kind: Device, Target: file, Entry: Entry("Write", file, "")}}
	case deletes:
		return []Reach{{Kind: Delete, Target: file, Entry: Entry("Write", file, "")}}
	}
	return []Reach{p.Elsewhere(action.Write, file, isFolder)}
}

// Elsewhere returns the reach of using a file outside the project. Its entry grants the
// checkout or the folder that the file is in, unless that holds the home or the project.
func (p *Project) Elsewhere(use action.Kind, file string, isFolder bool) Reach {
	kind, tool := ReadFile, "Read"
	if use == action.Write {
		kind, tool = WriteFile, "Write"
	}
	folder := file
	if !isFolder {
		folder = path.Dir(file)
	}
	if top, found := checkout.Top(folder); found && !paths.Within(p.Home, top) {
		folder = top
	}
	switch {
	case paths.Within(p.Home, file):
		return Reach{Kind: kind, Target: file}
	case isFolder && paths.Within(p.Folders[0], folder): // it is asked for by name
		folder = file
	case paths.Within(p.Home, folder), paths.Within(p.Folders[0], folder), folder == "/dev":
		return Reach{Kind: kind, Target: file, Entry: Entry(tool, file, "")}
	}
	return Reach{Kind: kind, Target: file, Entry: Entry(tool, folder, "/**")}
}
