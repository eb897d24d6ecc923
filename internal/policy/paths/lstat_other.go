//go:build !unix

package paths

import "errors"

func lstat(string) (entry, error) {
	return missing, errors.New("paths can be judged only on Unix; on Windows, use WSL")
}
