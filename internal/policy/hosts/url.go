// Package hosts reads web addresses as a browser does, and matches them against rules.
//
// Call [Parse] on the URL that a tool names, [ParsePattern] on each rule, and look
// the URL up in an [Index] of the patterns. Nothing here touches the network, so a
// name is judged as a name, whatever address it would resolve to.
package hosts

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// MaxLength is the size in bytes of the longest URL or pattern.
const MaxLength = 64 << 10

// URL is an http or https address, as [Parse] returns it.
type URL struct {
	Scheme string
	// Host is a lower-case ASCII name with no final dot, or the usual spelling of
	// IP, with no brackets.
	Host string
	// IP is valid if the host is an address. An IPv4-mapped address is IPv4.
	IP netip.Addr
	// Port is the scheme's own if none was written.
	Port uint16
	// Path is the path and query that a browser would send. Do not change it.
	Path string
	// Partial marks a URL whose path is known only at run time. A broad pattern
	// with a path matches it, and a narrow one does not.
	Partial bool
	// Method is the request's, or empty if that is not known. Then it is matched as a Partial path is.
	Method string
	// BestCase turns that round: what is not known is taken to suit a narrow pattern, and no broad one.
	BestCase bool

	loose looseness
}

// Parse reads text by the WHATWG URL Standard. It also refuses a name that DNS
// could not hold: one with an empty label, or of more than 253 bytes.
func Parse(text string) (URL, error) {
	if len(text) > MaxLength {
		return URL{}, fmt.Errorf("the URL has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	for _, blank := range [...]string{"\t", "\n", "\r"} {
		text = strings.ReplaceAll(text, blank, "")
	}
	// Errors leave out the text, which may hold a password or a token.
	var u URL
	scheme, rest, _ := strings.Cut(text, ":")
	switch u.Scheme = strings.ToLower(scheme); u.Scheme {
	case "http":
		u.Port = 80
	case "https":
		u.Port = 443
	default:
		return URL{}, errors.New("the URL must start with http:// or https://")
	}
	authority, rest := cutBefore(strings.TrimLeft(rest, `/\`), `/\?#`)
	host, port := splitPort(authority[strings.LastIndexByte(authority, '@')+1:])
	var err error
	if u.Host, u.IP, err = parseHost(host); err != nil {
		return URL{}, err
	}
	if port != "" {
		if u.Port, err = parsePort(port); err != nil {
			return URL{}, err
		}
	}
	u.Path = requestPath(rest)
	u.loose = loosen(u.Path)
	return u, nil
}

// Target returns the host and port, as in "example.com:443" or "[::1]:3000".
func (u URL) Target() string {
	// Package net would link the C resolver, which slows the start of every hook.
	if u.IP.IsValid() {
		return netip.AddrPortFrom(u.IP, u.Port).String()
	}
	return u.Host + ":" + strconv.Itoa(int(u.Port))
}

// Origin returns the scheme and host, and the port unless it is the scheme's own.
func (u URL) Origin() string {
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(u.Target(), usual)
}

// cutBefore splits text before the first of chars, or at its end.
func cutBefore(text, chars string) (before, rest string) {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func splitPort(authority string) (host, port string) {
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		return authority[:i], authority[i+1:]
	}
	return authority, ""
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("the port is not a number from 0 to 65535")
	}
	return uint16(port), nil
}
