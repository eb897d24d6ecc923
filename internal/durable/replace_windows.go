package durable

import "github.com/google/renameio/v2/maybe"

func replace(path string, data []byte) error { return maybe.WriteFile(path, data, 0o600) }
