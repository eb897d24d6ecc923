package all

import (
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Read translates a message to the hook that was set up for owner, and returns the host that sent it, even with an error.
func Read(owner *hosts.Host, message []byte) (*hosts.Host, hosts.Event, error) {
	event, err := owner.Read(owner, message)
	if event.SenderIsSure {
		return owner, event, err
	}
	h := sender(owner, message)
	if h != owner {
		event, err = h.Read(h, message)
	}
	return h, event, err
}

// sender returns the owner, unless the message shows another host that reads the owner's settings.
func sender(owner *hosts.Host, message []byte) *hosts.Host {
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
