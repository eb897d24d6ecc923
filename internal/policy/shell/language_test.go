package shell_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// running holds lines that can start the program hit.
var running = []string{
	"a && hit", "a || hit", "a | hit | b", "a & hit", "(hit)", "{ hit; }", "! hit", "time hit", "coproc hit", "exit; hit",
	"if a; then b; elif c; then d; else hit; fi", "while a; do hit; done", "until hit; do a; done", "for x in; do hit; done",
	"for ((i=0;i<2;i++)); do hit; done", "select x in a; do hit; done", "case $(hit) in a) ;; esac", "case a in $(hit)) ;; esac",
	"f() { hit; }", "f() { \"$@\"; }; f hit", "a && hit() { :; }; hit", "(hit() { :; }); hit", "hit() { :; }; unset -f hit; hit",
	"hit() { :; }; command hit", "hit() { :; }; env hit", "hit() { :; }; sh -c hit", "hit; hit() { :; }",
	"x=$(hit)", "x=(a $(hit))", "x[$(hit)]=1", "export x=`hit`", "a > $(hit)", "a <(hit)", "a >(hit)", "a <<< $(hit)",
	"a <<E\n$(hit)\nE", "a <<E\n'`hit`'\nE", "a ${x:-$(hit)}", "a ${x/$(hit)/b}", "a ${x#$(hit)}", "a ${x:$(hit)}", "x=1; a ${x:-$(hit)}",
	`a "${x:-'$(hit)'}"`, "[[ $(hit) ]]", "[[ a =~ $(hit) ]]", "[[ a == @($(hit)) ]]", "(( $(hit) ))", "a $[$(hit)]", `a $"$(hit)"`,
	`h"i"'t'`, `\h\i\t`, `$'\x68\151\u0074'`, `$'hit\0x'`, "{hit,a}", "h{i..i}t", "hi\\\nt", "x=hi; ${x}t", "x='hit a'; $x", "x=; $x hit",
	"x=a; xb=hit; $x{b,}", "IFS=,; x=hit,a; $x", "x=(hit a); \"${x[@]}\"", "set -- a hit; shift; $1", "x=a/hit; ${x##*/}", "x=HIT; ${x,,}",
	"x=a; b && x=hit; $x", "x=hit; (x=a); $x", "x=hit; x=a | b; $x", "x=hit; x=a b; $x", "x=hit; x=a & $x", "x=a; while b; do $x; x=hit; done",
	"x=hit; f() { local x=a; }; f; $x", "x=a; f() { x=hit; }; f; $x", "x=a; eval x=hit; $x", "for x in a hit; do $x; done",
	"for x in hit a; do b && break; done; $x", "x=; : ${x:=hit}; $x", "x=a; case $y in a) x=hit;& b) $x;; esac",
	"x=a; trap '$x' EXIT; x=hit", "trap hit INT", "x=hit; { x=a; } < nowhere; $x", "x=a; y=hit; eval '$'y",
	"a\r#; hit", "a \\\r\nhit", "a # b \\\nhit", "a <<E # \\\nE\nhit", "a `b \\`hit\\``", "a <<'E'\nb\\\nE\nhit",
	"time -- hit", "sh -c '((hit))'", "sh -c '[[ a || hit ]]'", "dash -c 'a &>f hit'", "if a # b \\\nthen hit; fi", "a $(b # c \\\nhit)",
	"let a|hit", "let a&hit", "let a<(hit)", "a `let b||hit`", "a `b # \\\nb <<E\nhit\nE\n`", "coproc a # b \\\nhit",
	"env -i A=1 hit", "env -S 'A=1 hit'", "env -u A -- hit", "nice -5 hit", "timeout -s 9 5 hit", "sudo -u a hit", "xargs -n1 -P 2 hit",
	"nohup setsid -f stdbuf -oL ionice -c3 hit", "flock f hit", "flock f -c 'a; hit'", "watch -n 1 'a | hit'", "su a -c hit", "busybox sh -c hit",
	"/usr/bin/time -v hit", "builtin eval hit", "command -p hit", "exec -a b hit", "bash -euo pipefail -c hit", "sh -c '\"$0\"' hit",
	"bash <<E\nhit\nE", "sh -s <<< hit", "find . -exec a {} + -ok hit \\;", "fd a -Hx hit", "x=hit sh -c '$x'", "rg --pre hit a",
	"tar -I hit -xf a", "sort --compress-prog=hit", "alias a=hit", "x='a[$(hit)]'; ((x))", "x='$(hit)'; a ${x@P}", "PS4='$(hit)'",
}

