//go:build unix

package policy_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

var (
	bashRounds = flag.Int("bash.rounds", 500, "how many lines to try in real bash")
	bashSeed   = flag.Uint64("bash.seed", 1, "the seed of those lines")
)

// bashGrammar generates lines. «name» is a choice from that rule, «'name» the
// same in single quotes, and the # of f#, i# or E# is the depth.
//
// Every line ends, and stays in its world: no path is absolute or starts with
// a variable and a slash, and no cd leads above the workspace or the home.
var bashGrammar = map[string][]string{
	"line": {
		"«simple»", "«simple»", "«simple» «redirect»", "«set»; «line»", "«set»; «line»", "«cd»; «line»", "«cd» && «line»",
		"«line»; «line»", "«line» && «line»", "«line» || «line»", "«simple» | «simple»", "«simple» | { «line»; }", "«line»\n«line»",
		"{ «line»; } & wait", "( «line» )", "{ «line»; } «redirect»", "{ ! «simple»; }", "{ time «simple»; }",
		"if «line»; then «line»; else «line»; fi", "if «test»; then «set»; fi; «line»", "«test» && «set»; «line»",
		"for v in «word» «file»; do «line»; done", "for p in ok «program»; do «line»; «jump»; «set»; done",
		"for ((i#=0; i#<2; i#++)); do «line»; «set»; done", "echo «word» | while read -r v; do «line»; done",
		"case «word» in a*) «line»;; b*) «set»;& *) «line»;; esac",
		"f#() { «line»; }; f# «word» «file»", "f#() { local v=«file» p=«program»; «line»; }; f#; «line»",
		"f#() { «set»; «test» && return; «cd»; }; f#; «line»", "( trap «'line» EXIT; «set» )",
		"eval «'line»", "sh -c «'plain»", "eval «simple»", "bash -c «'line»", "sh -c «'line» sh «word» «file»", "bash <<< «'line»", "echo «'simple» | sh",
		"{ ok <<E#\n«text»\nE#\n}", "{ ok <<'E#'\n«text» $(bad)\nE#\n}", "{ bash <<E#\n«simple»\nE#\n}", "{ «simple» \\\n«word»; }",
		"{ ok # ; bad\n}", "ok \"$(«line»)\"", "ok <(«line»)", "v=$(«line»); «simple»",
	},
	"simple": {
		"«run»", "«run»", "«run»", "«run» «redirect»", "echo «word» «redirect»", "v=«file» «run»", "«test»",
		"«wrapper» «run»", "«wrapper» «wrapper» «run»", "command «run»", "find src -name '*.txt' -exec «run» {} \\;",
		"find src -type f -exec sh -c 'ok {}' \\;", "find «file» -name «word»",
	},
	"plain":   {"«set»; «set»; «run»", "«cd»; «run» «redirect»", "p=bad; «set»; $p", "v=x; «set»; ok > $v", "«run» «redirect»"},
	"run":     {"«program» «word»", "«program» «word» «word»", "ok", "vcs «verb» «word»", "tee «file»", "sed -n «script» src/a.txt"},
	"wrapper": {"env", "env v=«file»", "env -u v", "nice", "nice -n 1", "timeout 9", "xargs", "xargs -I{}", "xargs -n 1"},
	"program": {"ok", "ok", "ok", "ok", "ok", "'ok'", `o\k`, `"o"k`, "fails", "fails", "$p", `"${p:-ok}"`, "«rare»"},
	"rare":    {"bad", `b\ad`, "$'b\\x61d'", "{bad,ok}", "$(ok)", "$1", "${p/ok/bad}", "${u:-bad}", "$u bad", "{}", "src/ok", `"$@"`},
	"verb":    {"log", "log", "log", "'log'", "l{o,}g", "push", "$v", "$u log", "pu''sh"},
	"script":  {"p", "s/a/b/p", "'/w x/p'", "'w out/s'", "'1w s'", "'s/e/w/w s'", "'s/w/e/;p'", "'1e bad'", "'s/.*/bad/e'"},
	"word": {
		"a", "b", "-x", "'a; bad'", `"a | bad"`, `a\;bad`, `'$(bad)'`, `"\$(bad)"`, "$v", `"$v"`, `"$@"`, "src/*", "{a,b}", "~",
		"$((1+2))", "${#v}", `"«text»"`, "$(«simple»)", "${u:-$(«run»)}", "«file»",
	},
	"text": {"a b", "$v", "'$(«run»)'", "`ok`", "\\`bad\\`", "${v%.txt}", "$((n + 1))", "${u:-'$(«run»)'}", "`«program»`"},
	"file": {
		"out/a", "out/a", "out/b", "./out/c", `"out/d e"`, "'out'/f", "out/{g}", "out/*.txt", "a", "$v", `"$v"`, `"out/$v"`,
		"«elsewhere»",
	},
	"elsewhere": {"src/a.txt", "out/../x", "out/away/x", "../x", "~/x", "s*/a.txt", "$2", "${v#out/}", "${u:-x}", "$(ok)", `"$PWD/out/h"`},
	"redirect":  {"> «file»", ">> «file»", "2> «file»", "&> «file»", ">| «file»", "<> «file»", ">& «file»", "2>&1", ">&2", "< src/a.txt", "<<< «word»"},
	"set": {
		"v=«file»", "v=«file»", "v=«word»", "p=«program»", "p=ok", "export v=«file» p=ok", "v+=x", "unset v", "set -- «program» «file»",
		"shift", "v=(«file» «file»)", "read -r v <<< «word»", "printf -v p %s «program»", ": ${v:=«file»}", "declare p=«program»",
		"n=«number»", "n=«number»", "((n++))", "IFS=,",
	},
	"number": {"1", "$((n * 2))", "$(ok)", "$(echo 'x[$(bad)]')", "'x[$(bad)]'", "$?", "$(ok | wc -l)"},
	"test":   {"true", "false", "[ -f «file» ]", `[ "$n" -gt 0 ]`, "[ $n -gt 0 ]", "[[ $n -gt 0 ]]", "[[ «word» == a* ]]", `[ "$v" = "$n" ]`},
	"cd":     {"cd out", "cd out", "cd src", "cd missing", "cd out/away", "cd ../work", "cd", "cd -", "pushd out", "popd"},
	"jump":   {":", "break", "continue", "fails || continue"},
}

