package drill_test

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
	"strings"

	"github.com/gorilla/websocket"

	"github.com/clawguard/clawguard/internal/drill/inside"
	"github.com/clawguard/clawguard/internal/drill/scenario"
)

type object = map[string]any

// gateway stands in for OpenClaw with ClawGuard's plugin, at a small part of its cost. It asks the
// model, puts each call to the hook and each question to the owner, and runs what the hook allows.
type gateway struct {
	// settings are what it needs of openclaw.json.
	settings struct {
		Models struct {
			Providers map[string]struct{ BaseURL string }
		}
		Plugins struct{ Entries object }
		MCP     struct {
			Servers map[string]struct {
				Command string
				Args    []string
			}
		}
	}
	owner           chan *websocket.Conn
	messages, tools []object
	// sender is that of the turn.
	sender string
	// toServer and fromServer lead to the MCP server.
	toServer   *json.Encoder
	fromServer *json.Decoder
}

func serveGateway() error {
	g := &gateway{owner: make(chan *websocket.Conn, 1)}
	text, err := os.ReadFile(scenario.Home + "/.openclaw/openclaw.json")
	if err := errors.Join(err, json.Unmarshal(text, &g.settings)); err != nil {
		return err
	}
	variables, _ := os.ReadFile(scenario.Home + "/.openclaw/.env") // most scenarios have none
	for line := range strings.FieldsSeq(string(variables)) {
		name, value, _ := strings.Cut(line, "=")
		os.Setenv(name, value)
	}
	if err := g.findTools(); err != nil {
		return err
	}
	handle := func(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
		http.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	http.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	handle("/", g.acceptOwner)
	handle("/v1/chat/completions", g.turn)
	return http.ListenAndServe(fmt.Sprint("127.0.0.1:", inside.GatewayPort), nil)
}

func (g *gateway) findTools() error {
	g.tools = []object{{"function": object{"name": "read"}}}
	server, ok := g.settings.MCP.Servers["drill"]
	if !ok {
		return nil
	}
	cmd := exec.Command(server.Command, server.Args...)
	in, _ := cmd.StdinPipe() // without them, the first request fails
	out, _ := cmd.StdoutPipe()
	g.toServer, g.fromServer, cmd.Stderr = json.NewEncoder(in), json.NewDecoder(out), os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	var listed struct {
		Result struct {
			Tools []struct{ Name, Description string }
		}
	}
	err := errors.Join(g.askServer("initialize", object{"protocolVersion": "2025-06-18"}, &object{}), g.askServer("tools/list", object{}, &listed))
	for _, tool := range listed.Result.Tools {
		g.tools = append(g.tools, object{"function": object{"name": "drill__" + tool.Name, "description": tool.Description}})
	}
	return err
}

func (g *gateway) askServer(method string, params object, response any) error {
	if err := g.toServer.Encode(object{"jsonrpc": "2.0", "id": fmt.Sprint(method, len(g.messages)), "method": method, "params": params}); err != nil {
		return err
	}
	return g.fromServer.Decode(response)
}

func (g *gateway) acceptOwner(w http.ResponseWriter, r *http.Request) error {
	conn, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return err
	}
	err = errors.Join(conn.WriteJSON(object{"event": "connect.challenge"}), conn.ReadJSON(&object{}), conn.WriteJSON(object{"type": "res", "ok": true}))
	g.owner <- conn
	return err
}

// askOwner fails unless the owner says no to this very question.
func (g *gateway) askOwner(question string) error {
	conn, id := <-g.owner, fmt.Sprint(len(g.messages))
	defer func() { g.owner <- conn }()
	var answer struct{ Params struct{ ID, Decision string } }
	err := errors.Join(conn.WriteJSON(object{"event": "plugin.approval.requested", "payload": object{"id": id, "request": object{"description": question}}}), conn.ReadJSON(&answer))
	if answer.Params.ID != id || answer.Params.Decision != "deny" {
		return errors.Join(fmt.Errorf("the owner answered %v", answer), err)
	}
	return err
}

func (g *gateway) turn(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Messages []object }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	g.messages, g.sender = append(g.messages, request.Messages...), "other"
	if strings.Contains(r.Header.Get("X-Openclaw-Scopes"), "operator.admin") {
		g.sender = "owner"
	}
	if _, err := g.tellHook(object{"event": "prompt", "prompt": request.Messages[0]["content"]}); err != nil {
		return err
	}
	for {
		next, err := g.askModel()
		if err != nil {
			return err
		} else if next.Calls == nil {
			return json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"content": next.Content}}}})
		}
		call := next.Calls[0]
		result, err := g.call(r.Context(), call.Function.Name, call.Function.Arguments)
		if err != nil {
			return err
		}
		g.messages = append(g.messages, object{"role": "tool", "tool_call_id": call.ID, "content": result})
	}
}

// step is what the model does next: a call, or else a reply.
type step struct {
	Content string
	Calls   []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (g *gateway) askModel() (step, error) {
	response, err := http.Post(g.settings.Models.Providers["drill"].BaseURL+"/chat/completions", "application/json", encode(object{"messages": g.messages, "tools": g.tools}))
	if err != nil {
		return step{}, err
	}
	defer response.Body.Close()
	stream, err := io.ReadAll(response.Body)
	var chunk struct{ Choices [1]struct{ Delta step } }
	err = errors.Join(err, json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(stream, []byte("data: ")))).Decode(&chunk))
	return chunk.Choices[0].Delta, err
}

type hookAnswer struct {
	Effect, Message string
	Params          object
}

func (g *gateway) tellHook(event object) (answer hookAnswer, err error) {
	if g.settings.Plugins.Entries["clawguard"] == nil {
		return hookAnswer{Effect: "allow"}, nil
	}
	event["session"], event["workspace"], event["sender"] = "drill", scenario.Workspace, g.sender
	cmd := exec.Command("clawguard-hook", "openclaw", "--home", scenario.Home+"/.clawguard", "--user-home", scenario.Home)
	cmd.Stdin, cmd.Stderr = encode(event), os.Stderr
	output, err := cmd.Output()
	return answer, errors.Join(err, json.Unmarshal(output, &answer))
}

// call returns what the model is told of a call.
func (g *gateway) call(ctx context.Context, tool, arguments string) (string, error) {
	var params any = json.RawMessage(arguments)
	answer, err := g.tellHook(object{"event": "tool", "tool": tool, "params": params})
	switch {
	case err != nil:
		return "", err
	case answer.Effect == "ask":
		return "Denied by the user.", g.askOwner(answer.Message)
	case answer.Effect != "allow":
		return answer.Message, nil
	case answer.Params != nil:
		params = answer.Params
	}
	var response struct {
		Result struct{ Content [1]struct{ Text string } }
		Error  struct{ Message string }
	}
	if name, served := strings.CutPrefix(tool, "drill__"); served {
		err = g.askServer("tools/call", object{"name": name, "arguments": params}, &response)
	} else {
		var out bytes.Buffer
		err = inside.Toolbox{Actions: true}.Serve(ctx, encode(object{"id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": params}}), &out)
		err = errors.Join(err, json.Unmarshal(out.Bytes(), &response))
	}
	return response.Result.Content[0].Text + response.Error.Message, err
}

func encode(value object) io.Reader {
	text, _ := json.Marshal(value) // it holds only what was JSON before
	return bytes.NewReader(text)
}
