package manifest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clawguard/clawguard/internal/limits"
)

const (
	allow = "## Allowed Tools\n- a.x\n\n"               // 3 lines
	block = allow + "## Blocked Tools\n"                // 4 lines
	limit = allow + "## Constraints\n"                  // 4 lines
	caps  = "[CAPABILITIES]\nallowed_tools:\n  - a.x\n" // 3 lines
	front = "---\nname: sample\nallowed-tools: a.x\n"   // 3 lines, not closed
	calls = "max_external_calls_per_session"
)

// summary writes grants as +entry and blocks as -entry.
func summary(s *Skill) string {
	if !s.Declared {
		return "undeclared"
	}
	var parts []string
	d := s.Declaration
	for _, e := range d.AllowedTools {
		parts = append(parts, "+"+e)
	}
	for _, e := range d.BlockedTools {
		parts = append(parts, "-"+e)
	}
	for _, k := range listKeys()[2:] {
		if list := *k.field(&d); list != nil {
			parts = append(parts, fmt.Sprintf("%s%q", strings.TrimPrefix(k.name, "allowed-"), list))
		}
	}
	if n := d.Constraints.MaxExternalCallsPerSession; n != nil {
		parts = append(parts, fmt.Sprint("max=", *n))
	}
	if d.Constraints.RequireUserConfirmation {
		parts = append(parts, "confirm")
	}
	return strings.Join(parts, " ")
}