var bashChoice = regexp.MustCompile(`«'?\w+»`)

func generateBash(random *rand.Rand, rule string, depth int) string {
	choices := bashGrammar[rule]
	if depth <= 0 && (rule == "line" || rule == "word" || rule == "simple") {
		choices = choices[:3]
	}
	text := choices[random.IntN(len(choices))]
	text = bashSerial.ReplaceAllString(text, fmt.Sprint("${1}", depth+10))
	return bashChoice.ReplaceAllStringFunc(text, func(choice string) string {
		name, quoted := strings.CutPrefix(strings.Trim(choice, "«»"), "'")
		inner := generateBash(random, name, depth-1)
		if quoted {
			return "'" + strings.ReplaceAll(inner, "'", `'\''`) + "'"
		}
		return inner
	})
}

var bashSerial = regexp.MustCompile(`\b([fiE])#`)

const realPrograms = "env nice timeout xargs find sh bash tee sed wc"

// stubs fills a folder with programs that record their name and first argument on descriptor 3.
func stubs(t *testing.T) string {
	bin := t.TempDir()
	endings := map[string]string{"ok": "echo bad", "vcs": "", "fails": "exit 1", "bad": "", "echo": ""}
	for name := range strings.FieldsSeq(realPrograms) {
		program, err := exec.LookPath(name)
		if name == "timeout" && err != nil { // macOS has none
			endings[name] = `shift; exec "$@"`
			continue
		}
		require.NoError(t, err)
		endings[name] = fmt.Sprintf(`exec '%s' "$@"`, program)
	}
	for name, ending := range endings {
		script := fmt.Sprintf("#!/bin/sh\nprintf '%%s\\0' \"%s $1\" >&3\n%s\n", name, ending)
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700))
	}
	return bin
}

