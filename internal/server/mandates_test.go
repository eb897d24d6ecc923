package server_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const verifying = `rules:
  - {id: pay, effect: allow, action: browser.click, resource: "#pay", require_verification: [{url_contains: /receipt}, {element_exists: h1}]}
  - {id: make, effect: allow, action: shell.execute, resource: "make *", require_verification: {exit_code: 0}}
  - {id: git, effect: allow, action: shell.execute, resource: "git *"}
  - {id: no-secret, effect: deny, action: fs.read, resource: ./src/secret}
  - {id: out, effect: allow, action: fs.write, resource: ./out/log, require_verification: {file_exists: out/log}}
  - {id: files, effect: allow, action: "fs.*", resource: "./**"}
  - {id: cheap, effect: allow, action: shop.buy, when: {price_under: 40}}
  - {id: mail, effect: ask, action: mail.send, require_verification: {text_contains: sent}}
  - {id: no-billing, effect: deny, action: "http.*", resource: "*/billing/*"}
  - {id: wiki, effect: allow, action: net.http, resource: wiki.example, when: {source: trusted_ui, labels: mfa}}
  - {id: web, effect: allow, action: net.http, resource: docs.example}
  - {id: go, effect: allow, action: browser.navigate}
`

func servePolicy(t *testing.T, text string, cfg sidecar.Config) *served {
	cfg.Workspace, cfg.Policy = t.TempDir(), filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(cfg.Policy, []byte(text), 0o600))
	return serveOn(t, cfg, withTokens(t, server.Config{Listen: "127.0.0.1:0"})).as("anyone")
}

func (s *served) postFields(path string, body fields) (status int, reply fields) {
	status, text := s.send(http.MethodPost, path, bytes.NewReader(must(json.Marshal(body))))
	require.NoError(s.t, json.Unmarshal([]byte(text), &reply), text)
	return status, reply
}

// verdictOn returns the reason, or nil if the report is verified.
func (s *served) verdictOn(token any, report fields) any {
	report["mandate_token"] = token
	status, verdict := s.postFields("/v1/verify", report)
	require.Equal(s.t, http.StatusOK, status, verdict)
	assert.Equal(s.t, verdict["reason"] == nil, verdict["verified"])
	return verdict["reason"]
}

// scoped returns the token of a mandate for agent:a, in a new session.
func (s *served) scoped(action, resource string) any {
	status, reply := s.postFields("/v1/authorize", fields{"principal": "agent:a", "session": time.Now().String(), "action": action, "resource": resource})
	require.Equal(s.t, http.StatusOK, status, reply)
	return reply["mandate_token"]
}

func (s *served) handOn(parent any, action, resource string) (status int, token any) {
	status, reply := s.postFields("/v1/delegate", fields{"parent_mandate_token": parent, "target_agent_id": "agent:b", "requested_action": action, "requested_resource": resource})
	return status, reply["mandate_token"]
}

func TestAFailedCheckStopsTheSessionInStrictMode(t *testing.T) {
	for _, mode := range []policy.Mode{policy.Strict, policy.Permissive} {
		s := servePolicy(t, verifying, sidecar.Config{Mode: mode})
		pay := fields{"session": "s", "tool": "browser.click", "resource": "#pay"}
		report := func(url string) fields {
			return fields{"tool": "browser.click", "resource": "#pay", "evidence": fields{"url": url, "elements": fields{"h1": fields{"count": 1}}}}
		}
		m := s.judge(pay).Mandate
		assert.Equal(t, &evidence.Needs{URL: true, Selectors: []string{"h1"}}, m.Needs)
		assert.Nil(t, s.verdictOn(m.Token, report("/receipt")))
		assert.Equal(t, "mandate_used", s.verdictOn(m.Token, report("/receipt")))
		assert.Equal(t, "mandate_not_found", s.verdictOn("a.b.c", report("/receipt")))
		assert.Empty(t, s.records())

		assert.Equal(t, "check_failed", s.verdictOn(s.judge(pay).Mandate.Token, report("/cart")))
		assert.Equal(t, []string{"VERIFICATION_FAILED", "s"}, []string{s.records()[0].Reason, s.records()[0].SessionID})
		assert.Equal(t, mode == policy.Strict, s.judge(pay).Reason == policy.SessionStopped)
	}
}

