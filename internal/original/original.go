// Package original reads the manifests that the TypeScript ClawGuard stored.
package original

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// MaxSize is the size of the largest manifest of the original ClawGuard, in bytes.
const MaxSize = 1 << 20

// hashedKeys holds the keys that the TypeScript ClawGuard hashes, in its order.
type hashedKeys struct {
	SkillID      string   `json:"skillId"`
	AllowedTools []string `json:"allowedTools"`
	BlockedTools []string `json:"blockedTools"`
	Limit        *int     `json:"maxExternalCallsPerSession"`
}

// Decode reads a manifest that the TypeScript ClawGuard stored. It has
// no schema and pins no files.
//
// Its hash is the SHA-256 of hashed, not of the stored bytes: four of its keys,
// as compact JSON, with the lists sorted. Those bytes decode to the same manifest.
func Decode(data []byte) (m *manifest.Manifest, hashed []byte, err error) {
	var stored struct {
		hashedKeys
		CreatedAt    string `json:"createdAt"`
		ManifestHash string `json:"manifestHash"`
	}
	if len(data) > MaxSize {
		return nil, nil, fmt.Errorf("it is larger than %d bytes", MaxSize)
	}
	if err := json.Unmarshal(data, &stored, json.RejectUnknownMembers(true)); err != nil {
		return nil, nil, errors.New("it is not a manifest of the original ClawGuard")
	}
	o := stored.hashedKeys
	if !manifest.ValidLabel(o.SkillID) || o.AllowedTools == nil || o.BlockedTools == nil || o.Limit == nil || *o.Limit < 0 || *o.Limit > limits.MaxCallLimit {
		return nil, nil, errors.New("it lacks a valid id, list of tools or limit")
	}
	for i, text := range slices.Concat(o.AllowedTools, o.BlockedTools) {
		if _, err := manifest.ParseEntry(text); err != nil {
			return nil, nil, err
		}
		if i < len(o.AllowedTools) && strings.ContainsAny(text, "*(") {
			return nil, nil, fmt.Errorf("it grants %q, which was one tool's name and would now grant more", text)
		}
	}
	// The names are ASCII, so this is JavaScript's order too.
	slices.Sort(o.AllowedTools)
	slices.Sort(o.BlockedTools)
	if hashed, err = json.Marshal(o); err != nil {
		return nil, nil, err
	}
	return &manifest.Manifest{SkillID: o.SkillID, Files: []manifest.File{}, Declaration: manifest.Declaration{
		AllowedTools: slices.Compact(o.AllowedTools), BlockedTools: slices.Compact(o.BlockedTools),
		Constraints: manifest.Constraints{MaxExternalCallsPerSession: o.Limit},
	}}, hashed, nil
}

// Is reports whether m came from [Decode], and so pins no files.
func Is(m *manifest.Manifest) bool { return m.Schema == 0 }
