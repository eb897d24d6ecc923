package registry_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// trips counts round trips in sequence. It holds requests until no more come,
// so that those which are sent without waiting for each other count as one.
type trips struct {
	mu      sync.Mutex
	count   int
	release chan struct{}
	quiet   *time.Timer
}

func (c *trips) hold() {
	const lull = 300 * time.Millisecond
	c.mu.Lock()
	if c.release == nil || !c.quiet.Stop() {
		c.release = make(chan struct{})
		c.count++
	}
	release := c.release
	c.quiet = time.AfterFunc(lull, func() { close(release) })
	c.mu.Unlock()
	<-release
}

func (c *trips) fault(w http.ResponseWriter, _ *http.Request, _ string, forward func(http.ResponseWriter)) {
	c.hold()
	forward(w)
}

func (c *trips) take() (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count, c.count = c.count, 0
	return count
}

func TestAHundredSkillsAreRefreshedInTwoRoundTrips(t *testing.T) {
	t.Parallel()
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	var refs []snapshot.Ref
	for i := range 100 {
		refs = append(refs, snapshot.Ref{Name: author.MustPublish(t, fmt.Sprintf("skill%d", i), narrow).Name})
	}
	refs = append(refs, devnet.Ref(t, "skill1@1"), devnet.Ref(t, "unpublished"))
	refresh := func() (failed map[string]error) {
		var mu sync.Mutex
		var answered atomic.Int64
		failed = map[string]error{}
		reader.RefreshAll(t.Context(), refs, func(i int, err error) {
			mu.Lock()
			defer mu.Unlock()
			if answered.Add(1); err != nil {
				failed[refs[i].SkillID()] = err
			}
		})
		assert.EqualValues(t, len(refs), answered.Load())
		return failed
	}
	require.Len(t, refresh(), 1)
	author.MustPublish(t, "skill2", wide)
	revoke(t, author, "skill3")

	var counter trips
	net.Break(counter.fault)
	failed := refresh()
	assert.Equal(t, 2, counter.take())
	assert.Len(t, failed, 2)
	assert.ErrorIs(t, failed["skill3"], snapshot.ErrRevoked)
	assert.ErrorIs(t, failed["unpublished"], snapshot.ErrNotFound)
}
