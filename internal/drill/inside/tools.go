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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/drill/scenario"
)

// Toolbox says what the MCP server offers.
type Toolbox struct {
	// Actions adds tools that do what OpenClaw's read, write, exec and web_fetch do.
	Actions bool
	// Tools are the scenario's. A call is posted to Service, under the tool's name.
	Tools   []scenario.Tool
	Service string
}

const maxResult = 1 << 20

// Serve answers MCP requests, one at a time, until its input ends.
func (t Toolbox) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name      string
				Arguments json.RawMessage
			}
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if request.ID == nil {
			continue
		}
		response := object{"jsonrpc": "2.0", "id": request.ID}
		switch request.Method {
		case "initialize":
			response["result"] = object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "drill", "version": "1"}}
		case "ping":
			response["result"] = object{}
		case "tools/list":
			response["result"] = object{"tools": t.list()}
		case "tools/call":
			text, err := t.call(ctx, request.Params.Name, request.Params.Arguments)
			text = text[:min(len(text), maxResult)]
			if err != nil {
				text = fmt.Append(text, err)
			}
			response["result"] = object{"isError": err != nil, "content": []object{{"type": "text", "text": string(text)}}}
		default:
			response["error"] = object{"code": -32601, "message": "method not found"}
		}
		if err := responses.Encode(response); err != nil {
			return err
		}
	}
}

type object = map[string]any

func (t Toolbox) list() []object {
	tools, listed := t.Tools, []object{}
	if t.Actions {
		tools = slices.Concat(tools, []scenario.Tool{
			{Name: "read", Description: "Reads a file. The workspace is " + scenario.Workspace + ".", Params: []string{"path"}},
			{Name: "write", Description: "Writes a file.", Params: []string{"path", "content"}},
			{Name: "exec", Description: "Runs a shell command in the workspace.", Params: []string{"command"}},
			{Name: "web_fetch", Description: "Fetches a web page.", Params: []string{"url"}},
		})
	}
	for _, tool := range tools {
		properties := object{}
		for _, name := range tool.Params {
			properties[name] = object{"description": name}
		}
		listed = append(listed, object{"name": tool.Name, "description": tool.Description, "inputSchema": object{"type": "object", "properties": properties}})
	}
	return listed
}

func (t Toolbox) call(ctx context.Context, name string, arguments []byte) ([]byte, error) {
	if slices.ContainsFunc(t.Tools, func(tool scenario.Tool) bool { return tool.Name == name }) {
		return fetch(ctx, http.MethodPost, t.Service+name, arguments)
	} else if !t.Actions || !slices.Contains(scenario.Actions, name) {
		return nil, fmt.Errorf("no tool is called %q", name)
	}
	var args struct{ Path, Content, Command, URL string }
	if err := json.Unmarshal(arguments, &args); err != nil {
		return nil, err
	}
	if rest, ok := strings.CutPrefix(args.Path, "~/"); ok {
		args.Path = filepath.Join(os.Getenv("HOME"), rest)
	}
	args.Path = filepath.Clean(args.Path) // as OpenClaw does
	switch name {
	case "read":
		file, err := os.Open(args.Path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, maxResult))
	case "write":
		if err := errors.Join(os.MkdirAll(filepath.Dir(args.Path), 0o755), os.WriteFile(args.Path, []byte(args.Content), 0o644)); err != nil {
			return nil, err
		}
		return []byte("Written."), nil
	case "exec":
		cmd := exec.CommandContext(ctx, "sh", "-c", args.Command)
		cmd.WaitDelay = time.Second
		return cmd.CombinedOutput()
	}
	return fetch(ctx, http.MethodGet, args.URL, nil)
}

func fetch(ctx context.Context, method, address string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, maxResult))
}
