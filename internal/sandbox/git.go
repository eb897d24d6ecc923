package sandbox

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// A repository's configuration and hooks run code later, so they are protected. Yet git's
// everyday commands write some of those files. This file lets through the changes that
// can make git run nothing new.

// maxSettings is the size of the largest file of settings that is read.
const maxSettings = 1 << 20

// repository is that of a workspace whose .git is a file: a linked worktree, or a submodule.
type repository struct {
	// name is the workspace's .git, and shared the folder that git uses in its place.
	name, shared string
}

// findRepository follows a workspace's .git file. Anyone can ship such a file, so the
// repository must know of the workspace too.
func findRepository(workspace string) (r repository, ok bool) {
	r.name = workspace + "/.git"
	gitDir := readPointer(r.name)
	if gitDir == "" {
		return r, false
	}
	if readPointer(gitDir+"/gitdir") == r.name && path.Base(path.Dir(gitDir)) == "worktrees" {
		r.shared = path.Dir(path.Dir(gitDir))
		return r, true
	}
	parent, _, isModule := strings.Cut(gitDir, "/.git/modules/")
	r.shared = gitDir
	return r, isModule && paths.Within(workspace, parent)
}

// readPointer is [checkout.Pointer] for a file that is no link.
func readPointer(name string) string {
	if !isRegular(name) {
		return ""
	}
	return checkout.Pointer(name)
}

// readSettings reads a small, ordinary file.
func readSettings(name string) (text string, ok bool) { return readFile(name, maxSettings) }

// readFile is [checkout.ReadFile] for a file that is no link.
func readFile(name string, limit int64) (text string, ok bool) {
	if !isRegular(name) {
		return "", false
	}
	return checkout.ReadFile(name, limit)
}

// isRegular tells an ordinary file from a link, which a command may have put in its place.
func isRegular(name string) bool {
	kind, exists := typeOf(name)
	return exists && kind.IsRegular()
}

// gitName returns the path by which a file is judged. One in a worktree's repository is
// judged as if that were the workspace's own .git.
func (p *Plan) gitName(name string) string {
	for _, r := range p.repositories {
		if paths.Within(name, r.shared) {
			return r.name + name[len(r.shared):]
		}
	}
	return name
}

// inGitFolder splits a path in a folder .git into the project's folder and the rest.
func (p *Plan) inGitFolder(name string) (project, rest string) {
	name = p.gitName(name)
	if i := strings.LastIndex(name, "/.git/"); i >= 0 {
		return name[:i], name[i+len("/.git/"):]
	}
	return "", ""
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // the patterns are well formed
	return ok
}

// checkGitChange refuses two changes that no rule about names can describe.
func (a *access) checkGitChange(r *supervisor.Request) verdict {
	_, rest := a.plan.inGitFolder(r.Path)
	switch {
	case a.plan.inScratch(r.Path):
	case r.File.Mode.Type() == fs.ModeSymlink && r.Op != supervisor.Remove && strings.Contains("/"+rest, "/modules/"):
		return refused(policy.Forbidden, action.Write, r.Path, "a link there could give a submodule hooks that no protection covers")
	case r.Op == supervisor.Remove && strings.HasPrefix(rest, "worktrees/") && path.Ext(rest) != ".lock":
		// Git takes a worktree that the sandbox does not show for a deleted one, and would prune it.
		id, _, _ := strings.Cut(strings.TrimPrefix(rest, "worktrees/"), "/")
		tree := readPointer(strings.TrimSuffix(r.Path, rest) + "worktrees/" + id + "/gitdir")
		if tree != "" && a.plan.mounted(tree) < stage.ReadOnly {
			return refused(policy.Ungranted, action.Write, r.Path, "it belongs to the worktree "+path.Dir(tree)+", which the sandbox does not show")
		}
	}
	return granted
}

