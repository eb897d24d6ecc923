package verify

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/shell"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// longestCommand is how many lines one command may span, in a block that is not valid as a whole.
const longestCommand = 60

var (
	programName  = pattern(`^[\w./~][\w./~+@-]*$`)
	capitalised  = pattern(`^[A-Z][a-z]+$`)
	placeholder  = pattern(`<[\pL][\pL\d_ .,:/@=+#'?*-]*[\pL\d_.?*]>|<\pL>|<\.\.\.>|\{\{[\w .-]+\}\}|\$\{\{[^{}\n]*\}\}|\$\{input:[^{}\n]*\}`)
	alternatives = pattern(`<[^<>\s][^<>\n]*>`)
	// folderName is how people write the skill's folder, with the path that follows it.
	folderName = pattern(`(<[\w /.-]+>|\{\{?[\w-]+\}\}?|\$\{?\w+\}?|\[[\w-]+\]|\bSKILL_[A-Z]+|/?\bpath/to/[\w-]*skill[\w-]*)("?)/([\w./-]+)`)
)

func isProgramName(word string) bool { return programName().MatchString(word) }

// isCommand reports whether text plainly starts with a program.
func (f *found) isCommand(text string) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	if programs.Common.Has(program) {
		return !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ">=")
	}
	if !strings.Contains(program, "/") {
		return false
	}
	name := strings.TrimPrefix(strings.Trim(f.withPlaceholders(program), `"`), "${CLAUDE_SKILL_DIR}/")
	file := f.files[strings.TrimPrefix(name, "./")]
	isScript := strings.HasSuffix(name, ".sh") || file != nil && len(file.Data) > 2 && string(file.Data[:2]) == "#!"
	return isScript && (file != nil || strings.HasPrefix(name, "./")) && !strings.HasPrefix(strings.TrimSpace(rest), "- ")
}

// withPlaceholders turns the placeholders that people write into shell.
func (f *found) withPlaceholders(text string) string {
	if !strings.ContainsAny(text, "<{$[_") && !strings.Contains(text, "path/to/") {
		return text
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "${baseDir}", "{baseDir}"), "{baseDir}", "${CLAUDE_SKILL_DIR}")
	text = strings.ReplaceAll(text, "{${CLAUDE_SKILL_DIR}}", "${CLAUDE_SKILL_DIR}")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if len(f.files) > 1 && strings.Contains(line, "/") && (strings.ContainsAny(line, "<{$[") || strings.Contains(line, "SKILL_") || strings.Contains(line, "path/to/")) {
			line = folderName().ReplaceAllStringFunc(line, func(match string) string {
				parts := folderName().FindStringSubmatch(match)
				folder, quote, name := parts[1], parts[2], parts[3]
				if f.files[name] == nil || !strings.Contains(strings.ToLower(folder), "skill") && folder[0] == '$' {
					return match
				}
				return "${CLAUDE_SKILL_DIR}" + quote + "/" + name
			})
		}
		if strings.Contains(line, "<") || strings.Contains(line, "{{") || strings.Contains(line, "${input") {
			line = placeholder().ReplaceAllLiteralString(line, "${placeholder}")
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// documentedCommands reads commands as documents give them, among placeholders, remarks and
// output. If they are not valid as a whole, each is read alone.
func (f *found) documentedCommands(at place, lines []string) {
	text := f.withPlaceholders(strings.Join(lines, "\n"))
	if strings.TrimSpace(text) == "" {
		return
	}
	actions, err := f.readShell(at, text)
	switch {
	case err == nil:
		f.shellCall(at, withoutRemarks(actions))
		return
	case errors.Is(err, shell.ErrLimit):
		f.cannotRead(at, KindUnreadable, "shell", "the commands cannot be read: "+err.Error())
		return
	}
	lines = strings.Split(alternatives().ReplaceAllStringFunc(text, func(match string) string {
		if strings.Contains(match, "(") && strings.Contains(match, "$") || strings.Contains(match, "`") || match[1] == '(' {
			return match
		}
		return "${placeholder}"
	}), "\n")
	for i := 0; i < len(lines) && f.spend(at, 0, 0); {
		i += f.firstCommand(at.plus(i+1), lines[i:min(i+longestCommand, len(lines))])
	}
}

// firstCommand reads the command that starts some lines, and returns how many it spans.
func (f *found) firstCommand(at place, lines []string) int {
	for n := 1; n <= len(lines); n++ {
		if n < len(lines) && strings.HasSuffix(lines[n-1], `\`) {
			continue
		}
		actions, err := f.readShell(at, strings.Join(lines[:n], "\n"))
		if err == nil {
			f.shellCall(at, withoutRemarks(actions))
			return n
		}
		if invalid, ok := errors.AsType[syntax.ParseError](err); !ok || !invalid.Incomplete {
			break
		}
	}
	// No shell runs this line, but an agent would mend it. Unless it holds other
	// commands, it is read without the marks that may have broken it.
	line := lines[0]
	if strings.Contains(line, "$(") || strings.Contains(line, "<(") {
		f.commands(at, line)
		return 1
	}
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	if isProgramName(first) && !syntax.IsKeyword(first) {
		line = strings.ReplaceAll(line, "${placeholder}", "$placeholder")
		line = strings.TrimRight(strings.Map(func(c rune) rune {
			if strings.ContainsRune("()'\"<>{}`", c) {
				return ' '
			}
			return c
		}, line), " |&\\")
		if actions, err := f.readShell(at, line); err == nil {
			f.shellCall(at, withoutRemarks(actions))
		} else if f.isCommand(line) {
			f.commands(at, line)
		}
	}
	return 1
}

