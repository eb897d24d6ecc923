package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACodeWorksOnceAndInTime(t *testing.T) {
	for _, unused := range []codes{new(memoryCodes), folderCodes(t.TempDir())} {
		accepts := func(code string) bool {
			reply := httptest.NewRecorder()
			signIn(unused, "the-token")(reply, httptest.NewRequest(http.MethodPost, "/signin", strings.NewReader(code)))
			return strings.Contains(reply.Body.String(), "the-token")
		}
		code := func(life time.Duration) string {
			link, _, err := Door{codes: unused}.Link(life)
			require.NoError(t, err)
			return link[strings.Index(link, "=")+1:]
		}
		good := code(time.Hour)
		for _, bad := range []string{"", "url", digestOf(good), code(-time.Second)} {
			assert.False(t, accepts(bad), bad)
		}
		var accepted atomic.Int32
		var racing sync.WaitGroup
		for range 8 {
			racing.Go(func() {
				if accepts(good) {
					accepted.Add(1)
				}
			})
		}
		racing.Wait()
		assert.EqualValues(t, 1, accepted.Load())
	}
}
