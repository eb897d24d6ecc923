package host

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const (
	sessionFormat = 1
	// lockSuffix names a session's lock. On Windows a locked file could not be read.
	lockSuffix = ".lock"
	// idleSuffix names a session that [Sessions.Clean] has put aside.
	idleSuffix = ".idle"
	// pageSize is the most that one write is sure to leave whole, or not at all.
	pageSize = 4096
	// SessionLife is how long a session that is not used is listed.
	SessionLife = 30 * 24 * time.Hour
)

// Session is one conversation, subagents included. It is kept in
// sessions/KEY.json in the home folder, where KEY is a digest of host and id.
// The file is its JSON, closed by [durable.AppendCheck], and perhaps spaces.
type Session struct {
	Format    int    `json:"format"`
	Host      string `json:"host"`
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Turn counts the owner's messages, and Source is the last sender.
	Turn   int      `json:"turn"`
	Source string   `json:"source,omitempty"`
	Skills []Active `json:"skills"`
	// Spent counts each skill's calls, by folder. Releasing a skill does not refill it.
	Spent map[string]int `json:"spent,omitempty"`
	// Granted is what the owner has approved, and Asked what each open question would add.
	Granted Grant   `json:"granted,omitzero"`
	Asked   []Asked `json:"asked,omitempty"`
	// Scheduled holds the digests of messages that the model has had the host send.
	Scheduled []string `json:"scheduled,omitempty"`
	// Check is set only while the file is read, which need not have one.
	Check string `json:"check,omitempty"`
	// Used is the time of the last event. It is not stored, but is the file's.
	Used time.Time `json:"-"`
}

// Active is a skill that the host has loaded.
type Active struct {
	ID  string `json:"id"`
	Dir string `json:"dir"`
	// Turn is the one in which it was last loaded.
	Turn int `json:"turn"`
	// Name and Hash are the pin of an installed skill, and Stamp is the state of
	// its files when they last matched.
	Name  string       `json:"name,omitempty"`
	Hash  storage.Hash `json:"manifestHash,omitzero"`
	Stamp storage.Hash `json:"stamp,omitzero"`
	// Declaration is an unpublished skill's own, as it was when it was loaded.
	Declaration *manifest.Declaration `json:"declaration,omitzero"`
	// Advisory marks one that is only a list of pre-approvals, and Linked one
	// that is under development.
	Advisory bool `json:"advisory,omitzero"`
	Linked   bool `json:"linked,omitzero"`
	// Fault says why its declaration could not be read. Its calls are then denied.
	Fault string `json:"fault,omitempty"`
}

// Declared reports whether the skill limits anything.
func (a *Active) Declared() bool { return a.Name != "" || a.Declaration != nil || a.Fault != "" }

// Standing says in one word what the skill is held to.
func (a *Active) Standing() string {
	switch {
	case a.Fault != "":
		return "unreadable"
	case a.Name != "":
		return "pinned"
	case a.Linked:
		return "linked"
	case a.Advisory:
		return "advisory"
	case a.Declared():
		return "unpublished"
	}
	return "undeclared"
}

// Grant is what an approval changes.
type Grant struct {
	// Exceptions lift protections, and Calls are what an advisory skill may do after all.
	Exceptions []string `json:"exceptions,omitempty"`
	Calls      []string `json:"calls,omitempty"`
	// Release lists folders of skills, Activate skills to load, and Charge the
	// folders of those whose limits the call counts against.
	Release  []string `json:"release,omitempty"`
	Activate []Active `json:"activate,omitempty"`
	Charge   []string `json:"charge,omitempty"`
}

// Asked is a question that has no answer yet.
type Asked struct {
	Key   string `json:"key"`
	Grant Grant  `json:"grant"`
}

func (g *Grant) add(more Grant) {
	g.Exceptions, g.Calls = appendNew(g.Exceptions, more.Exceptions...), appendNew(g.Calls, more.Calls...)
	g.Release, g.Charge = appendNew(g.Release, more.Release...), appendNew(g.Charge, more.Charge...)
	g.Activate = append(g.Activate, more.Activate...)
}

func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (s *Session) apply(grant Grant) {
	s.Granted.add(Grant{Exceptions: grant.Exceptions, Calls: grant.Calls})
	s.Skills = slices.DeleteFunc(s.Skills, func(a Active) bool { return slices.Contains(grant.Release, a.Dir) })
	for _, next := range grant.Activate {
		s.Skills = append(slices.DeleteFunc(s.Skills, func(a Active) bool { return a.Dir == next.Dir }), next)
	}
	for _, dir := range grant.Charge {
		if s.Spent == nil {
			s.Spent = map[string]int{}
		}
		s.Spent[dir]++
	}
}

// Release ends the skill with that id, or all of them for "", and returns their ids.
func (s *Session) Release(id string) (released []string) {
	s.Skills = slices.DeleteFunc(s.Skills, func(a Active) bool {
		if id == "" || strings.EqualFold(a.ID, id) {
			released = append(released, a.ID)
			return true
		}
		return false
	})
	return released
}

// Sessions are the sessions of one home.
type Sessions struct{ Home config.Home }

func (ss Sessions) path(host, id string) string {
	sum := sha256.Sum256([]byte(host + "\x00" + id))
	return ss.Home.Path("sessions", hex.EncodeToString(sum[:16])+".json")
}

// Update passes a session, new if need be, to change, and stores the result. No
// other process uses the session meanwhile.
func (ss Sessions) Update(ctx context.Context, host, id string, change func(*Session)) error {
	path := ss.path(host, id)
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
func (ss Sessions) List() (sessions []*Session, err error) {
	files, _ := fs.Glob(os.DirFS(ss.Home.Path("sessions")), "*.json") // the pattern is sound
	for _, file := range files {
		session, text, failed := readSession(ss.Home.Path("sessions", file))
		if err = errors.Join(err, failed); text != nil {
			sessions = append(sessions, session)
		}
	}
	slices.SortFunc(sessions, func(a, b *Session) int { return b.Used.Compare(a.Used) })
	return sessions, err
}

// Clean deletes old tickets, and the sessions that have not been used for
// [SessionLife]. One that limits anything is only put aside, to be taken up if its
// chat is resumed: neither a pause nor a wrong clock may release a skill.
func (ss Sessions) Clean() (err error) {
	for folder, life := range map[string]time.Duration{"sessions": SessionLife, ticketFolder: ticketLife} {
		files, _ := os.ReadDir(ss.Home.Path(folder)) // there may be none
		for _, file := range files {
			if info, gone := file.Info(); gone == nil && filepath.Ext(file.Name()) == ".json" && time.Since(info.ModTime()) > life {
				path := ss.Home.Path(folder, file.Name())
				if folder != ticketFolder && limits(path) {
					err = errors.Join(err, os.Rename(path, path+idleSuffix))
				} else {
					err = errors.Join(err, os.Remove(path))
				}
				err = errors.Join(err, os.RemoveAll(path+lockSuffix))
			}
		}
	}
	return err
}

// limits reports whether forgetting the session in that file could loosen anything.
func limits(path string) bool {
	s, _, err := readSession(path)
	return err != nil || len(s.Spent) > 0 || slices.ContainsFunc(s.Skills, func(a Active) bool { return a.Declared() })
}
