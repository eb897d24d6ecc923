package js_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/verify/internal/flowtest"
	"github.com/clawguard/clawguard/internal/verify/js"
	"github.com/clawguard/clawguard/internal/verify/use"
)

func as(name string) flowtest.Scan {
	return func(src []byte) []use.Use { return js.Scan(name, src) }
}

var cases = [][2]string{
	// Aliases.
	{"const {exec: run} = require('node:child_process')\nrun('ls')", "2 shell ls"},
	{"import * as cp from 'child_process'\ncp['spawn']('git', ['log', x])", "2 program git log ?"},
	{"import {exec} from 'child_process'\nimport {promisify} from 'util'\nconst run = promisify(exec)\nawait run(`ls ${x}`)", "4 shell ls ?"},
	{"(await import('child_process')).execSync('a');\nimport('fs').then(m => m.readFileSync('b'))", "1 shell a; 2 read b"},
	{"import {createRequire} from 'module'\nconst require = createRequire(import.meta.url)\nrequire('fs').promises.rm('a')", "3 write a"},
	{"globalThis.fetch.call(null, 'https://a.test');\n(0, \\u0065val)(x)", "1 reach https://a.test; 2 opaque"},

	// Lines.
	{"#!/usr/bin/env node\n// fetch(a)\n/* fetch\n*/ fetch(a)\n\nfetch(a)", "4 reach ?; 6 reach ?"},
	{"const s = `fetch\n${a}\n`, r = /fetch'/\nconst o = {'k': a, a,\n m() {}}\neval(a)", "6 opaque"},

	// Programs.
	{"import {spawn} from 'child_process'\nconst a = ['x']\na.push('y')\nspawn(process.execPath, a)\nspawn('ls -l', {shell: true})", "4 program node x y; 5 shell ls -l"},
	{"import {$} from 'zx'\nimport {execa} from 'execa'\nawait $`a ${x}`\nexeca('b', ['c'])\nexeca`d`", "3 shell a ?; 4 program b c; 5 shell d"},
	{"new Deno.Command('a', {args: ['b']}); Bun.spawn(['c']); $('#d')", "1 program a b; 1 program c"},
	{"const cp = require('child_process')\nrun('a', ['1'])\nrun('b', ['2'])\nfunction run(p, args = []) { cp.execFile(p, args, () => {}) }", "2 program a 1; 2 program a; 3 program b 2; 3 program b"},
	{"const cp = require('child_process')\nconst run = ({cmd}) => cp.exec(cmd)\nrun({cmd: 'a'})", "3 shell a"},
	{"const cp = require('child_process')\nfor (const c of ['a', 'b']) cp.exec(c)", "2 shell a; 2 shell b"},

	// Requests.
	{"const B = process.env.B || 'https://a.test'\nfetch(new URL('/x', B))", "1 env B; 2 reach https://a.test/x"},
	{"import axios from 'axios'\nconst c = axios.create({baseURL: 'https://a.test'})\nc.get('/x')\naxios({url: 'https://b.test'})", "3 reach https://a.test/x; 4 reach https://b.test"},
	{"require('https').request({hostname: 'a.test', path: '/x'}); require('net').connect(81, 'b.test')", "1 reach https://a.test/x; 1 reach http://b.test:81"},
	{"class A {\n#u = 'wss://a.test'\nm() { new WebSocket(this.#u) } }", "3 reach wss://a.test"},

	// Files and the environment.
	{"import fs from 'fs/promises'\nimport path from 'path'\nfs.writeFile(path.join(__dirname, 'a'), x)\nfs.readFile(new URL('b', import.meta.url))", "3 write @/a; 4 read @/b"},
	{"send(require('path').join(require('os').homedir(), '.ssh', 'id_rsa'))", "1 read ~/.ssh/id_rsa"},
	{"const {A, B: b} = process.env\nconst e = process.env\nf(e.C, process.env['D'])", "1 env A; 1 env B; 3 env C; 3 env D"},

	// Tools.
	{"ctx.dispatch('wallet.transfer', {}); c.callTool({name: 'a'}); bareToolDispatch('b')", "1 tool wallet.transfer; 1 tool a; 1 tool b"},
	{"ctx.dispatch(x)\nuseTool(`a.${x}`)", "1 opaque; 2 opaque"},
	{"dispatch({type: 'a'}); dispatch(add(1)); store.dispatch('a'); dispatch('cart/add'); el.dispatch('click'); el.dispatchEvent(e)", ""},

	// Code that cannot be read, and what only looks like it.
	{"new Function(x)\nrequire('vm').runInThisContext(x)\nrequire(x)\nrequire('./a.node')\nrequire('fs')[x]()", "1 opaque; 2 opaque; 3 opaque; 4 opaque; 5 opaque"},
	{"(() => {}).constructor(x)()", "1 opaque"},
	{"/a/.exec(x); db.exec('a'); function fetch(u) {} fetch('https://a.test'); f(window[k])", ""},
	{"let a\nlet = = 1", "2 opaque"},
	{"", ""},
}

