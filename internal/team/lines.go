package team

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"os"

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
	var changes []*Change
	lines := bufio.NewScanner(file)
	for lines.Scan() && err == nil {
		var c *Change
		c, err = Parse(bytes.Clone(lines.Bytes()))
		changes = append(changes, c)
	}
	var state *State
	if err = cmp.Or(err, lines.Err()); err == nil {
		state, err = new(State).With(changes...)
	}
	switch {
	case errors.Is(err, durable.ErrNewerFormat):
		return nil, err
	case err != nil:
		return nil, durable.Damaged(path, err)
	case len(changes) == 0:
		return nil, durable.Damaged(path, "it is empty")
	}
	return state, nil
}
