package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/team"
)

// plugin sets up a host that loads a plugin. The host finds it in a folder of its own, or its settings name it.
type plugin struct {
	*hosts.Plugin
	host *hosts.Host
	Options
}

func (p plugin) folder() string {
	if p.Folder == nil {
		return filepath.Join(p.Home, p.host.Name+"-plugin")
	}
	return p.place(p.Folder)
}

// place returns one of the host's paths, on this machine.
func (p plugin) place(path func(Options) string) string {
	if p.Managed {
		return filepath.Join(team.SystemRoot, path(p.Options))
	}
	return path(p.Options)
}

// written returns the folder and the loader, if they exist. The loader is first, as it must not outlast the folder.
func (p plugin) written() []string {
	paths := []string{p.folder()}
	if p.Loader != "" {
		paths = []string{p.folder() + ".js", p.folder()}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !hosts.Exists(path) })
}

func (p plugin) read() (*settings, error) {
	if p.ConfigFile == nil {
		return &settings{document: parse("{}", plainJSON), before: "{}"}, nil // nothing edits it, so it is never saved
	}
	return readSettings(p.place(p.ConfigFile), fullJSON5)
}

// enable edits the settings so that the host loads the plugin, or says why it would not.
func (p plugin) enable(file *settings) (err error) {
	if p.Skips != nil {
		err = p.Skips(p.folder())
	}
	if err == nil && p.Enable != nil {
		err = p.Enable(file, p.folder())
	}
	return cmp.Or(err, file.failure())
}

func (p plugin) install() (changes []string, err error) {
	file, err := p.read()
	if err != nil {
		return nil, err
	} else if err := p.enable(file); err != nil {
		return nil, err
	}
	if p.Vet != nil {
		p.Vet(file, p.Options)
	}
	if err := file.failure(); err != nil {
		return nil, err
	}
	outdated := p.outdatedFiles()
	for _, path := range slices.Sorted(maps.Keys(outdated)) {
		if err := p.write(path, outdated[path]); err != nil {
			return nil, err
		}
		changes = append(changes, "write "+path)
	}
	saved, err := file.save(p.host.Name, p.Options, "load the plugin")
	return append(changes, saved...), err
}

func (p plugin) write(path string, text []byte) error {
	write := func() error { return writeFile(p.Options, path, text) }
	if p.Managed && !p.DryRun {
		return writeForAll(path, write)
	}
	return write()
}

func (p plugin) remove() (changes []string, err error) {
	file, err := p.read()
	if err != nil {
		return nil, err
	} else if p.Disable != nil {
		p.Disable(file, p.folder())
	}
	changes, err = file.saveRemoval(p.host, p.Options, "the plugin", nil)
	for _, path := range p.written() {
		if err != nil {
			break
		}
		err = deleteFromHost(p.host, p.Options, path)
		changes = append(changes, "delete "+path)
	}
	return changes, err
}

// check takes the plugin's files to show that it is installed, unless the settings have an entry that does.
func (p plugin) check() (argv []string, installed bool, err error) {
	file, err := p.read()
	if installed = len(p.written()) > 0; err == nil && p.Entry != "" {
		installed = file.Get(p.Entry) != nil
	}
	if err != nil || !installed {
		return nil, installed, err
	}
	switch err := p.enable(file); {
	case err != nil:
		return nil, true, err
	case file.changed():
		return nil, true, fmt.Errorf("%s does not load the plugin as it should; run `%s` again", file.path, p.command())
	case len(p.outdatedFiles()) > 0:
		return nil, true, fmt.Errorf("the plugin in %s is missing, edited or out of date; run `%s` again", p.folder(), p.command())
	case p.Managed:
		return []string{p.Hook, p.host.Name, "--managed"}, true, nil
	}
	return []string{p.Hook, p.host.Name, "--home", p.Home, "--user-home", p.UserHome}, true, nil
}

// command is the one that installs the plugin.
func (p plugin) command() string {
	if p.Managed {
		return "sudo clawguard setup " + p.host.Name + " --managed"
	}
	return "clawguard setup " + p.host.Name
}

func (p plugin) conflict(forced map[string]any, everyCommand bool) error {
	if p.Conflict == nil {
		return nil
	}
	file, err := p.read()
	if err != nil {
		return err
	}
	return p.Conflict(file, forced, everyCommand)
}

func (p plugin) gaps() []Gap {
	if p.Managed {
		return []Gap{p.Gap}
	} else if p.Vet == nil {
		return nil
	} else if file, err := p.read(); err == nil && p.Vet(file, p.Options) && file.err == nil && !file.changed() {
		return nil
	}
	return []Gap{p.Unvetted}
}

// outdatedFiles returns what each of the plugin's files should hold, where it does not.
func (p plugin) outdatedFiles() map[string][]byte {
	paths := map[string]any{"format": 1, "hook": p.Hook, "clawguard": p.Clawguard, "home": p.Home, "userHome": p.UserHome}
	if p.Managed { // the hook asks the system for each user's folders
		paths = map[string]any{"format": 1, "hook": p.Hook, "managed": true}
	}
	text, _ := json.MarshalIndent(paths, "", "  ") // text always encodes
	files := map[string][]byte{filepath.Join(p.folder(), "paths.json"): append(text, '\n')}
	own, _ := fs.Sub(p.Files, "plugin") // it is compiled in
	for _, source := range []fs.FS{hosts.PluginLibrary, own} {
		embedded, _ := fs.ReadDir(source, ".")
		for _, file := range embedded {
			files[filepath.Join(p.folder(), file.Name())], _ = fs.ReadFile(source, file.Name())
		}
	}
	if p.Loader != "" {
		files[p.folder()+".js"] = []byte(p.Loader)
	}
	maps.DeleteFunc(files, func(path string, want []byte) bool {
		have, err := os.ReadFile(path)
		return err == nil && slices.Equal(have, want)
	})
	return files
}
