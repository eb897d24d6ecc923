package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hashicorp/go-envparse"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxEnvFileSize is the size in bytes of the largest dotenv file that is read.
const maxEnvFileSize = 1 << 20

// withEnvFile returns a look-up that asks getenv first, and then the dotenv
// file. Its errors repeat nothing that is in the file.
func withEnvFile(getenv func(string) string, path string) (func(string) string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the env file: %w", err)
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: maxEnvFileSize + 1}
	saved, err := envparse.Parse(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		return nil, fmt.Errorf("the env file %s is larger than %d MiB", path, maxEnvFileSize>>20)
	}
	if failure, ok := errors.AsType[*envparse.ParseError](err); ok {
		if unread, ok := errors.AsType[*fs.PathError](failure.Err); ok {
			return nil, fmt.Errorf("the env file: %w", unread)
		}
		return nil, fmt.Errorf(`%s:%d: write NAME=value on one line, and put a value with " or \ in single quotes`, path, failure.Line)
	}
	return func(name string) string { return cmp.Or(getenv(name), saved[name]) }, err
}
