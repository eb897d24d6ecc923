package snapshot

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// maxNameLength keeps a name, with a suffix, within a file name's 255 bytes.
const maxNameLength = 230

// Ref selects a published skill: a bare name, or one version or hash of it.
type Ref struct {
	Name    string // a full ENS name
	Version uint32
	Hash    storage.Hash
}

// IsFolder reports whether a SKILL argument means a folder, not a name.
func IsFolder(skill string) bool {
	return skill == "." || skill == ".." || strings.ContainsAny(skill, "/"+string(os.PathSeparator))
}

// IsBadFolder reports whether a skill is refused because it is a folder that cannot be used at
// all. One that holds a pinned skill is like that skill's name: its calls are denied, with the reason.
func IsBadFolder(skill string, refused error) bool {
	_, byNetwork := errors.AsType[*Refusal](refused)
	return refused != nil && IsFolder(skill) && !byNetwork && !errors.Is(refused, ErrUnreachable)
}

// ParseRef reads NAME, NAME@VERSION or NAME@0xHASH. A name with no dot is an id
// under parent.
func ParseRef(text, parent string) (Ref, error) {
	name, at, pinned := strings.Cut(text, "@")
	if _, err := storage.ParseHash(name); err == nil {
		return Ref{}, fmt.Errorf("a hash alone does not say whose revocations count; write NAME@%s", name)
	}
	if !strings.Contains(name, ".") {
		if parent == "" {
			return Ref{}, fmt.Errorf("%.80q is only an id, and this network has no parent name; give the full ENS name, or set CLAWGUARD_PARENT", name)
		}
		name += "." + parent
	}
	// Only ASCII is lowered: strings.ToLower would turn the Kelvin sign into k.
	ref := Ref{Name: strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)}
	if len(name) > maxNameLength {
		return Ref{}, fmt.Errorf("%.40q… is not a skill name: it is longer than %d characters", text, maxNameLength)
	}
	for label := range strings.SplitSeq(ref.Name, ".") {
		if !manifest.ValidLabel(label) {
			return Ref{}, fmt.Errorf("%q is not a skill name: the part %q must be 1 to 63 of a-z, 0-9 and -; for a folder, write ./%s", text, label, text)
		}
	}
	if !pinned {
		return ref, nil
	}
	if hash, err := storage.ParseHash(at); err == nil && !hash.IsZero() {
		ref.Hash = hash
	} else if version, err := strconv.ParseUint(strings.TrimPrefix(at, "v"), 10, 32); err == nil && version > 0 {
		ref.Version = uint32(version)
	} else {
		return Ref{}, fmt.Errorf("%.320q: after @ comes a version, counted from 1, or a manifest hash; for a label such as 1.2.0, `clawguard inspect` gives the number", text)
	}
	return ref, nil
}

// IsBare reports whether r follows new versions.
func (r Ref) IsBare() bool { return r.Version == 0 && r.Hash.IsZero() }

// SkillID is the id that the skill's manifest must carry.
func (r Ref) SkillID() string {
	id, _, _ := strings.Cut(r.Name, ".")
	return id
}

func (r Ref) String() string { return r.Name + r.suffix() }

func (r Ref) suffix() string {
	switch {
	case r.Version != 0:
		return "@" + strconv.FormatUint(uint64(r.Version), 10)
	case !r.Hash.IsZero():
		return "@" + r.Hash.String()
	}
	return ""
}
