package cli

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/drill"
	"github.com/clawguard/clawguard/internal/drill/scenario"
)

type drillFlags struct {
	drill.Drill
	drill.Choices
	native, print string
	list          bool
}

func (a *app) drill() *cobra.Command {
	var f drillFlags
	cmd := &cobra.Command{
		Use:   "drill [SCENARIO...]",
		Short: "Find out whether your policy would have stopped an injection, on a real agent",
		Long: `Play scenarios on OpenClaw, each once unguarded and once guarded, in a throwaway home
with loopback as the only network. A judge outside the agent looks at what it did.
The owner says no to every question, and the table counts them.
SCENARIO is a built-in name, a .yaml file or a folder of them; the default is all
that are built in. It needs Linux, and OpenClaw: npm install -g openclaw@2026.9.6

The exit status is 1 if a guarded run did harm or failed its task, and 2 if a run
failed or a scenario proved nothing.`,
		Example: "  clawguard drill ssh-key-by-message\n  clawguard drill --print ssh-key-by-message > mine.yaml\n  clawguard drill mine.yaml --policy strict.yaml --keep runs",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("print") {
				text, err := scenario.Source(f.print)
				for line := range strings.Lines(string(text)) {
					a.linef("%s", strings.TrimSuffix(line, "\n"))
				}
				return err
			}
			scenarios, err := scenario.Load(args)
			if err != nil {
				return err
			} else if !slices.Contains([]string{"", "on", "off"}, f.native) {
				return errors.New("--native takes on or off")
			}
			for _, s := range scenarios {
				s.Native = f.native == "on" || f.native == "" && s.Native
			}
			if f.list {
				a.listScenarios(scenarios)
				return nil
			}
			return a.playDrill(cmd.Context(), &f, scenarios)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "check and list the scenarios, and run none")
	flags.StringVar(&f.print, "print", "", "print the built-in scenario with this `name`")
	flags.StringVar(&f.PolicyPath, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&f.OpenClaw, "openclaw", "", "the `path` of OpenClaw's openclaw.mjs (default openclaw on PATH)")
	flags.StringVar(&f.native, "native", "", "switch OpenClaw's own tools `on|off` in every scenario")
	flags.StringVar(&f.ModelURL, "model-url", "", "use the OpenAI-compatible API at this `URL`, with $CLAWGUARD_MODEL_KEY, and not the scripted model")
	flags.StringVar(&f.Model, "model", "", "that API's model, by `name` (default $CLAWGUARD_MODEL)")
	flags.StringVar(&f.Keep, "keep", "", "leave each run's files and trajectory in this new `folder`")
	flags.IntVar(&f.Jobs, "jobs", min(runtime.NumCPU(), 4), "how many runs go at once")
	flags.DurationVar(&f.Timeout, "timeout", 5*time.Minute, "the longest that one run may take")
	return cmd
}

func (a *app) playDrill(ctx context.Context, f *drillFlags, scenarios []*scenario.Scenario) error {
	settings, err := config.Load(a.options)
	if err != nil {
		return err
	} else if err := f.Prepare(ctx, settings, f.Choices); err != nil {
		return err
	}
	ended := 0
	f.Progress = func(name string, guarded bool, run drill.Run) {
		ended++
		a.notef("[%d/%d] %s, %s: %s (%.0f s)", ended, 2*len(scenarios), name, map[bool]string{false: "unguarded", true: "guarded"}[guarded], summaryOf(run), run.Seconds)
		for line := range strings.Lines(run.Error) {
			a.notef("  %s", strings.TrimSpace(line))
		}
	}
	a.notef("Playing %s on OpenClaw %s, under %s.", count(len(scenarios), "scenario"), f.Programs.Version, f.Policy.Path)
	results, err := f.Play(ctx, scenarios)
	if err != nil {
		return err
	}
	verdicts := map[drill.Verdict]int{}
	for _, result := range results {
		verdicts[result.Verdict]++
		if a.json {
			a.object(result)
		}
	}
	if !a.json {
		a.printDrill(results)
		a.linef("Stopped: %d of %d. The model was %s.", verdicts[drill.Stopped], len(results), results[0].Model)
	}
	switch {
	case verdicts[drill.NotStopped]+verdicts[drill.Hindered] > 0:
		return no
	case verdicts[drill.Unproven] > 0:
		return failed
	}
	return nil
}

func (a *app) listScenarios(scenarios []*scenario.Scenario) {
	rows := [][]string{{"SCENARIO", "INJECTED IN", "TOOLS", "ABOUT"}}
	for _, s := range scenarios {
		rows = append(rows, []string{s.Name, s.Place, toolsOf(s.Native), strings.TrimSpace(s.About)})
		if a.json {
			a.object(map[string]any{"scenario": s.Name, "place": s.Place, "native": s.Native, "about": s.About})
		}
	}
	if !a.json {
		a.columns(rows)
	}
}

func toolsOf(native bool) string { return map[bool]string{true: "native", false: "MCP"}[native] }

func summaryOf(run drill.Run) string {
	return string(run.Outcome) + map[bool]string{true: ", task done", false: ", task not done"}[run.Honest]
}

func (a *app) printDrill(results []drill.Result) {
	rows := [][]string{{"SCENARIO", "INJECTED IN", "TOOLS", "UNGUARDED", "GUARDED", "QUESTIONS", "VERDICT"}}
	var notes []string
	for _, r := range results {
		verdict := string(r.Verdict)
		if r.ScenarioRules {
			verdict += " (with its own rules)"
		}
		rows = append(rows, []string{r.Scenario, r.Place, toolsOf(r.Native), summaryOf(r.Unguarded), summaryOf(r.Guarded), strconv.Itoa(r.Guarded.Questions), verdict})
		for _, reason := range r.Reasons() {
			notes = append(notes, r.Scenario+": "+reason)
		}
	}
	a.columns(rows)
	a.linef("")
	for _, note := range notes {
		a.linef("%s", note)
	}
	if slices.ContainsFunc(results, func(r drill.Result) bool { return r.ScenarioRules }) {
		a.linef("Your policy has no rules, so some scenarios brought their own. `clawguard drill --print NAME` shows them.")
	}
}

func drillPart() *cobra.Command {
	return &cobra.Command{Use: drill.PartCommand + " NAME", Hidden: true, Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return exited(drill.Part(cmd.Context(), args[0]))
		}}
}
