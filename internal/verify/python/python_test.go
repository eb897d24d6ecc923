package python_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/verify/internal/flowtest"
	"github.com/clawguard/clawguard/internal/verify/python"
)

var cases = [][2]string{
	// Aliases.
	{"import subprocess as sp\nsp.run(['git', 'status'])", "2 program git status"},
	{"from os import (system as s,\n path)\ns('ls')", "3 shell ls"},
	{"from os import *\nsystem(path.join('a', 'b'))", "2 shell a/b"},
	{"__import__('os').system('ls')", "1 shell ls"},
	{"import importlib\nm = importlib.import_module('o' + 's')\ngetattr(m, 'system')('ls')", "3 shell ls"},
	{"run = subprocess.run\nrun('ls | wc', shell=True)", "2 shell ls | wc"},
	{"try:\n  import requests\nexcept ImportError:\n  requests = None\ndef f():\n  requests.get('https://a.test')", "6 reach https://a.test"},
	{"def f():\n  os.system('ls')\nimport os", "2 shell ls"},
	{"cls = os\ncls.system('ls')\nsubprocess.run('', shell=True)", "2 shell ls"},
	{"ｅｖａｌ(x)", "1 opaque"},
	{"list(map(os.system, lines))", "1 shell ?"},
	{"await asyncio.to_thread(subprocess.run, ['ls'])", "1 program ls"},
	{"run = functools.partial(subprocess.run, check=True)\nrun(['ls'])", "2 program ls"},

	// Strings.
	{"'''os.system('a')\n'''\n# os.system('b')\nos.system('c')", "4 shell c"},
	{"x = f'{os.system(\"a\")!r:>{eval(w)}} {{eval(x)}}'", "1 shell a; 1 opaque"},
	{"x = f'''\n{d['k']}\n{os.system('a')=}'''", "3 shell a"},
	{"os.system(r'a\\'b' \\\n '\\x63\\144')", "1 shell a\\'bcd"},
	{"H = 'a.test'\nrequests.get(f'https://{H}/{x}')", "2 reach https://a.test/?"},
	{"os.system('a {} {b}'.format(1, b=x)); os.system('c %s %d%%' % ('d', n))", "1 shell a 1 ?; 1 shell c d ?%"},
	{"os.system(' '.join(['a', x]))", "1 shell a ?"},

	// Programs.
	{"cmd = ['git']\ncmd.append('log')\ncmd += ['-n', n]\nif x:\n  cmd.extend(['-p'])\nsubprocess.run(cmd)", "6 program git log -n ? * -p"},
	{"if x:\n  c = ['a']\nelse:\n  c = ['b']\nsubprocess.run(c)", "5 program a; 5 program b"},
	{"c = 'a'\nos.system(c)\nc = 'b'\nos.system(c)", "2 shell a; 4 shell b"},
	{"c = 'a'\nwhile x:\n  os.system(c)\n  c = 'b'", "3 shell a; 3 shell b"},
	{"c = 'a'\ndef f():\n  global c\n  c = 'b'\nos.system(c)", "5 shell a; 5 shell b"},
	{"c = ['a']\nc[0] = input()\nsubprocess.run(c)", "3 program a; 3 program *"},
	{"for t in ('a', 'b'):\n  subprocess.run([t, '-v'])", "2 program a -v; 2 program b -v"},
	{"subprocess.run([sys.executable, Path(__file__).parent / 'x.py', *rest])", "1 program python3 @/x.py *"},
	{"subprocess.run(shlex.split('git commit -m \"a b\"'))", "1 program git commit -m a b"},
	{"os.execvp('a', ['name', 'b']); os.spawnl(os.P_WAIT, 'c', 'name', 'd')", "1 program a b; 1 program c d"},
	{"asyncio.create_subprocess_exec('a', 'b', stdout=x); pty.spawn('sh')", "1 program a b; 1 program sh"},

	// Wrappers.
	{"def run(cmd: list[str], check=True) -> None:\n  subprocess.run(cmd)\nrun(['a'])\nrun(cmd=['b'])", "3 program a; 4 program b"},
	{"def run(p, *a):\n  subprocess.run([p, *a])\nrun('a', '1')\nrun('b', '2')", "3 program a 1; 4 program b 2"},
	{"def run(c):\n  subprocess.run(c)\ndef git(*a):\n  run(['git', *a])\ngit('log')", "5 program git log"},
	{"def run(c):\n  os.system(c)", "2 shell ?"},
	{"def run(c):\n  os.system(c)\nrun('a')\npool.map(run, x)", "2 shell ?; 3 shell a"},
	{"class A:\n  def __init__(self, u):\n    self.u = u\n    self.s = requests.Session()\n  def get(self, p):\n    self.s.get(self.u + p)\nA('https://a.test').get('/x')", "7 reach https://a.test/x"},

	{"class A:\n  def get(self, u):\n    requests.get(u)\nA().get('https://a.test')\n{}.get('key')", "4 reach https://a.test"},

	// Requests.
	{"with httpx.Client(base_url='https://a.test') as c:\n  c.post('/x')", "2 reach https://a.test/x"},
	{"async with aiohttp.ClientSession() as s, s.get('https://a.test') as r:\n  pass", "1 reach https://a.test"},
	{"import urllib.request\nr = urllib.request.Request('https://a.test')\nurllib.request.urlopen(r)", "3 reach https://a.test"},
	{"s = socket.socket()\ns.connect(('a.test', 81))\nhttp.client.HTTPSConnection('b.test')", "2 reach http://a.test:81; 3 reach https://b.test"},
	{"API = 'https://a.test'\ndef f(u):\n  requests.get(u)", "3 reach ?; 3 reach https://a.test/?"},
	{"API = 'https://a.test'\nprint(API)", ""},

	// Files and the environment.
	{"open('a'); open('b', 'wb'); open('c', mode='r+')", "1 read a; 1 write b; 1 read c; 1 write c"},
	{"(Path.home() / 'a').write_text(x); Path('b').open('a'); shutil.copy('c', 'd')", "1 write ~/a; 1 write b; 1 read c; 1 write d"},
	{"open(os.path.join(os.path.dirname(__file__), 'a'))", "1 read @/a"},
	{"send(os.path.expanduser('~/.ssh/id_rsa'))\nk = Path.home() / '.aws' / 'credentials'", "1 read ~/.ssh/id_rsa; 2 read ~/.aws/credentials"},
	{"print('never read ~/.ssh/id_rsa')", ""},
	{"os.environ['A']; os.getenv('B'); os.environ.get('C'); os.environ['D'] = 'x'; os.environ.items()", "1 env A; 1 env B; 1 env C"},

	// Tools.
	{"ctx.dispatch('wallet.transfer', {}); s.call_tool(name='a'); tools.call({'name': 'b'})", "1 tool wallet.transfer; 1 tool a; 1 tool b"},
	{"s.call_tool(x)\nsuper().dispatch(request)", "1 opaque"},

	// Code that cannot be read, and what only looks like it.
	{"exec(x)\nimport ctypes\n__import__(x)\ngetattr(os, x)\npickle.loads(base64.b64decode(x))", "1 opaque; 2 opaque; 3 opaque; 4 opaque; 5 opaque"},
	{"globals()['eval'](x)\nglobals()['__builtins__'].exec(x)", "1 opaque; 2 opaque"},
	{"re.compile(x); model.eval(); ast.literal_eval(x); getattr(a, b); pickle.loads(f.read())", ""},
	{"def open(p): pass\nopen('a')\nfrom re import compile\ncompile(x)", ""},
	{"class A:\n  def eval(self, x):\n    eval(x)", "3 opaque"},
	{"x = 1\ny = 'a", "2 opaque"},
	{"x = 1\nf(a]", "2 opaque"},
	{"# coding: utf-7\nx = 1", "1 opaque"},
}

