// Package config finds the home folder and reads the settings.
//
// A setting comes from the caller's [Options], else the environment, else a
// dotenv file that the caller names, else config.yaml in the home folder, else
// the network's preset or the default. Nothing is read from the current folder
// unasked.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/strictyaml"
)

const fileVersion = 1

// Options are the settings that a caller gives directly. Zero fields are looked up.
type Options struct {
	Home    string
	Network string
	Refresh Refresh
	// EnvFile is a dotenv file, which supplies the variables that are unset or empty.
	EnvFile string
	// Getenv reads the environment. The default is [os.Getenv].
	Getenv func(string) string
}

// Settings are complete and valid.
type Settings struct {
	Home    Home
	Network Network
	Refresh Refresh
	// MaxAgeIsSet says that Refresh.MaxAge is not the default, but was given.
	MaxAgeIsSet bool
	Audit       Audit
	// Networks names the built-in networks and those in config.yaml, in order.
	Networks []string
	// Model holds what a second opinion needs. It comes only from variables, and turns nothing on.
	Model struct {
		Name        string // CLAWGUARD_MODEL
		RouterKey   string // ZG_COMPUTE_API_KEY, which goes to the network's router alone
		EndpointKey string // CLAWGUARD_MODEL_KEY, for any other endpoint
	}
	// Sidecar holds the secrets of `clawguard serve`. They come only from variables.
	Sidecar struct {
		Token        string // CLAWGUARD_TOKEN, for agents
		ConsoleToken string // CLAWGUARD_CONSOLE_TOKEN, for the operator
		Redis        string // CLAWGUARD_REDIS_URL, which may hold a password
	}
	// Hub holds the engines that the replicas of a team's hub share. They come only from variables, as each may hold a secret.
	Hub struct {
		Chain    string // CLAWGUARD_HUB_CHAIN
		S3       string // CLAWGUARD_HUB_S3
		Redis    string // CLAWGUARD_HUB_REDIS
		Key      string // CLAWGUARD_HUB_KEY
		Registry string // CLAWGUARD_HUB_REGISTRY
	}
	S3 S3
	// HubToken is what `clawguard join` takes in place of a link. It comes only from CLAWGUARD_HUB_TOKEN.
	HubToken string
	// Passphrase opens the keystore. It comes only from CLAWGUARD_PASSPHRASE.
	Passphrase string
}

// S3 is the access to an S3 store. It comes only from variables.
type S3 struct {
	KeyID        string // AWS_ACCESS_KEY_ID
	SecretKey    string // AWS_SECRET_ACCESS_KEY
	SessionToken string // AWS_SESSION_TOKEN
	Region       string // AWS_REGION or AWS_DEFAULT_REGION; without one the server is asked
}

// Refresh says how closely a guard follows the network.
type Refresh struct {
	// Interval is the time between checks in the background. The default is 10 s.
	Interval time.Duration `yaml:"interval"`
	// MaxAge is how long a manifest counts without confirmation. The default is 60 s.
	MaxAge time.Duration `yaml:"max_age"`
	// Wait is how long a call waits for a confirmation. The default is 3 s.
	Wait time.Duration `yaml:"wait"`
}

// Audit caps what a home's guards spend on shipping its audit log in one UTC
// day. Past a cap, records wait on disk. Zero allows nothing.
type Audit struct {
	// DailyCoin is in the chain's coin. The default is 0.05.
	DailyCoin float64 `yaml:"daily_coin"`
	// DailyBatches counts uploads. The default is 3,000.
	DailyBatches int64 `yaml:"daily_batches"`
	// DailyBytes is their total size. The default is 128 MiB.
	DailyBytes int64 `yaml:"daily_bytes"`
}

// file is config.yaml.
type file struct {
	Version  int                `yaml:"version"`
	Network  string             `yaml:"network"`
	Networks map[string]Network `yaml:"networks"`
	Refresh  Refresh            `yaml:"refresh"`
	Audit    Audit              `yaml:"audit"`
	// Secrets are read, and checked, where a secret is needed.
	Secrets yaml.Node `yaml:"secrets"`

	setsMaxAge bool
}

