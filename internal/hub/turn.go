package hub

import (
	"context"
	"crypto/rand"
	"time"
)

const (
	// turnLife is how long the others wait for a replica that was killed in its turn.
	turnLife  = 3 * time.Second
	turnPause = 20 * time.Millisecond
)

// takeTurn waits until no other replica is using the account's next nonce. A turn only saves time and fees, as the contract
// takes one change of each number whatever happens. So while Redis is down there are no turns, and a revocation still goes out.
func (b *Backend) takeTurn(ctx context.Context) (end func()) {
	if b.Redis == nil {
		return func() {}
	}
	self := []byte(rand.Text())
	swap := func(old, next []byte) (bool, error) {
		return b.Redis.Swap(ctx, "hub-turn", b.Sender.Address().Hex(), old, next, turnLife)
	}
	for {
		if taken, err := swap(nil, self); err != nil {
			return func() {}
		} else if taken {
			break
		}
		time.Sleep(turnPause)
	}
	ended := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(turnLife / 3):
				_, _ = swap(self, self) // a turn that is lost only costs time
			case <-ended:
				return
			}
		}
	}()
	return func() {
		close(ended)
		_, _ = swap(self, nil) // or else it expires
	}
}
