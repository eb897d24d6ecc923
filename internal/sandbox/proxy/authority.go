package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// lifetime outlasts any one command, such as an MCP server. Only that command ever trusts the authority.
const lifetime = 365 * 24 * time.Hour

// authority signs certificates for one command. Its keys are only ever in this process's memory.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	// hostKey is that of every host's certificate.
	hostKey *ecdsa.PrivateKey
	// signed holds a *tls.Certificate for each host.
	signed sync.Map
}

func newAuthority() (a *authority, err error) {
	a = &authority{}
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.hostKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	own := template("ClawGuard sandbox " + rand.Text())
	own.IsCA, own.MaxPathLenZero, own.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, own, own, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.certificate, err = x509.ParseCertificate(der)
	return a, err
}

func template(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(lifetime), BasicConstraintsValid: true}
}

func (a *authority) pem() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw}))
}

// sign returns a certificate for the names of one server.
func (a *authority) sign(names []hosts.URL) (*tls.Certificate, error) {
	host, key := template("ClawGuard sandbox proxy"), ""
	host.KeyUsage, host.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	for _, url := range names {
		key += url.Host + " "
		if url.IP.IsValid() {
			host.IPAddresses = append(host.IPAddresses, net.IP(url.IP.AsSlice()))
		} else {
			host.DNSNames = append(host.DNSNames, url.Host)
		}
	}
	if known, ok := a.signed.Load(key); ok {
		return known.(*tls.Certificate), nil
	}
	der, err := x509.CreateCertificate(rand.Reader, host, a.certificate, a.hostKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	certificate := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.hostKey}
	a.signed.Store(key, certificate)
	return certificate, nil
}
