package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

var (
	// ErrNewerFormat means that a later release wrote the file.
	ErrNewerFormat = errors.New("written by a newer ClawGuard; upgrade this one")
	// ErrDamaged means that no release wrote the file as it is.
	ErrDamaged = errors.New("damaged")
)

// Fault is a stored file that cannot be used, with the way to recover.
type Fault struct {
	Err    error
	Remedy string
}

func (f *Fault) Error() string { return f.Err.Error() + "; " + f.Remedy }

// Unwrap returns what is wrong with the file.
func (f *Fault) Unwrap() error { return f.Err }

// Damaged returns an [ErrDamaged] that says how the file is.
func Damaged(path string, how any) error { return fmt.Errorf("%s is %w (%v)", path, ErrDamaged, how) }

// IfDamaged adds the way to recover to an [ErrDamaged]. Any other error is returned as it is.
func IfDamaged(err error, remedy string) error {
	if errors.Is(err, ErrDamaged) {
		return &Fault{err, remedy}
	}
	return err
}

// Explain adds the way to recover, once, to an error of a full disk or a forbidden file.
func Explain(err error) error {
	switch _, explained := errors.AsType[*Fault](err); {
	case explained:
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return &Fault{err, "free some space on that disk, and try again"}
	case Forbidden(err):
		return &Fault{err, "let this user read and write there (chown, chmod or mount), and try again"}
	}
	return err
}

// Forbidden reports whether err comes from a file's mode, or from a read-only disk.
func Forbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
