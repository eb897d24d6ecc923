package team

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/durable"
)

// Lines returns the history as a file holds it: one change on each line.
func (s *State) Lines() (text []byte) {
	for _, c := range s.History {
		text = append(append(text, c.line...), '\n')
	}
	return text
}

// Follows reports whether the history starts with all of another.
func (s *State) Follows(earlier *State) bool { return s.HashAt(len(earlier.History)) == earlier.Head() }

// ReadHistory reads a file of [State.Lines] that came from elsewhere, and so checks every signature.
func ReadHistory(path string) (*State, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	state, err := readHistory(file)
	switch _, unread := errors.AsType[*fs.PathError](err); {
	case err == nil, unread:
		return state, err
	case errors.Is(err, durable.ErrNewerFormat):
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return nil, durable.IfDamaged(durable.Damaged(path, err), "use an unedited copy, from a backup or from team/history.jsonl in a member's home folder")
}

// readHistory passes over the byte order mark and the blank lines that an editor may have added.
func readHistory(text io.Reader) (*State, error) {
	var changes []*Change
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		c, err := Parse(bytes.Clone(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		changes = append(changes, c)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return nil, errors.New("it is empty")
	}
	return new(State).With(changes...)
}
