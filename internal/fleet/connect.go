package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/clawguard/clawguard/config"
)

const (
	// Timeout bounds each operation on Redis, the wait for a connection included.
	Timeout = time.Second
	// connectionLife is how soon a change to the server's settings is seen.
	connectionLife = time.Minute
	connections    = 64
)

var (
	// ErrEvicts means that a server may drop keys when it is short of memory.
	ErrEvicts = errors.New("it may evict keys, which would refill quotas and undo revocations; set its maxmemory-policy to noeviction")
	// ErrForgets means that a server goes back to its last snapshot when it restarts.
	ErrForgets = errors.New("it has no append-only file, so its restart would refill quotas and undo stops; " +
		"set `appendonly yes` in its configuration, or give --redis-volatile-unsafe if it keeps its data in another way")
)

// errURL quotes nothing, since any part of a malformed URL may be the password.
var errURL = errors.New("want redis://[USER:PASSWORD@]HOST[:PORT][/DB], the same with rediss, valkey or valkeys, " +
	"or unix://[USER:PASSWORD@]/PATH[?db=DB]; percent-encode any / ? # % or space in the password")

// Redis is a store in one Redis or Valkey server. It connects on demand, so it
// fails while the server is down and works again afterwards.
type Redis struct {
	client *redis.Client
	logger *slog.Logger
	// down says that the last operation got no answer.
	down atomic.Bool
}

// NoRedis is the value of --redis that overrides the variable.
const NoRedis = "none"

// Options say which Redis to use, if any.
type Options struct {
	// URL is the value of --redis, or nil for the settings' own. An empty one is an error, so
	// that an unset variable in a script never starts a replica with limits of its own.
	URL *string
	// Volatile accepts a server with no append-only file.
	Volatile bool
}

// Open returns the fleet's store, or nil outside a fleet.
func (o Options) Open(settings *config.Settings, logger *slog.Logger) (*Redis, error) {
	source, address := "CLAWGUARD_REDIS_URL", cmp.Or(settings.Sidecar.Redis, NoRedis)
	if o.URL != nil {
		source, address = "--redis", *o.URL
	}
	if address == NoRedis {
		return nil, nil
	}
	shared, err := NewRedis(address, o.Volatile, logger)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return shared, nil
}

// NewRedis returns the store at a URL, and touches no network. Unless volatile is
// set, the server must have an append-only file. The client library has one log
// for the whole process, which goes to logger from now on.
func NewRedis(address string, volatile bool, logger *slog.Logger) (*Redis, error) {
	options, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	options.MaxRetries = -1 // an operation whose answer was lost may have been carried out
	options.DialerRetries, options.DialTimeout, options.ContextTimeoutEnabled = 1, Timeout, true
	options.PoolSize, options.ConnMaxLifetime, options.ConnMaxLifetimeJitter = connections, connectionLife, connectionLife/10
	options.Protocol, options.DisableIdentity = 2, true
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error { return refuseLoss(ctx, conn, volatile) }
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	redis.SetLogger(libraryLog{logger})
	return &Redis{client: redis.NewClient(options), logger: logger}, nil
}

func parseURL(address string) (*redis.Options, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Opaque != "" || u.Fragment != "" || (u.Scheme == "unix") != (u.Host == "") {
		return nil, errURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	query.Del("db")
	if err != nil || len(query) > 0 {
		return nil, errURL
	}
	if _, has := u.User.Password(); !has && u.User != nil { // as redis-cli reads it
		u.User = url.UserPassword("", u.User.Username())
	}
	u.Scheme = strings.Replace(u.Scheme, "valkey", "redis", 1)
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, errURL
	}
	return options, nil
}

type libraryLog struct{ *slog.Logger }

func (l libraryLog) Printf(ctx context.Context, format string, args ...any) {
	l.WarnContext(ctx, fmt.Sprintf(format, args...))
}

// refuseLoss refuses a server whose settings lose data. It passes one that will not say.
func refuseLoss(ctx context.Context, conn *redis.Conn, volatile bool) error {
	info := conn.InfoMap(ctx)
	if _, replied := errors.AsType[redis.Error](info.Err()); !replied && info.Err() != nil {
		return info.Err()
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "" && policy != "noeviction" && info.Item("Memory", "maxmemory") != "0" {
		return ErrEvicts
	}
	if !volatile && info.Item("Persistence", "aof_enabled") == "0" {
		return ErrForgets
	}
	return nil
}

// Probe returns an error only if waiting will not mend it: the server loses data, or
// refuses the credentials. It logs a server that is down.
func (r *Redis) Probe(ctx context.Context) error {
	ping, err := call(ctx, r, func(ctx context.Context) (*redis.StatusCmd, error) {
		ping := r.client.Ping(ctx)
		return ping, ping.Err()
	})
	if errors.Is(err, ErrEvicts) || errors.Is(err, ErrForgets) || redis.IsAuthError(ping.Err()) {
		return err
	}
	return nil
}

// call runs one operation within [Timeout], and logs when the server goes or comes back.
func call[T any](ctx context.Context, r *Redis, operation func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	result, err := operation(limited)
	options := r.client.Options()
	_, replied := errors.AsType[redis.Error](err)
	switch down := err != nil && !replied; {
	case ctx.Err() != nil, r.down.Swap(down) == down:
	case down:
		r.logger.Warn("Redis is unusable, and calls that need it are denied", "address", options.Addr, "error", err)
	default:
		r.logger.Info("Redis is back", "address", options.Addr)
	}
	switch {
	case err == nil:
		return result, nil
	case redis.IsOOMError(err):
		err = fmt.Errorf("%w; raise its maxmemory", ErrFull)
	case replied && options.Password != "": // a server quotes the arguments of a command that it does not know
		err = errors.New(strings.ReplaceAll(err.Error(), options.Password, "xxxxx"))
	}
	return result, fmt.Errorf("the Redis at %s: %w", options.Addr, err)
}

// eval runs a script.
func (r *Redis) eval(ctx context.Context, script *redis.Script, keys []string, args ...any) *redis.Cmd {
	return redis.NewCmdResult(call(ctx, r, func(ctx context.Context) (any, error) { return script.Run(ctx, r.client, keys, args...).Result() }))
}

// Close implements [Store].
func (r *Redis) Close() error { return r.client.Close() }
