package audit

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFollowYieldsEachRecordOnce(t *testing.T) {
	log := newLog(t)
	clock := stopClock(log)
	burst(t, log, 1000, distinct)
	burst(t, log, floodRate+2, alike)
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	var got []Record
	for record, err := range log.Follow(ctx, Filter{}) {
		require.NoError(t, err)
		switch got = append(got, record); len(got) - 1000 - floodRate {
		case 1:
			burst(t, log, 3, alike)
			add(t, log, "a")
		case 2:
			*clock = clock.Add(foldEvery)
		case 3:
			stop()
		}
	}
	assert.Equal(t, collect(t, log.List(Filter{})), got)
	assert.EqualValues(t, 3, got[len(got)-1].Count)
}
