package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Edition is a published version with its files, which match its manifest.
type Edition struct {
	Listing
	Manifest *manifest.Manifest `json:"manifest"`
	Files    []manifest.Content `json:"-"`
}

// fetchFiles takes a version's files from storage. The original ClawGuard's have none.
func (c *Client) fetchFiles(ctx context.Context, listing Listing, m *manifest.Manifest) ([]manifest.Content, error) {
	if original.Is(m) {
		return nil, nil
	}
	archive, err := storage.Fetch(ctx, c.Storage(), m.Archive)
	if err != nil {
		return nil, fetchError(err, "archive", listing)
	}
	files, err := m.Unpack(archive)
	if err != nil {
		return nil, snapshot.Refuse(snapshot.ErrTampered, "the archive of %s@%d is not what its manifest lists: %s", listing.Name, listing.Version, err)
	}
	return files, nil
}

// fetchEdition gives a version its files, and checks that it is fit to install.
func (c *Client) fetchEdition(ctx context.Context, e *Edition) (err error) {
	if original.Is(e.Manifest) {
		return snapshot.Refuse(snapshot.ErrNotFound, "%s has no files to install: the original ClawGuard published only its list of tools", e.Name)
	}
	if e.Files, err = c.fetchFiles(ctx, e.Listing, e.Manifest); err != nil {
		return err
	}
	return e.checkDeclaration()
}

// checkDeclaration refuses a version whose SKILL.md tells its reader one thing
// while its manifest tells the guard another.
func (e *Edition) checkDeclaration() error {
	dir, err := os.MkdirTemp("", "clawguard-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	at := slices.IndexFunc(e.Files, func(f manifest.Content) bool {
		return strings.ToUpper(f.Path) == "SKILL.MD" && len(f.Path) == len("SKILL.md")
	})
	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), e.Files[at].Data, 0o600); err != nil { // every manifest lists one
		return err
	}
	skill, err := manifest.Read(dir, e.Manifest.SkillID)
	if problem, ok := errors.AsType[*manifest.Problem](err); ok {
		return e.refuseManifest("pins a SKILL.md that cannot be read: %s", problem.Message)
	} else if err != nil {
		return fmt.Errorf("reading the SKILL.md of %s: %w", e.Name, err)
	}
	declared := *e.Manifest
	declared.Declaration = skill.Declaration
	want, err := e.Manifest.Encode()
	if err != nil {
		return err
	}
	if got, err := declared.Encode(); err != nil || !skill.Declared || !bytes.Equal(got, want) {
		return e.refuseManifest("does not declare what its own SKILL.md does")
	}
	return nil
}
