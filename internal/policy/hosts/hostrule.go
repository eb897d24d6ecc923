package hosts

import (
	"errors"
	"net/netip"
	"strings"
)

type hostKind uint8

const (
	anyHost     hostKind = iota
	names                // text, which may be a glob, and its subdomains, as self and below say
	addresses            // block
	addressGlob          // the IPv4 addresses whose usual spelling matches text
)

// hostRule is the host of a Pattern.
type hostRule struct {
	kind        hostKind
	self, below bool
	starred     bool // text is a glob
	text        string
	block       netip.Prefix
}

// parseBlock sets h to the CIDR block in text, if it is one.
func (h *hostRule) parseBlock(text string) bool {
	if !strings.Contains(text, "/") {
		return false
	}
	if inner, ok := strings.CutPrefix(text, "["); ok {
		text = strings.Replace(inner, "]", "", 1)
	}
	block, err := netip.ParsePrefix(text)
	if err != nil {
		return false
	}
	if block.Addr().Is4In6() && block.Bits() >= 96 {
		block = netip.PrefixFrom(block.Addr().Unmap(), block.Bits()-96)
	}
	*h = hostRule{kind: addresses, block: block.Masked()}
	return true
}

func parseHostRule(text string, broad bool) (hostRule, error) {
	if text == "*" {
		return hostRule{}, nil
	}
	// The star of "example.com*" stands for the port and path.
	stem, open := strings.CutSuffix(text, "*")
	if open && strings.HasSuffix(stem, "]") {
		text = stem
	}
	if strings.Contains(text, "*") && strings.Trim(text, digits+".*") == "" && strings.ContainsAny(text, digits) {
		return parseAddressGlob(text, broad)
	}
	if open && !broad && !strings.HasSuffix(stem, ".") && !strings.HasSuffix(stem, "-") {
		text = stem
	}
	h := hostRule{kind: names, self: true, below: broad}
	if domain, ok := strings.CutPrefix(strings.TrimPrefix(text, "*"), "."); ok {
		text, h.self, h.below = domain, broad || text[0] == '.', true
	} else if domain, ok := strings.CutPrefix(text, "*"); ok && !broad && strings.Count(domain, ".") == 1 {
		// As a glob, "*example.com" would grant names that anyone can register.
		text, h.below = domain, true
	}
	var ip netip.Addr
	var err error
	if h.text, ip, err = parseHost(text); err != nil {
		return hostRule{}, err
	}
	if ip.IsValid() {
		return hostRule{kind: addresses, block: netip.PrefixFrom(ip, ip.BitLen())}, nil
	}
	h.starred = strings.Contains(h.text, "*")
	for label := range strings.SplitSeq(h.text, ".") {
		if h.starred && strings.HasPrefix(label, "xn--") && strings.Contains(label, "*") {
			return hostRule{}, errors.New(`a "*" cannot share a label with letters beyond ASCII`)
		}
	}
	return h, nil
}

// parseAddressGlob reads digits, dots and stars, which never match a name.
func parseAddressGlob(text string, broad bool) (hostRule, error) {
	fixed := text
	for strings.HasSuffix(fixed, ".*") {
		fixed = strings.TrimSuffix(fixed, ".*")
	}
	parts := strings.Count(fixed, ".") + 1
	if parts == 4 && !broad {
		fixed = strings.TrimSuffix(fixed, "*")
	}
	if strings.Contains(fixed, "*") {
		return hostRule{kind: addressGlob, text: text}, nil
	}
	ip, ok := parseIPv4(fixed + strings.Repeat(".0", max(4-parts, 0)))
	if !ok {
		return hostRule{}, errors.New(`it is not the start of an IPv4 address, as "192.168.*" is`)
	}
	return hostRule{kind: addresses, block: netip.PrefixFrom(ip, 8*parts)}, nil
}

// domain returns the last labels, which every name that h matches ends with.
func (h *hostRule) domain() string {
	if i := strings.LastIndexByte(h.text, '*'); i >= 0 {
		_, domain, _ := strings.Cut(h.text[i:], ".")
		return domain
	}
	return h.text
}

func (h *hostRule) matches(host string, ip netip.Addr, broad bool) bool {
	switch h.kind {
	case anyHost:
		return true
	case addresses, addressGlob:
		return h.holds(ip) || broad && h.holds(carried(ip))
	}
	switch {
	case !h.starred:
		return h.self && host == h.text || h.below && under(host, h.text)
	case ip.IsValid():
		return broad && wildcard(h.text, host)
	}
	// With as many dots as the glob, a name leaves none for a star to take.
	dots, want := strings.Count(host, "."), strings.Count(h.text, ".")
	for allowed, more := h.self, true; more; allowed, dots = h.below, dots-1 {
		if allowed && (broad || dots == want) && wildcard(h.text, host) {
			return true
		}
		_, host, more = strings.Cut(host, ".")
	}
	return false
}

func (h *hostRule) holds(ip netip.Addr) bool {
	if h.kind == addresses {
		return h.block.Contains(ip)
	}
	var buf [len("255.255.255.255")]byte
	return ip.Is4() && wildcard(h.text, string(ip.AppendTo(buf[:0])))
}

func (h *hostRule) covers(other *hostRule, broad, otherBroad bool) bool {
	switch {
	case h.kind == anyHost:
		return true
	case h.kind != other.kind:
		return false
	case h.kind == names && !h.starred && other.starred:
		return h.below && (other.domain() == h.text || under(other.domain(), h.text))
	case h.kind == names && !h.starred:
		same := h.text == other.text && (h.self || !other.self) && (h.below || !other.below)
		return same || h.below && under(other.text, h.text)
	case otherBroad && !broad:
		return false
	case h.kind == addresses:
		return h.block.Bits() <= other.block.Bits() && h.block.Contains(other.block.Addr())
	case h.kind == names && !other.starred:
		return (h.below || !other.below) && h.matches(other.text, netip.Addr{}, broad)
	}
	return *h == *other
}
