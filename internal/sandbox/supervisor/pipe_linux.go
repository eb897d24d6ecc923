package supervisor

import (
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pipeInterval is how often waiting calls are looked at. One that the command's own open can end does not wait for it.
	pipeInterval = 10 * time.Millisecond
	// errRestart is the kernel's ERESTARTSYS: a signal's handler runs, and says whether the call is made again.
	errRestart = unix.Errno(512)
)

// pipes are the command's named pipes. Opening one waits for its other end, and the
// supervisor must not wait, so it opens them without blocking and keeps the calls here.
type pipes struct {
	// made holds the identity of each that the command has made.
	made sync.Map

	mu      sync.Mutex
	waiting []*pipeCall
}

// pipeCall is a call that opens a named pipe.
type pipeCall struct {
	id     uint64
	thread uint32
	flags  int
	// pipe stands for the pipe, and file is the end that is open, or -1.
	pipe, file int
}

// identity tells a file from any other.
func identity(stat *unix.Stat_t) [2]uint64 {
	return [2]uint64{uint64(stat.Dev), stat.Ino} //nolint:unconvert // not on every architecture
}

func (c *call) openPipe(f *found, flags int) error {
	pipe, err := unix.FcntlInt(uintptr(f.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	s := c.Supervisor
	s.pipes.mu.Lock()
	defer s.pipes.mu.Unlock()
	wasIdle := len(s.pipes.waiting) == 0
	s.pipes.waiting = append(s.pipes.waiting, &pipeCall{c.id, c.thread, flags, pipe, -1})
	// Older calls come first, so the end of one that was killed is closed before the new one can meet it.
	s.answerPipes()
	s.answerPipes() // for an older call, whose other end has just been opened
	if wasIdle && len(s.pipes.waiting) > 0 {
		go s.watchPipes()
	}
	return errAnswered
}

func (s *Supervisor) watchPipes() {
	for busy := true; busy; {
		time.Sleep(pipeInterval)
		s.pipes.mu.Lock()
		s.answerPipes()
		busy = len(s.pipes.waiting) > 0
		s.pipes.mu.Unlock()
	}
}

// answerPipes answers the calls that need wait no longer.
func (s *Supervisor) answerPipes() {
	s.pipes.waiting = slices.DeleteFunc(s.pipes.waiting, func(p *pipeCall) bool {
		ready, err := s.tryPipe(p)
		switch {
		case ready:
			_ = unix.SetNonblock(p.file, p.flags&unix.O_NONBLOCK != 0) // it fails only on a bad descriptor
			s.handOver(p.id, p.file, p.flags)
		case err != nil:
			unix.Close(p.file)
			s.answer(p.id, 0, err)
		default:
			return false
		}
		unix.Close(p.pipe)
		return true
	})
}

// tryPipe reports whether a call has its file, or else why it must fail, if it must.
func (s *Supervisor) tryPipe(p *pipeCall) (ready bool, err error) {
	if !s.waits(p.id) {
		return false, unix.ESRCH
	}
	blocks := p.flags&unix.O_NONBLOCK == 0
	if p.file < 0 {
		p.file, err = s.reopen(p.pipe, p.flags|unix.O_NONBLOCK)
		if awaitsReader := blocks && errors.Is(err, unix.ENXIO); err != nil && !awaitsReader {
			return false, err
		}
	}
	if p.file >= 0 && (!blocks || p.flags&unix.O_ACCMODE != unix.O_RDONLY || hadWriter(p.file)) {
		return true, nil
	}
	if isSignalled(p.thread) {
		return false, errRestart
	}
	return false, nil
}

// hadWriter reports whether a pipe has been opened for writing since its reader was.
func hadWriter(reader int) bool {
	var scratch [2]int
	if unix.Pipe2(scratch[:], unix.O_CLOEXEC) != nil {
		return false
	}
	defer unix.Close(scratch[0])
	defer unix.Close(scratch[1])
	// This takes nothing out. It gives 0 only if there is no data and no writer.
	if n, err := unix.Tee(reader, scratch[1], 1, unix.SPLICE_F_NONBLOCK); n > 0 || errors.Is(err, unix.EAGAIN) {
		return true
	}
	events, _ := unix.Poll([]unix.PollFd{{Fd: int32(reader)}}, 0) // a writer that has gone leaves POLLHUP
	return events > 0
}

// isSignalled reports whether a signal waits for a thread. With several threads, one for the process may go to another.
func isSignalled(thread uint32) bool {
	state := statusOf(thread)
	pending, _ := state.number("SigPnd", 16) // a thread that has gone has none
	blocked, _ := state.number("SigBlk", 16)
	if threads, _ := state.number("Threads", 10); threads == 1 {
		shared, _ := state.number("ShdPnd", 16)
		pending |= shared
	}
	return pending&^blocked != 0
}
