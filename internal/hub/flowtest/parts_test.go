//go:build hub

package flowtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is how long anything may take that should work. No test needs it to pass quickly.
const patience = 90 * time.Second

// part is a server that a test kills, and starts again on the same files and ports.
type part struct {
	t    *testing.T
	name string
	argv []string
	env  []string
	// ready fails until it serves.
	ready func() error

	dir   string
	cmd   *exec.Cmd
	ended chan struct{}
}

// newPart returns one that has not been started. It runs in a folder of its own.
func newPart(t *testing.T, name string, ready func() error, argv ...string) *part {
	p := &part{t: t, name: name, argv: argv, ready: ready, dir: t.TempDir()}
	t.Cleanup(func() {
		p.kill()
		if said := p.said(); t.Failed() {
			t.Logf("%s said:\n%s", name, said[max(0, len(said)-3000):])
		}
	})
	return p
}

func (p *part) said() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "log")) // it may not have started
	return string(text)
}

func (p *part) launch() {
	log, err := os.OpenFile(filepath.Join(p.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(p.t, err)
	defer log.Close()
	cmd, ended := exec.Command(p.argv[0], p.argv[1:]...), make(chan struct{})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = p.dir, log, log, append([]string{"HOME=" + p.dir}, p.env...)
	require.NoError(p.t, cmd.Start(), "run this with scripts/test-hub")
	go func() {
		_ = cmd.Wait() // it is killed
		close(ended)
	}()
	p.cmd, p.ended = cmd, ended
}

// kill sends SIGKILL.
func (p *part) kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		<-p.ended
		p.cmd = nil
	}
}

// start starts the parts at the same moment, and waits until all serve.
func start(parts ...*part) {
	for _, p := range parts {
		p.launch()
	}
	for _, p := range parts {
		require.NoError(p.t, retry(p.t.Context(), func() error {
			select {
			case <-p.ended:
				require.FailNow(p.t, p.name+" has ended")
			default:
			}
			return p.ready()
		}), p.name)
	}
}

// errFinal marks a failure that trying again must not hide.
var errFinal = errors.New("this must never happen")

func retry(ctx context.Context, try func() error) error {
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		if err := try(); err == nil || errors.Is(err, errFinal) || ctx.Err() != nil || time.Since(began) > patience {
			return err
		}
	}
}

// nextPort is below the ports that the system gives to outgoing connections, one of which could take a killed part's.
var nextPort atomic.Int32

func freePort() string {
	for {
		port := fmt.Sprint(20000 + (int32(os.Getpid())*100+nextPort.Add(1))%10000)
		if listener, err := net.Listen("tcp", loopback(port)); err == nil {
			listener.Close()
			return port
		}
	}
}

func loopback(port string) string { return "127.0.0.1:" + port }

// healthy asks a hub's check for load balancers.
func healthy(address string) error {
	response, err := http.Get("http://" + address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || len(body) > 0 {
		return fmt.Errorf("%w: the check gave away %q", errFinal, body)
	}
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

// balance passes each connection to the next target that takes it, and returns its own address.
func balance(t *testing.T, targets *atomic.Pointer[[]string]) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, listener.Close()) })
	go func() {
		for turn := 0; ; turn++ {
			member, err := listener.Accept()
			if err != nil {
				return
			}
			go pass(member, *targets.Load(), turn)
		}
	}()
	return listener.Addr().String()
}

func pass(member net.Conn, targets []string, turn int) {
	defer member.Close()
	for i := range targets {
		if hub, err := net.Dial("tcp", targets[(turn+i)%len(targets)]); err == nil {
			go func() {
				_, _ = io.Copy(hub, member) // either may be killed
				hub.Close()
			}()
			_, _ = io.Copy(member, hub)
			return
		}
	}
}

// words splits a command line that has no quotes.
func words(format string, args ...any) []string { return strings.Fields(fmt.Sprintf(format, args...)) }
