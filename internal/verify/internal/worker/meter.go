package worker

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// The limits of a job. Time is processor time, so a busy machine is no closer to them.
const (
	maxFileTime = 3 * time.Second
	maxJobTime  = time.Minute
	// maxMemory includes the job's input, but minMemory is always left beside that.
	maxMemory, minMemory = 320 << 20, 160 << 20
	// headroom is how far below the limit the garbage collector aims to stay.
	headroom = 40 << 20
	// maxIdleMemory is the most that a worker may hold and be kept for another job.
	maxIdleMemory = 128 << 20

	sampleEvery = 10 * time.Millisecond
)

var tooMuchMemory = fmt.Sprintf("takes more than %d MiB of memory", maxMemory>>20)

func memoryLimit(inputSize int64) int64 { return max(maxMemory, inputSize+minMemory) }

func tooLong(limit time.Duration) string {
	return fmt.Sprintf("takes more than %.0f s of processor time", limit.Seconds())
}

// status is what a worker sends during a job.
type status struct {
	// File is what it works on, and Problem the limit that it has passed.
	File, Problem string
	// Done says that the reply comes next, and Memory what the worker then holds.
	Done   bool
	Memory int64
}

// Meter holds a worker's job to the limits. A nil one can be charged, to no effect.
type Meter struct {
	mu      sync.Mutex
	replies *gob.Encoder
	// timer takes the next sample. It is nil unless a request is being worked on.
	timer *time.Timer

	file string
	// sampled is the process's time at the last sample. Each sample charges the
	// time since then to the current file, and to the job.
	sampled, jobTime time.Duration
	fileTime         map[string]time.Duration
	memoryLimit      int64
}

// NewJob forgets what earlier jobs took. The new one holds so many bytes of input.
func (m *Meter) NewJob(inputSize int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.jobTime, m.fileTime, m.memoryLimit = 0, map[string]time.Duration{}, memoryLimit(inputSize)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(m.memoryLimit - headroom)
}

// Start measures the job until its next reply.
func (m *Meter) Start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.file, m.sampled, m.timer = "", processorTime(), time.AfterFunc(sampleEvery, m.sample)
}

// Charge names the file that the job works on from now.
func (m *Meter) Charge(file string) {
	if m == nil || m.file == file { // only the job changes m.file, so it needs no lock to read it
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.file = file
	m.send(status{File: file})
}

func (m *Meter) sample() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer == nil {
		return
	}
	now := processorTime()
	m.fileTime[m.file] += now - m.sampled
	m.jobTime += now - m.sampled
	m.sampled = now
	switch {
	case memoryInUse() > m.memoryLimit:
		m.exit(m.file, tooMuchMemory)
	case m.fileTime[m.file] > maxFileTime:
		m.exit(m.file, tooLong(maxFileTime))
	case m.jobTime > maxJobTime:
		m.exit("", tooLong(maxJobTime))
	}
	m.timer.Reset(sampleEvery)
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// exit tells the parent of a limit, and ends the worker.
func (m *Meter) exit(file, problem string) {
	m.send(status{File: file, Problem: problem})
	os.Exit(0)
}

func (m *Meter) send(message any) {
	if m.replies.Encode(message) != nil {
		os.Exit(1) // the parent has gone
	}
}

func (m *Meter) reply(reply any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timer.Stop()
	m.timer = nil
	m.send(status{Done: true, Memory: memoryInUse()})
	m.send(reply)
}
