package proxy

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/source"
	"github.com/clawguard/clawguard/internal/set"
)

// NodeVariable names authorities that Node.js trusts beside its own.
const NodeVariable = "NODE_EXTRA_CA_CERTS"

// BundleVariables name the file of authorities that some program trusts.
var BundleVariables = strings.Fields(NodeVariable + ` SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT AWS_CA_BUNDLE
	CARGO_HTTP_CAINFO DENO_CERT GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HTTPLIB2_CA_CERTS NIX_SSL_CERT_FILE npm_config_cafile NPM_CONFIG_CAFILE`)

// systemBundles are where Linux distributions keep theirs.
var systemBundles = strings.Fields("/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem")

const maxBundle = 8 << 20

// Authorities are those that a command must trust, in PEM. Both are empty if the proxy opens no TLS.
type Authorities struct {
	// Bundle has the proxy's, the user's and, if any host needs them, the system's. Extra has the proxy's, and the user's for Node.js.
	Bundle, Extra string
	// Complete says that no host which the command can reach needs any other.
	Complete bool
}

// Authorities returns those for the proxy's command.
func (p *Proxy) Authorities() Authorities {
	if p.opener == nil {
		return Authorities{}
	}
	own, files := p.opener.authority.pem(), usersBundles()
	if !p.opener.opensAll { // curl and Python take some 20 ms to load these, often for each connection
		files = append(files, systemBundle())
	}
	return Authorities{Bundle: own + certificatesIn(files), Extra: own + certificatesIn([]string{os.Getenv(NodeVariable)}), Complete: p.opener.opensAll}
}

// reachesOnlySecretsHosts reports whether each host that some rules grant has a secret whose value was found.
func (p *Proxy) reachesOnlySecretsHosts(rules *policy.Confinement) bool {
	return rules.ReachesOnly(slices.DeleteFunc(rules.Secrets(), func(b secret.Binding) bool {
		return !p.config.Secrets.Serves(hosts.URL{Scheme: "https", Host: b.Host, Port: b.Port})
	}))
}

// checkBundle warns if new rules grant a host whose authority was left out of the command's bundle.
func (p *Proxy) checkBundle(rules *policy.Confinement) {
	if p.opener != nil && p.opener.opensAll && !p.reachesOnlySecretsHosts(rules) {
		p.warn(rules.Sandbox() + " has been granted another host. If a program there does not trust that host's certificate, start the command again")
	}
}

func systemBundle() string {
	for _, name := range systemBundles {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}

// usersBundles returns the files that the user's variables and npm's settings name, but for the system's.
func usersBundles() []string {
	files := source.NpmAuthorities()
	for _, name := range BundleVariables {
		files = set.Add(files, os.Getenv(name))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" || slices.Contains(systemBundles, file) })
}

// certificatesIn returns those in some files, each once, and nothing else that the files hold.
func certificatesIn(files []string) string {
	var all strings.Builder
	seen := map[string]bool{}
	for _, file := range files {
		text, _ := checkout.ReadFile(file, maxBundle) // one that cannot be read adds no trust
		for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
				seen[string(block.Bytes)] = true
				_ = pem.Encode(&all, block) // it has just been read
			}
		}
	}
	return all.String()
}

// trustedAuthorities are those under which the proxy verifies a server: the system's, and the user's.
var trustedAuthorities = sync.OnceValue(func() *x509.CertPool {
	system, _ := x509.SystemCertPool() // without it, only the user's are trusted
	pool := cmp.Or(system, x509.NewCertPool())
	pool.AppendCertsFromPEM([]byte(certificatesIn(usersBundles())))
	return pool
})
