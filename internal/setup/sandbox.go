package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
)

const sandboxPolicy = `# Written by clawguard setup. While a published skill is active, this host's commands
# run in the sandbox. An exec.sandbox in any other file takes the place of this one.
version: 1
exec:
  sandbox: {%s: published}
`

// sandboxFile is the policy file that [StartSandbox] writes. It loads first, so
// that the operator's own setting stands.
func sandboxFile(name string, o Options) string {
	return filepath.Join(config.Home(o.Home).PolicyDir(), "0-sandbox-"+name+".yaml")
}

// Confinement is how a host's commands stand with the sandbox.
type Confinement struct {
	// Level is the policy's exec.sandbox for the host, or empty if it has none.
	Level policy.Confined
	// Impossible says why no command can be confined, and Conflict which of the
	// user's settings would not work as it did.
	Impossible, Conflict error
}

// ConfinementOf reads the policy and the host's settings. system says why this
// machine cannot confine, or is nil.
func ConfinementOf(name string, o Options, system error) (Confinement, error) {
	file, err := policy.Source{Path: config.Home(o.Home).PolicyDir(), Optional: true}.Read()
	if err != nil {
		return Confinement{}, err
	}
	c := Confinement{Level: file.Exec.Sandbox.In(name), Impossible: system}
	if all.Find(name).Confines() {
		c.Conflict = installerFor(name, o).conflict(file.Exec.Force)
	} else {
		c.Impossible = errors.New("a hook cannot send this host's commands through the sandbox")
	}
	return c, nil
}

// StartSandbox confines a host's commands under published skills, unless the
// policy has a setting for that host, or something stands in the way.
func StartSandbox(name string, o Options, system error) (changes []string, err error) {
	path := sandboxFile(name, o)
	c, broken := ConfinementOf(name, o, system) // the canary reports a broken policy
	if _, absent := os.Lstat(path); absent == nil || broken != nil || c.Level != "" || c.Impossible != nil || c.Conflict != nil {
		return nil, nil
	}
	if err := writeFile(o, path, fmt.Appendf(nil, sandboxPolicy, name)); err != nil {
		return nil, err
	}
	return []string{"write " + path + " to run the commands of published skills in the sandbox"}, nil
}

// StopSandbox undoes [StartSandbox]. A file that the operator has edited is theirs, and stays.
func StopSandbox(name string, o Options) (changes []string, err error) {
	path := sandboxFile(name, o)
	if text, _ := os.ReadFile(path); string(text) != fmt.Sprintf(sandboxPolicy, name) { // there may be none
		return nil, nil
	}
	if !o.DryRun {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return []string{"delete " + path}, nil
}
