package edit

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// checkLimitsStay refuses to take away the last rule on the methods or paths of a secret's host, as the secret would then
// grant all of that host. Both a block and a removal take the user's own grants away, and a removal also what adopting gave.
func (r *Request) checkLimitsStay(removing bool) error {
	current, err := r.Current()
	if err != nil {
		return err
	}
	changing, staying := current.Grants, current.Adopted
	if removing {
		changing, staying = slices.Concat(changing, staying), nil
	}
	var kept []string
	if len(r.Entries) > 0 {
		kept = r.without(slices.Clone(changing))
	}
	if len(kept) == len(changing) {
		return nil
	}
	for _, others := range r.grantsBeside() {
		for _, entry := range policy.LosingLimits(slices.Concat(changing, staying, others), slices.Concat(kept, staying, others)) {
			b, _ := policy.SecretIn(entry)
			return fmt.Errorf("nothing was changed: with no rule left on the methods or paths of %s, %s would allow every request there. "+
				"Take that secret back too with --remove, or first grant the requests that it may make, or 'WebFetch(domain:%s)' for all", b.Host, entry, b.Address())
		}
	}
	return nil
}

// grantsBeside returns each list of further grants with which those of the request's skill or project may be in force.
func (r *Request) grantsBeside() (lists [][]string) {
	if r.Skill == nil {
		all, _ := r.All() // `doctor` names a damaged file, and no call is allowed under it
		for _, one := range all {
			if one.SkillID != "" && !one.Changed {
				lists = append(lists, slices.Concat(one.Grants, one.Adopted))
			}
		}
		return append(lists, nil)
	}
	switch {
	case r.declared == nil, snapshot.IsAdopted(r.pin.Name):
		lists = [][]string{nil}
	case r.pin.Name != "", r.linked:
		lists = [][]string{policy.ReachIn(r.declared)}
	default: // a stranger's declaration counts only where the user names the skill
		lists = [][]string{nil, policy.ReachIn(r.declared)}
	}
	project, _ := r.store.Project(r.Project) // as above
	for _, list := range lists {
		lists = append(lists, slices.Concat(list, project.Allow))
	}
	return lists
}
