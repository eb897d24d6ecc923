package drill

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// Endpoint is an OpenAI-compatible API. Requests are relayed to it from outside
// the agent's namespaces, where alone its key is added.
type Endpoint struct {
	// URL is the API's base, which often ends in /v1.
	URL, Model, Key string
}

func (e *Endpoint) check() error {
	u, err := url.Parse(e.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("--model-url must be the API's base, such as http://localhost:11434/v1")
	}
	if e.Key != "" && u.Scheme == "http" && !hosts.IsLoopback(u.Hostname()) {
		return fmt.Errorf("the key would go to %s unencrypted; use https, or unset CLAWGUARD_MODEL_KEY", u.Host)
	} else if e.Model == "" {
		return errors.New("name the endpoint's model with --model, or in CLAWGUARD_MODEL")
	}
	return nil
}

// answer relays one request. Of the agent's it takes only the body, and of the
// endpoint's only a good answer, as an error may quote the key.
func (e *Endpoint) answer(w http.ResponseWriter, r *http.Request, c *chat) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(c.body, &fields); err != nil || fields == nil {
		return errors.New("a request to the model is no JSON object")
	}
	fields["model"], _ = json.Marshal(e.Model) // text always can be
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	address, _ := url.JoinPath(e.URL, "chat/completions") // it was checked
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("asking the model: %w", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxEvidence)); err != nil {
		return fmt.Errorf("reading the model's answer: %w", err)
	}
	if len(e.Key) >= 8 { // a shorter one is a placeholder, and may be any word
		body = bytes.ReplaceAll(body, []byte(e.Key), []byte("[key]"))
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the model's endpoint answered %s (%.200s); check --model-url, --model and CLAWGUARD_MODEL_KEY", response.Status, bytes.TrimSpace(body))
	}
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	_, err = w.Write(body)
	return err
}
