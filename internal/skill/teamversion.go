package skill

import "github.com/clawguard/clawguard/internal/snapshot"

// TeamVersionIn returns the curated or revoked version whose files a folder holds, if there is one.
func (r *Resolver) TeamVersionIn(dir string) (_ snapshot.Known, found bool, _ error) {
	_, candidates, err := r.knownLike(dir)
	for _, known := range candidates {
		switch {
		case known.IsBlock():
		case known.RevokedBy == "":
			found = r.holdsCurated(dir, known)
		default:
			found, _ = r.holdsRevoked(dir, known) // a guard reports a manifest that the home lacks
		}
		if found {
			return known, true, nil
		}
	}
	return snapshot.Known{}, false, err
}
