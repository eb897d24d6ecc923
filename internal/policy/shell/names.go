package shell

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// printNames print the names that they are given.
const printNames programs.Set = "ls realpath readlink echo"

// followNames takes the names that a line lists for files that it reads, if some program is
// given a file that is known only at run time: `ls ~/.ssh/* | xargs cat`.
func (r *reader) followNames() {
	if !slices.ContainsFunc(r.out, takesUnknownFile) {
		return
	}
	readsUnknown := !r.inScript() && slices.ContainsFunc(r.out, readsUnknownFile)
	for i, a := range r.out {
		r.out[i].NamesOnly = false
		if !readsUnknown || len(a.Argv) == 0 || !printNames.Has(a.Argv[0].Text) {
			continue
		}
		for _, word := range a.Argv[1:] {
			if !word.Unknown && a.Dir != "" && (isAbs(word.Text) || strings.HasPrefix(word.Text, ".")) && len(word.Text) <= maxPath {
				r.out = append(r.out, action.Action{Kind: action.Read, Role: action.Mention, Target: word.Text, Dir: a.Dir})
			}
		}
	}
}

func readsUnknownFile(a action.Action) bool { return a.Kind == action.Read && a.Unknown }

func takesUnknownFile(a action.Action) bool {
	if a.Role != action.Direct || !slices.ContainsFunc(a.Argv, func(word action.Word) bool { return word.Unknown }) {
		return readsUnknownFile(a)
	}
	p := programs.Lookup(a.Argv[0].Text)
	return p == nil || p.Operands != programs.Named
}
