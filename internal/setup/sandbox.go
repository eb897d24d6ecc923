package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
)

const sandboxOff = `# Written by clawguard setup, since this host's commands cannot be confined here; clawguard doctor
# says why. You are asked before a skill's code runs. An exec.sandbox in any other file takes the place of this one.
version: 1
exec:
  sandbox: {%s: off}
`

// sandboxPublished is what the first release wrote in the same file.
const sandboxPublished = `# Written by clawguard setup. While a published skill is active, this host's commands
# run in the sandbox. An exec.sandbox in any other file takes the place of this one.
version: 1
exec:
  sandbox: {%s: published}
`

// sandboxFile returns the policy file that [SettleSandbox] writes, and the level in it if it is as setup
// wrote it. It loads first, so that the operator's own setting stands.
func sandboxFile(name string, o Options) (path string, written policy.Confined) {
	path = filepath.Join(config.Home(o.Home).PolicyDir(), "0-sandbox-"+name+".yaml")
	text, _ := os.ReadFile(path) // there may be none
	switch string(text) {
	case fmt.Sprintf(sandboxOff, name):
		written = policy.ConfineNone
	case fmt.Sprintf(sandboxPublished, name):
		written = policy.ConfinePublished
	}
	return path, written
}

// Confinement is how a host's commands stand with the sandbox.
type Confinement struct {
	// Level is the policy's exec.sandbox for the host, and BySetup says that setup's own file sets that level.
	Level   policy.Confined
	BySetup bool
	// ByTeam says that the team's policy keeps the level from being lower, and Required that it denies code which cannot be confined.
	ByTeam, Required bool
	// Impossible says why no command can be confined, and Conflict which of the
	// user's settings would not work as it did.
	Impossible, Conflict error
}

// ConfinementOf reads the policy and the host's settings. system says why this
// machine cannot confine, or is nil.
func ConfinementOf(name string, o Options, system error) (Confinement, error) {
	file, err := policy.InHome(config.Home(o.Home)).Read()
	if err != nil {
		return Confinement{}, err
	}
	_, written := sandboxFile(name, o)
	c := Confinement{Level: cmp.Or(file.Exec.Sandbox.In(name), policy.ConfineCode), Impossible: system}
	c.ByTeam, c.Required = file.TeamSetsSandbox(name), file.MustConfine(name)
	c.BySetup = c.Level == written && !c.ByTeam
	if all.Find(name).Confines() {
		c.Conflict = installerFor(name, o).conflict(file.Exec.Force, c.EveryCommand() && !c.BySetup)
	} else {
		c.Impossible = errors.New("a hook cannot send this host's commands through the sandbox")
	}
	return c, nil
}

// EveryCommand reports whether more than skills' code is confined.
func (c Confinement) EveryCommand() bool {
	return c.Level == policy.ConfinePublished || c.Level == policy.ConfineDeclared
}

// SettleSandbox turns the sandbox off for a host if something stands in its way, so that the
// owner is asked before a skill's code runs. Otherwise it leaves the default in force.
func SettleSandbox(name string, o Options, system error) (changes []string, err error) {
	path, written := sandboxFile(name, o)
	c, broken := ConfinementOf(name, o, system)
	obstacle := cmp.Or(c.Impossible, c.Conflict)
	_, absent := os.Lstat(path)
	switch {
	case broken != nil, absent == nil && written == "": // the canary reports the first, and an edited file is the operator's
		return nil, nil
	case obstacle == nil, c.ByTeam, !all.Find(name).Confines(), c.Level != policy.ConfineCode && !c.BySetup:
		return RemoveSandboxFile(name, o)
	case written == policy.ConfineNone:
		return nil, nil
	}
	if err := writeFile(o, path, fmt.Appendf(nil, sandboxOff, name)); err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf("write %s to turn the sandbox off, as %v", path, obstacle)}, nil
}

// RemoveSandboxFile undoes [SettleSandbox]. A file that the operator has edited is theirs, and stays.
func RemoveSandboxFile(name string, o Options) (changes []string, err error) {
	path, written := sandboxFile(name, o)
	if written == "" {
		return nil, nil
	}
	if !o.DryRun {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return []string{"delete " + path}, nil
}
