package verify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// maxReach is the most reach that is listed for a skill.
const maxReach = 2 * maxDrafted

var (
	// standIn matches the words that authors put where the user's own host, path or package goes,
	// and paths on the author's own machine.
	standIn = pattern(`(?i)[/(:.@]your[-_]|/(owner|org|user|username|path/to)/|^Package\((package|pkg|package[-_]name)\)|\.\.\.|^mcp__server(__|$)|` +
		`^\w+\(/(home|Users)/|^WebFetch\(https://[^./]*/`)
	// exampleHost matches the names that are reserved for documents.
	exampleHost = pattern(`(^|\.)example(\.(com|org|net))?$`)
	unreadCode  = reach.Reach{Kind: reach.Hidden, Target: "code that cannot be read beforehand"}
)

// survey lists a skill's reach. The policy finds it, by judging each call under the Project grant alone.
type survey struct {
	*found
	// project are the rules of that grant, and held those of the skill's own declaration.
	project, held *policy.Rules
	list          []Reach
	seen          map[Reach]bool
	// lacking is the reach of commands and code that the declaration does not grant, and used the grants that some reach needs.
	lacking []Reach
	used    map[string]bool
	// declared is that declaration, and pairs are the hosts of each secret variable under it.
	declared *manifest.Declaration
	pairs    map[string][]secret.Binding
	// notOnlyHTTPS marks the hosts that are reached in another way too.
	notOnlyHTTPS map[string]bool
	// userLogins are the variables of the logins whose hosts only the user's machine tells.
	userLogins []string
}

// origin says where some calls were found.
type origin struct {
	from Source
	// example marks what the skill may never do, and guessed what only a pattern in some text suggests.
	example, guessed bool
}

func surveyOf(id string, d *manifest.Declaration, f *found) (s *survey, err error) {
	s = &survey{found: f, seen: map[Reach]bool{}, used: map[string]bool{}}
	if s.project, err = compile(id, withProject(nil)); err != nil {
		return nil, err
	}
	if s.held, err = compile(id, d); err != nil {
		return nil, err
	}
	s.declared, s.pairs, s.notOnlyHTTPS = d, f.pairsUnder(d), map[string]bool{}
	defer f.meter.Charge("")
	for _, c := range f.calls {
		s.call(c, s.originOf(c.file))
	}
	for _, c := range f.guesses {
		o := s.originOf(c.file)
		o.guessed = true
		s.call(c, o)
	}
	for _, c := range f.exampleCalls() {
		s.call(c, origin{from: FromProse, example: true})
	}
	s.listLogins()
	s.unreadCode()
	s.plugin(id)
	s.declaration(d)
	s.dropRepeats()
	s.dropImpliedHosts()
	return s, nil
}

// originOf tells code from prose, and the pages that an agent follows from those that it may look things up in.
func (f *found) originOf(file string) origin {
	folders := strings.Split(path.Dir(file), "/")
	if !isMarkdown(file) {
		return origin{from: FromCode, example: slices.ContainsFunc(folders, sampleFolders.Has) && !f.isStarted(file)}
	}
	return origin{from: FromProse, example: !filename.OpensAsSkillFile(path.Base(file)) && folders[0] != "commands" && folders[0] != "agents"}
}

// sampleFolders hold code that is there to be read, or to test the skill.
const sampleFolders programs.Set = "examples example samples tests test __tests__ evals fixtures"

// isStarted reports whether one of the skill's commands runs a file.
func (f *found) isStarted(file string) bool {
	return slices.ContainsFunc([]string{langData, programs.Shell, programs.Python, programs.JavaScript}, func(lang string) bool {
		return f.started[[2]string{file, lang}]
	})
}

func explain(rules *policy.Rules, c call) []policy.Step {
	if c.actions != nil {
		return rules.ExplainActions(c.tool, c.actions)
	}
	served := servedTool(c.tool)
	_, steps := rules.Explain(&served)
	return steps[:min(1, len(steps))]
}

// servedTool returns a call of a tool by name, with its server if the name is mcp__SERVER__TOOL or mcp__SERVER.
func servedTool(name string) policy.Call {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if !isMCP {
		return policy.Call{Tool: name}
	}
	server, tool, _ := strings.Cut(rest, "__")
	return policy.Call{Tool: cmp.Or(tool, "*"), Served: &policy.Served{Server: server}}
}

