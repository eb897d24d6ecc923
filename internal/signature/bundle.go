package signature

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

const (
	payloadType     = "application/vnd.in-toto+json"
	maxCertificates = 10
	maxNameSize     = 200
)

// algorithms are by the size of the curve. The format has no others.
var algorithms = map[int]x509.SignatureAlgorithm{256: x509.ECDSAWithSHA256, 384: x509.ECDSAWithSHA384, 521: x509.ECDSAWithSHA512}

type bundle struct {
	Material struct {
		Chain struct {
			Certificates []rawCertificate `json:"certificates"`
		} `json:"x509CertificateChain"`
		// A keyless signature has these.
		Certificate *rawCertificate `json:"certificate"`
		LogEntries  []any           `json:"tlogEntries"`
		PublicKey   any             `json:"publicKey"`
	} `json:"verificationMaterial"`
	Envelope struct {
		Payload     []byte `json:"payload"`
		PayloadType string `json:"payloadType"`
		Signatures  []struct {
			Sig []byte `json:"sig"`
		} `json:"signatures"`
	} `json:"dsseEnvelope"`
}

type rawCertificate struct {
	Bytes []byte `json:"rawBytes"`
}

// open returns a bundle's signer, and the payload that they signed.
func open(data []byte) (Signer, []byte, error) {
	var b bundle
	if len(data) > maxSize {
		return Signer{}, nil, fmt.Errorf("is past the limit of %d MiB", maxSize>>20)
	} else if err := json.Unmarshal(data, &b); err != nil {
		return Signer{}, nil, fmt.Errorf("is not a Sigstore bundle: %w", err)
	}
	envelope := b.Envelope
	switch {
	case b.Material.Certificate != nil || len(b.Material.LogEntries) > 0:
		return Signer{}, nil, fmt.Errorf("%w: it is keyless, which takes Sigstore's roots and log", ErrUncheckable)
	case b.Material.PublicKey != nil:
		return Signer{}, nil, fmt.Errorf("%w: it does not hold its key", ErrUncheckable)
	case envelope.PayloadType != payloadType || len(envelope.Signatures) != 1:
		return Signer{}, nil, errors.New("is not one signature of an in-toto statement")
	}
	leaf, root, err := checkChain(b.Material.Chain.Certificates)
	if err != nil {
		return Signer{}, nil, fmt.Errorf("has unsound certificates: %w", err)
	}
	key, ok := leaf.PublicKey.(*ecdsa.PublicKey)
	if !ok {
		return Signer{}, nil, fmt.Errorf("%w: its key is not an ECDSA one", ErrUncheckable)
	}
	signed := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(envelope.Payload), envelope.Payload)
	if leaf.CheckSignature(algorithms[key.Params().BitSize], signed, envelope.Signatures[0].Sig) != nil {
		return Signer{}, nil, errors.New("was not made with its certificate's key, or has been altered")
	}
	// The organisation outlasts a signing certificate, whose common name often has a serial number.
	name := cmp.Or(strings.Join(leaf.Subject.Organization, ", "), leaf.Subject.CommonName)
	if name == "" || len(name) > maxNameSize || strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return Signer{}, nil, errors.New("names no signer in plain text")
	}
	return Signer{name, fmt.Sprintf("%x", sha256.Sum256(root.Raw))}, envelope.Payload, nil
}

// checkChain checks that the first certificate may sign, and was issued under the last.
func checkChain(raw []rawCertificate) (leaf, root *x509.Certificate, err error) {
	if len(raw) == 0 || len(raw) > maxCertificates {
		return nil, nil, fmt.Errorf("there must be 1 to %d", maxCertificates)
	}
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning}}
	for _, one := range raw {
		if root, err = x509.ParseCertificate(one.Bytes); err != nil {
			return nil, nil, err
		}
		leaf = cmp.Or(leaf, root)
		options.Intermediates.AddCert(root)
	}
	if leaf.KeyUsage&x509.KeyUsageDigitalSignature == 0 && !slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageCodeSigning) {
		return nil, nil, errors.New("the first is not for signing")
	}
	options.Roots.AddCert(root)
	options.CurrentTime = leaf.NotBefore // a signature has no date, and outlives its certificate
	_, err = leaf.Verify(options)
	return leaf, root, err
}
