package describe

import (
	"path/filepath"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
)

// SiteAt returns the site of a chat that would start in a place, or in the host's usual workspace.
func SiteAt(host *hosts.Host, place policy.Place) *Site {
	s := &Site{Host: host, Event: &hosts.Event{}, Place: place}
	if host.UsualWorkspace != "" {
		s.Event.Added = []string{filepath.Join(place.Home, host.UsualWorkspace)}
	}
	return s
}

// AllRoots returns the folders in which the host looks for skills, with those in the workspace's
// subfolders. The user's home is no project, so its subfolders are not searched.
func (s *Site) AllRoots() []string {
	if s.Host.NestedRoot == "" || paths.Within(s.Home, s.Workspace) {
		return s.roots()
	}
	return set.Add(s.roots(), nestedRoots(s.Workspace, s.Host.NestedRoot)...)
}
