package team

import (
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/internal/durable"
)

var (
	// ErrOutOfTurn means that a change was not made for the state that it was given to.
	ErrOutOfTurn = errors.New("the history is out of order")
	// ErrForbidden means that a change is not its signer's to make.
	ErrForbidden = errors.New("not allowed")
)

// rule says who may make one kind of change, and makes it. It works on a copy, so it may fail half way.
type rule struct {
	least Role
	// what ends the sentence "only an admin may…".
	what  string
	apply func(s *State, c *Change, by Member) error
	// aboutSkills says that it bears on which skills may run.
	aboutSkills bool
}

// rules has every kind but Found and Join, whose signers are not members yet.
var rules = map[Kind]rule{
	Invite:  {Admin, "invite members", (*State).invite, false},
	Share:   {Admin, "make tokens", (*State).share, false},
	Leave:   {Reader, "leave", (*State).leave, false},
	SetRole: {Admin, "change roles", (*State).setRole, false},
	Remove:  {Admin, "remove members", (*State).remove, false},
	CutOff:  {Admin, "remove machines", (*State).cutOff, false},
	Publish: {Publisher, "publish to the team", (*State).publish, true},
	Revoke:  {Publisher, "revoke the team's skills", (*State).revoke, true},
	Block:   {Admin, "revoke files for the whole team", (*State).block, true},
	Attest:  {Publisher, "give badges", (*State).attest, true},
	Policy:  {Admin, "set the team's policy", (*State).setPolicy, false},
}

func (s *State) apply(c *Change) error {
	switch first := len(s.History) == 0; {
	case first != (c.Kind == Found):
		return errors.New("a team is founded by its first change, and by no other")
	case first:
		return s.found(c)
	case c.Kind == Join:
		return s.join(c)
	}
	rule, known := rules[c.Kind]
	key := s.Keys[c.Signer]
	by := s.Members[key.Member]
	switch {
	case !known:
		return fmt.Errorf("a change of the kind %.40q was %w", c.Kind, durable.ErrNewerFormat)
	case key.State != Active:
		return fmt.Errorf("%w: change %d is signed by a key that is no member's", ErrForbidden, c.Number)
	case !by.Role.Includes(rule.least):
		return lacksRole(by, rule.least, rule.what)
	}
	if rule.aboutSkills {
		s.SkillsMark = c.hash
	}
	return rule.apply(s, c, by)
}

func lacksRole(by Member, least Role, what string) error {
	who := map[Role]string{Publisher: "a publisher or an admin", Admin: "an admin"}[least]
	return fmt.Errorf("%w: only %s may %s, and %s has the role %s; an admin can change that with `clawguard hub role %[4]s %[6]s`",
		ErrForbidden, who, what, by.Name, by.Role, least)
}
