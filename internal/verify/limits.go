package verify

import (
	"bytes"
	"fmt"

	"github.com/clawguard/clawguard/internal/policy/shell"
	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/internal/worker"
)

// These limits are counted, and so are the same on any machine. The worker's
// limits of time and memory stop what they miss. Each reader also limits its own steps,
// tokens and nesting: see [shell.MaxSteps], and the packages flow, js and python.
const (
	// maxFileSize is the most of a file that is looked at.
	maxFileSize = flow.MaxSize
	// maxFileActions and maxSkillActions bound the programs, paths, hosts and findings that are kept.
	maxFileActions  = 100_000
	maxSkillActions = 250_000
	// maxHidden is how many lines with hidden characters are listed for a file.
	maxHidden = 100
	// stepsPerPiece is what it costs to start on a piece of code, in the shell reader's steps.
	stepsPerPiece = 16
	// stepsPerExample is higher, as an example may have to be compiled.
	stepsPerExample = 400
)

// needed returns as much of a file as its analysis depends on.
func needed(data []byte) []byte {
	data = data[:min(len(data), maxFileSize+1)]
	if i := bytes.IndexByte(data, 0); i >= 0 && !isUTF16(data) {
		return data[:min(len(data), i+len(programMagic[0]))] // enough to tell a binary, and a program
	}
	return data
}

// budget counts the work on a skill's files.
type budget struct {
	meter   *worker.Meter
	work    map[string]*work
	actions int
	// passed has a finding for each file that was not read to its end.
	passed []Finding
}

// work is what one file has taken.
type work struct {
	// steps is shared by all the file's shell code, in however many pieces.
	steps, actions int
	stopped        bool
}

// workOn returns a file's work, and charges it with the time from now on.
func (b *budget) workOn(file string) *work {
	b.meter.Charge(file)
	if b.work[file] == nil {
		b.work[file] = &work{}
	}
	return b.work[file]
}

// spend counts work on a file, and reports whether reading it may go on.
func (b *budget) spend(at place, steps, actions int) bool {
	w := b.workOn(at.file)
	w.steps += steps
	switch {
	case w.stopped:
	case w.steps > shell.MaxSteps:
		b.stop(at, "it takes more than %d steps to follow; split or simplify it", shell.MaxSteps)
	case w.actions+actions > maxFileActions:
		b.stop(at, "it names more than %d programs, paths and hosts; split it", maxFileActions)
	case b.actions+actions > maxSkillActions:
		b.stop(at, "the skill names more than %d programs, paths and hosts; split the skill", maxSkillActions)
	default:
		w.actions += actions
		b.actions += actions
	}
	return !w.stopped
}

// fits reports whether a file is small enough for its code to be read.
func (b *budget) fits(file string, data []byte) bool {
	if len(data) > maxFileSize {
		b.stop(place{file: file}, "it is larger than %d MiB; split it", maxFileSize>>20)
	}
	return len(data) <= maxFileSize
}

func (b *budget) stop(at place, reason string, limit int) {
	b.workOn(at.file).stopped = true
	b.passed = append(b.passed, at.finding(KindUnreadable, at.file, "the file cannot be read to its end: "+fmt.Sprintf(reason, limit)))
}
