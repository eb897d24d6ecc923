package hub

import (
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/clawguard/clawguard/internal/hubclient"
)

// What one member may ask of one replica, from all their machines together. Each rate is for a second.
const (
	requestRate, requestBurst   = 200, 5000
	changeRate, changeBurst     = 1, 500 // admins have no such limit
	holdingsRate, holdingsBurst = 10, 5000
	uploadRate, uploadBurst     = 1 << 20, 1 << 30
	mostAtOnce                  = 64
	// These are in bytes: of batches of violations, of those under way, and of files that are read again to check them.
	violationRate, violationBurst = 512 << 10, 64 << 20
	batchBytesAtOnce              = 2 << 20
	rereadRate, rereadBurst       = 16 << 20, 256 << 20
)

// quotas keep one member's flood from harming the others.
type quotas struct{ byMember sync.Map }

type quota struct {
	requests, changes, uploads *rate.Limiter
	holdings                   *rate.Limiter
	violations, rereads        *rate.Limiter
	running                    chan struct{}
	batchMemory                *semaphore.Weighted
}

func (q *quotas) of(member string) *quota {
	found, known := q.byMember.Load(member)
	if !known {
		found, _ = q.byMember.LoadOrStore(member, &quota{
			requests: rate.NewLimiter(requestRate, requestBurst),
			changes:  rate.NewLimiter(changeRate, changeBurst),
			uploads:  rate.NewLimiter(uploadRate, uploadBurst),
			holdings: rate.NewLimiter(holdingsRate, holdingsBurst),
			running:  make(chan struct{}, mostAtOnce),

			violations:  rate.NewLimiter(violationRate, violationBurst),
			rereads:     rate.NewLimiter(rereadRate, rereadBurst),
			batchMemory: semaphore.NewWeighted(batchBytesAtOnce),
		})
	}
	return found.(*quota)
}

// start counts a request. Unless it fails, finish must follow.
func (q *quota) start() error {
	if err := spend(q.requests, 1, "requests"); err != nil {
		return err
	}
	select {
	case q.running <- struct{}{}:
		return nil
	default:
		return tooMany("requests at once")
	}
}

func (q *quota) finish() { <-q.running }

func spend(limiter *rate.Limiter, n int, what string) error {
	if !limiter.AllowN(time.Now(), n) {
		return tooMany(what)
	}
	return nil
}

func tooMany(what string) error {
	return hubclient.Refuse(http.StatusTooManyRequests, "this member has sent too many %s; wait a little, and try again", what)
}
