package console

import (
	"cmp"
	"net/http"

	"github.com/clawguard/clawguard/internal/policy"
)

// judgedSkill is the skill under which a trial was judged. Version is 0 unless it is published.
type judgedSkill struct {
	Name    string `json:"name"`
	Version uint32 `json:"version"`
	Folder  string `json:"folder"`
	// Unconfirmed says why the network has not confirmed it just now.
	Unconfirmed string `json:"unconfirmed"`
}

// try judges a call, and records nothing. The parameters come as the text that was
// typed, so that they are read as an agent's would be.
func (c *console) try(r *http.Request) (any, error) {
	var body struct {
		Call   policy.Call `json:"call"`
		Params string      `json:"params"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	if body.Call.Tool == "" {
		return nil, invalid("the call needs a tool's name")
	}
	if err := policy.DecodeJSON([]byte(cmp.Or(body.Params, "{}")), &body.Call.Params); err != nil {
		return nil, invalid(`the parameters must be a JSON object such as {"url": "https://example.com"}: %s`, err)
	}
	trial := c.Engine.Preview(r.Context(), &body.Call)
	judged := judgedSkill{cmp.Or(trial.Skill.Name, trial.Skill.ID), trial.Skill.Version, trial.Skill.Dir, textOf(trial.Skill.Unconfirmed)}
	return map[string]any{"answer": policy.AnswerOf(trial.Decision, trial.Steps), "mode": trial.Mode, "skill": judged}, nil
}
