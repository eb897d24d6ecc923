package zg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// A note records a submission from its payment until the file is stored. It is
// the file CHAIN-FLOW/ROOT.SIZE.json under Config.Dir, and holds
//
//	{"format":1,"data":{"dataMerkleRoot":"0x…","startEntryIndex":1,"size":2,"seq":0}}
const noteFormat = 1

func (s *Store) path(name string) string {
	return filepath.Join(s.config.Dir, fmt.Sprintf("%d-%x", s.config.ChainID, s.config.Flow), name)
}

func (s *Store) notePath(f *file) string {
	return s.path(f.ref.Name() + ".json")
}

// readNote passes over a damaged note: the nodes can usually say as much.
func (s *Store) readNote(f *file) (*wire.Submission, error) {
	var note wire.Submission
	switch err := durable.ReadJSON(s.notePath(f), noteFormat, &note); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, durable.ErrDamaged):
		return nil, nil
	case err != nil:
		return nil, err
	case note.Root != f.ref.Root || note.Size != len(f.data):
		return nil, nil
	}
	return &note, nil
}

// dropNote removes the note. One that stays is checked against the nodes before use.
func (s *Store) dropNote(f *file) { _ = os.Remove(s.notePath(f)) }
