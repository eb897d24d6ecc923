package js

import (
	"sync"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// Names under which syntax is found in the library.
const (
	dynamicImport = "import()"
	withStatement = "with(){}"
)

// library describes Node, Deno, Bun, the web platform and well-known packages.
var library = sync.OnceValue(func() *flow.Language {
	const (
		methods = "get post put patch delete head options"
		self    = flow.Receiver
		file    = use.Here + "/" + use.Hole
	)
	return flow.NewLanguage([]flow.Rule{
		// Programs.
		{In: "child_process", Names: "exec execSync", Do: flow.Shell},
		{In: "child_process", Names: "spawn spawnSync execFile execFileSync", Do: flow.Spawn},
		{In: "child_process", Names: "fork", Do: flow.Fork, Gives: "node"},
		{Names: "execa cross-spawn", Do: flow.Spawn},
		{In: "execa", Names: "execa execaSync sync", Do: flow.Spawn},
		{In: "cross-spawn node-pty", Names: "spawn sync", Do: flow.Spawn},
		{In: "execa", Names: "execaNode", Do: flow.Fork, Gives: "node"},
		{In: "execa", Names: "execaCommand execaCommandSync command commandSync", Do: flow.Shell},
		{In: "shelljs", Names: "exec", Do: flow.Shell},
		{In: " zx execa Bun", Names: "$", Do: flow.Template},
		{In: "$ zx.$ execa.$", Names: "sync", Do: flow.Template},
		{In: "Bun", Names: "spawn spawnSync", Do: flow.Command},
		{In: "Deno", Names: "run", Do: flow.Command},
		{In: "Deno", Names: "Command", Do: flow.Spawn},
		{In: "process", Names: "execPath", Do: flow.Constant, Gives: "node"},
		{In: "process.argv", Names: "0", Do: flow.Constant, Gives: "node"},
		{In: "Deno", Names: "execPath", Do: flow.Fixed, Gives: "deno"},

		// The network.
		{Names: "fetch axios got ky WebSocket EventSource", Do: flow.Request},
		{Names: "node-fetch cross-fetch isomorphic-fetch", Do: flow.Alias, Gives: "fetch"},
		{Names: "ws", Do: flow.Alias, Gives: "WebSocket"},
		{In: "WebSocket undici", Names: "WebSocket", Do: flow.Request},
		{In: "axios got ky superagent", Names: methods + " request stream", Do: flow.Request},
		{In: "axios", Names: "create", Do: flow.Make, Key: "baseURL", Gives: "axios"},
		{In: "got ky", Names: "extend create", Do: flow.Make, Key: "prefixUrl", Gives: "got"},
		{In: "undici", Names: "fetch request stream Client Pool", Do: flow.Request},
		{In: "zx", Names: "fetch", Do: flow.Request},
		{In: "http", Names: "get request", Do: flow.Request},
		{In: "https", Names: "get request", Do: flow.Request, Gives: "https"},
		{In: "http2", Names: "connect", Do: flow.Request},
		{In: "navigator", Names: "sendBeacon", Do: flow.Request},
		{Names: "XMLHttpRequest", Do: flow.Make, Gives: "<xhr>"},
		{In: "<xhr>", Names: "open", Do: flow.Request, At: 1},
		{In: "net tls <socket> Deno Bun", Names: "connect createConnection", Do: flow.Dial},
		{In: "net", Names: "Socket", Do: flow.Make, Gives: "<socket>"},
		{In: " url", Names: "URL", Do: flow.URL},
		{Names: "Request", Do: flow.Same},

		// Files.
		{Names: "fs/promises fs-extra graceful-fs", Do: flow.Alias, Gives: "fs"},
		{In: "fs", Names: "promises", Do: flow.Alias, Gives: "fs"},
		{In: "zx", Names: "fs", Do: flow.Alias, Gives: "fs"},
		{In: "fs Deno", Do: flow.Read, Names: `readFile readFileSync createReadStream readdir readdirSync opendir opendirSync
			readJson readJsonSync readTextFile readTextFileSync readDir readDirSync`},
		{In: "fs Deno", Do: flow.Write, Names: `writeFile writeFileSync appendFile appendFileSync createWriteStream mkdir mkdirSync
			rm rmSync rmdir rmdirSync unlink unlinkSync chmod chmodSync chown chownSync truncate truncateSync remove removeSync
			outputFile outputFileSync writeJson writeJsonSync ensureDir ensureDirSync writeTextFile writeTextFileSync`},
		{In: "fs Deno", Names: "copyFile copyFileSync cp cpSync copy copySync link linkSync symlink symlinkSync", Do: flow.Copy},
		{In: "fs Deno", Names: "rename renameSync move moveSync", Do: flow.Move},
		{In: "fs Deno", Names: "open openSync", Do: flow.Open},
		{In: "Bun", Names: "file", Do: flow.Read},
		{In: "Bun", Names: "write", Do: flow.Write},

		// Paths.
		{Names: "path/posix", Do: flow.Alias, Gives: "path"},
		{In: "path", Names: "posix", Do: flow.Alias, Gives: "path"},
		{In: "path", Names: "join", Do: flow.Append},
		{In: "path", Names: "resolve normalize", Do: flow.Join},
		{In: "path", Names: "dirname", Do: flow.Parent},
		{In: "path", Names: "sep", Do: flow.Constant, Gives: "/"},
		{In: "url", Names: "fileURLToPath pathToFileURL", Do: flow.Same},
		{In: "os", Names: "homedir", Do: flow.Fixed, Gives: "~"},
		{In: "process Deno", Names: "cwd", Do: flow.Fixed, Gives: "."},
		{Names: "__dirname", Do: flow.Constant, Gives: use.Here},
		{Names: "__filename", Do: flow.Constant, Gives: file},
		{In: "import.meta", Names: "dirname dir", Do: flow.Constant, Gives: use.Here},
		{In: "import.meta", Names: "url filename path", Do: flow.Constant, Gives: file},

		// The environment.
		{In: "process Bun import.meta", Names: "env", Do: flow.Environ, Key: "attribute"},
		{In: "process.env", Names: "hasOwnProperty", Do: flow.Getenv},
		{In: "Deno.env", Names: "get", Do: flow.Getenv},

		// Code that cannot be read.
		{Names: "eval Function", Do: flow.Evaluate},
		{In: "vm", Names: "runInThisContext runInNewContext runInContext compileFunction Script SourceTextModule", Do: flow.Evaluate},
		{In: "process", Names: "dlopen binding", Do: flow.Native},
		{In: "Deno", Names: "dlopen", Do: flow.Native},
		{Names: "bun:ffi ffi-napi koffi", Do: flow.Native},
		{Names: "require " + dynamicImport, Do: flow.Load},
		{In: "module process.mainModule require.main", Names: "require", Do: flow.Load},
		{In: "process", Names: "getBuiltinModule", Do: flow.Load},
		{In: "module", Names: "createRequire", Do: flow.Make, Gives: "require"},
		{In: "Reflect", Names: "get", Do: flow.Getattr},
		{Names: "child_process fs vm net http https process Deno Bun", Do: flow.Powerful},
		{Names: "globalThis global window self", Do: flow.Alias, Gives: flow.Globals},
		{Names: "bun", Do: flow.Alias, Gives: "Bun"},
		{Names: withStatement, Do: flow.Evaluate},

		// Strings, lists and objects.
		{Names: "String", Do: flow.Same},
		{In: "util", Names: "promisify", Do: flow.Same},
		{In: "Object", Names: "freeze", Do: flow.Same},
		{In: "Object", Names: "entries", Do: flow.Entries},
		{In: "Object", Names: "keys", Do: flow.Entries, Gives: "keys"},
		{In: "Object", Names: "values", Do: flow.Entries, Gives: "values"},
		{In: "*", Names: "bind trim toString filter", Do: flow.Same, At: self},
		{In: "*", Names: "concat", Do: flow.Extend, At: self},
		{In: "*", Names: "join", Do: flow.Glue, At: self},
		{In: "*", Names: "split", Do: flow.Split, At: self},
	})
})