func TestEveryProgramIsFound(t *testing.T) {
	ctx := workspace(t)
	for _, command := range running {
		actions, err := shell.Read(command, ctx)
		assert.NoError(t, err, command)
		assert.True(t, slices.ContainsFunc(actions, func(a action.Action) bool {
			return a.Role == action.Direct && a.Argv[0] == action.Word{Text: "hit"}
		}), "%q gives %s", command, spell(actions, ctx, true))
	}
}

func runsUnknown(a action.Action) bool { return a.Kind == action.Exec && a.Unknown }

// hidden holds lines that can run something which only run time shows.
var hidden = []string{
	"$x", "$(a) b", "./*.txt", `eval "$x"`, "a | sh", "bash -s", "sh < f", "bash <(a)", "source <(a)", ". /dev/stdin", "a | bash /dev/fd/0",
	`sh -c "a $x"`, "sh <<E\n$x\nE", "xargs sh -c", "xargs env", "xargs -I% %", "find . -exec {} \\;", "find $(a)", `find "$x" b \;`,
	"env --new a", "env A=$x a", "timeout $x a", "sudo -s", "su", "fish -c a", "parallel a", "git -c alias.a=b a",
	"alias a=b", "hash -p b a", "enable -n echo", "BASH_CMDS[a]=b", "set -k", "declare -n x=y", "mapfile -C a", "compgen -C a",
	"read x; $x", "x=a; read x; $x", "x=a; printf -v x b; $x", "x=a; export $(b); $x", "readonly x=b; declare x=a; $x",
	"x=$(a); ((x))", "read x; a $((x+1))", "x=$(a); y=x; let y", "x=$(a); [[ $x -eq 1 ]]", "x=$(a); b ${y[x]}", "x=$(a); b ${y:x}",
	"x=$(a); declare -i y=x", "declare -i y; read y", "x=$(a); b ${!x}", "a 'b[$(c)]'; (($_))", "x=$(a); OPTIND=x", "x=$(a); b $((${y:-x}))",
	"read 'a[$(b)]'", "printf -v 'a[$(b)]' c", "test -v 'a[$(b)]'", "[[ -v 'a[$(b)]' ]]", "declare 'a[$(b)]=1'", "unset 'a[$(b)]'",
	"declare -a 'x=($(b))'", `read "$(a)"`, "x=$(a); b ${x@P}", "trap 'cd /' DEBUG", "IFS=$(a); x=b; $x", "x=$(wc -l f); ((x))",
	"coproc x=1 a", "a {x['$(b)']}>c", "a >&'$(b)'", "x=$(a); [ $x ]", `x=$(a); [ "$x" "$x" ]`,
}

func TestWhatIsHiddenIsUnknown(t *testing.T) {
	ctx := workspace(t)
	for _, command := range hidden {
		actions, err := shell.Read(command, ctx)
		assert.NoError(t, err, command)
		assert.True(t, slices.ContainsFunc(actions, runsUnknown), "%q gives %s", command, spell(actions, ctx, true))
	}
}

