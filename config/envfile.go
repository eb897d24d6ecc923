package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/hashicorp/go-envparse"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/limits"
)

// maxEnvFileSize is the size in bytes of the largest dotenv file that is read.
const maxEnvFileSize = 1 << 20

// withEnvFile returns a look-up that asks getenv first, and then the dotenv
// file. Its errors repeat nothing that is in the file.
func withEnvFile(getenv func(string) string, path string) (func(string) string, error) {
	text, err := limits.ReadArgument(path, maxEnvFileSize)
	if err != nil {
		return nil, fmt.Errorf("the env file: %w", err)
	}
	saved, err := envparse.Parse(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)))
	if failure, ok := errors.AsType[*envparse.ParseError](err); ok {
		return nil, fmt.Errorf(`%s:%d: write NAME=value on one line, and put a value with " or \ in single quotes`, path, failure.Line)
	}
	return func(name string) string { return cmp.Or(getenv(name), saved[name]) }, err
}
