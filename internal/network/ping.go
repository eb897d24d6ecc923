package network

import "context"

// Ping returns why the network cannot be read just now, or nil. It changes nothing in the home,
// and holds no lock for which a guard could wait.
func (c *Conn) Ping(ctx context.Context) error {
	if exists, err := c.Exists(); err != nil || !exists { // one that has not been made yet lacks nothing
		return err
	}
	if c.Hub != nil {
		return c.pingHub(ctx)
	}
	chains, err := c.Chains()
	if err == nil {
		_, _, err = chains.Main.Head(ctx)
	}
	if err == nil && chains.ENS != chains.Main {
		_, _, err = chains.ENS.Head(ctx)
	}
	return err
}

func (c *Conn) pingHub(ctx context.Context) error {
	conn, err := c.Hub.Conn()
	if err != nil {
		return err
	}
	known, _, err := c.Hub.Known()
	if err == nil {
		_, err = conn.Fetch(ctx, known)
	}
	return err
}
