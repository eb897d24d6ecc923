package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Home is the absolute path of the folder in which ClawGuard keeps everything.
// Whoever first writes to it creates it, with mode 0700.
type Home string

func findHome(path string) (Home, error) {
	if path == "" {
		path = "~/.clawguard"
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set CLAWGUARD_HOME to a folder for ClawGuard's files", err)
		}
		path = filepath.Join(user, rest)
	}
	path, err := filepath.Abs(path)
	return Home(path), err
}

// Path joins names onto the home folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(string(h), filepath.Join(names...))
}

// ConfigFile holds the user's settings.
func (h Home) ConfigFile() string { return h.Path("config.yaml") }

// PolicyDir holds the operator's policy.
func (h Home) PolicyDir() string { return h.Path("policy.d") }

// BackupFile names a new copy of an agent host's settings. They may hold keys,
// and no call can read the home.
func (h Home) BackupFile(host string) string {
	return h.Path("backups", host+"-"+time.Now().UTC().Format("20060102T150405.000000")+".json")
}

// AuditDir holds the audit log.
func (h Home) AuditDir() string { return h.Path("audit") }
