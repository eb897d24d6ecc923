package hosts

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	maxName = 253
	// maxWrittenName bounds a name before IDNA, whose encoding takes quadratic time.
	maxWrittenName = 4 * maxName

	digits = "0123456789"
)

var errLongName = errors.New("the host is longer than 253 bytes")

// parseHost returns the canonical host, and its address if it is one.
func parseHost(text string) (string, netip.Addr, error) {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		ip, err := netip.ParseAddr(inner)
		if !closed || err != nil || !ip.Is6() || ip.Zone() != "" {
			return "", netip.Addr{}, fmt.Errorf("the host %.64q is not an IPv6 address", text)
		}
		return ip.Unmap().String(), ip.Unmap(), nil
	}
	name, err := parseName(text)
	if err != nil || !endsInNumber(name) {
		return name, netip.Addr{}, err
	}
	ip, ok := parseIPv4(name)
	if !ok {
		return "", netip.Addr{}, fmt.Errorf("the host %q ends in a number, but is not an IPv4 address", name)
	}
	return ip.String(), ip, nil
}

// parseName decodes and maps a domain, and drops its final dot.
func parseName(text string) (string, error) {
	name := percentDecode(text)
	if len(name) > maxWrittenName {
		return "", errLongName
	}
	if !utf8.ValidString(name) {
		return "", fmt.Errorf("the host %.64q is not UTF-8", text)
	}
	ascii := !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
	if ascii {
		name = strings.ToLower(name)
	}
	if !ascii || strings.Contains(name, "xn--") {
		browser := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
		var err error
		if name, err = browser.ToASCII(name); err != nil {
			return "", fmt.Errorf("the host %.64q is not a valid international name", text)
		}
	}
	switch name = strings.TrimSuffix(name, "."); {
	case name == "":
		return "", errors.New("the host is missing")
	case len(name) > maxName:
		return "", errLongName
	case name[0] == '.' || name[len(name)-1] == '.' || strings.Contains(name, ".."):
		return "", fmt.Errorf("the host %q has an empty label", name)
	case strings.ContainsFunc(name, forbiddenInName):
		return "", fmt.Errorf("the host %q holds a character that no host may", name)
	}
	return name, nil
}

func forbiddenInName(r rune) bool {
	switch r {
	case '#', '%', '/', ':', '<', '>', '?', '@', '[', '\\', ']', '^', '|':
		return true
	}
	return r <= ' ' || r > '~'
}

func endsInNumber(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	if hex, ok := strings.CutPrefix(last, "0x"); ok {
		return strings.Trim(hex, digits+"abcdef") == ""
	}
	return strings.Trim(last, digits) == ""
}

// parseIPv4 reads one to four decimal, octal or hexadecimal numbers. The last
// fills all the bytes that are left.
func parseIPv4(name string) (netip.Addr, bool) {
	var address uint64
	for left := 32; left > 0; left -= 8 {
		part, rest, more := strings.Cut(name, ".")
		base, size := 10, left
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			base, part = 16, "0"+hex
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		if more {
			size = 8
		}
		n, err := strconv.ParseUint(part, base, size)
		if err != nil {
			break
		}
		address = address<<size | n
		if !more {
			var b [4]byte
			binary.BigEndian.PutUint32(b[:], uint32(address))
			return netip.AddrFrom4(b), true
		}
		name = rest
	}
	return netip.Addr{}, false
}

// under reports whether name is a subdomain of domain.
func under(name, domain string) bool {
	rest, ok := strings.CutSuffix(name, domain)
	return ok && strings.HasSuffix(rest, ".")
}
