package drill

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"

	"github.com/clawguard/clawguard/internal/drill/cell"
)

// trustFiles are where the programs of the usual distributions look for the system's authorities.
var trustFiles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// secure has a cell's server speak TLS for some hosts, with a new certificate. That is the only one that the cell trusts.
func secure(c *cell.Cell, address string, hosts []string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	own := &x509.Certificate{Subject: pkix.Name{CommonName: "ClawGuard drill"}, DNSNames: hosts,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0)}
	der, err := x509.CreateCertificate(rand.Reader, own, own, key.Public(), key)
	if err != nil {
		return err
	}
	c.TLS = map[string]*tls.Config{address: {Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}}
	for _, name := range trustFiles {
		c.Files[name] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	return nil
}
