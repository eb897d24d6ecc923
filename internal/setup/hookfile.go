package setup

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/team"
)

const (
	// hostTimeout is when a host gives up on the hook, which by then has denied.
	hostTimeout = 3 * hook.Deadline
	// longestTimeout takes its place in a host that would then run the call. JavaScript's timers hold little more.
	longestTimeout = 24 * 24 * time.Hour
	// watchdog ends a hook that hangs, before a host would run the call. Its path is fixed, since a project can alter the PATH. macOS has none.
	watchdog = "/usr/bin/timeout"

	hookFailed = "ClawGuard: the hook failed; run clawguard doctor"
)

// hookFile sets up a host that runs the commands in a JSON file.
type hookFile struct {
	*hosts.HookFile
	host *hosts.Host
	Options
}

func (f hookFile) path() string {
	switch {
	case !f.Managed:
		return f.userPath()
	case runtime.GOOS == "darwin":
		return filepath.Join(team.SystemRoot, f.System.MacOS)
	}
	return filepath.Join(team.SystemRoot, f.System.Linux)
}

func (f hookFile) userPath() string {
	for _, variable := range f.host.Protected.Variables {
		if moved := os.Getenv(variable.Name); variable.Usual == f.Folder && moved != "" {
			return filepath.Join(moved, variable.Within, f.File)
		}
	}
	return filepath.Join(f.UserHome, f.Folder, f.File)
}

func (f hookFile) install() ([]string, error) {
	entry, err := f.entry()
	if err != nil {
		return nil, err
	}
	file, err := f.edit(entry)
	if err != nil {
		return nil, err
	}
	return file.save(f.host.Name, f.Options, "run the hook on "+strings.Join(f.Events, ", "))
}

func (f hookFile) remove() ([]string, error) {
	file, err := f.edit(nil)
	if err != nil {
		return nil, err
	}
	return file.saveRemoval(f.host, f.Options, "the hook", f.Header)
}

// entry returns the entry that runs the hook. Its command is for a POSIX shell,
// and turns every failure, a missing program included, into the status that denies.
func (f hookFile) entry() (map[string]any, error) {
	name := f.host.Name
	if runtime.GOOS == "windows" && !f.OnWindows {
		return nil, fmt.Errorf("on Windows, %s does not run hooks in a POSIX shell; set it up in WSL", name)
	}
	command := fmt.Sprintf("%s %s %s", quote(f.Hook), name, f.flags())
	if (f.WaitsBriefly || f.AllowsOnTimeout) && hosts.Exists(watchdog) {
		command = fmt.Sprintf("%s -s KILL %.0f %s", watchdog, (2 * hook.Deadline).Seconds(), command)
	}
	if f.ExpandsVariables && strings.Contains(command, "$") {
		return nil, fmt.Errorf("%s would take the $ in %s for a variable; use folders without one", name, command)
	}
	timeout := hostTimeout
	if f.AllowsOnTimeout {
		timeout = longestTimeout
	}
	entry := map[string]any{"type": "command", "timeout": int64(timeout / f.TimeoutUnit),
		"command": command + " || { [ $? -eq 2 ] || " + f.reportFailure() + "; exit 2; }"}
	maps.Copy(entry, f.More)
	for key, synonym := range f.Synonyms {
		entry[synonym] = entry[key]
	}
	return entry, nil
}

// reportFailure returns the command that says, where the host reads it, that the hook has failed.
func (f hookFile) reportFailure() string {
	report := "echo " + hook.Quote(hookFailed) + " >&2"
	var stdout strings.Builder
	f.host.Reply(nil, hosts.Answer{Message: hookFailed}, &stdout, io.Discard)
	if stdout.Len() == 0 {
		return report
	}
	return "{ echo " + hook.Quote(stdout.String()) + "; " + report + "; }"
}

