// Package hook is the program that an agent host starts for each event.
//
// [Main] has the host's package translate the message, and the engine answer it from files
// in the home folder: the policy, the snapshots and the session. It never uses the network,
// and leaves that to `clawguard session refresh`.
//
// In most hosts a denial is the exit status 2, with the reason on standard error, and no objection is 0.
// The hook never answers "allow", which would skip the host's own permission prompt.
package hook

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// Deadline is when the hook gives up and denies. A host's own timeout, after
	// which most let the call run, must be longer.
	Deadline = 10 * time.Second
	// maxMessage is the size of the largest event. One may hold a tool's whole result.
	maxMessage = 64 << 20

	synopsis = "usage: clawguard-hook HOST [--home DIR] [--user-home DIR] [--managed] [--also USUAL=PATH ...]"
)

// Main answers the event on stdin, and returns the exit status. Every failure,
// a panic and the deadline included, denies whatever could loosen the guard.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return answerWithin(Deadline, args, stdin, stdout, stderr)
}

func answerWithin(deadline time.Duration, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var h *hosts.Host
	if len(args) > 0 {
		h = all.Find(args[0])
	}
	if h == nil {
		return hosts.Dialect{}.Reply(nil, hosts.Failure(errors.New(synopsis)), stdout, stderr)
	}
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	answers := make(chan hosts.Answer, 1)
	var read received
	read.sender.Store(h)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answers <- failed(read.sender.Load(), read.event.Load(), fmt.Errorf("the hook panicked: %v; that is a bug in ClawGuard, so please report it", cause))
			}
		}()
		answers <- answerMessage(ctx, args, stdin, &read)
	}()
	var answer hosts.Answer
	select {
	case answer = <-answers:
	case <-ctx.Done():
		answer = failed(read.sender.Load(), read.event.Load(), fmt.Errorf("no decision was reached within %s; try again, and run `clawguard doctor` if it keeps happening", deadline))
	}
	answer.Message = strings.ToValidUTF8(answer.Message, "\uFFFD")
	return read.sender.Load().Reply(read.event.Load(), answer, stdout, stderr)
}

// received is what is known so far of the message. Until it is read, its sender is the host that the hook was set up for.
type received struct {
	sender atomic.Pointer[hosts.Host]
	event  atomic.Pointer[hosts.Event]
}

func answerMessage(ctx context.Context, args []string, stdin io.Reader, read *received) hosts.Answer {
	var opts config.Options
	var userHome string
	var aliases []policy.Alias
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&opts.Home, "home", "", "")
	flags.StringVar(&userHome, "user-home", "", "")
	managed := flags.Bool("managed", false, "")
	flags.Func("also", "", func(value string) error {
		usual, path, _ := strings.Cut(value, "=")
		if aliases = append(aliases, policy.Alias{Usual: usual, Path: path}); usual == "" || path == "" {
			return errors.New(synopsis)
		}
		return nil
	})
	if flags.Parse(args[1:]) != nil || flags.NArg() > 0 {
		return hosts.Failure(errors.New(synopsis))
	}
	if *managed {
		var err error
		if userHome, err = accountHome(ctx); err != nil {
			return hosts.Failure(err)
		}
		opts.Home = filepath.Join(userHome, ".clawguard")
	}
	if opts.Home != "" {
		opts.Getenv = func(string) string { return "" } // a project can alter a hook's environment
	}

	data, err := limits.ReadAll(stdin, maxMessage)
	if err != nil {
		return hosts.Failure(fmt.Errorf("the host's message: %w", err))
	}
	h, event, err := all.Read(read.sender.Load(), data)
	read.sender.Store(h)
	if err != nil {
		return hosts.Failure(err)
	} else if event.Kind == hosts.Other {
		return noObjection
	}
	read.event.Store(&event)
	settings, err := config.Load(opts)
	if err != nil {
		return failed(h, &event, err)
	}
	refresher := refresher{settings: settings, start: func() { startRefresh(settings.Home, opts.Home != "") }}
	return (&handler{host: h, settings: settings, userHome: userHome, moved: aliases, refresher: refresher, args: args}).handle(ctx, &event)
}
