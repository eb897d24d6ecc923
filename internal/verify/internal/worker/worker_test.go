package worker

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func init() {
	Serve(func(task *string, meter *Meter) any {
		meter.NewJob(0)
		meter.Start()
		meter.Charge("a.txt")
		switch *task {
		case "crash":
			panic("a bad file")
		case "grow":
			for kept := [][]byte{}; ; {
				kept = append(kept, make([]byte, 8<<20))
			}
		case "secret":
			return os.Getenv("SECRET")
		}
		return os.Getpid()
	})
}

func ask(t *testing.T, task string, reply any) error {
	t.Helper()
	w, err := Get()
	require.NoError(t, err)
	defer w.Release()
	return w.Ask(0, reply, task)
}

func TestAWorkerLastsUntilItIsStopped(t *testing.T) {
	t.Setenv("SECRET", "key")
	for task, problem := range map[string]string{"crash": `fails with "panic: a bad file"`, "grow": "takes more than 320 MiB of memory"} {
		var first, second, third int
		require.NoError(t, ask(t, "pid", &first))
		require.NoError(t, ask(t, "pid", &second))
		assert.Equal(t, &StopError{"a.txt", problem}, ask(t, task, new(int)))
		require.NoError(t, ask(t, "pid", &third))
		assert.Equal(t, first, second)
		assert.NotEqual(t, first, third)
	}
	var secret string
	require.NoError(t, ask(t, "secret", &secret))
	assert.Empty(t, secret)
}
