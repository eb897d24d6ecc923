package supervisor

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// The command's network holds only its own loopback, so these calls need no judging. The
// supervisor reports them, so that its parent can join that loopback to what lies outside.

func (c *call) connect() error {
	raw := make([]byte, min(max(c.integer(2), 0), unix.SizeofSockaddrInet6))
	if c.read(c.args[1], raw) != nil {
		return errProceed
	}
	address := parseAddress(raw)
	if !address.Addr().IsLoopback() && !address.Addr().IsUnspecified() {
		return errProceed
	}
	socket, err := c.copyDescriptor(c.integer(0))
	if err != nil {
		return errProceed
	}
	if kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); err == nil {
		c.Network.Connecting(address, kind == unix.SOCK_STREAM)
	}
	return errProceed
}

// parseAddress reads a struct sockaddr_in or sockaddr_in6. For any other it returns the zero value.
func parseAddress(raw []byte) netip.AddrPort {
	const portAt, address4At, address6At = 2, 4, 8
	var ip netip.Addr
	switch {
	case len(raw) >= unix.SizeofSockaddrInet4 && binary.NativeEndian.Uint16(raw) == unix.AF_INET:
		ip = netip.AddrFrom4([4]byte(raw[address4At:]))
	case len(raw) >= address6At+16 && binary.NativeEndian.Uint16(raw) == unix.AF_INET6:
		ip = netip.AddrFrom16([16]byte(raw[address6At:])).Unmap()
	default:
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[portAt:]))
}

// listen starts a TCP server itself, so that the server is ready by the time that it is reported.
func (c *call) listen() error {
	socket, err := c.copyDescriptor(c.integer(0))
	if err != nil || portOf(socket) == 0 || !c.waits(c.id) {
		return errProceed
	}
	if err := unix.Listen(socket, c.integer(1)); err != nil {
		return err
	}
	c.Network.Listening(portOf(socket))
	return nil
}

// portOf returns the port to which a socket is bound, or 0.
func portOf(socket int) uint16 {
	address, _ := unix.Getsockname(socket) // what is no socket has no port
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		return uint16(address.Port)
	case *unix.SockaddrInet6:
		return uint16(address.Port)
	}
	return 0
}
