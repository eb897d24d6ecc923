package cell

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// nobody is who the cell's user really is when root makes the cell. Root's own
// id could write the kernel's settings under /proc, even with no capabilities.
const nobody = 65534

// spec is what Run sends to Enter, over the socket that is Enter's descriptor 3.
// The answer is one message: ready, with a listener for each address, or an error's text.
type spec struct {
	Cell
	Addresses []string
	ByRoot    bool
}

const ready = "ready"

// Run runs the command to its end. Every process in the cell ends with it, or with ctx.
func (c Cell) Run(ctx context.Context) error {
	o := spec{Cell: c, Addresses: slices.Sorted(maps.Keys(c.Servers)), ByRoot: os.Geteuid() == 0}
	uids, gids := []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}, []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	if o.ByRoot {
		user := syscall.SysProcIDMap{ContainerID: User, HostID: nobody, Size: 1}
		uids, gids = append(uids, user), append(gids, user)
		if err := c.chownWritable(); err != nil {
			return refusal(err)
		}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "cell"), os.NewFile(uintptr(pair[1]), "cell")
	defer ours.Close()

	cmd := exec.CommandContext(ctx, c.Enter[0], c.Enter[1:]...)
	cmd.Env, cmd.ExtraFiles, cmd.WaitDelay = []string{}, []*os.File{theirs}, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		UidMappings: uids, GidMappings: gids, GidMappingsEnableSetgroups: o.ByRoot,
		Setsid: true, Pdeathsig: syscall.SIGKILL,
	}
	runtime.LockOSThread() // Pdeathsig follows the thread that starts the process
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return refusal(err)
	}
	listeners, err := o.send(ours)
	if err != nil {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()         // err says why
		return refusal(err)
	}
	for i, listener := range listeners {
		if config := c.TLS[o.Addresses[i]]; config != nil {
			listener = tls.NewListener(listener, config)
		}
		server := &http.Server{Handler: c.Servers[o.Addresses[i]], ErrorLog: log.New(io.Discard, "", 0)}
		defer server.Close()
		go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	}
	return cmd.Wait()
}

func refusal(cause error) error {
	return fmt.Errorf("the agent cannot be isolated here, so it is not run: %w; the system must allow user namespaces and mounts in them, which containers and AppArmor often forbid", cause)
}

// chownWritable gives the writable folders to nobody.
func (c Cell) chownWritable() error {
	for _, mount := range c.Mounts {
		if !mount.Writable {
			continue
		}
		err := filepath.WalkDir(mount.From, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			// A folder that another cell has is not walked: its program could swap links in.
			if info, err := entry.Info(); err == nil && path == mount.From && info.Sys().(*syscall.Stat_t).Uid == nobody {
				return fs.SkipAll
			}
			return os.Lchown(path, nobody, nobody)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// send passes the spec on, and waits for the cell to be built.
func (o spec) send(socket *os.File) ([]net.Listener, error) {
	if err := json.NewEncoder(socket).Encode(o); err != nil {
		return nil, err
	}
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	text, control := make([]byte, 4096), make([]byte, unix.CmsgSpace(4*len(o.Addresses)))
	n, controlSize, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(text, control)
	if err != nil {
		return nil, err
	} else if string(text[:n]) != ready {
		return nil, errors.New(string(text[:n]))
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		listener, failure := net.FileListener(file)
		listeners, err = append(listeners, listener), errors.Join(err, failure, file.Close())
	}
	return listeners, err
}
