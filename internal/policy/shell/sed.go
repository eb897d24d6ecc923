package shell

import (
	"regexp"
	"strings"
	"sync"
)

// sedClass matches the bracket expression at the start of a text.
var sedClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\^?\]?(\[:\w+:\]|\[\..\.\]|\[=.=\]|[^]])*\]`) })

// sedScripts reads the scripts that sed is given in the line.
func (r *reader) sedScripts(a *arguments) {
	scripts := a.values("pattern")
	if len(scripts) > 0 || a.has("pattern-file") {
		r.sed(strings.Join(scripts, "\n"))
		return
	}
	for _, operand := range a.operands {
		if operand != "" { // BSD's sed -i ''
			r.sed(operand)
			return
		}
	}
}

// sed records the files that a script names, and whether it runs commands.
// What is known only at run time is taken for text.
func (r *reader) sed(script string) {
	for script != "" && r.spend(1) {
		letter := script[0]
		line := func() (text string) {
			text, script, _ = strings.Cut(script, "\n")
			return strings.TrimLeft(text, " \t")
		}
		if letter == 0 {
			_, _, script, _ = cutHole(script)
			continue
		}
		script = script[1:]
		switch letter {
		case '/':
			script = pastDelimiter(script, '/', true)
		case '\\', 's', 'y':
			if script == "" || script[0] == 0 {
				return
			}
			delimiter := script[0]
			script = pastDelimiter(script[1:], delimiter, letter != 'y')
			if letter != '\\' {
				// The flags e and w are left, and read as the commands of those names.
				script = strings.TrimLeft(pastDelimiter(script, delimiter, false), "gpiImM0123456789 \t")
			}
		case 'a', 'i', 'c':
			for text := line(); (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1; {
				text = line()
			}
		case '#':
			line()
		case ':', 'b', 't', 'T', 'v':
			script = strings.TrimLeftFunc(strings.TrimLeft(script, " \t"), func(c rune) bool { return !strings.ContainsRune("; \t\n", c) })
		case 'r', 'R':
			r.path(line(), reading)
		case 'w', 'W':
			r.path(line(), writing)
		case 'e':
			r.opaque("what the e in sed's script runs")
			return
		}
	}
}

// pastDelimiter returns what follows the next delimiter that is not escaped or, in a regular expression, in brackets.
func pastDelimiter(text string, delimiter byte, regular bool) string {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			return text[i+1:]
		case text[i] == '\\':
			i++
		case text[i] == '[' && regular:
			class := sedClass().FindString(text[i:])
			if class == "" {
				return "" // sed refuses the script
			}
			i += len(class) - 1
		}
	}
	return ""
}
