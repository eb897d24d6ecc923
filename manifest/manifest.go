// Package manifest turns a skill's folder into canonical bytes, and back.
//
// An author's side calls [Read] and then [Skill.Pack]. A reader's side calls
// [Decode], and may hold a folder or an archive against the result with
// [Manifest.CompareDir] and [Manifest.CompareArchive].
//
// # Stored format
//
// A manifest is one JSON object with no white space and its keys in this order:
//
//	schema           1, or 2 if it has an origin
//	skillId          an ENS label
//	origin           for an adopted skill: {source, path, ref, commit, plugin, signer, signerRoot}, each only if known
//	allowedTools     entries
//	blockedTools     entries
//	allowedExecBins, allowedFsRead, allowedFsWrite, allowedNetHosts
//	                 each only if declared, and then even if empty
//	allowedEnv       only if not empty
//	constraints      {maxExternalCallsPerSession if limited, requireUserConfirmation}
//	generated        folders whose contents are not pinned, if any
//	files            [{path, size, sha256, executable}], and in schema 2 gist and mark if set
//	archive          {root, sha256, size}
//
// Lists are sorted by their UTF-8 bytes, files by path, and hold no duplicates.
// A string escapes only the quote and the backslash. The manifest's hash is the
// SHA-256 of these bytes, as sha256sum computes it. A reader accepts only these exact bytes.
//
// The archive is an uncompressed POSIX tar file of the same files in the same order, with mode
// 0644 or 0755, and with owner, group and time 0. A long or non-ASCII path is a pax record.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// The versions of the stored format. An author's manifest keeps the first, so that its hash
// and its readers stay the same.
const (
	schema        = 1
	adoptedSchema = 2
)

// ErrNewerSchema means that a manifest was written by a newer ClawGuard.
var ErrNewerSchema = errors.New("the manifest has a newer format")

// Manifest pins a skill's declaration and every file of its folder.
type Manifest struct {
	Schema  int    `json:"schema"`
	SkillID string `json:"skillId"`
	// Origin is set if the skill's user made the manifest. The declaration is then what
	// that user agreed to, whatever the files say.
	Origin *Origin `json:"origin,omitempty"`
	Declaration
	// Generated holds the paths of folders whose contents are not pinned.
	Generated []string    `json:"generated,omitempty"`
	Files     []File      `json:"files"`
	Archive   storage.Ref `json:"archive,omitzero"`
}

// File is one pinned file. Its path is relative, with forward slashes.
type File struct {
	Path       string       `json:"path"`
	Size       int64        `json:"size"`
	SHA256     storage.Hash `json:"sha256"`
	Executable bool         `json:"executable"`
	// Gist is the hash of what is left of a file that installers rewrite. Mark says that a tool
	// added the file, so that a copy may lack it. Only an adopted skill's manifest stores the two.
	Gist storage.Hash `json:"gist,omitzero"`
	Mark bool         `json:"mark,omitzero"`
}

// Encode returns the canonical bytes of m, whatever the order of its lists.
// It refuses a manifest that [Decode] would refuse.
func (m *Manifest) Encode() ([]byte, error) {
	c := *m
	c.Declaration = c.canonical()
	c.Generated = sortedSet(c.Generated)
	c.Files = slices.Clone(c.Files)
	slices.SortFunc(c.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("invalid manifest: %w", err)
	}

	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(&c); err != nil {
		return nil, err
	}
	data := bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
	if len(data) > limits.MaxManifestSize {
		return nil, errTooLarge(len(data))
	}
	return data, nil
}

// Decode reads a manifest. It accepts only bytes that [Manifest.Encode] writes.
func Decode(data []byte) (*Manifest, error) {
	if len(data) > limits.MaxManifestSize {
		return nil, errTooLarge(len(data))
	}
	// Counted first, since an element costs two bytes to send and far more to hold.
	if countCommas(data) > limits.MaxManifestValues {
		return nil, fmt.Errorf("not a manifest: it holds more than %d values", limits.MaxManifestValues)
	}
	var m Manifest
	err := json.Unmarshal(data, &m)
	switch {
	case m.Schema > adoptedSchema:
		return nil, fmt.Errorf("%w: it has schema %d and this program reads %d; upgrade ClawGuard", ErrNewerSchema, m.Schema, adoptedSchema)
	case err != nil:
		return nil, fmt.Errorf("not a manifest: %w", err)
	case m.Schema == 0:
		return nil, errors.New("not a manifest: it has no schema number")
	}
	canonical, err := m.Encode()
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(canonical, data) {
		return nil, errors.New("invalid manifest: not in canonical form (a key is unknown, missing, repeated or out of order, or the text was reformatted)")
	}
	return &m, nil
}

// countCommas counts the commas of JSON text that are outside its strings.
func countCommas(data []byte) (n int) {
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == ',' && !inString:
			n++
		}
	}
	return n
}

func errTooLarge(size int) error {
	return fmt.Errorf("the manifest has %d bytes; the limit is %d", size, limits.MaxManifestSize)
}

func (m *Manifest) check() error {
	switch {
	case m.Schema != m.Origin.schema():
		return fmt.Errorf("schema is %d, not %d", m.Schema, m.Origin.schema())
	case !ValidLabel(m.SkillID):
		return fmt.Errorf("the skill id %.80q is not a valid label", m.SkillID)
	case m.Archive.Size <= 0 || m.Archive.Size > limits.MaxArchiveSize || m.Archive.Root.IsZero() || m.Archive.SHA256.IsZero():
		return fmt.Errorf("it must name an archive of 1 to %d bytes, by root and SHA-256", limits.MaxArchiveSize)
	}
	if err := cmp.Or(m.validate(), m.Origin.check()); err != nil {
		return err
	}
	return m.checkFiles()
}

// ValidLabel reports whether s can be a skill id: 1 to 63 of a-z, 0-9 and -,
// without hyphens in both the third and fourth places, which ENS reserves.
func ValidLabel(s string) bool {
	if s == "" || len(s) > 63 || len(s) >= 4 && s[2:4] == "--" {
		return false
	}
	return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