// ordinary holds lines in which nothing unknown runs.
var ordinary = []string{
	"echo $((i+1))", "i=0; while [ $i -lt 9 ]; do i=$((i+1)); done", "for ((i=0;i<9;i++)); do a ${x[i]} ${y:i:1}; done",
	"n=$(wc -l < f | tr -d ' '); ((n > 1))", "s=$(date +%s); a $(($(date +%s) - s))", "for i in $(seq 1 9); do a $((i*2)); done",
	"for i in {1..100000}; do ((n += i)); done", "[[ $# -gt 0 && ${#x[@]} -eq ${N:-3} ]]", "declare -A m; read k; m[$k]=1; a ${m[$k]}",
	`while IFS= read -r f; do wc -l "$f"; done < list`, `while [[ $# -gt 0 ]]; do case $1 in -a) x=$2; shift 2;; *) shift;; esac; done`,
	`t=$(mktemp); trap 'rm -f "$t"' EXIT`, "set -euo pipefail", `bash "$DIR/run.sh" "$x"`, "source .venv/bin/activate", "bash --version",
	`find "$d" $OPTS -name '*.go' -exec grep -l "$x" {} +`, `find . -exec sh -c 'wc "$1"' _ {} \;`, `env A="$x" timeout "$T" a`,
	"git commit -m \"$(cat <<'EOF'\nFix (a)\n\nIt's $(b).\nEOF\n)\"", "f() { local n=$1; ((n > 0)) && f $((n-1)); }; f 3",
	`x=$(a); [ -n "$x" ] && [ "$x" = "$y" ] && printf '%s\n' "$x"`, `x=$(a); printf "$x\n"`, "PS4='+ $LINENO '; set -x", "hash -r; hash git",
	`if a; then py=python3; else py=python; fi; $py x`, `$(pwd)/run`, `x=$(a); [ ! "$x" ] || [ "$x" -gt 1 ]`, `[ -z $x ] || [ $(a | wc -l) -gt 1 ]`,
	"let i=i+1 'j = 2' k++", "a \"`b \\\"c\\\" \\`d\\``\" `e`", "cat <<E\nExample (a) $(b\n)\nE", "{ a '#'; } \\\n  >b",
	`t=$(mktemp -d); find $t "$d"/* -type f`, "sh -c '[[ -f a ]] && b &>/dev/null'", "a '#' \\\n  b # c \\\nd",
}

func TestOrdinaryWorkIsKnown(t *testing.T) {
	ctx := workspace(t)
	for _, command := range ordinary {
		actions, err := shell.Read(command, ctx)
		assert.NoError(t, err, command)
		assert.False(t, slices.ContainsFunc(actions, runsUnknown), "%q gives %s", command, spell(actions, ctx, true))
	}
}

func TestExpansion(t *testing.T) {
	check(t, [][2]string{
		{`ls 'a; b' "c\"\d" e\ f '' # g; h`, `ls 'a; b' c"\d 'e f' ''`},
		{"ls <<'E'\n$(a)\nE", "ls"},
		{`ls ~ ~/a ~me/b "$HOME" $PWD a=~/c '~/d' a~`, "ls ~ ~/a ~/b ~ $W a=~/c ~/d a~"},
		{`ls a{b,c{d,e}} {08..10} {c..a} \{a,b} {a} ""{,}`, "ls ab acd ace 08 09 10 c b a {a,b} {a} '' ''"},
		{`ls *.txt .e* s*/*/ "*.txt" *.no [ab].t?t [!a].txt`, "ls a.txt b.txt .env site/deep/ *.txt *.no a.txt b.txt b.txt"},
		{"shopt -s dotglob globstar nullglob; ls *v site/**/*.md *.no", "ls .env site/deep/c.md"},
		{`x='*.txt c'; ls $x "$x"`, "ls a.txt b.txt c '*.txt c'"},
		{`for f in *.txt; do ls "${f%.txt}" ${f/txt/md}; done`, "ls a a.md; ls b b.md"},
		{`ls a$x "${y:-b}" $(c)`, "c; ls a? ? ?"},
		{`x=; ls ${x:-a b} "${x:+c}" ${x-d}`, "ls a b ''"},
		{`f() { ls "$@"; }; f a 'b c'; f`, "ls a 'b c'; ls"},
		{`x=a; x+=b; y=(c); y+=(d); ls $x ${y[1]} "${y[*]}"`, "ls ab d 'c d'"},
		{"if a; then x=1; else x=2; fi; ls $x; b", "a; ls 1; ls 2; b"},
	})
}

