package proxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/clawguard/clawguard/internal/secret/vault"
)

// A masked stream holds back its last word until more comes, which would stall a conversation.
// So WebSocket and gRPC are masked one whole message at a time.

const maxMessage = 64 << 20

// messages reads each message that next returns.
type messages struct {
	next func() ([]byte, error)
	rest []byte
}

func (m *messages) Read(p []byte) (n int, err error) {
	for len(m.rest) == 0 {
		if m.rest, err = m.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}

// appendPayload reads the next part of a message.
func appendPayload(message []byte, from io.Reader, size uint64) ([]byte, error) {
	if size > uint64(maxMessage-len(message)) {
		return nil, fmt.Errorf("a message has over %d bytes", maxMessage)
	}
	buffer := bytes.NewBuffer(message)
	if _, err := io.CopyN(buffer, from, int64(size)); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return buffer.Bytes(), nil
}

// maskGRPC reads messages that start with a flag for compression, and their length in four bytes.
func maskGRPC(secrets *vault.Vault, from io.Reader) io.Reader {
	return &messages{next: func() ([]byte, error) {
		head := make([]byte, 5)
		if _, err := io.ReadFull(from, head); err != nil {
			return nil, err
		} else if head[0] != 0 {
			return nil, unreadableAnswer("a message is compressed")
		}
		message, err := appendPayload(head, from, uint64(binary.BigEndian.Uint32(head[1:])))
		secrets.MaskBytes(message)
		return message, err
	}}
}

// The parts of a WebSocket frame's first two bytes (RFC 6455).
const (
	finalFrame    = 0x80
	extensionBits = 0x70
	controlFrame  = 0x08
	maskedFrame   = 0x80
	lengthIn2     = 126
	lengthIn8     = 127
)

// maskWebSocket joins the fragments of each message from a server, and passes it on as one frame.
func maskWebSocket(secrets *vault.Vault, socket io.Reader) io.Reader {
	from := bufio.NewReader(socket)
	var kind byte
	var fragments []byte
	return &messages{next: func() ([]byte, error) {
		first, size, err := readFrameHead(from)
		if err != nil {
			return nil, err
		}
		if first&controlFrame != 0 { // it may come between fragments
			payload, err := appendPayload(nil, from, size)
			secrets.MaskBytes(payload)
			return frame(first, payload), err
		}
		kind |= first
		if fragments, err = appendPayload(fragments, from, size); err != nil || first&finalFrame == 0 {
			return nil, err
		}
		secrets.MaskBytes(fragments)
		whole := frame(kind, fragments)
		kind, fragments = 0, nil
		return whole, nil
	}}
}

func readFrameHead(from io.Reader) (first byte, size uint64, err error) {
	var head [2]byte
	if _, err := io.ReadFull(from, head[:]); err != nil {
		return 0, 0, err
	}
	if head[0]&extensionBits != 0 || head[1]&maskedFrame != 0 {
		return 0, 0, unreadableAnswer("a frame is compressed or masked")
	}
	var long [8]byte
	switch head[1] {
	case lengthIn2:
		_, err = io.ReadFull(from, long[6:])
	case lengthIn8:
		_, err = io.ReadFull(from, long[:])
	default:
		long[7] = head[1]
	}
	return head[0], binary.BigEndian.Uint64(long[:]), err
}

func frame(first byte, payload []byte) []byte {
	head := []byte{first, byte(len(payload))}
	if len(payload) > math.MaxUint16 {
		head = binary.BigEndian.AppendUint64([]byte{first, lengthIn8}, uint64(len(payload)))
	} else if len(payload) >= lengthIn2 {
		head = binary.BigEndian.AppendUint16([]byte{first, lengthIn2}, uint16(len(payload)))
	}
	return append(head, payload...)
}
