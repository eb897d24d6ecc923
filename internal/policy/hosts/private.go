package hosts

import "net/netip"

// block is the addresses that start with the first bits of start.
type block struct {
	start [16]byte
	bits  int
}

func (b *block) holds(ip netip.Addr) bool {
	start := netip.AddrFrom16(b.start)
	if ip.Is4() {
		start = netip.AddrFrom4([4]byte(b.start[:]))
	}
	return netip.PrefixFrom(start, b.bits).Contains(ip)
}

// The tables are plain data, so that they cost nothing at start.
var (
	privateIPv4 = [...]block{
		{[16]byte{0}, 8},                 // unspecified
		{[16]byte{10}, 8},                // private
		{[16]byte{100, 64}, 10},          // carrier-grade NAT; Alibaba Cloud's metadata
		{[16]byte{127}, 8},               // loopback
		{[16]byte{168, 63, 129, 16}, 32}, // Azure's platform address
		{[16]byte{169, 254}, 16},         // link-local; most clouds' metadata
		{[16]byte{172, 16}, 12},          // private
		{[16]byte{192, 0, 0}, 24},        // protocol assignments; Oracle Cloud's metadata
		{[16]byte{192, 168}, 16},         // private
	}
	privateIPv6 = [...]block{
		{[16]byte{}, 127},                         // unspecified and loopback
		{[16]byte{0, 0x64, 0xff, 0x9b, 0, 1}, 48}, // NAT64 for local use
		{[16]byte{0xfc}, 7},                       // unique local; AWS's and Google's metadata
		{[16]byte{0xfe, 0x80}, 10},                // link-local
		{[16]byte{0xfe, 0xc0}, 10},                // site-local
	}
	// carriers are the IPv6 blocks whose next four bytes are an IPv4 address.
	carriers = [...]block{
		{[16]byte{}, 96},                    // IPv4-compatible
		{[16]byte{8: 0xff, 9: 0xff}, 96},    // IPv4-translated
		{[16]byte{0, 0x64, 0xff, 0x9b}, 96}, // NAT64
		{[16]byte{0x20, 0x02}, 16},          // 6to4
	}
	// privateNames are private with their subdomains.
	privateNames = [...]string{
		"localhost", "localhost.localdomain", "localhost4", "localhost6",
		"localhost4.localdomain4", "localhost6.localdomain6", "ip6-localhost", "ip6-loopback",
		"docker.internal", "containers.internal",
		"metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com",
		"metadata.platformequinix.com", "metadata.packet.net", "api.metadata.cloud.ibm.com",
		"instance-data", "instance-data.ec2.internal",
	}
)

// Private reports whether the host is this machine, its own network or a cloud's
// metadata service, by address or by a well-known name.
func (u URL) Private() bool {
	if u.IP.IsValid() {
		return privateIP(u.IP) || privateIP(carried(u.IP))
	}
	for _, name := range &privateNames {
		if u.Host == name || under(u.Host, name) {
			return true
		}
	}
	return false
}

func privateIP(ip netip.Addr) bool {
	table := privateIPv6[:]
	if ip.Is4() {
		table = privateIPv4[:]
	}
	for i := range table {
		if table[i].holds(ip) {
			return true
		}
	}
	return false
}

// carried returns the IPv4 address that an IPv6 address leads to, or the zero Addr.
func carried(ip netip.Addr) netip.Addr {
	if !ip.Is6() || ip.IsLoopback() || ip.IsUnspecified() {
		return netip.Addr{}
	}
	for i := range carriers {
		if b := ip.As16(); carriers[i].holds(ip) {
			return netip.AddrFrom4([4]byte(b[carriers[i].bits/8:]))
		}
	}
	return netip.Addr{}
}
