package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/shell"
)

func benchmarkRead(b *testing.B, command string, ctx shell.Context) {
	b.ReportAllocs()
	b.SetBytes(int64(len(command)))
	for b.Loop() {
		if _, err := shell.Read(command, ctx); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTypical sets reading beside parsing alone, with a parser that is reused.
func BenchmarkTypical(b *testing.B) {
	ctx := workspace(b)
	for _, c := range [][2]string{
		{"git", "git log --oneline --grep 'a; b' -n 20 2>&1 | head -n 5 && pwd"},
		{"files", "cut -d, -f2 data/sales.csv | sort | uniq -c > out/counts.txt"},
		{"variables", `CI=1 go test -run "$NAME" ./policy/... && echo "done in $PWD"`},
	} {
		b.Run(c[0]+"/parse", func(b *testing.B) {
			b.ReportAllocs()
			parser := syntax.NewParser()
			for b.Loop() {
				if _, err := parser.Parse(strings.NewReader(c[1]), ""); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c[0]+"/read", func(b *testing.B) { benchmarkRead(b, c[1], ctx) })
	}
}

// BenchmarkGrowth shows the same rate, in bytes a second, at each length.
func BenchmarkGrowth(b *testing.B) {
	ctx := workspace(b)
	for name, line := range long {
		for _, units := range []int{3000, 30_000} {
			b.Run(fmt.Sprint(name, "/", units), func(b *testing.B) { benchmarkRead(b, grown(line, units), ctx) })
		}
	}
}
