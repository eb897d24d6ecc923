package verify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/verify/internal/worker"
	"github.com/clawguard/clawguard/manifest"
)

// The languages that are read. Any other name is of one that is not.
const (
	langData     = ""
	langMarkdown = "Markdown"
	langShell    = "shell"
	langPython   = "Python"
	langJS       = "JavaScript"
)

// language says how files and programs of one language are named.
type language struct {
	name                     string
	extensions, interpreters []string
	// inline lists the options whose value is code.
	inline []string
}

var languages = []language{
	{langMarkdown, split(".md .markdown .mdx .mdc"), nil, nil},
	{langShell, split(".sh .bash .zsh .ksh .command .bats"), split("sh bash zsh dash ash ksh source ."), nil},
	{langPython, split(".py .pyw"), split("python pypy py"), split("-c")},
	{langJS, split(".js .mjs .cjs .jsx .ts .mts .cts .tsx"), split("node nodejs bun deno tsx ts-node"), split("-e --eval -p --print eval")},
	{"Ruby", split(".rb"), split("ruby"), split("-e")},
	{"Perl", split(".pl .pm"), split("perl"), split("-e -E")},
	{"PHP", split(".php"), split("php"), split("-r")},
	{"R", split(".r .rmd"), split("Rscript"), split("-e")},
	{"Lua", split(".lua"), split("lua"), split("-e")},
	{"AppleScript", split(".applescript .scpt"), split("osascript"), split("-e")},
	{"PowerShell", split(".ps1 .psm1"), split("pwsh powershell"), nil},
	{name: "Windows script", extensions: split(".bat .cmd .vbs")},
	{name: "Go", extensions: split(".go")},
	{name: "Rust", extensions: split(".rs")},
	{name: "C or C++", extensions: split(".c .cc .cpp .cxx .mm")},
	{name: "C# or F#", extensions: split(".cs .csx .fs .fsx")},
	{name: "a JVM language", extensions: split(".java .kt .kts .scala .groovy .gradle .clj")},
	{name: "Swift", extensions: split(".swift")},
	{name: "a notebook", extensions: split(".ipynb")},
	{name: "make", extensions: split(".mk makefile gnumakefile justfile")},
	{name: "a scripting language", extensions: split(".fish .csh .nu .awk .tcl .jl .m .ex .exs .dart .hs .zig .nim .el")},
}

// media are the extensions of binary files that hold no code for a skill to run.
var media = split(`.png .jpg .jpeg .gif .webp .ico .icns .bmp .tif .tiff .avif .heic .pdf .ttf .otf .woff .woff2 .eot
	.mp3 .wav .ogg .flac .m4a .mp4 .mov .webm .docx .xlsx .pptx .odt .ods .odp .parquet .npy`)

// programMagic starts an executable, whatever its name.
var programMagic = []string{"\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm"}

func split(words string) []string { return strings.Fields(words) }

// pattern compiles on first use, so that other commands start no slower for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// interpreted returns the language that a program runs, or nil.
func interpreted(program string) *language {
	name := path.Base(program)
	if name != "." {
		name = strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.")
	}
	for i := range languages {
		if slices.Contains(languages[i].interpreters, name) {
			return &languages[i]
		}
	}
	return nil
}

// languageOf goes by a file's shebang, and else by its name.
func languageOf(file *manifest.Content, text string) string {
	if rest, ok := strings.CutPrefix(text, "#!"); ok {
		first, _, _ := strings.Cut(rest, "\n")
		for word := range strings.FieldsSeq(first) {
			switch name := path.Base(word); {
			case interpreted(name) != nil:
				return interpreted(name).name
			case name == "uv":
				return langPython
			case name != "env" && name != "npx" && name[0] != '-' && !strings.Contains(name, "=") && word[0] != '[':
				return name
			}
		}
	}
	name := strings.ToLower(path.Base(file.Path))
	for _, l := range languages {
		if slices.Contains(l.extensions, path.Ext(name)) || slices.Contains(l.extensions, name) {
			return l.name
		}
	}
	return langData
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// decode returns a file as text with LF line ends, unless it is binary.
func decode(data []byte) (text string, ok bool) {
	if isUTF16(data) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is not UTF-16 becomes U+FFFD
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), true
}

