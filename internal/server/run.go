package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/telemetry"
)

// Options are what the flags of `clawguard serve` say.
type Options struct {
	// Sidecar needs its Settings and Logger. [Run] supplies its store, and the credentials of Config.
	Sidecar sidecar.Config
	Config
	// Principal is the one to which the settings' token is tied.
	Principal                     string
	TokensFile, CertFile, KeyFile string
	// State is the folder of the store, unless Redis names a fleet's.
	State string
	Redis fleet.Options
	// OTLP is the address of an OpenTelemetry collector. Without it, the standard variables decide.
	OTLP string
	// Parent, if set, stops the sidecar when it ends.
	Parent io.Reader
}

// Addresses say where a sidecar listens.
type Addresses struct {
	Network string `json:"network"`
	Socket  string `json:"socket"`
	URL     string `json:"url"`
	Console string `json:"console"`
	// SignIn is the console's link with its token, unless the operator supplied that.
	SignIn string `json:"signIn"`
}

// Run starts a sidecar, calls ready once it listens, and serves until ctx ends.
func Run(ctx context.Context, o Options, ready func(Addresses)) (err error) {
	settings := o.Sidecar.Settings
	o.Socket, o.State = cmp.Or(o.Socket, settings.Home.Path("serve.sock")), cmp.Or(o.State, settings.Home.Path("sidecar"))
	o.ConsoleToken, o.Sidecar.Attended = cmp.Or(settings.Sidecar.ConsoleToken, rand.Text()), o.Console != ""
	if err := cmp.Or(o.readCredentials(settings.Sidecar.Token), o.protect()); err != nil {
		return err
	}
	exporter, err := telemetry.Start(ctx, o.OTLP, "clawguard", o.Sidecar.Logger)
	if err != nil {
		return err
	}
	defer exporter.Close()
	stopExport := exporter.Follow(audit.Open(settings.Home.AuditDir()))
	defer stopExport()
	if err := o.openStore(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.Sidecar.Store.Close()) }()
	side, err := sidecar.Start(ctx, o.Sidecar)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, side.Close()) }()
	if err := checkStart(ctx, side); err != nil {
		return err
	}
	s, err := Listen(ctx, side, o.Config)
	if err != nil {
		return err
	}
	if s.ConsoleURL != "" {
		withdraw, err := advertise(ctx, settings.Home, reachable(s.ConsoleURL, o.Certificate))
		defer withdraw()
		if err != nil {
			side.Logger.Warn("`clawguard console` will not find this sidecar's console", "error", err)
		}
	}
	ready(Addresses{Network: settings.Network.Name, Socket: o.Socket, URL: s.URL, Console: s.ConsoleURL, SignIn: o.signIn(s.ConsoleURL, settings)})

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if o.Parent != nil {
		go func() {
			_, _ = io.Copy(io.Discard, o.Parent) // any end of it will do
			stop()
		}()
	}
	return s.Serve(ctx)
}

// openStore gives the sidecar the fleet's store, or else one of its own.
func (o *Options) openStore(ctx context.Context) error {
	shared, err := o.Redis.Open(o.Sidecar.Settings, o.Sidecar.Logger)
	if err != nil {
		return err
	}
	if shared == nil {
		o.Sidecar.Store, err = fleet.NewLocal(o.State)
		return err
	}
	if err := shared.Probe(ctx); err != nil {
		return errors.Join(err, shared.Close())
	}
	o.Sidecar.Store, o.Sidecar.Attended = shared, true
	return nil
}

// checkStart refuses a start after which every call would be denied until somebody mends a
// file. A published skill may yet appear, or its network come back, so that is only logged.
func checkStart(ctx context.Context, side *sidecar.Sidecar) error {
	if _, err := side.Engine.Policy(); err != nil {
		return err
	}
	for _, skill := range side.Skills {
		if !snapshot.IsFolder(skill) {
			continue
		}
		if _, err := side.Engine.Rules(ctx, &policy.Call{Skill: skill}); snapshot.IsBadFolder(skill, err) {
			return fmt.Errorf("--skill %s: %w", skill, err)
		}
	}
	if refused, _ := side.Engine.Confirm(ctx); refused != nil {
		side.Logger.Warn("a --skill cannot be resolved, and its calls are denied until it can", "error", refused)
	}
	return nil
}

// protect puts the sidecar's own files out of every call's reach.
func (o *Options) protect() error {
	for _, file := range []string{o.Socket, o.Socket + ".lock", o.State, o.TokensFile, o.KeyFile} {
		if file == "" {
			continue
		}
		absolute, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		o.Sidecar.Private = append(o.Sidecar.Private, absolute)
	}
	return nil
}

func (o *Options) readCredentials(token string) error {
	if token != "" {
		if err := o.Tokens.Add(token, o.Principal); err != nil {
			return fmt.Errorf("CLAWGUARD_TOKEN: %w", err)
		}
	} else if o.Principal != "" {
		return errors.New("--principal ties CLAWGUARD_TOKEN, which is not set")
	}
	if o.TokensFile != "" {
		text, err := os.ReadFile(o.TokensFile)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err := cmp.Or(err, o.Tokens.AddLines(string(text))); err != nil {
			return fmt.Errorf("--tokens %s: %w", o.TokensFile, err)
		}
	}
	if o.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		o.Certificate = &certificate
	}
	return nil
}
