//go:build !unix

package setup

import "errors"

func checkSystemFile(string) error {
	return errors.New("files' owners cannot be checked on this system")
}
