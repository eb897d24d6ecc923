package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// soakRound makes the usual number of rounds ten minutes. Each ends with a sample.
	soakRound = 3 * time.Second
	soakParts = 10

	soakSkill  = "## Allowed Tools\n- quote.get\n- shop.*\n\n## Constraints\n- max_external_calls_per_session: 10\n"
	soakPolicy = `version: 1
rules:
  - {id: edit-%d, effect: allow, action: quote.get}
  - {effect: ask, action: shop.refund}
  - {effect: allow, action: shop.pay, require_verification: {exit_code: 0}}
`
	allowed = `"effect":"allow"`
)

// habit is one kind of traffic. do is given a number that never repeats.
type habit struct {
	perSecond float64
	do        func(n int64) error
}

// soak keeps a sidecar and a hub under mixed traffic, and watches whether they grow.
func soak(r *report, at site) (err error) {
	files, err := at.save(soakSkill, fmt.Sprintf(soakPolicy, 0))
	if err != nil {
		return err
	}
	s, err := at.serve("soak", []string{files.skill}, "--console", "127.0.0.1:0", "--policy", files.policy)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()

	h, err := soakHub(at)
	if err != nil {
		return err
	}
	defer h.kill()

	servers := []*soaked{{name: "The sidecar", habits: habits(s, files), gauges: s.gauges}, {name: "The hub", habits: h.habits(), gauges: h.gauges}}
	running, finish := context.WithCancel(context.Background())
	group, running := errgroup.WithContext(running)
	for _, server := range servers {
		for _, h := range server.habits {
			group.Go(func() (err error) {
				for ticks := time.Tick(time.Duration(float64(time.Second) / h.perSecond)); err == nil && running.Err() == nil; <-ticks {
					err = h.do(server.done.Add(1))
				}
				return err
			})
		}
	}
	ticks := time.Tick(soakRound)
	for round := 0; err == nil && running.Err() == nil && round < max(r.rounds, soakParts); round++ {
		<-ticks
		for _, server := range servers {
			err = errors.Join(err, server.sample())
		}
	}
	finish()
	if err := errors.Join(err, group.Wait()); err != nil {
		return err
	}
	for _, server := range servers {
		server.report(r)
	}
	return nil
}

// soaked is a server under traffic, and what has been seen of it.
type soaked struct {
	name    string
	habits  []habit
	gauges  func() (map[string]float64, error)
	done    atomic.Int64
	samples []map[string]float64
}

func (s *soaked) sample() error {
	sample, err := s.gauges()
	sample["done"] = float64(s.done.Load())
	s.samples = append(s.samples, sample)
	return err
}

// report gives each tenth's medians. The first half is for filling what is bounded:
// the record of a mandate's use, for one, is kept for five minutes.
func (s *soaked) report(r *report) {
	part := func(i int) []map[string]float64 {
		return s.samples[i*len(s.samples)/soakParts : (i+1)*len(s.samples)/soakParts]
	}
	typical := func(i int, gauge string) float64 {
		var values []float64
		for _, sample := range part(i) {
			values = append(values, sample[gauge])
		}
		return median(values)
	}
	var rows [][]string
	for i := range soakParts {
		last, heap := part(i)[len(part(i))-1], "–"
		if goal := typical(i, heapGauge); goal > 0 {
			heap = mebibytes(goal)
		}
		rows = append(rows, []string{
			(time.Duration((i+1)*len(s.samples)/soakParts) * soakRound).String(), fmt.Sprintf("%.0f", last["done"]), fmt.Sprintf("%.0f s", last[cpuGauge]),
			mebibytes(typical(i, residentGauge)), heap, fmt.Sprint(typical(i, goroutinesGauge)), fmt.Sprint(typical(i, filesGauge)),
		})
	}
	r.table([]string{s.name + ", until", "Exchanges", "Processor time", "Resident memory", "Heap's goal", "Goroutines", "Descriptors"}, rows)
	var worst float64
	for _, gauge := range []string{residentGauge, heapGauge, goroutinesGauge, filesGauge} {
		if halfway := typical(soakParts/2, gauge); halfway > 0 {
			worst = max(worst, typical(soakParts-1, gauge)/halfway)
		}
	}
	r.target(s.name+"'s memory, goroutines and descriptors grow by at most a tenth in the second half", times(worst), worst <= 1.1)
}

