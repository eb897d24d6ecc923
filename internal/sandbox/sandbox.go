// Package sandbox confines a command's whole process tree to what skills are granted.
//
// Call [Open] early, since the namespaces are made in the background, then
// [NewPlan], [Sandbox.Start] and [Sandbox.Wait]. Whether the command may run at
// all is for the caller to judge, as any other call.
//
// # How it works
//
// The package stage starts this program again in new user, mount, network, PID and IPC
// namespaces. It mounts a root that holds only the folders in which some rule could grant
// a file. Nothing is listed, so a large workspace starts as fast as a small one. The command
// enters that root with no capabilities, no_new_privs, and only the three standard descriptors.
//
// A seccomp filter hands each call that opens, makes, removes or changes a file to the package
// supervisor, which brings it to the judge here. Once a file is open, using it costs nothing
// extra. An overlay file system would be simpler, but it can refuse a name only after the write
// has seemed to succeed. Landlock leaves the command no other way to change a file outside the
// skill's own folders, and keeps signals and Unix sockets inside.
//
// The network has only a loopback, and the package proxy is the only way out of it.
package sandbox

import (
	"context"
	"net"
	"os"
	"sync"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox/proxy"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/internal/scratch"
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
	// Users are the user's own variables. Env may differ, where an agent's shell has changed them.
	Users []string
	// Mentioned are the variables that are named in code which is in neither Argv nor a file.
	Mentioned []string
	// Home is the guard's, where the skill's caches are kept.
	Home config.Home
	// Extra, if set, is the command's descriptor 3. [Sandbox.Start] closes it.
	Extra *os.File
	// Refused is told of each refused connection and file, and of a command that was
	// stopped. It may be called from several goroutines.
	Refused func(policy.Decision)
	// Warn is told, in the same way, of what fails though no rule refuses it, such as a missing secret.
	Warn func(string)
}

// Sandbox runs one command. Its Signal and PassSignals reach that command.
type Sandbox struct {
	*stage.Stage
	plan       *Plan
	proxy      *proxy.Proxy
	judge      *judge
	supervisor *supervisor.Supervisor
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
	if err := plan.makeScratch(); err != nil {
		return err
	}
	file, err := s.Listener()
	if err != nil {
		return err
	}
	defer file.Close()
	listener, err := net.FileListener(file)
	if err != nil {
		return err
	}
	plan.noteVariables()
	spec := plan.Spec
	secrets, unset := plan.hideSecrets(&spec)
	s.proxy, err = proxy.Serve(listener, proxy.Config{Rules: plan.rules, Secrets: secrets, Unset: unset,
		OpensTLS: plan.outline.PicksRequests || !secrets.Empty() || unset != nil,
		Inside:   s.dialInside, Bind: s.Bind, Publishes: plan.outline.Project, Refused: plan.command.Refused, Warn: plan.command.Warn})
	if err != nil {
		return err
	}
	s.plan, s.judge = plan, newJudge(plan)
	useProxy(&spec, "http://"+listener.Addr().String(), s.proxy.Authorities())
	err = s.Stage.Start(&spec, plan.command.Extra, func(files supervisor.Files) (err error) {
		s.supervisor, err = supervisor.Start(files, supervisor.Config{Judge: s.judge, Network: s.proxy.Relay(), Lock: scratch.Root(), Own: spec.Own})
		return err
	})
	if err != nil {
		s.Close()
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
	if stop != nil {
		exit = stage.Exit{Code: 1}
		s.plan.command.Refused(s.stopped(*stop))
	} else if exit.Code != 0 {
		s.proxy.WarnOfUnset()
	}
	return exit, err
}

// Close ends every process in the sandbox. It may be called more than once.
func (s *Sandbox) Close() {
	s.Stage.Close()
	if s.proxy != nil {
		s.proxy.Close()
	}
	if s.supervisor != nil {
		s.supervisor.Close()
		s.judge.refusals.wait()
	}
}
