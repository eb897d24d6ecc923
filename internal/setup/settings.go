package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/team"
)

const (
	// maxSize is the size of the largest settings file, in bytes.
	maxSize       = 1 << 20
	byteOrderMark = "\uFEFF"
)

// settings is a host's file, being edited. It implements [hosts.Config].
type settings struct {
	*document
	path string
	// saved is what the file holds, and before the text that the edits start from.
	saved  []byte
	before string
}

// readFile takes a missing file for an empty one.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxSize:
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", path, maxSize>>20)
	}
	text, err := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return text, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8 and run this again", path)
	}
	return text, err
}

func readTOML(path string, into any) error {
	text, err := readFile(path)
	if err != nil {
		return err
	}
	return toml.Unmarshal(text, into)
}

func readJSON5(path string) map[string]any {
	file, err := readSettings(path, fullJSON5)
	if err != nil {
		return nil
	}
	return file.values
}

// readSettings takes a missing or empty file for one with no settings.
func readSettings(path string, syntax syntax) (*settings, error) {
	saved, err := readFile(path)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(saved), byteOrderMark)
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	} else if syntax == fullJSON5 { // where the mark is white space
		text = string(saved)
	}
	s := &settings{document: parse(text, syntax), path: path, saved: saved, before: text}
	return s, s.failure()
}

func (s *settings) File() string { return s.path }

func (s *settings) changed() bool { return s.text != s.before }

// failure says why the file cannot be read or edited, or is nil.
func (s *settings) failure() error {
	if s.err == nil {
		return nil
	}
	return fmt.Errorf("%s is left as it is: %w; mend that and run this again", s.path, s.err)
}

// save backs the file up and writes the edits, if there are any, and describes each
// change. The file keeps its mode, and a link to it stays one.
func (s *settings) save(host string, o Options, purpose string) (changes []string, err error) {
	if s.err != nil || !s.changed() {
		return nil, s.failure()
	}
	path, err := filepath.Abs(s.path)
	if err != nil {
		return nil, err
	}
	target, err := paths.Resolve("/", path, false)
	if err != nil {
		return nil, err
	}
	if len(s.saved) > 0 {
		backup := config.Home(o.Home).BackupFile(host)
		if o.Managed { // so that root leaves no file in a user's home
			backup = config.Home(filepath.Dir(team.ManagedFile())).BackupFile(host)
		}
		if err := writeFile(o, backup, s.saved); err != nil {
			return nil, err
		}
		changes = append(changes, "back up "+path+" as "+backup)
	}
	write := func() error { return writeFile(o, target.Path, []byte(s.text)) }
	if changes = append(changes, "edit "+path+" to "+purpose); o.Managed && !o.DryRun {
		return changes, writeForAll(target.Path, write)
	}
	return changes, write()
}

// writeFile does nothing in a dry run.
func writeFile(o Options, path string, text []byte) error {
	if o.DryRun {
		return nil
	}
	return durable.WriteFile(path, text)
}
