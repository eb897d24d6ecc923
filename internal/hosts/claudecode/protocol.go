package claudecode

import (
	"io"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/effect"
)

// protocol is Claude Code's dialect, with the events that only it has.
type protocol struct{ hosts.Dialect }

type message struct {
	hosts.Message
	Transcript string `json:"transcript_path"`
	// CommandSource says where the skill that CommandName names is from.
	CommandSource string `json:"command_source"`
	// Directory is one that has been added to the session.
	Directory string `json:"directory"`
	// Idle is how long ago, in seconds, the model last answered in a session that is now forked.
	Idle *float64 `json:"seconds_since_last_response"`
	// Each other host that runs Claude Code's hooks gives one of these, or a time.
	CursorVersion any `json:"cursor_version"`
	VSCodeEvent   any `json:"hookEventName"`
}

// Read is [hosts.Protocol.Read].
func (p protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.Decode(data, &m); err != nil {
		return hosts.Event{}, err
	}
	inline := m.Event == "PreSkillShellCommand"
	if inline {
		m.Event = p.ToolEvent
	}
	e, err := p.Translate(h, &m.Message)
	if err != nil {
		return e, err
	}
	e.SenderIsSure = m.Time == nil && m.CursorVersion == nil && m.VSCodeEvent == nil
	started := startedWith(m.Session)
	e.Added, e.Plugins = started.folders("--add-dir"), append(started.folders("--plugin-dir"), pluginsInEnvironment()...)
	e.Transcript = m.Transcript
	e.Headless = started.has("-p", "--print", "--output-format") && !started.has("--permission-prompt-tool")
	bundled := m.CommandSource == "bundled" || m.CommandSource == "builtin"
	e.NotBundled = m.CommandSource != "" && !bundled
	switch {
	case inline:
		e.CannotAsk, e.CannotRewrite = true, true
		e.LoadKey, _, _ = strings.Cut(m.ToolUseID, ":")
		if !bundled {
			e.RunBy = m.CommandName
		}
	case e.Kind == hosts.Named && bundled:
		e.Skills = nil
	case m.Event == "SessionStart" && m.Source == "fork":
		e.Kind, e.Parents = hosts.SessionNews, append(started.values("--resume", "-r"), lastAnswered(m.Transcript, m.Idle)...)
	case m.Event == "SessionStart" && m.Source != "compact" && m.Session != "":
		e.Kind = hosts.Start
	case m.Event == "DirectoryAdded" && m.Directory != "":
		e.Kind, e.Added = hosts.SessionNews, append(e.Added, m.Directory)
	}
	for i, name := range e.Skills {
		e.Skills[i] = strings.TrimPrefix(hosts.TrimSpace(name), "/")
	}
	return e, nil
}

// Reply is [hosts.Protocol.Reply]. When a skill's own command is denied, the skill loads with the reason in its place.
func (p protocol) Reply(about *hosts.Event, answer hosts.Answer, stdout, stderr io.Writer) int {
	if about != nil && about.CannotRewrite && answer.Effect == effect.Deny {
		p.DeniesInJSON = false
		answer.Message += ". While a skill loads, the guard can neither ask nor confine. It can do both if this command is run with the Bash tool"
	}
	return p.Dialect.Reply(about, answer, stdout, stderr)
}
