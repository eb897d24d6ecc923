package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/policy/paths"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// Link makes into/ID a link to the folder of a skill under development, and
// records it as that skill's own. It needs no network, and pins nothing.
func Link(ctx context.Context, c *registry.Client, dir, into string) (skill *manifest.Skill, link string, err error) {
	skill, name, err := c.ReadFolder(dir, "", "")
	if err != nil {
		return nil, "", err
	}
	ref, err := c.Conn.Snapshots.ParsePublished(snapshot.Ref{Name: name}.SkillID()) // in a team, it may be one of the home's own
	if err != nil {
		return nil, "", err
	}
	if into, err = skills.RealPath(into); err != nil {
		return nil, "", err
	}
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return nil, "", err
	}
	defer unlock()
	if was, found, err := c.Conn.Snapshots.InstalledAt(skill.Dir); err != nil {
		return nil, "", err
	} else if found && !was.Linked && (wasPlaced(c, was) || !isPublishedFrom(c, skill.Dir)) {
		return nil, "", fmt.Errorf("%s is an installed copy of %s, so %w; to work on it, link a copy of it", dir, was.Name, ErrOccupied)
	}
	link = filepath.Join(into, ref.SkillID())
	if target, _ := filepath.EvalSymlinks(link); target != skill.Dir {
		if paths.Within(link, skill.Dir) {
			return nil, "", fmt.Errorf("the link %s would be inside the skill itself; name the agent's folder of skills with --dir", link)
		}
		if err := os.MkdirAll(into, 0o755); err != nil {
			return nil, "", err
		}
		if err := os.Symlink(skill.Dir, link); errors.Is(err, fs.ErrExist) {
			return nil, "", fmt.Errorf("%s exists, so %w; move it away, then run the command again", link, ErrOccupied)
		} else if err != nil {
			return nil, "", err
		}
	}
	// The record of a copy that was once there would call the link tampering.
	if was, _, err := c.Conn.Snapshots.InstalledAt(link); err == nil && was.Dir == link && link != skill.Dir {
		if err := c.Conn.Snapshots.ForgetInstall(was); err != nil {
			return nil, "", err
		}
	}
	return skill, link, c.Conn.Snapshots.WriteInstall(snapshot.Install{Name: ref.Name, Dir: skill.Dir, Linked: true})
}
