package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/dryrun"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/lint"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/team"
)

// publishedPolicy is the result of `policy publish`.
type publishedPolicy struct {
	Version  uint32           `json:"version"`
	Changed  bool             `json:"changed"`
	DryRun   bool             `json:"dryRun"`
	Findings []policy.Finding `json:"findings"`
	Diff     string           `json:"diff"`
}

func (a *app) policyPublish() *cobra.Command {
	var cases string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "publish PATH",
		Short: "Make a policy file or folder the team's policy",
		Long: `Load a policy, run its rules' examples, and show its findings and how it differs from
the last version. Then sign it and send it to the hub. Only an admin may. An unchanged
policy sends nothing. The exit status is 1 if a case fails.`,
		Example: "  clawguard policy publish team-policy.yaml\n  clawguard policy publish policy.d --cases cases.yaml --dry-run",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			bundle, findings, err := a.checkTeamPolicy(self, args[0], cases)
			if err != nil {
				return err
			}
			return a.publishPolicy(ctx, self, bundle, publishedPolicy{DryRun: dryRun, Findings: append([]policy.Finding{}, findings...)})
		}),
	}
	cmd.Flags().StringVar(&cases, "cases", "", "a `file` of cases that must pass, as for policy test")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check it and show the difference, and send nothing")
	return cmd
}

// checkTeamPolicy judges the policy alone, with the current folder as the workspace.
func (a *app) checkTeamPolicy(self *hubclient.Member, path, cases string) (bundle policy.Bundle, _ []policy.Finding, _ error) {
	if path == "" {
		return bundle, nil, errors.New("PATH is empty; name a policy file or folder")
	}
	source, err := engine.PolicySource(self.Home.Home, path)
	if err != nil {
		return bundle, nil, err
	}
	place, err := policy.PlaceAt(".", string(self.Home.Home))
	if err != nil {
		return bundle, nil, err
	}
	bundle, findings, err := lint.TeamPolicy(source, place)
	if err != nil || cases == "" {
		return bundle, findings, err
	}
	tester, err := dryrun.NewTester(source, place, false)
	if err != nil {
		return bundle, nil, err
	}
	text, err := readWhole(cases)
	if err != nil {
		return bundle, nil, err
	}
	outcomes, err := tester.JudgeFile(cases, text)
	if err != nil {
		return bundle, nil, err
	}
	var counted caseCount
	for _, o := range outcomes {
		counted.add(o)
		if !o.Pass {
			a.printOutcome(cases, o)
		}
	}
	a.printCaseCount(counted)
	if counted.failed > 0 {
		a.notef("Nothing was published.")
		return bundle, nil, no
	}
	return bundle, findings, nil
}

func (a *app) publishPolicy(ctx context.Context, self *hubclient.Member, bundle policy.Bundle, result publishedPolicy) error {
	text, err := bundle.Encode()
	if err != nil {
		return err
	}
	state, err := self.Look(ctx)
	if err != nil {
		return err
	}
	if err := self.Try(state, &team.Change{Kind: team.Policy, Version: state.NextPolicyVersion()}); err != nil {
		return err
	}
	last, err := lastPolicy(self, state)
	if err != nil {
		a.notef("warning: the last version cannot be read, so all of this one is shown: %s", err)
	}
	result.Diff = compare.Policies(last, bundle)
	if !a.json {
		a.printPatch(result.Diff)
	}
	for _, finding := range result.Findings {
		a.notef("warning: %s", finding)
	}
	change := hubclient.PolicyChange(state, text)
	if !result.DryRun {
		if state, change, err = self.SetPolicy(ctx, text); err != nil {
			return err
		}
	}
	switch result.Changed = change != nil; {
	case change == nil:
		result.Version = state.PolicyInForce().Version
		a.resultf(result, "The team's policy is unchanged, at version %d.", result.Version)
	case result.DryRun:
		result.Version = change.Version
		a.resultf(result, "This would be version %d of the team's policy. Nothing was sent.", result.Version)
	default:
		result.Version = change.Version
		a.resultf(result, "Published version %d of the team's policy. Members' guards take it up at their next look at the hub.", result.Version)
	}
	return nil
}

