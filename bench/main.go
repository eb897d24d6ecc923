// Command bench measures ClawGuard beside its peers and its floors, and prints
// Markdown tables. Run it with scripts/bench. docs/performance.md holds the
// tables of the sections that a user would feel.
//
// To add a comparison, write a function that fills a [report], list it in
// sections, and mark its place in the page if it belongs there. Whatever is timed has its answer checked first.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
)

type section struct {
	title string
	run   func(*report, site) error
}

var sections = []section{
	{"Matching", matching},
	{"A whole call", wholeCall},
	{"Commands", commands},
	{"Paths", filePaths},
	{"Large input", growth},
	{"Loading", loading},
	{"Many calls", manyCalls},
	{"Many rules", manyRules},
	{"The hook", hook},
	{"The hosts", realHosts},
	{"The MCP proxy", mcpProxy},
	{"The sandbox", sandbox},
	{"Work in the sandbox", sandboxWork},
	{"Secrets", secrets},
	{"The sidecar", sidecar},
	{"The clients", clients},
	{"A fleet", fleet},
	{"The hub", teamHub},
	{"The console", console},
	{"Verifying", verifying},
	{"The audit log", auditLog},
	{"Publishing", publishing},
	{"Many skills", manySkills},
	{"Listing", listing},
	{"Adopting", adopting},
	{"A large skill", largeSkill},
	{"Adding from git", adding},
	{"The embedded chain", embeddedChain},
}

// lengthy sections run only if -only asks for them.
var lengthy = []section{{"The soak", soak}}

func main() {
	only := flag.String("only", "", "measure only the sections whose title matches this `regexp`; the soak, of ten minutes, runs only so")
	rounds := flag.Int("rounds", 200, "how many batches of each thing to time")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	toPage := flag.Bool("write", false, "also put the tables in docs/performance.md, if their section is marked there")
	flag.Parse()
	if err := run(*only, *rounds, *profile, *toPage); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string, rounds int, profile string, toPage bool) error {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return err
	}
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	root, err := os.MkdirTemp("", "clawguard-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	at, err := newSite(root)
	if err != nil {
		return err
	}
	chosen := sections
	if only != "" {
		chosen = slices.Concat(sections, lengthy)
	}
	for _, s := range chosen {
		if !wanted.MatchString(s.title) {
			continue
		}
		var tables strings.Builder
		r := &report{out: io.MultiWriter(os.Stdout, &tables), rounds: rounds}
		fmt.Printf("## %s\n\n", s.title)
		if err := s.run(r, at); err != nil {
			return fmt.Errorf("%s: %w", s.title, err)
		}
		if r.printTargets(); toPage {
			if err := writeTables(s.title, tables.String()); err != nil {
				return err
			}
		}
	}
	return nil
}
