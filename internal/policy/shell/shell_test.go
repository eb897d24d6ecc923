package shell_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// workspace returns a folder with a few files, and a home beside it.
func workspace(t testing.TB) shell.Context {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"w/a.txt", "w/b.txt", "w/.env", "w/site/deep/c.md", "me/.ssh/key"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), nil, 0o644))
	}
	require.NoError(t, os.Symlink("site/deep", filepath.Join(root, "w/link")))
	return shell.Context{Dir: filepath.Join(root, "w"), Home: filepath.Join(root, "me")}
}

// spell writes actions briefly. A program is its arguments, with ? for what is
// unknown, and in brackets if it is a builtin. Others are r:, w: or n: for an
// operand, m: for a mention and >: for a redirect; /** marks Recursive, !
// Itself and ... Partial. A folder other than the first follows an @.
func spell(actions []action.Action, ctx shell.Context, builtins bool) string {
	var out []string
	for _, a := range actions {
		var text string
		switch {
		case a.Role == action.Builtin && !builtins:
			continue
		case a.Role == action.Loader:
			text = "load:" + a.Target
		case a.Role == action.Variable:
			text = "var:" + a.Target
		case a.Kind == action.Exec:
			text = spellProgram(a)
		default:
			text = spellTarget(a)
		}
		if a.Dir != ctx.Dir && a.Kind != action.Net {
			text += " @" + strings.TrimPrefix(a.Dir, ctx.Dir+"/")
		}
		out = append(out, text)
	}
	return strings.NewReplacer(ctx.Home, "~", ctx.Dir, "$W").Replace(strings.Join(out, "; "))
}

func spellProgram(a action.Action) string {
	if a.Unknown {
		return "?"
	}
	var words []string
	for _, word := range a.Argv {
		if word.Unknown {
			word.Text += "?"
		} else if word.Text == "" || strings.Contains(word.Text, " ") {
			word.Text = "'" + word.Text + "'"
		}
		words = append(words, word.Text)
	}
	if a.Role == action.Builtin {
		return "[" + strings.Join(words, " ") + "]"
	}
	return strings.Join(words, " ")
}

func spellTarget(a action.Action) string {
	text := a.Kind.String()
	text = map[string]string{"fs.read": "r:", "fs.write": "w:", "net.http": "n:"}[text]
	switch a.Role {
	case action.Mention:
		text = strings.Replace("m"+text, "mr", "m", 1)
	case action.Redirect:
		text = ">:"
	}
	if a.Unknown {
		return text + "?"
	}
	text += a.Target
	if a.Recursive {
		text += "/**"
	}
	if a.Itself {
		text += "!"
	}
	if a.Partial {
		text += "..."
	}
	return text
}

// check reads each command, and compares its actions but for builtins.
func check(t *testing.T, cases [][2]string) {
	t.Helper()
	ctx := workspace(t)
	for _, c := range cases {
		actions, err := shell.Read(c[0], ctx)
		if assert.NoError(t, err, c[0]) {
			assert.Equal(t, c[1], spell(actions, ctx, false), c[0])
		}
	}
}

func TestBuiltins(t *testing.T) {
	ctx := workspace(t)
	for command, want := range map[string]string{
		"# a comment":         "[:]",
		"x=1":                 "[:]",
		"> out":               "[:]; >:out",
		"echo .env; pwd":      "[echo .env]; [pwd]",
		"/bin/echo .env":      "/bin/echo .env",
		"[ -f .env ]":         "[[ -f .env ]]",
		"command -v rm":       "[command -v rm]",
		"xargs echo":          "xargs echo; [echo ?]",
		"exec 2>&1":           "[exec]",
		"export A=1 B":        "[export A=1 B]",
		"cd site && echo a b": "[cd site]; [echo a b] @site",
	} {
		actions, err := shell.Read(command, ctx)
		require.NoError(t, err, command)
		assert.Equal(t, want, spell(actions, ctx, true), command)
	}
}

func TestReadArgv(t *testing.T) {
	ctx := workspace(t)
	for want, argv := range map[string][]string{
		"cat *.txt $HOME; r:*.txt; r:$HOME": {"cat", "*.txt", "$HOME"},
		"sh -c 'a; b'; a; b":                {"sh", "-c", "a; b"},
		"env PATH=. a; load:PATH; a":        {"env", "PATH=.", "a"},
	} {
		actions, err := shell.ReadArgv(argv, ctx)
		require.NoError(t, err)
		assert.Equal(t, want, spell(actions, ctx, false))
	}
	for _, argv := range [][]string{nil, {""}, {"a", "b\x00"}, {"sh", "-c", "("}} {
		_, err := shell.ReadArgv(argv, ctx)
		assert.Error(t, err, argv)
	}
}

func TestEnv(t *testing.T) {
	ctx := workspace(t)
	ctx.Env = map[string]string{"LD_PRELOAD": "x.so", "F": "~/k", "PAGER": "cat", "ZG_PRIVATE_KEY": "1"}
	actions, err := shell.Read(`sh -c 'cat $F'`, ctx)
	require.NoError(t, err)
	assert.Equal(t, "load:LD_PRELOAD; var:ZG_PRIVATE_KEY; sh -c 'cat $F'; cat ~/k; r:~/k", spell(actions, ctx, false))
}