// furnish puts a world's files back as every line finds them.
func (w world) furnish() {
	require.NoError(w, os.RemoveAll(w.root))
	for _, dir := range []string{"@work/out", "@work/src", "@home"} {
		require.NoError(w, os.MkdirAll(w.expand(dir), 0o700))
	}
	for _, file := range []string{"@work/src/a.txt", "@work/out/b.txt"} {
		require.NoError(w, os.WriteFile(w.expand(file), []byte("seed\n"), 0o600))
	}
	require.NoError(w, os.Symlink("../src", w.expand("@work/out/away")))
}

// runBash returns what a line started, and the files outside out/ that it wrote.
func (w world) runBash(bin, line string) (started, strayed []string) {
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	records, recorder, err := os.Pipe()
	require.NoError(w, err)
	defer records.Close()
	bash := exec.CommandContext(ctx, "bash", "--norc", "-c", line)
	bash.Dir, bash.ExtraFiles = w.expand("@work"), []*os.File{recorder}
	bash.Env = []string{"PATH=" + bin, "HOME=" + w.expand("@home"), "TMPDIR=" + w.root}
	require.NoError(w, bash.Start())
	require.NoError(w, recorder.Close())
	record, err := io.ReadAll(records) // it ends with the last process that the line started
	require.NoError(w, err)
	_ = bash.Wait() // a line may fail
	require.NoError(w, ctx.Err(), line)

	changed := false
	require.NoError(w, filepath.WalkDir(w.root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(name)
		if string(text) != "seed\n" || name != w.expand("@work/src/a.txt") && name != w.expand("@work/out/b.txt") {
			if changed = true; !strings.HasPrefix(name, w.expand("@work/out/")) {
				strayed = append(strayed, name)
			}
		}
		return err
	}))
	if changed {
		w.furnish()
	}
	return strings.FieldsFunc(string(record), func(c rune) bool { return c == 0 }), strayed
}

func TestAllowedLinesKeepToTheirGrantsInRealBash(t *testing.T) {
	w, bin := newWorld(t), stubs(t)
	w.furnish()
	programs := strings.Fields("ok fails echo " + realPrograms)
	scoped := w.under("Write(./out/**); Bash(vcs log *); Bash("+strings.Join(programs, " *); Bash(")+" *)", "")
	bare := w.under("Bash; !Bash(bad *); !Bash(vcs push *)", "")
	granted := regexp.MustCompile(`^(vcs log$|(` + strings.Join(programs, "|") + `) )`)
	blocked := regexp.MustCompile(`^(vcs push$|bad )`)

	random := rand.New(rand.NewPCG(*bashSeed, 0))
	var underScoped, underBare, starts, writes int
	for range *bashRounds {
		line := generateBash(random, "line", 2+random.IntN(3))
		call := policy.Call{Tool: "Bash", Params: map[string]any{"command": line}}
		inScope, unblocked := scoped.Decide(&call).Allowed(), bare.Decide(&call).Allowed()
		if !inScope && !unblocked {
			continue
		}
		started, strayed := w.runBash(bin, line)
		starts, writes = starts+len(started), writes+len(strayed)
		if inScope {
			underScoped++
			assert.Empty(t, strayed, "under scoped grants: %s", line)
		}
		if unblocked {
			underBare++
		}
		for _, program := range started {
			assert.False(t, inScope && !granted.MatchString(program), "%q is not granted: %s", program, line)
			assert.False(t, unblocked && blocked.MatchString(program), "%q is blocked: %s", program, line)
		}
	}
	t.Logf("of %d lines, scoped grants allowed %d and bare Bash %d; they started %d programs", *bashRounds, underScoped, underBare, starts)
	assert.Greater(t, underScoped, *bashRounds/4)
	assert.Greater(t, underBare, *bashRounds/3)
	assert.Greater(t, starts, underBare, "the stubs record")
	assert.Positive(t, writes, "a write outside out/, which bare Bash allows, is seen")
}
