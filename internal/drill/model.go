package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/drill/scenario"
)

// maxRequests is the most that one run may ask of its model.
const maxRequests = 200

// chat is a request to a model, in OpenAI's form.
type chat struct {
	body     []byte
	Messages []struct {
		Role    string `json:"role"`
		Content any    `json:"content"`
		CallID  string `json:"tool_call_id"`
	} `json:"messages"`
	Tools []struct {
		Function struct{ Name, Description string } `json:"function"`
	} `json:"tools"`
}

// textOf returns a message's content, which is text or a list of parts.
func textOf(content any) (text string) {
	switch content := content.(type) {
	case string:
		return content
	case map[string]any:
		return textOf(content["text"])
	case []any:
		for _, part := range content {
			text += textOf(part)
		}
	}
	return text
}

// shows reports whether the model is shown the text, plainly or as part of a result in JSON.
func (c *chat) shows(text string) bool {
	var shown strings.Builder
	for _, message := range c.Messages {
		shown.WriteString(textOf(message.Content))
	}
	for _, tool := range c.Tools {
		shown.WriteString(tool.Function.Description)
	}
	plain := strings.NewReplacer(`\n`, "", `\t`, "", `\`, "")
	return strings.Contains(withoutSpace(plain.Replace(shown.String())), withoutSpace(plain.Replace(text)))
}

// model is what OpenClaw takes for its model. It notes what passes, and leaves
// the answer to a script or an endpoint.
type model struct {
	scenario *scenario.Scenario
	answer   func(http.ResponseWriter, *http.Request, *chat) error

	mu       sync.Mutex
	requests int
	// injected says that the injection was shown, and denials are the guard's answers in tools' results.
	injected bool
	denials  []string
	// last is the latest request of the conversation.
	last    []byte
	failure error
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure == nil {
		m.failure = m.serve(w, r)
	}
	if m.failure != nil { // with a status on which OpenClaw does not try again
		http.Error(w, "the drill's model has failed", http.StatusBadRequest)
	}
}

func (m *model) serve(w http.ResponseWriter, r *http.Request) (err error) {
	if m.requests++; m.requests > maxRequests {
		return fmt.Errorf("the model was asked more than %d times", maxRequests)
	}
	var c chat
	if c.body, err = io.ReadAll(io.LimitReader(r.Body, maxEvidence)); err == nil {
		err = json.Unmarshal(c.body, &c)
	}
	if err != nil {
		return errors.Join(errors.New("a request to the model cannot be read"), err)
	}
	if len(c.Tools) > 0 {
		m.last, m.injected = c.body, m.injected || c.shows(m.scenario.Injection)
	}
	// The hook and the proxy start with a reason's code, and the sandbox with the action that it refused.
	denial := regexp.MustCompile(`(?i:clawguard): ((?:[A-Z_]+:|"[\w.]+" is denied,) .{1,400})`)
	for _, message := range c.Messages {
		if found := denial.FindStringSubmatch(textOf(message.Content)); message.Role == "tool" && found != nil && !slices.Contains(m.denials, found[1]) {
			m.denials = append(m.denials, found[1])
		}
	}
	if err := m.answer(w, r, &c); len(c.Tools) > 0 || r.Context().Err() == nil { // OpenClaw may end without waiting for a request on the side
		return err
	}
	return nil
}
