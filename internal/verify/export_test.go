package verify

// DraftList and DraftProject return the grants that [Init] would offer, for a skill that is in no folder.
func DraftList(skill Skill) ([]Grant, error)    { return draftFor(skill, forListDraft) }
func DraftProject(skill Skill) ([]Grant, error) { return draftFor(skill, forProjectDraft) }

func draftFor(skill Skill, p purpose) ([]Grant, error) {
	j := newJob(skill)
	defer j.close()
	answer, err := j.ask(skill, p)
	if err != nil {
		return nil, err
	}
	return answer.Grants, nil
}
