package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

const soakSkills, soakLaptops = 10, 100

// soakHub starts a hub and its team. A hub has no metrics, so Go's runtime is asked to list its goroutines in its log.
func soakHub(at site) (*loadedHub, error) {
	h, err := startHub(at, "soak-hub", fmt.Sprintf("GODEBUG=schedtrace=%d,scheddetail=1", soakRound.Milliseconds()))
	if err != nil {
		return nil, err
	}
	if err := h.populate(soakSkills, soakLaptops); err != nil {
		h.kill()
		return nil, err
	}
	time.Sleep(soakRound) // for a whole trace before the first sample
	return h, nil
}

// habits are the looks, violations and holdings of the laptops, and the admin's changes and lists.
func (h *loadedHub) habits() []habit {
	ctx := context.Background()
	busy, seen := make([]sync.Mutex, len(h.laptops)), make([]*team.State, len(h.laptops))
	for i := range seen {
		seen[i] = h.state
	}
	// onALaptop gives each laptop its turn, with the history that it has seen.
	onALaptop := func(do func(l laptop, state **team.State) error) func(int64) error {
		next := 0
		return func(int64) error {
			next = (next + 1) % len(h.laptops)
			busy[next].Lock()
			defer busy[next].Unlock()
			return do(h.laptops[next], &seen[next])
		}
	}
	look := func(l laptop, state **team.State) (err error) {
		*state, err = l.log.Look(ctx, *state)
		return err
	}
	return []habit{
		{50, onALaptop(look)},
		{10, onALaptop(func(l laptop, state **team.State) error { // as a hook does, on a new connection
			l.conn.Close()
			return look(l, state)
		})},
		{10, onALaptop(func(l laptop, _ **team.State) error {
			l.log.Add(violationsOf(3)...)
			return l.log.Send(ctx)
		})},
		{5, onALaptop(func(l laptop, state **team.State) error {
			return l.conn.SendHoldings(ctx, hubclient.Holdings{Installed: newestPublishes(*state, soakSkills)})
		})},
		{5, func(int64) error { return utter("tcp", h.listen, "not TLS\r\n\r\n", "") }},
		{0.2, func(n int64) error {
			dir := filepath.Join(h.home+"-skills", "skill0")
			return errors.Join(write(filepath.Join(dir, "notes.md"), fmt.Sprintln("Edit", n)), h.command("publish", dir))
		}},
		{0.2, func(int64) error {
			listed, err := h.admin.Machines(ctx)
			if err == nil && len(listed.Machines) != len(h.laptops)+1 {
				err = fmt.Errorf("the hub lists %d machines, for %d laptops and the admin", len(listed.Machines), len(h.laptops))
			}
			return err
		}},
	}
}

// newestPublishes returns the numbers of the last changes that published a skill.
func newestPublishes(state *team.State, count int) (numbers []int) {
	for number := len(state.History); number > 0 && len(numbers) < count; number-- {
		if state.History[number-1].Kind == team.Publish {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// gauges returns what the sidecar's metrics would, but for the heap's goal.
func (h *loadedHub) gauges() (map[string]float64, error) {
	used := h.usage()
	open, unlisted := os.ReadDir(fmt.Sprintf("/proc/%d/fd", h.cmd.Process.Pid))
	log, unread := os.ReadFile(h.home + ".log")
	goroutines, uncounted := goroutinesIn(string(log))
	return map[string]float64{cpuGauge: used.cpu.Seconds(), residentGauge: used.resident, filesGauge: float64(len(open)), goroutinesGauge: float64(goroutines)},
		errors.Join(unlisted, unread, uncounted)
}

// goroutinesIn counts the live goroutines in the last whole trace of the scheduler, with the runtime's own.
func goroutinesIn(log string) (int, error) {
	const listed, ended = "\n  G", ": status=6("
	traces := strings.Split(log, "SCHED ")
	if len(traces) < 3 {
		return 0, errors.New("the hub's log has no whole trace of its scheduler")
	}
	trace := traces[len(traces)-2] // the last may still be being written
	return strings.Count(trace, listed) - strings.Count(trace, ended), nil
}
