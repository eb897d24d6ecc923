package session

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

const (
	sessionFormat = 1
	// lockSuffix names a session's lock. On Windows a locked file could not be read.
	lockSuffix = ".lock"
	// idleSuffix names a session that [Files.Clean] has put aside.
	idleSuffix = ".idle"
	// pageSize is the most that one write is sure to leave whole, or not at all.
	pageSize = 4096
	// Life is how long a session that is not used is listed.
	Life = 30 * 24 * time.Hour
)

// Files keeps the sessions of hosts, whose hook is a new process for each event.
type Files struct{ Home config.Home }

// Path returns the file of a session.
func (f Files) Path(host, id string) string {
	sum := sha256.Sum256([]byte(host + "\x00" + id))
	return f.Home.Path("sessions", hex.EncodeToString(sum[:16])+".json")
}

// Update passes a session, new if need be, to change, and stores the result. No
// other process uses the session meanwhile.
func (f Files) Update(ctx context.Context, host, id string, change func(*Session)) error {
	path := f.Path(host, id)
	unlock, err := durable.Lock(ctx, path+lockSuffix)
	if err != nil {
		return err
	}
	defer unlock()
	session, before, err := readSession(path)
	if before == nil && err == nil {
		session, _, err = readSession(path + idleSuffix)
	}
	if err != nil {
		return err
	}
	session.Format, session.Host, session.ID = sessionFormat, host, id
	change(session)
	after, err := json.Marshal(session, json.Deterministic(true))
	if err != nil {
		return err
	}
	after = after[:len(after)-1]
	after = durable.AppendCheck(after, after)
	if bytes.Equal(after, bytes.TrimSpace(before)) && time.Since(session.Used).Abs() < time.Hour {
		return nil
	}
	if err := writeSession(path, before, after); err != nil {
		return durable.Explain(fmt.Errorf("writing %s: %w", path, err))
	}
	return nil
}

// Read returns a session, or an empty one.
func (f Files) Read(host, id string) (*Session, error) {
	session, text, err := readSession(f.Path(host, id))
	if text == nil && err == nil {
		session, _, err = readSession(f.Path(host, id) + idleSuffix)
	}
	return session, err
}

// writeSession leaves the old text or the new, after a kill or on a full disk. It
// does not sync: a call cannot afford that.
func writeSession(path string, before, after []byte) error {
	if before == nil || max(len(before), len(after)) > pageSize {
		if err := os.WriteFile(path+".new", after, 0o600); err != nil {
			return errors.Join(err, os.RemoveAll(path+".new"))
		}
		if err := os.Rename(path+".new", path); err != nil {
			return err
		}
		return os.RemoveAll(path + idleSuffix)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(append(after, bytes.Repeat([]byte{' '}, max(0, len(before)-len(after)))...))
	return errors.Join(err, file.Close())
}

// readSession returns no text if there is no file.
func readSession(path string) (*Session, []byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Session{}, nil, nil
	}
	var text []byte
	if err == nil {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, nil, durable.Explain(err)
	}
	session := &Session{Used: info.ModTime()}
	err = json.Unmarshal(text, session)
	switch {
	case session.Format > sessionFormat:
		return nil, nil, fmt.Errorf("%s is %w", path, durable.ErrNewerFormat)
	case err != nil || session.Format != sessionFormat || session.Check != "" && !durable.PassesCheck(bytes.TrimSpace(text)):
		return nil, nil, &durable.Fault{Err: fmt.Errorf("%s is %w", path, durable.ErrDamaged), Remedy: "start a new session, or delete it, which releases that session's skills"}
	}
	session.Check = ""
	return session, text, nil
}

// List returns the sessions, the last used first, and why any could not be read.
func (f Files) List() (sessions []*Session, err error) {
	files, _ := fs.Glob(os.DirFS(f.Home.Path("sessions")), "*.json") // the pattern is sound
	for _, file := range files {
		session, text, failed := readSession(f.Home.Path("sessions", file))
		err = errors.Join(err, failed)
		if text != nil && session.PartOf == "" {
			sessions = append(sessions, session)
		}
	}
	slices.SortFunc(sessions, func(a, b *Session) int { return b.Used.Compare(a.Used) })
	return sessions, err
}

// Remove deletes a session that nothing else uses.
func (f Files) Remove(host, id string) error {
	return errors.Join(os.Remove(f.Path(host, id)), os.Remove(f.Path(host, id)+lockSuffix))
}

// Clean deletes the sessions that have not been used for [Life]. One that limits anything
// is only put aside, to be taken up if its chat is resumed: neither a pause nor a wrong
// clock may release a skill.
func (f Files) Clean() (err error) {
	for _, path := range durable.OlderThan(f.Home.Path("sessions"), ".json", Life) {
		if limits(path) {
			err = errors.Join(err, os.Rename(path, path+idleSuffix))
		} else {
			err = errors.Join(err, os.Remove(path))
		}
		err = errors.Join(err, os.RemoveAll(path+lockSuffix))
	}
	return err
}

// limits reports whether forgetting the session in that file could loosen anything.
func limits(path string) bool {
	s, _, err := readSession(path)
	return err != nil || len(s.Spent) > 0 || len(s.Skills) > 0
}
