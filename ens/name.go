package ens

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// maxNameLength is the length of the longest name, as in DNS and in the skill
// registry.
const maxNameLength = 255

// Normalize returns the name in the form that ENS hashes. It handles the part of
// ENSIP-15 that needs no tables: ASCII letters are lower-cased, and each label
// must then be a-z, 0-9 and hyphens, without "--" as its third and fourth
// characters. Any other name is refused, because a guess could name another.
func Normalize(name string) (string, error) {
	if len(name) > maxNameLength {
		return "", fmt.Errorf("the ENS name %.40q... has %d bytes; the most is %d", name, len(name), maxNameLength)
	}
	for _, r := range name {
		if !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.", r) {
			return "", fmt.Errorf("the ENS name %q has the character %+q; use only a-z, 0-9 and hyphens between the dots", name, r)
		}
	}
	for label := range strings.SplitSeq(name, ".") {
		if label == "" {
			return "", fmt.Errorf("the ENS name %q has an empty label; a name looks like my-skill.example.eth", name)
		}
		if len(label) >= 4 && label[2:4] == "--" {
			return "", fmt.Errorf(`the ENS name %q has "--" as the third and fourth characters of %q, which ENS reserves`, name, label)
		}
	}
	return strings.ToLower(name), nil
}

// Namehash returns the EIP-137 node of a name that [Normalize] returned. The
// empty name is the root.
func Namehash(name string) common.Hash {
	var node common.Hash
	if name == "" {
		return node
	}
	for _, label := range slices.Backward(strings.Split(name, ".")) {
		node = crypto.Keccak256Hash(node[:], labelhash(label).Bytes())
	}
	return node
}

func labelhash(label string) common.Hash { return crypto.Keccak256Hash([]byte(label)) }

// dnsEncode returns a normalised name as ENSIP-10 passes it: each label after
// its length, and then a zero.
func dnsEncode(name string) []byte {
	encoded := make([]byte, 0, len(name)+2)
	for label := range strings.SplitSeq(name, ".") {
		encoded = append(append(encoded, byte(len(label))), label...)
	}
	return append(encoded, 0)
}

// withAncestors returns the name and each name above it, down to the empty root.
func withAncestors(name string) []string {
	names := []string{name}
	for name != "" {
		_, name, _ = strings.Cut(name, ".")
		names = append(names, name)
	}
	return names
}

func firstLabel(name string) string {
	label, _, _ := strings.Cut(name, ".")
	return label
}
