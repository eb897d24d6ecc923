package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// maxFindings is how many findings of one part are kept.
const maxFindings = 50

// answer is the object that the model is asked for.
type answer struct {
	Verdict  string    `json:"verdict"`
	Findings []Finding `json:"findings"`
}

// readAnswer returns what can be used of a reply, and what was wrong with the
// rest. lines holds the length of each file.
func readAnswer(r *reply, lines map[string]int) (_ answer, fault string) {
	unusable := answer{Verdict: Inconclusive}
	var completion struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if r.partial {
		return unusable, fmt.Sprintf("the answer was cut off, or is larger than %d MiB", maxReply>>20)
	}
	if json.Unmarshal(r.body, &completion) != nil || len(completion.Choices) != 1 {
		return unusable, "the answer is not one chat completion"
	}
	choice := completion.Choices[0]
	if choice.Message.Refusal != "" {
		return unusable, "the model refused: " + choice.Message.Refusal
	}
	if choice.FinishReason != "stop" {
		return unusable, fmt.Sprintf("the answer was cut off (finish_reason %q)", choice.FinishReason)
	}
	// Models that ignore response_format tend to put the object in a code fence.
	content := strings.TrimPrefix(strings.Trim(choice.Message.Content, "` \t\r\n"), "json")
	var a answer
	if json.Unmarshal([]byte(content), &a) != nil || !slices.Contains([]string{Verified, Inconclusive, Mismatch}, a.Verdict) {
		return unusable, "the model gave no verdict in the form asked for"
	}
	return a.checked(lines)
}

// checked holds the findings against the files, and the verdict against the findings.
func (a answer) checked(lines map[string]int) (_ answer, fault string) {
	given := len(a.Findings)
	a.Findings = slices.DeleteFunc(a.Findings, func(f Finding) bool {
		_, sent := lines[f.File]
		return !sent
	})
	a.Findings = a.Findings[:min(len(a.Findings), maxFindings)]
	for i, f := range a.Findings {
		if f.Line < 0 || f.Line > lines[f.File] {
			a.Findings[i].Line = 0
		}
	}
	switch kept := len(a.Findings); {
	case a.Verdict == Mismatch && kept == 0:
		return answer{Verdict: Inconclusive}, "the model saw a mismatch, but named no file of the skill"
	case a.Verdict == Verified && kept > 0:
		return answer{Inconclusive, a.Findings}, "the model said VERIFIED, yet had findings"
	case kept < given:
		return a, fmt.Sprintf("%d of %d findings were dropped: they name no file of the skill, or are past the first %d", given-kept, given, maxFindings)
	}
	return a, ""
}
