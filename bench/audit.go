package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/storage"
)

func auditLog(r *report, at site) error {
	if err := auditAppends(r, at); err != nil {
		return err
	}
	return auditGrowth(r, at)
}

// appending appends the nth of a series of distinct violations.
func appending(log *audit.Log) func(n int) error {
	return func(n int) error {
		return log.Append(audit.Event{
			SkillID: "defi-reader", AgentID: "monitor", Session: "session-" + strconv.Itoa(n%64), Tool: "Read",
			Resource: "/srv/data/" + strconv.Itoa(n), Reason: "OUT_OF_SCOPE", Rule: "Read(./**)", Mode: "strict",
			ManifestHash: storage.Hash{1}, Public: audit.PublicSkill | audit.PublicTool | audit.PublicRule | audit.PublicAgent,
		})
	}
}

// together shares out the numbers from first up to end among the writers.
func together(writers, first, end int, write func(n int) error) (time.Duration, error) {
	var taken atomic.Int64
	var all sync.WaitGroup
	failures := make([]error, writers)
	start := time.Now()
	for w := range writers {
		all.Go(func() {
			for failures[w] == nil {
				n := first + int(taken.Add(1)) - 1
				if n >= end {
					return
				}
				failures[w] = write(n)
			}
		})
	}
	all.Wait()
	return time.Since(start), errors.Join(failures...)
}

// fill appends to a new log, and seals it.
func fill(log *audit.Log, writers, records int) (appended, sealed time.Duration, err error) {
	if appended, err = together(writers, 0, records, appending(log)); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	end, err := log.Seal(context.Background())
	if err == nil && end.Size != int64(records) {
		err = fmt.Errorf("wrong answer: %d records sealed of %d", end.Size, records)
	}
	return appended, time.Since(start), err
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

// auditAppends has each writer append distinct violations, and wait until each is durable.
// Tessera uses its POSIX driver, with entries of 256 bytes.
func auditAppends(r *report, at site) error {
	var rows [][]string
	worst, worstSealed := math.Inf(1), math.Inf(1)
	for _, load := range []struct {
		writers, records int
		batches          []int // Tessera's batch sizes, of which the fastest counts
	}{{1, 300, []int{1}}, {64, 6400, []int{64}}, {1024, 51200, []int{256, 512, 1024}}} {
		var durable, sealed []float64
		peers := make([][]float64, len(load.batches))
		for run := range 5 {
			dir := filepath.Join(at.root, fmt.Sprint("appends-", load.writers, "-", run))
			appended, sealing, err := fill(audit.Open(filepath.Join(dir, "ours")), load.writers, load.records)
			if err != nil {
				return err
			}
			durable = append(durable, float64(load.records)/appended.Seconds())
			sealed = append(sealed, float64(load.records)/(appended+sealing).Seconds())
			for i, batch := range load.batches {
				rate, err := tesseraRate(filepath.Join(dir, strconv.Itoa(batch)), load.writers, batch, load.records)
				if err != nil {
					return err
				}
				peers[i] = append(peers[i], rate)
			}
		}
		var peer float64
		for _, rates := range peers {
			peer = max(peer, median(rates))
		}
		lead, leadSealed := median(durable)/peer, median(sealed)/peer
		worst, worstSealed = min(worst, lead), min(worstSealed, leadSealed)
		rows = append(rows, []string{
			strconv.Itoa(load.writers), fmt.Sprintf("%.0f", peer),
			fmt.Sprintf("%.0f", median(durable)), times(lead), fmt.Sprintf("%.0f", median(sealed)), times(leadSealed),
		})
		if load.writers == 64 {
			r.target("Durable appends are at least 5× Tessera's with 64 writers", times(lead), lead >= 5)
		}
	}
	r.table([]string{"Writers", "Tessera 1.0.4, a second", "**ClawGuard**, durable", "Lead", "With the time to seal", "Lead"}, rows)
	r.target("Durable appends are at least 2× Tessera's with 1, 64 and 1,024 writers", times(worst), worst >= 2)
	r.target("They still are with the time to seal", times(worstSealed), worstSealed >= 2)
	return nil
}

func auditGrowth(r *report, at site) error {
	ctx := context.Background()
	sizes := []int{1000, 1_000_000}
	rows := [][]string{{"Open and append one, median"}, {"Prove one record"}, {"Verify"}, {"Peak memory while verifying"}}
	homes := make([]string, len(sizes))
	var peak float64
	for i, size := range sizes {
		homes[i] = filepath.Join(at.root, fmt.Sprint("growth-", size))
		defer os.RemoveAll(homes[i])
		log := audit.Open(config.Home(homes[i]).AuditDir())
		if _, _, err := fill(log, 1024, size); err != nil {
			return err
		}
		start := time.Now()
		proof, err := log.Prove(ctx, int64(size/3), 0)
		rows[1] = append(rows[1], duration(float64(time.Since(start))))
		if _, _, checkErr := proof.Check(); err != nil || checkErr != nil {
			return errors.Join(err, checkErr)
		}
		peak = peakMegabytes(func() {
			start = time.Now()
			_, err = log.Verify(ctx)
			rows[2] = append(rows[2], duration(float64(time.Since(start))))
		})
		if err != nil {
			return err
		}
		rows[3] = append(rows[3], fmt.Sprintf("%.0f MB", peak))
	}
	took := make([][]float64, len(sizes))
	for n := range r.rounds {
		for i, home := range homes {
			start := time.Now()
			if err := appending(audit.Open(config.Home(home).AuditDir()))(-n - 1); err != nil {
				return err
			}
			took[i] = append(took[i], float64(time.Since(start)))
		}
	}
	rows[0] = append(rows[0], duration(median(took[0])), duration(median(took[1])))
	r.table([]string{"Records in the log", "1,000", "1,000,000"}, rows)
	growth := median(took[1]) / median(took[0])
	r.target("Opening and appending at a million records take at most 1.2× the time at a thousand", times(growth), growth <= 1.2)
	r.target("A million records are verified in under 100 MB", fmt.Sprintf("%.0f MB", peak), peak < 100)
	return auditCommands(r, at, homes)
}

// peakMegabytes samples all the memory that Go holds for this process during run.
func peakMegabytes(run func()) float64 {
	debug.FreeOSMemory()
	var done atomic.Bool
	result := make(chan uint64)
	go func() {
		var peak uint64
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for last := false; !last; time.Sleep(5 * time.Millisecond) {
			last = done.Load()
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
		}
		result <- peak
	}()
	run()
	done.Store(true)
	return float64(<-result) / 1e6
}
