package sandbox

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// noteUse tells the skills of a file operation that has been granted.
func (a *access) noteUse(r *supervisor.Request) {
	kind := action.Write
	if r.Op == supervisor.Read {
		kind = action.Read
	}
	for _, name := range []string{r.Path, r.To.Path} {
		if name == "" || isProcOrDev(name) || a.plan.inScratch(name) {
			continue
		}
		a.rules.NoteFile(kind, name)
	}
	if r.To.Path != "" { // a file is moved or linked to where it can be read only if it could be read before
		a.rules.NoteFile(action.Read, r.Path)
	}
}

// noteVariables tells the skills of those that the command is given. Whether it reads them cannot be seen.
func (p *Plan) noteVariables() {
	names := make([]string, len(p.Env))
	for i, entry := range p.Env {
		names[i], _, _ = strings.Cut(entry, "=")
	}
	p.rules.NoteVariables(names)
}
