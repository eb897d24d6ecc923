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
)

// plugin sets up a host that loads a plugin, which is kept in the guard's home.
type plugin struct {
	*hosts.Plugin
	host *hosts.Host
	Options
}

func (p plugin) folder() string { return filepath.Join(p.Home, p.host.Name+"-plugin") }

func (p plugin) read() (*settings, error) { return readSettings(p.ConfigFile(p.Options), fullJSON5) }

func (p plugin) install() (changes []string, err error) {
	file, err := p.read()
	if err != nil {
		return nil, err
	} else if err := p.Enable(file, p.folder()); err != nil {
		return nil, err
	}
	p.Vet(file, p.Options)
	if err := file.failure(); err != nil {
		return nil, err
	}
	outdated := p.outdatedFiles()
	for _, path := range slices.Sorted(maps.Keys(outdated)) {
		if err := writeFile(p.Options, path, outdated[path]); err != nil {
			return nil, err
		}
		changes = append(changes, "write "+path)
	}
	saved, err := file.save(p.host.Name, p.Options, "load the plugin")
	return append(changes, saved...), err
}

func (p plugin) remove() (changes []string, err error) {
	file, err := p.read()
	if err != nil {
		return nil, err
	}
	p.Disable(file, p.folder())
	if changes, err = file.save(p.host.Name, p.Options, "drop the plugin"); err != nil || !hosts.Exists(p.folder()) {
		return changes, err
	} else if !p.DryRun {
		err = os.RemoveAll(p.folder())
	}
	return append(changes, "delete "+p.folder()), err
}

// check takes a config that cannot be read to name the plugin, if the plugin's folder is there.
func (p plugin) check() (argv []string, installed bool, err error) {
	file, err := p.read()
	if err != nil {
		return nil, hosts.Exists(p.folder()), err
	} else if file.Get(p.Entry) == nil {
		return nil, false, nil
	}
	switch err := cmp.Or(p.Enable(file, p.folder()), file.failure()); {
	case err != nil:
		return nil, true, err
	case file.changed():
		return nil, true, fmt.Errorf("%s does not load the plugin as it should; run `clawguard setup %s` again", file.path, p.host.Name)
	case len(p.outdatedFiles()) > 0:
		return nil, true, fmt.Errorf("the plugin in %s is missing, edited or out of date; run `clawguard setup %s` again", p.folder(), p.host.Name)
	}
	return []string{p.Hook, p.host.Name, "--home", p.Home, "--user-home", p.UserHome}, true, nil
}

func (p plugin) conflict(forced map[string]any, everyCommand bool) error {
	file, err := p.read()
	if err != nil {
		return err
	}
	return p.Conflict(file, forced, everyCommand)
}

func (p plugin) gaps() []Gap {
	if file, err := p.read(); err == nil && p.Vet(file, p.Options) && file.err == nil && !file.changed() {
		return nil
	}
	return []Gap{p.Unvetted}
}

// outdatedFiles returns what each of the plugin's files should hold, where it does not.
func (p plugin) outdatedFiles() map[string][]byte {
	paths, _ := json.MarshalIndent(map[string]any{"format": 1, "hook": p.Hook, "clawguard": p.Clawguard, "home": p.Home, "userHome": p.UserHome}, "", "  ") // text always encodes
	files := map[string][]byte{filepath.Join(p.folder(), "paths.json"): append(paths, '\n')}
	embedded, _ := fs.ReadDir(p.Files, "plugin") // it is compiled in
	for _, file := range embedded {
		files[filepath.Join(p.folder(), file.Name())], _ = fs.ReadFile(p.Files, "plugin/"+file.Name())
	}
	maps.DeleteFunc(files, func(path string, want []byte) bool {
		have, err := os.ReadFile(path)
		return err == nil && slices.Equal(have, want)
	})
	return files
}
