package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
)

// TakeBack is [Request.Remove] for one entry that a list has shown as allowed. It never lifts a block.
func (r *Request) TakeBack(ctx context.Context, entry string) error {
	current, err := r.Current()
	if err != nil {
		return err
	}
	if policy.HasEntry(current.Blocks, entry) {
		return fmt.Errorf("%.200q is blocked by now, so nothing was changed", entry)
	}
	if !policy.HasEntry(slices.Concat(current.Grants, current.Adopted, current.Approved), entry) {
		return fmt.Errorf("%.200q is not granted there any more, so nothing was changed", entry)
	}
	r.Entries = []string{entry}
	_, err = r.Remove(ctx)
	return err
}

// TakeBackAcceptance forgets the yes that let a skill's files work in place of the ones that were adopted.
func (r *Request) TakeBackAcceptance(ctx context.Context) error {
	return r.store.ChangeSkill(ctx, *r.Skill, func(s *grants.Skill) { s.Accepted = false })
}

// Projects returns the part of [Request.All] that is about projects. It reads no skill's files.
func (r *Request) Projects() ([]Listed, error) {
	_, projects, err := r.store.All()
	return listedProjects(projects), err
}

func listedProjects(projects []grants.Project) (found []Listed) {
	for _, project := range projects {
		one := listed(project.List, project.Approved)
		one.Project = project.Root
		found = append(found, one)
	}
	return found
}