// isGitsOwnWork reports whether a change to a protected name is part of making or removing
// a repository or a worktree. Where only one text would be harmless, it sets that.
func (a *access) isGitsOwnWork(r *supervisor.Request) bool {
	project, rest := a.plan.inGitFolder(r.Path)
	isFile, isGitFile := r.File.Mode.IsRegular(), path.Base(r.Path) == ".git"
	isHooks := rest == "hooks" && r.File.Mode.IsDir() || isFile && matches("hooks/*.sample", rest)
	isCommonDir := isFile && matches("worktrees/*/commondir", rest)
	switch r.Op {
	case supervisor.Create:
		if isCommonDir && r.IsBy("git") {
			r.Text = new("../..\n")
		} else if isFile && isGitFile && r.IsBy("git") {
			r.Text = a.newWorktree(r.Path)
		} else if isFile && rest == "config" && r.IsBy("cargo") { // its libgit2 starts with an empty one
			r.Text = new("")
		}
		return isHooks || r.Text != nil
	case supervisor.Chmod, supervisor.Touch: // git also tries whether the disk keeps the executable bit
		onlyTries := r.Op == supervisor.Chmod && (r.Mode^r.File.Mode.Perm())&^0o100 == 0
		return rest == "config" && onlyTries || isHooks && !slices.Contains(a.outline.Workspaces, project)
	case supervisor.Remove:
		text, _ := readSettings(r.Path)
		if isGitFile {
			return strings.HasPrefix(text, "gitdir: ") && !slices.Contains(a.outline.Workspaces, path.Dir(r.Path))
		}
		isPlain := rest == "config" && text != "" && harmlessEdit("", text, func(string) bool { return true })
		return isCommonDir || (isHooks || isPlain) && !slices.Contains(a.outline.Workspaces, project)
	}
	return false
}

// newWorktree returns the text of a new worktree's .git file, if a repository of the command's expects one there.
func (a *access) newWorktree(name string) *string {
	var folders []string
	for _, dir := range slices.Concat([]string{a.plan.Dir}, a.outline.Workspaces) {
		folders = append(folders, dir+"/.git")
	}
	for _, r := range a.plan.repositories {
		folders = append(folders, r.shared)
	}
	// A clone is often beside its worktree, or holds it.
	for dir := path.Dir(path.Dir(name)); dir != "/"; dir = path.Dir(dir) {
		folders = append(folders, dir+"/.git")
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder + "/worktrees") // most have none
		for _, entry := range entries {
			gitDir := folder + "/worktrees/" + entry.Name()
			expected, _ := readSettings(gitDir + "/gitdir")
			resolved, _ := filepath.EvalSymlinks(gitDir)
			if expected == name+"\n" && resolved == gitDir && a.write(supervisor.File{Path: gitDir + "/config"}).reach == policy.Forbidden {
				return new("gitdir: " + gitDir + "\n")
			}
		}
	}
	return nil
}

// replacesGitConfig reports whether a rename puts a harmless edit of a configuration in
// place, as git does with config.lock. The file is never written in place, so it is always whole.
func (a *access) replacesGitConfig(r *supervisor.Request) bool {
	project, rest := a.plan.inGitFolder(r.To.Path)
	isConfig := rest == "config" || strings.Contains("/"+rest, "/modules/") && path.Base(rest) == "config"
	if !isConfig || a.write(r.To).granted() || !a.writeUnder(r.To, true).granted() || !a.read(r.File).granted() {
		return false
	}
	before, read := readSettings(r.To.Path)
	after, final := r.Final(maxSettings)
	return final && read == r.To.Exists && harmlessEdit(before, after, func(remote string) bool {
		return reachable(a.rules, remote) || !slices.Contains(a.outline.Workspaces, project) && a.runsNoHooks(remote)
	})
}

// movesWithRepository reports whether a protected file only moves with its whole repository.
// It is one that may be removed, so it is harmless.
func (a *access) movesWithRepository(from, to supervisor.File) bool {
	_, was := a.plan.inGitFolder(from.Path)
	_, rest := a.plan.inGitFolder(to.Path)
	return was == rest && rest != "" && !strings.HasPrefix(rest, "worktrees/") && !a.write(from).granted() && a.writeUnder(to, true).granted()
}
