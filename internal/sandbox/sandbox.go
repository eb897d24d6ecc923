// Package sandbox confines a command's whole process tree to what skills are granted.
//
// Call [Open] early, since the namespaces are made in the background, then
// [NewPlan], [Sandbox.Start] and [Sandbox.Wait]. Whether the command may run at
// all is for the caller to judge, as any other call.
package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
)

// Command is a program to confine.
type Command struct {
	// Rules are those of one or more skills, under one policy with its exceptions.
	// What the program does needs a grant from one, and a block from none.
	Rules []*policy.Rules
	// Renew, if set, returns those rules as they now stand, and the same ones if nothing
	// has changed. The command is stopped if it fails, or if they take back a file or a variable.
	Renew func(context.Context) ([]*policy.Rules, error)
	// Call is the one that was judged, if any. Conditions test its source, principal, tenant and labels.
	Call policy.Call
	Argv []string
	// Dir is the absolute folder to start in.
	Dir string
	// Env is filtered, and Set is added to it unfiltered, but for what a manifest blocks.
	Env, Set []string
	// Refused is told of each refused connection, each forbidden file that was created,
	// and a command that was stopped. It may be called from several goroutines.
	Refused func(policy.Decision)
	// Heir, if set, is a program that calls [Sweep]. It runs if this process is killed.
	Heir []string
}

// Sandbox runs one command. Its Signal and PassSignals reach that command.
type Sandbox struct {
	*stage.Stage
	plan  *Plan
	proxy *proxy

	// These are set if the command can write to the host's files.
	sweep      *sweep
	configs    []lentConfig
	clone      string
	disinherit func()
}

// Supported says why this system cannot confine a command, if it cannot.
func Supported() error { return stage.Supported() }

// Open begins a sandbox. The streams must stay open until [Sandbox.Start] returns.
func Open(stdin, stdout, stderr *os.File) (*Sandbox, error) {
	first, err := stage.Open(stdin, stdout, stderr)
	return &Sandbox{Stage: first}, err
}

// Start returns once the command is running.
func (s *Sandbox) Start(plan *Plan) error {
	file, err := s.Listener()
	if err != nil {
		return err
	}
	defer file.Close()
	listener, err := net.FileListener(file)
	if err != nil {
		return err
	}
	s.plan, s.proxy = plan, serveProxy(listener, plan.rules, s.dialInside, plan.command.Refused)
	spec := plan.Spec
	spec.Env, spec.Mounts = append(proxyVariables("http://"+listener.Addr().String()), spec.Env...), slices.Clone(spec.Mounts)
	var heir errgroup.Group
	if s.sweep = newSweep(plan); s.sweep != nil {
		if err = errors.Join(s.lendFolder(&spec), s.lendConfigs(&spec)); s.clone != "" {
			s.sweep.Mounts = spec.Mounts
		}
		heir.Go(s.bequeath) // while the stage mounts
	}
	if err == nil {
		err = s.Stage.Start(&spec)
	}
	err = errors.Join(err, heir.Wait())
	if err != nil {
		s.Close()
		return errors.Join(err, s.clearUp())
	}
	return nil
}

func (s *Sandbox) bequeath() (err error) {
	if s.plan.command.Heir == nil {
		return nil
	}
	var input bytes.Buffer
	if err = gob.NewEncoder(&input).Encode(s.sweep); err == nil {
		s.disinherit, err = s.Bequeath(s.plan.command.Heir, input.Bytes())
	}
	return err
}

func (s *Sandbox) dialInside(_ context.Context, port uint16) (net.Conn, error) {
	file, err := s.Connect(port)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}

// Wait returns once the command and all that it started have ended, and every
// refusal has been reported. A command that the guard has stopped ends with status 1.
func (s *Sandbox) Wait() (stage.Exit, error) {
	ctx, cancel := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	var stop *policy.Ruling
	if s.plan.command.Renew != nil {
		watcher.Go(func() {
			if stop = s.watch(ctx); stop != nil {
				s.Stop()
			}
		})
	}
	exit, err := s.Stage.Wait()
	cancel()
	s.Close()
	watcher.Wait()
	err = errors.Join(err, s.clearUp())
	if stop != nil {
		exit = stage.Exit{Code: 1}
		s.plan.command.Refused(s.stopped(*stop))
	}
	return exit, err
}

// clearUp judges what the command has left on the host.
func (s *Sandbox) clearUp() (err error) {
	if s.sweep == nil {
		return nil
	}
	s.sweep.rules = s.proxy.rules.Load()
	for _, lent := range s.configs {
		err = errors.Join(err, lent.takeBack(s.sweep))
	}
	if s.clone != "" {
		err = errors.Join(err, s.sweep.run(), s.sweep.moveUp(s.clone))
	}
	err = errors.Join(err, s.sweep.run(), os.RemoveAll(s.sweep.Scratch))
	if s.disinherit != nil {
		s.disinherit()
	}
	for _, decision := range s.sweep.refused() {
		s.plan.command.Refused(decision)
	}
	return err
}

// Close ends every process in the sandbox. It may be called more than once.
func (s *Sandbox) Close() {
	s.Stage.Close()
	if s.proxy != nil {
		s.proxy.close()
	}
}
