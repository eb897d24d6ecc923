package durable

import "github.com/google/renameio/v2/maybe"

func replace(paths []string, files map[string][]byte) error {
	return inParallel(paths, func(path string) error { return writeError(path, maybe.WriteFile(path, files[path], 0o600)) })
}
