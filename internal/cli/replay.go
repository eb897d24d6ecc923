package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/replay"
)

func (a *app) replay() *cobra.Command {
	var options replay.Options
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Say what the guard would have denied in an OpenClaw trajectory",
		Long: `List each call in an OpenClaw trajectory, with the answer that the guard would have
given. FILE is the events.jsonl of "openclaw sessions export-trajectory", its folder,
a session's transcript, or - for standard input.

It is a dry run: nothing is run or recorded. Paths are resolved, and the skills that
the agent loaded are read, on this machine as it is now.

Exit status: 0 if every call is allowed, 1 if one is denied or needs approval, 2 if
a call is missing or cannot be judged.`,
		Example: `  clawguard replay .openclaw/trajectory-exports/bug-1234
  clawguard replay events.jsonl --skill skills/release-notes --policy policy.yaml --workspace ~/work`,
		Args: arguments(1, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			options.Settings, options.Refresher = s.settings, s.Client
			return a.replayFile(ctx, args[0], options)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Skill, "skill", "", "a `skill` to hold every call to, beside those that the agent loaded")
	flags.StringVar(&options.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&options.Workspace, "workspace", "", "the `folder` that stands for the agent's workspace")
	flags.StringSliceVar(&options.Servers, "server", nil, "the `name` of an MCP server whose tools are not spelled SERVER__TOOL")
	return cmd
}

func (a *app) replayFile(ctx context.Context, path string, options replay.Options) error {
	input, err := replay.Open(path)
	if err != nil {
		return err
	}
	defer input.Close()
	path = input.Name()
	if input == os.Stdin {
		path = "standard input"
	}
	list := replayList{app: a}
	options.Call, options.Gap = list.call, list.gap
	summary, err := replay.Run(ctx, path, flushFirst{input, a.out}, options)
	if err != nil {
		return err
	} else if summary.Calls == 0 {
		return fmt.Errorf("%s holds no tool call, so nothing was judged", path)
	}
	list.summarise(summary)
	switch {
	case summary.Unknown+summary.Gaps+summary.Unreachable > 0:
		return failed
	case summary.Denied+summary.Asked > 0:
		return no
	}
	return yes
}

// replayList prints a replay as it goes.
type replayList struct {
	*app
	heading string
}

func (l *replayList) call(c replay.Call) {
	effect, kind, name := c.Answer.Effect.String(), "native", c.Tool
	if c.Unknown != "" {
		effect, c.Answer.Message = "unknown", c.Unknown
	}
	if c.Server != "" {
		kind, name = "mcp", c.Server+"/"+c.Tool
	}
	if l.json {
		l.object(struct {
			Type      string `json:"type"`
			Line      int    `json:"line"`
			Session   string `json:"session"`
			ID        string `json:"id"`
			Sender    string `json:"sender,omitempty"`
			Workspace string `json:"workspace"`
			Kind      string `json:"kind"`
			Server    string `json:"server,omitempty"`
			Via       string `json:"via,omitempty"`
			Tool      string `json:"tool"`
			Effect    string `json:"effect"`
			policy.Answer
			Params   map[string]any `json:"params,omitempty"`
			Redacted []string       `json:"redacted,omitempty"`
		}{"call", c.Line, c.Session, c.ID, c.Sender, c.Workspace, kind, c.Server, c.Via, c.Tool, effect, c.Answer, c.Params, c.Redacted})
		return
	}
	if heading := fmt.Sprintf("Session %s, in %s", cmp.Or(c.Session, "without a name"), c.Workspace); heading != l.heading {
		l.heading = heading
		l.linef("%s", heading)
	}
	if c.Redacted != nil {
		name += " (redacted: " + strings.Join(c.Redacted, ", ") + ")"
	}
	l.linef("%6d  %-7s  %-6s  %s", c.Line, strings.ToUpper(effect), kind, strings.TrimSpace(fmt.Sprintf("%.200s  %s", name, subjectOf(c.Params))))
	if c.Answer.Effect != policy.Allow || c.Answer.Strict != nil {
		l.linef("%17s%s", "", strings.TrimSpace(string(c.Answer.Reason)+"  "+c.Answer.Message))
	}
}

// subjectOf returns the start of the parameter by which a reader would know a call.
func subjectOf(params map[string]any) string {
	for _, key := range []string{"command", "path", "url", "targetUrl", "query", "action", "to", "title"} {
		if text, ok := params[key].(string); ok {
			return clipped(text, 100)
		}
	}
	return ""
}

func (l *replayList) gap(line int, why string) {
	if l.json {
		l.object(map[string]any{"type": "gap", "line": line, "message": why})
		return
	}
	l.linef("%6d  %-7s  %s", line, "GAP", why)
}

func (l *replayList) summarise(s replay.Summary) {
	if l.json {
		l.object(struct {
			Type string `json:"type"`
			replay.Summary
		}{"summary", s})
	} else {
		l.linef("")
		l.linef("%s (%d native, %d MCP): %d allowed, %d denied, %d asked", count(s.Calls, "call"), s.Native, s.MCP, s.Allowed, s.Denied, s.Asked)
		if s.Unknown+s.Gaps > 0 {
			l.linef("Incomplete: %s could not be judged, and the record has %s.", count(s.Unknown, "call"), count(s.Gaps, "gap"))
		}
		if s.Scripts > 0 {
			l.linef("OpenClaw redacted %s of Code Mode. A skill that one loaded is in force only if --skill names it.", count(s.Scripts, "script"))
		}
		if s.Waived > 0 {
			l.linef("Strict mode would have stopped %d of those allowed.", s.Waived)
		}
	}
	if s.Redacted > 0 {
		l.notef("note: OpenClaw redacted parts of %s; they were judged as recorded", count(s.Redacted, "call"))
	}
	if s.Unattributed > 0 {
		l.notef("note: the trajectory names no sender for %s; an unnamed sender is a stranger, who cannot be asked", count(s.Unattributed, "call"))
	}
	l.notef("note: a dry run; paths and skills were resolved on this machine, as it is now")
}
