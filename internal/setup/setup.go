// Package setup puts an agent host under the guard, and proves that it is.
// [Install] and [Remove] edit the host's user settings, and [Examine] sends a
// canary through the hook that they name.
package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox"
)

// ErrNoHook means that clawguard-hook is not installed.
var ErrNoHook = errors.New("clawguard-hook is neither beside clawguard nor on the PATH; " +
	"copy it there from the release archive, or run `go install ./cmd/...` in a checkout")

// Options say what to install, and where.
type Options = hosts.Options

// installer sets up one kind of host. What is particular to a host is in its [hosts.Setup].
type installer interface {
	install() (changes []string, err error)
	remove() (changes []string, err error)
	// check reports whether the host's settings name the hook and, if they do, how
	// the host runs it or why it would not.
	check() (argv []string, installed bool, err error)
	// conflict names a setting by which the host itself judges or confines commands.
	// forced is the policy's exec.force, and everyCommand says that more than skills' code is confined.
	conflict(forced map[string]any, everyCommand bool) error
	// gaps lists what the host's settings leave unguarded.
	gaps() []Gap
}

func installerFor(name string, o Options) installer {
	h := all.Find(name)
	if p := h.Setup.Plugin; p != nil && p.System != nil && o.Managed {
		return plugin{p.System, h, o}
	} else if p != nil {
		return plugin{p, h, o}
	}
	return hookFile{h.Setup.HookFile, h, o}
}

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

// Hosts returns those whose settings name the hook. It does not try the hook, as [Examine] does.
func Hosts(o Options) []*hosts.Host {
	return slices.DeleteFunc(slices.Clone(all.Hosts), func(h *hosts.Host) bool {
		_, installed, _ := installerFor(h.Name, InForce(h.Name, o)).check() // a faulty set-up is still one
		return !installed
	})
}

// Install puts a host under the guard, and describes each change. Run again, it makes none.
func Install(name string, o Options) (changes []string, err error) {
	if o.Hook == "" {
		return nil, ErrNoHook
	}
	return installerFor(name, o).install()
}

// Remove undoes [Install], and describes each change.
func Remove(name string, o Options) (changes []string, err error) {
	return installerFor(name, o).remove()
}

// Edit installs or removes the hook, and with it the host's exec.sandbox.
func Edit(name string, o Options, remove bool) (changes []string, err error) {
	var more []string
	if o.Managed && remove {
		return unmanage(name, o)
	} else if o.Managed {
		return manage(name, o)
	} else if remove {
		if changes, err = Remove(name, o); err == nil {
			more, err = RemoveSandboxFile(name, o)
		}
	} else if changes, err = Install(name, o); err == nil {
		more, err = SettleSandbox(name, o, sandbox.Supported())
	}
	return append(changes, more...), err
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
	if err := writeFile(o, path, []byte(auditMode)); err != nil {
		return nil, err
	}
	return []string{"write " + path + " to start in audit mode"}, nil
}
