package proxy

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

// fillCredentials puts the secrets for a URL into a request's headers for credentials. A URL and a body get
// none, as a server may publish those. If a placeholder is left anywhere, it returns the place and a [vault.StrayError].
func fillCredentials(secrets *vault.Vault, r *http.Request, to hosts.URL) (place string, err error) {
	if secrets.Empty() {
		return "", nil
	}
	if err := secrets.Stray([]byte(to.Host + to.Path)); err != nil {
		return "a URL", err
	}
	for name, values := range r.Header {
		for i := range values {
			if secret.HoldsCredentials(name) {
				values[i] = fill(secrets, to, values[i])
			}
			if err := secrets.Stray([]byte(values[i])); err != nil {
				return "the header " + name + " of a request to " + to.Origin(), err
			}
		}
	}
	return "", nil
}

func fill(secrets *vault.Vault, to hosts.URL, value string) string {
	scheme, encoded, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return secrets.Fill(to, value)
	}
	login, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if filled := secrets.Fill(to, string(login)); err == nil && filled != string(login) {
		return scheme + " " + base64.StdEncoding.EncodeToString([]byte(filled))
	}
	return secrets.Fill(to, value) // the secret may be a login that is encoded already
}

// secretsIn returns those that [fillCredentials] would put into a request.
func secretsIn(secrets *vault.Vault, r *http.Request, to hosts.URL) (found []secret.Binding) {
	if secrets.Empty() {
		return nil
	}
	for name, values := range r.Header {
		if !secret.HoldsCredentials(name) {
			continue
		}
		for _, value := range values {
			if scheme, encoded, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
				login, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded)) // what is no base64 is searched as it is
				value += " " + string(login)
			}
			found = append(found, secrets.In(to, value)...)
		}
	}
	return found
}
