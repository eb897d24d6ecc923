package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/console"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/live"
)

// ConsoleOptions describe a console that has no sidecar.
type ConsoleOptions struct {
	Settings *config.Settings
	// Listen is a TCP address. Off loopback it needs CertFile and KeyFile.
	Listen, CertFile, KeyFile string
	Logger                    *slog.Logger
}

// RunConsole serves a console with no sidecar until ctx ends. Once it listens, it calls ready with its door, and
// with a link that lasts as long as it does. That link is empty if the operator has supplied the token.
func RunConsole(ctx context.Context, o ConsoleOptions, ready func(door Door, signIn string) error) (err error) {
	supplied := o.Settings.Sidecar
	all := Options{Config: Config{Console: o.Listen, ConsoleToken: cmp.Or(supplied.ConsoleToken, rand.Text())}, CertFile: o.CertFile, KeyFile: o.KeyFile}
	if err := all.readCredentials(supplied.Token); err != nil {
		return err
	}
	shown := console.Config{Settings: o.Settings, Logger: o.Logger}
	if shown.Redis, err = (fleet.Options{Volatile: true}).Open(o.Settings, o.Logger); err != nil { // it only reads
		return err
	} else if shown.Redis != nil {
		defer func() { err = errors.Join(err, shown.Redis.Close()) }()
	}
	if shown.Engine, err = live.StartDry(engine.Config{Settings: o.Settings, AnySkill: true, Logger: o.Logger}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shown.Engine.Close()) }()

	s, unused := newServer(func() {}), new(memoryCodes)
	if err := s.openConsole(all.Config, shown, unused); err != nil {
		return err
	}
	if err := ready(Door{reachable(s.ConsoleURL, all.Certificate), unused}, all.signIn(s.ConsoleURL, o.Settings)); err != nil {
		s.closeListeners()
		return err
	}
	return s.Serve(ctx)
}

// signIn returns the link with the console's token, unless the operator has supplied that.
func (o *Options) signIn(address string, settings *config.Settings) string {
	if address == "" || settings.Sidecar.ConsoleToken != "" {
		return ""
	}
	return address + "/#token=" + o.ConsoleToken
}

// openConsole opens the console's listener. A code buys a token that ends with this process, and never the operator's own.
func (s *Server) openConsole(cfg Config, shown console.Config, unused codes) (err error) {
	var operator Tokens
	forCodes := rand.Text()
	if _, shared := cfg.Tokens.find(cfg.ConsoleToken); shared {
		return errors.New("the console's token is an agent's too, so that agent could approve itself; choose another")
	} else if err := errors.Join(operator.Add(cfg.ConsoleToken, ""), operator.Add(forCodes, "")); err != nil {
		return fmt.Errorf("the console's token: %w", err)
	}
	s.ConsoleURL, err = s.openTCP(cfg.Console, &operator, cfg.Certificate, func(listener net.Listener, rules access) error {
		return serveConsole(listener, rules.console(console.New(shown), signIn(unused, forCodes)), shown.Logger)
	})
	if err != nil {
		return fmt.Errorf("the console's address %s: %w", cfg.Console, err)
	}
	return nil
}