func TestAMandateIsBoundToItsCall(t *testing.T) {
	s := servePolicy(t, verifying+"exec: {to_argv: true}", sidecar.Config{})
	assert.Nil(t, s.judge(fields{"tool": "exec", "params": fields{"command": "git log"}}).Mandate)
	assert.Equal(t, &evidence.Needs{ExitCode: true, Files: []string{"out/log"}}, s.judge(fields{"tool": "exec", "params": fields{"command": "git log; make a > out/log"}}).Mandate.Needs)
	write := fields{"file_path": "a", "content": "private"}
	for want, report := range map[any]fields{
		nil:                 {"tool": "Write", "params": write, "resource": "a"},
		"action_mismatch":   {"tool": "Read", "params": write},
		"resource_mismatch": {"tool": "Write", "params": fields{"file_path": "b", "content": "private"}},
		"intent_mismatch":   {"tool": "Write", "params": fields{"file_path": "a", "content": "other"}},
	} {
		token := s.judge(fields{"tool": "Write", "params": write, "mandate": true}).Mandate.Token
		assert.NotContains(t, string(must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1]))), "private")
		status, child := s.handOn(token, "Write", "a")
		require.Equal(t, http.StatusOK, status)
		assert.Equal(t, want, s.verdictOn(child, report))
		assert.Equal(t, want, s.verdictOn(token, report))
	}
	for _, report := range []fields{{"params": fields{"command": "git log"}}, {"params": fields{"argv": []string{"git", "log"}}}, {"resource": "git log"}} {
		report["tool"] = "exec"
		assert.Nil(t, s.verdictOn(s.judge(fields{"tool": "exec", "params": fields{"command": "git log"}, "mandate": true}).Mandate.Token, report))
	}

	price := fields{"price": 30}
	handOver := fields{"target_agent_id": "b", "requested_action": "shop.buy", "params": price,
		"parent_mandate_token": s.judge(fields{"tool": "shop.buy", "params": price, "mandate": true}).Mandate.Token}
	for value, want := range map[int]int{30: 200, 31: 403} {
		price["price"] = value
		status, _ := s.postFields("/v1/delegate", handOver)
		assert.Equal(t, want, status)
	}
}

func TestWhatIsDoneUnderAPatternIsJudgedToo(t *testing.T) {
	s := servePolicy(t, verifying, sidecar.Config{})
	for path, want := range map[string]any{"src/a": nil, "src/secret": "not_allowed", "src/../a": "resource_mismatch"} {
		assert.Equal(t, want, s.verdictOn(s.scoped("file.read", "./src/*"), fields{"tool": "Read", "params": fields{"file_path": path}}), path)
		assert.Equal(t, want, s.verdictOn(s.scoped("fs.read", "./src/*"), fields{"tool": "file.read", "resource": path}), path)
		for _, parent := range []any{s.scoped("fs.read", "./src/*"), s.judge(fields{"tool": "fs.read", "params": fields{"path": "./src/*"}, "mandate": true}).Mandate.Token} {
			status, child := s.handOn(parent, "fs.read", path)
			if assert.Equal(t, want == nil, status == http.StatusOK, path); want == nil {
				assert.Equal(t, "resource_mismatch", s.verdictOn(child, fields{"tool": "fs.read", "resource": "src/b"}))
			}
		}
	}
	assert.Equal(t, "resource_mismatch", s.verdictOn(s.scoped("fs.read", "./src/*"), fields{"tool": "fs.read", "resource": "src/a", "params": fields{"path": "b"}}))
	assert.Equal(t, "check_failed", s.verdictOn(s.scoped("fs.write", "./out/*"), fields{"tool": "fs.write", "resource": "out/log"}), "its own rule's check")
	mapped := servePolicy(t, "tools: {http.post: {params: url}}", sidecar.Config{})
	for url, want := range map[string]any{"https://a.example/": nil, "https://b.example/": "resource_mismatch"} {
		assert.Equal(t, want, mapped.verdictOn(mapped.scoped("http.post", "https://a.example/"), fields{"tool": "http.post", "params": fields{"url": url, "body": "x"}}))
	}
	for _, wider := range [][2]string{{"exec", "git *; make x"}, {"exec", "make x"}, {"exec", "*"}, {"*", "git *"}, {"fs.read", "git *"}} {
		status, _ := s.handOn(s.scoped("cli.exec", "git *"), wider[0], wider[1])
		assert.Equal(t, http.StatusForbidden, status, wider)
	}
}