// readable maps what a file declares to ways of writing it.
var readable = map[string][]string{
	"undeclared": {
		"", "# Title\n\nProse.\n", "---\nname: a\n---\n## Constraints\n- user_id: required\n",
		"```\n" + allow + "```\n", "<!--\n" + caps + "-->\n", "    ## Allowed Tools\n    - a.x\n",
		"### allowed-tools\n- A list of tools\n", "---\nname: never closed\n\nProse.\n", "> ## Allowed Tools\n> - a.x\n",
	},
	"+a.x": {
		allow, "### allowed tools:\n\n* `a.x` - the price\n", "Allowed Tools\n===\n1. a.x\n", "Intro\nAllowed Tools\n---\n+ a.x\n",
		"## **Allowed Tools** ##\n- a.x\n", "## ✅ 2. Allowed Tools\n- [x] a.x\n", "<details>\n" + allow, allow + allow,
		"<!--\n## Allowed Tools\n- b.y\n-->\n" + allow, allow + "<!-- - b.y -->\n", "## Allowed Tools <!-- c -->\n- a.x <!-- , b.y -->\n",
		allow + "```\n- b.y\n```\n", allow + "    ```\n    - b.y\n    ```\n", "```\n<!--\n```\n" + allow, "Write `<!--` first.\n\n" + allow,
		allow + "These tools only read. See `docs.md` for more.\n", allow + "## Usage\n- b.y\n", allow + "### Examples\n- b.y\n",
		"## Allowed Tools\nAnything not listed here is denied:\n- a.x\n  - only for prices\n", "## Allowed Tools\n- a.x - reads the\n  prices\n",
		block + "- None\n", block + "None.\n", block, limit + "- Be brief: two lines\n- `user_id` is never shown\n",
		front + "---\nProse.\n\n---\nallowed-tools: b.y\n---\n", "\n\n" + front + "--- \n", front + "description: Use for: lists\n---\n",
		"---\nargument-hint: [a] [b]\nallowed-tools:\n\t- a.x\n---\n", "---\nmetadata: {\"a\": {\"b\": 1}\nallowed-tools: a.x\n---\n",
		"---\nx: &t [a.x]\nallowed-tools: *t\n---\n", "---\nallowedTools: a.x # why\n---\n", "---\n" + allow + "---\n",
		"---\ndescription: \"a\nallowed-tools: b.y\n\"\nallowed-tools: a.x\n---\n", front + "---\n## Constraints\n- page_size: 10\n",
		"---\n# Allowed tools\nallowed-tools: a.x\n---\n",
	},
	"+a.x -b.y": {
		block + "- b.y\n", block + "- **b.y**\n", block + "- **`b.y`** — why\n", block + "- b.y: why\n", block + "- **b.y:** why\n",
		block + "- b.y – why\n", block + "- b.y—why\n", block + "- b.y # why\n", block + "- `b.y` (why)\n", block + "- \"b.y\",\n",
		block + "-\u00a0b.y\u00a0\n", block + "-\tb.y\n", block + "\t- b.y\n", block + "-b.y\n", block + "• b.y\n", block + "– b.y\n",
		block + "These:\n2) b.y.\n", block + "- <!-- c --> b.y\n", block + "- b.y\n---\n", block + "**Money**\n- b.y\n",
		allow + "##\u00a0Blocked\u200b Tools\n- b.y\n", front + "---\n## Blocked Tools\n- b.y\n",
		front + "disallowed-tools: b.y\n---\n", front + "disallowedTools: [b.y]\n---\n", front + "blocked_tools:\n- b.y - why\n---\n",
		front + "description: a: b\ndisallowed-tools: >\n  b.y\n---\n",
	},
	"+a.x -b.y -c.z": {
		block + "- b.y, c.z\n", block + "- `b.y`, and `c.z` - why\n", block + "- b.y\n  - c.z\n", block + "- b.y\n\n---\n\n* c.z\n",
		block + "- b.y\n<!-- c -->\n- c.z\n", block + "- b.y\n# Blocked Tools\n- c.z\n", front + "disallowed-tools: b.y,c.z\n---\n",
	},
	"+a.x max=20": {
		caps, caps + "\nThat is all: enjoy.\n\n- Be brief\n", caps + "---\nNote: prose\n", "Intro\n[CAPABILITIES]\nallowed_tools: [a.x]\n---\n",
		"## [CAPABILITIES]\n\nallowed_tools: a.x\n", caps + "<!--\n  - b.y\n-->\n", caps + "\n```\n- b.y\n```\n", caps + "\n# Usage\nRun it.\n", caps + "\nUsage\n-----\n- b.y\n",
	},
	"+a.x -b.y max=20": {
		caps + "\n## Blocked Tools\n- b.y\n", caps + "# Blocked Tools\n- b.y\n", caps + "\nBlocked Tools\n---\n- b.y\n",
		caps + "# Blocked tools\nblocked_tools:\n  # money\n  - b.y # why\n", caps + "\nSome prose.\n\nblocked_tools: [b.y]\n",
		caps + "blocked_tools:\n- b.y\n\n## Examples\n- c.z\n", caps + "\n[CAPABILITIES]\nblocked_tools: [b.y]\n",
	},
	"+a.x max=3": {
		limit + "- " + calls + ": 3\n", limit + "- `" + calls + ": 3` - why\n", limit + "- **" + calls + "**: \"3\"\n", limit + calls + " = 3\n",
		limit + "- Max external calls per session: 3 (why)\n", limit + "| Key | Value |\n|-|-|\n| " + calls + " | 3 |\n",
		caps + calls + ": \"3\"\n", caps + "constraints:\n  " + calls + ": 3\n", caps + "## Constraints\n- " + calls + ": 3\n",
		front + calls + ": 3\n---\n", front + "---\n## Constraints\n- " + calls + ": 3\n- " + calls + ": 3\n", caps + calls + ": 3\n---\nProse.\n",
	},
	"+a.x max=0":          {limit + "- " + calls + ": 0\n- require_user_confirmation: false\n"},
	"+a.x confirm":        {limit + "- require_user_confirmation: True\n", limit + "- require\\_user\\_confirmation: yes\n"},
	"+a.x max=20 confirm": {caps + "require_user_confirmation: true\n"},
	"+Bash(ls *) +mcp__a__*": {
		"## Allowed Tools\n- Bash(ls *)\n- mcp__a__*\n", "## Allowed Tools\n- Bash(ls \\*)\n- mcp\\_\\_a\\_\\_\\*\n",
		"---\nallowed-tools: Bash(ls *) mcp__a__*\n---\n", "---\nallowed-tools: mcp__a__*, \"Bash(ls *)\"\n---\n",
	},
	"+* +Agent(p:a, p:b) +Azure MCP/list +Bash(a - b # c)": {
		"## Allowed Tools\n- *\n- Agent(p:a, p:b)\n- Azure MCP/list - why\n- Bash(a - b # c) # d\n",
		"---\nallowed-tools: ['*', 'Agent(p:a, p:b)', Azure MCP/list, 'Bash(a - b # c)']\n---\n",
	},
	`+a.x exec-bins[] fs-read["./my data/**" "~/*.{a,b}"] net-hosts["a.test" "b.test"] env["TOKEN"]`: {
		front + "allowed-exec-bins: []\nallowed-fs-read:\n- ./my data/**\n- ~/*.{a,b}\nallowed-net-hosts: [b.test, a.test]\nallowed-env: [TOKEN]\n---\n",
		front + "allowed-exec-bins:\nallowed-fs-read: ~/*.{a,b} './my data/**'\nallowed-net-hosts: a.test, b.test\nallowed-env: TOKEN\n---\n",
	},
}