// Load reads the settings. It writes nothing.
func Load(opts Options) (*Settings, error) {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.EnvFile != "" {
		var err error
		if opts.Getenv, err = withEnvFile(opts.Getenv, opts.EnvFile); err != nil {
			return nil, err
		}
	}
	home, err := findHome(cmp.Or(opts.Home, opts.Getenv("CLAWGUARD_HOME")))
	if err != nil {
		return nil, err
	}
	saved, err := readFile(home.ConfigFile())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", home.ConfigFile(), err)
	}
	network, err := chooseNetwork(opts, saved, home)
	if err != nil {
		return nil, err
	}
	refresh := Refresh{
		Interval: cmp.Or(opts.Refresh.Interval, saved.Refresh.Interval),
		MaxAge:   cmp.Or(opts.Refresh.MaxAge, saved.Refresh.MaxAge),
		Wait:     cmp.Or(opts.Refresh.Wait, saved.Refresh.Wait),
	}
	if min(refresh.Interval, refresh.MaxAge, refresh.Wait) < time.Millisecond {
		return nil, fmt.Errorf("the refresh interval (%s), maximum age (%s) and wait (%s) must each be at least 1ms",
			refresh.Interval, refresh.MaxAge, refresh.Wait)
	}
	if caps := saved.Audit; math.IsNaN(caps.DailyCoin) || caps.DailyCoin < 0 || min(caps.DailyBatches, caps.DailyBytes) < 0 {
		return nil, fmt.Errorf("%s: audit.daily_coin, daily_batches and daily_bytes must each be 0 or more", home.ConfigFile())
	}
	env := func(name string) string { return strings.TrimSpace(opts.Getenv(name)) }
	s := &Settings{Home: home, Network: network, Refresh: refresh, Audit: saved.Audit, Networks: saved.networkNames(), Passphrase: opts.Getenv("CLAWGUARD_PASSPHRASE")}
	s.HubToken = env("CLAWGUARD_HUB_TOKEN")
	s.MaxAgeIsSet = opts.Refresh.MaxAge != 0 || saved.setsMaxAge
	s.Model.Name, s.Model.RouterKey, s.Model.EndpointKey = env("CLAWGUARD_MODEL"), env("ZG_COMPUTE_API_KEY"), env("CLAWGUARD_MODEL_KEY")
	s.Sidecar.Token, s.Sidecar.ConsoleToken, s.Sidecar.Redis = env("CLAWGUARD_TOKEN"), env("CLAWGUARD_CONSOLE_TOKEN"), env("CLAWGUARD_REDIS_URL")
	s.Hub.Chain, s.Hub.S3, s.Hub.Redis = env("CLAWGUARD_HUB_CHAIN"), env("CLAWGUARD_HUB_S3"), env("CLAWGUARD_HUB_REDIS")
	s.Hub.Key, s.Hub.Registry = env("CLAWGUARD_HUB_KEY"), env("CLAWGUARD_HUB_REGISTRY")
	s.S3 = S3{env("AWS_ACCESS_KEY_ID"), env("AWS_SECRET_ACCESS_KEY"), env("AWS_SESSION_TOKEN"), cmp.Or(env("AWS_REGION"), env("AWS_DEFAULT_REGION"))}
	return s, nil
}

// OnLocal returns the same settings for the local network, on which a home anchors the skills that it adopts.
func (s *Settings) OnLocal() *Settings {
	local := *s
	local.Network, _ = chooseNetwork(Options{Network: Local, Getenv: func(string) string { return "" }}, file{}, s.Home) // nothing is given that could be wrong
	return &local
}

// OnTeam returns the same settings for the hub of the team that the home has joined, which has the skills named ID.team.
func (s *Settings) OnTeam() *Settings {
	hub := *s
	hub.Network = Network{Name: team, Parent: team, isTeam: true}
	return &hub
}

func readFile(path string) (file, error) {
	saved := file{
		Refresh: Refresh{Interval: 10 * time.Second, MaxAge: time.Minute, Wait: 3 * time.Second},
		Audit:   Audit{DailyCoin: 0.05, DailyBatches: 3000, DailyBytes: 128 << 20},
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	} else if err != nil {
		return saved, err
	}
	const unset = math.MinInt64
	usual := saved.Refresh.MaxAge
	saved.Refresh.MaxAge = unset
	err = strictyaml.Decode(text, &saved)
	if saved.setsMaxAge = saved.Refresh.MaxAge != unset; !saved.setsMaxAge {
		saved.Refresh.MaxAge = usual
	}
	if saved.Version > fileVersion {
		return saved, fmt.Errorf("version %d is for a newer ClawGuard; upgrade this one", saved.Version)
	}
	return saved, err
}
