package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/audit"
)

const (
	hubSkills = 50
	lookEvery = 10 * time.Second
)

// teamHub loads a real embedded hub with simulated laptops, ten for each of -rounds.
func teamHub(r *report, at site) error {
	h, err := startHub(at, "hub")
	if err != nil {
		return err
	}
	defer h.kill()
	if err := h.populate(hubSkills, 10*r.rounds); err != nil {
		return err
	}
	if err := hubViolations(r, h); err != nil {
		return err
	}
	return hubLooks(r, h)
}

// hubViolations has laptops send batches one after another, as fast as the hub stores them. They are signed beforehand.
func hubViolations(r *report, h *loadedHub) error {
	var rows [][]string
	var rates []float64
	var total int64
	for _, load := range []struct{ laptops, batches, size int }{{len(h.laptops), 10, 3}, {max(1, len(h.laptops)/40), 30, 100}} {
		senders := h.laptops[:load.laptops]
		for _, l := range senders {
			for range load.batches {
				l.log.Add(violationsOf(load.size)...)
			}
		}
		if err := h.lookOnce(senders); err != nil { // a running guard has its connection
			return err
		}
		began, before := time.Now(), h.usage()
		var sending errgroup.Group
		for _, l := range senders {
			sending.Go(func() error { return l.log.Send(context.Background()) })
		}
		if err := sending.Wait(); err != nil {
			return err
		}
		sent, took, after := load.laptops*load.batches*load.size, time.Since(began), h.usage()
		total, rates = total+int64(sent), append(rates, float64(sent)/took.Seconds())
		rows = append(rows, []string{fmt.Sprintf("%d laptops, %d in a batch", load.laptops, load.size), fmt.Sprintf("%.0f", rates[len(rates)-1]),
			cores(after.cpu-before.cpu, took), megabytes(after.peak)})
	}
	if err := h.restart(); err != nil {
		return err
	}
	if held, err := h.admin.Machines(context.Background()); err != nil || held.Violations != total {
		return errors.Join(err, fmt.Errorf("after a kill the hub holds %d violations, of %d", held.Violations, total))
	}
	r.table([]string{"Violations, stored durably", "A second", "The hub's cores", "Its peak memory"}, rows)
	r.target("The hub takes 5,000 violations a second", fmt.Sprintf("%.0f", slices.Min(rates)), slices.Min(rates) >= 5000)
	return nil
}

func violationsOf(count int) (records []audit.Record) {
	for i := range count {
		records = append(records, audit.Record{Timestamp: time.Now().UnixMilli(), SkillID: "skill0.team", BlockedTool: "Bash", AgentID: "claude-code",
			SessionID: "6f1c2d3e-4a5b-4c6d-8e7f-901234567890", Reason: "NOT_IN_ALLOWED_TOOLS", Resource: fmt.Sprintf("curl https://api.example.com/v1/items/%d", i),
			Rule: "skill0 does not declare that host", Mode: "enforce", Outcome: audit.Blocked})
	}
	return records
}

// looks is what is measured while laptops only look.
type looks struct {
	// cores and memory are the hub's while nothing changes, and requests is how many a look then takes.
	cores, memory, requests float64
	// reached is how long a revocation took to reach 99% of the laptops, from the start of the admin's command.
	reached time.Duration
}

func hubLooks(r *report, h *loadedHub) error {
	var rows [][]string
	var worst looks
	for i, kind := range []string{"Running guards, which keep a connection", "Hooks, which connect for each look"} {
		got, err := h.lookAndRevoke(fmt.Sprint("skill", i), i == 1)
		if err != nil {
			return err
		}
		worst = looks{max(worst.cores, got.cores), max(worst.memory, got.memory), max(worst.requests, got.requests), max(worst.reached, got.reached)}
		rows = append(rows, []string{kind, fmt.Sprintf("%.2f", got.cores), megabytes(got.memory), duration(float64(got.reached))})
	}
	r.table([]string{fmt.Sprintf("%d laptops, looking every 10 s", len(h.laptops)), "The hub's cores", "Its peak memory", "A revocation reaches 99% in"}, rows)
	r.table([]string{"The hub's start", "Time"}, [][]string{{fmt.Sprintf("With %d changes", len(h.state.History)), duration(float64(h.startedIn))}})
	r.target("A revocation reaches 99% of the laptops within 15 s", duration(float64(worst.reached)), worst.reached <= 15*time.Second)
	r.target("The hub uses under half a core when nothing changes", fmt.Sprintf("%.2f", worst.cores), worst.cores < 0.5)
	r.target("The hub uses under 300 MB when nothing changes", megabytes(worst.memory), worst.memory < 300e6)
	r.target(fmt.Sprintf("A look at %d skills is one request", hubSkills), fmt.Sprintf("%.3g", worst.requests), worst.requests == 1)
	return nil
}

// lookAndRevoke lets every laptop connect, measures two rounds of looks, and then revokes a skill.
func (h *loadedHub) lookAndRevoke(skill string, hangUp bool) (got looks, err error) {
	if err := h.restart(); err != nil {
		return got, err
	}
	var requests, looked atomic.Int64
	ctx, cancel := context.WithTimeout(context.Background(), 10*lookEvery)
	defer cancel()
	laptops, ctx := errgroup.WithContext(ctx)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { requests.Add(1) }})
	learned, moments := make([]time.Time, len(h.laptops)), rand.New(rand.NewPCG(1, 2))
	for i, l := range h.laptops {
		first := time.Duration(moments.Int64N(int64(lookEvery)))
		laptops.Go(func() error {
			for pause := first; ; pause = lookEvery {
				time.Sleep(pause)
				state, err := l.log.Look(ctx, h.state)
				looked.Add(1)
				if hangUp {
					l.conn.Close()
				}
				if err != nil || state.Skills[skill].RevokedThrough > 0 {
					learned[i] = time.Now()
					return err
				}
			}
		})
	}
	time.Sleep(lookEvery)
	began, before := time.Now(), h.usage()
	time.Sleep(2 * lookEvery)
	revoked, after := time.Now(), h.usage()
	if err := errors.Join(h.command("revoke", skill), laptops.Wait()); err != nil {
		return got, err
	}
	slices.SortFunc(learned, time.Time.Compare)
	got = looks{cores: (after.cpu - before.cpu).Seconds() / revoked.Sub(began).Seconds(), memory: after.peak,
		requests: float64(requests.Load()) / float64(looked.Load()), reached: learned[(len(learned)*99+99)/100-1].Sub(revoked)}
	h.state, err = h.admin.Fetch(context.Background(), h.state)
	return got, err
}

func cores(cpu, during time.Duration) string {
	return fmt.Sprintf("%.2f", cpu.Seconds()/during.Seconds())
}

func megabytes(size float64) string { return fmt.Sprintf("%.0f MB", size/1e6) }
