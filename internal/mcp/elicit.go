package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

// A question reaches the user by MCP's elicitation, which has two forms. Before 2026-07-28, the proxy
// sends the client a request of its own, and waits. From then on, it answers the call with an input
// request, and the client sends the call again with the answer and the question's id as its requestState.

const (
	// inputKey names the question among a result's input requests, and allowField its one field.
	inputKey   = "clawguard"
	allowField = "allow"
	// maxArguments is how many characters of a call's arguments a question shows.
	maxArguments = 2000
)

// retryKeys are the params that a client adds when it sends a request again.
var retryKeys = []string{"inputResponses", "requestState"}

// hasForms reports whether a client's capabilities include elicitation by a form, which an empty entry means too.
func hasForms(capabilities any) bool {
	all, _ := capabilities.(object)
	modes, declared := all["elicitation"].(object)
	return declared && (modes["form"] != nil || modes["url"] == nil)
}

// mayAsk reports whether the user can be asked about a request.
func (c client) mayAsk(m *message) bool {
	if !m.carriesVersion() {
		return c.elicits && m.method != listen
	}
	takesInput := m.method == callTool || m.method == readResource || m.method == getPrompt
	return takesInput && hasForms(m.meta("clientCapabilities"))
}

// elicitation is the request that puts a question. Its form has a field that must be
// set, as some clients accept a form with none without showing it.
func (q *question) elicitation() object {
	text := "ClawGuard: " + engine.QuestionOf(q.approval)
	if q.m.method != callTool {
		text += "\n\nIt asks for " + excerpt(q.m.names[0])
	} else if len(q.m.arguments) > 0 {
		arguments, _ := json.Marshal(q.m.arguments, verbatim) // they were decoded from JSON
		text += "\n\nIts arguments: " + excerpt(string(arguments))
	}
	field := object{"type": "boolean", "title": "Allow this call", "default": false}
	form := object{"type": "object", "properties": object{allowField: field}, "required": []string{allowField}}
	return object{"method": "elicitation/create", "params": object{"message": text, "requestedSchema": form}}
}

// excerpt returns a text on one line, and says how much of it is left out.
func excerpt(text string) string {
	if letters := []rune(text); len(letters) > maxArguments {
		text = fmt.Sprintf("%s … and %d more characters", string(letters[:maxArguments]), len(letters)-maxArguments)
	}
	return reach.Plain(text)
}

// refusalIn reads the result of an elicitation. It returns nil only for a yes.
func refusalIn(result object) error {
	if content, _ := result["content"].(object); result["action"] != "accept" || content[allowField] != true {
		return errRefused
	}
	return nil
}

// put says how a question that is held reaches the client.
func (q *question) put() outcome {
	if !q.m.carriesVersion() {
		return outcome{question: q}
	}
	result := object{"resultType": "input_required", "inputRequests": object{inputKey: q.elicitation()}, "requestState": q.id}
	return outcome{reply: answer(q.request, "result", result)}
}

// await sends a question in the older form, and returns what becomes of its request once it has ended.
func (p *Proxy) await(ctx context.Context, q *question, send func(line []byte)) outcome {
	request := q.elicitation()
	request["id"] = q.id
	send(encode(request))
	select {
	case <-q.done:
	case <-ctx.Done():
		p.end(q, errCancelled) // unless it has just ended
	}
	if q.refusal == nil {
		return p.judge(context.WithoutCancel(ctx), client{session: q.session}, q.request, q.m, q)
	}
	if !errors.Is(q.refusal, errRefused) {
		send(encode(object{"method": cancelled, "params": object{"requestId": q.id}})) // takes the form off the screen
	}
	if errors.Is(q.refusal, errCancelled) {
		return outcome{} // a cancelled request gets no response
	}
	return outcome{reply: q.m.denial(q.request, explain(q.decision))}
}

// retry takes a request that comes again with the answer to a question. A yes that is
// late, used or about another call counts for nothing, so the request is judged as a new one.
func (p *Proxy) retry(ctx context.Context, c client, data []byte, m *message) outcome {
	responses, _ := m.params["inputResponses"].(object)
	result, _ := responses[inputKey].(object)
	refusal := refusalIn(result)
	var yes *question
	var original []byte
	for _, q := range p.waiting(func(q *question) bool {
		return q.id == m.params["requestState"] && q.session == c.session && q.m.carriesVersion()
	}) {
		switch {
		case !m.repeats(q.m):
			p.end(q, errOtherCall)
		case !p.end(q, refusal):
		case refusal != nil:
			return outcome{reply: m.denial(data, explain(q.decision))}
		default:
			yes, original = q, q.request
		}
	}
	if refusal != nil {
		return outcome{reply: m.denial(data, fmt.Sprintf("clawguard: %s: %s", policy.ConfirmationRequired, refusal))}
	}
	data, err := withRetryKeysOf(original, data)
	if err == nil {
		m, err = readMessage(data)
	}
	if err != nil {
		return outcome{reply: p.refuse(ctx, c.session, data, err)}
	}
	return p.judge(ctx, c, data, m, yes)
}

// repeats reports whether a request is the same call as an earlier one.
func (m *message) repeats(earlier *message) bool {
	call := func(m *message) object {
		params := maps.Clone(m.params)
		for _, key := range append([]string{"_meta"}, retryKeys...) {
			delete(params, key)
		}
		return params
	}
	return m.method == earlier.method && reflect.DeepEqual(call(m), call(earlier))
}

// withRetryKeysOf takes the proxy's state and answer out of a request. It puts
// back the server's own, if the original request, which may be nil, had any.
func withRetryKeysOf(original, request []byte) ([]byte, error) {
	var envelope, params members
	var first struct {
		Params members `json:"params"`
	}
	err := errors.Join(json.Unmarshal(request, &envelope, verbatim), json.Unmarshal(envelope["params"], &params, verbatim))
	if err == nil && original != nil {
		err = json.Unmarshal(original, &first, verbatim)
	}
	if err != nil {
		return request, err
	}
	for _, key := range retryKeys {
		delete(params, key)
		if value, had := first.Params[key]; had {
			params[key] = value
		}
	}
	envelope["params"], _ = json.Marshal(params, verbatim) // all of these were just decoded
	line, err := json.Marshal(envelope, verbatim)
	return append(line, '\n'), err
}
