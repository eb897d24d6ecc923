package verify

// Draft returns the grants that [Init] would offer, for a skill that is in no folder.
func Draft(skill Skill) ([]Grant, error) {
	j := newJob(skill)
	defer j.close()
	answer, err := j.ask(skill.Declaration, true)
	if err != nil {
		return nil, err
	}
	return answer.Grants, nil
}
