package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// switchedOff names a setting that keeps the host from running the hook in its settings.
func (c codingCLI) switchedOff(own *settings) error {
	for _, file := range c.allSettings(own.Path) {
		for pointer, off := range c.switches {
			if value := file.root.Find(pointer); value != nil && regexp.MustCompile(off).Match(plain(*value)) {
				return turnsOff(settingName(pointer), file.Path)
			}
		}
	}
	return nil
}

// allSettings returns the user's settings, and those of the project and the system.
func (c codingCLI) allSettings(own string) (files []*settings) {
	paths := []string{own}
	for _, name := range c.siblings {
		paths = append(paths, filepath.Join(filepath.Dir(own), name))
	}
	for _, other := range c.others {
		if variable, ok := strings.CutPrefix(other, "$"); ok {
			paths = append(paths, os.Getenv(variable))
		} else {
			found, _ := filepath.Glob(other) // the patterns are sound
			paths = append(paths, found...)
		}
	}
	for _, path := range paths {
		if file, err := readSettings(path, true); err == nil { // else the host cannot read it either
			files = append(files, file)
		}
	}
	return files
}

func settingName(pointer string) string { return strings.ReplaceAll(pointer[1:], "/", ".") }

func turnsOff(setting, path string) error {
	return fmt.Errorf("%s in %s turns the hook off", setting, path)
}
