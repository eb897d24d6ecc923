package flow

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// start reports the programs that a call starts.
func (p *program) start(c call) {
	shells := p.option(c, "shell")
	for _, command := range p.commands(c) {
		line := c.line(command)
		direct, shell := true, false
		for _, v := range shells {
			if v.fits(command) && v.text != "false" && v.text != "0" {
				direct, shell = false, true
			}
		}
		switch {
		case command.items == nil && (shell || strings.Contains(command.text, " ") && !strings.HasPrefix(command.text, "/")):
			// Windows takes a whole command line even with no shell.
			p.report(use.Shell, line, command.text)
		case command.items == nil:
			p.record(use.Use{Kind: use.Program, Line: line, Argv: words([]value{{text: command.text, many: command.text == hole}})})
		case len(command.items) == 0:
		case direct:
			p.record(use.Use{Kind: use.Program, Line: line, Argv: words(command.items)})
		default:
			p.report(use.Shell, line, glue(command, value{text: " "}).text)
		}
	}
}

// commands returns the lists of words, or the lines, that a call may run.
func (p *program) commands(c call) []value {
	programs := p.subject(c)
	var args []value
	switch c.rule.Do {
	case Command:
		var out []value
		for _, v := range programs {
			if v.is(Dict) {
				out = p.union(out, orUnknown(p.field(v, "cmd")))
			} else {
				out = append(out, v)
			}
		}
		if executable, _ := p.keyword(c, "executable"); len(executable) > 0 {
			out = p.union(out, p.each(executable, func(v value) value { return listOf(v, value{text: hole, many: true}) }))
		}
		return out
	case Words:
		return p.remaining(c, c.rule.At)
	case ExecList:
		args = p.remaining(c, c.rule.At+2)
	case ExecVector:
		args = p.each(p.next(c, "args argv"), func(v value) value {
			if len(v.items) > 0 && !v.items[0].many {
				v.items = v.items[1:]
			}
			return v
		})
	default:
		for _, v := range p.next(c, "") {
			if v.is(Dict) {
				args = p.union(args, p.field(v, "args"))
			} else if !v.is(Func) {
				args = append(args, v)
			}
		}
		if len(args) == 0 {
			args = []value{listOf()}
		}
	}
	return p.combine(programs, args, func(program, args value) value {
		first := []value{program}
		if c.rule.Do == Fork {
			first = []value{{text: c.rule.Gives}, program}
		}
		return listOf(slices.Concat(first, args.spread())...)
	})
}

func words(items []value) []action.Word {
	var argv []action.Word
	for _, item := range items {
		text, _, unknown := strings.Cut(item.text, hole)
		word := action.Word{Text: text, Unknown: unknown, Single: unknown && !item.many}
		if !item.many || len(argv) == 0 || argv[len(argv)-1] != word {
			argv = append(argv, word)
		}
	}
	return argv
}
