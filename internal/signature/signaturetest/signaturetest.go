// Package signaturetest signs skills, for tests.
package signaturetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Key is a private key with its certificates, from its own to the root.
type Key struct {
	private *ecdsa.PrivateKey
	Chain   []*x509.Certificate
}

// NewKey makes a key that has long expired. With no issuer it is a root, and otherwise one for signing.
func NewKey(t testing.TB, organisation string, issuer *Key) *Key {
	private, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{Organization: []string{organisation}, CommonName: rand.Text()},
		NotBefore: time.Unix(1e9, 0), NotAfter: time.Unix(1e9+1e6, 0), BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature}
	parent, signing, above := template, private, []*x509.Certificate(nil)
	if issuer == nil {
		template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
	} else {
		parent, signing, above = issuer.Chain[0], issuer.private, issuer.Chain
	}
	raw, err := x509.CreateCertificate(rand.Reader, template, parent, private.Public(), signing)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(raw)
	require.NoError(t, err)
	return &Key{private, append([]*x509.Certificate{certificate}, above...)}
}

type object = map[string]any

// Sign returns the skill.oms.sig for files, which are by path. It asks that .github be ignored.
func (k *Key) Sign(t testing.TB, files map[string]string) string {
	var resources, certificates []object
	all := sha256.New()
	for name, text := range files {
		hash := sha256.Sum256([]byte(text))
		all.Write(hash[:])
		resources = append(resources, object{"name": name, "algorithm": "sha256", "digest": fmt.Sprintf("%x", hash)})
	}
	payload, err := json.Marshal(object{
		"_type": "https://in-toto.io/Statement/v1", "predicateType": "https://model_signing/signature/v1.0",
		"subject":   []object{{"name": "skill", "digest": object{"sha256": fmt.Sprintf("%x", all.Sum(nil))}}},
		"predicate": object{"resources": resources, "serialization": object{"method": "files", "ignore_paths": []string{".github"}}},
	})
	require.NoError(t, err)
	digest := sha512.Sum384(fmt.Appendf(nil, "DSSEv1 28 application/vnd.in-toto+json %d %s", len(payload), payload))
	sig, err := ecdsa.SignASN1(rand.Reader, k.private, digest[:])
	require.NoError(t, err)
	for _, certificate := range k.Chain {
		certificates = append(certificates, object{"rawBytes": certificate.Raw})
	}
	bundle, err := json.Marshal(object{
		"verificationMaterial": object{"x509CertificateChain": object{"certificates": certificates}, "tlogEntries": []object{}},
		"dsseEnvelope":         object{"payload": payload, "payloadType": "application/vnd.in-toto+json", "signatures": []object{{"sig": sig}}},
	})
	require.NoError(t, err)
	return string(bundle)
}
