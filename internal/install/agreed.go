package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// AdoptAgreed pins a skill whose owner has said yes, in a chat, to the reach of its code: exactly those
// files, with the Project grant and exactly what the user has granted them. It passes over a
// folder that holds other files by now. It tries once, since the grants hold with or without the pin.
func AdoptAgreed(ctx context.Context, c *registry.Client, agreed grants.Skill) error {
	store := grants.Store{Home: c.Conn.Settings.Home}
	a, err := proposeAgreed(c, agreed)
	if a != nil {
		var failed error
		err = errors.Join(Adopt(ctx, c, []*Adoption{a}, func(_ *Adoption, err error) { failed = err }), failed)
	}
	// The user may have taken some of it back meanwhile.
	var taken []string
	err = errors.Join(err, store.ChangeSkill(ctx, agreed.Version, func(now *grants.Skill) {
		now.ToAdopt = false
		taken = slices.DeleteFunc(slices.Clone(agreed.Allow), func(entry string) bool { return slices.Contains(now.Allow, entry) })
	}))
	if a != nil && len(taken) > 0 {
		err = errors.Join(err, store.ChangeWithdrawn(ctx, a.Name, func(withdrawn []string) []string { return append(withdrawn, taken...) }))
	}
	return err
}

// proposeAgreed returns nil if there is nothing to pin.
func proposeAgreed(c *registry.Client, agreed grants.Skill) (*Adoption, error) {
	loaded := skills.NewResolver(skills.Config{Settings: c.Conn.Settings}).Load(agreed.Dir)
	if now, err := loaded.Version(); err != nil || !now.Is(agreed.Version) || loaded.Name != "" || loaded.Fault != "" {
		return nil, nil //nolint:nilerr // files that cannot be read are not those that were agreed to
	}
	read, err := manifest.Read(agreed.Dir, "")
	if err != nil {
		return nil, err
	}
	read.ID = snapshot.IDFor(read.ID)
	declaration := &manifest.Declaration{AllowedTools: []string{manifest.Project}, BlockedTools: read.Declaration.BlockedTools, Constraints: read.Declaration.Constraints}
	for _, entry := range agreed.Allow {
		if entry != manifest.Project && !reserved.ForUser(entry) {
			declaration.AllowedTools = append(declaration.AllowedTools, entry)
		}
	}
	packed, err := read.PackCopy(manifest.Origin{}, func([]manifest.Content) (*manifest.Declaration, error) {
		return declaration, policy.Validate(read.ID, declaration)
	})
	if err != nil {
		return nil, err
	}
	before := loaded.DigestStamp
	if _, err := loaded.Version(); err != nil || loaded.DigestStamp != before { // a file changed while it was packed
		return nil, err
	}
	return &Adoption{SkillID: read.ID, Folder: read.Dir, Name: snapshot.AdoptedName(read.ID, read.Dir), ManifestHash: packed.Hash,
		Content: sha256.Sum256(packed.Bytes), packed: packed, read: read}, nil
}
