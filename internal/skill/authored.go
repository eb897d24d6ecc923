package skill

import "github.com/clawguard/clawguard/internal/snapshot"

// holdToPublished pins a skill that a host loads from its author's folder to the version that
// was last published from there, unless the home knows it as another. A folder that is named to
// a command is not held so, as that is how an author tries an edit.
func (r *Resolver) holdToPublished(l *Loaded) error {
	if l.Linked || l.Name != "" && !l.Unadded {
		return nil
	}
	version, err := r.snapshots.AuthoredAt(l.Dir)
	if err == nil && version.Name != "" {
		l.ID, l.Name, l.Hash = snapshot.Ref{Name: version.Name}.SkillID(), version.Name, version.Hash
		l.Declaration, l.Advisory, l.Unadded = nil, false, false
	}
	return err
}
