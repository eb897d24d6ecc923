package main

import (
	"fmt"
	"math"
	"slices"
)

// flatness is how much slower 1,000 rules may be than a few, and still be called flat.
const flatness = 1.5

// fastest returns the time of one decision in the best of a workload's encodings.
func fastest(encodings []*probe) float64 {
	least := math.Inf(1)
	for _, p := range encodings {
		least = min(least, p.nanos)
	}
	return least / float64(len(workload{}.requests))
}

// matching times one decision, averaged over an allowed, a denied and an unmatched request. Tool rules are exact names, half of them
// denied. A quarter of the globs are denials, and all are matched on text alone. ClawGuard also applies its built-in protections.
func matching(r *report, at site) error {
	engines, workloads := engines(at), workloads()
	cells := make([][][]*probe, len(engines)) // by engine, workload and encoding
	var all []*probe
	for i, e := range engines {
		for _, w := range workloads {
			probes, err := e.probes(w)
			if err != nil {
				return err
			}
			cells[i], all = append(cells[i], probes), append(all, probes...)
		}
	}
	measure(r.rounds, all...)

	var rows [][]string
	var allocations, growth float64
	slowestOfOurs, fastestPeer := make([]float64, len(workloads)), slices.Repeat([]float64{math.Inf(1)}, len(workloads))
	for i, e := range engines {
		row := []string{e.name}
		for j, probes := range cells[i] {
			nanos := fastest(probes)
			row = append(row, duration(nanos))
			switch e.role {
			case peer:
				fastestPeer[j] = min(fastestPeer[j], nanos)
			case ours:
				slowestOfOurs[j], allocations = max(slowestOfOurs[j], nanos), max(allocations, probes[0].allocations())
				if j%2 == 1 { // each large workload follows its small one
					growth = max(growth, nanos/fastest(cells[i][j-1]))
				}
			}
		}
		rows = append(rows, row)
	}
	header, leads, least := []string{"Engine"}, []string{"Our lead over the fastest peer"}, math.Inf(1)
	for j, w := range workloads {
		lead := fastestPeer[j] / slowestOfOurs[j]
		header, leads, least = append(header, w.name), append(leads, times(lead)), min(least, lead)
	}
	r.table(header, append(rows, leads))
	r.target("Matching is at least 3× faster than the fastest peer, on each workload", times(least), least >= 3)
	r.target("Matching allocates nothing", fmt.Sprint(allocations), allocations == 0)
	r.target(fmt.Sprintf("Matching is flat: 1,000 rules take at most %g× the time of 6 or 20", flatness), times(growth), growth <= flatness)
	return nil
}
