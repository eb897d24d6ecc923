package python

import (
	"sync"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// library describes Python's standard library and well-known packages.
var library = sync.OnceValue(func() *flow.Language {
	const (
		clients = "requests httpx aiohttp <pool>"
		methods = "get post put patch delete head options"
		self    = flow.Receiver
	)
	return flow.NewLanguage([]flow.Rule{
		// Programs.
		{In: "subprocess", Names: "run call check_call check_output Popen", Do: flow.Command, Key: "args"},
		{In: "subprocess", Names: "getoutput getstatusoutput", Do: flow.Shell, Key: "cmd"},
		{In: "os", Names: "system popen", Do: flow.Shell, Key: "command cmd"},
		{In: "os", Names: "execl execle execlp execlpe", Do: flow.ExecList},
		{In: "os", Names: "execv execve execvp execvpe posix_spawn posix_spawnp", Do: flow.ExecVector},
		{In: "os", Names: "spawnl spawnle spawnlp spawnlpe", Do: flow.ExecList, At: 1},
		{In: "os", Names: "spawnv spawnve spawnvp spawnvpe", Do: flow.ExecVector, At: 1},
		{In: "os", Names: "startfile", Do: flow.Command},
		{In: "asyncio asyncio.subprocess", Names: "create_subprocess_shell", Do: flow.Shell, Key: "cmd"},
		{In: "asyncio asyncio.subprocess", Names: "create_subprocess_exec", Do: flow.Words},
		{In: "pty", Names: "spawn", Do: flow.Command, Key: "argv"},
		{In: "pexpect", Names: "spawn run", Do: flow.Shell, Key: "command"},
		{In: "asyncio", Names: "to_thread", Do: flow.Forward},
		{In: "*", Names: "submit", Do: flow.Forward},
		{In: "*", Names: "run_in_executor", Do: flow.Forward, At: 1},

		// The network.
		{In: clients, Names: methods + " ws_connect", Do: flow.Request, Key: "url"},
		{In: clients, Names: "request stream Request", Do: flow.Request, At: 1, Key: "url"},
		{In: "requests requests.sessions", Names: "Session session", Do: flow.Make, Gives: "requests"},
		{In: "httpx", Names: "Client AsyncClient", Do: flow.Make, Key: "base_url", Gives: "httpx"},
		{In: "aiohttp", Names: "ClientSession", Do: flow.Make, Key: "base_url", Gives: "aiohttp"},
		{In: "urllib3", Names: "PoolManager", Do: flow.Make, Gives: "<pool>"},
		{In: "urllib3", Names: "request", Do: flow.Request, At: 1, Key: "url"},
		{In: "urllib.request urllib2 urllib", Names: "urlopen", Do: flow.Request, Key: "url"},
		{In: "urllib.request urllib", Names: "urlretrieve", Do: flow.Download, Key: "url"},
		{In: "urllib.request urllib2", Names: "Request", Do: flow.Same, Key: "url"},
		{In: "urllib.request urllib2", Names: "build_opener", Do: flow.Make, Gives: "<opener>"},
		{In: "<opener>", Names: "open", Do: flow.Request, Key: "fullurl"},
		{In: "websockets websockets.client websockets.sync.client websockets.asyncio.client", Names: "connect", Do: flow.Request, Key: "uri"},
		{In: "websocket", Names: "create_connection WebSocketApp", Do: flow.Request, Key: "url"},
		{In: "http.client", Names: "HTTPConnection", Do: flow.Connect, Key: "host"},
		{In: "http.client", Names: "HTTPSConnection", Do: flow.Connect, Key: "host", Gives: "https"},
		{In: "socket", Names: "socket", Do: flow.Make, Gives: "<socket>"},
		{In: "*", Names: "wrap_socket", Do: flow.Same},
		{In: "socket", Names: "create_connection", Do: flow.Connect, Key: "address"},
		{In: "<socket>", Names: "connect connect_ex", Do: flow.Connect},
		{In: "<socket>", Names: "sendto", Do: flow.Connect, At: 1},
		{In: "asyncio", Names: "open_connection", Do: flow.Connect, Key: "host"},
		{In: "smtplib", Names: "SMTP SMTP_SSL", Do: flow.Connect, Key: "host"},
		{In: "ftplib", Names: "FTP FTP_TLS", Do: flow.Connect, Key: "host"},
		{In: "urllib.parse", Names: "urljoin", Do: flow.URLJoin},

		// Files.
		{Names: "open", Do: flow.Open, Key: "file"},
		{In: "io codecs gzip bz2 lzma tarfile aiofiles os", Names: "open", Do: flow.Open, Key: "file filename name path"},
		{In: "zipfile", Names: "ZipFile", Do: flow.Open, Key: "file"},
		{In: flow.Path, Names: "open", Do: flow.Open, At: self},
		{In: flow.Path + " *", Names: "read_text read_bytes iterdir rglob", Do: flow.Read, At: self},
		{In: flow.Path, Names: "glob walk", Do: flow.Read, At: self},
		{In: flow.Path + " *", Names: "write_text write_bytes unlink", Do: flow.Write, At: self},
		{In: flow.Path, Names: "mkdir rmdir touch chmod symlink_to hardlink_to", Do: flow.Write, At: self},
		{In: flow.Path, Names: "rename replace", Do: flow.Move, At: self},
		{In: "os", Names: "listdir scandir walk", Do: flow.Read, Key: "path top"},
		{In: "glob", Names: "glob iglob", Do: flow.Read, Key: "pathname"},
		{In: "os", Names: "remove unlink rmdir removedirs mkdir makedirs chmod chown truncate", Do: flow.Write, Key: "path name"},
		{In: "os", Names: "rename renames replace", Do: flow.Move, Key: "src"},
		{In: "os", Names: "link symlink", Do: flow.Copy, Key: "src"},
		{In: "shutil", Names: "copy copy2 copyfile copytree", Do: flow.Copy, Key: "src"},
		{In: "shutil", Names: "move", Do: flow.Move, Key: "src"},
		{In: "shutil", Names: "rmtree", Do: flow.Write, Key: "path"},

		// Paths.
		{In: "pathlib", Names: "Path PurePath PosixPath PurePosixPath", Do: flow.Join, Gives: flow.Path},
		{Names: "Path", Do: flow.Alias, Gives: "pathlib.Path"}, // a fragment may leave out its imports
		{In: flow.Path, Names: "joinpath expanduser", Do: flow.Join, At: self, Gives: flow.Path},
		{In: flow.Path, Names: "resolve absolute as_posix", Do: flow.Same, At: self},
		{In: flow.Path, Names: "with_name", Do: flow.Sibling, At: self},
		{In: "pathlib.Path", Names: "home", Do: flow.Fixed, Key: flow.Path, Gives: "~"},
		{In: "pathlib.Path", Names: "cwd", Do: flow.Fixed, Key: flow.Path, Gives: "."},
		{In: "os", Names: "getcwd", Do: flow.Fixed, Gives: "."},
		{In: "os.path", Names: "join expanduser expandvars", Do: flow.Join},
		{In: "os.path", Names: "abspath realpath normpath", Do: flow.Same},
		{In: "os.path", Names: "dirname", Do: flow.Parent},
		{In: "os os.path", Names: "sep", Do: flow.Constant, Gives: "/"},
		{In: "os", Names: "devnull", Do: flow.Constant, Gives: "/dev/null"},
		{Names: "__file__", Do: flow.Constant, Gives: use.Here + "/" + use.Hole},
		{In: "sys", Names: "executable", Do: flow.Constant, Gives: "python3"},

		// The environment.
		{In: "os", Names: "environ environb", Do: flow.Environ},
		{In: "os", Names: "getenv getenvb", Do: flow.Getenv, Key: "key"},
		{In: "os.environ os.environb", Names: "get pop setdefault", Do: flow.Getenv, Key: "key"},
		{In: "os.environ", Names: "copy", Do: flow.Same, At: self},

		// Code that cannot be read.
		{Names: "eval exec compile execfile", Do: flow.Evaluate},
		{In: "runpy", Names: "run_path run_module", Do: flow.Load},
		{In: "importlib.util", Names: "spec_from_file_location", Do: flow.Load, At: 1, Key: "location"},
		{In: "types", Names: "FunctionType CodeType", Do: flow.Evaluate},
		{Names: "ctypes cffi", Do: flow.Native},
		{In: "pickle marshal dill cloudpickle", Names: "loads", Do: flow.Unpickle},
		{In: "base64", Names: "b64decode urlsafe_b64decode b32decode b85decode a85decode decodebytes", Do: flow.Make, Gives: flow.Decoded},
		{In: "zlib bytes binascii", Names: "decompress fromhex unhexlify", Do: flow.Make, Gives: flow.Decoded},
		{Names: "__import__", Do: flow.Load, Key: "name"},
		{In: "importlib", Names: "import_module __import__", Do: flow.Load, Key: "name"},
		{Names: "getattr", Do: flow.Getattr},
		{Names: "os subprocess shutil socket pty importlib asyncio", Do: flow.Powerful},
		{Names: "builtins __builtins__", Do: flow.Alias, Gives: flow.Globals},
		{In: "sys", Names: "modules", Do: flow.Alias, Gives: flow.Globals},
		{Names: "globals", Do: flow.Make, Gives: flow.Globals},
		{In: "os.path shutil subprocess pathlib glob", Names: "os", Do: flow.Alias, Gives: "os"},
		{Names: "posix nt", Do: flow.Alias, Gives: "os"},
		{Names: "posixpath", Do: flow.Alias, Gives: "os.path"},

		// Strings, lists and dictionaries.
		{Names: "str list tuple sorted vars", Do: flow.Same},
		{In: "os", Names: "fspath", Do: flow.Same},
		{In: "shutil", Names: "which", Do: flow.Same},
		{In: "functools", Names: "partial", Do: flow.Partial},
		{In: "shlex", Names: "split", Do: flow.Split},
		{In: "*", Names: "strip rstrip lstrip encode decode copy", Do: flow.Same, At: self},
		{In: "*", Names: "format", Do: flow.Format, At: self},
		{In: "*", Names: "join", Do: flow.Glue, At: self},
		{In: "*", Names: "split", Do: flow.Split, At: self},
		{In: "*", Names: "get", Do: flow.Lookup, At: self},
		{In: "*", Names: "items", Do: flow.Entries, At: self},
		{In: "*", Names: "keys", Do: flow.Entries, At: self, Gives: "keys"},
		{In: "*", Names: "values", Do: flow.Entries, At: self, Gives: "values"},
	})
})
