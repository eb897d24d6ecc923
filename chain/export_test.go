package chain

import "time"

// SetTimeouts shortens a sender's waits.
func (s *Sender) SetTimeouts(lag, stuck, mining time.Duration) {
	s.timeouts = timeouts{lag: lag, stuck: stuck, receipt: mining / 10, mining: mining}
}
