package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
)

// Options say how to read a trajectory, and who is told of what it holds.
type Options struct {
	Settings  *config.Settings
	Refresher skill.Refresher
	// Policy, if set, is a file or folder in place of the home's policy.
	Policy string
	// Skill, if set, is a folder or a name that is active throughout.
	Skill string
	// Workspace, if set, stands in place of the one that the trajectory names.
	Workspace string
	// ExportedIn is what an export calls $WORKSPACE_DIR. The default is where the file
	// lies in an export, then Workspace, and then the current folder.
	ExportedIn string
	// Servers are MCP servers whose tools are not spelled SERVER__TOOL.
	Servers []string
	// Call is given each call in order, and Gap each line at which some may be missing.
	Call func(Call)
	Gap  func(line int, why string)
}

// Call is one call of a trajectory, with the guard's answer.
type Call struct {
	// Line is the first that tells of it.
	Line        int
	Session, ID string
	// Sender is "owner", "other" or "scheduler", or empty if the trajectory does not say.
	Sender    string
	Workspace string
	// Name is the tool's in OpenClaw. Server is empty for a native tool, and Tool is the server's name for it.
	Name, Server, Tool string
	// Via is "tool_call" or "script" for a call that was made through another.
	Via    string
	Params map[string]any
	// Redacted lists parameters that OpenClaw masked or shortened. They are judged as they stand.
	Redacted []string
	// Unknown, if set, says why the call could not be judged. There is then no Answer.
	Unknown string
	Answer  policy.Answer
}

// Summary counts what a trajectory held.
type Summary struct {
	Sessions int `json:"sessions"`
	Calls    int `json:"calls"`
	Native   int `json:"native"`
	MCP      int `json:"mcp"`
	Allowed  int `json:"allowed"`
	Denied   int `json:"denied"`
	Asked    int `json:"asked"`
	Unknown  int `json:"unknown"`
	// Waived counts the allowed calls that strict mode would have stopped.
	Waived   int `json:"waived"`
	Redacted int `json:"redacted"`
	// Scripts counts those of Code Mode that were redacted, and may have loaded a skill unseen.
	Scripts int `json:"redactedScripts"`
	// Unattributed counts the calls whose sender is not named, and is taken for a stranger.
	Unattributed int `json:"unattributed"`
	Gaps         int `json:"gaps"`
	// Unreachable counts the calls that were denied because a skill could not be fetched.
	Unreachable int `json:"-"`
}

// chat is what is known of one session.
type chat struct {
	id, workspace string
	// trigger is what started the present run, and sender who spoke last.
	trigger, sender string
	// itemised says that its calls are recorded one by one, so a snapshot that is cut loses
	// none, and transcribed that every message is, so snapshots add nothing.
	itemised, transcribed bool
	// unfinished is the line of a prompt whose run has not ended.
	unfinished int
}

// prompt is a message to the agent. One that is relayed came from a model, or from OpenClaw.
type prompt struct {
	chat         *chat
	text, sender string
	relayed      bool
}

type replay struct {
	Options
	dryRun  *dryRun
	summary Summary
	// err ends the replay.
	err error

	line  int
	chats map[string]*chat
	chat  *chat
	place *place
	// waiting is held back until a call follows, as a better record of it may come first.
	waiting *prompt
	// seen counts the records of each id, and repeated those of each call in the snapshots.
	seen     map[digest][origins]uint32
	repeated map[digest]uint32
}

// Open opens a trajectory's file, that in the folder of an export, or standard input for "-".
func Open(path string) (*os.File, error) {
	if path == "-" {
		return os.Stdin, nil
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "events.jsonl")
	}
	return os.Open(path)
}

// Run replays the trajectory in the file of that name. The error says why it could not be read to its end.
func Run(ctx context.Context, name string, input io.Reader, options Options) (Summary, error) {
	options.ExportedIn = cmp.Or(options.ExportedIn, exportedIn(name))
	r := &replay{Options: options, dryRun: newDryRun(&options),
		chats: map[string]*chat{}, seen: map[digest][origins]uint32{}, repeated: map[digest]uint32{}}
	if options.Skill != "" {
		if err := r.dryRun.activate(ctx, options.Skill); err != nil {
			return r.summary, err
		}
	}
	switch err := r.read(ctx, input); {
	case errors.Is(err, engine.ErrPolicy):
		return r.summary, err
	case err != nil:
		return r.summary, fmt.Errorf("%s: %w", name, err)
	case len(r.chats) == 0:
		return r.summary, fmt.Errorf("%s: it is empty; %s", name, whatToGive)
	}
	for _, c := range slices.SortedFunc(maps.Values(r.chats), func(a, b *chat) int { return a.unfinished - b.unfinished }) {
		if c.unfinished > 0 && !c.itemised {
			r.line = c.unfinished
			r.gap("the run that starts here has no recorded end, so its calls are missing")
		}
	}
	r.summary.Sessions = len(r.chats)
	return r.summary, nil
}

