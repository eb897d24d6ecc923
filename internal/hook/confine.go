package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
)

// sandbox implements [engine.Sandbox] by having the host run `clawguard run-granted`.
type sandbox struct {
	*handler
	chat *engine.Chat
}

// Unavailable implements [engine.Sandbox].
func (sandbox) Unavailable(params map[string]any) error {
	if params["host"] == "node" || params["host"] == "sandbox" {
		return fmt.Errorf("a command with host %q runs where the guard cannot confine it", params["host"])
	}
	if runtime.GOOS != "linux" {
		return errors.New("the sandbox needs Linux")
	}
	return nil
}

// Rewrite implements [engine.Sandbox]. It stores a ticket for the call, and returns the parameters that use it.
func (h sandbox) Rewrite(terms engine.Confinement) (map[string]any, error) {
	chat, params := h.chat, terms.Params
	command, _ := params["command"].(string)
	whole := !startsCommands(command, terms.At)
	moves := false
	if h.host.KeepsFolder && whole {
		var onlyMoves bool
		if moves, onlyMoves = changesFolder(command); onlyMoves {
			return nil, nil
		}
	}
	ticket := &Ticket{Format: ticketFormat, Host: h.host.Name, Session: chat.Event.Session, Source: chat.Event.Source, Command: sha256.Sum256([]byte(command)),
		Workspace: chat.Workspace, UserHome: chat.Home, Aliases: append(policy.AliasesInEnvironment(), chat.Aliases()...), Exceptions: terms.Exceptions, Moves: moves,
		Approved: terms.Approved, Offline: chat.Session.Granted.Offline, Program: !whole, Exported: terms.Env}
	shown := command
	if whole && len(Quote(command)) > maxArgument {
		ticket.Text, shown = command, abridged(command)
	}
	for _, s := range terms.Skills {
		ticket.Skills = append(ticket.Skills, Bound{ID: s.ID, Dir: s.Dir, Name: s.Name, Hash: s.Hash, Editable: s.Editable, Declaration: s.Declaration, Agreed: s.Agreed})
	}
	params = maps.Clone(params)
	if env, ok := params["env"].(map[string]any); ok && whole {
		// The host's shell and clawguard run unconfined, so only the command gets these.
		// OpenClaw keeps a parameter that is left out.
		ticket.Env, params["env"] = map[string]string{}, map[string]any{}
		for name, value := range env {
			ticket.Env[name] = fmt.Sprint(value)
		}
	}
	program, err := clawguardProgram()
	if err != nil {
		return nil, err
	}
	id, err := ticket.save(h.settings.Home)
	if err != nil {
		return nil, err
	}
	prefix := fmt.Sprintf("%s %s --home %s %s -- ", Quote(program), RunCommand, Quote(string(h.settings.Home)), id)
	if !whole {
		for _, at := range slices.Backward(slices.Sorted(slices.Values(terms.At))) {
			command = command[:at-1] + prefix + command[at-1:]
		}
		params["command"] = command
		return params, nil
	}
	line := prefix + Quote(shown)
	if moves { // the command ends by printing its folder to descriptor 3, and the host's shell follows it there
		line = `{ clawguard_folder=$(` + line + ` 3>&1 >&4 4>&-); } 4>&1; clawguard_status=$?; ` +
			`[ "${clawguard_folder:-$PWD}" = "$PWD" ] || cd -- "$clawguard_folder"; (exit $clawguard_status)`
	}
	params["command"] = line
	return params, nil
}

// startsCommands reports whether a simple command starts at each of some places in a line, counted
// from 1. Each can then be confined alone, and the rest of the line run as ever.
func startsCommands(line string, places []int) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || places == nil {
		return false
	}
	found := 0
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if node.Backquotes && slices.ContainsFunc(places, func(at int) bool { return int(node.Pos().Offset()) < at && at <= int(node.End().Offset()) }) {
				return false // there the shell would read the quotes differently
			}
		case *syntax.CallExpr:
			if len(node.Args) > 0 && slices.Contains(places, int(node.Args[0].Pos().Offset())+1) {
				found++
			}
		}
	}
	return found == len(places)
}

// Quote makes text one word of a POSIX shell's command.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// changesFolder reports whether a command may change its shell's folder, and whether it is just
// one `cd FOLDER`. That can run nothing, so it needs no sandbox.
func changesFolder(command string) (moves, only bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false, false
	}
	for node := range syntax.Preorder(file) {
		if word, ok := node.(*syntax.Word); ok && slices.Contains([]string{"cd", "pushd", "popd", "source", "eval"}, word.Lit()) {
			moves = true
		} else if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "." {
			moves = true
		}
	}
	words := strings.Fields(command)
	return moves, moves && words[0] == "cd" && len(file.Stmts) == 1 && !strings.ContainsAny(strings.TrimSpace(command), "`(){}[]<>|&;\\\n\r")
}
