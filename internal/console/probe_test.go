package console

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAProbeIsGreenOnlyWhileItsServerAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delays := make(chan time.Duration, 4)
		p := &probe{rest: networkRest, ask: func(ctx context.Context) error {
			select {
			case <-time.After(<-delays):
			case <-ctx.Done():
			}
			return ctx.Err()
		}}
		after := func(pause time.Duration) string {
			time.Sleep(pause)
			ctx, cancel := context.WithTimeout(t.Context(), statusWait)
			defer cancel()
			return p.look(ctx).State
		}
		delays <- time.Second
		delays <- time.Hour
		delays <- 0
		delays <- time.Second
		assert.Equal(t, checking, after(0))
		assert.Equal(t, answers, after(time.Second))
		assert.Equal(t, answers, after(networkRest), "it has only begun to hang")
		assert.Equal(t, slow, after(slowAfter))
		assert.Equal(t, failing, after(probeTimeout-slowAfter))
		assert.Equal(t, answers, after(networkRest))
		assert.Equal(t, checking, after(time.Hour), "an old answer confirms nothing")
		assert.Equal(t, answers, after(time.Second))
		delays <- time.Second
		p.doubt()
		assert.Equal(t, checking, after(0), "nor does one that is in doubt")
		assert.Equal(t, answers, after(time.Second))
	})
}
