package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
)

// candidate is a skill in a source, which may not have been downloaded yet.
type candidate struct {
	Skill
	// folder is the last name of its folder, and title the name in its frontmatter, valid or not.
	folder, title string
	// content is equal for skills that have the same files.
	content string
	files   []file
}

// file is a file or a link in a skill. Its path has not been checked.
type file struct {
	path string
	// data is a link's target, relative to the link's folder.
	data             []byte
	executable, link bool
}

var errSkillTooLarge = fmt.Errorf("it is past the limit of %d files or %d MiB", limits.MaxFiles, limits.MaxArchiveSize>>20)

func (c *candidate) refusal(err error) error {
	return fmt.Errorf("the skill %.200q in %s cannot be installed: %w; tell its author, or choose others with --skill", c.Name, c.Origin.Source, err)
}

// write puts a skill's files in a new folder. A link becomes a copy of its target, so nothing there leads out.
func (f *Fetcher) write(c *candidate) error {
	files, err := resolveLinks(c.files)
	if err != nil {
		return err
	}
	var size int64
	for _, each := range files {
		size += int64(len(each.data))
	}
	if f.written += size; size > limits.MaxArchiveSize || len(files) > limits.MaxFiles {
		return errSkillTooLarge
	} else if f.written > f.sizeLimit() {
		return fmt.Errorf("it takes the skills past the limit of %d MiB in all", f.sizeLimit()>>20)
	}
	i := slices.IndexFunc(files, func(each file) bool { return filename.IsSkillFile(each.path) })
	if i < 0 {
		return errors.New("it has no " + filename.SkillFile + " at its top")
	}
	c.name(files[i].data)

	parent, err := f.newFolder()
	if err != nil {
		return err
	}
	if err := checkPath(c.folder); err != nil {
		return err
	}
	c.Dir = filepath.Join(parent, c.folder)
	if err := os.Mkdir(c.Dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, each := range files {
		if err := create(root, each); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%.200q is listed twice, or as both a file and a folder", each.path)
		} else if err != nil {
			return err
		}
		if bytes.HasPrefix(each.data, []byte("version https://git-lfs.github.com/spec/")) {
			c.Notes = append(c.Notes, fmt.Sprintf("%q is kept in Git LFS, so only its pointer was fetched", each.path))
		}
	}
	return nil
}

func create(root *os.Root, each file) error {
	if err := root.MkdirAll(path.Dir(each.path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if each.executable {
		mode = 0o755
	}
	out, err := root.OpenFile(each.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = out.Write(each.data)
	return errors.Join(err, out.Close())
}

// checkPath refuses a path that leaves a skill's folder, or that would make the folder a git checkout.
func checkPath(p string) error {
	if !fs.ValidPath(p) || !filepath.IsLocal(p) || strings.Contains(p, `\`) {
		return fmt.Errorf("the entry %.200q leaves its folder", p)
	}
	isGit := func(name string) bool { return filename.Fold(name) == ".git" || filename.Fold(name) == "git~1" }
	if p == "." || !isPrintable(p) || slices.ContainsFunc(strings.Split(p, "/"), isGit) {
		return fmt.Errorf("a skill cannot hold the name %.200q", p)
	}
	return nil
}

// resolveLinks checks each path, and replaces each link with the file that it leads to, or the files of that folder.
func resolveLinks(files []file) (resolved []file, _ error) {
	byPath := make(map[string]file, len(files))
	for _, each := range files {
		if err := checkPath(each.path); err != nil {
			return nil, err
		}
		byPath[each.path] = each
	}
	paths := slices.Sorted(maps.Keys(byPath))
	for _, each := range files {
		to, err := follow(each, byPath)
		if err != nil {
			return nil, err
		}
		targets := []string{to}
		if _, isFile := byPath[to]; !isFile {
			first, _ := slices.BinarySearch(paths, to+"/")
			end, _ := slices.BinarySearch(paths, to+string('/'+1))
			targets = paths[first:end]
		}
		if len(targets) == 0 {
			return nil, strayLink(each)
		} else if len(resolved)+len(targets) > limits.MaxFiles {
			return nil, errSkillTooLarge
		}
		for _, p := range targets {
			last, err := follow(byPath[p], byPath)
			if err != nil {
				return nil, err
			}
			target, isFile := byPath[last]
			if !isFile { // links between folders may lead round in a circle
				return nil, strayLink(byPath[p])
			}
			resolved = append(resolved, file{path: each.path + p[len(to):], data: target.data, executable: target.executable})
		}
	}
	return resolved, nil
}

// follow returns the path at which a file's links end. There may be no file there.
func follow(start file, byPath map[string]file) (string, error) {
	to := start.path
	for hops, at := 0, start; at.link; hops, at = hops+1, byPath[to] {
		if hops == limits.MaxNesting {
			return "", strayLink(start)
		}
		to = path.Join(path.Dir(at.path), string(at.data))
		if bytes.HasPrefix(at.data, []byte("/")) || !fs.ValidPath(to) {
			return "", fmt.Errorf("the link %.200q leaves its folder, for %.200q", start.path, at.data)
		}
	}
	return to, nil
}

func strayLink(link file) error {
	return fmt.Errorf("the link %.200q leads to %.200q, which is not one of its files, or a folder that can be copied", link.path, link.data)
}