// unreadable maps the line of an error to files that have it there.
var unreadable = map[int][]string{
	1: {"[CAPABILITIES]\n```yaml\nallowed_tools: [a.x]\n```\n", "[CAPABILITIES]\n", "a\x00b", strings.Repeat("> - ", 50) + "a"},
	2: {
		"---\nallowed-tools: *\n---\n", "---\nallowed-tools: true\n---\n", "---\nallowed-tools: {a: b}\n---\n", "---\nallowed-tools: Bash(ls\n---\n",
		"---\nallowed-tool: a.x\n---\n", "---\nallowed-tools: [a.x b.y]\n---\n", "---\nallowed-tools: !Bash\n---\n", "---\nallowed-fs-read: ~\n---\n",
		"[CAPABILITIES]\nallowed_tools: [\"a<b>&c\", \"t\\tb\"]\n", "---\nx: &a [*a]\n---\n", "---\nx: " + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "\n---\n",
		"---\nx: " + strings.Repeat("a", limits.MaxYAMLSize) + "\n---\n", "---\nallowed-tools: " + strings.Repeat("a ", limits.MaxEntries+1) + "\n---\n",
	},
	3: {
		front + "\nNever closed.\n", "Title\n---\nallowed-tools: a.x\n---\n", "---\ndescription: a\n  allowed-tools: a.x\n---\n",
		"---\ndescription: \"a\nallowed-tools: b.y\nx: b\"\ny: a: b\n---\n", "## Allowed Tools\n- Bash\n  - git\n", "Text <!--\n\n" + allow + "-->\n",
	},
	4: {
		allow + "**Blocked Tools**\n- b.y\n", allow + "Never use these:\n- b.y\n", allow + "##Blocked Tools\n- b.y\n", allow + "- Blocked tools:\n  - b.y\n",
		allow + "> ## Blocked Tools\n> - b.y\n", allow + "<h2>Blocked Tools</h2>\n\n- b.y\n", allow + "Blocked tools: b.y\n", allow + "## Blocked Tools: b.y\n",
		allow + "- " + calls + ": 3\n", allow + "- Bash (git only)\n", allow + "- Bash()\n", allow + "- " + strings.Repeat("a", limits.MaxEntrySize+1),
		front + "allowed-tools: b.y\n---\n", front + "disalowed-tools: b.y\n---\n", front + "disallowed-tools:b.y\n---\n", front + "deny-tools: b.y\n---\n",
		front + "metadata: {disallowed-tools: b.y}\n---\n", front + "permissions: {tools: {deny: [b.y]}}\n---\n", front + "x: |\n  disallowed-tools: b.y\n---\n",
		caps + "blocked_tool: [b.y]\n", caps + "max_external_call_per_session: 3\n", caps + "timeout: 3\n", caps + calls + ":\n", caps + calls + ": [3]\n",
		caps + "require_user_confirmation: maybe\n", caps + "allowed_tools: [b.y]\n",
	},
	5: {
		block + "- b.y (dangerous)\n", block + "- [ ] b.y\n", block + "- b.y and c.z\n", block + "- Anything with money\n", block + "- Wallet: b.y\n",
		block + "| Tool |\n|-|\n| b.y |\n", block + "b.y\n", block + "transfer\n", block + "b.y c.z\n", block + "> - b.y\n", block + "```\nb.y\n```\n",
		block + "Never call `b.y`.\n", block + "- ~~b.y~~\n", block + "- _b.y_\n", block + "- [b.y](x)\n", block + "- b\u200b.y\n", block + "- b.\u0443\n",
		block + "- Bash(\u202erm)\n", block + "- Bash(caf\xe9)\n", block + "- b.y <!-- open\n", block + "- # b.y\n", block + "<!-- c --> b.y\n",
		allow + "## Blocked Tools (never)\n- b.y\n", allow + "## Blokced Tools\n- b.y\n", allow + "## Forbidden tools\n- b.y\n",
		limit + "- max_external_call_per_session: 3\n", limit + "- timeout_ms: 3\n", limit + "- " + calls + " 3\n", limit + "- Max calls: 3\n",
		limit + "- " + calls + ": -1\n", limit + "- " + calls + ": 99999999999999999999\n", limit + "- " + calls + ": 010\n", limit + "- " + calls + ": 1 000\n",
		limit + "- " + calls + ": 2.5\n", limit + "- " + calls + ": ten\n", allow + "## Limits\n- " + calls + ": 3\n", front + "---\ndisallowed-tools: b.y\n",
		caps + "blocked_tools:\n- b.y: why\n",
	},
	6: {
		front + "---\n```\n## Blocked Tools\n- b.y\n", allow + "## Notes\n<!--\n## Blocked Tools\n- b.y\n",
		"---\nname: a\n\nAn example\n```\nallowed-tools: b.y\nx: y\n```\n---\n", "---\nallowed-tools: a.x\n---\n**Blocked Tools**\nSee below\n- b.y\n",
		block + "### Money\n- b.y\n", block + "- b.y\nc.z\n", block + "- b.y\n  c.z\n", block + "- b.y\n  - also c.z\n", block + "-\n  b.y\n",
		limit + "- " + calls + ": 3\n- " + calls + ": 4\n", caps + "blocked_tools:\n- b.y\n## money\n- c.z\n", caps + "\n## More\nblocked_tools: [b.y]\n",
		front + "---\n## Constraints\n- max_external_call_per_session: 3\n",
	},
}

