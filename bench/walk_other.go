//go:build !linux

package main

import "errors"

func walk(string) (int64, error) { return 0, errors.ErrUnsupported }
