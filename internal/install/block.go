package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/internal/policy"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// Block is a skill or a plugin whose files an admin may revoke for the whole team.
type Block struct {
	SkillID string
	// Files are those by which it would be known. Secrets are the paths of those that are left out, as they may hold some.
	Files   []manifest.Content
	Secrets []string
	// Published is the team's version with these files, if the folder is one.
	Published snapshot.Ref
}

// BlockOfFolder reads a skill or a plugin as it lies, even one that could not be adopted.
func BlockOfFolder(c *registry.Client, found *discover.Found, word string) (*Block, error) {
	items, err := Named(c, found, word)
	if err != nil {
		return nil, err
	}
	dir, err := skills.RealPath(word)
	if err != nil {
		return nil, err
	} else if items[0].Dir != dir {
		return nil, fmt.Errorf("%s is no skill or plugin itself; give the folder of one, such as %s", word, items[0].Dir)
	}
	unread, err := skills.Undeclared(dir, IDOf(items[0]))
	if err != nil {
		return nil, err
	}
	files, err := unread.Contents()
	if err != nil {
		return nil, err
	}
	b := newBlock(unread.ID, unread.WithIgnored(files), marks.ReaderIn(dir))
	if l := resolverOf(c).Load(dir); team.IsSkill(l.Name) && editIn(c, snapshot.Install{Name: l.Name, Dir: dir, Hash: l.Hash}) == "" {
		b.Published = snapshot.Ref{Name: l.Name, Hash: l.Hash}
	}
	return b, nil
}

// BlockOfAdopted takes the files as they were adopted, whatever has become of their folder.
func BlockOfAdopted(ctx context.Context, c *registry.Client, ref snapshot.Ref) (*Block, error) {
	report, err := c.Inspect(ctx, ref)
	if err == nil {
		err = c.Download(ctx, report)
	}
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(report.Files, func(file manifest.Content) bool {
		return marks.MayBeAdded(file.Path) && slices.ContainsFunc(report.Manifest.Files, func(pinned manifest.File) bool { return pinned.Mark && pinned.Path == file.Path })
	})
	return newBlock(ref.SkillID(), files, marks.ReaderIn("")), nil
}

// newBlock leaves out what other copies may lack: the files that installers add, and secrets, whose hashes could be guessed.
func newBlock(id string, files []manifest.Content, read marks.Reader) *Block {
	b, secrets := &Block{SkillID: id}, filename.SecretsWith(policy.SecretPaths())
	for _, file := range files {
		if secrets.Check(file.Path) != nil {
			b.Secrets = append(b.Secrets, file.Path)
		} else if !marks.IsAdded(file.Path, file.Data, read) {
			b.Files = append(b.Files, file)
		}
	}
	return b
}

// Revoke revokes the files. It first revokes any version that the team has published of them, so that nobody is offered it.
func (b *Block) Revoke(ctx context.Context, c *registry.Client) (*registry.Revocation, error) {
	if b.Published.Name != "" {
		if _, err := c.Revoke(ctx, b.Published); err != nil {
			return nil, err
		}
	}
	return c.RevokeFiles(ctx, b.SkillID, b.Files)
}