// lastPolicy returns the home's copy of the policy in force in a state, which has no files if there is none.
func lastPolicy(self *hubclient.Member, state *team.State) (policy.Bundle, error) {
	if state.PolicyInForce() == (team.PolicyRef{}) {
		return policy.Bundle{}, nil
	}
	text, err := self.Home.ReadPolicy(state.PolicyInForce())
	if err != nil {
		return policy.Bundle{}, err
	}
	return policy.DecodeBundle(text)
}

func (a *app) policyRevoke() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke",
		Short:   "Withdraw the team's policy, which leaves each member's own",
		Example: "  clawguard policy revoke",
		Args:    arguments(0, 0),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, _ []string) error {
			state, change, err := self.SetPolicy(ctx, nil)
			if err != nil {
				return err
			}
			result := map[string]any{"version": state.NextPolicyVersion() - 1, "changed": change != nil}
			if change == nil {
				a.resultf(result, "The team has no policy.")
			} else {
				a.resultf(result, "Withdrew the team's policy. Only each member's own binds now.")
			}
			return nil
		}),
	}
}

// shownPolicy is the result of `policy show`. Its version is 0 if the team has no policy.
type shownPolicy struct {
	Version     uint32               `json:"version"`
	PublishedBy string               `json:"publishedBy,omitzero"`
	Confirmed   time.Time            `json:"confirmed,omitzero"`
	Files       []policy.BundledFile `json:"files"`
	OwnFiles    []string             `json:"ownFiles"`
	Mode        policy.Mode          `json:"mode"`
	// Ignored are the home's own settings that the team's policy overrides.
	Ignored []string `json:"ignored"`
}

func (a *app) policyShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Print the team's policy as it binds here, and what of your own it overrides",
		Example: "  clawguard policy show",
		Args:    arguments(0, 0),
	}
	cmd.RunE = a.online(func(ctx context.Context, s connection, _ []string) error {
		source, err := engine.PolicySource(s.settings.Home, cmd.Flag("policy").Value.String())
		if err != nil {
			return err
		}
		if err := s.FollowTeam(ctx); err != nil {
			a.notef("warning: this is as the home last saw it: %s", err)
		}
		shown, err := describePolicy(s.onTeam().Hub, source)
		if err == nil {
			a.printPolicy(shown)
		}
		return err
	})
	return cmd
}

func describePolicy(self *hubclient.Member, source policy.Source) (shown shownPolicy, _ error) {
	own, unread := source.Read()
	source.Home = self.Home.Home
	inForce, err := source.Read()
	if unread != nil || err != nil {
		return shown, err
	}
	names, _ := source.Files() // they have just been read
	shown = shownPolicy{Files: []policy.BundledFile{}, OwnFiles: append([]string{}, names...), Mode: policy.Strict, Ignored: append([]string{}, inForce.Overrides(own)...)}
	if inForce.Mode != "" {
		shown.Mode = inForce.Mode
	}
	ref, text, err := self.Home.Policy()
	if text == nil {
		return shown, err
	}
	state, seen, _ := self.Known() // seen has just been read
	if state.PolicyInForce() == ref {
		shown.PublishedBy = state.Keys[state.Policy.Signer].Member
	}
	bundle, err := policy.DecodeBundle(text)
	shown.Version, shown.Confirmed, shown.Files = ref.Version, seen.Confirmed, bundle.Files
	return shown, err
}

func (a *app) printPolicy(shown shownPolicy) {
	if a.json {
		a.object(shown)
		return
	}
	if shown.Version == 0 {
		a.linef("No team's policy binds here.")
	} else {
		a.linef("Version %d of the team's policy binds here.", shown.Version)
		a.field("published by", shown.PublishedBy)
		a.field("confirmed", shown.Confirmed.Format(time.RFC3339))
	}
	a.field("mode", shown.Mode)
	for _, name := range shown.OwnFiles {
		a.field("your own", name)
	}
	for _, setting := range shown.Ignored {
		a.field("ignored", "your "+setting)
	}
	for _, file := range shown.Files {
		a.linef("")
		a.linef("# %s", file.Name)
		for line := range strings.Lines(file.Text) {
			a.linef("%s", strings.TrimRight(line, "\r\n"))
		}
	}
}

// teamForbids reports whether the policy of the home's team keeps its members from loosening it in some way.
func teamForbids(home config.Home, p policy.Permission) bool {
	file, err := policy.Source{Home: home}.Read()
	return err == nil && !file.Lets(p)
}
