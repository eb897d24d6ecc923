package reach

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/set"
)

// HTTPSRemotes returns the hosts, with any port, at which the checkout round a folder has a remote over HTTPS
// with no password in its URL. If onlyKnown is set, a remote counts only if it is among some earlier [Remotes].
func HTTPSRemotes(dir string, known []string, onlyKnown bool) (addresses []string) {
	for _, urls := range checkout.Remotes(dir) {
		for _, url := range urls {
			rest, isHTTPS := strings.CutPrefix(url, "https://")
			address, _, _ := strings.Cut(rest, "/")
			user := address[:strings.LastIndexByte(address, '@')+1]
			if isHTTPS && !hidesHost(address) && !strings.Contains(user, ":") && (!onlyKnown || slices.Contains(known, repositoryAt(url))) {
				addresses = set.Add(addresses, address[len(user):])
			}
		}
	}
	slices.Sort(addresses)
	return addresses
}