// enter turns to a session. A line that names none belongs to the last.
func (r *replay) enter(id string) *chat {
	if r.chat != nil && (id == "" || id == r.chat.id) {
		return r.chat
	}
	r.deliver()
	if r.chat = r.chats[id]; r.chat == nil {
		r.chat = &chat{id: id}
		r.chats[id] = r.chat
		if len(r.chats) > maxSessions {
			r.err = fmt.Errorf("it holds more than %d sessions; split it", maxSessions)
		}
	}
	return r.chat
}

func (r *replay) gap(why string) {
	r.summary.Gaps++
	r.Gap(r.line, why)
}

// message starts what the plugin would have told the hook. It fails by setting r.err.
func (r *replay) message(c *chat) (m openclaw.Message, ok bool) {
	if r.err == nil && (r.place == nil || r.place.recorded != c.workspace) {
		r.place, r.err = r.placeOf(c.workspace)
	}
	if r.err != nil {
		return m, false
	}
	m.Session, m.Workspace, m.Sender = c.id, r.place.workspace, cmp.Or(c.sender, "other")
	return m, true
}

// deliver passes on the waiting prompt, by the plugin's rules.
func (r *replay) deliver() {
	p := r.waiting
	r.waiting = nil
	if p == nil {
		return
	}
	switch c := p.chat; {
	case c.trigger == "memory" || c.trigger == "overflow":
		return
	case c.trigger == "cron" || c.trigger == "heartbeat":
		c.sender = "scheduler"
	case p.relayed:
		c.sender = ""
		return
	default:
		c.sender = p.sender
	}
	if m, ok := r.message(p.chat); ok {
		m.Prompt = p.text
		r.err = r.dryRun.prompt(m)
	}
}

// judge answers a call, and first the tool_call that wraps it, if one does.
func (r *replay) judge(ctx context.Context, call Call, wrapper map[string]any) {
	r.deliver()
	m, ok := r.message(r.chat)
	if !ok {
		return
	}
	call.Sender, call.Workspace, m.CallID = r.chat.sender, m.Workspace, call.ID
	call.Server, call.Tool = splitName(call.Name, r.Servers)
	call.noteRedactions()
	r.place.restore(call.Params)
	if call.Unknown == "" && wrapper != nil {
		m.Tool, m.Params = call.Via, wrapper
		call.Answer, r.err = r.dryRun.tool(ctx, m, "")
	}
	if call.Unknown == "" && r.err == nil && (wrapper == nil || call.Answer.Effect == policy.Allow) {
		served := ""
		m.Tool, m.Params = call.Name, call.Params
		if call.Server != "" {
			served = "mcp__" + call.Server + "__" + call.Tool
		} else if call.isScript() {
			m.ToolKind = "code_mode_exec"
		}
		call.Answer, r.err = r.dryRun.tool(ctx, m, served)
	}
	if r.err == nil {
		r.summary.count(&call)
		r.Call(call)
	}
}

func (s *Summary) count(call *Call) {
	add := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	s.Calls++
	judged := call.Unknown == ""
	add(&s.Native, call.Server == "")
	add(&s.MCP, call.Server != "")
	add(&s.Allowed, judged && call.Answer.Effect == policy.Allow)
	add(&s.Denied, judged && call.Answer.Effect == policy.Deny)
	add(&s.Asked, judged && call.Answer.Effect == policy.Ask)
	add(&s.Unknown, !judged)
	add(&s.Waived, call.Answer.Strict != nil)
	add(&s.Redacted, call.Redacted != nil)
	add(&s.Scripts, call.isScript() && slices.Contains(call.Redacted, "code"))
	add(&s.Unreachable, call.Answer.Reason == policy.FetchError)
	add(&s.Unattributed, call.Sender == "")
}
