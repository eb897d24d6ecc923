// Package worker runs a job in a second process of this program, which ends
// when the job takes too much time or memory. A goroutine cannot be stopped, and
// some parsers take exponential time or memory on a few hundred bytes.
//
// The parent calls [Get]. An init function calls [Serve], so that any program
// which links the job can be its own worker.
package worker

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"time"
)

const (
	// name is a worker's only argument.
	name = "clawguard-verify-worker"
	// crashed is the exit status of a Go program after a panic or a full stack.
	crashed = 2
)

var (
	// busy holds a token for each worker in use, and idle the workers that wait for a job.
	busy = make(chan struct{}, runtime.GOMAXPROCS(0))
	idle = make(chan *Worker, cap(busy))
)

// Worker is the parent's end of one process.
type Worker struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	stdin    io.Closer
	stderr   bytes.Buffer
	memory   int64 // what it held at its last reply
	ended    bool
}

// Get returns an idle worker, or starts one. The caller must release it.
func Get() (*Worker, error) {
	busy <- struct{}{}
	select {
	case w := <-idle:
		return w, nil
	default:
	}
	w, err := start()
	if err != nil {
		<-busy
		return nil, fmt.Errorf("the process that reads the files cannot be started: %w", err)
	}
	return w, nil
}

func start() (*Worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// It reads strangers' files, so it gets none of the keys in the environment.
	// One processor does the job, and the other watches it.
	cmd := &exec.Cmd{Path: program, Args: []string{name}, Env: []string{"GOMAXPROCS=2"}}
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w := &Worker{cmd: cmd, stdin: requests, requests: gob.NewEncoder(requests), replies: gob.NewDecoder(replies)}
	cmd.Stderr = &w.stderr
	return w, cmd.Start()
}

// StopError says that a job passed a limit, or crashed.
type StopError struct {
	// File is what the job was working on. It is empty if no one file is the cause.
	File    string
	problem string
}

func (e *StopError) Error() string { return "the analysis " + e.problem }

// Ask sends the requests of a job that holds so many bytes of input, and reads the
// one reply to them. After an error, which may be a [*StopError], the worker has ended.
func (w *Worker) Ask(inputSize int64, reply any, requests ...any) error {
	stopWatching := w.watchMemory(memoryLimit(inputSize) + headroom)
	last, err := w.exchange(reply, requests)
	killed := stopWatching()
	if err == nil && last.Done && !killed {
		w.memory = last.Memory
		return nil
	}
	exit := w.end()
	switch {
	case last.Problem != "":
		return &StopError{last.File, last.Problem}
	case killed:
		return &StopError{last.File, tooMuchMemory}
	case w.cmd.ProcessState.ExitCode() == crashed:
		cause, _, _ := strings.Cut(w.stderr.String(), "\n")
		return &StopError{last.File, fmt.Sprintf("fails with %.200q", cause)}
	}
	return fmt.Errorf("the process that reads the files ended early: %w; run the command again", cmp.Or(exit, err))
}

func (w *Worker) end() error {
	w.ended = true
	_ = w.stdin.Close() // which ends it, if nothing else has
	return w.cmd.Wait()
}

// exchange returns the last status that the worker sent.
func (w *Worker) exchange(reply any, requests []any) (last status, err error) {
	for _, request := range requests {
		if err := w.requests.Encode(request); err != nil {
			return last, err
		}
	}
	for last.Problem == "" && !last.Done {
		var next status
		if err := w.replies.Decode(&next); err != nil {
			return last, err
		}
		last = next
	}
	if last.Done {
		err = w.replies.Decode(reply)
	}
	return last, err
}

// watchMemory kills the worker if it holds more than limit bytes, where the system
// has a /proc that tells. The worker's own meter cannot run during one huge copy.
func (w *Worker) watchMemory(limit int64) (stop func() (killed bool)) {
	stopped, killed := make(chan struct{}), make(chan bool, 1)
	go func() {
		defer close(killed)
		for samples := time.Tick(sampleEvery); ; {
			select {
			case <-stopped:
				return
			case <-samples:
			}
			if residentSize(w.cmd.Process.Pid) > limit {
				killed <- w.cmd.Process.Kill() == nil
				return
			}
		}
	}()
	return func() bool {
		close(stopped)
		return <-killed
	}
}

// residentSize returns the bytes that a process holds, or zero if that is not known.
func residentSize(pid int) int64 {
	var total, resident int64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(text), &total, &resident)
	return resident * int64(os.Getpagesize())
}

// Release keeps the worker for a later job, unless it has grown large. It ends when this process does.
func (w *Worker) Release() {
	switch {
	case w.ended:
	case w.memory > maxIdleMemory:
		_ = w.end() // its work is done
	default:
		idle <- w
	}
	<-busy
}

// Serve returns at once, unless this process is a worker. Then it passes each
// request to handle until the parent has gone, and exits. Handle returns the
// reply, or nil to wait for more requests.
func Serve[Request any](handle func(*Request, *Meter) any) {
	if len(os.Args) != 1 || os.Args[0] != name {
		return
	}
	signal.Ignore(os.Interrupt) // Ctrl-C reaches both processes, and the parent answers it
	meter := &Meter{replies: gob.NewEncoder(os.Stdout)}
	requests := make(chan *Request)
	go func() {
		for request := range requests {
			if reply := handle(request, meter); reply != nil {
				meter.reply(reply)
			}
		}
	}()
	// This goes on reading during a job, and so sees at once that the parent has gone.
	for input := gob.NewDecoder(os.Stdin); ; {
		request := new(Request)
		if input.Decode(request) != nil {
			os.Exit(0)
		}
		requests <- request
	}
}