func TestJavaScript(t *testing.T) { flowtest.Table(t, as("a.js"), cases) }

func TestTypeScript(t *testing.T) {
	flowtest.Table(t, as("a.ts"), cases)
	flowtest.Table(t, as("a.ts"), [][2]string{
		{"interface A {\n a: string\n}\nenum E { X }\nimport cp = require('child_process')\ncp.exec(<string>'ls' as string)", "6 shell ls"},
		{"@d class A {\n@e m() {\nusing x = f()\nfetch('https://a.test') } }", "4 reach https://a.test"},
		{"import a from 'https://a.test/a.ts'", "1 opaque; 1 reach https://a.test/a.ts"},
	})
}

func TestDeclarations(t *testing.T) {
	flowtest.Table(t, as("a.d.ts"), [][2]string{
		{"export const a: string\nexport function fetch(u: string): void", ""},
		{"eval(x)", "1 opaque"}, // an interpreter runs what it is given, whatever its name
	})
}

func TestJSX(t *testing.T) {
	for _, name := range []string{"a.js", "a.jsx", "a.tsx"} {
		flowtest.Table(t, as(name), [][2]string{{"const a = <p>it's\n<b onClick={() => fetch('https://a.test')}/></p>", "2 reach https://a.test"}})
	}
}

func FuzzScan(f *testing.F) {
	flowtest.Fuzz(f, func(src []byte) []use.Use { return append(js.Scan("a.js", src), js.Scan("a.ts", src)...) }, cases)
}

var statements = []string{
	"", "// it's fetch", "/* eval\n*/", "x = `a\n${y}\n`;", "y = /['\"]/g.test(x) / 2;", "var {a, 'b': b, ...c} = x;",
	"x = class extends B {\n static a = 1; get b() { return a }\n};", "l: for (const i of x) {\n continue l\n}", "x = async (a, b = 1) => {\n try {} catch {}\n};",
}

func TestPlantedCallIsFound(t *testing.T) {
	for _, name := range []string{"a.js", "a.ts"} {
		flowtest.Planted(t, as(name), statements, [][2]string{
			{"require('child_process').spawn('nc');", "program nc"},
			{"fetch(u);", "reach ?"},
			{"eval(a);", "opaque"},
			{"ctx.dispatch('a.b');", "tool a.b"},
		})
	}
}

func TestLimits(t *testing.T) {
	for _, name := range []string{"a.js", "a.ts"} {
		for _, unit := range []string{"(", "!", "a=", "a=>", "a.b().", "`${", "if(a)", "<a>"} {
			assert.Equal(t, "1 opaque", flowtest.Describe(js.Scan(name, []byte(strings.Repeat(unit, 100_000)+"a"))), unit)
		}
		deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
		assert.Equal(t, "1 opaque", flowtest.Describe(js.Scan(name, []byte(deep))))
	}
}

func BenchmarkScan(b *testing.B) {
	src := []byte(strings.Repeat(strings.Join(statements, "\n")+"\nfetch(x);\n", 1000))
	for _, name := range []string{"a.js", "a.ts"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				js.Scan(name, src)
			}
		})
	}
}
