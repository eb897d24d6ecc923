package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/hosts"
	"github.com/clawguard/clawguard/policy/paths"
)

// copiesDir is where the command finds its copies of git's configuration.
const copiesDir = "/run/clawguard-git"

// lentConfig is a repository's configuration. Git replaces that file to change it, which no
// mount allows, but it follows a link first. So the command sees a link to a copy.
type lentConfig struct{ name, copy, text string }

// lendConfigs changes the mounts so, for each repository that the command may write to.
func (s *Sandbox) lendConfigs(spec *stage.Spec) (err error) {
	for i, m := range spec.Mounts {
		if m.Kind != stage.Bind || !m.Read || m.Write || !strings.HasSuffix(m.Path, "/.git/config") || !s.plan.rules.OnlyProtected(m.Path) {
			continue
		}
		text, ok := readSettings(m.Path)
		if !ok {
			continue
		} else if s.configs == nil {
			if s.sweep.Scratch, err = makeScratch("", "clawguard-git"); err != nil {
				return nil //nolint:nilerr // with no temporary folder, the file stays read-only
			} else if err := os.Mkdir(s.sweep.Scratch+"/copies", 0o700); err != nil {
				return err
			}
			spec.Mounts = append(spec.Mounts, stage.Mount{Kind: stage.Bind, Path: copiesDir, Target: s.sweep.Scratch + "/copies", Read: true, Write: true})
		}
		number := "/" + strconv.Itoa(i)
		lent, link := lentConfig{m.Path, s.sweep.Scratch + "/copies" + number, text}, s.sweep.Scratch+number
		if err := errors.Join(os.WriteFile(lent.copy, []byte(text), 0o600), os.Symlink(copiesDir+number, link)); err != nil {
			return err
		}
		s.configs, spec.Mounts[i] = append(s.configs, lent), stage.Mount{Kind: stage.Bind, Path: m.Path, Target: link}
	}
	return nil
}

