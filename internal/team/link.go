package team

import (
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/storage"
)

// Address says where a hub is, and how to know it.
type Address struct {
	// URL is https://HOST[:PORT], and perhaps a path.
	URL string `json:"url"`
	// Pin is the SHA-256 of the public key in the hub's certificate.
	Pin storage.Hash `json:"pin"`
	// OwnCertificate says that the hub made that certificate, so no other is accepted. Otherwise
	// so is any that the system's authorities vouch for, as the operator will renew theirs.
	OwnCertificate bool `json:"ownCertificate"`
}

// Link is all that a machine needs to reach a team: an invitation, a token for CI, or a home's own membership.
//
// As text it is URL/join#CODE. The code is unpadded base32 of a byte that says whether the certificate is
// the hub's own, the pin, the team's id, the secret, and a CRC-32 of the URL and those. A browser sends none of it.
type Link struct {
	Address
	Team   storage.Hash `json:"team"`
	Secret Secret       `json:"secret"`
}

// linkCode is a link's code, before its checksum.
type linkCode struct {
	OwnCertificate    bool
	Pin, Team, Secret storage.Hash
}

const linkPath = "/join#"

// linkEncoding has only letters and digits, so no piece of a wrapped link looks like a flag, or like markup.
var linkEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// CleanURL returns a hub's URL as a link holds it.
func CleanURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return "", errors.New("a hub's address is https://HOST or https://HOST:PORT")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// Text returns the link as people pass it on. It holds the secret.
func (l Link) Text() string {
	code, _ := binary.Append(nil, binary.BigEndian, linkCode{l.OwnCertificate, l.Pin, l.Team, l.Secret.Seed}) // its size is fixed
	code = binary.BigEndian.AppendUint32(code, crc32.ChecksumIEEE(append([]byte(l.URL), code...)))
	return l.URL + linkPath + linkEncoding.EncodeToString(code)
}

// ParseLink reads a link, which may have been wrapped or quoted on its way, or copied with the
// name that `hub invite` prints before it. Its errors repeat none of it.
func ParseLink(text string) (Link, error) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	text = strings.TrimRightFunc(text[max(0, strings.Index(text, "https://")):], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	address, encoded, found := strings.Cut(text, linkPath)
	address, err := CleanURL(address)
	if !found || err != nil {
		return Link{}, fmt.Errorf("that is not an invitation, which looks like https://HOST%sCODE; an admin makes one with `clawguard hub invite NAME`", linkPath)
	}
	var code linkCode
	raw, _ := linkEncoding.DecodeString(encoded) // any fault shows in the comparison below
	_, _ = binary.Decode(raw, binary.BigEndian, &code)
	link := Link{Address{address, code.Pin, code.OwnCertificate}, code.Team, Secret{code.Secret}}
	if link.Text() != address+linkPath+encoded {
		return Link{}, errors.New("the link is mistyped or cut short, so nothing was sent; copy the whole of it again")
	}
	return link, nil
}
