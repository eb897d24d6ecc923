package all

import (
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Sender returns the host that sent a message to the hook that was set up for owner.
// That is the owner, unless the message shows another host that reads the owner's settings.
func Sender(owner *hosts.Host, message []byte) *hosts.Host {
	fields := hosts.FieldsOf(message)
	for _, h := range Hosts {
		if slices.Contains(h.RunsHooksOf, owner.Name) && h.Sent(fields) {
			return h
		}
	}
	return owner
}
