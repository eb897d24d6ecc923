package team

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/clawguard/clawguard/storage"
)

// Parent is the name under which a team's skills live: the skill deploy is deploy.team.
const Parent = "team"

// Role says what a member may do. Each includes those before it.
type Role string

// The roles.
const (
	Reader    Role = "member"    // reads
	Publisher Role = "publisher" // publishes and revokes their own skills
	Admin     Role = "admin"     // revokes anything, sets the policy, and manages members
)

// Roles lists them, from the least to the most.
var Roles = []Role{Reader, Publisher, Admin}

// Includes reports whether a role may do all that another may.
func (r Role) Includes(other Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, other) }

// Member is a person, or a service such as CI.
type Member struct {
	Name string
	// ID is their first key. It tells them from an earlier member of that name.
	ID      storage.Hash
	Role    Role
	Removed bool
}

// KeyState says whether a key counts.
type KeyState int

// The states of a key.
const (
	Active  KeyState = iota + 1
	Invited          // it may read the history, and join
	Used             // an invitation that has been taken up
	Ended            // its member has left or been removed, or its invitation no longer stands
)

// Key is a machine's key, a shared one, or an invitation.
type Key struct {
	Public storage.Hash
	State  KeyState
	// Member is whose it is, or will be, and Role is an invitation's.
	Member string
	Role   Role
	// Shared marks a key that many machines may use.
	Shared bool
	// InvitedBy and Expires are an invitation's.
	InvitedBy string
	Expires   time.Time
}

// Skill is what has been published under one id.
type Skill struct {
	// Publisher is the ID of the member who published it first, and Owner the name of the one who may now.
	Publisher storage.Hash
	Owner     string
	// Versions holds version 1 first.
	Versions []Version
	// RevokedThrough is the number of versions when all were last revoked.
	RevokedThrough uint32
}

// Version is one version of a skill.
type Version struct {
	// Change published it, and By is the member who signed that.
	*Change
	By string
	// RevokedBy is the member who revoked it, if one has.
	RevokedBy string
}

// Badge is a member's verdict on a manifest.
type Badge struct {
	*Change
	By Member
}

// State is a team as of one change. The zero value is before the first. A State is never changed.
type State struct {
	Name    string
	History []*Change
	// Members holds those who have been removed too.
	Members map[string]Member
	// Keys holds every key that there has been, by its public half.
	Keys map[storage.Hash]Key
	// Skills are by id, and Badges by the hash of their manifest.
	Skills map[string]Skill
	Badges map[storage.Hash][]Badge
	// Blocked holds the changes that revoke unpublished files.
	Blocked []*Change
	// HasRevoked says that some version or some files have been revoked.
	HasRevoked bool
	// Policy is the last change of the policy, if there has been one.
	Policy *Change
	// SkillsMark is the hash of the last change that bears on which skills may run.
	SkillsMark storage.Hash

	// tokens gives the key for a token's hash.
	tokens map[storage.Hash]storage.Hash
}

// ID identifies the team. It is the hash of its first change.
func (s *State) ID() storage.Hash { return s.HashAt(1) }

// Head is the hash of the last change.
func (s *State) Head() storage.Hash { return s.HashAt(len(s.History)) }

// HashAt returns the hash of the change with a number, or zero if there is none.
func (s *State) HashAt(number int) storage.Hash {
	if number < 1 || number > len(s.History) {
		return storage.Hash{}
	}
	return s.History[number-1].hash
}

// KeyOf returns the key that goes with a bearer token, or else the zero value.
func (s *State) KeyOf(token string) Key {
	if public, known := s.tokens[TokenHash(token)]; known {
		return s.Keys[public]
	}
	return Key{}
}

// With returns the state after some more changes, each of which must follow the last, and be its signer's to make.
func (s *State) With(changes ...*Change) (*State, error) {
	if len(changes) == 0 {
		return s, nil
	}
	next := *s
	next.History, next.Blocked = slices.Clip(s.History), slices.Clip(s.Blocked)
	next.Members, next.Keys, next.Skills, next.Badges, next.tokens = copyOf(s.Members), copyOf(s.Keys), copyOf(s.Skills), copyOf(s.Badges), copyOf(s.tokens)
	for _, c := range changes {
		if c.Number != len(next.History)+1 || c.Previous != next.Head() {
			return nil, fmt.Errorf("%w: change %d does not follow change %d", ErrOutOfTurn, c.Number, len(next.History))
		}
		if err := next.apply(c); err != nil {
			return nil, err
		}
		next.History = append(next.History, c)
	}
	return &next, nil
}

func copyOf[K comparable, V any](original map[K]V) map[K]V {
	if original == nil {
		return map[K]V{}
	}
	return maps.Clone(original)
}
