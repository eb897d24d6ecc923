// Package patch lists the files that a patch would touch, without applying it.
package patch

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxSize is the size in bytes of the largest patch.
const MaxSize = 16 << 20

// Paths returns, in order and once each, every path that text adds, changes,
// deletes, copies or moves. text is in the "*** Begin Patch" format of Codex and
// OpenClaw, or is a unified or git diff. Where programs that apply patches read a
// name differently, each reading is returned. A patch with no path is an error.
func Paths(text string) ([]string, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the patch has %d bytes, and the limit is %d; split it", len(text), MaxSize)
	}
	s := scanner{rest: strings.TrimPrefix(text, "\ufeff"), seen: map[string]bool{}}
	read := s.unified
	if isEnvelope(text) {
		read = s.envelope
	}
	if err := read(); err != nil {
		return nil, fmt.Errorf("line %d of the patch: %w", s.number, err)
	}
	if len(s.paths) == 0 {
		return nil, errors.New(`the patch names no file; it needs "*** Begin Patch" and a file header, or "---" and "+++" lines`)
	}
	return s.paths, nil
}

// scanner reads lines, and gathers paths.
type scanner struct {
	line, rest string
	number     int

	paths []string
	seen  map[string]bool
}

func (s *scanner) next() bool {
	if s.rest == "" {
		return false
	}
	s.line, s.rest, _ = strings.Cut(s.rest, "\n")
	s.line = strings.TrimSuffix(s.line, "\r")
	s.number++
	return true
}

func (s *scanner) add(paths ...string) error {
	for _, path := range paths {
		if path == "" || strings.ContainsAny(path, "\x00\r") {
			return fmt.Errorf("the file name %.80q is empty, or holds a NUL or a carriage return", path)
		}
		if !s.seen[path] {
			s.seen[path] = true
			s.paths = append(s.paths, path)
		}
	}
	return nil
}

// isBlank holds for all that Rust or JavaScript trims.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