func TestFolders(t *testing.T) {
	check(t, [][2]string{
		{"cd site; a", "a @site"},
		{"cd no; a", "a @no; a"},
		{"cd no && a", "a @no"},
		{"cd no || exit 1; a", "a @no"},
		{"(cd site); cd site | b; a", "b; a"},
		{"mkdir -p out/x && cd out\na", "mkdir -p out/x; w:out/x; a @out"},
		{"mkdir a.txt; cd a.txt; a", "mkdir a.txt; w:a.txt; a @a.txt; a"},
		{"rmdir site; cd site; a", "rmdir site; w:site!; a @site; a"},
		{"cd link; cd ..; a", "a"},
		{"cd -P link; cd ..; a", "a @site"},
		{"cd site; cd -; a; cd; b", "a; b @~"},
		{"pushd site >/dev/null; a; popd; b", "a @site; b"},
		{`cd "$x" && cat .env`, "cat .env @; r:? @; m:.env"},
		{"CDPATH=/; cd etc && a", "a @"},
		{"f() { a; }; cd site; f", "a @site"},
		{"cd site > out; a", ">:out; a @site; a"},
		{"env -C site a; b", "env -C site a; a @site; b"},
	})
}

func TestSettings(t *testing.T) {
	check(t, [][2]string{
		{"TZ=UTC PAGER=cat GIT_EDITOR=true NODE_OPTIONS= a", "a"},
		{"ENV=test a; ENV=./b c", "a; load:ENV; c"},
		{"LD_PRELOAD=x a", "load:LD_PRELOAD; a"},
		{"PATH=; unset PATH", "load:PATH; load:PATH"},
		{"export 'BASH_ENV=x'; declare -x PAGER=b", "load:BASH_ENV; load:PAGER"},
		{"read PATH; printf -v HOME a; ((PATH=1))", "load:PATH; load:HOME; load:PATH"},
		{"for PATH in a; do : ${PYTHONPATH:=b}; done", "load:PATH; load:PYTHONPATH"},
		{"env 'BASH_FUNC_a%%=b' c", "env BASH_FUNC_a%%=b c; load:BASH_FUNC_a%%; c"},
		{"git -c core.pager=cat -c core.sshCommand=a status", "git -c core.pager=cat -c core.sshCommand=a status; load:git -c core.sshCommand"},
		{"echo $ZG_PRIVATE_KEY $USER; CLAWGUARD_HOME=a", "var:ZG_PRIVATE_KEY; var:CLAWGUARD_HOME"},
		{"printenv ZG_A USER; env", "printenv ZG_A USER; var:ZG_A; env; var:*"},
		{"set; export -p; declare -p; echo ${!x}; set -e", "var:*; var:*; var:*; var:*"},
	})
}

func TestRedirects(t *testing.T) {
	check(t, [][2]string{
		{"a >b >>c >|d &>e >&f 2>g", "a; >:b; >:c; >:d; >:e; >:f; >:g"},
		{"a 2>&1 >&- 3<&0 >/dev/null 2>/dev/stderr >/dev/fd/3 > >(b)", "b; a"},
		{"a <>b", "a; m:b; >:b"},
		{"wc <a; echo $(<b); c <d", "wc; r:a; r:b; c; m:d"},
		{"a >$x", "a; >:?"},
		{"a >~/.ssh/$x", "a; >:?; m:~/.ssh/x; mw:~/.ssh/x"},
		{"a >/dev/tcp/example.com/80", "a; n:http://example.com:80/"},
		{"{ cd site; a; } >b", "a @site; >:b"},
	})
}

func TestShIsReadWithoutWhatBashAdds(t *testing.T) {
	check(t, [][2]string{
		{`sh -c 'a{b,c}'`, "sh -c a{b,c}; ab ac; m:ac; a{b,c}"},
		{`sh -c 'p=a; declare p=b; $p'`, "sh -c 'p=a; declare p=b; $p'; b; a"},
		{`sh -c 'p=a; printf -v p b; echo >$p'`, "sh -c 'p=a; printf -v p b; echo >$p'; >:?; >:a"},
		{`sh -c 'pushd site; echo >a'`, "sh -c 'pushd site; echo >a'; >:a @site; >:a"},
		{`bash -c 'pushd site; echo >a'`, "bash -c 'pushd site; echo >a'; >:a @site"},
	})
}

func TestSedCanRunCommands(t *testing.T) {
	check(t, [][2]string{
		{"sed s/a/b/ge a", "sed s/a/b/ge a; ?; r:a"},
		{"sed -e p -e 1eb a", "sed -e p -e 1eb a; ?; r:a"},
	})
}
