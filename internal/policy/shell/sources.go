package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// sources returns what the line turns into words. It is complete once the whole line is read.
func (r *reader) sources() *action.Sources {
	if r.from == nil {
		r.from = new(action.Sources)
	}
	return r.from
}

// sourcesOf returns the sources of a path, or nil if the line does not compute it.
func (r *reader) sourcesOf(name string) *action.Sources {
	if r.inScript() || holes(name)&computed == 0 && (r.st.dir != "" || isAbs(name)) {
		return nil
	}
	for rest := name; !known(rest); {
		var h hole
		_, h, rest, _ = cutHole(rest)
		r.notePlaces(h.guess)
	}
	return r.sources()
}

// takesWords reports whether an action may turn its input into words.
func takesWords(a action.Action) bool {
	return a.From != nil || len(a.Argv) > 0 && programs.TakeWords.Has(programs.BaseName(a.Argv[0].Text))
}

// noteSources records some actions whose output becomes words.
func (r *reader) noteSources(actions []action.Action) {
	if r.inScript() || !r.spend(len(actions)) {
		return
	}
	for _, a := range actions {
		switch {
		case a.Unknown:
		case a.Kind == action.Net && a.Role == action.Operand:
			r.sources().Downloaded = true
		case a.Kind == action.Read && !a.NamesOnly && (a.Search == nil || a.Search.Shows != action.NoLines):
			r.noteFile(a.Dir, a.Target)
		case len(a.Argv) > 0:
			r.noteProgram(&a)
		}
	}
}

func (r *reader) noteFile(dir, name string) {
	if known(name) && !r.inScript() {
		r.sources().Files = append(r.sources().Files, under(cmp.Or(dir, r.ctx.Dir), name))
	}
}

func (r *reader) noteProgram(a *action.Action) {
	c, from := programs.Parse(a.Argv), r.sources()
	from.Decoded = from.Decoded || c.Decodes()
	from.Downloaded = from.Downloaded || programs.Downloaders.Has(c.Name)
	if strings.Contains(a.Argv[0].Text, "/") {
		r.noteFile(a.Dir, a.Argv[0].Text)
	}
	if programs.PrintArguments.Has(c.Name) || c.Script().Inline {
		for _, word := range a.Argv[1:] {
			r.notePlaces(word.Text)
		}
	}
}

// noteInput records what a statement's redirects give it, if it turns that into words.
func (r *reader) noteInput(f files) {
	if f.input == nil && len(f.reads) == 0 || !r.spend(len(r.out)-f.from) {
		return
	}
	if f.input != nil && (r.capturing > 0 || slices.ContainsFunc(r.out[f.from:], takesWords)) {
		r.notePlaces(knownPart(*f.input))
	}
	if r.disk.held || slices.ContainsFunc(r.out[f.from:], takesWords) {
		for _, name := range f.reads {
			r.noteFile(f.st.dir, name)
		}
	}
}

// notePlaces records the paths in a text that do not start in the current folder.
func (r *reader) notePlaces(text string) {
	if r.inScript() || !r.spend(len(text)/bytesPerStep) {
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\n\"'\\|,;:=#%(){}", c) }) {
		word = paths.ExpandHome(word, r.ctx.Home)
		if (isAbs(word) || word == ".." || strings.Contains(word, "../")) && strings.Trim(word, "/") != "" && len(word) <= maxPath && r.spend(statCost) {
			r.sources().Places = append(r.sources().Places, under(cmp.Or(r.st.dir, r.ctx.Dir), word))
		}
	}
}
