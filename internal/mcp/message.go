package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
)

// The methods that are judged.
const (
	callTool     = "tools/call"
	readResource = "resources/read"
	subscribe    = "resources/subscribe"
	listen       = "subscriptions/listen"
	getPrompt    = "prompts/get"
)

// The methods that bear on questions.
const (
	initialize = "initialize"
	cancelled  = "notifications/cancelled"
)

var judgedMethods = []string{callTool, readResource, subscribe, listen, getPrompt}

// JSON-RPC error codes. The guard's own lies outside the range that JSON-RPC and MCP reserve.
const (
	codeInvalid        = -32600
	codeHeaderMismatch = -32020
	codeDenied         = -31003
)

type object = map[string]any

// message is what a client has sent.
type message struct {
	id             any
	method         string
	params, result object
	// names holds the tool's or prompt's name, or the URIs, of a judged method.
	names     []string
	arguments object
}

// readMessage refuses whatever a server might read differently.
func readMessage(data []byte) (*message, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return nil, errors.New("it is a batch; send one message at a time")
	}
	var envelope object
	if err := policy.DecodeJSON(data, &envelope); err != nil {
		return nil, err
	}
	if err := checkKeys(envelope, "jsonrpc", "id", "method", "params", "result", "error"); err != nil {
		return nil, err
	}
	m := &message{id: envelope["id"]}
	m.params, _ = envelope["params"].(object)
	m.result, _ = envelope["result"].(object)
	m.method, _ = envelope["method"].(string)
	_, hasMethod := envelope["method"]
	switch folded := servers.FoldKey(m.method); {
	case hasMethod && m.method == "", envelope == nil:
		return nil, errors.New("its method is not a name")
	case !slices.Contains(judgedMethods, folded):
		return m, nil
	case folded != m.method:
		return nil, fmt.Errorf("the method %.100q must be spelled %q", m.method, folded)
	}
	switch m.id.(type) {
	case string, float64, policy.LongNumber:
		return m, m.readParams()
	}
	return nil, fmt.Errorf("%s needs an id that is a text or a number", m.method)
}

func (m *message) readParams() error {
	if m.params == nil {
		return fmt.Errorf("%s needs an object as its params", m.method)
	}
	if err := checkKeys(m.params, "name", "arguments", "uri", "notifications", "inputResponses", "requestState"); err != nil {
		return err
	}
	if m.method == listen {
		return m.readSubscriptions()
	}
	key := "uri"
	if m.method == callTool || m.method == getPrompt {
		key = "name"
	}
	name, _ := m.params[key].(string)
	if name == "" {
		return fmt.Errorf("%s needs a text as its %s", m.method, key)
	}
	m.names = []string{name}
	var ok bool
	if m.arguments, ok = m.params["arguments"].(object); !ok && m.params["arguments"] != nil {
		return errors.New("its arguments are not an object")
	}
	return checkKeys(m.arguments)
}

func (m *message) readSubscriptions() (err error) {
	const key = "resourceSubscriptions"
	wanted, ok := m.params["notifications"].(object)
	if !ok && m.params["notifications"] != nil {
		return errors.New("its notifications are not an object")
	}
	if m.names, err = hosts.Texts(key, wanted[key]); err != nil {
		return err
	}
	return checkKeys(wanted, key)
}

// checkKeys refuses keys that a lax decoder would take for each other, or for a known one.
func checkKeys[V any](fields map[string]V, known ...string) error {
	seen := make(map[string]string, len(fields)+len(known))
	for _, key := range known {
		seen[strings.ToLower(key)] = key
	}
	for key := range fields {
		folded := servers.FoldKey(key)
		if other, taken := seen[folded]; taken && other != key {
			return fmt.Errorf("the key %.100q could be taken for %.100q", key, other)
		}
		seen[folded] = key
	}
	return nil
}

// carriesVersion reports whether a request names the protocol's version, as each does from 2026-07-28.
func (m *message) carriesVersion() bool { return m.meta("protocolVersion") != nil }

// meta returns one of the protocol's own entries in a request's _meta.
func (m *message) meta(name string) any {
	meta, _ := m.params["_meta"].(object)
	return meta["io.modelcontextprotocol/"+name]
}

// denial answers a request that is not allowed. Only a tool's result can hold an error.
func (m *message) denial(request []byte, text string) []byte {
	if m.method != callTool {
		return failure(request, codeDenied, text)
	}
	result := object{"isError": true, "content": []object{{"type": "text", "text": text}}}
	if m.carriesVersion() {
		result["resultType"] = "complete"
	}
	return answer(request, "result", result)
}

func failure(request []byte, code int, text string) []byte {
	return answer(request, "error", object{"code": code, "message": text})
}

// answer returns one line. It bears the request's id as it was spelled, even if
// the rest cannot be read, so that the client does not wait in vain.
func answer(request []byte, key string, value object) []byte {
	var sent struct {
		ID jsontext.Value `json:"id"`
	}
	_ = json.Unmarshal(request, &sent, verbatim, jsontext.AllowDuplicateNames(true)) // what was read before a fault is kept
	if kind := sent.ID.Kind(); kind != '"' && kind != '0' {
		sent.ID = jsontext.Value("null")
	}
	return encode(object{"id": sent.ID, key: value})
}

// encode returns a message of the proxy's own, as one line.
func encode(envelope object) []byte {
	envelope["jsonrpc"] = "2.0"
	line, _ := json.Marshal(envelope, verbatim) // texts and numbers always encode
	return append(line, '\n')
}

// verbatim keeps the spelling of values that are only passed on.
var verbatim = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true), json.Deterministic(true))
