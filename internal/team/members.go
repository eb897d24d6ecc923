package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/storage"
)

const maxNameSize = 64

// ErrNoAdmin refuses a change after which nobody could manage the team.
var ErrNoAdmin = errors.New("the team would have no admin left; first make another with `clawguard hub role NAME admin`, or invite one and let them join")

// CheckName refuses what cannot be the name of a member or a team.
func CheckName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789._@-"
	if name == "" || len(name) > maxNameSize || name[0] == '-' || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%.80q cannot be a name: use 1 to %d of a-z, 0-9 and . _ @ -, with no - first", name, maxNameSize)
	}
	return nil
}

func checkRole(role Role) error {
	if !slices.Contains(Roles, role) {
		return fmt.Errorf("%.40q is not a role; choose member, publisher or admin", role)
	}
	return nil
}

// Member returns the member of a name, unless there is none now.
func (s *State) Member(name string) (Member, error) {
	m, known := s.Members[name]
	if !known || m.Removed {
		return Member{}, fmt.Errorf("the team has no member %.80q; `clawguard hub status` lists them", name)
	}
	return m, nil
}

func (s *State) found(c *Change) error {
	s.Name, s.SkillsMark = c.Team, c.hash
	s.admit(c.Member, Admin, c.Signer)
	return errors.Join(CheckName(c.Team), CheckName(c.Member), s.addKey(Key{Public: c.Signer, State: Active, Member: c.Member}, c.Token))
}

// admit adds a member, unless there is one of that name, who then gains a machine.
func (s *State) admit(name string, role Role, key storage.Hash) {
	if _, err := s.Member(name); err != nil {
		s.Members[name] = Member{Name: name, ID: key, Role: role}
	}
}

func (s *State) addKey(key Key, token storage.Hash) error {
	_, hasKey := s.Keys[key.Public]
	_, hasToken := s.tokens[token]
	if hasKey || hasToken || key.Public.IsZero() || token.IsZero() {
		return errors.New("a key and its token must both be new to the team")
	}
	s.Keys[key.Public], s.tokens[token] = key, key.Public
	return nil
}

// checkNewcomer keeps an invitation from seeming to give a role that it would not.
func (s *State) checkNewcomer(name string, role Role) error {
	if m, err := s.Member(name); err == nil && m.Role != role {
		return fmt.Errorf("%s is in the team already, with the role %s; `clawguard hub role` changes that", name, m.Role)
	}
	return errors.Join(CheckName(name), checkRole(role))
}

func (s *State) invite(c *Change, by Member) error {
	if err := s.checkNewcomer(c.Member, c.Role); err != nil {
		return err
	}
	return s.addKey(Key{Public: c.Key, State: Invited, Member: c.Member, Role: c.Role, InvitedBy: by.Name, Expires: c.Expires}, c.Token)
}

// join leaves an invitation's expiry to the hub, as only that knows when the change arrived.
func (s *State) join(c *Change) error {
	invitation := s.Keys[c.Signer]
	if invitation.State != Invited {
		return fmt.Errorf("%w: change %d is signed by a key that has no open invitation", ErrForbidden, c.Number)
	}
	if m, err := s.Member(invitation.Member); err == nil && !invitation.Role.Includes(m.Role) {
		return fmt.Errorf("%w: %s has become %s since this link was made; ask an admin for a new one", ErrForbidden, m.Name, m.Role)
	}
	invitation.State = Used
	s.Keys[c.Signer] = invitation
	s.admit(invitation.Member, invitation.Role, c.Key)
	return s.addKey(Key{Public: c.Key, State: Active, Member: invitation.Member}, c.Token)
}

func (s *State) share(c *Change, _ Member) error {
	if err := s.checkNewcomer(c.Member, c.Role); err != nil {
		return err
	}
	s.admit(c.Member, c.Role, c.Key)
	return s.addKey(Key{Public: c.Key, State: Active, Member: c.Member, Shared: true}, c.Token)
}

func (s *State) leave(c *Change, _ Member) error {
	s.endKeys(func(key Key) bool { return key.Public == c.Signer })
	return s.needAdmin()
}

func (s *State) setRole(c *Change, _ Member) error {
	m, err := s.Member(c.Member)
	if err := errors.Join(err, checkRole(c.Role)); err != nil {
		return err
	}
	m.Role = c.Role
	s.Members[m.Name] = m
	if m.Role != Admin {
		s.endKeys(func(key Key) bool { return key.InvitedBy == m.Name })
	}
	return s.needAdmin()
}

func (s *State) remove(c *Change, by Member) error {
	if c.Member == by.Name {
		return errors.New("an admin cannot remove themselves, as their skills must pass to the admin who does it; ask another admin, or run `clawguard leave`")
	}
	ended := s.endKeys(func(key Key) bool { return key.Member == c.Member || key.InvitedBy == c.Member })
	m, err := s.Member(c.Member)
	if err != nil && ended > 0 { // they were only invited
		return nil
	} else if err != nil {
		return err
	}
	m.Removed = true
	s.Members[m.Name] = m
	for id, skill := range s.Skills {
		if skill.Owner == m.Name {
			skill.Owner = by.Name
			s.Skills[id] = skill
		}
	}
	return nil
}

// cutOff also ends the member's open invitations, as whoever has found the key may have made them.
func (s *State) cutOff(c *Change, _ Member) error {
	switch key := s.Keys[c.Key]; {
	case key.State != Active || key.Member != c.Member:
		return fmt.Errorf("%.80q has no such key; `clawguard hub status` lists them", c.Member)
	case c.Key == c.Signer:
		return errors.New("that is this home's own key, which `clawguard leave` ends")
	}
	s.endKeys(func(key Key) bool { return key.Public == c.Key || key.InvitedBy == c.Member })
	return nil
}

// endKeys ends the chosen ones of the keys and open invitations, and returns how many.
func (s *State) endKeys(chosen func(Key) bool) (ended int) {
	for public, key := range s.Keys {
		if (key.State == Active || key.State == Invited) && chosen(key) {
			key.State = Ended
			s.Keys[public] = key
			ended++
		}
	}
	return ended
}

func (s *State) needAdmin() error {
	for _, key := range s.Keys {
		if key.State == Active && s.Members[key.Member].Role == Admin {
			return nil
		}
	}
	return ErrNoAdmin
}
