// Package signature verifies a skill's skill.oms.sig, which is in the OpenSSF Model Signing format: a
// Sigstore bundle whose DSSE envelope holds an in-toto statement that lists each file's SHA-256.
//
// It trusts no authority. A signature shows that the files were signed under the certificates that
// come with it, which anyone can make, with any name in them. So it proves that two versions have
// one signer, and proves who that is only to someone who knows the root's fingerprint.
package signature

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/manifest"
)

// File is the name of the signature, at the top of a skill's folder.
const File = "skill.oms.sig"

const (
	maxSize       = 8 << 20
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://model_signing/signature/v1.0"
)

// ErrUncheckable means that a signature is of a kind that can be called neither good nor bad here.
var ErrUncheckable = errors.New("cannot be checked")

// Signer is who signed. The zero value is nobody.
type Signer struct {
	// Name is the organisation in the signing certificate or, if it has none, its common name.
	Name string
	// Root is the SHA-256, in hex, of the certificate at the top of the chain.
	Root string
}

// Of returns the signer that an adopted skill was pinned with.
func Of(origin *manifest.Origin) Signer {
	if origin == nil {
		return Signer{}
	}
	return Signer{origin.Signer, origin.SignerRoot}
}

// String says no more than is known.
func (s Signer) String() string {
	if s == (Signer{}) {
		return ""
	}
	return fmt.Sprintf("%q, a name that nobody vouches for, under the root certificate sha256:%s", s.Name, s.Root)
}

// Verify returns who signed all of a skill's files, or nobody if there is no signature. A file that is
// not signed is an error, whatever the signature says to ignore, unless it is an installer's mark.
// An error reads as what follows "its signature".
func Verify(files []manifest.Content, read marks.Reader) (Signer, error) {
	at := slices.IndexFunc(files, func(file manifest.Content) bool { return file.Path == File })
	if at < 0 {
		return Signer{}, nil
	}
	signer, payload, err := open(files[at].Data)
	if err != nil {
		return Signer{}, err
	}
	signed, err := readStatement(payload)
	if err != nil {
		return Signer{}, err
	}
	for _, file := range files {
		hash, listed := signed[file.Path]
		delete(signed, file.Path)
		switch {
		case file.Path == File:
		case !listed && !marks.IsAdded(file.Path, file.Data, read):
			return Signer{}, fmt.Errorf("does not cover %.200q", file.Path)
		case listed && (file.Fault != nil || !marks.Same(file.Path, file.Data, hash, marks.Hash{})):
			return Signer{}, fmt.Errorf("does not match %.200q, which an installer or an edit has changed", file.Path)
		}
	}
	if len(signed) > 0 {
		return Signer{}, fmt.Errorf("lists %.200q, which is missing", slices.Min(slices.Collect(maps.Keys(signed))))
	}
	return signer, nil
}

// readStatement returns the signed files' hashes, by path.
func readStatement(payload []byte) (map[string]marks.Hash, error) {
	var statement struct {
		Type    string `json:"_type"`
		Subject []struct {
			Digest map[string]string `json:"digest"`
		} `json:"subject"`
		PredicateType string `json:"predicateType"`
		Predicate     struct {
			Serialization struct {
				Method string `json:"method"`
			} `json:"serialization"`
			Resources []struct {
				Name      string `json:"name"`
				Algorithm string `json:"algorithm"`
				Digest    string `json:"digest"`
			} `json:"resources"`
		} `json:"predicate"`
	}
	if err := json.Unmarshal(payload, &statement); err != nil {
		return nil, fmt.Errorf("holds no statement: %w", err)
	}
	if statement.Type != statementType || statement.PredicateType != predicateType || statement.Predicate.Serialization.Method != "files" {
		return nil, fmt.Errorf("%w: it is not a list of whole files in version 1.0 of the format", ErrUncheckable)
	}
	signed, all := map[string]marks.Hash{}, sha256.New()
	for _, resource := range statement.Predicate.Resources {
		if resource.Algorithm != "sha256" {
			return nil, fmt.Errorf("%w: it hashes with %.40q", ErrUncheckable, cmp.Or(resource.Algorithm, "nothing"))
		}
		hash, err := hex.DecodeString(resource.Digest)
		if _, twice := signed[resource.Name]; twice || err != nil || len(hash) != sha256.Size {
			return nil, fmt.Errorf("lists %.200q twice, or with no SHA-256", resource.Name)
		}
		signed[resource.Name] = marks.Hash(hash)
		all.Write(hash)
	}
	if len(statement.Subject) != 1 || statement.Subject[0].Digest["sha256"] != hex.EncodeToString(all.Sum(nil)) {
		return nil, errors.New("has a subject that is not its list of files")
	}
	return signed, nil
}