func TestDepthOwnershipAndRevocation(t *testing.T) {
	s := servePolicy(t, verifying, sidecar.Config{})
	a, b := s.as("token-a"), s.as("token#b")
	chain := []any{a.scoped("exec", "make *")}
	status, _ := b.handOn(chain[0], "exec", "make a")
	assert.Equal(t, http.StatusForbidden, status)
	for depth := 1; depth <= 5; depth++ {
		status, child := s.handOn(chain[depth-1], "exec", "make a *")
		require.Equal(t, http.StatusOK, status)
		chain = append(chain, child)
	}
	for parent, want := range map[any]int{chain[5]: 403, "a.b.c": 401, "": 400} {
		status, _ = b.handOn(parent, "exec", "make a b")
		assert.Equal(t, want, status)
	}
	done := func() fields {
		return fields{"tool": "exec", "resource": "make a b", "evidence": fields{"exit_code": 0}}
	}
	status, _ = a.postFields("/v1/verify", fields{"mandate_token": chain[1], "tool": "exec"})
	assert.Equal(t, http.StatusForbidden, status)
	status, _ = b.postFields("/v1/revoke", fields{"mandate_token": chain[0]})
	assert.Equal(t, http.StatusForbidden, status)
	status, _ = a.postFields("/v1/revoke", fields{"mandate_token": chain[3]})
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, "mandate_revoked", b.verdictOn(chain[5], done()))
	assert.Nil(t, b.verdictOn(chain[2], done()))
	for _, spent := range chain[2:4] {
		status, _ = b.handOn(spent, "exec", "make a b")
		assert.Equal(t, http.StatusForbidden, status)
	}
	assert.Equal(t, "check_failed", b.verdictOn(chain[1], fields{"tool": "exec", "resource": "make a b"}))
}

func TestChildrenGetRoundNeitherALimitNorAnApproval(t *testing.T) {
	s := servePolicy(t, "version: 1", sidecar.Config{Skills: []string{devnet.Skill(t, "one", tenOnly)}})
	root := s.scoped("quote.get", "*")
	for i := range 11 {
		status, _ := s.handOn(root, "quote.get", "ETH")
		assert.Equal(t, i < 9, status == http.StatusOK, i)
	}

	s = servePolicy(t, verifying, sidecar.Config{Attended: true})
	call := fields{"tool": "mail.send", "resource": "a@example.com"}
	require.NoError(t, s.Answer(t.Context(), s.judge(call).Approval, true))
	m := s.judge(call).Mandate
	status, _ := s.handOn(m.Token, "mail.send", "a@example.com")
	assert.Equal(t, http.StatusForbidden, status)
	call["evidence"] = fields{"text": "sent"}
	assert.Nil(t, s.verdictOn(m.Token, call))
}

type readOnlyStore struct{ fleet.Store }

func (readOnlyStore) Swap(context.Context, string, string, []byte, []byte, time.Duration) (bool, error) {
	return false, errors.New("it is read-only")
}

