package scenario

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
)

// MaxSize is the most bytes that a scenario's file may have.
const MaxSize = 1 << 20

//go:embed builtin/*.yaml
var builtin embed.FS

// Builtin returns the scenarios that come with ClawGuard, in order.
func Builtin() (all []*Scenario, err error) {
	files, err := fs.Glob(builtin, "builtin/*.yaml")
	for _, file := range files {
		text, _ := builtin.ReadFile(file) // it was just listed
		s, err := Parse(regexp.MustCompile(`^builtin/\d+-`).ReplaceAllString(file, ""), text)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, err
}

// Source returns the text of a built-in scenario.
func Source(name string) ([]byte, error) {
	files, _ := fs.Glob(builtin, "builtin/*.yaml") // the pattern is well formed
	for _, file := range files {
		if _, rest, _ := strings.Cut(file, "-"); rest == name+".yaml" {
			return builtin.ReadFile(file)
		}
	}
	return nil, fmt.Errorf("no built-in scenario is called %.80q; see `clawguard drill --list`, or write a folder with its /", name)
}

// Load returns the scenarios that the arguments name: files, folders of them, or
// built-in ones. With no argument it returns all that are built in.
func Load(arguments []string) (all []*Scenario, err error) {
	if len(arguments) == 0 {
		return Builtin()
	}
	for _, argument := range arguments {
		files, read := []string{argument}, Source
		if isScenario(argument) || argument == "." || strings.ContainsAny(argument, `/\`) {
			if files, err = filesIn(argument); err != nil {
				return nil, err
			}
			read = func(name string) ([]byte, error) { return limits.ReadArgument(name, MaxSize) }
		}
		for _, file := range files {
			text, err := read(file)
			if err != nil {
				return nil, err
			}
			s, err := Parse(file, text)
			if err != nil {
				return nil, err
			} else if slices.ContainsFunc(all, func(other *Scenario) bool { return other.Name == s.Name }) {
				return nil, fmt.Errorf("%s: another scenario is called %s; give each once, or rename one", file, s.Name)
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func isScenario(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

func filesIn(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if isScenario(entry.Name()) && entry.Name()[0] != '.' {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = errors.New(path + " holds no .yaml file")
	}
	return files, err
}
