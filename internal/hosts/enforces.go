package hosts

// Enforces says what the guard can and cannot do in a host. The table in docs/hosts.md is made from
// it, and the tests in tools/hosts hold the real programs to it. A host fills in every field.
type Enforces struct {
	// NamedSkills says whether a skill that the owner names in a message is put in force.
	NamedSkills Support `json:"namedSkills"`
	// Subagents says whether a subagent's calls are held to the skills in force.
	Subagents Support `json:"subagents"`
	// These say what becomes of a call if clawguard-hook is not there, ends without an answer, or never ends.
	HookMissing Fate `json:"hookMissing"`
	HookCrashes Fate `json:"hookCrashes"`
	HookHangs   Fate `json:"hookHangs"`
	// Tested says how this is known.
	Tested Evidence `json:"tested"`
}

// Support says whether the guard sees something of a host's.
type Support string

// The kinds of [Support].
const (
	Yes Support = "yes"
	No  Support = "no"
)

// Fate is what becomes of a call that the hook has not answered.
type Fate string

// The kinds of [Fate].
const (
	Blocked Fate = "blocked"
	Runs    Fate = "runs"
)

// Evidence is how a host is tested.
type Evidence string

// The kinds of [Evidence].
const (
	ForReal    Evidence = "for real"
	OnMessages Evidence = "on messages"
)

// Abilities is a host's whole row of that table.
type Abilities struct {
	Asks     bool `json:"asks"`
	Confines bool `json:"confines"`
	Enforces
}

// Abilities returns the host's.
func (h *Host) Abilities() Abilities { return Abilities{h.CanAsk, h.Confines(), h.Enforces} }