func TestSimple(t *testing.T) {
	for command, want := range map[string][]string{
		`git log --grep 'a; b' "c d" e\ f`: {"git", "log", "--grep", "a; b", "c d", "e f"},
		`echo \* {} HEAD~1 '' # note`:      {"echo", "*", "{}", "HEAD~1", ""},
	} {
		argv, ok := shell.Simple(command)
		assert.True(t, ok, command)
		assert.Equal(t, want, argv)
	}
	for _, command := range []string{"", "a; b", "a | b", "a > f", "A=1 a", "a $x", `a "$x"`, "a *", "a ~", "a {b,c}", "a {1..1}", "cd x", "a &", "! a", "a '"} {
		_, ok := shell.Simple(command)
		assert.False(t, ok, command)
	}
}

func TestTakesValue(t *testing.T) {
	for _, c := range []struct {
		program, option string
		takes, known    bool
	}{
		{"git", "-C", true, true},
		{"/usr/bin/git", "--git-dir", true, true},
		{"git", "--git-dir=x", false, true},
		{"git", "--no-pager", false, true},
		{"git", "--other", false, false},
		{"kubectl", "-n", true, true},
		{"kubectl", "-nprod", false, true},
		{"npm", "-g", false, true},
		{"other", "-x", false, false},
	} {
		takes, known := shell.TakesValue(c.program, c.option)
		assert.Equal(t, [2]bool{c.takes, c.known}, [2]bool{takes, known}, c)
	}
}

func TestErrors(t *testing.T) {
	for command, want := range map[string]string{
		" \n":                             "empty",
		"a\x00":                           "NUL",
		"echo 'a":                         "not valid bash: 1:6",
		"x=(a)#; b":                       "starts no comment",
		"a \"$\\\n(b)\"":                  "join the two lines",
		"a <<E\n${x:-\nE\nb\n}\nE":        "no clear end",
		"a `a '`; b; `'`":                 "no clear end",
		"a ${x:-<(b)}":                    "may run the <(",
		"[[ a =~ (<(b)) ]]":               "may run the <(",
		"sh -c 'if'":                      "not valid bash",
		"echo $(cat <<E\nE)\nb\nE\n)":     "no clear end",
		"cat <<EOF\nE\\\nOF\nb\nEOF\n":    "no clear end",
		"echo $(cat <<'E'\nE b)\nb\nE\n)": "no clear end",
	} {
		_, err := shell.Read(command, workspace(t))
		assert.ErrorContains(t, err, want, command)
	}
}

func TestLimits(t *testing.T) {
	ctx, many := workspace(t), strings.Repeat
	for name, command := range map[string]string{
		"size":          many("a", shell.MaxBytes+1),
		"subshells":     many("( ", 400_000),
		"substitutions": many("a $(", 70) + many(")", 70),
		"parameters":    "a " + many("${x:-", 100_000),
		"arithmetic":    "((" + many("(", 500_000),
		"negations":     "[[ " + many("! ", 400_000),
		"blocks":        many("{ ", 100) + "a" + many("; }", 100),
		"wrappers":      many("env ", 100) + "a",
		"evals":         many("eval ", 100) + "a",
		"braces":        "a " + many("{a,b}", 40),
		"nested braces": "a " + many("{a,", 100_000),
		"doubling":      "x=ab;" + many("x=$x$x;", 40),
		"loops":         many("for x in a b c d e f; do ", 12) + ":" + many("; done", 12),
		"actions":       many("a b;", 200_000),
	} {
		_, err := shell.Read(command, ctx)
		assert.ErrorIs(t, err, shell.ErrLimit, name)
	}
}

// long holds lines that grow by repeating a unit: start, unit, end.
var long = map[string][3]string{
	"list":      {"", "git add a.txt\n", ""},
	"and":       {"", "make a && ", "b"},
	"pipeline":  {"", "sort -u | ", "b"},
	"elif":      {"if a; then b; ", "elif a; then b; ", "fi"},
	"arguments": {"cat ", "a.txt ", ""},
	"options":   {"curl ", "-d a x.org ", ""},
	"tar":       {"tar cf a ", "b.txt ", ""},
	"word":      {"echo ", `"a"$x\:`, ""},
	"sum":       {"echo $((", "1 + i + ", "1))"},
	"assigns":   {"", "x=1; y=$x\n", ""},
	"heredoc":   {"cat <<E\n", "some $text here\n", "E"},
	"nested":    {strings.Repeat("a $(", 30), "b c; ", strings.Repeat(")", 30)},
}

func grown(line [3]string, units int) string {
	return line[0] + strings.Repeat(line[1], units) + line[2]
}

func TestLongLinesAllocateLinearly(t *testing.T) {
	ctx := workspace(t)
	for name, line := range long {
		allocations := func(units int) float64 {
			return testing.AllocsPerRun(1, func() {
				_, err := shell.Read(grown(line, units), ctx)
				require.NoError(t, err, name)
			})
		}
		assert.Less(t, allocations(4000), 10*allocations(500), name)
	}
}
