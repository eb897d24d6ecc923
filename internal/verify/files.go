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

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/verify/internal/worker"
	"github.com/clawguard/clawguard/manifest"
)

// langData stands for the language of a file that holds no code.
const langData = ""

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

// languageOf goes by a file's shebang, and else by its name.
func languageOf(file *manifest.Content, text string) string {
	if rest, ok := strings.CutPrefix(text, "#!"); ok {
		first, _, _ := strings.Cut(rest, "\n")
		for word := range strings.FieldsSeq(first) {
			switch name := path.Base(word); {
			case programs.LanguageOf(name) != nil:
				return programs.LanguageOf(name).Name
			case name == "uv":
				return programs.Python
			case name != "env" && name != "npx" && name[0] != '-' && !strings.Contains(name, "=") && word[0] != '[':
				return name
			}
		}
	}
	if l := programs.LanguageOfFile(file.Path); l != nil {
		return l.Name
	}
	return langData
}

func isMarkdown(file string) bool {
	lang := programs.LanguageOfFile(file)
	return lang != nil && lang.Name == programs.Markdown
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
	// guesses are the calls that only sentences or well-known clients suggest.
	calls, guesses []call
	// examples are the fences of Python and JavaScript. They are read apart, into shown.
	examples []*fence
	shown    *found
	// inHook is the file whose frontmatter's hooks are being read, and firstHook is where a skill's first one is.
	inHook    string
	firstHook place
	// leadIn is the last line of prose, if it introduces what follows. inToolList says that the prose is a declaration.
	leadIn     string
	inToolList bool
	// listening says that some code is a server. launching says of each file of code whether it may start one.
	listening bool
	launching map[string]bool
	// secretUses are those of each secret variable, and sentAt the variables that each request carries.
	secretUses map[string][]secretUse
	sentAt     map[place][]string
	// imports holds the files that import each service's client.
	imports map[*secret.Service][]string
	// logins are those that code needs, and clones says that it clones some repository.
	logins []login
	clones bool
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
	f.downloaded, f.launching = map[[2]string]bool{}, map[string]bool{}
	f.secretUses, f.sentAt, f.imports = map[string][]secretUse{}, map[place][]string{}, map[*secret.Service][]string{}
	f.budget = &budget{meter: meter, work: map[string]*work{}}
	for i := range files {
		f.files[files[i].Path] = &files[i]
		if filename.IsSkillFile(files[i].Path) {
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
		f.source(file.Path, programs.Markdown, text) // an agent reads it, whatever its first line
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
		before := len(f.calls)
		f.code(place{file: name, line: 1}, lang, text)
		if lang != programs.Markdown {
			f.guessFromCode(name, text, f.calls[before:])
		}
		if lang == programs.Shell && slices.ContainsFunc(f.calls[before:], readsSecret) {
			f.uses(place{file: name, line: 1}, secretsInShell(text))
		}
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
	if own := languageOf(file, text); lang == langData && own != programs.Markdown {
		lang = own
	}
	f.source(name, cmp.Or(lang, programs.Shell), text)
}

func (f *found) binary(name string) {
	f.cannotRead(place{file: name}, KindBinary, name, "a binary file or an archive may hold code that cannot be read")
}

func (f *found) cannotRead(at place, kind, subject, message string) {
	if f.spend(at, 0, 1) {
		f.unread = append(f.unread, at.finding(kind, subject, message))
	}
}
