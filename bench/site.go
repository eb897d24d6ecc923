package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
)

// site is a folder that holds a small project, a user's home and the guard's.
type site struct {
	root string
	policy.Place
}

var projectFiles = []string{
	"README.md", "go.mod", "package.json", "docs/guide.md", "data/sales.csv", "out/last.txt", "scripts/report.py",
	"src/main.go", "src/server/http/routes/v2/users.go", "tests/test_api.py",
}

func newSite(root string) (s site, err error) {
	if s.root, err = filepath.EvalSymlinks(root); err != nil {
		return s, err
	}
	home := filepath.Join(s.root, "home")
	s.Place = policy.Place{Workspace: filepath.Join(home, "code", "project"), Home: home, GuardHome: filepath.Join(home, ".clawguard")}
	for _, name := range projectFiles {
		if err := write(filepath.Join(s.Workspace, name), ""); err != nil {
			return s, err
		}
	}
	return s, os.Symlink("docs", filepath.Join(s.Workspace, "manual"))
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// build runs commands that prepare a benchmark. Go installs into dir.
func build(dir string, commands ...[]string) error {
	for _, argv := range commands {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", cmd, err, out)
		}
	}
	return nil
}

// program builds clawguard and its hook, with no cgo, and returns the path of clawguard.
func (s site) program() (string, error) {
	dir := filepath.Join(s.root, "bin")
	return filepath.Join(dir, "clawguard"), build(dir, []string{"go", "install", "-C", "..", "./cmd/..."})
}

// setup is a skill's folder and a policy file. Either may be empty, for none.
type setup struct{ skill, policy string }

// save writes a SKILL.md and a policy, each unless its text is empty.
func (s site) save(skillText, policyText string) (files setup, err error) {
	dir, err := os.MkdirTemp(s.root, "")
	if err == nil && skillText != "" {
		files.skill = filepath.Join(dir, "sample")
		err = write(filepath.Join(files.skill, "SKILL.md"), skillText)
	}
	if err == nil && policyText != "" {
		files.policy = filepath.Join(dir, "policy.yaml")
		err = write(files.policy, policyText)
	}
	return files, err
}

// load reads and compiles the files, as a guard does when it starts.
func (s site) load(files setup) (*policy.Rules, error) {
	operator, err := policy.Load(policy.Source{Path: files.policy}, s.Place)
	if err != nil {
		return nil, err
	}
	var skill policy.Skill
	if files.skill != "" {
		read, err := manifest.Read(files.skill, "")
		if err != nil {
			return nil, err
		}
		skill = policy.Skill{ID: read.ID, Dir: files.skill, Declaration: &read.Declaration}
	}
	return operator.Compile(skill)
}

func (s site) rules(skillText, policyText string) (*policy.Rules, error) {
	files, err := s.save(skillText, policyText)
	if err != nil {
		return nil, err
	}
	return s.load(files)
}
