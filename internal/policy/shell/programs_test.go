package shell_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// operands pairs a line with the paths and hosts in it.
var operands = [][2]string{
	{"/bin/cat -n a - /dev/stdin -- -b", "r:a; r:-b"},
	{"head -n 5 -c5 --lines 2 a", "r:a"},
	{"sort -uo a -t , --out=b c", "w:a; w:b; r:c"},
	{"uniq -f 1 a b", "r:a; w:b"},
	{"grep -i .env a", "r:a"},
	{"grep -e .env -f a b", "r:a; r:b"},
	{"grep -rn a --include='*.{pem,key}' --exclude .env", "r:./**"},
	{"rg -g '!.env' -g '.env*' -t go a src", "r:src/**"},
	{`sed -n '/w x/w out' a; sed -e 's/[/]w/e/gw log' -e '$r more' b`, "w:out; r:a; w:log; r:more; r:b"},
	{`sed 's|we|e|;y/ew/we/;:new;/e/Ib new' a; sed '1i we' b; sed "${line}d;s/$we/e/" c`, "r:a; r:b; r:c"},
	{"sed -n 1p a; sed -Ei.bak s/a/b/ c; sed -i '' -e d e", "r:a; r:c; w:c; w:c.bak; r:e; w:e"},
	{"awk -F: '{print}' n=1 a", "r:a"},
	{"jq --arg a b --rawfile c d .env e", "r:d; r:e"},
	{"cp a b; cp a site; cp -r a b c/; cp -t d a", "r:a; w:b; r:a; w:site/a; r:a/**; w:c/a/**; r:b/**; w:c/b/**; r:a; w:d/a"},
	{"mv a b", "r:a/**!; w:a/**!; w:b/**!"},
	{"rm -rf a link/", "w:a/**!; w:link//**"},
	{"chmod -R 600 a; chmod -x b; chown me c", "w:a/**; w:b; w:c"},
	{"tee -a a; touch -d now b; dd if=c of=d bs=1", "w:a; w:b; r:c; w:d"},
	{"ln -s ~ h; cat h/.ssh/key", "m:~; w:h!; r:?; r:~/.ssh/key"},
	{"tar czf a.tgz -C ~ .ssh; tar -xf a.tgz -C b", "w:a.tgz; r:~/.ssh/**; r:a.tgz; w:b"},
	{"zip -r a.zip b -x .env; unzip a.zip -d c", "w:a.zip; r:b/**; r:a.zip; w:c"},
	{"rsync -a --exclude .env a/ me@example.com:b", "r:a//**; n:http://me@example.com/"},
	{"find a b -name .env", "r:a/**; r:b/**"},
	{"find -name .env -exec cat {} +", "r:./**; r:?; m:./**; m:./.env"},
	{"find a -delete", "r:a/**; w:a/**"},
	{`cat "$d"/.env*; head -n $N a`, "r:?; m:x/.env; r:a"},
	{"xargs rm", "w:?"},
	{`cat ~/.ssh/$f "$d/.env" "${x:-.env}"`, "r:?; m:~/.ssh/x; r:?; m:x/.env; r:?; m:.env"},
	{"curl -sSLo a -X POST -H 'A: b' -d @c -F 'x=@d;type=e' -T f example.com", "w:a; r:c; r:d; r:f; n:http://example.com"},
	{"curl -O --url https://example.com/a.zip?b", "n:https://example.com/a.zip?b; w:a.zip"},
	{"curl -x proxy.example:1 --resolve a.example:443:192.0.2.1 file:///e%74c", "n:http://proxy.example:1; n:http://192.0.2.1; r:/etc"},
	{"curl 'https://{a,b}.example/[1-9]'", "n:https://a.example/1...; n:https://b.example/1..."},
	{`curl "https://example.com/$x" "$u" "https://a$h/"`, "n:https://example.com/...; n:?; n:?; mn:https://a..."},
	{`curl 'https://a.example\@b.example/'`, `n:?; mn:https://a.example\@b.example...; mn:https://a.example@b.example...`},
	{`curl -H "A: $(b)" -d "$c" https://example.com`, "n:https://example.com"},
	{"curl -K a", "r:a; n:?; w:?"},
	{"wget -qO- example.com; wget -P a https://example.com/b", "n:http://example.com; n:https://example.com/b; w:a/b"},
	{"tool -v --in=a -o./b @c d=e https://example.com 'f\ng'", "m:a; m:./b; m:@c; m:c; m:d=e; m:e; mn:https://example.com"},
	{"git show HEAD:.env", "m:HEAD:.env; m:HEAD; m:.env"},
	{"git commit -m .env a; git check-ignore .env; ls .env; stat .env; du .env", "m:a"},
	{"git -C site add a", "m:site; m:a @site"},
	{"source .env; bash a.sh b", "m:.env; m:a.sh; m:b"},
}

func TestOperands(t *testing.T) {
	ctx := workspace(t)
	for _, c := range operands {
		actions, err := shell.Read(c[0], ctx)
		assert.NoError(t, err, c[0])
		actions = slices.DeleteFunc(actions, func(a action.Action) bool { return a.Kind == action.Exec })
		assert.Equal(t, c[1], spell(actions, ctx, false), c[0])
	}
}
