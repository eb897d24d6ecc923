package stage

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// The messages. Each is this byte, a number and a length of four bytes each, and
// then that many bytes. A descriptor may come with it.
const (
	// To the stage.
	msgSpec   = iota // the number is the Landlock version to use; it may hold the command's descriptor 3
	msgSignal        // the number is a signal for the command
	msgSocket        // the number is an address family, and the data a type; the answer holds a socket
	// From the stage.
	msgReady // it holds the proxy's listener
	msgFile  // it holds the next of the supervisor's files
	msgStarted
	msgStopped
	msgExited // the number is the wait status; it has data if processes were left running
	msgFailed
	msgNotStarted
)

type message struct {
	kind   byte
	number int
	data   []byte
	file   *os.File
}

// line is one end of a pair of stream sockets.
type line struct {
	*os.File
	sending sync.Mutex
}

func newLine() (ours *line, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return &line{File: os.NewFile(uintptr(fds[0]), "sandbox")}, os.NewFile(uintptr(fds[1]), "sandbox"), nil
}

// use calls f with the descriptor, which a concurrent Close leaves open until then.
func (l *line) use(f func(fd int) error) error {
	raw, err := l.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Control(func(fd uintptr) {
		for failure = unix.EINTR; errors.Is(failure, unix.EINTR); {
			failure = f(int(fd))
		}
	})
	return errors.Join(err, failure)
}

// send writes a message, and closes its file.
func (l *line) send(m message) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	var rights []byte
	if m.file != nil {
		defer m.file.Close()
		rights = unix.UnixRights(int(m.file.Fd()))
	}
	head := binary.LittleEndian.AppendUint32([]byte{m.kind}, uint32(m.number))
	head = binary.LittleEndian.AppendUint32(head, uint32(len(m.data)))
	err := l.use(func(fd int) error { return unix.Sendmsg(fd, head, rights, nil, unix.MSG_NOSIGNAL) })
	if err == nil && len(m.data) > 0 {
		_, err = l.Write(m.data)
	}
	return err
}

func (l *line) receive() (m message, err error) {
	head, rights := make([]byte, 9), make([]byte, unix.CmsgSpace(4))
	var n, rightsLength int
	if err := l.use(func(fd int) (err error) {
		n, rightsLength, _, _, err = unix.Recvmsg(fd, head, rights, unix.MSG_WAITALL|unix.MSG_CMSG_CLOEXEC)
		return err
	}); err != nil {
		return m, err
	}
	if n < len(head) {
		return m, io.EOF
	}
	m = message{kind: head[0], number: int(binary.LittleEndian.Uint32(head[1:])), data: make([]byte, binary.LittleEndian.Uint32(head[5:]))}
	if controls, _ := unix.ParseSocketControlMessage(rights[:rightsLength]); len(controls) == 1 {
		if fds, _ := unix.ParseUnixRights(&controls[0]); len(fds) == 1 {
			m.file = os.NewFile(uintptr(fds[0]), "socket")
		}
	}
	_, err = io.ReadFull(l, m.data)
	return m, err
}
