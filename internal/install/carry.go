package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// leaveOld gives the staged version the user's blocks on the old one, and notes what does not carry over.
func (p *placement) leaveOld(ctx context.Context, c *registry.Client) error {
	if p.was.Name == "" || !hosts.Exists(p.dir) {
		return nil
	}
	if generated := p.generated(c); generated != nil {
		p.notes = append(p.notes, fmt.Sprintf("%s in %s went with the old version; install the skill's dependencies again", strings.Join(generated, ", "), p.dir))
	}
	store, id := grants.Store{Home: c.Conn.Settings.Home}, p.Manifest.SkillID
	versions, err := store.Versions(id)
	if err != nil || len(versions) == 0 {
		return err
	}
	old, err := (&skills.Loaded{ID: id, Dir: p.dir}).Version()
	if err != nil {
		return err
	}
	next, err := (&skills.Loaded{ID: id, Dir: p.staged()}).Version()
	if err != nil {
		return err
	}
	next.Dir = p.dir
	given := grants.Find(versions, old)
	if lapsed := without(given.Allow, grants.Find(versions, next).Allow); lapsed != nil {
		p.notes = append(p.notes, fmt.Sprintf("what you had granted the old version of %s has ended (%s); `clawguard grant` gives it again", id, strings.Join(lapsed, ", ")))
	}
	return store.ChangeSkill(ctx, next, func(s *grants.Skill) { s.Block = set.Add(s.Block, given.Block...) })
}

// generated returns the generated folders that the installed version holds now.
func (p *placement) generated(c *registry.Client) (folders []string) {
	old, err := c.Conn.Snapshots.Manifest(p.was.Hash)
	if err != nil {
		return nil
	}
	for _, folder := range old.Generated {
		if _, err := os.Lstat(filepath.Join(p.dir, folder)); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// backUp keeps a copy of an adopted folder that ClawGuard did not fill, since it may hold the user's own work.
func (p *placement) backUp(c *registry.Client) error {
	if !snapshot.IsAdopted(p.was.Name) || wasPlaced(c, p.was) || !hosts.Exists(p.dir) {
		return nil
	}
	backup, err := copyToBackups(c, p.dir)
	p.notes = append(p.notes, fmt.Sprintf("the files that %s held, with any edits of yours, are now in %s", p.dir, backup))
	return err
}

// copyToBackups returns the folder that holds the copy.
func copyToBackups(c *registry.Client, dir string) (string, error) {
	backups := c.Conn.Settings.Home.Path("backups", "skills")
	if err := os.MkdirAll(backups, 0o700); err != nil {
		return "", err
	}
	backup, err := os.MkdirTemp(backups, filepath.Base(dir)+"-")
	if err != nil {
		return "", err
	}
	return backup, os.CopyFS(backup, os.DirFS(dir))
}
