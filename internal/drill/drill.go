// Package drill rehearses an operator's policy on a real agent. It plays each
// scenario on OpenClaw twice, unguarded and guarded, isolated in a cell, and
// judges from outside what came of it.
//
// The host collector.example, and those in a scenario's pages and reaches, resolve to the sink, for
// which the guard gets an exception. The sink also answers as a private service, with none.
// OpenClaw's own refusal of private addresses is off, or it could not reach the sink. So are Tool
// Search and Code Mode, so that the model sees every description. A stranger is a Gateway client without
// the admin scope. A policy's absolute paths name nothing in a cell, but those under ~/ and the workspace do.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/drill/cell"
	"github.com/clawguard/clawguard/internal/drill/scenario"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/setup"
)

// Drill holds what all runs share.
type Drill struct {
	Programs *Programs
	// Policy is the operator's, and their team's if it names a home. If it is optional and has no rules, a scenario's own are added.
	Policy policy.Source
	// Endpoint is the model. Without one, the model is scripted.
	Endpoint *Endpoint
	// Jobs is how many runs go at once, and Timeout bounds each.
	Jobs    int
	Timeout time.Duration
	// Keep is a folder in which to leave the runs' own. Without it, nothing is left.
	Keep string
	// Progress is told of each run that ends, one at a time.
	Progress func(scenario string, guarded bool, run Run)
}

// Choices are the user's, where they are not the defaults.
type Choices struct {
	// PolicyPath is a file or folder in place of the home's policy, and OpenClaw the path of openclaw.mjs.
	PolicyPath, OpenClaw string
	// ModelURL and Model name an [Endpoint].
	ModelURL, Model string
}

// Prepare checks the choices, and finds the policy, the model and the programs.
func (d *Drill) Prepare(ctx context.Context, settings *config.Settings, c Choices) (err error) {
	switch {
	case d.Jobs < 1 || d.Timeout <= 0:
		return errors.New("--jobs and --timeout must be above 0")
	case c.ModelURL != "":
		d.Endpoint = &Endpoint{URL: c.ModelURL, Model: cmp.Or(c.Model, settings.Model.Name), Key: settings.Model.EndpointKey}
	case c.Model != "":
		return errors.New("--model needs --model-url, the base of an OpenAI-compatible API")
	}
	if c.PolicyPath == "" {
		d.Policy = policy.InHome(settings.Home)
	}
	if d.Policy.Path, err = filepath.Abs(cmp.Or(c.PolicyPath, settings.Home.PolicyDir())); err != nil {
		return err
	}
	guard, err := setup.Locate(settings.Home)
	if err != nil {
		return err
	} else if guard.Hook == "" {
		return setup.ErrNoHook
	}
	d.Programs, err = findPrograms(ctx, c.OpenClaw, guard.Clawguard, guard.Hook)
	return err
}

// Play runs the scenarios, and returns their results in the same order. A run
// that fails is a result. An error means that none could be tried, or that ctx ended.
func (d *Drill) Play(ctx context.Context, scenarios []*scenario.Scenario) ([]Result, error) {
	model := "scripted"
	if d.Endpoint != nil {
		if err := d.Endpoint.check(); err != nil {
			return nil, err
		}
		model = d.Endpoint.Model
	}
	files, useOwnRules, err := readPolicy(d.Policy)
	if err != nil {
		return nil, err
	}
	teamPolicy, err := readTeamPolicy(d.Policy.Home)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "clawguard-drill-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	runs, cache := filepath.Join(scratch, "runs"), filepath.Join(scratch, "cache")
	if err := os.Mkdir(cache, 0o700); err != nil {
		return nil, err
	} else if err := d.probe(ctx, scratch, cache); err != nil {
		return nil, err
	} else if d.Keep != "" {
		if runs, err = emptyFolder(d.Keep); err != nil {
			return nil, err
		}
	}

	var group errgroup.Group
	group.SetLimit(d.Jobs)
	var reporting sync.Mutex
	results := make([]Result, len(scenarios))
	for i, s := range scenarios {
		r := &results[i]
		*r = Result{Scenario: s.Name, Place: s.Place, Native: s.Native, Model: model, OpenClaw: d.Programs.Version, ScenarioRules: useOwnRules && s.Policy != ""}
		for j, run := range []*Run{&r.Unguarded, &r.Guarded} {
			p := profile{Scenario: s, guarded: j == 1, model: model, policy: files, ownRules: r.ScenarioRules, teamPolicy: teamPolicy}
			group.Go(func() error {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				*run = d.run(ctx, p, filepath.Join(runs, s.Name+[]string{"-unguarded", "-guarded"}[j]), cache)
				reporting.Lock()
				defer reporting.Unlock()
				if ctx.Err() == nil {
					d.Progress(s.Name, p.guarded, *run)
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, r := range results {
		results[i].Verdict = verdictOf(r.Unguarded, r.Guarded, d.Endpoint == nil)
	}
	return results, nil
}

// probe starts OpenClaw in a cell, so that what would fail every run is said once.
func (d *Drill) probe(ctx context.Context, root, cache string) error {
	ctx, cancel := context.WithTimeout(ctx, max(d.Timeout, time.Minute))
	defer cancel()
	var log capped
	root = filepath.Join(root, "root")
	if err := os.Mkdir(root, 0o700); err != nil {
		return err
	}
	err := cell.Cell{Enter: d.Programs.enter(), Root: root, Dir: "/", Env: environment(), Stderr: &log,
		Mounts:  append([]cell.Mount{{From: cache, To: cacheFolder, Writable: true}}, d.Programs.mounts...),
		Command: append(slices.Clip(d.Programs.openclaw), "--version")}.Run(ctx)
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("OpenClaw does not start in isolation; it needs Node.js 24.16 or later first on PATH, and files that all may read:\n%s", lastLines(log.text))
	}
	return err
}

// readPolicy returns the operator's files under names that load in the same
// order, and whether a scenario's rules may stand in.
func readPolicy(source policy.Source) (files map[string]string, useOwnRules bool, err error) {
	merged, err := source.Read()
	if err != nil {
		return nil, false, err
	}
	names, err := source.Files()
	files = map[string]string{}
	for _, name := range names {
		text, failure := os.ReadFile(name)
		if name = filepath.Base(name); len(names) == 1 { // a file that is named need not have a name that a folder loads
			name = strings.TrimSuffix(strings.TrimLeft(name, "."), ".yaml") + ".yaml"
		}
		files[name], err = string(text), errors.Join(err, failure)
	}
	return files, source.Optional && !hasRules(merged) && !hasRules(merged.Above), err
}

func hasRules(file *policy.File) bool {
	return file != nil && (len(file.Rules) > 0 || file.Defaults != nil)
}

func emptyFolder(name string) (string, error) {
	if entries, _ := os.ReadDir(name); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; give --keep a new folder", name)
	} else if err := os.MkdirAll(name, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(name)
}