// makeScratch makes a folder that only the user can enter, and returns its path with no link in it.
func makeScratch(parent, name string) (string, error) {
	dir, err := os.MkdirTemp(parent, name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// takeBack saves the command's changes if they are all harmless, and else refuses them all.
func (c lentConfig) takeBack(s *sweep) error {
	text, ok := readSettings(c.copy)
	if ok && text == c.text {
		return nil
	} else if !ok || !harmlessEdit(c.text, text, func(remote string) bool { return reachable(s.rules, remote) }) {
		if _, ruling := s.rules.Path(action.Write, c.name); ruling != nil {
			s.refuse(c.name, *ruling, "the command's changes were not saved, as they go beyond names, branches and remotes on granted hosts")
			return nil
		}
	}
	lock, err := os.OpenFile(c.name+".lock", os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("the command's changes to %s were not saved: %w", c.name, err)
	}
	defer os.Remove(lock.Name())
	defer lock.Close()
	if now, same := readSettings(c.name); !ok || !same || now != c.text {
		return fmt.Errorf("the command's changes to %s were not saved, as something else changed it meanwhile; run the command again", c.name)
	}
	return os.WriteFile(c.name, []byte(text), 0o600) // in place, since a rename would undo other sandboxes' mounts
}

// reachable reports whether a remote is on a host that the command may reach itself.
// A folder is not, since git would run its hooks.
func reachable(rules *policy.Confinement, remote string) bool {
	const host = `(\w[\w.-]*(?::\d+)?)`
	parts := regexp.MustCompile(`^(?:https?://` + host + `/|ssh://\w+@` + host + `/|\w+@(\w[\w.-]*):)[\w/~][\w./~-]*$`).FindStringSubmatch(remote)
	if parts == nil {
		return false
	}
	url, err := hosts.Parse("https://" + strings.Join(parts[1:], ""))
	url.Partial = true
	return err == nil && rules.Host(url) == nil
}

// gitConfig is a repository's configuration, as far as it matters here.
type gitConfig struct {
	// other are the lines that are not known to be harmless, each after its section's.
	other []string
	// urls are the remotes' addresses, defined their names, and tracked the names that branches use.
	urls, defined, tracked []string
}

// readGitConfig knows only the lines that git itself writes. Any other could mean anything.
func readGitConfig(text string) (c gitConfig) {
	header := regexp.MustCompile(`^\[(\w+)(?: "([^"\\\n]+)")?\]\n$`)
	setting := regexp.MustCompile(`^\t(\w+) = ([^\\\n\x00]*)\n$`)
	harmless := regexp.MustCompile(`(?i)^(?:user\.(?:name|email)|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|fetch\.prune|extensions\.objectformat|` +
		`core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|autocrlf|eol|quotepath)|` +
		`remote\.(?:url|fetch|tagopt|prune)|branch\.(?:remote|merge|rebase))$`)
	var section string
	for _, line := range regexp.MustCompile(`(?s)(?:\\\r\n|\\.|[^\n])*\n?`).FindAllString(text, -1) { // a backslash joins two lines
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			section = line
		}
		in, parts := header.FindStringSubmatch(section), setting.FindStringSubmatch(line)
		switch {
		case line == "", in != nil && line == section:
		case in == nil || parts == nil || !harmless.MatchString(in[1]+"."+parts[1]):
			c.other = append(c.other, section+line)
		case strings.EqualFold(parts[1], "url"):
			c.urls, c.defined = append(c.urls, parts[2]), append(c.defined, in[2])
		case strings.EqualFold(parts[1], "remote"):
			c.tracked = append(c.tracked, parts[2])
		}
	}
	return c
}

// harmlessEdit reports whether a change to a configuration can make git run nothing new.
// Git takes the name of a remote that is not defined for a folder's, so none may go.
func harmlessEdit(before, after string, allowed func(remote string) bool) bool {
	old, now := readGitConfig(before), readGitConfig(after)
	lacking := func(in ...[]string) func(string) bool {
		return func(name string) bool { return !slices.Contains(slices.Concat(in...), name) }
	}
	return slices.Equal(old.other, now.other) &&
		!slices.ContainsFunc(now.urls, func(url string) bool { return lacking(old.urls)(url) && (url == "" || !allowed(url)) }) &&
		!slices.ContainsFunc(old.defined, lacking(now.defined)) && !slices.ContainsFunc(now.tracked, lacking(now.defined, old.tracked, []string{"."}))
}

// lendFolder gives git a folder of its own, if it is to clone into the one that it starts in. That
// must be empty, so no placeholder can stand in it. What git leaves is swept before it is moved up.
func (s *Sandbox) lendFolder(spec *stage.Spec) (err error) {
	i := slices.IndexFunc(spec.Mounts, func(m stage.Mount) bool { return m.Path == spec.Dir && m.Kind == stage.Bind && m.Write })
	if line := strings.Join(spec.Argv, " "); i < 0 || !strings.Contains(line, "clone") || !regexp.MustCompile(`\bgit\s.*\bclone\s.*\s\./?(?:$|[\s;&|])`).MatchString(line) {
		return nil
	} else if entries, err := os.ReadDir(spec.Dir); err != nil || len(entries) > 0 {
		return nil // git says what is wrong
	}
	if s.clone, err = makeScratch(spec.Dir, ".clawguard-clone"); err == nil {
		spec.Mounts[i].Target = s.clone
		spec.Mounts = slices.DeleteFunc(spec.Mounts, func(m stage.Mount) bool { return m.Path != spec.Dir && paths.Within(m.Path, spec.Dir) })
	}
	return err
}

// moveUp empties a lent folder into the one that it stood for, and replaces nothing there.
func (s *sweep) moveUp(dir string) error {
	for i, d := range s.found {
		d.Why, s.found[i].Resource = strings.ReplaceAll(d.Why, dir, path.Dir(dir)), strings.Replace(d.Resource, dir, path.Dir(dir), 1)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		target := path.Join(path.Dir(dir), entry.Name())
		if _, taken := os.Lstat(target); taken != nil {
			err = errors.Join(err, os.Rename(path.Join(dir, entry.Name()), target))
		}
	}
	if err = errors.Join(err, os.Remove(dir)); err != nil {
		return fmt.Errorf("part of the clone is still in %s: %w", dir, err)
	}
	return nil
}
