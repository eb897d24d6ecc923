package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// download gives a version its files, and checks that it is fit to install.
func download(ctx context.Context, c *registry.Client, r *registry.Report) error {
	if original.Is(r.Manifest) {
		return snapshot.Refuse(snapshot.ErrNotFound, "%s has no files to install: the original ClawGuard published only its list of tools", r.Name)
	}
	if err := c.Download(ctx, r); err != nil {
		return err
	}
	if snapshot.IsPlugin(r.Manifest) {
		return fmt.Errorf("%s is a plugin, which only a host can install; install it there, and it is known by its files", r.Name)
	} else if r.Curated { // its grants are the team's, whatever its files say
		return nil
	}
	return checkDeclaration(r)
}

// checkDeclaration refuses a version whose SKILL.md tells its reader one thing
// while its manifest tells the guard another.
func checkDeclaration(r *registry.Report) error {
	refuse := func(why string) error {
		return snapshot.Refuse(snapshot.ErrTampered, "the manifest of %s@%d %s", r.Name, r.Version, why)
	}
	dir, err := os.MkdirTemp("", "clawguard-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	at := slices.IndexFunc(r.Files, func(f manifest.Content) bool { return filename.IsSkillFile(f.Path) })
	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), r.Files[at].Data, 0o600); err != nil { // every manifest lists one
		return err
	}
	skill, err := manifest.Read(dir, r.Manifest.SkillID)
	if problem, ok := errors.AsType[*manifest.Problem](err); ok {
		return refuse("pins a SKILL.md that cannot be read: " + problem.Message)
	} else if err != nil {
		return fmt.Errorf("reading the SKILL.md of %s: %w", r.Name, err)
	}
	declared := *r.Manifest
	declared.Declaration = skill.Declaration
	want, err := r.Manifest.Encode()
	if err != nil {
		return err
	}
	if got, err := declared.Encode(); err != nil || !skill.Declared || !bytes.Equal(got, want) {
		return refuse("does not declare what its own SKILL.md does")
	}
	return nil
}