func habits(s *served, files setup) []habit {
	call := func(tool string, n int64, more string) string {
		return fmt.Sprintf(`{"skill":%q,"tool":%q,"session":"s%d"%s}`, filepath.Base(files.skill), tool, n, more)
	}
	expect := func(path, body, want string) error {
		_, err := s.ask(context.Background(), path, body, want)
		return err
	}
	abandon := func(after time.Duration, path, body string) error {
		ctx, cancel := context.WithTimeout(context.Background(), after)
		defer cancel()
		if _, err := s.ask(ctx, path, body, ""); ctx.Err() == nil {
			return err
		}
		return nil
	}
	raw := func(body string) string {
		return fmt.Sprintf("POST /v1/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	}
	large := `,"params":{"text":"` + strings.Repeat("x", 1<<20) + `"}`
	views := []string{"violations?period=all", "violations?period=1h&fresh", "sessions", "asks", "skills", "status"}
	return []habit{
		{500, func(n int64) error { return expect("/v1/check", call("quote.get", n, ""), allowed) }},
		{1, func(n int64) error { return expect("/v1/check", call("quote.get", n, large), allowed) }},
		{20, func(n int64) error {
			return expect("/v1/check", call(fmt.Sprint("tool", n), n, ""), "NOT_IN_ALLOWED_TOOLS")
		}},
		{20, func(int64) error { return expect("/v1/check", call("flood", 0, ""), "NOT_IN_ALLOWED_TOOLS") }},
		// New connections: sound, without a token, malformed, and abandoned before or after the request is whole.
		{50, func(n int64) error { return utter("unix", s.Socket, raw(call("quote.get", n, "")), "200") }},
		{10, func(n int64) error { return utter("tcp", s.address(), raw(call("quote.get", n, "")), "401") }},
		{10, func(int64) error { return utter("unix", s.Socket, raw(`{"tool":`), "400") }},
		{10, func(int64) error { return utter("tcp", s.address(), "not HTTP\r\n\r\n", "400") }},
		{20, func(n int64) error {
			whole := raw(call("quote.get", n, ""))
			return utter("unix", s.Socket, whole[:min(int(n%200), len(whole))], "")
		}},
		{1, func(n int64) error { return utter("unix", s.Socket, raw(call("quote.get", n, large))[:1<<19], "") }},
		{20, func(n int64) error {
			answer, err := s.ask(context.Background(), "/v1/check", call("shop.pay", n, `,"ttl_seconds":20`), "mandate_token")
			var reply struct{ Mandate map[string]any }
			if err := errors.Join(err, json.Unmarshal([]byte(answer), &reply)); err != nil {
				return err
			}
			token := fmt.Sprintf(`mandate_token":%q`, reply.Mandate["mandate_token"])
			return errors.Join(
				expect("/v1/delegate", `{"parent_`+token+`,"target_agent_id":"helper","requested_action":"shop.pay"}`, `"delegation_depth":1`),
				expect("/v1/verify", `{"`+token+`,"tool":"shop.pay","evidence":{"exit_code":0}}`, `"verified":true`),
				expect("/v1/revoke", `{"`+token+`}`, "mandate_id"))
		}},
		{0.5, func(n int64) error {
			return expect("/v1/check", call("shop.refund", n, `,"wait":1`), "nobody answered")
		}},
		{0.5, func(n int64) error { return abandon(time.Second, "/v1/check", call("shop.refund", n, `,"wait":300`)) }},
		{2, func(n int64) error {
			return errors.Join(
				expect("/api/sessions/stop", fmt.Sprintf(`{"session":"s%d"}`, n), `"resume":false`),
				expect("/v1/check", call("quote.get", n, ""), "SESSION_STOPPED"),
				expect("/api/sessions/stop", fmt.Sprintf(`{"session":"s%d","resume":true}`, n), `"resume":true`))
		}},
		{2, func(n int64) error { return expect("/api/"+views[n%int64(len(views))], "", "{") }},
		{2, func(n int64) error { return abandon(2*time.Millisecond, "/api/"+views[n%int64(len(views))], "") }},
		{0.5, func(n int64) error { // by a rename, or on a busy machine the sidecar may load the file while it is empty
			return errors.Join(write(files.policy+".new", fmt.Sprintf(soakPolicy, n)), os.Rename(files.policy+".new", files.policy))
		}},
	}
}
