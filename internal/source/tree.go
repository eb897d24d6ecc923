package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// The modes of git's entries.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// entry is a file, a link or a submodule in a commit.
type entry struct{ path, mode, id string }

// tree is the files of one commit. They are read as git's objects and never checked out, so
// no attribute, filter or hook applies.
type tree struct {
	*repository
	origin  manifest.Origin
	tag     bool
	entries []entry // sorted by path
	// skillFiles holds the SKILL.md of each folder that has one.
	skillFiles map[string]entry
	blobs      map[string][]byte
}

// list reads the names in the commit.
func (t *tree) list(ctx context.Context) error {
	out, err := t.read(ctx, "", maxListingSize, "ls-tree", "-r", "-z", "--full-tree", t.origin.Commit)
	if err != nil {
		return err
	}
	t.readListing(string(out))
	return nil
}

func (t *tree) readListing(listing string) {
	t.skillFiles, t.blobs = map[string]entry{}, map[string][]byte{}
	for line := range strings.SplitSeq(listing, "\x00") {
		// MODE TYPE ID, a tab, and the path.
		about, p, found := strings.Cut(line, "\t")
		if !found {
			continue
		}
		mode, _, _ := strings.Cut(about, " ")
		e := entry{p, mode, about[strings.LastIndex(about, " ")+1:]}
		t.entries = append(t.entries, e)
		if dir, name := path.Split(p); filename.IsSkillFile(name) && isCleanPath(p) && mode != modeSubmodule {
			t.skillFiles[strings.TrimSuffix(dir, "/")] = e
		}
	}
	slices.SortFunc(t.entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
}

// from returns the entries whose paths sort at or after p.
func (t *tree) from(p string) []entry {
	i, _ := slices.BinarySearchFunc(t.entries, p, func(e entry, p string) int { return strings.Compare(e.path, p) })
	return t.entries[i:]
}

// under returns the entries in a folder, at any depth.
func (t *tree) under(dir string) []entry {
	if dir == "" {
		return t.entries
	}
	rest := t.from(dir + "/")
	return rest[:len(rest)-len(t.from(dir+"0"))] // 0 follows the slash
}

// skillsUnder returns the folders of the skills in a folder, relative to it and sorted.
func (t *tree) skillsUnder(dir string) (found []string) {
	for each := range t.skillFiles {
		if dir == "" || each == dir || strings.HasPrefix(each, dir+"/") {
			found = append(found, below(dir, each))
		}
	}
	slices.Sort(found)
	return found
}

func (t *tree) candidate(dir string) *candidate {
	repositoryName := path.Base(strings.ReplaceAll(unescape(strings.TrimSuffix(t.origin.Source, ".git")), ":", "/"))
	c := &candidate{Skill: Skill{Origin: t.origin, Tag: t.tag}, folder: path.Base(cmp.Or(dir, repositoryName))}
	c.Origin.Path = dir
	c.name(t.blobs[t.skillFiles[dir].id])
	var content strings.Builder
	for _, e := range t.under(dir) {
		content.WriteString(e.mode + e.id + below(dir, e.path) + "\x00")
	}
	c.content = content.String()
	return c
}

func (t *tree) find(ctx context.Context, s Source) ([]*candidate, error) {
	_, isSkill := t.skillFiles[s.Path]
	dirs := outermost(t.skillsUnder(s.Path))
	switch {
	case isSkill && len(s.Skills) == 0:
		return []*candidate{t.candidate(s.Path)}, nil
	case len(t.skillFiles) > 0 && (len(dirs) == 0 && s.Path != "" || s.exact && len(s.Skills) == 0):
		return nil, fmt.Errorf("%s has no skill at %.200q; if it has moved, add it again from one of %s",
			s, cmp.Or(s.Path, "."), listOf(t.likeliestFirst(s.Path)))
	case len(dirs) > maxSkills:
		return nil, fmt.Errorf("%s has %d skills, and the limit for a search is %d; name a folder, as in OWNER/REPO/PATH or URL.git/PATH", s, len(dirs), maxSkills)
	}

	// One request brings all that names the skills, and the files of those that will likely be chosen.
	var naming, likely []entry
	var plugins []string
	for _, name := range pluginFiles {
		p := path.Join(s.Path, name)
		if rest := t.from(p); len(rest) > 0 && rest[0].path == p {
			naming, plugins = append(naming, rest[0]), append(plugins, rest[0].id)
		}
	}
	for _, dir := range dirs {
		full := path.Join(s.Path, dir)
		naming = append(naming, t.skillFiles[full])
		if files := t.under(full); len(files) <= limits.MaxFiles && slices.Contains(s.Skills, path.Base(full)) {
			likely = append(likely, files...)
		}
	}
	if err := t.load(ctx, append(naming, likely...)); err != nil {
		return nil, err
	}
	var places []string
	for _, id := range plugins {
		places = append(places, pluginPlaces(t.blobs[id])...)
	}
	var usual, others []*candidate
	for _, dir := range dirs {
		if c := t.candidate(path.Join(s.Path, dir)); dir == "" || !isSkill && isUsual(dir, places) {
			usual = append(usual, c)
		} else {
			others = append(others, c)
		}
	}
	// Of two copies, the one in an agent's hidden folder is the less likely to be kept up.
	isHidden := func(c *candidate) int { return strings.Count("/"+c.Origin.Path, "/.") }
	slices.SortStableFunc(usual, func(a, b *candidate) int { return isHidden(a) - isHidden(b) })
	return choose(s, usual, others)
}

// likeliestFirst returns all skills' folders, starting with those that have the same last name as dir.
func (t *tree) likeliestFirst(dir string) []string {
	var same, rest []string
	for _, each := range t.skillsUnder("") {
		if path.Base(each) == path.Base(dir) {
			same = append(same, each)
		} else {
			rest = append(rest, cmp.Or(each, "."))
		}
	}
	return append(same, rest...)
}

func (t *tree) download(ctx context.Context, skills []*candidate) error {
	var wanted []entry
	for _, c := range skills {
		entries := t.under(c.Origin.Path)
		if len(entries) > limits.MaxFiles {
			return c.refusal(errSkillTooLarge)
		}
		wanted = append(wanted, entries...)
	}
	if err := t.load(ctx, wanted); err != nil {
		return err
	}
	for _, c := range skills {
		for _, e := range t.under(c.Origin.Path) {
			if p := below(c.Origin.Path, e.path); e.mode == modeSubmodule {
				c.Notes = append(c.Notes, fmt.Sprintf("%q is a submodule, and was left out", p))
			} else {
				c.files = append(c.files, file{path: p, data: t.blobs[e.id], executable: e.mode == modeExecutable, link: e.mode == modeLink})
			}
		}
	}
	return nil
}

// load puts the contents of entries in blobs, with at most one request.
func (t *tree) load(ctx context.Context, entries []entry) error {
	var ids []string
	for _, e := range entries {
		if _, loaded := t.blobs[e.id]; !loaded && e.mode != modeSubmodule {
			ids = append(ids, e.id)
		}
	}
	if ids == nil {
		return nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	lines := strings.Join(ids, "\n") + "\n"
	if err := t.fetchBlobs(ctx, t.origin.Commit, lines); err != nil {
		return err
	}
	out, err := t.read(ctx, lines, t.fetcher.sizeLimit(), "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, id := range ids {
		// A line of ID blob SIZE, the bytes, and a line break.
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(strings.TrimPrefix(string(header), id+" blob "))
		if err != nil || size >= len(rest) {
			return fmt.Errorf("%s did not send the file %s; the repository may be damaged, so tell its owner", t.source, id)
		}
		t.blobs[id], out = rest[:size], rest[size+1:]
	}
	return nil
}
