package anchor

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

var fullSoak = flag.Bool("full-soak", false, "soak with 8 processes, 100,000 violations and 100 kills")

const writerName = "AUDIT_TEST_WRITER"

func TestMain(m *testing.M) {
	if name := os.Getenv(writerName); name != "" {
		writeUntilKilled(name)
	}
	m.Run()
}

// unreliable is a network whose store is at times down, or loses its answer.
type unreliable struct{ *network.Conn }

func (u unreliable) AuditWriter(ctx context.Context) (storage.Store, *onchain.Registry, *chain.Sender, error) {
	store, anchors, sender, err := u.Conn.AuditWriter(ctx)
	folder, _ := store.(storage.Folder)
	return &flaky{Folder: folder, down: rand.IntN(4) == 0, mute: rand.IntN(4) == 0}, anchors, sender, err
}

// writeUntilKilled prints the name of each violation that Append acknowledges,
// and ships without pause.
func writeUntilKilled(name string) {
	settings, err := config.Load(config.Options{})
	if err != nil {
		panic(err)
	}
	log := audit.Open(settings.Home.AuditDir())
	for writer := range 3 {
		go func() {
			for i := 0; ; i++ {
				tool := fmt.Sprintf("%s/%d/%d", name, writer, i)
				if err := log.Append(audit.Event{Tool: tool, Public: audit.PublicTool}); err != nil {
					panic(err)
				}
				fmt.Println(tool)
			}
		}()
	}
	for shipper := NewShipper(log, unreliable{network.New(settings)}, settings); ; time.Sleep(10 * time.Millisecond) {
		if err := shipper.Flush(context.Background()); errors.Is(err, audit.ErrDamaged) {
			panic(err)
		}
	}
}

// live runs a writer, and kills it a random moment after its quota.
func live(o operator, name string, quota int, random *rand.Rand) (acknowledged []string) {
	var complaints strings.Builder
	child := exec.Command(os.Args[0])
	child.Env = []string{writerName + "=" + name, "CLAWGUARD_HOME=" + o.Dir, "CLAWGUARD_AUDIT_KEY=" + o.net.Keys[1]}
	child.Stderr = &complaints
	pipe, err := child.StdoutPipe()
	if !assert.NoError(o.t, err) || !assert.NoError(o.t, child.Start()) {
		return nil
	}
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if acknowledged = append(acknowledged, lines.Text()); len(acknowledged) == quota {
			time.AfterFunc(time.Duration(random.IntN(80_000))*time.Microsecond, func() { _ = child.Process.Kill() })
		}
	}
	assert.Error(o.t, child.Wait())
	assert.Empty(o.t, complaints.String())
	return acknowledged
}

func TestSoak(t *testing.T) {
	processes, violations, kills := 4, 2000, 20
	if *fullSoak {
		processes, violations, kills = 8, 100_000, 100
	}
	o := newOperator(t, devnet.Start(t))
	var requests, sent atomic.Int64
	o.net.Break(func(w http.ResponseWriter, r *http.Request, body string, forward func(http.ResponseWriter)) {
		n := requests.Add(1)
		if n%50 >= 40 {
			devnet.Down(w, r, body, forward)
			return
		}
		if strings.Contains(body, "eth_sendRawTransaction") && sent.Add(1)%3 == 0 { // mined, and the answer lost
			forward(httptest.NewRecorder())
			_, _ = io.WriteString(w, "lost")
			return
		}
		forward(w)
	})
	acknowledged := make([][]string, kills)
	var slots sync.WaitGroup
	for slot := range processes {
		slots.Go(func() {
			random := rand.New(rand.NewPCG(7, uint64(slot)))
			for life := slot; life < kills; life += processes {
				acknowledged[life] = live(o, fmt.Sprint(life), violations/kills, random)
			}
		})
	}
	slots.Wait()
	o.net.Break(nil)

	status := o.ship()
	assert.Zero(t, status.Restored)
	anchored := listed(t, o.remote(status.Log))
	require.Equal(t, audited(t, storage.Folder(o.net.StorageDir), status), anchored)
	times := map[string]int{}
	for _, tool := range anchored {
		times[tool]++
	}
	assert.Equal(t, len(anchored), len(times), "a record was stored twice")
	assert.Zero(t, times[""], "a record was lost")
	total := 0
	for _, tools := range acknowledged {
		for _, tool := range tools {
			require.Equal(t, 1, times[tool], tool)
		}
		total += len(tools)
	}
	assert.GreaterOrEqual(t, total, violations)
	report, err := o.local().Verify(t.Context())
	require.NoError(t, err)
	assert.Equal(t, report.Records, report.Anchored)
	batches, err := filepath.Glob(filepath.Join(o.net.StorageDir, "0x*"))
	require.NoError(t, err)
	t.Logf("%d acknowledged, %d stored, %d batches, %d anchors, %d transactions sent during the soak", total, len(anchored), len(batches), report.Anchors, sent.Load())
}
