//go:build !linux

package sandbox

import (
	"io/fs"
	"os"
)

func stampOf(info fs.FileInfo) stamp { return stamp{Written: info.ModTime().UnixNano()} }

func readFolder(dir string) ([]fs.DirEntry, stamp, error) {
	entries, err := os.ReadDir(dir)
	return entries, stamp{}, err
}
