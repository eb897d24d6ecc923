package mcp

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/clawguard/clawguard/internal/policy"
)

// Run starts a server, and stands between it and this process's standard input
// and output until it ends. It returns the server's exit status.
func (p *Proxy) Run(ctx context.Context, argv []string) (int, error) {
	if err := p.folders.noteCommand(argv); err != nil {
		return 0, err
	}
	server := exec.Command(argv[0], argv[1:]...)
	server.Stderr = os.Stderr
	server.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return policy.IsSecretVariable(name)
	})
	in, err := server.StdinPipe()
	if err != nil {
		return 0, err
	}
	out, err := server.StdoutPipe()
	if err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	if err := server.Start(); err != nil {
		return 0, fmt.Errorf("starting the server: %w", err)
	}
	go func() {
		for received := range signals {
			_ = server.Process.Signal(received) // it may have ended
		}
	}()

	// A signal is the server's to act on, and calls are judged until it does.
	if err := p.serve(context.WithoutCancel(ctx), os.Stdin, os.Stdout, in, out); err != nil {
		_ = server.Process.Kill()
		_ = server.Wait()
		return 0, err
	}
	if err := server.Wait(); server.ProcessState == nil {
		return 0, err
	}
	if status, ok := server.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return server.ProcessState.ExitCode(), nil
}

// serve passes lines both ways, until the server has no more.
func (p *Proxy) serve(ctx context.Context, fromClient io.Reader, toClient io.Writer, toServer io.WriteCloser, fromServer io.Reader) error {
	var clientLock, serverLock sync.Mutex
	tell := func(line []byte) error { return writeUnder(&clientLock, toClient, line) }
	deliver := func(o outcome) error {
		if o.reply != nil {
			return tell(o.reply)
		} else if o.forward != nil {
			return writeUnder(&serverLock, toServer, o.forward)
		}
		return nil
	}
	go func() {
		defer toServer.Close()
		// Other messages go on while a question waits. It ends when the client does.
		var asking sync.WaitGroup
		defer asking.Wait()
		connected, hangUp := context.WithCancel(ctx)
		defer hangUp()

		c := &client{session: rand.Text()}
		in := pieces{Reader: bufio.NewReaderSize(fromClient, pieceSize), by: byLine}
		for err := error(nil); err == nil && in.err == nil; {
			next := p.nextLine(ctx, c, &in)
			if next.question != nil {
				// If a pipe has broken, the next line finds that out.
				asking.Go(func() { _ = deliver(p.await(connected, next.question, func(line []byte) { _ = tell(line) })) })
			}
			err = deliver(next)
		}
	}()
	return p.relay(ctx, toClient, &clientLock, fromServer)
}

func writeUnder(lock sync.Locker, to io.Writer, line []byte) error {
	lock.Lock()
	defer lock.Unlock()
	_, err := to.Write(line)
	return err
}

// nextLine returns what becomes of the client's next line. Nothing does, if it is blank.
func (p *Proxy) nextLine(ctx context.Context, c *client, in *pieces) outcome {
	line, whole := in.upTo(policy.MaxCallSize)
	refuse := func(cause error) outcome { return outcome{reply: p.refuse(ctx, c.session, line, cause)} }
	switch {
	case !whole:
		for !whole {
			_, whole = in.next()
		}
		return refuse(errTooLong)
	case len(bytes.TrimSpace(line)) == 0:
		return outcome{}
	case hasBareCR(line):
		return refuse(errors.New("it holds a carriage return, which some servers take for the end of a line"))
	}
	m, err := readMessage(line)
	if err != nil {
		return refuse(err)
	}
	if m.method == initialize {
		c.elicits = hasForms(m.params["capabilities"])
	}
	return p.take(ctx, *c, line, m)
}
