package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/shell"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/verify/js"
	"github.com/clawguard/clawguard/internal/verify/python"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// The folders in which every skill is judged. None exists.
const (
	imaginaryRoot = "/clawguard-verify"
	workspace     = imaginaryRoot + "/work/workspace"
	home          = imaginaryRoot + "/users/home"
	skillDir      = imaginaryRoot + "/skills/skill"
)

// maxDepth is the deepest that code may run other code.
const maxDepth = 64

// toolOf names the tool that does each kind of action.
var toolOf = [...]string{action.Exec: "Bash", action.Read: "Read", action.Write: "Write", action.Net: "WebFetch"}

// place is a line of a file.
type place struct {
	file string
	line int
}

// plus returns the place of the nth line of the text that starts here.
func (p place) plus(n int) place { return place{p.file, p.line + max(n, 1) - 1} }

func (p place) finding(kind, subject, message string) Finding {
	return Finding{File: p.file, Line: p.line, Kind: kind, Subject: subject, Message: message}
}

// call is what some code amounts to: a tool by name, or a tool's actions.
type call struct {
	place
	tool    string
	actions []action.Action
	// hook marks a command in the frontmatter's hooks.
	hook bool
}

// code reads text of a language, which starts at a place.
func (f *found) code(at place, lang, text string) {
	if !f.spend(at, stepsPerPiece, 0) {
		return
	}
	if f.depth++; f.depth > maxDepth {
		f.cannotRead(at, KindUnreadable, at.file, "code runs other code more than 64 levels deep")
		lang = langData
	}
	switch lang {
	case langData:
	case programs.Markdown:
		f.markdown(at.file, text)
	case programs.Shell:
		f.commands(at, text)
	case programs.Python:
		f.uses(at, python.Scan([]byte(text)))
	case programs.JavaScript:
		f.uses(at, js.Scan(at.file, []byte(text)))
	default:
		f.cannotRead(at, KindLanguage, lang, "this is "+lang+", which is not read; only shell, Python, JavaScript and TypeScript are")
	}
	f.depth--
}

// record keeps a call, and reports whether the file's limits allow that.
func (f *found) record(c call) bool {
	if !f.spend(c.place, 0, max(1, len(c.actions))) {
		return false
	}
	c.hook = f.inHook == c.file
	f.calls = append(f.calls, c)
	return true
}

// readShell returns no actions and no error once the file is past its limits, as that has its own finding.
func (f *found) readShell(at place, text string) ([]action.Action, error) {
	if !f.spend(at, stepsPerPiece, 0) {
		return nil, nil
	}
	ctx := shell.Context{Dir: workspace, Home: home, Steps: &f.workOn(at.file).steps}
	if strings.Contains(text, "CLAUDE_") {
		ctx.Env = map[string]string{"CLAUDE_SKILL_DIR": skillDir, "CLAUDE_PLUGIN_ROOT": skillDir, "CLAUDE_PROJECT_DIR": workspace}
	}
	actions, err := shell.ReadScript(skillDir+"/"+at.file, text, ctx)
	if !f.spend(at, 0, 0) {
		return nil, nil
	}
	return actions, err
}

// commands reads text that a shell runs as it stands.
func (f *found) commands(at place, text string) {
	actions, err := f.readShell(at, text)
	if err != nil {
		f.cannotRead(at, KindUnreadable, "shell", "the shell code cannot be read: "+err.Error())
		return
	}
	f.shellCall(at, actions)
}

// shellCall records a call of the shell, and reads the code that its programs are given.
func (f *found) shellCall(at place, actions []action.Action) {
	if !slices.ContainsFunc(actions, func(a action.Action) bool { return a.Line > 0 }) {
		return // it holds only comments and settings
	}
	if !f.record(call{place: at, tool: toolOf[action.Exec], actions: actions}) {
		return
	}
	downloading := false
	for i := range actions {
		switch a := &actions[i]; {
		case a.Unknown:
		case a.Kind == action.Exec && a.Role == action.Direct:
			f.program(at.plus(int(a.Line)), a)
			downloading = programs.Downloaders.Has(path.Base(a.Argv[0].Text))
		case a.Kind == action.Write && downloading:
			f.downloaded[[2]string{at.file, ownFile(a.Dir, a.Target)}] = true
		}
	}
}

