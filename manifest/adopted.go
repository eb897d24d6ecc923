package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
)

// Origin says where an adopted skill came from, as far as that is known.
type Origin struct {
	// Source is a git URL or a site, without credentials. Path is the skill's folder in it.
	Source string `json:"source,omitempty"`
	Path   string `json:"path,omitempty"`
	// Ref is the branch or tag that updates follow. Commit is set only if ClawGuard fetched the files itself.
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Plugin is the name of the plugin, if the files are a whole one. They then need no SKILL.md.
	Plugin string `json:"plugin,omitempty"`
	// Signer is who a signature of all the files names, and SignerRoot the SHA-256 of the
	// certificate at the top of its chain. Nobody vouches for that certificate.
	Signer     string `json:"signer,omitempty"`
	SignerRoot string `json:"signerRoot,omitempty"`
}

func (o *Origin) schema() int {
	if o == nil {
		return schema
	}
	return adoptedSchema
}

func (o *Origin) check() error {
	if o == nil {
		return nil
	}
	for _, text := range []string{o.Source, o.Path, o.Ref, o.Commit, o.Plugin, o.Signer, o.SignerRoot} {
		if len(text) > limits.MaxPathSize || strings.ContainsFunc(text, invisible) {
			return fmt.Errorf("its origin holds %.80q, which is too long or has a hidden character", text)
		}
	}
	return nil
}

// PackCopy pins somebody else's skill as it lies, for the user who adopts it. Ignore rules hide
// nothing, and secrets are not refused, so the result must not leave the home. Given
// secretPaths, it does refuse secrets, as [Skill.Pack] does.
// The declaration is what declare returns for the very files that are pinned.
func (s *Skill) PackCopy(origin Origin, declare func([]Content) (*Declaration, error), secretPaths ...string) (*Package, error) {
	f, err := openFolder(s.Dir, filepath.Dir(s.File), nil, true)
	if err != nil {
		return nil, err
	}
	defer f.root.Close()
	f.members = slices.DeleteFunc(f.members, func(m member) bool {
		// A lock file is pinned even so, since it may be the author's.
		return Change{m.path, Added}.IsLitter() || !marks.IsNpmLock(m.path) && f.isMark(m)
	})
	m, archive, err := s.pin(f, secretPaths)
	if err != nil {
		return nil, err
	}
	files, err := m.Unpack(archive)
	if err != nil {
		return nil, err
	}
	f.noteMarks(m.Files, files)
	declaration, err := declare(files)
	if err != nil {
		return nil, err
	}
	m.Schema, m.Origin, m.Declaration = adoptedSchema, &origin, declaration.canonical()
	return f.encode(m, archive)
}
