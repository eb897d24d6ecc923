package main

import (
	"fmt"
	"io"
	"strings"
)

// report prints a section as Markdown, and gathers its targets for the end.
type report struct {
	out     io.Writer
	rounds  int
	targets [][]string
}

// table prints rows under a header. The first column is text, and the rest are figures.
func (r *report) table(header []string, rows [][]string) {
	line := func(cells []string) {
		for _, cell := range cells {
			fmt.Fprintf(r.out, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		fmt.Fprintln(r.out, "|")
	}
	line(header)
	fmt.Fprintf(r.out, "|---|%s\n", strings.Repeat("--:|", len(header)-1))
	for _, row := range rows {
		line(row)
	}
	fmt.Fprintln(r.out)
}

// target notes a promise, the worst figure that bears on it, and whether it held.
func (r *report) target(promise, figure string, met bool) {
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	r.targets = append(r.targets, []string{promise, figure, verdict})
}

func (r *report) printTargets() {
	if len(r.targets) > 0 {
		r.table([]string{"Target", "Worst figure", "Result"}, r.targets)
	}
}

// duration writes nanoseconds to about three figures.
func duration(nanos float64) string {
	value, unit := nanos, "ns"
	for _, larger := range []string{"µs", "ms", "s"} {
		if value >= 999.5 {
			value, unit = value/1000, larger
		}
	}
	return fmt.Sprintf("%.3g %s", value, unit)
}

func times(ratio float64) string {
	if ratio < 10 {
		return fmt.Sprintf("%.2f×", ratio)
	}
	return fmt.Sprintf("%.0f×", ratio)
}
