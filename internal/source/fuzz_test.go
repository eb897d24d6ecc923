package source

import (
	"archive/tar"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzSiteIndex(f *testing.F) {
	f.Add(`{"$schema": "` + indexSchema + `", "skills": [{"name": "a", "type": "archive", "url": "a.zip", "digest": "` + digestOf(nil) + `"}]}`)
	f.Add("\ufeff" + `{"skills": [{"name": "a", "files": ["SKILL.md"]}, {"name": "../b"}, {"name": "A"}]}`)
	f.Fuzz(func(t *testing.T, index string) {
		w := &site{}
		if found, err := w.decode([]byte(index), indexPaths[0]); !found || err != nil {
			return
		}
		skills, _ := w.find(t.Context(), Source{})
		for _, c := range skills {
			assert.True(t, filepath.IsLocal(c.folder) && filepath.Base(c.folder) == c.folder, c.folder)
			assert.True(t, c.Origin.Commit == "" || siteDigest.MatchString(c.Origin.Commit), c.Origin.Commit)
		}
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf(f, pdf))
	f.Add(tarOf(f, tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "scripts"}))
	f.Fuzz(func(t *testing.T, archive string) {
		if files, err := unpack([]byte(archive)); err == nil {
			checkStayInside(t, files)
		}
	})
}

// In the listing, a link's id stands for its target.
func FuzzGitTree(f *testing.F) {
	f.Add("100644 blob 1\tskills/a/SKILL.md\x00120000 blob b\tskills/a/link\x00100755 blob 2\tskills/a/b/run\x00160000 commit 3\tskills/a/c\x00")
	f.Add("100644 blob 1\tSKILL.md\x00120000 blob ../a\tout\x00100644 blob 2\t.git/config\x00")
	f.Fuzz(func(t *testing.T, listing string) {
		var commit tree
		commit.readListing(listing)
		for _, dir := range outermost(commit.skillsUnder("")) {
			var files []file
			for _, e := range commit.under(dir) {
				assert.True(t, dir == "" || strings.HasPrefix(e.path, dir+"/"), e.path)
				files = append(files, file{path: below(dir, e.path), data: []byte(e.id), link: e.mode == modeLink})
			}
			assert.NotEmpty(t, files, dir)
			checkStayInside(t, files)
		}
	})
}

// checkStayInside holds files that are accepted to their folder.
func checkStayInside(t *testing.T, files []file) {
	resolved, _ := resolveLinks(files)
	for _, each := range resolved {
		assert.False(t, each.link, each.path)
		assert.True(t, filepath.IsLocal(each.path), each.path)
		assert.NotContains(t, strings.Split(strings.ToLower(each.path), "/"), ".git")
	}
}