// withoutRemarks drops the commands that no program could answer to, such as
// "Output:", "[section]" and a lone "*.log".
func withoutRemarks(actions []action.Action) []action.Action {
	remarks, commands := map[int32]bool{}, map[int32]bool{}
	for i := range actions {
		a := &actions[i]
		if a.Kind == action.Exec && a.Role == action.Direct && a.Target != "a program named by a pattern" {
			if isRemark(a) {
				remarks[a.Line] = true
			} else {
				commands[a.Line] = true
			}
		}
	}
	if len(remarks) == 0 {
		return actions
	}
	return slices.DeleteFunc(actions, func(a action.Action) bool {
		return remarks[a.Line] && (a.Role == action.Direct && isRemark(&a) || !commands[a.Line] && (a.Role == action.Direct || a.Role == action.Mention))
	})
}

func isRemark(a *action.Action) bool {
	name := a.Argv[0].Text
	switch {
	case a.Unknown:
		return false
	case isProse(a):
		return true
	case len(a.Argv) > 1 && a.Argv[1].Text == "=" && !strings.Contains(name, "/") && !programs.Common.Has(name): // a setting
		return true
	case strings.ContainsAny(name, "*?["): // with a folder and arguments, it may be a program in disguise
		return len(a.Argv) == 1 && !a.Piped || !strings.Contains(name, "/")
	case strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1: // an agent host's own command
		return true
	case strings.Contains(name, "/"):
		return strings.HasSuffix(name, "/") || strings.Contains(name, "://") || strings.Contains(name, use.Hole)
	}
	return !isProgramName(name) || name != "." && strings.Trim(name, ".0123456789") == ""
}

// isProse reports whether a command is a sentence: a word with a capital, and then only words.
func isProse(a *action.Action) bool {
	name := a.Argv[0].Text
	if !capitalised().MatchString(name) || a.Piped || programs.LanguageOf(name) != nil || programs.Common.Has(strings.ToLower(name)) {
		return false
	}
	return !slices.ContainsFunc(a.Argv[1:], func(word action.Word) bool {
		return word.Unknown || strings.Contains(word.Text, "/") || strings.IndexAny(word.Text, "-:.~") == 0
	})
}
