package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/team"
)

// HasSystemSettings reports whether a host reads a hook from a file that its user cannot change.
func HasSystemSettings(name string) bool {
	s := all.Find(name).Setup
	if s.Plugin != nil {
		return s.Plugin.System != nil
	}
	return s.HookFile.System.Linux != ""
}

// InForce returns the options with which a host is set up: the machine's if it is managed for that host, and else the user's.
func InForce(name string, o Options) Options {
	managed, _ := team.ReadManaged() // the hook denies, and doctor says why
	o.Managed = managed != nil && slices.Contains(managed.Hosts, name) && HasSystemSettings(name)
	return o
}

// manage gives the machine the home's membership, and names the hook in the host's system settings.
func manage(name string, o Options) (changes []string, err error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("--managed works only on Linux, in WSL too, and on macOS")
	}
	present, err := team.ReadManaged()
	if err != nil {
		return nil, err
	}
	next, err := membershipToShare(team.Home{Home: config.Home(o.Home)}, present)
	if err != nil {
		return nil, err
	}
	next.Hosts = set.Add(slices.Clone(next.Hosts), name)
	if o.Hook == "" {
		return nil, ErrNoHook
	} else if err := CheckManagedFiles(o); err != nil {
		return nil, err
	}
	if HasSystemSettings(name) { // a file that must be refused is found before anything is written
		trial := o
		trial.DryRun = true
		if _, err := Install(name, trial); err != nil {
			return nil, err
		}
	}
	if !reflect.DeepEqual(present, &next) {
		if !o.DryRun {
			if err := writeForAll(team.ManagedFile(), next.Write); err != nil {
				return nil, needsRoot(err)
			}
		}
		changes = append(changes, fmt.Sprintf("write %s to keep every home on this machine in the team %s", team.ManagedFile(), next.TeamName))
	}
	if !HasSystemSettings(name) {
		return changes, nil
	}
	more, err := Install(name, o)
	return append(changes, more...), needsRoot(err)
}

// membershipToShare returns the home's own or, if that is in no team, the one that the machine has.
func membershipToShare(home team.Home, present *team.Managed) (next team.Managed, _ error) {
	own, err := home.OwnMembership()
	switch {
	case present != nil && errors.Is(err, team.ErrNotJoined):
		return *present, nil
	case errors.Is(err, team.ErrNotJoined):
		return next, fmt.Errorf("--managed gives the machine a home's membership, and %s has none; first run `clawguard join LINK` as the same user, or name a home with --home", home.Home)
	case err != nil:
		return next, err
	case present != nil && present.Team != own.Team:
		return next, fmt.Errorf("this machine is managed for the team %s; first run `clawguard setup HOST --managed --remove` for each of %v", present.TeamName, present.Hosts)
	case present != nil:
		next.Hosts = present.Hosts
	}
	seen, _ := home.Seen() // without it, the member is not found
	member, err := home.State(seen).Member(own.Member)
	if err != nil {
		return next, errors.New("the home's copy of the team does not show this member; run `clawguard session refresh`, and then this again")
	} else if member.Role != team.Reader {
		return next, fmt.Errorf("every user of this machine could read the key of %s, who has the role %s; join another --home with a link from `clawguard hub invite NAME --role member`, and use that", member.Name, member.Role)
	}
	// The machine's other homes join now, so what they have recorded so far stays their own.
	next.Membership, next.Joined = own, time.Now().Round(0)
	if present != nil {
		next.Joined = present.Joined
	}
	return next, nil
}

// unmanage undoes [manage]. The membership goes with the last host.
func unmanage(name string, o Options) (changes []string, err error) {
	if HasSystemSettings(name) {
		if changes, err = Remove(name, o); err != nil {
			return nil, needsRoot(err)
		}
	}
	managed, err := team.ReadManaged()
	if managed == nil || !slices.Contains(managed.Hosts, name) {
		return changes, err
	}
	managed.Hosts = slices.DeleteFunc(managed.Hosts, func(host string) bool { return host == name })
	change, apply := "delete "+team.ManagedFile(), func() error { return deleteFromHost(all.Find(name), o, team.ManagedFile()) }
	if len(managed.Hosts) > 0 {
		change, apply = fmt.Sprintf("edit %s, which stays for %v", team.ManagedFile(), managed.Hosts), managed.Write
	}
	if !o.DryRun {
		if err := apply(); err != nil {
			return changes, needsRoot(err)
		}
	}
	return append(changes, change), nil
}

func needsRoot(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("--managed writes the system's files, so run it as root, with sudo: %w", err)
	}
	return err
}

// writeForAll calls write, and lets every user read the file if it is new, whatever the umask.
func writeForAll(path string, write func() error) error {
	if err := makeFolderForAll(filepath.Dir(path)); err != nil {
		return err
	}
	isNew := !hosts.Exists(path)
	if err := write(); err != nil || !isNew {
		return err
	}
	return os.Chmod(path, 0o644) //nolint:gosec // each user's host or hook must read it
}

func makeFolderForAll(dir string) error {
	if hosts.Exists(dir) {
		return nil
	} else if err := makeFolderForAll(filepath.Dir(dir)); err != nil {
		return err
	} else if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755) //nolint:gosec // as above
}

// CheckManagedFiles says why a user could change, or could not use, the programs or the machine's membership, or returns nil.
func CheckManagedFiles(o Options) error {
	for _, program := range []string{o.Hook, filepath.Join(filepath.Dir(o.Hook), "clawguard")} {
		if err := checkSystemFile(program); err != nil {
			return fmt.Errorf("%w; install both programs in a folder that all can read and only root can write, such as /usr/local/bin, and run this from there", err)
		}
	}
	if err := checkSystemFile(team.ManagedFile()); err != nil {
		return fmt.Errorf("%w; give it to root, and let others read it but not write it", err)
	}
	return nil
}
