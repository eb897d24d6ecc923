package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const checkout = "../.."

// A step is one thing that the README or a guide has its reader do.
//
//   - In a console block, each line that starts with "$ " or "PERSON$ " is a command. Its comment may say
//     that it "asks" or "exits 1". The lines below it must appear in its output, in order; … is any text.
//   - Any other block is a file, named at the end of the paragraph before it: `NAME`:
//   - <!-- agent: TOOL JSON --> is a call by Claude Code, and a quotation below it is what the hook says.
//   - <!-- meanwhile: COMMAND --> is something that happens without the reader.
type step struct {
	person, command, comment string
	tool, input              string
	file, content            string
	shown                    []string
}

var (
	pagePart    = regexp.MustCompile("(?m)(?:`([^`\n]+)`:\n\n)?^ *```(\\w*)\n((?s:.*?))^ *```$|^<!-- (\\w+): (.*) -->\n((?:> .*\n)*)")
	commandLine = regexp.MustCompile(`^(\w*)\$ (.*?)(?: +# (.*))?$`)
)

func readPage(t *testing.T, page string) string {
	text, err := os.ReadFile(filepath.Join(checkout, page))
	require.NoError(t, err)
	return string(text)
}

// stepsOf fails on a block that is not a step, so that no part of a page goes untried.
func stepsOf(t *testing.T, page string) (steps []step) {
	for _, match := range pagePart.FindAllStringSubmatch(readPage(t, page), -1) {
		file, language, block, kind, text, quotation := match[1], match[2], match[3], match[4], match[5], match[6]
		switch {
		case kind == "agent":
			tool, input, _ := strings.Cut(text, " ")
			said := strings.Join(strings.Fields(strings.ReplaceAll("\n"+quotation, "\n> ", " ")), " ")
			steps = append(steps, step{tool: tool, input: input, shown: []string{said}})
		case kind == "meanwhile":
			steps = append(steps, step{command: "(" + text + ")"})
		case language == "console":
			steps = append(steps, commandsOf(t, block)...)
		case file != "":
			steps = append(steps, step{file: file, content: block})
		default:
			require.Fail(t, "this is neither a console block nor a named file", "%s:\n%s", page, match[0])
		}
	}
	require.NotEmpty(t, steps)
	return steps
}

func commandsOf(t *testing.T, block string) (steps []step) {
	for line := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
		if match := commandLine.FindStringSubmatch(line); match != nil {
			steps = append(steps, step{person: match[1], command: match[2], comment: match[3]})
			continue
		}
		require.NotEmpty(t, steps, "a console block must start with a command:\n%s", block)
		last := &steps[len(steps)-1]
		last.shown = append(last.shown, line)
	}
	return steps
}

// shownPattern matches output that holds the lines in order.
func shownPattern(lines []string) string {
	patterns := make([]string, len(lines))
	for i, line := range lines {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
	}
	return strings.Join(patterns, "(?s:.*)")
}
