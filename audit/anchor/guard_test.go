package anchor_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

const skill = "## Allowed Tools\n- quote.get\n- Bash(git log:*)\n- Write(./out/**)\n- WebFetch(domain:example.com)\n\n## Blocked Tools\n- ledger.write\n"

// guarded sends the calls through one guard. It returns how many ran, and what the guard said.
func guarded(t *testing.T, cfg middleware.Config, calls ...middleware.Call) (ran int, said string) {
	var log bytes.Buffer
	cfg.Logger, cfg.Workspace = slog.New(slog.NewTextHandler(&log, nil)), t.TempDir()
	guard, err := middleware.New(t.Context(), cfg)
	require.NoError(t, err)
	dispatch := guard.Wrap(func(context.Context, middleware.Call) (any, error) { ran++; return nil, nil })
	for _, call := range calls {
		if _, err := dispatch(t.Context(), call); err != nil {
			require.ErrorAs(t, err, new(*middleware.DeniedError))
		}
	}
	require.NoError(t, guard.Close())
	return ran, log.String()
}

func contents(t *testing.T, pattern string) (all string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			all += contents(t, filepath.Join(path, "*"))
			continue
		}
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		all += string(data)
	}
	return all
}

// plantedCall has a secret in each field, found by reflection so that a new one
// is tested too. Those that the operator may see are "kept"; the rest, "body".
func plantedCall(t *testing.T, random *rand.Rand, plant func(kind string) string) (call middleware.Call) {
	for field, value := range reflect.ValueOf(&call).Elem().Fields() {
		if !field.IsExported() { // no caller can set it
			continue
		}
		switch value.Interface().(type) {
		case string:
			value.SetString(plant("kept"))
		case []string:
			value.Set(reflect.ValueOf([]string{plant("body")}))
		case *policy.Served:
			if random.IntN(3) == 0 {
				value.Set(reflect.ValueOf(&policy.Served{Server: plant("kept")}))
			}
		default:
			require.Equal(t, "Params", field.Name, "plant a secret in the new field")
		}
	}
	if random.IntN(5) > 0 {
		call.Skill, call.Source, call.Cwd = "", "", "/"+call.Cwd
	}
	switch random.IntN(7) {
	case 0:
		call.Tool, call.Params = "Bash", map[string]any{"command": plant("kept") + "-program --token " + plant("body")}
	case 1:
		call.Tool, call.Params = "Write", map[string]any{"path": "/" + plant("kept") + "-path", "content": plant("body")}
	case 2:
		call.Tool, call.Params = "WebFetch", map[string]any{"url": fmt.Sprintf("https://u:%s@%s-host.example/%s?q=%s", plant("body"), plant("kept"), plant("body"), plant("body"))}
	case 3:
		call.Tool, call.Params = "Bash", map[string]any{"command": "echo " + plant("body") + " '"}
	case 4:
		call.Tool, call.Params = "Bash", map[string]any{"command": "git log " + plant("body")}
	case 5:
		call.Tool, call.Params = "ledger.write", map[string]any{plant("body"): plant("body")}
	}
	if call.Params != nil && random.IntN(5) > 0 {
		call.Resource = "" // beside the parameters of a known tool, it makes the call unreadable
	}
	return call
}

func TestNoSecretInACallLeavesTheMachine(t *testing.T) {
	for i, mode := range []string{"strict", "permissive", "audit", "debug"} {
		t.Run(mode, func(t *testing.T) {
			net := devnet.Start(t)
			t.Setenv("CLAWGUARD_AUDIT_KEY", net.Keys[1])
			home := net.NewHome(t, net.Keys[0])
			home.MustPublish(t, "reader", skill)
			rules := filepath.Join(t.TempDir(), "policy.yaml")
			require.NoError(t, os.WriteFile(rules, []byte("version: 1\nmode: "+mode+"\n"), 0o600))
			var mu sync.Mutex
			var requests strings.Builder
			net.Break(func(w http.ResponseWriter, _ *http.Request, body string, forward func(http.ResponseWriter)) {
				mu.Lock()
				requests.WriteString(body)
				mu.Unlock()
				forward(w)
			})

			random := rand.New(rand.NewPCG(3, uint64(i)))
			var secrets []string
			plant := func(kind string) string {
				secrets = append(secrets, fmt.Sprintf("%s%016x", kind, random.Uint64()))
				return secrets[len(secrets)-1]
			}
			var calls []middleware.Call
			for range 60 {
				calls = append(calls, plantedCall(t, random, plant))
			}
			cfg := middleware.Config{Home: home.Dir, Skill: "reader", Policy: rules, RecordAllowed: true}
			guarded(t, cfg, calls...)

			mu.Lock()
			defer mu.Unlock()
			stored := contents(t, filepath.Join(net.StorageDir, "0x*"))
			require.Contains(t, requests.String(), "eth_sendRawTransaction")
			require.Contains(t, stored, `"mode":"`+mode+`"`)
			public := strings.ToLower(stored + requests.String())
			for _, secret := range secrets {
				unkeyed := sha256.Sum256([]byte(secret))
				for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), hex.EncodeToString(unkeyed[:8])} {
					assert.False(t, strings.Contains(public, form), secret)
				}
			}
			private := contents(t, filepath.Join(home.Dir, "audit", "*"))
			assert.Empty(t, regexp.MustCompile(`.*body[0-9a-f]{16}.*`).FindString(private))
			for _, kind := range []string{"program", "path", "host"} {
				assert.True(t, regexp.MustCompile(`"resource":"[^"]*kept[0-9a-f]{16}-`+kind).MatchString(private), kind)
			}
		})
	}
}

func TestAGuardWithNoKeySaysSoOnce(t *testing.T) {
	net := devnet.Start(t)
	t.Setenv("ZG_PRIVATE_KEY", net.Keys[0])
	t.Setenv("CLAWGUARD_AUDIT_KEY", "")
	cfg := middleware.Config{Home: net.NewHome(t, "").Dir, Skill: devnet.Skill(t, "reader", skill)}
	_, said := guarded(t, cfg, middleware.Call{Tool: "Bash", Params: map[string]any{"command": "make"}})
	assert.Equal(t, 1, strings.Count(said, "is not anchored"), said)
	assert.Contains(t, contents(t, filepath.Join(net.StorageDir, "0x*")), `"blockedTool":"Bash"`)
	_, said = guarded(t, cfg)
	assert.Empty(t, said)
}

// A file in the folder's place refuses every write, also from root.
func TestADenialStandsWhenTheDiskRefusesIt(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "audit"), nil, 0o600))
	ran, said := guarded(t, middleware.Config{Home: home, Skill: devnet.Skill(t, "reader", skill)},
		middleware.Call{Tool: "ledger.write"}, middleware.Call{Tool: "quote.get"})
	assert.Equal(t, 1, ran)
	assert.Contains(t, said, "a violation could not be recorded")
}
