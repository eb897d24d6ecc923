package console

import (
	"net/http"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"
)

const (
	// restFactor is how many times longer a result is kept than it took to make.
	restFactor = 20
	// mostRest keeps one stall from leaving an old result in place for minutes.
	mostRest = 10 * time.Second
	maxKept  = 8
)

// paced keeps results that are dear to make, so that polling for one takes little
// time from the agents. It makes one at a time.
type paced[K comparable, V any] struct {
	leastLife time.Duration
	mu        sync.Mutex
	kept      lru.BasicLRU[K, result[V]]
}

type result[V any] struct {
	value   V
	expires time.Time
}

func newPaced[K comparable, V any](leastLife time.Duration) *paced[K, V] {
	return &paced[K, V]{leastLife: leastLife, kept: lru.NewBasicLRU[K, result[V]](maxKept)}
}

// get returns the kept result, unless it is old, the request has ?fresh, or suits is
// given and rejects it.
func (p *paced[K, V]) get(r *http.Request, key K, suits func(V) bool, compute func() V) V {
	p.mu.Lock()
	defer p.mu.Unlock()
	started := time.Now()
	if last, found := p.kept.Get(key); found && started.Before(last.expires) && !r.URL.Query().Has("fresh") && (suits == nil || suits(last.value)) {
		return last.value
	}
	value := compute()
	if r.Context().Err() == nil { // otherwise it may be cut short
		p.kept.Add(key, result[V]{value, time.Now().Add(max(p.leastLife, min(mostRest, restFactor*time.Since(started))))})
	}
	return value
}
