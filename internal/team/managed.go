package team

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/clawguard/clawguard/internal/durable"
)

// On a managed machine, root has made every home a member of one team, whatever that home holds.

// SystemRoot is the folder under which the system's files are. Only tests change it: a
// variable or a flag that did so would be a way out of the team's policy.
var SystemRoot = "/"

// ManagedFolder holds the machine's membership, and only root can write it.
const ManagedFolder = "/etc/clawguard"

const managedFormat = 1

// ErrManaged means that a home cannot leave its team.
var ErrManaged = errors.New("this machine is managed, so every home on it stays in the team; its administrator can undo that with `clawguard setup HOST --managed --remove`")

// Managed is a machine's membership.
type Managed struct {
	Membership
	// Hosts are the agent hosts that have been set up with it.
	Hosts []string `json:"hosts"`
}

// ManagedFile returns where that is kept.
func ManagedFile() string { return filepath.Join(SystemRoot, ManagedFolder, "membership.json") }

// IsManaged reports whether the machine is. If that cannot be told, it is.
func IsManaged() bool { return mayExist(ManagedFile()) }

// scratchHomes holds those of [Home.MarkScratch].
var scratchHomes sync.Map

// MarkScratch keeps a home out of the machine's team, in this process only. It is
// for one that the process has made for itself, and that guards no agent.
func (h Home) MarkScratch() { scratchHomes.Store(h.Home, true) }

func (h Home) isScratch() bool {
	_, marked := scratchHomes.Load(h.Home)
	return marked
}

func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// ReadManaged returns the machine's membership, or nil if it has none.
func ReadManaged() (*Managed, error) {
	var m Managed
	switch err := durable.ReadJSON(ManagedFile(), managedFormat, &m); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, durable.IfDamaged(err, "this machine's administrator must delete it, and run `clawguard setup HOST --managed` again")
	}
	return &m, nil
}

// Write replaces it.
func (m *Managed) Write() error { return durable.WriteJSON(ManagedFile(), managedFormat, m) }

// over returns a home's membership on the machine. One in the same team keeps its own key, and so its role.
func (m *Managed) over(own Membership) Membership {
	if own.Team != m.Team {
		return m.Membership
	}
	own.Address = m.Address
	return own
}
