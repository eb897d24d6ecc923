package manifest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/gitignore"
	"github.com/clawguard/clawguard/internal/limits"
)

const ignoreFile = ".gitignore"

// folder lists and reads an author's folder. No read can leave it.
type folder struct {
	root  *os.Root
	shown string // the folder as problems name it
	// pinned is set when the folder is compared with a manifest. A pinned file is
	// then never ignored, and a .gitignore counts only as it was pinned.
	pinned    map[string]File
	generated map[string]bool
	// kept holds the pinned files and their folders, which git's rules cannot hide.
	kept map[string]bool
	// whole is set when nothing is ignored.
	whole   bool
	members []member
	// gitIgnored counts the files and folders that only git's rules from outside leave out.
	gitIgnored        int
	visits, checkouts int
}

// member is a file that belongs to the skill.
type member struct {
	path string
	info fs.FileInfo // of the target, for a link to another member
	// fault says why the member has no contents to pin.
	fault error
}

func (m member) executable() bool { return m.info.Mode()&0o100 != 0 }

// openFolder lists the members of dir in the order of their paths. The caller
// closes its root. The manifest is nil when packing.
func openFolder(dir, shown string, m *Manifest, whole bool) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fileProblem(shown, err)
	}
	f := &folder{root: root, shown: shown, whole: whole, generated: map[string]bool{}}
	if m != nil {
		f.pinned = m.byPath()
		f.kept = withFolders(slices.Collect(maps.Keys(f.pinned)))
		for _, p := range m.Generated {
			f.generated[p] = true
		}
	}
	if err := f.walk("", nil, nil); err != nil {
		root.Close()
		return nil, err
	}
	f.members = slices.DeleteFunc(f.members, f.isHostNote)
	if err := f.followLinks(); err != nil {
		root.Close()
		return nil, err
	}
	return f, nil
}

// isHostNote reports whether a member is only a host's note, which comes and goes in a plugin's folder.
func (f *folder) isHostNote(m member) bool {
	_, pinned := f.pinned[m.path]
	return !pinned && m.info.Mode().IsRegular() && filename.IsHostNote(m.path, func() ([]byte, bool) {
		text, err := limits.ReadFile(f.root.OpenFile, m.path, filename.MaxHostNote)
		return text, err == nil || errors.Is(err, fs.ErrNotExist)
	})
}

func (f *folder) problem(p string, err error) *Problem {
	return fileProblem(filepath.Join(f.shown, filepath.FromSlash(p)), err)
}

// walk lists dir, which is "" or ends in a slash. repo is nil outside a git checkout.
func (f *folder) walk(dir string, rules gitignore.Rules, repo *repository) error {
	entries, err := f.entries(dir)
	if err != nil {
		return f.problem(dir, err)
	}
	if slices.ContainsFunc(entries, func(e fs.FileInfo) bool { return e.Name() == ignoreFile && !e.IsDir() }) {
		if rules, err = f.withIgnoreFile(dir, rules); err != nil {
			return f.problem(dir+ignoreFile, err)
		}
	}
	if !f.whole && (dir == "" || slices.ContainsFunc(entries, func(e fs.FileInfo) bool { return e.Name() == ".git" })) {
		if repo, err = f.checkoutAt(dir, repo); err != nil {
			return err
		}
	}
	entries = slices.DeleteFunc(entries, func(e fs.FileInfo) bool {
		p := dir + e.Name()
		_, pinned := f.pinned[p]
		if pinned || f.whole && p != ".git" || !e.IsDir() && (filename.IsSkillFile(p) || e.Name() == ignoreFile) {
			return false
		}
		switch _, ignored := rules.Match(p, e.IsDir(), false); {
		case ignored || neverPacked(e.Name()):
			return true
		case repo == nil || f.kept[p] || !repo.ignores(rules, p, e.IsDir()) || repo.tracks(p):
			return false
		}
		f.gitIgnored++
		return true
	})
	for _, e := range entries {
		if g := generatedBy(dir + e.Name()); g != "" && !e.IsDir() && f.pinned == nil {
			f.generated[g] = true
		}
		if isNestedGit(dir+e.Name()) && e.Mode()&fs.ModeSymlink == 0 && f.pinned == nil { // only a whole copy still has one here
			f.generated[dir+e.Name()] = true
		}
	}
	for _, e := range entries {
		switch p := dir + e.Name(); {
		case f.generated[p]:
		case !e.IsDir():
			f.members = append(f.members, member{path: p, info: e})
		case strings.Count(p, "/")+1 >= limits.MaxNesting:
			f.members = append(f.members, member{p, e, fmt.Errorf("folders nest past the limit of %d levels", limits.MaxNesting)})
		default:
			if err := f.walk(p+"/", rules, repo.enter(rules, p)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkoutAt returns the checkout that dir is in, given that of the folder above.
func (f *folder) checkoutAt(dir string, outer *repository) (*repository, error) {
	full := filepath.Join(f.root.Name(), dir)
	if dir != "" && !isCheckout(full) {
		return outer, nil
	}
	if f.checkouts++; f.checkouts > limits.MaxCheckouts {
		return nil, f.problem(dir, fmt.Errorf("the skill holds more than the limit of %d git checkouts", limits.MaxCheckouts))
	}
	return openRepository(full, dir)
}

func (f *folder) entries(dir string) ([]fs.FileInfo, error) {
	d, err := f.root.Open("./" + dir)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	entries, err := d.Readdir(limits.MaxFolderVisits - f.visits + 1)
	if f.visits += len(entries); f.visits > limits.MaxFolderVisits {
		return nil, fmt.Errorf("the skill has far more than the limit of %d files: name what it does not need in %s", limits.MaxFiles, ignoreFile)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}

func (f *folder) withIgnoreFile(dir string, rules gitignore.Rules) (gitignore.Rules, error) {
	data, err := limits.ReadFile(f.root.OpenFile, dir+ignoreFile, limits.MaxIgnoreSize)
	if f.pinned != nil && (err != nil || sha256.Sum256(data) != f.pinned[dir+ignoreFile].SHA256) {
		return rules, nil // it hides nothing, and is itself reported
	}
	if err != nil {
		return nil, err
	}
	return appendIgnore(rules, dir, data)
}

// appendIgnore adds the rules of a .gitignore in dir.
func appendIgnore(rules gitignore.Rules, dir string, data []byte) (gitignore.Rules, error) {
	text, err := decodeText(data)
	if rules = rules.With(dir, text); len(rules) > limits.MaxIgnoreRules {
		return nil, fmt.Errorf("more than the limit of %d ignore rules", limits.MaxIgnoreRules)
	}
	return rules, err
}

// each runs work on every member, in parallel, and returns the error of the
// first in order.
func (f *folder) each(work func(i int, m member) error) error {
	errs := make([]error, len(f.members))
	workers := min(runtime.GOMAXPROCS(0), len(f.members))
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w; i < len(f.members); i += workers {
				errs[i] = work(i, f.members[i])
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}
