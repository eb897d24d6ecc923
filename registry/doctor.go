package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// doctorTimeout bounds the requests of [Doctor].
	doctorTimeout = 10 * time.Second
	// doctorGrace is how much longer it waits for a check, before it leaves that behind.
	doctorGrace = time.Second
)

// The values of [Check.Status].
const (
	CheckOK      = "ok"
	CheckLimited = "limited" // fine for a reader; the detail says what it stops
	CheckFailed  = "failed"
	CheckSkipped = "skipped" // it needs something that another check found wanting
)

// Check is one finding of [Doctor].
type Check struct {
	Name   string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Fix is set if the status is limited or failed.
	Fix string `json:"fix,omitempty"`
	// Network is empty if the settings cannot be read.
	Network string `json:"network,omitempty"`
}

func passed(format string, args ...any) Check {
	return Check{Status: CheckOK, Detail: fmt.Sprintf(format, args...)}
}

func limited(detail, fix string) Check { return Check{Status: CheckLimited, Detail: detail, Fix: fix} }

func failed(err error, fix string) Check {
	return Check{Status: CheckFailed, Detail: err.Error(), Fix: fix}
}

func skipped(needs string) Check { return Check{Status: CheckSkipped, Detail: "it needs " + needs} }

// probe makes one check.
type probe struct {
	name string
	run  func(context.Context) Check
}

// Doctor checks the settings, the home and the network, all at once. It sends no
// transaction, asks for no passphrase and creates nothing. Whatever hangs, it
// returns within 11 s, or a second after ctx ends.
func Doctor(ctx context.Context, opts config.Options) []Check {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	abandon := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(doctorGrace, func() { close(abandon) }) })

	var settings *config.Settings
	checks, _ := runProbes(ctx, abandon, probe{"settings", func(context.Context) Check {
		var err error
		if settings, err = config.Load(opts); err != nil {
			return failed(err, "correct that setting; the other checks need it")
		}
		return passed("network %s, parent name %s", settings.Network.Name, cmp.Or(settings.Network.Parent, "not set"))
	}})
	if checks[0].Status != CheckOK {
		return checks
	}

	c := New(settings)
	more, finished := runProbes(ctx, abandon, append([]probe{{"home", c.checkHome}, {"policy", c.checkPolicy}}, c.networkProbes(ctx)...)...)
	if finished { // closing would wait for a check that hangs
		c.Close()
	}
	checks = append(checks, more...)
	for i := range checks {
		checks[i].Network = settings.Network.Name
	}
	return checks
}

// runProbes runs them in parallel, and fails those that have not finished when
// abandon is closed.
func runProbes(ctx context.Context, abandon <-chan struct{}, probes ...probe) (checks []Check, finished bool) {
	results := make([]chan Check, len(probes))
	for i, p := range probes {
		results[i] = make(chan Check, 1)
		go func() { results[i] <- p.run(ctx) }()
	}
	finished = true
	for i, result := range results {
		var check Check
		select {
		case check = <-result:
		case <-abandon:
			if len(result) > 0 {
				check = <-result
			} else {
				check, finished = failed(errors.New("it did not finish in time"), "look for a stalled disk, or a pipe in place of a file, and try again"), false
			}
		}
		check.Name = probes[i].name
		checks = append(checks, check)
	}
	return checks, finished
}

func (c *Client) checkHome(context.Context) Check {
	home := string(c.settings.Home)
	info, err := os.Stat(home)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return passed("%s will be made when it is first needed", home)
	case err != nil:
		return failed(err, "set CLAWGUARD_HOME to a folder of your own")
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return failed(fmt.Errorf("%s has mode %04o, and holds keys and all that guards trust", home, info.Mode().Perm()), "give that folder mode 700, with chmod")
	}
	return passed("%s", home)
}

func (c *Client) checkPolicy(context.Context) Check {
	home := c.settings.Home
	source := policy.Source{Path: home.PolicyDir(), Optional: true}
	place, err := policy.PlaceAt(".", string(home))
	if err == nil {
		_, err = policy.Load(source, place)
	}
	if err != nil {
		return failed(err, "correct it, with the help of `clawguard policy lint`; until then guards deny every call")
	}
	var unloaded []string
	for _, finding := range source.Unloaded() {
		unloaded = append(unloaded, finding.String())
	}
	if unloaded != nil {
		return limited(strings.Join(unloaded, "; "), "if it holds rules, rename it to NAME.yaml in "+source.Path+"; if not, move it out of that folder")
	}
	return passed("the operator's policy loads")
}

// networkProbes lists the checks that apply to this network.
func (c *Client) networkProbes(ctx context.Context) []probe {
	network := c.settings.Network
	if network.IsLocal() {
		return []probe{{"chain", c.checkLocal}}
	}
	e := &examination{Client: c}
	e.main = sync.OnceValue(func() endpointCheck { return c.examine(ctx, false) })
	e.names = e.main
	probes := []probe{{"chain", func(context.Context) Check { return e.main().check }}}
	balances := []probe{{"balance", e.checkBalance}}
	if network.NeedENS() != nil || network.ENSRPC != "" {
		e.names = sync.OnceValue(func() endpointCheck { return c.examine(ctx, true) })
		probes = append(probes, probe{"ens-chain", func(context.Context) Check { return e.names().check }})
		balances = append(balances, probe{"ens-balance", e.checkENSBalance})
	}
	probes = append(probes, probe{"storage", e.checkStorage})
	if network.Indexer != "" {
		probes = append(probes, probe{"flow", e.checkFlow})
	}
	probes = append(probes, probe{"registry", e.checkRegistry}, probe{"ens", e.checkENS}, probe{"key", e.checkKey}, probe{"parent", e.checkParent})
	return append(append(probes, balances...), probe{"audit-key", e.checkAuditKey})
}

// checkLocal leaves an unused local network unmade. Its keys and coins come with it.
func (c *Client) checkLocal(ctx context.Context) Check {
	ready, err := c.localReady()
	if err == nil && !ready {
		return passed("the embedded chain needs no set-up, and starts with the first publish")
	}
	var on *network
	if err == nil {
		on, err = c.connect(ctx, "")
	}
	if err == nil {
		_, err = on.registry.DeploymentID(ctx)
	}
	if err != nil {
		return failed(err, "restore "+c.settings.Home.Path("local")+" from a copy, or move it away to start afresh")
	}
	return passed("the embedded chain answers, with SkillRegistry at %s", on.address)
}
