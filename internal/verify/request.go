package verify

import (
	"slices"

	"github.com/clawguard/clawguard/manifest"
)

// Request returns what a user is asked to agree to in adopting a skill's files, and the report
// on them under that. It is the author's declaration if there is one, and else what [Init] would draft.
func Request(read *manifest.Skill, files []manifest.Content) (*manifest.Declaration, *Report, error) {
	declaration, skill := read.Declaration, Skill{ID: read.ID, Files: files}
	if read.Declared {
		skill.Declaration = &declaration
	}
	job := newJob(skill)
	defer job.close()
	if !isClosedList(read) && !hasProject(&declaration) {
		drafted, err := job.ask(skill, forProjectDraft)
		if err != nil {
			return nil, nil, err
		}
		declaration.AllowedTools = slices.Clone(declaration.AllowedTools)
		for _, grant := range drafted.Grants {
			declaration.AllowedTools = append(declaration.AllowedTools, grant.Entry)
		}
	}
	skill.Declaration = &declaration
	report, err := job.report(skill)
	return &declaration, report, err
}
