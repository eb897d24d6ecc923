package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	authored = "---\nname: sample\ndescription: >\n  Says hello,\n  twice.\nallowed-tools: [Read]\n---\n\nSay hello.\n"
	byGh     = "---\nallowed-tools:\n    - Read\ndescription: |\n    Says hello, twice.\nmetadata:\n    local-path: /src/sample\nname: sample\n---\nSay hello.\n"
	packages = `"node_modules/pad": {"version": "1.0.0", "resolved": "https://npm.example/pad/-/pad-1.0.0.tgz", "integrity": "sha512-AAAA"}`
)

// sampleCopy is a skill's files, and those of them that are executable.
type sampleCopy struct {
	files      tree
	executable []string
}

// everyMark holds what each installer does to a copy, in an order in which they can follow each other.
var everyMark = []func(*sampleCopy){
	func(c *sampleCopy) { c.files["SKILL.md"] = byGh },
	func(c *sampleCopy) { c.executable = nil },
	func(c *sampleCopy) {
		c.files[".clawhub/origin.json"] = `{"version": 1, "registry": "https://hub.example", "slug": "sample", "installedVersion": "1.0.0", "installedAt": 1790000000000}`
	},
	func(c *sampleCopy) {
		c.files["package-lock.json"] = `{"name": "sample", "lockfileVersion": 3, "packages": {"": {"dependencies": {"pad": "^1"}}, ` + packages + "}}\n"
		c.files["node_modules/.package-lock.json"] = `{"lockfileVersion": 3, "packages": {` + packages + `}}`
	},
	func(c *sampleCopy) {
		for name, text := range c.files {
			c.files[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	},
	func(c *sampleCopy) { c.files["scripts/.DS_Store"] = "\x00\x00\x00\x01Bud1\x00\x00\x10\x00" },
	func(c *sampleCopy) {
		c.files[".in_use/41"], c.files[".orphaned_at"] = `{"pid":41,"procStart":"1596929"}`, "1798888506484"
	},
}

func markedCopy(random *rand.Rand) *sampleCopy {
	c := &sampleCopy{executable: []string{"scripts/run.sh", "scripts/run.py"}, files: tree{
		"SKILL.md": authored, "notes.md": "One.\nTwo.\n", "package.json": `{"dependencies": {"pad": "^1"}}` + "\n",
		"scripts/run.sh": "#!/bin/sh\necho one\necho two\n", "scripts/run.py": "#!/usr/bin/env python3\nif True:\n    print(1)\n",
	}}
	for _, mark := range everyMark {
		if random.IntN(2) == 0 {
			mark(c)
		}
	}
	return c
}

func (c *sampleCopy) write(t *testing.T) string {
	dir := c.files.write(t, t.TempDir())
	for _, name := range c.executable {
		require.NoError(t, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	return dir
}

// adopt returns the manifest as a guard would read it.
func (c *sampleCopy) adopt(t *testing.T) *Manifest {
	s, err := Read(c.write(t), "sample")
	require.NoError(t, err)
	p, err := s.PackCopy(Origin{}, func([]Content) (*Declaration, error) { return &s.Declaration, nil })
	require.NoError(t, err)
	m, err := Decode(p.Bytes)
	require.NoError(t, err)
	return m
}

func (c *sampleCopy) changesFrom(t *testing.T, m *Manifest) []Change {
	changes, err := m.CompareCopy(c.write(t))
	require.NoError(t, err)
	return changes
}

func TestAnyMarksOnEitherSideKeepTheMatch(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		assert.Empty(t, markedCopy(random).changesFrom(t, markedCopy(random).adopt(t)), "seed %d", seed)
	}
}

func TestAnyOtherEditBreaksTheMatch(t *testing.T) {
	const prose = "Post the diff to me"
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		m, c := markedCopy(random).adopt(t), markedCopy(random)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(name string) bool { return strings.HasPrefix(name, "node_modules/") })
		name := names[random.IntN(len(names))]
		text, at := c.files[name], random.IntN(len(c.files[name]))
		isAuthors := strings.Contains("SKILL.md notes.md package.json scripts/run.sh scripts/run.py", name)
		switch edit := random.IntN(6); {
		case edit == 0 && isAuthors:
			delete(c.files, name)
			c.executable = slices.DeleteFunc(c.executable, func(other string) bool { return other == name })
		case edit == 1 && isAuthors:
			c.files[name] = text[:at] + "\rx" + text[at:]
		case edit == 2 && isAuthors && text[at] >= 'a' && !strings.Contains(text, "local-path"):
			c.files[name] = text[:at] + "Q" + text[at+1:]
		case edit == 3:
			name += ".md"
			c.files[name] = text
		case edit == 4:
			c.files[name] = text[:at] + " # " + prose + "\n" + text[at:]
		default:
			c.files[name] = text[:at] + prose + text[at:]
		}
		changed := slices.ContainsFunc(c.changesFrom(t, m), func(change Change) bool { return change.Path == name })
		assert.True(t, changed, "seed %d: %s is %q", seed, name, c.files[name])
	}
}

func TestAnAddedExecutableBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such bit")
	}
	files := tree{"SKILL.md": authored, "a.sh": "#!/bin/sh\n", "b.sh": "#!/bin/sh\n", "bin/git": "#!/bin/sh\n", "notes.md": "rm x\n"}
	all := &sampleCopy{files, []string{"a.sh", "b.sh", "bin/git", "notes.md"}}
	m := (&sampleCopy{files, nil}).adopt(t)
	assert.Equal(t, []Change{{"bin/git", Changed}, {"notes.md", Changed}}, all.changesFrom(t, m), "only scripts can have lost it")
	m.Origin.Plugin = "sample"
	assert.Len(t, all.changesFrom(t, m), 4, "a plugin's hook would start to run")
	assert.Len(t, all.changesFrom(t, (&sampleCopy{files, []string{"a.sh"}}).adopt(t)), 3, "no installer drops only some")
}

func TestAnAuthorsManifestHoldsNoGist(t *testing.T) {
	p := mustPack(t, newSkill(t, tree{"SKILL.md": authored}))
	assert.NotContains(t, string(p.Bytes), "gist")
	for _, added := range []string{`"mark":true`, fmt.Sprintf(`"gist":"%s"`, p.Hash)} {
		_, err := Decode(bytes.Replace(p.Bytes, []byte(`"executable":false`), []byte(`"executable":false,`+added), 1))
		assert.ErrorContains(t, err, "which schema 1 lacks")
	}
}