func (s *survey) call(c call, o origin) {
	s.meter.Charge(c.file)
	steps := explain(s.project, c)
	var held []policy.Step
	printing := false // the last command was a builtin such as echo, whose words are only text
	for i := range steps {
		step := &steps[i]
		if len(step.Argv) > 0 {
			printing = step.Role == action.Builtin
		}
		if step.Role == action.Mention && printing {
			continue
		}
		if url := step.URL; step.Kind == action.Net && step.Role != action.Mention && (url.Scheme != "https" || url.Port != 443) {
			s.notOnlyHTTPS[url.Host] = true
		}
		for _, ruled := range s.reachOf(c, step) {
			x, o := portable(ruled, c, step, o), o
			if x.Kind == 0 || !isMeant(x, step, o) {
				continue
			}
			if step.Role == action.Mention && i > 0 && steps[i-1].Unknown && x.Target == step.Path { // it stands for that computed path
				x.Target = subjectOf(&steps[i-1])
			}
			o.example = o.example || o.from == FromProse && standIn().MatchString(x.Entry)
			if held == nil {
				held = explain(s.held, c)
			}
			ruling := held[i].Manifest
			if isComputedPath(step) && !denies(ruling) {
				ruling, ruled = inFolder(s.held, c, step.Kind, x.Target).Manifest, reach.Reach{}
			}
			r := describe(x, c.plus(int(step.Line)), o)
			r.Guard = outcome(c, r, ruled, ruling)
			if step.Role != action.Variable || !s.variable(step.Action.Target, r, o) {
				s.note(r, ruling, o)
			}
		}
	}
}

// note lists some reach, and keeps whether the declaration has or lacks its grant.
func (s *survey) note(r Reach, ruling *policy.Ruling, o origin) {
	s.used[r.Entry] = true
	if ruling != nil {
		s.used[ruling.Rule] = true
	}
	if s.add(r) && r.Entry != "" && !o.example && !o.guessed && (r.Guard == Asked || r.Guard == Confined) {
		s.lacking = append(s.lacking, r)
	}
}

// reachOf returns the reach that the policy finds in a step.
func (s *survey) reachOf(c call, step *policy.Step) []reach.Reach {
	switch p := step.Protection; {
	case s.isOwnServer(c.file, step):
		return nil
	case step.Role == action.Mention && paths.Within(step.Path, skillDir): // a computed path, which may well be absolute
		return nil
	case p != nil && p.Reach == nil:
		return []reach.Reach{{Kind: reach.HostCommand, Target: "something that touches ClawGuard itself (" + subjectOf(step) + ")"}}
	case p != nil:
		return p.Reach
	case step.Manifest == nil:
		return nil
	case step.Role == action.Mention && (step.Kind != action.Net || exampleHost().MatchString(step.URL.Host)):
		return nil
	}
	for _, x := range step.Manifest.Reach {
		if isComputedPath(step) && inFolder(s.project, c, step.Kind, x.Target).Protection != nil {
			return nil // the step that names what is known of the path has that protection
		}
	}
	return step.Manifest.Reach
}

func isComputedPath(step *policy.Step) bool {
	return step.Unknown && (step.Kind == action.Read || step.Kind == action.Write)
}

// inFolder judges the use of some file in a folder, as the sandbox would once the path is known.
func inFolder(rules *policy.Rules, c call, kind action.Kind, folder string) policy.Step {
	return rules.ExplainActions(c.tool, []action.Action{{Kind: kind, Target: folder + "/x", Dir: workspace}})[0]
}

// portable gives some reach the narrowest entry that holds on any machine, or returns the zero value.
func portable(x reach.Reach, c call, step *policy.Step, o origin) reach.Reach {
	switch {
	case x.Protected():
	case c.actions == nil && x.Kind == reach.Server:
		return policy.ReachOfEntry(c.tool)
	case step.Kind == action.Read || step.Kind == action.Write:
		return fileReach(x, step)
	case x.Kind == reach.Repository && strings.HasSuffix(x.Entry, "/*)") && o.from == FromCode: // the sandbox sees only the host
		host, _, _ := strings.Cut(x.Target, "/")
		return reach.Reach{Kind: reach.Host, Target: host, Entry: reach.Entry("WebFetch", "domain:"+host, "")}
	}
	return x
}

// isMeant reports whether some reach is more than an accident of how a script or a document is written.
func isMeant(x reach.Reach, step *policy.Step, o origin) bool {
	switch {
	case x.Protected():
		return true
	case step.Kind == action.Exec && step.Unknown: // it is listed with the code that cannot be read
		return false
	case step.Role == action.Variable: // code hands its whole environment to what it starts, and the sandbox filters that
		return step.Action.Target != "*" && step.Action.Target == strings.ToUpper(step.Action.Target)
	case o.from != FromProse || x.Kind == reach.Download:
		return true
	}
	return x.Entry != "" // else it is a placeholder, which the agent fills in
}