// flags tell the hook where the user's folders are, since a project can alter its environment. A managed one asks the system.
func (f hookFile) flags() string {
	if f.Managed {
		return "--managed"
	}
	flags := fmt.Sprintf("--home %s --user-home %s", quote(f.Home), quote(f.UserHome))
	for _, alias := range policy.AliasesInEnvironment() {
		if alias.Usual == f.Folder || slices.Contains(f.OtherFolders, alias.Usual) {
			flags += " --also " + quote(alias.Usual+"="+alias.Path)
		}
	}
	return flags
}

func quote(path string) string { return hook.Quote(filepath.ToSlash(path)) }

// hookCommand matches a command that runs the hook for a host, whoever wrote it.
func hookCommand(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[/\\'"\s])clawguard-hook(\.exe)?\\?['"]?\s+` + name + `\b`)
}

// listed returns what stands for an entry in an event's list.
func (f hookFile) listed(entry map[string]any) any {
	if f.Ungrouped {
		return entry
	}
	return map[string]any{"hooks": []any{entry}}
}

// edit returns the settings with exactly this entry of the guard's on each of the Events and on no other or, given nil, with none.
func (f hookFile) edit(entry map[string]any) (*settings, error) {
	syntax := plainJSON
	if f.Comments {
		syntax = withComments
	}
	file, err := readSettings(f.path(), syntax)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(f.Header)) {
		if entry != nil && file.Get(key) == nil {
			file.Set(key, f.Header[key])
		}
	}
	file.expect("hooks", "{", "an object")
	for _, event := range f.Events {
		path := "hooks." + event
		file.expect(path, "[", "a list")
		if entry != nil {
			file.Add(path, f.listed(entry))
		}
	}
	events, _ := file.Get("hooks").(map[string]any)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		kept := -1
		if slices.Contains(f.Events, event) {
			kept = file.index("hooks."+event, f.listed(entry))
		}
		f.dropHook(file, "hooks."+event, kept)
	}
	if f.Managed && entry != nil {
		for _, path := range slices.Sorted(maps.Keys(f.System.Fixes)) {
			file.Set(path, f.System.Fixes[path])
		}
	} else if f.Managed && file.changed() {
		for path := range f.System.Fixes {
			file.Remove(path)
		}
	}
	return file, file.failure()
}

// dropHook takes the guard's entries out of an event's list, but for the one at the place kept.
func (f hookFile) dropHook(file *settings, path string, kept int) {
	ours := hookCommand(f.host.Name)
	for i, group := range slices.Backward(file.List(path)) {
		entries, _ := hosts.Lookup(group, "hooks").([]any)
		if f.Ungrouped {
			entries = []any{group}
		}
		left := len(entries)
		for j, other := range slices.Backward(entries) {
			if command, _ := hosts.Lookup(other, "command").(string); i == kept || !ours.MatchString(command) {
				continue
			} else if left--; left == 0 {
				file.Remove(fmt.Sprintf("%s.%d", path, i))
			} else {
				file.Remove(fmt.Sprintf("%s.%d.hooks.%d", path, i, j))
			}
		}
	}
}

// check returns only ever the command that install writes, so that no settings file can have its own run.
func (f hookFile) check() (argv []string, installed bool, err error) {
	saved, _ := readFile(f.path()) // a file that cannot be read names no hook
	if !hookCommand(f.host.Name).Match(saved) {
		return nil, false, nil
	}
	entry, err := f.entry()
	if err != nil {
		return nil, true, err
	}
	missing := slices.DeleteFunc(slices.Clone(f.Events), func(event string) bool { return strings.Contains(string(saved), `"`+event+`"`) })
	file, err := f.edit(entry)
	switch {
	case err != nil:
		return nil, true, err
	case file.changed() && !f.Managed && namesOtherHome(file.before, f.Home):
		return nil, true, ErrOtherHome
	case file.changed() && len(missing) > 0:
		return nil, true, fmt.Errorf("%s does not run the hook on each event: it lacks %s", file.path, strings.Join(missing, ", "))
	case file.changed():
		return nil, true, fmt.Errorf("%s does not run %s on each event as it should", file.path, f.Hook)
	}
	if setting, path := f.findSwitch(); setting != "" {
		err = hosts.TurnsOff(setting, path)
	} else if f.Skips != nil {
		groups := map[string]int{}
		for _, event := range f.Events {
			groups[event] = file.index("hooks."+event, f.listed(entry))
		}
		err = f.Skips(hosts.Installed{Path: file.path, UserPath: f.userPath(), Text: file.saved, Hook: entry, Groups: groups, ReadTOML: readTOML, ReadJSON5: readJSON5})
	}
	return []string{"sh", "-c", fmt.Sprint(entry["command"])}, true, err
}

