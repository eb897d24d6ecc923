package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
)

// unpacker gathers an archive's files in memory, within the limits on a skill.
type unpacker struct {
	files         []file
	entries, size int
}

// unpack reads a .tar.gz or a .zip, which it tells apart by their first bytes.
func unpack(archive []byte) (files []file, err error) {
	var u unpacker
	switch {
	case bytes.HasPrefix(archive, []byte("\x1f\x8b")):
		err = u.readTar(archive)
	case bytes.HasPrefix(archive, []byte("PK")):
		err = u.readZip(archive)
	default:
		err = errors.New("its archive is neither a .tar.gz nor a .zip")
	}
	return u.files, err
}

func damaged(err error) error { return fmt.Errorf("its archive is damaged (%w)", err) }

func (u *unpacker) add(name string, mode fs.FileMode, size int64, content io.Reader) error {
	name = strings.TrimPrefix(name, "./")
	if u.entries++; u.entries > limits.MaxFolderVisits || size < 0 || size > int64(limits.MaxArchiveSize-u.size) {
		return errSkillTooLarge
	}
	switch mode.Type() {
	case fs.ModeDir:
		if name == "" || name == "." {
			return nil
		}
		return checkPath(strings.TrimSuffix(name, "/"))
	case 0, fs.ModeSymlink:
		data, err := io.ReadAll(content) // neither format's reader gives more than the stated size
		if err != nil {
			return damaged(err)
		}
		u.size += len(data)
		u.files = append(u.files, file{path: name, data: data, executable: mode&0o100 != 0, link: mode.Type() == fs.ModeSymlink})
		return nil
	}
	return fmt.Errorf("the entry %.200q is a device, a pipe or a socket", name)
}

func (u *unpacker) readTar(archive []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return damaged(err)
	}
	// The limit is for headers, which can be as large as files.
	entries := tar.NewReader(io.LimitReader(unzipped, 2*limits.MaxArchiveSize))
	for {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		switch h.Typeflag {
		case tar.TypeXGlobalHeader: // git archive writes its commit there
		case tar.TypeSymlink:
			err = u.add(h.Name, fs.ModeSymlink, int64(len(h.Linkname)), strings.NewReader(h.Linkname))
		case tar.TypeLink: // its target is relative to the archive's top
			target := h.Linkname
			if !strings.HasPrefix(target, "/") {
				target = strings.Repeat("../", strings.Count(strings.TrimPrefix(h.Name, "./"), "/")) + target
			}
			err = u.add(h.Name, fs.ModeSymlink, int64(len(target)), strings.NewReader(target))
		default:
			err = u.add(h.Name, h.FileInfo().Mode(), h.Size, entries)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) readZip(archive []byte) error {
	entries, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return damaged(err)
	}
	for _, e := range entries.File {
		content, err := e.Open()
		if err != nil {
			return damaged(err)
		}
		// Some of Windows' tools write backslashes.
		err = u.add(strings.ReplaceAll(e.Name, `\`, "/"), e.Mode(), e.FileInfo().Size(), content)
		if content.Close(); err != nil {
			return err
		}
	}
	return nil
}
