package programs

import (
	"slices"
	"strings"
)

// The parts of variables' names, which stand between underscores.
const (
	// plainEndings say that a variable only describes a secret, or says where it is kept.
	plainEndings Set = "FILE PATH DIR SOCK NAME ID TYPE COUNT LIMIT"
	// secretEndings mark a secret after some other part, and secretParts anywhere.
	secretEndings Set = "KEY PASS PWD AUTH PAT DSN COOKIE SEED"
	secretParts   Set = "SECRET SECRETS PASSWD PASSPHRASE CREDENTIAL CREDENTIALS MNEMONIC WEBHOOK"
	// databases have a password in their URL.
	databases Set = "DATABASE DB REDIS MONGO MONGODB POSTGRES MYSQL"
)

// HostVariables name a host to which programs connect, in either case.
const HostVariables Set = "PGHOST MYSQL_HOST DOCKER_HOST HTTP_PROXY HTTPS_PROXY ALL_PROXY"

// LooksSecret reports whether a variable's name says that it holds a secret.
func LooksSecret(variable string) bool {
	parts := strings.Split(strings.ToUpper(variable), "_")
	last, isCompound := parts[len(parts)-1], len(parts) > 1
	switch {
	case plainEndings.Has(last):
		return false
	case isCompound && secretEndings.Has(last):
		return true
	case isCompound && (last == "URL" || last == "URI") && databases.Has(parts[len(parts)-2]):
		return true
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		return secretParts.Has(part) || strings.HasSuffix(part, "TOKEN") || strings.HasSuffix(part, "PASSWORD") || strings.HasSuffix(part, "APIKEY")
	})
}