// namesOtherHome reports whether the text of some settings gives the hook a home, and not this one.
func namesOtherHome(text, home string) bool {
	return strings.Contains(text, "--home '") && !strings.Contains(text, strings.Trim(compact("--home "+quote(home)), `"`))
}

// findSwitch returns a setting that turns the hook off.
func (f hookFile) findSwitch() (setting, path string) {
	if !f.Managed {
		return f.find(f.Switches, matchesValue)
	}
	if setting, path = findIn([]string{f.path()}, f.System.OwnSwitches, matchesValue); setting != "" {
		return setting, path
	}
	return f.find(f.System.Switches, matchesValue)
}

func (f hookFile) conflict(_ map[string]any, everyCommand bool) error {
	if setting, path := f.find(f.Conflicts, matchesValue); setting != "" {
		return fmt.Errorf("%s in %s would put the guard's sandbox inside the host's own", setting, path)
	}
	aboutConfined := func(pattern, rules string) bool {
		return slices.ContainsFunc(regexp.MustCompile(pattern).FindAllStringSubmatch(rules, -1), func(rule []string) bool { return everyCommand || mayBeCode(rule[1]) })
	}
	if setting, path := f.find(f.CommandRules, aboutConfined); setting != "" {
		return fmt.Errorf("a rule of %s in %s would not match a command that starts with `clawguard %s`", setting, path, hook.RunCommand)
	}
	return nil
}

// mayBeCode reports whether the program in a host's rule is an interpreter or a script.
func mayBeCode(program string) bool {
	return programs.LanguageOf(program) != nil || programs.LanguageOfFile(program) != nil
}

func matchesValue(pattern, value string) bool { return regexp.MustCompile(pattern).MatchString(value) }

func (f hookFile) gaps() []Gap {
	if !f.Managed {
		return nil
	}
	gaps := []Gap{f.System.Gap}
	// Two hooks of one home share their answers.
	saved, _ := readFile(f.userPath()) // one that cannot be read names no hook
	if hookCommand(f.host.Name).Match(saved) && namesOtherHome(string(saved), filepath.Join(f.UserHome, ".clawguard")) {
		gaps = append(gaps, Gap{What: f.userPath() + " names the hook too, with another home, so each call is judged in both", Fix: "run `clawguard setup " + f.host.Name + " --remove`"})
	}
	return gaps
}

// find returns the first of some settings that the user's file, the project's or the system's holds.
func (f hookFile) find(wanted []hosts.Setting, matches func(pattern, value string) bool) (setting, path string) {
	paths := []string{f.userPath()}
	for _, name := range f.Siblings {
		paths = append(paths, filepath.Join(filepath.Dir(f.userPath()), name))
	}
	for _, other := range f.Others {
		if variable, ok := strings.CutPrefix(other, "$"); ok {
			paths = append(paths, os.Getenv(variable))
		} else {
			found, _ := filepath.Glob(other) // the patterns are sound
			paths = append(paths, found...)
		}
	}
	return findIn(paths, wanted, matches)
}

func findIn(paths []string, wanted []hosts.Setting, matches func(pattern, value string) bool) (setting, path string) {
	for _, path := range paths {
		file, err := readSettings(path, withComments)
		for _, s := range wanted {
			// If it cannot be read, the host cannot read it either.
			if err == nil && file.Get(s.Path) != nil && matches(s.Value, compact(file.Get(s.Path))) {
				return s.Path, path
			}
		}
	}
	return "", ""
}
