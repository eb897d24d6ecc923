package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/internal/signature"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// pinSigner puts the signer of the files in the manifest, and returns the risks in their signature.
// A bad one only counts as none: whoever forged it could as well have deleted it.
func (a *Adoption) pinSigner(files []manifest.Content, earlier signature.Signer) (risks []string, err error) {
	m := a.packed.Manifest
	signer, fault := signature.Verify(files, marks.ReaderIn(a.Folder))
	if a.Signer, a.SignerRoot = signer.Name, signer.Root; signer != signature.Of(m.Origin) {
		m.Origin.Signer, m.Origin.SignerRoot = signer.Name, signer.Root
		if a.packed.Bytes, err = m.Encode(); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Folder, err)
		}
		a.packed.Hash = sha256.Sum256(a.packed.Bytes)
	}
	if earlier.Name != "" && signer != earlier {
		now := "has no good signature"
		if signer.Name != "" {
			now = fmt.Sprintf("is signed as %q, under sha256:%s", signer.Name, signer.Root)
		}
		a.newSigner = fmt.Sprintf("it was signed as %q, under sha256:%s, and now %s", earlier.Name, earlier.Root, now)
		if fault != nil {
			a.newSigner += ": that " + fault.Error()
		}
		return []string{a.newSigner}, nil
	}
	if errors.Is(fault, signature.ErrUncheckable) {
		return []string{"it counts as unsigned, since its signature " + fault.Error()}, nil
	} else if fault != nil {
		return []string{"it is not as it was signed: its signature " + fault.Error()}, nil
	}
	present := func(dir string) bool { _, err := os.Lstat(filepath.Join(a.Folder, dir)); return err == nil }
	if i := slices.IndexFunc(m.Generated, present); i >= 0 && signer.Name != "" {
		return []string{"its signature does not cover " + m.Generated[i]}, nil
	}
	return nil, nil
}

// CheckSigner refuses a version that has lost the earlier one's signer, unless the user accepts that.
// Until then it cannot be adopted.
func (a *Adoption) CheckSigner(accept bool) error {
	if accept {
		a.newSigner = ""
	}
	if a.newSigner == "" {
		return nil
	}
	return snapshot.Refuse(snapshot.ErrTampered, "%s: %s; if you trust that, run the command again with --accept-publisher", a.SkillID, a.newSigner)
}
