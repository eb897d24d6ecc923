package hosts

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// Pattern is a set of URLs. The zero Pattern matches nothing.
type Pattern struct {
	http, https bool
	broad       bool
	hasPort     bool
	port        uint16
	method      methodRule
	host        hostRule
	path        pathRule
}

// ParsePattern reads a rule's host or URL: [METHOD ][SCHEME://]HOST[:PORT][/PATH[?QUERY]].
// Each part is matched alone, and one that is left out or is "*" matches anything.
// A scheme other than http and https matches nothing.
//
// METHOD is one of HTTP's usual ones, and GET stands for HEAD too.
//
// HOST may follow "domain:". It is a name, an address, a CIDR block, or a glob such
// as "*.example.com" or "10.*". In a narrow pattern, for a grant, "example.com" and
// "example.com*" are that host, "*.example.com" is its subdomains, and any other
// "*" stays in one label. In a broad one, for a block, a name covers itself and its
// subdomains, and "*" crosses labels.
//
// In PATH, "*" crosses slashes, and a final slash covers what is below. A narrow
// path matches as written, and never one that hides a "..". A broad path covers
// what is below it, ignores case, percent-encoding and doubled slashes, and in the
// form "*/billing/*" matches at any depth.
func ParsePattern(text string, broad bool) (Pattern, error) {
	if len(text) > MaxLength {
		return Pattern{}, fmt.Errorf("the host pattern has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	p, err := parsePattern(strings.TrimSpace(text), broad)
	if err != nil {
		return Pattern{}, fmt.Errorf("host pattern %.200q: %w", text, err)
	}
	return p, nil
}

func parsePattern(text string, broad bool) (Pattern, error) {
	p := Pattern{http: true, https: true, broad: broad}
	var err error
	if p.method, text, err = parseMethod(text); err != nil {
		return Pattern{}, err
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "domain:"))
	for strings.Contains(text, "**") {
		text = strings.ReplaceAll(text, "**", "*")
	}
	anyDepth := broad && strings.HasPrefix(text, "*/")
	scheme, rest, colon := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	hasScheme := colon && isScheme(scheme, rest)
	if hasScheme {
		p.http, p.https = wildcard(scheme, "http"), wildcard(scheme, "https")
		if !p.http && !p.https {
			return Pattern{}, nil
		}
		text = strings.TrimLeft(rest, "/")
	}
	if p.host.parseBlock(text) {
		return p, nil
	}
	authority, rest := cutBefore(text, "/")
	if strings.ContainsAny(authority, "?#,{}") {
		return Pattern{}, errors.New(`"*" is the only wildcard in a host; write one entry for each host`)
	}
	if strings.Contains(authority, "@") {
		return Pattern{}, errors.New("user information is never matched; leave it out")
	}
	host, port := splitPort(authority)
	if strings.Contains(host, ":") && host[0] != '[' {
		host, port = "["+authority+"]", ""
	}
	if p.host, err = parseHostRule(host, broad); err != nil {
		return Pattern{}, err
	}
	if size := strings.TrimPrefix(rest, "/"); !hasScheme && p.host.kind == addresses && size != "" && strings.Trim(size, digits) == "" {
		return Pattern{}, errors.New(`it is not a CIDR block such as "10.0.0.0/8"; for a path, write the scheme too`)
	}
	// The star of "localhost:3000*" stands for the path.
	if port = strings.TrimSuffix(port, "*"); port != "" {
		if p.port, err = parsePort(port); err != nil {
			return Pattern{}, err
		}
		p.hasPort = true
	}
	p.path = parsePathRule(rest, broad, anyDepth)
	return p, nil
}

// isScheme tells a scheme from a host, given the text on each side of the first colon.
func isScheme(before, after string) bool {
	switch before {
	case "http", "https", "about", "blob", "chrome", "data", "file", "ftp", "javascript", "mailto", "view-source", "ws", "wss":
		return after == "" || !strings.Contains(digits, after[:1])
	}
	return strings.HasPrefix(after, "//") && !strings.ContainsAny(before, "/?")
}

// HasPort reports whether p matches only one port of its hosts.
func (p Pattern) HasPort() bool { return p.hasPort }

// HasPath reports whether p matches only some paths of its hosts.
func (p Pattern) HasPath() bool { return p.path.globs != nil }

// PicksRequests reports whether p matches only some of the requests to its hosts, by their path or method.
func (p Pattern) PicksRequests() bool { return p.HasPath() || p.method != "" }

// NamesHost reports whether p matches some URL of a host, which is spelled as in [URL].
func (p Pattern) NamesHost(host string) bool {
	ip, _ := netip.ParseAddr(host) // a name has none
	return (p.http || p.https) && p.host.matches(host, ip, p.broad)
}

// Everything reports whether p matches every URL.
func (p Pattern) Everything() bool {
	return p.http && p.https && p.host.kind == anyHost && !p.hasPort && !p.PicksRequests()
}

// Covers reports whether p surely matches every URL that other matches.
// False means that it does not, or that it cannot be told.
func (p Pattern) Covers(other Pattern) bool {
	if !other.http && !other.https {
		return true
	}
	if p.method != "" && other.broad && !p.broad { // only other matches a method that is not known
		return false
	}
	return (p.http || !other.http) && (p.https || !other.https) &&
		(!p.hasPort || other.hasPort && p.port == other.port) && p.method.covers(other.method) &&
		p.host.covers(&other.host, p.broad, other.broad) &&
		p.path.covers(&other.path, p.broad, other.broad)
}

func (p *Pattern) matches(u *URL) bool {
	return (p.https && u.Scheme == "https" || p.http && u.Scheme == "http") &&
		(!p.hasPort || p.port == u.Port) && p.method.matches(u, p.broad) &&
		p.host.matches(u.Host, u.IP, p.broad) && p.path.matches(u, p.broad)
}

// wildcard reports whether text matches glob, in which only "*" is special. The
// earliest place for each literal is always right, so it never backtracks.
func wildcard(glob, text string) bool {
	literal, glob, starred := strings.Cut(glob, "*")
	text, ok := strings.CutPrefix(text, literal)
	if !ok || !starred {
		return ok && text == ""
	}
	for ok {
		if literal, glob, starred = strings.Cut(glob, "*"); !starred {
			return strings.HasSuffix(text, literal)
		}
		_, text, ok = strings.Cut(text, literal)
	}
	return false
}
