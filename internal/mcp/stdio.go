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
	var writing sync.Mutex
	go func() {
		defer toServer.Close()
		session := rand.Text()
		in := pieces{Reader: bufio.NewReaderSize(fromClient, pieceSize), by: byLine}
		for err := error(nil); err == nil && in.err == nil; {
			line, reply := p.nextLine(ctx, session, &in)
			if reply != nil {
				writing.Lock()
				_, err = toClient.Write(reply)
				writing.Unlock()
			} else if line != nil {
				_, err = toServer.Write(line)
			}
		}
	}()
	return p.relay(ctx, toClient, &writing, fromServer)
}

// nextLine returns a line for the server, or the reply to it, or neither if it is blank.
func (p *Proxy) nextLine(ctx context.Context, session string, in *pieces) (line, reply []byte) {
	line, whole := in.upTo(policy.MaxCallSize)
	switch {
	case !whole:
		for !whole {
			_, whole = in.next()
		}
		return nil, p.refuse(ctx, session, line, errTooLong)
	case len(bytes.TrimSpace(line)) == 0:
		return nil, nil
	case hasBareCR(line):
		return nil, p.refuse(ctx, session, line, errors.New("it holds a carriage return, which some servers take for the end of a line"))
	}
	m, err := readMessage(line)
	if err != nil {
		return nil, p.refuse(ctx, session, line, err)
	}
	return line, p.judge(ctx, session, line, m)
}
