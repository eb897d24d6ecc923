package inspect

import (
	"cmp"
	"reflect"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

// ReachChange is how a skill's reach differs from that of an earlier copy.
type ReachChange struct {
	// New says that there is no earlier copy that can be read, so that all its reach is gained.
	New    bool           `json:"new"`
	Gained []verify.Reach `json:"gained"`
	Lost   []verify.Reach `json:"lost"`
	// Widening says how its declaration allows more.
	Widening []string `json:"widening"`
}

// IsNone reports whether the skill reaches and may do just what it did, or its declaration is only narrower.
func (c *ReachChange) IsNone() bool { return !c.New && len(c.Gained)+len(c.Lost)+len(c.Widening) == 0 }

// CompareWithBase holds the skill's reach against that of the earlier copy in a folder, which need not exist.
func (r *Result) CompareWithBase(dir string) error {
	earlier, unreadable := compare.Folder(dir)
	base := &Result{Skill: dir, Verification: earlier}
	switch {
	case unreadable != nil:
		base.Verification, base.Report = &compare.Verification{}, &verify.Report{}
	case reflect.DeepEqual(base.Files, r.Files):
		base.Report = r.Report
	default:
		if err := base.analyze(); err != nil {
			return err
		}
	}
	// What has moved from an example to the code, or to a hook that no guard sees, is gained too.
	exactly := func(x verify.Reach) any { return [3]any{cmp.Or(x.Entry, x.What), x.Guard, x.Example} }
	anyhow := func(x verify.Reach) any { return cmp.Or(x.Entry, x.What) }
	r.Base = &ReachChange{New: unreadable != nil, Gained: onlyIn(r.Reach, base.Reach, exactly), Lost: onlyIn(base.Reach, r.Reach, anyhow), Widening: []string{}}
	if r.Declaration != nil {
		r.Base.Widening = append(r.Base.Widening, policy.Widening(cmp.Or(base.Declaration, &manifest.Declaration{}), r.Declaration)...)
	} else if base.Declaration != nil {
		r.Base.Widening = []string{"no longer declares anything"}
	}
	return nil
}

// onlyIn returns one of these for each key that none of the others has.
func onlyIn(these, others []verify.Reach, key func(verify.Reach) any) []verify.Reach {
	seen, list := map[any]bool{}, []verify.Reach{}
	for _, x := range others {
		seen[key(x)] = true
	}
	for _, x := range these {
		if !seen[key(x)] {
			seen[key(x)], list = true, append(list, x)
		}
	}
	return list
}
