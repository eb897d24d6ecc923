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

// asks returns each ?known question that still waits, the oldest others while there
// is room, and the outcomes of the known ones that have left the queue.
func (c *console) asks(r *http.Request) (any, error) {
	asks, err := c.Sidecar.Asks(r.Context())
	if err != nil {
		return nil, err
	}
	var shown []question
	gone := r.URL.Query()["known"]
	for _, ask := range asks {
		q := question{ID: ask.ID, Left: time.Until(ask.Expires).Milliseconds()}
		if i := slices.Index(gone, ask.ID); i >= 0 {
			gone = slices.Delete(gone, i, i+1)
			shown = append(shown, q)
		} else if len(shown) < maxShownAsks {
			q.Ask = &ask
			if q.JSON, err = spellParams(ask.Call.Params); err != nil {
				return nil, err
			}
			shown = append(shown, q)
		}
	}
	outcomes, err := c.Sidecar.Outcomes(r.Context(), gone...)
	ended := map[string]sidecar.Outcome{}
	for i, outcome := range outcomes {
		ended[gone[i]] = outcome
	}
	return map[string]any{"questions": shown, "total": len(asks), "outcomes": ended}, err
}

// spellParams returns the JSON of each parameter that is not text.
func spellParams(params map[string]any) (spelled map[string]string, err error) {
	spelled = map[string]string{}
	for name, value := range params {
		if _, isText := value.(string); !isText {
			var text strings.Builder
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			err = errors.Join(err, encoder.Encode(value))
			spelled[name] = strings.TrimSpace(text.String())
		}
	}
	return spelled, err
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
		return nil, invalid("the request must say whether the call is approved")
	}
	return body, c.Sidecar.Answer(r.Context(), body.ID, *body.Approved)
}

// refuse refuses the questions that it names, and so none that came after the operator looked.
func (c *console) refuse(r *http.Request) (any, error) {
	var body struct {
		IDs []string `json:"ids"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	if len(body.IDs) == 0 || len(body.IDs) > 2*maxShownAsks {
		return nil, invalid("the request must name from 1 to %d questions", 2*maxShownAsks)
	}
	refused, err := c.Sidecar.RefuseAll(r.Context(), body.IDs)
	return map[string]any{"refused": refused, "problem": textOf(err)}, nil
}
