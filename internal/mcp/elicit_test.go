package mcp

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzAnAnswerToAQuestion(f *testing.F) {
	for _, result := range append([]string{yes}, noes...) {
		f.Add(result)
	}
	p, _ := newProxy(f, "", asksAboutRefunds)
	f.Fuzz(func(t *testing.T, result string) {
		defer p.endAll(errCancelled, every)
		take := func(more string) outcome {
			line := []byte(request(callTool, `{"name":"refund",`+canElicit+more+`}`))
			m, err := readMessage(line)
			if err != nil || m.method != callTool || m.names[0] != "refund" {
				return outcome{}
			}
			return p.take(t.Context(), client{}, line, m)
		}
		id := idIn(string(take("").reply))
		require.NotEmpty(t, id)
		passed := take(fmt.Sprintf(`,"requestState":%q,"inputResponses":{"clawguard":%s}`, id, result)).forward
		if passed == nil {
			assert.NotEqual(t, yes, result)
			return
		}
		assert.NotContains(t, string(passed), id)
		var answer struct {
			Action  string         `json:"action"`
			Content map[string]any `json:"content"`
		}
		_ = json.Unmarshal([]byte(result), &answer) // what was read before a fault is kept
		assert.Equal(t, "accept", answer.Action)
		assert.Equal(t, true, answer.Content["allow"])
	})
}
