package host

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/policy"
)

const (
	// Deadline is when the hook gives up and denies. A host's own timeout, after
	// which most let the call run, must be longer.
	Deadline = 10 * time.Second
	// maxMessage is the size of the largest event. One may hold a tool's whole result.
	maxMessage = 64 << 20

	usage = "usage: clawguard-hook claude-code|codex|gemini|openclaw [--home DIR] [--user-home DIR] [--also USUAL=PATH ...]"
)

// Main answers the event on stdin, and returns the exit status. Every failure,
// a panic and the deadline included, denies whatever could loosen the guard.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return answerWithin(Deadline, args, stdin, stdout, stderr)
}

func answerWithin(deadline time.Duration, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var h *Host
	if len(args) > 0 {
		h = Find(args[0])
	}
	if h == nil {
		return replyCLI("", nil, failure(errors.New(usage)), stdout, stderr)
	}
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	answers := make(chan Answer, 1)
	var event atomic.Pointer[Event] // once it is read
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answers <- h.failed(event.Load(), fmt.Errorf("the hook panicked: %v", cause))
			}
		}()
		growStack()
		answers <- h.answer(ctx, args[1:], stdin, &event)
	}()
	var answer Answer
	select {
	case answer = <-answers:
	case <-ctx.Done():
		answer = h.failed(event.Load(), fmt.Errorf("no decision was reached within %s", deadline))
	}
	answer.Message = strings.ToValidUTF8(answer.Message, "\uFFFD")
	if h.Name == OpenClaw {
		return replyPlugin(answer, stdout)
	}
	return replyCLI(h.Name, event.Load(), answer, stdout, stderr)
}

// growStack makes the stack as large as a decision needs while it is nearly empty.
// Doubling it step by step, deep in the parsers, copies it each time.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

func failure(err error) Answer {
	return Answer{Message: fmt.Sprintf("ClawGuard: %s: %s", policy.FetchError, err)}
}

func (h *Host) answer(ctx context.Context, args []string, stdin io.Reader, seen *atomic.Pointer[Event]) Answer {
	var opts config.Options
	var userHome string
	var aliases []policy.Alias
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&opts.Home, "home", "", "")
	flags.StringVar(&userHome, "user-home", "", "")
	flags.Func("also", "", func(value string) error {
		usual, path, _ := strings.Cut(value, "=")
		if aliases = append(aliases, policy.Alias{Usual: usual, Path: path}); usual == "" || path == "" {
			return errors.New(usage)
		}
		return nil
	})
	if flags.Parse(args) != nil || flags.NArg() > 0 {
		return failure(errors.New(usage))
	}
	if opts.Home != "" {
		opts.Getenv = func(string) string { return "" } // a project can alter a hook's environment
	}

	data, err := io.ReadAll(io.LimitReader(stdin, maxMessage+1))
	if len(data) > maxMessage {
		err = fmt.Errorf("the host's message is larger than %d MiB", maxMessage>>20)
	}
	if err != nil {
		return failure(err)
	}
	read := h.readCLI
	if h.Name == OpenClaw {
		read = readPlugin
	}
	event, err := read(data)
	if err != nil {
		return failure(err)
	} else if event.Kind == Other {
		return noObjection
	}
	seen.Store(&event)
	settings, err := config.Load(opts)
	if err != nil {
		return h.failed(&event, err)
	}
	guard := &Guard{Host: h, Settings: settings, UserHome: userHome, Aliases: aliases,
		Refresh: func() { startRefresh(settings.Home, opts.Home != "") }}
	return guard.Handle(ctx, event)
}
