package programs

import (
	"path"
	"slices"
	"strings"
)

// Language says how the files and the interpreters of one language are named.
type Language struct {
	Name                     string
	extensions, interpreters Set
	// inline lists the options whose value is code.
	inline Set
}

// The names of the languages that ClawGuard can read.
const (
	Markdown   = "Markdown"
	Shell      = "shell"
	Python     = "Python"
	JavaScript = "JavaScript"
)

// InterpreterSettings are interpreters' options whose value is neither code nor a script.
const InterpreterSettings Set = "-W -X -r --require --import --loader --env-file --input-type -o -O"

var languages = []Language{
	{Markdown, ".md .markdown .mdx .mdc", "", ""},
	{Shell, ".sh .bash .zsh .ksh .command .bats", "sh bash zsh dash ash ksh source .", ""},
	{Python, ".py .pyw", "python pypy py", "-c"},
	{JavaScript, ".js .mjs .cjs .jsx .ts .mts .cts .tsx", "node nodejs bun deno tsx ts-node", "-e --eval -p --print eval"},
	{"Ruby", ".rb", "ruby", "-e"},
	{"Perl", ".pl .pm", "perl", "-e -E"},
	{"PHP", ".php", "php", "-r"},
	{"R", ".r .rmd", "Rscript", "-e"},
	{"Lua", ".lua", "lua", "-e"},
	{"AppleScript", ".applescript .scpt", "osascript", "-e"},
	{"PowerShell", ".ps1 .psm1", "pwsh powershell", ""},
	{Name: "Windows script", extensions: ".bat .cmd .vbs"},
	{Name: "Go", extensions: ".go"},
	{Name: "Rust", extensions: ".rs"},
	{Name: "C or C++", extensions: ".c .cc .cpp .cxx .mm"},
	{Name: "C# or F#", extensions: ".cs .csx .fs .fsx"},
	{Name: "a JVM language", extensions: ".java .kt .kts .scala .groovy .gradle .clj"},
	{Name: "Swift", extensions: ".swift"},
	{Name: "a notebook", extensions: ".ipynb"},
	{Name: "make", extensions: ".mk makefile gnumakefile justfile"},
	{Name: "a scripting language", extensions: ".fish .csh .nu .awk .tcl .jl .m .ex .exs .dart .hs .zig .nim .el"},
}

// LanguageOf returns the language that a program runs, whatever its folder and version, or nil.
func LanguageOf(program string) *Language {
	name := path.Base(program)
	if name != "." {
		name = strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.")
	}
	return findLanguage(func(l Language) bool { return l.interpreters.Has(name) })
}

// LanguageOfFile returns the language that a file's name stands for, or nil.
func LanguageOfFile(file string) *Language {
	name := strings.ToLower(path.Base(file))
	return findLanguage(func(l Language) bool { return l.extensions.Has(path.Ext(name)) || l.extensions.Has(name) })
}

func findLanguage(test func(Language) bool) *Language {
	if i := slices.IndexFunc(languages, test); i >= 0 {
		return &languages[i]
	}
	return nil
}

// TakesCode reports whether an option, or the last of a group such as -ne, has code as its value.
func (l *Language) TakesCode(option string) bool {
	if len(option) > 2 && len(option) < 6 && option[0] == '-' && option[1] != '-' {
		option = "-" + option[len(option)-1:]
	}
	return l.inline.Has(option)
}
