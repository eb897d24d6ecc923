package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Names in a state's table that no variable can have.
const (
	stackName  = "pushd stack"
	madePrefix = "mkdir "
)

// statCost is the steps that one look at the file system counts for.
const statCost = 16

func (r *reader) cd(args []string) flow {
	flags, _, args := builtinOptions(args, "")
	here := r.st.alone()
	target := r.scalar("HOME")
	if len(args) > 0 {
		target = args[0]
	}
	if target == "-" {
		target = r.scalar("OLDPWD")
	}
	out := r.moveTo(target, strings.Contains(flags, "P") || r.st.modes&physical != 0)
	if len(args) > 1 || strings.Trim(flags, "LP") != "" {
		out.failed = here
	}
	return out
}

// moveTo changes folder. The change cannot fail if the folder is sure to be there.
func (r *reader) moveTo(target string, resolve bool) (out flow) {
	from, previous := r.st, r.scalar("PWD")
	if target == "" {
		return either(from.alone())
	}
	dirs, certain := r.destinations(target, resolve)
	for _, dir := range dirs {
		r.st = from
		r.setDir(dir)
		if r.get("PWD") != nil {
			r.put("PWD", nil)
		}
		r.put("OLDPWD", &value{items: []string{previous}, attrs: exported})
		out.ok = r.union(out.ok, r.st.alone())
	}
	if !certain {
		out.failed = from.alone()
	}
	return out
}

// destinations returns the folders that a change to target could end in.
func (r *reader) destinations(target string, resolve bool) (dirs []string, certain bool) {
	base := r.st.dir
	if !known(target) || base == "" && !isAbs(target) {
		return []string{""}, false
	}
	if _, linked := r.throughLink(target, base, false); linked {
		return []string{""}, false
	}
	if first, _, _ := strings.Cut(target, "/"); !isAbs(target) && first != "." && first != ".." {
		if v := r.get("CDPATH"); v != nil && r.scalar("CDPATH") != "" || r.st.modes&cdableVars != 0 {
			return []string{""}, false
		}
	}
	written := under(base, target)
	r.spend(len(written) / bytesPerStep)
	logical := filepath.Clean(written)
	if r.inScript() {
		return []string{logical}, true
	}
	certain = r.isFolder(logical)
	if !resolve && !strings.Contains(target, "..") {
		return []string{logical}, certain
	}
	r.spend(statCost)
	actual, err := filepath.EvalSymlinks(written)
	if err != nil {
		if resolve {
			return []string{written}, false
		}
		return []string{logical}, certain && strings.Trim(target, "./") == ""
	}
	if resolve {
		return []string{actual}, certain && r.isFolder(actual)
	}
	// Bash takes ".." from the path as written, and else as the kernel does. Above
	// the starting folder, it depends on which of the two the shell was started with.
	if resolved, err := filepath.EvalSymlinks(logical); err == nil && resolved == actual || certain && r.sameStart(logical) {
		return []string{logical}, certain
	}
	return []string{logical, actual}, certain
}

// sameStart reports whether a folder is the same however the starting folder is spelled.
func (r *reader) sameStart(dir string) bool {
	if paths.Within(dir, filepath.Clean(r.ctx.Dir)) {
		return true
	}
	resolved, err := filepath.EvalSymlinks(r.ctx.Dir)
	return err == nil && resolved == r.ctx.Dir
}

// isFolder reports whether a clean path is sure to be a folder that can be entered.
func (r *reader) isFolder(dir string) bool {
	if !r.spend(statCost) || r.writtenTo(dir) {
		return false
	}
	if v := r.get(madePrefix + dir); v.has(readOnly) && len(v.items) == 0 {
		return true
	}
	info, err := os.Stat(dir + "/.")
	return err == nil && info.IsDir()
}

// madeFolders notes the folders that mkdir makes, and reports whether it is sure to succeed.
func (r *reader) madeFolders(args []string) bool {
	flags, _, args := builtinOptions(args, "")
	parents := strings.Contains(flags, "p")
	if strings.Trim(flags, "pv") != "" || len(args) == 0 || len(r.names) > MaxNames/2 {
		return false
	}
	for _, arg := range args {
		if !known(arg) || r.st.dir == "" || arg == "" || arg[0] == '-' || strings.Contains(arg, "..") || len(arg) > 255 {
			return false
		}
		var missing []string
		dir := filepath.Clean(under(r.st.dir, arg))
		for ; !r.isFolder(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !os.IsNotExist(err) || dir == filepath.Dir(dir) || r.writtenTo(dir) || r.err != nil {
				return false
			}
			missing = append(missing, dir)
		}
		if !parents && len(missing) != 1 || len(missing) > 0 && !r.writable(dir) {
			return false
		}
		for _, dir := range missing {
			r.put(madePrefix+dir, &value{attrs: readOnly})
		}
	}
	return true
}

// writable reports whether a folder is one of the user's that mkdir can add to.
func (r *reader) writable(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return true // the line made it
	}
	own := paths.Within(dir, filepath.Clean(r.ctx.Dir)) || paths.Within(dir, filepath.Clean(r.ctx.Home))
	return own && info.Mode()&0o200 != 0 || info.Mode()&0o002 != 0
}

// folderStack reads pushd, popd and dirs.
func (r *reader) folderStack(name string, args []string) flow {
	from := r.st
	stack := r.get(stackName).copied().items
	setStack := func(f flow, items ...string) flow {
		return flow{r.expanding(f.ok, func() { r.put(stackName, &value{items: items, attrs: array}) }), f.failed}
	}
	r.spend(len(stack))
	switch {
	case name == "dirs" && len(args) == 0:
		return either(from.alone())
	case name == "dirs":
		return either(setStack(flow{ok: from.alone()}, someWords).ok)
	case name == "pushd" && len(args) == 1 && args[0] != "" && args[0][0] != '-' && args[0][0] != '+':
		pushed := append(slices.Clip(stack), r.scalar("PWD"))
		return setStack(r.moveTo(args[0], r.st.modes&physical != 0), pushed...)
	case name == "popd" && len(args) == 0 && len(stack) > 0 && !isSplit(stack[len(stack)-1]):
		return setStack(r.moveTo(stack[len(stack)-1], false), stack[:len(stack)-1]...)
	}
	return setStack(r.moveTo(someText, false), someWords)
}