// found is all that was read from a skill's files.
type found struct {
	skillFile string
	// frontmatter and prose are the parts of the SKILL.md that are not code.
	frontmatter string
	prose       []string
	calls       []call
	// examples are the fences of Python and JavaScript, which are read apart.
	examples []*fence
	// unread is the code that could not be read.
	unread, hidden []Finding

	files map[string]*manifest.Content
	// done marks each file and language that has been read, and started those that are run.
	done, started map[[2]string]bool
	// downloaded marks, for each file, the paths that it downloads to.
	downloaded map[[2]string]bool
	// depth is how many programs' code is being read, one inside another.
	depth int
	*budget
}

func scan(files []manifest.Content, meter *worker.Meter) *found {
	f := &found{skillFile: "SKILL.md", files: make(map[string]*manifest.Content, len(files)), done: map[[2]string]bool{}, started: map[[2]string]bool{}}
	f.downloaded = map[[2]string]bool{}
	f.budget = &budget{meter: meter, work: map[string]*work{}}
	for i := range files {
		f.files[files[i].Path] = &files[i]
		if strings.EqualFold(files[i].Path, "SKILL.md") {
			f.skillFile = files[i].Path
		}
	}
	for i := range files {
		meter.Charge(files[i].Path)
		f.file(&files[i])
	}
	meter.Charge("")
	return f
}

func (f *found) file(file *manifest.Content) {
	at := place{file: file.Path}
	if file.Fault != nil {
		f.cannotRead(at, KindUnreadable, file.Path, "the file cannot be read: "+file.Fault.Error())
		return
	}
	isProgram := slices.ContainsFunc(programMagic, func(magic string) bool { return bytes.HasPrefix(file.Data, []byte(magic)) })
	if slices.Contains(media, strings.ToLower(path.Ext(file.Path))) && !isProgram && !bytes.HasPrefix(file.Data, []byte("#!")) {
		return
	}
	text, ok := decode(file.Data)
	if !ok {
		f.binary(file.Path)
		return
	}
	f.hidden = append(f.hidden, hiddenIn(file.Path, text)...)
	if file.Path == f.skillFile {
		f.source(file.Path, langMarkdown, text) // an agent reads it, whatever its first line
	}
	f.source(file.Path, languageOf(file, text), text)
	if path.Base(file.Path) == "package.json" && f.fits(file.Path, file.Data) {
		f.packageScripts(file.Path, text)
	}
}

// packageScripts reads the commands that npm runs, some of them on installing.
func (f *found) packageScripts(name, text string) {
	var fields map[string]json.RawMessage
	var scripts map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil || json.Unmarshal(fields["scripts"], &scripts) != nil {
		return // npm finds no scripts either
	}
	before, _, _ := strings.Cut(text, `"scripts"`)
	at := place{name, 1 + strings.Count(before, "\n")}
	for _, key := range slices.Sorted(maps.Keys(scripts)) {
		if command, ok := scripts[key].(string); ok {
			f.commands(at, command)
		}
	}
}

// source reads a whole file in a language, once.
func (f *found) source(name, lang, text string) {
	if key := [2]string{name, lang}; !f.done[key] && lang != langData && f.fits(name, f.files[name].Data) {
		f.done[key] = true
		f.code(place{file: name, line: 1}, lang, text)
	}
}

// run reads one of the skill's own files that is run, in the language of its
// interpreter or else its own. So code cannot hide in a file that looks like data.
func (f *found) run(at place, name, lang string) {
	if f.downloaded[[2]string{at.file, name}] {
		f.cannotRead(at, KindPipedCode, shown(name), "it runs "+shown(name)+", a download that cannot be read before it runs")
	}
	file, key := f.files[name], [2]string{name, lang}
	if file == nil || f.started[key] {
		return
	}
	f.started[key] = true
	text, ok := decode(file.Data)
	if !ok {
		f.binary(name)
		return
	}
	if own := languageOf(file, text); lang == langData && own != langMarkdown {
		lang = own
	}
	f.source(name, cmp.Or(lang, langShell), text)
}

func (f *found) binary(name string) {
	f.cannotRead(place{file: name}, KindBinary, name, "a binary file or an archive may hold code that cannot be read")
}

func (f *found) cannotRead(at place, kind, subject, message string) {
	if f.spend(at, 0, 1) {
		f.unread = append(f.unread, at.finding(kind, subject, message))
	}
}
