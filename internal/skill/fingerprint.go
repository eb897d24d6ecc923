package skill

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Fingerprint is the same for all copies of a skill or a plugin, whatever their folders are called and whichever
// installer has rewritten them. It is cheap, and only says which manifests are worth comparing with a folder.
//
// It is the SHA-256 of a line for SKILL.md and for each file that marks a plugin, if there is one, in order
// of path: that path, and the SHA-256 of the file's [marks.Essence]. A team's history stores it.
func Fingerprint(files []manifest.Content) storage.Hash {
	var lines []string
	wanted := append(pluginMarks(), filename.SkillFile)
	for _, file := range files {
		path := file.Path
		if filename.IsSkillFile(path) {
			path = filename.SkillFile
		}
		if file.Fault == nil && slices.Contains(wanted, path) {
			lines = append(lines, fmt.Sprintf("%s %x\n", path, sha256.Sum256(marks.Essence(path, file.Data))))
		}
	}
	sum := sha256.New()
	for _, line := range slices.Sorted(slices.Values(lines)) {
		sum.Write([]byte(line))
	}
	return storage.Hash(sum.Sum(nil))
}

func fingerprintOf(dir string) storage.Hash {
	paths := pluginMarks()
	entries, _ := os.ReadDir(dir) // what cannot be read is refused as it is loaded
	for _, entry := range entries {
		if filename.IsSkillFile(entry.Name()) {
			paths = append(paths, entry.Name())
		}
	}
	var files []manifest.Content
	for _, path := range paths {
		data, err := limits.ReadFile(os.OpenFile, filepath.Join(dir, path), marks.MaxSize)
		files = append(files, manifest.Content{Path: path, Data: data, Fault: err})
	}
	return Fingerprint(files)
}
