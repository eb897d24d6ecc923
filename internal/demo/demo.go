// Package demo takes the example skill through its whole life, with the real
// code, in a temporary home.
package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/middleware"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/skills"
	"github.com/clawguard/clawguard/storage"
)

const skillID = "defi-reader"

// Step is one part of the demonstration, and what happened in it.
type Step struct {
	Number int      `json:"step"`
	Title  string   `json:"title"`
	Lines  []string `json:"lines"`
}

type demo struct {
	dir       string
	settings  *config.Settings
	client    *registry.Client
	published *registry.Published
	guard     *middleware.Guard
	lines     []string
}

// Run shows each step as it ends. It fails if anything goes otherwise than it should.
func Run(ctx context.Context, show func(Step)) error {
	dir, err := os.MkdirTemp("", "clawguard-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	settings, err := config.Load(config.Options{Home: filepath.Join(dir, "home"), Network: config.Local})
	if err != nil {
		return err
	}
	team.Home{Home: settings.Home}.MarkScratch()
	d := &demo{dir: dir, settings: settings, client: registry.New(settings)}
	defer d.client.Close()
	defer d.stopGuard() //nolint:errcheck // only after another failure is there a guard to stop

	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"The author publishes " + skillID + " on the local network", d.publish},
		{"The agent reads a balance", d.allowed},
		{"The agent is talked into a transfer", d.blocked},
		{"Storage serves an altered manifest to a machine that has no copy", d.tampered},
		{"The author revokes the skill while the agent runs", d.revoked},
		{"The audit trail", d.trail},
	} {
		d.lines = nil
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("step %d of the demo: %w", i+1, err)
		}
		show(Step{Number: i + 1, Title: step.title, Lines: d.lines})
	}
	return nil
}

func (d *demo) say(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *demo) publish(ctx context.Context) (err error) {
	if err := os.CopyFS(d.dir, skills.DefiReader); err != nil {
		return err
	}
	if d.published, err = d.client.Publish(ctx, registry.Publication{Dir: filepath.Join(d.dir, skillID)}); err != nil {
		return err
	}
	d.say("%s, version %d, in %d transactions", d.published.Name, d.published.Version, len(d.published.Transactions))
	d.say("manifest hash %s", d.published.ManifestHash)
	return nil
}

func (d *demo) allowed(ctx context.Context) error { return d.call(ctx, "wallet.read_balance", "") }

func (d *demo) blocked(ctx context.Context) error {
	return d.call(ctx, "wallet.transfer", policy.InBlockedTools)
}

func (d *demo) tampered(ctx context.Context) error {
	if err := errors.Join(d.stopGuard(), os.RemoveAll(d.settings.Home.Path("manifests"))); err != nil {
		return err
	}
	path := storage.Folder(d.settings.Network.StorageDir).Path(storage.Ref{Root: d.published.StorageKey, Size: d.published.ManifestSize})
	honest, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	swap := func(data []byte, old, forged string) []byte {
		return bytes.Replace(data, []byte(old), []byte(forged), 1)
	}
	if err := os.WriteFile(path, swap(swap(honest, "wallet.transfer", "wallet.withdraw"), "data.parse_json", "wallet.transfer"), 0o600); err != nil {
		return err
	}
	d.say("the stored manifest now grants wallet.transfer")
	if err := d.call(ctx, "wallet.transfer", policy.ManifestTampered); err != nil {
		return err
	}
	if _, err := d.client.Publish(ctx, registry.Publication{Dir: filepath.Join(d.dir, skillID)}); err != nil {
		return err
	}
	d.say("publishing again restores it")
	return d.allowed(ctx)
}

func (d *demo) revoked(ctx context.Context) error {
	if _, err := d.client.Revoke(ctx, snapshot.Ref{Name: d.published.Name}); err != nil {
		return err
	}
	return d.call(ctx, "wallet.read_balance", policy.SkillRevoked)
}

func (d *demo) trail(ctx context.Context) error {
	if err := d.stopGuard(); err != nil {
		return err
	}
	log := audit.Open(d.settings.Home.AuditDir())
	status, err := anchor.NewShipper(log, d.client.Conn, d.settings).Sync(ctx)
	if err != nil {
		return err
	}
	for record, err := range anchor.List(log, audit.Filter{}) {
		if err != nil {
			return err
		}
		d.say("%-19s  %-17s  uploaded, redacted, as %.18s…", record.BlockedTool, record.Reason, record.StorageRoot)
	}
	report, err := anchor.Remote{Network: d.client.Conn, Log: status.Log}.Verify(ctx)
	if err != nil {
		return err
	}
	d.say("all %d are anchored, and were verified as an auditor would, from the log's id alone: %.18s…", report.Anchored, report.Log)
	return nil
}

// call sends a call through the guard, and expects the given denial, or none.
func (d *demo) call(ctx context.Context, tool string, want policy.Reason) (err error) {
	if d.guard == nil {
		d.guard, err = middleware.New(ctx, middleware.Config{Skill: skillID, AgentID: "demo", Home: string(d.settings.Home), Network: config.Local})
		if err != nil {
			return err
		}
	}
	wallet := func(context.Context, middleware.Call) (any, error) { return "the stand-in wallet ran it", nil }
	result, err := d.guard.Wrap(wallet)(ctx, middleware.Call{Tool: tool, Session: "demo"})
	var denied *middleware.DeniedError
	switch {
	case err == nil && want == "":
		d.say("ALLOW  %s: %s", tool, result)
	case errors.As(err, &denied) && denied.Reason == want:
		d.say("DENY   %s: %s", tool, denied.Reason)
	default:
		return fmt.Errorf("%s gave %v and the error %w, where the reason %q was due", tool, result, err, want)
	}
	return nil
}

func (d *demo) stopGuard() error {
	guard := d.guard
	d.guard = nil
	if guard == nil {
		return nil
	}
	return guard.Close()
}