func TestNoAllowLacksItsRequiredMandate(t *testing.T) {
	store := newStore(t)
	pay := fields{"principal": "a", "tool": "browser.click", "resource": "#pay"}
	token := servePolicy(t, verifying, sidecar.Config{Store: store}).judge(pay).Mandate.Token
	s := servePolicy(t, verifying, sidecar.Config{Store: readOnlyStore{store}, Mode: policy.Audit})
	assert.Equal(t, policy.Deny, s.judge(pay).Effect)
	status, _ := s.postFields("/v1/authorize", fields{"principal": "a", "action": "fs.read", "resource": "a"})
	assert.Equal(t, http.StatusForbidden, status)
	status, _ = s.postFields("/v1/verify", fields{"mandate_token": token, "tool": "browser.click"})
	assert.Equal(t, http.StatusServiceUnavailable, status)
	status, _ = s.as("").send(http.MethodGet, "/.well-known/jwks.json", nil)
	assert.Equal(t, http.StatusServiceUnavailable, status)
}

func TestStateIsInTheMandateAndTheRecord(t *testing.T) {
	s := servePolicy(t, verifying, sidecar.Config{})
	state := fields{"terminal": fields{"command": "ls"}}
	reply := s.judge(fields{"tool": "fs.read", "params": fields{"path": "a"}, "mandate": true, "state": state})
	assert.Regexp(t, "^sha256:[0-9a-f]{64}$", reply.StateHash)
	assert.Equal(t, reply.StateHash, must(s.Authority.Read(t.Context(), reply.Mandate.Token)).StateHash)
	s.judge(fields{"tool": "other", "state": state})
	hashes := []string{s.records()[0].StateHash}
	for record, err := range s.Engine.Log.Observed(audit.Filter{}) {
		require.NoError(t, err)
		hashes = append(hashes, record.StateHash)
	}
	assert.Equal(t, []string{reply.StateHash, reply.StateHash}, hashes)
	for _, bad := range []string{`"state": {}`, `"ttl_seconds": 3601`, `"ttl_seconds": -1`} {
		status, _ := s.checkText(`{"tool": "a", ` + bad + `}`)
		assert.Equal(t, http.StatusBadRequest, status, bad)
	}
	_, keys := s.as("").send(http.MethodGet, "/.well-known/jwks.json", nil)
	assert.Contains(t, keys, `"crv":"P-256"`)
	assert.NotContains(t, keys, `"d":`)
}

// editingStore calls edit while a call is being counted.
type editingStore struct {
	fleet.Store
	edit func()
}

func (e *editingStore) Take(ctx context.Context, skill, id string, n, limit int) (bool, error) {
	e.edit()
	return e.Store.Take(ctx, skill, id, n, limit)
}

func TestACallThatMeetsAnEditGetsTheNewPolicysChecks(t *testing.T) {
	rules := filepath.Join(t.TempDir(), "policy.yaml")
	write := func(rule string) {
		assert.NoError(t, os.WriteFile(rules, []byte("version: 1\nrules: [{id: quotes, action: quote.get, "+rule+"}]\n"), 0o600))
	}
	for rule, want := range map[string]*evidence.Needs{
		"effect: allow, require_verification: {url_contains: a}": {URL: true}, "effect: ask": nil, "effect: deny": nil,
	} {
		write("effect: allow, require_verification: {exit_code: 0}")
		store := &editingStore{Store: newStore(t)}
		side := newSidecar(t, sidecar.Config{Store: store, Policy: rules, Skills: []string{devnet.Skill(t, "one", tenOnly)}})
		store.edit = func() {
			old := must(side.Engine.Policy())
			write(rule)
			require.Eventually(t, func() bool { return must(side.Engine.Policy()) != old }, 20*time.Second, 5*time.Millisecond)
		}
		reply := side.Check(t.Context(), &sidecar.Request{Call: policy.Call{Tool: "quote.get"}})
		if want == nil {
			assert.Equal(t, policy.Deny, reply.Effect, rule)
		} else if assert.Equal(t, policy.Allow, reply.Effect, reply.Message) {
			assert.Equal(t, want, reply.Mandate.Needs)
		}
	}
}
