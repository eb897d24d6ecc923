package durable

import (
	"os"
	"path/filepath"
	"time"
)

// OlderThan returns the files in a folder that have an extension, and were last written longer ago than age.
func OlderThan(dir, extension string, age time.Duration) (paths []string) {
	files, _ := os.ReadDir(dir) // there may be none
	for _, file := range files {
		if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) == extension && time.Since(info.ModTime()) > age {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	return paths
}
