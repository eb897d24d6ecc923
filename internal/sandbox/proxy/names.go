package proxy

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// nameServer is where resolvers ask when there is no /etc/resolv.conf.
var nameServer = netip.AddrPortFrom(localhost, 53)

const (
	// The name at place N of the list has the address 127.200.0.0 + N.
	standInNetwork = 200
	maxNames       = 1 << 12
)

// names gives each name that the command looks up an address of the sandbox's loopback, which
// stands for it. No query leaves the sandbox, and the name is judged when the command connects.
type names struct {
	mu   sync.Mutex
	list []string
}

// at returns the name that an address stands for, or "".
func (n *names) at(address netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if b := address.AsSlice(); address.Is4() && b[1] == standInNetwork && int(b[2])<<8|int(b[3]) < len(n.list) {
		return n.list[int(b[2])<<8|int(b[3])]
	}
	return ""
}

func (n *names) addressOf(name string) (address [4]byte, ok bool) {
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return localhost.As4(), true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.list, name) && len(n.list) < maxNames {
		n.list = append(n.list, name)
	}
	i := slices.Index(n.list, name)
	return [4]byte{127, standInNetwork, byte(i >> 8), byte(i)}, i >= 0
}

// serve answers queries until the socket is closed.
func (n *names) serve(socket net.PacketConn) {
	buffer := make([]byte, 1500)
	for {
		size, asker, err := socket.ReadFrom(buffer)
		if err != nil {
			return
		}
		if reply, err := n.answer(buffer[:size]); err == nil {
			_, _ = socket.WriteTo(reply, asker) // it will ask again
		}
	}
}

// answer gives a name an IPv4 address, and no other record.
func (n *names) answer(query []byte) ([]byte, error) {
	var asked dnsmessage.Message
	if err := asked.Unpack(query); err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Header: dnsmessage.Header{ID: asked.ID, Response: true, RecursionAvailable: true}, Questions: asked.Questions}
	for _, q := range asked.Questions {
		address, ok := n.addressOf(strings.ToLower(strings.TrimSuffix(q.Name.String(), ".")))
		if ok && q.Type == dnsmessage.TypeA {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: address}})
		}
	}
	return reply.Pack()
}