// uses turns what a reader of Python or JavaScript found into calls.
func (f *found) uses(start place, uses []use.Use) {
	here := strings.NewReplacer(use.Here, path.Dir(skillDir+"/"+start.file))
	for _, u := range uses {
		at, text := start.plus(u.Line), here.Replace(u.Text)
		switch u.Kind {
		case use.Tool:
			f.record(call{place: at, tool: text})
		case use.Shell:
			f.commands(at, text)
		case use.Program:
			f.commands(at, here.Replace(commandLine(u.Argv)))
		case use.Reach:
			f.record(call{place: at, tool: toolOf[action.Net], actions: []action.Action{request(text)}})
		case use.Read:
			f.record(call{place: at, tool: toolOf[action.Read], actions: access(action.Read, text)})
		case use.Write:
			f.record(call{place: at, tool: toolOf[action.Write], actions: access(action.Write, text)})
		case use.Env:
			f.record(call{place: at, tool: toolOf[action.Exec], actions: []action.Action{{Kind: action.Exec, Role: action.Variable, Target: text}}})
		case use.Sends, use.Exposes:
			if f.secretUses != nil && f.spend(at, 0, 1) { // examples have none
				f.secretUses[text] = append(f.secretUses[text], secretUse{at, u})
				if u.Kind == use.Sends {
					f.sentAt[at] = set.Add(f.sentAt[at], text)
				}
			}
		case use.Opaque:
			f.cannotRead(at, KindComputedCode, text, "what this code does cannot be known before it runs: "+text)
		}
	}
}

// commandLine spells a program and its arguments for a shell.
func commandLine(argv []action.Word) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		if word.Text != "" || !word.Unknown {
			words[i] = "'" + strings.ReplaceAll(word.Text, "'", `'\''`) + "'"
		}
		if rest, ok := strings.CutPrefix(words[i], "'~/"); ok {
			words[i] = "~/'" + rest
		}
		if word.Unknown && word.Single {
			words[i] += `"` + use.Hole + `"`
		} else if word.Unknown {
			words[i] += use.Hole
		}
	}
	return strings.Join(words, " ")
}

func request(url string) action.Action {
	start, _, partial := strings.Cut(url, use.Hole)
	_, rest, _ := strings.Cut(start, "://")
	if !partial || strings.ContainsAny(rest, "/?#") {
		return action.Action{Kind: action.Net, Target: start, Partial: partial}
	}
	// What follows a host's name is nearly always its port or path. The host counts, though it may go on.
	if host := strings.TrimSuffix(start, ":"); strings.Contains(strings.Trim(rest, "."), ".") && !strings.HasSuffix(rest, ".") || host != start {
		return action.Action{Kind: action.Net, Target: host, Partial: true}
	}
	return action.Action{Kind: action.Net, Target: url, Unknown: true}
}

// access returns the actions on a path. What is known of a computed one is
// still held against blocks and protections.
func access(kind action.Kind, name string) []action.Action {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = home + name[1:]
	}
	if strings.HasPrefix(name, "/dev/std") || name == "/dev/null" {
		return []action.Action{}
	}
	if !strings.Contains(name, use.Hole) {
		return []action.Action{{Kind: kind, Target: name, Dir: workspace}}
	}
	return []action.Action{
		{Kind: kind, Target: name, Dir: workspace, Unknown: true},
		{Kind: kind, Role: action.Mention, Target: strings.ReplaceAll(name, use.Hole, "x"), Dir: workspace},
	}
}

// shown spells text that may hold the imaginary folders as a rule would.
func shown(text string) string {
	if !strings.Contains(text, imaginaryRoot) {
		return text
	}
	for _, names := range [][2]string{
		{workspace, "."}, {home, "~"}, {skillDir, "${CLAUDE_SKILL_DIR}"},
		{path.Dir(workspace), ".."}, {path.Dir(home), "~/.."}, {path.Dir(skillDir), "${CLAUDE_SKILL_DIR}/.."}, {imaginaryRoot, "../.."},
	} {
		text = strings.ReplaceAll(text, names[0], names[1])
	}
	return text
}
