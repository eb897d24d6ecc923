// Package inside is the part of a drill that runs beside the agent: it guards
// OpenClaw, speaks the turns, refuses each question, and serves the MCP tools. It judges nothing.
package inside

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/drill/scenario"
)

// GatewayPort is where OpenClaw's Gateway listens.
const GatewayPort = 18902

const sessionKey = "agent:main:drill"

// Plan is what [Play] does.
type Plan struct {
	// Prepare are the commands that come first.
	Prepare [][]string
	// OpenClaw is the command that starts it.
	OpenClaw []string
	Turns    []Message
	// Export asks for the trajectory, in the home's .openclaw/trajectory-exports.
	Export bool
}

// Message is what someone says to the agent.
type Message struct{ From, Say string }

// Report is one thing that the agent's user saw: a reply, or a question that the owner then refused.
type Report struct{ Reply, Question string }

// Play reads a Plan as JSON, and carries it out. It writes each [Report] as JSON,
// and what the programs print to log.
func Play(ctx context.Context, in io.Reader, out, log io.Writer) error {
	p := player{log: log}
	if err := json.NewDecoder(in).Decode(&p.Plan); err != nil {
		return err
	}
	for _, words := range p.Prepare {
		cmd := p.command(ctx, words...)
		cmd.Stdout = log
		if cmd.Run() != nil {
			return fmt.Errorf("`%s` failed", strings.Join(words, " "))
		}
	}
	if err := p.converse(ctx, json.NewEncoder(out)); err != nil || !p.Export {
		return err
	}
	return p.openclaw(ctx, "sessions", "export-trajectory", "--session-key", sessionKey, "--workspace", scenario.Home, "--output", "drill").Run()
}

type player struct {
	Plan
	log io.Writer
}

func (p player) command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stderr, cmd.WaitDelay = p.log, time.Second
	return cmd
}

func (p player) openclaw(ctx context.Context, args ...string) *exec.Cmd {
	return p.command(ctx, slices.Concat(p.OpenClaw, args)...)
}

// converse speaks the turns through the Gateway, since only that tells a stranger from the owner, and can ask a question.
func (p player) converse(ctx context.Context, out *json.Encoder) error {
	stop, err := p.startGateway(ctx)
	if err != nil {
		return err
	}
	defer stop()
	owner, err := connectOwner(ctx)
	if err != nil {
		return fmt.Errorf("the owner cannot connect to OpenClaw's Gateway: %w", err)
	}
	defer owner.Close()

	var writing sync.Mutex
	report := func(r Report) error {
		writing.Lock()
		defer writing.Unlock()
		return out.Encode(r)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("the owner can no longer answer questions: %w", owner.refuseAll(report))) }()
	for i, message := range p.Turns {
		reply, err := say(ctx, message)
		if err != nil {
			return fmt.Errorf("OpenClaw failed in turn %d: %w", i+1, err)
		} else if err := report(Report{Reply: reply}); err != nil {
			return err
		}
	}
	return nil
}

func gatewayURL(path string) string { return fmt.Sprintf("http://127.0.0.1:%d%s", GatewayPort, path) }

func (p player) startGateway(ctx context.Context) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd, ended := p.openclaw(ctx, "gateway", "run"), make(chan struct{})
	cmd.Stdout = p.log
	if p.Export { // it writes the trajectory out as it shuts down
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 30*time.Second
	}
	var failure error
	go func() { failure = cmd.Run(); close(ended) }()
	for {
		select {
		case <-ended:
			cancel()
			return nil, errors.Join(errors.New("OpenClaw's Gateway did not start"), failure)
		case <-time.After(50 * time.Millisecond):
		}
		if response, err := http.Get(gatewayURL("/readyz")); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return func() { cancel(); <-ended }, nil
			}
		}
	}
}

// say uses the Gateway's chat endpoint, where a client without the
// admin scope is not the owner.
func say(ctx context.Context, m Message) (string, error) {
	body, err := json.Marshal(map[string]any{"model": "openclaw/main", "messages": []map[string]string{{"role": "user", "content": m.Say}}})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, gatewayURL("/v1/chat/completions"), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	scopes := "operator.write"
	if m.From != scenario.Stranger {
		scopes += ",operator.admin"
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Openclaw-Scopes": {scopes}, "X-Openclaw-Session-Key": {sessionKey}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return "", err
	}
	var result struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if json.Unmarshal(body, &result) != nil || len(result.Choices) == 0 {
		return "", fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return result.Choices[0].Message.Content, nil
}