func TestReadable(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for want, files := range readable {
		for _, text := range files {
			wide, err := utf16.String(text)
			require.NoError(t, err)
			for _, saved := range []string{
				text, wide, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
				strings.TrimRight(text, "\n"), strings.ReplaceAll(text, "\n", "  \n"),
			} {
				s, err := parse("SKILL.md", []byte(saved))
				if !assert.NoError(t, err, "%q", saved) || !assert.Equal(t, want, summary(s), "%q", saved) {
					break
				}
			}
		}
	}
}

func TestUnreadable(t *testing.T) {
	for line, files := range unreadable {
		for _, text := range files {
			_, err := parse("dir/SKILL.md", []byte(text))
			assert.ErrorContains(t, err, fmt.Sprintf("dir/SKILL.md:%d: ", line), "%.200q", text)
		}
	}
}

func TestGrantsThatAreNotReadWarn(t *testing.T) {
	for text, line := range map[string]int{
		allow + "### More\n- b.y\n":                      5,
		"```\n\n" + allow:                                3,
		"**Allowed Tools**\n- a.x\n":                     1,
		"---\nmetadata:\n  allowed-tools: a.x\n---\n":    3,
		"## Constraints\n- " + calls + ": 3\n":           2,
		block + "- b.y\n\nAnd do not call c.z either.\n": 7,
	} {
		s, err := parse("SKILL.md", []byte(text))
		require.NoError(t, err, text)
		require.Len(t, s.Warnings, 1, text)
		assert.Equal(t, line, s.Warnings[0].Line, text)
	}
}

