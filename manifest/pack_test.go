package manifest

import (
	"archive/tar"
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// tree maps paths to contents, or to "-> TARGET" for a link.
type tree map[string]string

func (files tree) write(t testing.TB, dir string) string {
	for name, text := range files {
		p := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(p), 0o755))
		require.NoError(t, os.RemoveAll(p))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			require.NoError(t, os.Symlink(target, p))
		} else {
			require.NoError(t, os.WriteFile(p, []byte(text), 0o644))
		}
	}
	return dir
}

func newSkill(t testing.TB, files tree) string {
	parent := tree{"outside": "secret", "sample/SKILL.md": allow}.write(t, t.TempDir())
	return files.write(t, filepath.Join(parent, "sample"))
}

func tryPack(dir string) (*Package, error) {
	s, err := Read(dir, "")
	if err != nil {
		return nil, err
	}
	return s.Pack()
}

func mustPack(t testing.TB, dir string) *Package {
	p, err := tryPack(dir)
	require.NoError(t, err)
	return p
}

func pathsOf(p *Package) (paths []string) {
	for _, f := range p.Manifest.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

func TestReadNamesTheSkill(t *testing.T) {
	dir := tree{
		"named/skill.md":     "---\nname: other\ndescription: For: lists\n  and more\nhomepage: https://a.test\n---\n" + allow,
		"folder/SKILL.md":    "---\nname: Not A Label\n---\n",
		"Bad Name/SKILL.md":  allow,
		"link":               "-> named",
		"huge/SKILL.md":      strings.Repeat("a", limits.MaxSkillFileSize+1),
		"very-long/SKILL.md": strings.Repeat("A line of prose, as in a long manual.\n", 80_000) + allow,
	}.write(t, t.TempDir())
	for folder, id := range map[string]string{"named": "other", "folder": "folder", "Bad Name": "Bad Name", "very-long": "very-long"} {
		s, err := Read(filepath.Join(dir, folder), "")
		require.NoError(t, err)
		assert.Equal(t, id, s.ID)
	}
	s, err := Read(filepath.Join(dir, "link"), "given")
	require.NoError(t, err)
	assert.Equal(t, []string{"given", "named", "For: lists and more", "https://a.test"}, []string{s.ID, filepath.Base(s.Dir), s.Description, s.URL})
	assert.Equal(t, []form{formSections}, s.forms)

	_, err = tryPack(filepath.Join(dir, "Bad Name"))
	assert.ErrorContains(t, err, "--name")
	_, err = tryPack(filepath.Join(dir, "folder"))
	assert.ErrorIs(t, err, ErrUndeclared)
	assert.ErrorContains(t, err, "clawguard init")
	_, err = tryPack(filepath.Join(dir, "huge"))
	assert.ErrorContains(t, err, "limit")
	_, err = tryPack(dir)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestPackIsDeterministic(t *testing.T) {
	files := tree{"a/b": "1", "a.txt": "", "é.md": "2", strings.Repeat("long/", 30) + "x": "3", "package.json": "{}", "copy": "-> a/b"}
	first := mustPack(t, newSkill(t, files))
	r := tar.NewReader(bytes.NewReader(first.Archive))
	for _, f := range first.Manifest.Files {
		h, err := r.Next()
		require.NoError(t, err)
		assert.Equal(t, f.Path, h.Name)
		assert.True(t, f.matches(r), f.Path)
	}
	assert.Equal(t, "0x9f42f278f33e887d1ea4998731db8738f7512faf1ff08f218e9c0ebad1ca664b", first.Hash.String())
	assert.Equal(t, []string{"node_modules"}, first.Manifest.Generated)
	changes, err := first.Manifest.CompareArchive(first.Archive)
	require.NoError(t, err)
	assert.Empty(t, changes)

	dir := newSkill(t, files)
	tree{"node_modules/x/.env": "", ".git/HEAD": "", "a/__pycache__/b.pyc": "", ".DS_Store": "", "copy": "1"}.write(t, dir)
	require.NoError(t, os.Chmod(filepath.Join(dir, "a.txt"), 0o600))
	require.NoError(t, os.Chtimes(filepath.Join(dir, "a.txt"), time.Unix(1, 0), time.Unix(1, 0)))
	assert.Equal(t, first, mustPack(t, dir))
}

func TestPackFollowsIgnoreFiles(t *testing.T) {
	p := mustPack(t, newSkill(t, tree{
		".gitignore":     "\ufeff# note\r\n*.md\r\n.*\r\n*.log  \r\n!keep.log\r\n/top\r\nout/\r\n!out/a\r\ndata/**\r\n!data/a\r\n{a,b}\r\nv[[:digit:]]\r\n",
		"sub/.gitignore": "!*.log\n/only\n",
		".env":           "", "a.md": "", "a.log": "", "top": "", "out/a": "", "data/b": "", "{a,b}": "", "v1": "", "sub/only": "",
		"a": "", "keep.log": "", "data/a": "", "only": "", "sub/top": "", "sub/out": "", "sub/a.log": "",
	}))
	assert.Equal(t, []string{".gitignore", "SKILL.md", "a", "data/a", "keep.log", "only", "sub/.gitignore", "sub/a.log", "sub/out", "sub/top"}, pathsOf(p))
}

func TestPackRefuses(t *testing.T) {
	seed := sha256.Sum256([]byte("seed"))
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed[:]))
	require.NoError(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	for want, files := range map[string]tree{
		".env: a dotenv":             {".env": ""},
		".ENV.local: a dotenv":       {"a/.ENV.local": ""},
		"prod.env: a dotenv":         {"prod.env": ""},
		"id:2: this is a private":    {"id": "\n" + key},
		"a.json:1: this is a priv":   {"a.json": fmt.Sprintf(`{"k":%q}`, key)},
		".env.example:1: this is a":  {".env.example": fmt.Sprintf("ZG_PRIVATE_KEY=0x%x\n", seed)},
		"eth.key:1: this is a priv":  {"eth.key": fmt.Sprintf("%x\n", seed)},
		"age:1: this is a private":   {"age": fmt.Sprintf("AGE-SECRET-KEY-1%.29X\n", seed)},
		"a.ppk:1: this is a private": {"a.ppk": "Private-Lines: 1\n" + strings.Split(key, "\n")[1]},
		"out: the link":              {"out": "-> ../outside"},
		"loop: the link":             {"loop": "-> loop"},
		"hidden: a link must":        {"hidden": "-> .env", ".env": "", ".gitignore": ".env"},
		"self: a link must":          {"self": "-> ."},
		"direction-changing":         {"a\u202eb": ""},
		"nest past":                  {strings.Repeat("a/", limits.MaxNesting) + "b": ""},
	} {
		_, err := tryPack(newSkill(t, files))
		assert.ErrorContains(t, err, want)
	}

	begin, end := "-----BEGIN PRIVATE KEY-----\n", "\n-----END PRIVATE KEY-----\n"
	p := mustPack(t, newSkill(t, tree{
		".env.example": "PRIVATE_KEY=0x" + strings.Repeat("1234567890abcdef", 4),
		"guide.md":     begin + "MIIE..." + end + begin + strings.Repeat("X", 64) + end + fmt.Sprintf("The private key's hash is %x", seed),
	}))
	assert.Len(t, p.Manifest.Files, 3)
}

func TestNamesThatCollide(t *testing.T) {
	for a, b := range map[string]string{"a.md": "A.md", "Docs/a": "docs/b", "\u00e9": "e\u0301", "a": "a."} {
		set := pathSet{}
		require.NoError(t, set.add(a))
		assert.ErrorContains(t, set.add(b), "one name")
	}
}

func TestPackRefusesWhatIsTooLargeOrHasMoved(t *testing.T) {
	dir := newSkill(t, tree{"big": ""})
	s, err := Read(dir, "")
	require.NoError(t, err)
	tree{"SKILL.md": block + "- b.y\n"}.write(t, dir)
	_, err = s.Pack()
	assert.ErrorIs(t, err, errChanged)

	require.NoError(t, os.Truncate(filepath.Join(dir, "big"), limits.MaxArchiveSize))
	_, err = tryPack(dir)
	assert.ErrorContains(t, err, "big: this file takes the skill past the limit")
}

func TestCompareDir(t *testing.T) {
	dir := newSkill(t, tree{".gitignore": "*.log\n", "a": "1", "b": "2", "run": "3", "requirements.txt": "", "sub/c": "4"})
	m := mustPack(t, dir).Manifest
	compare := func(files tree, want ...Change) {
		t.Helper()
		got, err := m.CompareDir(files.write(t, dir))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	compare(tree{"x.log": "", ".venv/bin/python": "-> /nowhere"})
	compare(tree{".gitignore": "*\n", "evil": ""}, Change{".gitignore", Changed}, Change{"evil", Added}, Change{"x.log", Added})

	require.NoError(t, os.Remove(filepath.Join(dir, "SKILL.md")))
	require.NoError(t, os.Chmod(filepath.Join(dir, "run"), 0o755))
	compare(tree{
		".gitignore": "*.log\n", "a": "9", "b": "-> ../outside", ".env": "", "out": "-> ..",
		"sub/.gitignore": "*\n", "sub/package.json": "", "sub/node_modules/x": "",
	},
		Change{".env", Added}, Change{"SKILL.md", Missing}, Change{"a", Changed}, Change{"b", Changed}, Change{"evil", Added},
		Change{"out", Added}, Change{"run", Changed}, Change{"sub/.gitignore", Added}, Change{"sub/node_modules/x", Added},
		Change{"sub/package.json", Added})
}

func TestCompareArchive(t *testing.T) {
	p := mustPack(t, newSkill(t, tree{"a": "1", "b": "2"}))
	changes, err := p.Manifest.CompareArchive(mustPack(t, newSkill(t, tree{"a": "9", "c": ""})).Archive)
	require.NoError(t, err)
	assert.Equal(t, []Change{{"a", Changed}, {"b", Missing}, {"c", Added}}, changes)

	twice := bytes.NewBuffer(bytes.Clone(p.Archive[:len(p.Archive)-2*tarBlock]))
	w := tar.NewWriter(twice)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}))
	require.NoError(t, w.Close())
	changes, err = p.Manifest.CompareArchive(twice.Bytes())
	require.NoError(t, err)
	assert.Equal(t, []Change{{"a", Changed}}, changes)

	for _, archive := range [][]byte{[]byte("not a tar file"), p.Archive[:tarBlock+1], p.Archive[1:], append(bytes.Clone(p.Archive), "trailer"...)} {
		_, err = p.Manifest.CompareArchive(archive)
		assert.ErrorIs(t, err, storage.ErrTampered)
	}
}

func FuzzCompareArchive(f *testing.F) {
	p := mustPack(f, newSkill(f, tree{"é": "1"}))
	f.Add(p.Archive)
	f.Fuzz(func(t *testing.T, archive []byte) {
		changes, err := p.Manifest.CompareArchive(archive)
		require.Equal(t, bytes.Equal(archive, p.Archive), err == nil && len(changes) == 0)
	})
}

// BenchmarkPack packs ten times the largest known skill, beside the cost of
// only naming its archive.
func BenchmarkPack(b *testing.B) {
	files := tree{}
	for i := range 11_040 {
		files[fmt.Sprintf("d%d/f%d.py", i%100, i)] = strings.Repeat("print('Some Private text')\n", 260)
	}
	dir := newSkill(b, files)
	p := mustPack(b, dir)
	b.Run("pack", func(b *testing.B) {
		for b.Loop() {
			mustPack(b, dir)
		}
	})
	b.Run("hash", func(b *testing.B) {
		for b.Loop() {
			storage.RefOf(p.Archive)
		}
	})
}
