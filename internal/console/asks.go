package console

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/sidecar"
)

// maxShownAsks is how many questions are shown at once. Each may be a megabyte.
const maxShownAsks = 50

type question struct {
	ID string `json:"id"`
	// Left is in milliseconds, as the browser's clock may differ.
	Left int64 `json:"left"`
	// Ask is left out if the page has it already.
	Ask *sidecar.Ask `json:"ask,omitempty"`
	// JSON spells each parameter that is not text, since a browser would round a long number.
	JSON map[string]string `json:"json,omitempty"`
}

// asks returns each ?known question that still waits, and the oldest others while there is room.
func (c *console) asks(r *http.Request) (any, error) {
	asks, err := c.Sidecar.Asks(r.Context())
	known := r.URL.Query()["known"]
	var shown []question
	for _, ask := range asks {
		if q := (question{ID: ask.ID, Left: time.Until(ask.Expires).Milliseconds()}); slices.Contains(known, ask.ID) {
			shown = append(shown, q)
		} else if len(shown) < maxShownAsks {
			q.Ask, q.JSON = &ask, map[string]string{}
			for name, value := range ask.Call.Params {
				if _, isText := value.(string); !isText {
					var text strings.Builder
					encoder := json.NewEncoder(&text)
					encoder.SetEscapeHTML(false)
					err = errors.Join(err, encoder.Encode(value))
					q.JSON[name] = strings.TrimSpace(text.String())
				}
			}
			shown = append(shown, q)
		}
	}
	return map[string]any{"questions": shown, "total": len(asks)}, err
}

func (c *console) answer(r *http.Request) (any, error) {
	var body struct {
		ID       string `json:"id"`
		Approved *bool  `json:"approved"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	if body.Approved == nil {
		return nil, invalid("it must say whether the call is approved")
	}
	return body, c.Sidecar.Answer(r.Context(), body.ID, *body.Approved)
}
