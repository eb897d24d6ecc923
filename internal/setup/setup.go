// Package setup puts an agent host under the guard, and proves that it is.
// [Install] and [Remove] edit the host's user settings, and [Examine] sends a
// canary through the hook that they name.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/openclaw/installer"
	"github.com/clawguard/clawguard/internal/policy"
)

// ErrNoHook means that clawguard-hook is not installed.
var ErrNoHook = errors.New("clawguard-hook is neither beside clawguard nor on the PATH; " +
	"copy it there from the release archive, or run `go install ./cmd/...` in a checkout")

// Options say what to install, and where. Hook is empty if there is none.
type Options = installer.Options

// Locate finds the programs and folders that a host is to be told of.
func Locate(home config.Home) (Options, error) {
	place, err := policy.PlaceAt(".", string(home))
	if err != nil {
		return Options{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return Options{}, err
	}
	o := Options{Clawguard: self, Home: string(home), UserHome: place.Home}
	for _, name := range []string{filepath.Join(filepath.Dir(self), "clawguard-hook"), "clawguard-hook"} {
		if found, err := exec.LookPath(name); err == nil && filepath.IsAbs(found) {
			o.Hook = found
			break
		}
	}
	return o, nil
}

// Install puts a host under the guard, and describes each change. Run again, it makes none.
func Install(ctx context.Context, name string, o Options) (changes []string, err error) {
	if o.Hook == "" {
		return nil, ErrNoHook
	} else if name == openclaw.Name {
		return installer.Install(ctx, o)
	}
	cli := codingCLIs[name]
	hook, err := cli.hook(name, o)
	if err != nil {
		return nil, err
	}
	return cli.edit(name, o, hook, "run the hook on "+strings.Join(cli.events, ", "))
}

// Remove undoes [Install], and describes each change.
func Remove(ctx context.Context, name string, o Options) (changes []string, err error) {
	if name == openclaw.Name {
		return installer.Remove(ctx, o)
	}
	return codingCLIs[name].edit(name, o, nil, "drop the hook")
}

// edit leaves exactly this hook in the host's settings or, given nil, none.
func (c codingCLI) edit(name string, o Options, hook map[string]any, purpose string) (changes []string, err error) {
	file, err := readSettings(c.settingsFile(o), c.comments)
	if err == nil {
		err = file.setHook(name, c.events, hook)
	}
	if err != nil || !file.changed {
		return nil, err
	}
	return file.Replace(file.root.Pack(), config.Home(o.Home).BackupFile(name), purpose, o.DryRun)
}

const auditMode = `# Calls that the policy or a skill would deny are recorded, and still run. The
# built-in protections hold. Delete this file to enforce.
version: 1
mode: audit
`

// AuditFile is the policy file that [StartAudit] writes. It loads last, since
// the last mode stands.
func AuditFile(home config.Home) string { return filepath.Join(home.PolicyDir(), "zz-audit-mode.yaml") }

// StartAudit puts the home in audit mode.
func StartAudit(o Options) (changes []string, err error) {
	path := AuditFile(config.Home(o.Home))
	if text, err := os.ReadFile(path); err == nil && string(text) == auditMode {
		return nil, nil
	} else if err == nil {
		return nil, fmt.Errorf("%s was edited, so it is left alone; set `mode: audit` in it", path)
	}
	if !o.DryRun {
		if err := durable.WriteFile(path, []byte(auditMode)); err != nil {
			return nil, err
		}
	}
	return []string{"write " + path + " to start in audit mode"}, nil
}
