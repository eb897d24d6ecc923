package all

import (
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Sender returns the host that sent a message to the hook that was set up for owner.
// That is the owner, unless the message shows another host that reads the owner's settings.
func Sender(owner *hosts.Host, message []byte) *hosts.Host {
	var fields hosts.Fields
	for _, h := range Hosts {
		if !slices.Contains(h.RunsHooksOf, owner.Name) {
			continue
		}
		if fields == nil {
			fields = hosts.FieldsOf(message)
		}
		if h.Sent(fields) {
			return h
		}
	}
	return owner
}
