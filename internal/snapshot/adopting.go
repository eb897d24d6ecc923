package snapshot

import (
	"os"
	"time"
)

// Any change to the embedded chain makes every answer from it old, and a call then waits for a new one.
// Nobody should wait for a job that only adds skills. So while one runs, locks/adopting
// holds the state of the chain before it, and the answers from then still stand.

// AdoptingLimit is the longest that they do.
const AdoptingLimit = 30 * time.Second

func (s *Store) adoptingPath() string { return s.home.Path("locks", "adopting") }

// WhileAdopting runs a job that adopts skills, and then confirms the others again. Only one may run at a time.
func (s *Store) WhileAdopting(job func() error) error {
	if err := os.WriteFile(s.adoptingPath(), []byte(s.chainState()), 0o600); err != nil {
		return err
	}
	defer os.Remove(s.adoptingPath())
	return job()
}

func (s *Store) isAdoptingSince(chain string) bool {
	info, err := os.Stat(s.adoptingPath())
	if err != nil || time.Since(info.ModTime()).Abs() > AdoptingLimit {
		return false
	}
	before, _ := os.ReadFile(s.adoptingPath()) // the job may have just ended
	return string(before) == chain
}
