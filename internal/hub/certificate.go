package hub

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// certificateStore keeps the hub's own certificate and its key, as one PEM text.
type certificateStore interface {
	// load returns nil if there is none.
	load(context.Context, *Backend) ([]byte, error)
	// create stores the first.
	create(ctx context.Context, b *Backend, text []byte) error
}

// keepCertificate returns the hub's own certificate. If it has none yet, that is the one offered.
func (b *Backend) keepCertificate(ctx context.Context, offered []byte) ([]byte, error) {
	if text, err := b.certificates.load(ctx, b); text != nil || err != nil {
		return text, err
	}
	failure := b.certificates.create(ctx, b, offered)
	text, err := b.certificates.load(ctx, b) // another replica's may have come first
	if text == nil {
		return nil, errors.Join(errors.New("the hub's certificate could not be stored"), failure, err)
	}
	return text, nil
}

// ownCertificate returns the hub's own certificate, and first makes one if there is none.
func (b *Backend) ownCertificate(ctx context.Context) (tls.Certificate, error) {
	text, err := newCertificate()
	if err == nil {
		text, err = b.keepCertificate(ctx, text)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(text, text)
}

// certificateFile is the path of the certificate of an embedded hub, or of a backup.
type certificateFile string

func (f certificateFile) load(context.Context, *Backend) ([]byte, error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := tls.X509KeyPair(text, text); err != nil {
		return nil, fmt.Errorf("%w; restore it from a backup, or delete it and give every member a new link", durable.Damaged(string(f), err))
	}
	return text, nil
}

func (f certificateFile) create(_ context.Context, _ *Backend, text []byte) error {
	return durable.WriteFile(string(f), text)
}

// sealedCertificate is the one that replicas share. It is a private file, sealed with AES-GCM under the account's key, so that
// whoever reads the bucket cannot pose as the hub. Version 1 of an entry of its own names it, so all replicas take the same.
type sealedCertificate struct{ key *ecdsa.PrivateKey }

func (sealedCertificate) entry(b *Backend) onchain.Entry {
	return onchain.Entry{Publisher: b.Sender.Address(), Name: "certificate"}
}

func (s sealedCertificate) cipher() cipher.AEAD {
	// None of these fails with a key of 32 bytes.
	key, _ := hkdf.Key(sha256.New, crypto.FromECDSA(s.key), nil, "clawguard hub certificate 1", 32)
	block, _ := aes.NewCipher(key)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

func (s sealedCertificate) load(ctx context.Context, b *Backend) ([]byte, error) {
	records, err := b.Registry.Records(ctx, []onchain.Query{{Entry: s.entry(b), Version: 1}})
	if err != nil || records[0].Versions == 0 {
		return nil, err
	}
	sealed, err := storage.Fetch(ctx, b.Private, records[0].Manifest)
	if err != nil {
		return nil, fmt.Errorf("reading the hub's certificate: %w", err)
	}
	return s.cipher().Open(nil, nil, sealed, nil)
}

func (s sealedCertificate) create(ctx context.Context, b *Backend, text []byte) error {
	defer b.takeTurn(ctx)()
	refs, err := b.Private.Put(ctx, s.cipher().Seal(nil, nil, text, nil))
	if err == nil {
		_, err = b.Registry.Publish(ctx, b.Sender, s.entry(b), 1, refs[0])
	}
	return err
}

// newCertificate names no host, and outlasts the hub, since members know it by its key alone.
func newCertificate() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "ClawGuard hub"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(100, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), err
}
