package packs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy"
)

const openDefaults = "defaults: {effect: allow}\n"

// Install writes the pack into a policy, and returns its file and whether that
// changed. Without force it neither overwrites other content, nor puts an allow
// ahead of the operator's own denies. It never loosens their default.
func (p Pack) Install(source policy.Source, force bool) (path string, changed bool, err error) {
	path = source.FileFor(p.File)
	closed := strings.Replace(p.Text, openDefaults, "", 1)
	switch old, err := os.ReadFile(path); {
	case err == nil && (string(old) == p.Text || string(old) == closed):
		return path, false, nil
	case err == nil && !force && slices.Contains([]string{withoutSkillFolders(p.Text), withoutSkillFolders(closed)}, withoutSkillFolders(string(old))):
		return path, false, nil // it is from a release that knew other hosts
	case err == nil && !force:
		return "", false, fmt.Errorf("%s differs from the pack; --force overwrites it, and --print shows the pack", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", false, err
	}

	source.Optional = true
	names, err := source.Files()
	if err != nil {
		return "", false, err
	}
	own, err := policy.ParseFile(p.File, []byte(p.Text))
	if err != nil {
		return "", false, err
	}
	var earlier, later []*policy.File
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == path }) {
		file, err := policy.Source{Path: name}.Read()
		if err != nil {
			return "", false, err
		}
		if name < path {
			earlier = append(earlier, file)
			continue
		}
		later = append(later, file)
		if rule := liftedBy(own, file); rule != nil && !force && !isPack(name) {
			return "", false, fmt.Errorf("%s would load first, and might lift the %s at %s; rename that file to 00-%s, or use --force",
				p.File, rule.Effect, rule.Place, filepath.Base(name))
		}
	}
	text := p.Text
	if !allowsByDefault(slices.Concat(earlier, later)) && allowsByDefault(slices.Concat(earlier, []*policy.File{own}, later)) {
		text = closed
	}
	return path, true, durable.WriteFile(path, []byte(text))
}

func isPack(path string) bool {
	return slices.ContainsFunc(All(), func(pack Pack) bool { return pack.File == filepath.Base(path) })
}

// liftedBy returns a rule of the later file that is stricter than one of the earlier, or nil.
func liftedBy(earlier, later *policy.File) *policy.Rule {
	for _, rule := range later.Rules {
		if rule.Effect != nil && slices.ContainsFunc(earlier.Rules, func(ahead policy.Rule) bool { return *ahead.Effect > *rule.Effect }) {
			return &rule
		}
	}
	return nil
}

func allowsByDefault(files []*policy.File) bool {
	file := policy.Merge(files...)
	if file.Defaults == nil || file.Defaults.Effect == nil {
		return len(file.Rules) == 0
	}
	return *file.Defaults.Effect == policy.Allow
}
