package hook

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/landlock"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/programs"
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
	_, err := landlock.Version()
	return err
}

// Rewrite implements [engine.Sandbox]. It stores a ticket for the call, and returns the parameters that use it.
func (h sandbox) Rewrite(terms engine.Confinement) (map[string]any, error) {
	chat, params := h.chat, maps.Clone(terms.Params)
	command, _ := params["command"].(string)
	ticket := Ticket{Format: ticketFormat, Host: h.host.Name, Session: chat.Event.Session, Source: chat.Event.Source, Command: sha256.Sum256([]byte(command)),
		Workspace: chat.Workspace, UserHome: chat.Home, Aliases: append(policy.AliasesInEnvironment(), chat.Aliases()...), Exceptions: terms.Exceptions,
		Approved: terms.Approved, Offline: chat.Session.Granted.Offline, Mentioned: secretsIn(command)}
	for _, s := range terms.Skills {
		ticket.Skills = append(ticket.Skills, Bound{ID: s.ID, Dir: s.Dir, Name: s.Name, Hash: s.Hash, Plugin: s.Plugin, Editable: s.Editable, Declaration: s.Declaration, Agreed: s.Agreed, UserBlocks: s.UserBlocks,
			NotedAs: terms.NotedAs[s.Dir]})
	}
	ticket.noteVariables(os.Environ())
	env, hasEnv := params["env"].(map[string]any)
	given := slices.Sorted(maps.Keys(env))
	var err error
	if found := findPrograms(command, terms.At); found != nil && !slices.ContainsFunc(given, steersStart) {
		ticket.Program, ticket.Exported = true, slices.Concat(given, slices.DeleteFunc(slices.Clone(terms.Env), programs.LooksSecret))
		params["command"], err = h.confinePrograms(ticket, command, found)
		return params, err
	}
	if h.host.KeepsFolder {
		var onlyMoves bool
		if ticket.Moves, onlyMoves = changesFolder(command); onlyMoves {
			return nil, nil
		}
	}
	if hasEnv {
		// The host's shell and clawguard run unconfined, so only the command gets these by their names.
		// A value may be a secret, and stays out of the ticket.
		moved := map[string]any{}
		for name, value := range env {
			moved[MovedPrefix+name] = fmt.Sprint(value)
		}
		ticket.Moved, params["env"] = given, moved
	}
	params["command"], err = h.confineLine(ticket, command)
	return params, err
}

// confinePrograms puts a prefix before each of the programs that [findPrograms] has found in a line.
func (h sandbox) confinePrograms(ticket Ticket, line string, found map[int][]string) (string, error) {
	common := ticket.Exported
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(found))) {
		ticket.Exported = slices.Concat(common, found[at])
		prefix, err := h.prefix(&ticket)
		if err != nil {
			return "", err
		}
		line = line[:at-1] + prefix + line[at-1:]
	}
	return line, nil
}

// confineLine returns a command that runs all of a line in the sandbox.
func (h sandbox) confineLine(ticket Ticket, line string) (string, error) {
	if len(Quote(line)) > maxArgument {
		ticket.Text, line = line, abridged(line)
	}
	prefix, err := h.prefix(&ticket)
	line = prefix + Quote(line)
	if ticket.Moves { // the command ends by printing its folder to descriptor 3, and the host's shell follows it there
		line = `{ clawguard_folder=$(` + line + ` 3>&1 >&4 4>&-); } 4>&1; clawguard_status=$?; ` +
			`[ "${clawguard_folder:-$PWD}" = "$PWD" ] || cd -- "$clawguard_folder"; (exit $clawguard_status)`
	}
	return line, err
}

// prefix stores a ticket, and returns the words that run what follows them on its terms.
func (h sandbox) prefix(ticket *Ticket) (string, error) {
	program, err := clawguardProgram()
	if err != nil {
		return "", err
	}
	id, err := ticket.save(h.settings.Home)
	return fmt.Sprintf("%s %s --home %s %s -- ", Quote(program), RunCommand, Quote(string(h.settings.Home)), id), err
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