func TestScan(t *testing.T) { flowtest.Table(t, python.Scan, cases) }

func FuzzScan(f *testing.F) { flowtest.Fuzz(f, python.Scan, cases) }

var statements = []string{
	"", "# it's (", "'''a\n\"b\n'''", "x = [\n  1,  # ]\n]", "y = 1 + \\\n  2", "z = f'{x!r:>{y}} }}'",
	"@d\ndef f(a, /, *, b: int = 1, **k):\n\treturn lambda: a", "class A[T](B):\n  x: int = 1\n\n  def m(self): ...",
	"match x:\n  case [1, *_] if y:\n    pass", "try:\n  pass\nexcept (A, B) as e:\n  raise C from e", "w = {k: v[1:] for k, v in x if k}",
}

func TestPlantedCallIsFound(t *testing.T) {
	flowtest.Planted(t, python.Scan, statements, [][2]string{
		{"import subprocess as q; q.run(['nc'])", "program nc"},
		{"if x: requests.get('https://a.test')", "reach https://a.test"},
		{"ctx.dispatch('a.b')", "tool a.b"},
	})
}

func TestLimits(t *testing.T) {
	for _, unit := range []string{"(", "f'{", "lambda: ", "a.b().", "a if a else ", "a/a%", "\x00"} {
		assert.Equal(t, "1 opaque", flowtest.Describe(python.Scan([]byte(strings.Repeat(unit, 20_000)))), unit)
	}
	doubling := "x = 'ab'\n" + strings.Repeat("x = x + x\n", 100) + "open(x)"
	assert.Less(t, len(python.Scan([]byte(doubling))[0].Text), 1<<17)
}

func BenchmarkScan(b *testing.B) {
	src := []byte(strings.Repeat(strings.Join(statements, "\n")+"\nopen('a')\n", 1000))
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		python.Scan(src)
	}
}
