//go:build !linux

package sandbox

import (
	"io/fs"
	"os"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
)

func stampOf(string) (stamp, uint32, error) { return stamp{}, 0, stage.ErrUnsupported }

func readFolder(dir string, each func(name string, kind fs.FileMode)) (stamp, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		each(entry.Name(), entry.Type())
	}
	return stamp{}, err
}
