package limits

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ReadAll reads input to its end, and fails if it holds more than limit bytes.
func ReadAll(input io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(input, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int) error {
	if limit%(1<<20) == 0 {
		return fmt.Errorf("it is larger than %d MiB, which is the limit", limit>>20)
	}
	return fmt.Errorf("it is larger than %d KiB, which is the limit", limit>>10)
}

// Opener is [os.OpenFile], or the same method of an [os.Root].
type Opener func(name string, flag int, perm fs.FileMode) (*os.File, error)

// OpenRegular opens a regular file. It does not wait on a named pipe.
func OpenRegular(open Opener, name string) (*os.File, error) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
	}
	return file, nil
}

// ReadFile reads a regular file of at most limit bytes. Its errors name the file.
func ReadFile(open Opener, name string, limit int) ([]byte, error) {
	file, err := OpenRegular(open, name)
	if err != nil {
		return nil, err
	}
	return readAndClose(file, limit)
}

// ReadArgument is [ReadFile] for a file that the user named, which may be a pipe or a device.
func ReadArgument(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return readAndClose(file, limit)
}

func readAndClose(file *os.File, limit int) ([]byte, error) {
	defer file.Close()
	var data []byte
	info, err := file.Stat()
	if err == nil && info.Size() > int64(limit) {
		err = tooLarge(limit)
	} else if err == nil {
		data, err = ReadAll(file, limit)
	}
	if err != nil && !errors.As(err, new(*fs.PathError)) {
		err = &fs.PathError{Op: "read", Path: file.Name(), Err: err}
	}
	return data, err
}
