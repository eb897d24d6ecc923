package hosts

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

var (
	privateBlocks = blocks(
		"0.0.0.0/8",        // unspecified
		"10.0.0.0/8",       // private
		"100.64.0.0/10",    // carrier-grade NAT; Alibaba Cloud's metadata
		"127.0.0.0/8",      // loopback
		"168.63.129.16/32", // Azure's platform address
		"169.254.0.0/16",   // link-local; most clouds' metadata
		"172.16.0.0/12",    // private
		"192.0.0.0/24",     // protocol assignments; Oracle Cloud's metadata
		"192.168.0.0/16",   // private
		"::/127",           // unspecified and loopback
		"64:ff9b:1::/48",   // NAT64 for local use
		"fc00::/7",         // unique local; AWS's and Google's metadata
		"fe80::/10",        // link-local
		"fec0::/10",        // site-local
	)
	// carriers are the IPv6 blocks whose next four bytes are an IPv4 address.
	carriers = blocks(
		"::/96",           // IPv4-compatible
		"::ffff:0:0:0/96", // IPv4-translated
		"64:ff9b::/96",    // NAT64
		"2002::/16",       // 6to4
	)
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

// blocks parses a table on first use, as most calls name no address.
func blocks(texts ...string) func() []netip.Prefix {
	return sync.OnceValue(func() (parsed []netip.Prefix) {
		for _, text := range texts {
			parsed = append(parsed, netip.MustParsePrefix(text))
		}
		return parsed
	})
}

// IsLoopback reports whether a host's name or address is this machine's own.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Private reports whether the host is this machine, its own network or a cloud's
// metadata service, by address or by a well-known name.
func (u URL) Private() bool {
	if u.IP.IsValid() {
		inner := carried(u.IP)
		return slices.ContainsFunc(privateBlocks(), func(block netip.Prefix) bool { return block.Contains(u.IP) || block.Contains(inner) })
	}
	return slices.ContainsFunc(privateNames[:], func(name string) bool { return u.Host == name || under(u.Host, name) })
}

// carried returns the IPv4 address that an IPv6 address leads to, or the zero Addr.
func carried(ip netip.Addr) netip.Addr {
	if !ip.Is6() || ip.IsLoopback() || ip.IsUnspecified() {
		return netip.Addr{}
	}
	for _, block := range carriers() {
		if block.Contains(ip) {
			address := ip.As16()
			return netip.AddrFrom4([4]byte(address[block.Bits()/8:]))
		}
	}
	return netip.Addr{}
}

// MayServeMetadata reports whether a private URL is one at which some cloud hands out a machine's credentials.
func (u URL) MayServeMetadata() bool {
	inner := carried(u.IP)
	return u.IP.IsLinkLocalUnicast() || inner.IsLinkLocalUnicast() || strings.Contains(u.Host, "metadata") || strings.HasPrefix(u.Host, "instance-data") ||
		slices.Contains([]string{"100.100.100.200", "192.0.0.192", "168.63.129.16", "fd00:ec2::254", "fd20:ce::254"}, cmp.Or(inner, u.IP).String())
}