// fileReach narrows the reach of a path to that path or, if only its start is known, to that folder.
// It returns the zero value for the whole home, a folder above the project, and other skills' files.
func fileReach(x reach.Reach, step *policy.Step) reach.Reach {
	name, inside := step.Path, ""
	if i := strings.IndexAny(name, "*?[{"); i >= 0 {
		name, inside = path.Dir(name[:i]+"x"), "/**"
	} else if name == "" {
		name, inside = x.Target, "/**"
	}
	nearSkill := paths.Within(name, imaginaryRoot) && !paths.Within(name, home) && !paths.Within(name, path.Dir(workspace))
	if nearSkill || name == home || paths.Within(workspace, name) {
		return reach.Reach{}
	}
	return reach.Reach{Kind: x.Kind, Target: name, Entry: reach.Entry(toolOf[step.Kind], name, inside)}
}

func describe(x reach.Reach, at place, o origin) Reach {
	x.Target = shown(x.Target)
	r := Reach{Entry: shown(x.Entry), What: x.What(), From: o.from, File: at.file, Line: at.line, Example: o.example, Kind: x.Kind}
	r.What = strings.TrimSuffix(r.What, ", which this project does not list") // no real project has been looked at
	switch {
	case x.Protected() && x.Kind != reach.Loopback && x.Kind != reach.Private:
		r.Entry, r.Risk = "", x.Risk()
	case x == reach.UnknownHost:
		r.Risk = "its files do not say where it sends data"
	case x.Span() == reach.Once, x.Kind == reach.Private:
		r.Risk = x.Risk()
	default:
		r.Risk = x.Caution()
	}
	return r
}

// outcome says what becomes of some reach, given the ruling of the skill's own declaration.
// ruled is how that would name the reach, or the zero value if any question is about it.
func outcome(c call, r Reach, ruled reach.Reach, ruling *policy.Ruling) Outcome {
	switch {
	case c.hook:
		return Unguarded
	case reach.Reach{Kind: r.Kind}.Protected():
		return Protected
	case denies(ruling):
		return Denied
	case ruling == nil, ruling.Reach == nil, ruled.Kind != 0 && !slices.Contains(ruling.Reach, ruled):
		return Declared
	case r.From == FromCode && r.Kind != reach.Tool && r.Kind != reach.Server:
		return Confined
	}
	return Asked
}

// add lists some reach, and reports whether it is new.
func (s *survey) add(r Reach) bool {
	key := Reach{Entry: cmp.Or(r.Entry, r.What), From: r.From, Guard: r.Guard, Example: r.Example}
	if s.seen[key] || len(s.list) == maxReach {
		return false
	}
	s.seen[key], s.list = true, append(s.list, r)
	return true
}

// unreadCode lists the code that may do anything, as far as can be told.
func (s *survey) unreadCode() {
	list := func(at place, x reach.Reach) {
		o := s.originOf(at.file)
		r := describe(x, at, o)
		if r.Guard = Asked; o.from == FromCode {
			r.Guard = Confined
		}
		s.add(r)
	}
	for _, c := range s.calls {
		downloads := slices.ContainsFunc(c.actions, func(a action.Action) bool { return policy.Step{Target: policy.Target{Action: a}}.Downloads() })
		for _, a := range c.actions {
			switch {
			case a.Kind != action.Exec || !a.Unknown:
			case downloads && strings.HasPrefix(a.Target, "a script from"):
				list(c.plus(int(a.Line)), reach.Reach{Kind: reach.Download, Target: "a script from a pipe"})
			case strings.HasPrefix(a.Target, "a script from"):
				list(c.plus(int(a.Line)), unreadCode)
			}
		}
	}
	for _, f := range slices.Concat(s.unread, s.passed) {
		if s.originOf(f.File).from == FromCode {
			list(place{f.File, f.Line}, unreadCode)
		}
	}
	if s.firstHook.file != "" {
		s.add(Reach{What: "have the host run the commands under hooks in its frontmatter", From: FromDeclaration, File: s.firstHook.file, Line: s.firstHook.line,
			Guard: Unguarded, Risk: "they run with all your access, and no guard sees them", Kind: reach.Command})
	}
}

// dropRepeats leaves out each example of what the skill asks for anyway, and puts the rest in order of file and line.
func (s *survey) dropRepeats() {
	asked := map[string]bool{}
	for _, r := range s.list {
		asked[r.What] = asked[r.What] || !r.Example
	}
	s.list = slices.DeleteFunc(s.list, func(r Reach) bool { return r.Example && asked[r.What] })
	slices.SortStableFunc(s.list, func(a, b Reach) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
}
