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

// rewrite stores a ticket for a call, and returns the parameters that use it, or nil if it needs no sandbox.
func (h *handler) rewrite(chat *engine.Chat, terms engine.Confinement) (map[string]any, error) {
	params := terms.Params
	command, _ := params["command"].(string)
	switch {
	case runtime.GOOS == "windows":
		return nil, errors.New("there is no sandbox on Windows")
	case params["host"] == "node", params["host"] == "sandbox":
		return nil, fmt.Errorf("one with host %q runs where the guard cannot confine it", params["host"])
	}
	moves := false
	if h.host.KeepsFolder {
		var onlyMoves bool
		if moves, onlyMoves = changesFolder(command); onlyMoves {
			return nil, nil
		}
	}
	ticket := &Ticket{Format: ticketFormat, Host: h.host.Name, Session: chat.Event.Session, Source: chat.Event.Source, Command: sha256.Sum256([]byte(command)),
		Workspace: chat.Workspace, UserHome: chat.Home, Aliases: append(policy.AliasesInEnvironment(), chat.Aliases()...), Exceptions: terms.Exceptions, Moves: moves}
	shown := command
	if len(Quote(command)) > maxArgument {
		ticket.Text, shown = command, abridged(command)
	}
	for _, s := range terms.Skills {
		ticket.Skills = append(ticket.Skills, Bound{ID: s.ID, Dir: s.Dir, Name: s.Name, Hash: s.Hash, Editable: s.Editable, Declaration: s.Declaration})
	}
	params = maps.Clone(params)
	if env, ok := params["env"].(map[string]any); ok {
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
	line := fmt.Sprintf("%s %s --home %s %s -- %s", Quote(program), RunCommand, Quote(string(h.settings.Home)), id, Quote(shown))
	if moves { // the command ends by printing its folder to descriptor 3, and the host's shell follows it there
		line = `{ clawguard_folder=$(` + line + ` 3>&1 >&4 4>&-); } 4>&1; clawguard_status=$?; ` +
			`[ "${clawguard_folder:-$PWD}" = "$PWD" ] || cd -- "$clawguard_folder"; (exit $clawguard_status)`
	}
	params["command"] = line
	return params, nil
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