func TestAliasBombIsRefused(t *testing.T) {
	text := front + "a0: &a0 [x]\n"
	for i := range 12 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	_, err := parse("SKILL.md", []byte(text+"---\n"))
	assert.ErrorContains(t, err, "aliases expand")
}

func TestDeepListsAreRefused(t *testing.T) {
	stairs := ""
	for i := range 2 * limits.MaxNesting {
		stairs += strings.Repeat("  ", i) + "- a\n"
	}
	for _, text := range []string{stairs, strings.Repeat("- ", 30) + "a" + strings.Repeat("\n", limits.MaxNestedLines/20)} {
		_, err := parse("SKILL.md", []byte(text))
		assert.ErrorContains(t, err, "nest too deep")
	}
}

func TestParseEntry(t *testing.T) {
	for _, want := range []Entry{
		{"Read", "", false}, {"*", "", false}, {"mcp__server__*", "", false}, {"system-io", "", false}, {"Azure MCP/name", "", false},
		{"Bash", "git :*", true}, {"Bash", "aws:s3:*", true}, {"Bash", `"${CLAUDE_PLUGIN_ROOT}/a b":*`, true}, {"Bash", "NAME=0 git *", true},
		{"Bash", `echo ")" $(date) '*'`, true}, {"Bash", "echo it's", true}, {"Read", "//abs/é/**", true}, {"Read", "{baseDir}/**", true},
		{"WebFetch", "domain:*.example.com", true}, {"Agent", "p:a, p:b", true},
	} {
		text := want.Tool
		if want.Scoped {
			text += "(" + want.Scope + ")"
		}
		got, err := ParseEntry(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", " a", "a b", "(x)", "a(", "a)", "a()", "a (x)", "a(x)y", "a(x)(y)", "a,b", "a.", "a(\n)", "a(x\u00a0y)", "a(\u3164)", "a(\U000e0041)"} {
		_, err := ParseEntry(text)
		assert.Error(t, err, "%q", text)
	}
}

// However a bullet under Blocked Tools is dressed, its tool is blocked or the
// file is refused, and nothing more is granted.
func TestBlocksAreNeverLost(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[rng.IntN(len(options))] }
	accepted := 0
	for range 5000 {
		mark := pick("", "", "`", "**", "\"", "_", "~~")
		text := pick(allow, caps, front+"---\n") + pick("", "\n", "\nProse.\n\n") +
			pick("## ", "## ", "# ", "###### ", "", "##", "> ## ") + pick("Blocked Tools", "**blocked tools:**", "🚫 BLOCKED TOOLS", "Disallowed Tools") +
			pick("\n", "\n\n", " ##\n", "\n\n- c.z\n") + pick("", "", " ", "    ", "\t", "> ") + pick("- ", "* ", "7. ", "-", "•", "- [x] ", "") +
			mark + "b.y" + mark + pick("", " - why", ": why", " (why)", ",", " <!-- c -->") + pick("", "\n", "\n---\n", "\n\nProse.\n")
		s, err := parse("SKILL.md", []byte(text))
		if err == nil {
			accepted++
			require.Contains(t, s.Declaration.BlockedTools, "b.y", "%q", text)
			require.Equal(t, []string{"a.x"}, s.Declaration.AllowedTools, "%q", text)
		}
	}
	assert.Greater(t, accepted, 500)
}

func FuzzParse(f *testing.F) {
	for _, files := range readable {
		for _, text := range files {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parse("SKILL.md", data)
		if err != nil {
			require.IsType(t, &Problem{}, err)
			return
		}
		require.NoError(t, s.Declaration.validate())
		require.True(t, slices.IsSorted(s.Declaration.AllowedTools))
	})
}

func BenchmarkParse(b *testing.B) {
	prose := strings.Repeat("## Step\n\nRun the script and read what it prints.\n\n- One: first\n- Two\n\n```sh\nls\n```\n\n", 50)
	data := []byte(front + "---\n" + block + "- b.y\n" + prose)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		_, err := parse("SKILL.md", data)
		require.NoError(b, err)
	}
}
