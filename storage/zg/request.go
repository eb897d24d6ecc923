package zg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/clawguard/clawguard/internal/retryafter"
	"github.com/clawguard/clawguard/storage"
)

// maxAnswerSize bounds a JSON-RPC answer. A segment takes about 350 KB.
const maxAnswerSize = 1 << 20

// post returns the answer to body, cut one byte past its limit.
func (s *Store) post(ctx context.Context, to peer, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s.waits.request+transferTime(len(body), minRate))
	defer cancel()
	answer, err := s.begin(ctx, to, to.url, body)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	data, err := io.ReadAll(io.LimitReader(answer, maxAnswerSize+1))
	if err != nil {
		return nil, broken(ctx, to, err)
	}
	return data, nil
}

// begin posts body, or without one makes a GET, and returns the body of an
// answer with HTTP 200.
func (s *Store) begin(ctx context.Context, to peer, target *url.URL, body []byte) (io.ReadCloser, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, broken(ctx, to, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http retry on a stale connection
	response, err := s.web.send(to, request)
	if err != nil {
		return nil, broken(ctx, to, err)
	}
	status := response.StatusCode
	if status == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	switch {
	case status/100 == 3:
		return nil, fmt.Errorf("%s redirects (HTTP %d), which is not followed", to, status)
	case status == http.StatusTooManyRequests, status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		err := fmt.Errorf("%w: %s: HTTP %d", storage.ErrUnreachable, to, status)
		if pause, ok := retryafter.Of(response.Header); ok {
			err = pauseError{err, pause}
		}
		return nil, err
	}
	return nil, fmt.Errorf("%s answered HTTP %d", to, status)
}

// broken explains an exchange that did not finish.
func broken(ctx context.Context, to peer, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w: %s: %w", storage.ErrUnreachable, to, context.Cause(ctx))
	}
	if errors.Is(err, errPrivate) {
		return fmt.Errorf("%s: %w", to, errPrivate)
	}
	_, socket := errors.AsType[*net.OpError](err)
	_, name := errors.AsType[*net.DNSError](err)
	if socket || name || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: %s: %s", storage.ErrUnreachable, to, printable(err.Error()))
	}
	return fmt.Errorf("%s gave no usable answer: %s", to, to.quote(err.Error()))
}

// refusal is a JSON-RPC error. Its reason is in the message or in the data.
type refusal struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data"`
	from    peer
	method  string
}

func (r *refusal) words() string {
	return strings.TrimSpace(r.Message + " " + strings.Trim(string(r.Data), `"`))
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%s refused %s with code %d: %s", r.from, r.method, r.Code, r.from.quote(r.words()))
}

func refusedFor(err error, reason string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.Contains(r.words(), reason)
}

// call makes a JSON-RPC request. A null answer is the zero T.
func call[T any](ctx context.Context, s *Store, to peer, method string, params ...any) (result T, _ error) {
	request, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return result, err
	}
	var body []byte
	err = s.pauses.honour(ctx, to, func() (err error) {
		body, err = s.post(ctx, to, request)
		return err
	})
	if err != nil {
		return result, err
	}
	var answer struct {
		Version string   `json:"jsonrpc"`
		Result  T        `json:"result"`
		Error   *refusal `json:"error"`
	}
	switch {
	case len(body) > maxAnswerSize:
		return result, fmt.Errorf("%s answered %s with more than %d bytes", to, method, maxAnswerSize)
	case json.Unmarshal(body, &answer) != nil || answer.Version != "2.0":
		return result, fmt.Errorf("%s did not answer %s as 0G Storage does: %s", to, method, to.quote(string(body)))
	case answer.Error != nil:
		answer.Error.from, answer.Error.method = to, method
		return result, answer.Error
	}
	return answer.Result, nil
}
