package verify

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/verify/js"
	"github.com/clawguard/clawguard/internal/verify/python"
)

// exampleFences gives the extension of the code that each label of a fence stands for.
var exampleFences = map[string]string{
	"python": ".py", "python3": ".py", "py": ".py", "javascript": ".js", "js": ".js", "mjs": ".js", "cjs": ".js", "jsx": ".js", "node": ".js",
	"typescript": ".ts", "ts": ".ts", "tsx": ".tsx",
}

// exampleCalls reads the Python and JavaScript in Markdown, once.
func (f *found) exampleCalls() []call {
	if f.shown != nil {
		return f.shown.calls
	}
	shown := &found{files: f.files, done: f.done, started: f.started, downloaded: f.downloaded, launching: f.launching, budget: f.budget}
	for _, b := range f.examples {
		if !f.spend(b.start, stepsPerExample, 0) {
			continue
		}
		code := []byte(dedented(b.lines))
		if extension := exampleFences[b.label]; extension == ".py" {
			shown.uses(b.start, python.Scan(code))
		} else {
			shown.uses(b.start, js.Scan(extension, code))
		}
	}
	f.shown = shown
	return shown.calls
}

// examples judges those. Most show the user's own program, in fragments and with made-up
// hosts, so they need no grant. But an agent may run one, so what is blocked or reaches
// for credentials counts.
func (j *judgement) examples(f *found) {
	apart := &judgement{found: f, declaration: j.declaration, rules: j.rules, used: j.used, listed: map[Use]bool{}}
	apart.calls(f.exampleCalls())
	for _, finding := range apart.report.Findings {
		if finding.Kind == KindBlocked || finding.Kind == KindSecrets {
			finding.Message = "in an example, " + finding.Message
			j.report.Findings = append(j.report.Findings, finding)
		}
	}
	noted := map[string]bool{}
	for _, n := range apart.missing {
		if s, subject := n.step, subjectOf(n.step); (s.Kind == action.Exec || s.Kind == action.Net) && !s.Unknown && subject != "" && !noted[subject] {
			noted[subject] = true
			j.report.Notes = append(j.report.Notes, n.finding(KindExample, subject, "an example "+verbs[s.Kind]+" "+subject+", which the skill does not grant"))
		}
	}
}

// dedented joins lines, less the indentation of the first.
func dedented(lines []string) string {
	var text strings.Builder
	indent, known := "", false
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); !known && rest != "" {
			indent, known = line[:len(line)-len(rest)], true
		}
		text.WriteString(strings.TrimPrefix(line, indent) + "\n")
	}
	return text.String()
}
