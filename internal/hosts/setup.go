package hosts

import (
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Setup is how a host is put under the guard, by a HookFile or by a Plugin. The package
// setup does the editing, and hands a host's functions the readers that they need,
// so that the hook links none.
type Setup struct {
	HookFile *HookFile
	Plugin   *Plugin
	// Programs, on the PATH, and Folders, in the user's home, show that the host is installed. Any one does.
	Programs, Folders []string
	// The canary calls ShellTool, which must be denied, and FreeTool, which needs no grant.
	ShellTool, FreeTool string
	// Gap is what no hook can enforce in the host.
	Gap Gap
}

// Gap is something that the guard cannot enforce, and what to do about it.
type Gap struct{ What, Fix string }

func (g *Gap) Error() string { return g.What }

// Options say what to install, and where. Every path is absolute.
type Options struct {
	// Hook and Clawguard are the two programs. Hook is empty if there is none.
	Hook, Clawguard string
	// Home is the guard's home, and UserHome the user's.
	Home, UserHome string
	// DryRun reports the changes without making them.
	DryRun bool
	// Managed means the host's settings for the whole machine, and not the user's.
	Managed bool
}

// HookFile is a JSON file in which a host is told to run a command on each event.
type HookFile struct {
	// Folder, in the user's home, holds File, unless one of the host's variables moves it.
	Folder, File string
	// OtherFolders are those that the hook must also be told of, if a variable moves them.
	OtherFolders []string
	// WaitsBriefly says that the host soon runs a call whose hook has not ended, however long a timeout it is
	// given. So the command ends the hook itself, where the system has a program for that.
	WaitsBriefly bool
	// Comments says that the host reads them, ExpandsVariables that it replaces a $NAME
	// in the file, and OnWindows that it runs hooks in a POSIX shell there too.
	Comments, ExpandsVariables, OnWindows bool
	Events                                []string
	// Ungrouped says that an event lists the hooks themselves, and not groups of them.
	Ungrouped bool
	// Header is what the host needs beside the hooks. A file that is left with nothing else is deleted.
	Header map[string]any
	// AllowsOnTimeout says that it runs a call whose hook it has given up on, whatever the entry says.
	AllowsOnTimeout bool
	// TimeoutUnit is that of a hook's timeout, and More are its further keys.
	TimeoutUnit time.Duration
	More        map[string]any
	// Synonyms give a second name, under which its value is written too, to some keys of an entry.
	Synonyms map[string]string
	// Switches turn hooks off. Conflicts turn the host's own sandbox on. CommandRules list rules that a
	// rewritten command would no longer match, and their patterns capture each rule's program.
	Switches, Conflicts, CommandRules []Setting
	// Siblings, beside File, may hold those too. So may Others, which are
	// absolute, in the workspace, or named by a $VARIABLE.
	Siblings, Others []string
	// Skips, if set, says why else the host would not run the hook. If it returns
	// a [*Gap], the hook is as it should be, and the rest is up to the user.
	Skips func(Installed) error
	// System is the same file for the whole machine, if the host has one.
	System SystemFile
}

// SystemFile is a [HookFile] that only root can write.
type SystemFile struct {
	// Linux and MacOS are its paths.
	Linux, MacOS string
	// Fixes are the values that it gives to settings, so that a user's cannot turn hooks off.
	Fixes map[string]any
	// Switches turn its hooks off from any file, and OwnSwitches from this one.
	Switches, OwnSwitches []Setting
	// Gap is how a user can still start the host without the hook.
	Gap Gap
}

// Setting is a path of keys joined by dots, and a pattern for the JSON of its value.
type Setting struct{ Path, Value string }

// VariableIsSet is the Value of a [Setting] that turns a variable on.
const VariableIsSet = `(?i)^"?\s*(1|true|yes|on)\s*"?$`

// Installed is a [HookFile] that names the hook.
type Installed struct {
	Path string
	Text []byte
	// UserPath is the user's file. If Path is another, that is the [SystemFile].
	UserPath string
	// Hook is its entry, and Groups say where that stands in each event's list.
	Hook     map[string]any
	Groups   map[string]int
	ReadTOML func(path string, into any) error
	// ReadJSON5 returns the object in a file, or nil if it cannot be read.
	ReadJSON5 func(path string) map[string]any
}

// TurnsOff is the error for a setting that keeps a host from running the hook.
func TurnsOff(setting, file string) error {
	return fmt.Errorf("%s in %s turns the hook off", setting, file)
}

// Plugin is code that a host loads, and that runs the hook.
type Plugin struct {
	// Files hold the folder "plugin". It is copied with the [PluginLibrary], and a paths.json that holds the [Options].
	Files fs.FS
	// Folder, if set, returns where the copy goes. Else it goes in the guard's home.
	Folder func(Options) string
	// Loader, if set, is the text of a file that the host finds by itself. Its path is the folder's, with ".js" added.
	Loader string
	// Skips, if set, says why the host would not load the plugin from its folder, or returns nil.
	Skips func(folder string) error
	// System, if set, is the plugin for the whole machine. Its Gap is how a user can still start the host without it.
	System *Plugin
	Gap    Gap

	// The rest is only for a host that must be told of the plugin.

	// ConfigFile returns the host's JSON5 file. Entry, if set, is a setting there that only this plugin has.
	ConfigFile func(Options) string
	Entry      string
	// Enable makes the host load the plugin from a folder. Disable undoes that, and Vet.
	Enable  func(c Config, folder string) error
	Disable func(c Config, folder string)
	// Vet, if set, makes the host ask clawguard before it installs a skill. If it cannot, that leaves the gap Unvetted.
	Vet      func(Config, Options) (ok bool)
	Unvetted Gap
	// Conflict, if set, names a setting under which the host would not run a command that is
	// sent through the sandbox. forced is the policy's exec.force, and
	// everyCommand says that more than skills' code is sent there.
	Conflict func(c Config, forced map[string]any, everyCommand bool) error
}

// Config is a settings file that is being edited. A path is keys, or places in a list, joined by dots.
type Config interface {
	File() string
	// Get returns the value at a path, or nil. List returns it if it is a list.
	Get(path string) any
	List(path string) []any
	// Set puts a value at a path, and Add an item in the list there, unless that is so already.
	Set(path string, value any)
	Add(path string, item any)
	// Remove deletes the value at a path, and Drop an item of the list there, with all that is then empty.
	Remove(path string)
	Drop(path string, item any)
}

// Lookup returns what decoded JSON holds at a path, or nil.
func Lookup(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
