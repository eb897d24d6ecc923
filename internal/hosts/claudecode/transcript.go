package claudecode

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

// maxTail is how much of a transcript's end is read.
const maxTail = 1 << 20

// entry is a line of a transcript.
type entry struct {
	Type string    `json:"type"`
	Time time.Time `json:"timestamp"`
	// IsMeta marks text that Claude Code has put into the conversation itself.
	IsMeta  bool `json:"isMeta"`
	Message struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`
}

// lastEntries yields those near a transcript's end that hold some text, the last first.
func lastEntries(transcript, text string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		info, err := os.Stat(transcript)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := os.Open(transcript)
		if err != nil {
			return
		}
		defer file.Close()
		tail := make([]byte, min(info.Size(), maxTail))
		n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // a line that is cut short is passed over
		for _, line := range slices.Backward(bytes.Split(tail[:n], []byte("\n"))) {
			var e entry
			if bytes.Contains(line, []byte(text)) && hosts.Decode(line, &e) == nil && !yield(e) {
				return
			}
		}
	}
}

// loadedFrom is [hosts.Host.LoadedFrom]. Claude Code starts a skill's text with its folder.
func loadedFrom(transcript, name string) string {
	const heading = "Base directory for this skill: "
	for e := range lastEntries(transcript, heading) {
		for _, part := range e.Message.Content {
			line, _, _ := strings.Cut(part.Text, "\n")
			dir, ok := strings.CutPrefix(line, heading)
			if ok && e.IsMeta && filepath.IsAbs(dir) && filepath.Base(dir) == name[strings.LastIndexByte(name, ':')+1:] {
				return dir
			}
		}
	}
	return ""
}

// lastAnswered returns the session beside a fork's transcript in which the model last answered
// that many seconds ago or, if Claude Code does not say, most lately. No event names a fork's parent.
func lastAnswered(fork string, seconds *float64) (session []string) {
	then, nearest := time.Now(), 365*24*time.Hour
	if seconds != nil {
		then, nearest = then.Add(-time.Duration(*seconds*float64(time.Second))), time.Minute
	}
	files, _ := os.ReadDir(filepath.Dir(fork)) // there may be none yet
	for _, file := range files {
		id, isTranscript := strings.CutSuffix(file.Name(), ".jsonl")
		if info, err := file.Info(); err != nil || !isTranscript || file.Name() == filepath.Base(fork) || then.Sub(info.ModTime()) > nearest {
			continue
		}
		for e := range lastEntries(filepath.Join(filepath.Dir(fork), file.Name()), `"assistant"`) {
			if e.Type != "assistant" {
				continue
			}
			// An earlier fork that has not been used holds the same answers.
			if gap := e.Time.Sub(then).Abs(); gap < nearest {
				session, nearest = []string{id}, gap
			} else if gap == nearest {
				session = append(session, id)
			}
			break
		}
	}
	return session
}
