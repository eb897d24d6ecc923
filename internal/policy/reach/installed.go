package reach

import (
	"path"
	"slices"
)

// SystemFolders returns the system's own folders, which the Project grant lets a skill read.
func SystemFolders() []string { return slices.Clone(system) }

// ToolFolders returns the places in a home where tools are installed, which it lets a skill read too.
func ToolFolders(home string) (folders []string) {
	for _, name := range tools {
		folders = append(folders, path.Join(home, name))
	}
	return folders
}
