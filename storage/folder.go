package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/durable"
)

// Folder is a [Store] in the folder that it names. Each file is kept as it is,
// under its [Ref.Name].
type Folder string

// Path returns where the file that ref names is kept.
func (f Folder) Path(ref Ref) string {
	return filepath.Join(string(f), ref.Name())
}

// Put implements [Store].
func (f Folder) Put(ctx context.Context, files ...[]byte) ([]Ref, error) {
	refs, lacking := make([]Ref, len(files)), map[string][]byte{}
	for i, data := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(data) == 0 {
			return nil, ErrEmpty
		}
		refs[i] = RefOf(data)
		if held, err := read(ctx, f, refs[i], refs[i].Size+1); err != nil || !bytes.Equal(held, data) {
			lacking[f.Path(refs[i])] = data
		}
	}
	if err := durable.WriteFiles(lacking); err != nil {
		return nil, err
	}
	return refs, nil
}

// Open implements [Store].
func (f Folder) Open(ctx context.Context, ref Ref) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if ref.Size == 0 {
		var err error
		if ref.Size, err = f.smallest(ref.Root); err != nil {
			return nil, err
		}
	}
	path := f.Path(ref)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is %w (%s)", ref.Root, ErrNotFound, f)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, fmt.Errorf("%w: %s is not a regular file", ErrTampered, path)
	}
	return os.Open(path)
}

// smallest returns the size of the smallest file under a root, or else zero.
func (f Folder) smallest(root Hash) (least int64, _ error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range entries {
		if ref, ours := ParseName(entry.Name()); ours && ref.Root == root && (least == 0 || ref.Size < least) {
			least = ref.Size
		}
	}
	return least, nil
}
