package verify

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/manifest"
)

const (
	// few is the most subcommands of a program, or paths in the workspace, that are granted one by one.
	few = 6
	// rounds bounds drafting. A new scope confines what passed before, so one round is not enough.
	rounds = 5
	// maxDrafted is more grants than a declaration may hold, even if many are dropped as covered.
	maxDrafted = 2 * limits.MaxEntries
	// PlaceholderHost stands for hosts that only a run shows. It can never resolve.
	PlaceholderHost = "replace-me.invalid"
	someHost        = "WebFetch(domain:" + PlaceholderHost + ")"
	// readWorkspace is what a program that works on the whole project needs in the sandbox.
	readWorkspace = "Read(./**)"
)

var (
	subcommand = pattern(`^[a-z@][\w@/.-]*$`)
	plainWord  = pattern(`^(\$\{CLAUDE_SKILL_DIR\}|~)?[\w./+@-]*$`)
	asksRead   = pattern(`(?i)\b(read|review|analy[sz]e|inspect|examine|scan)\b`)
	asksWrite  = pattern(`(?i)\b(write|save|edit|create|generate|update|modify|refactor|implement)\b`)
)

// Grant is one entry that [Init] offers.
type Grant struct {
	Entry string `json:"entry"`
	// Why says where the need for it was seen.
	Why string `json:"why"`
	// Caution is set on a grant that allows more than it seems to, or needs mending.
	Caution string `json:"caution,omitempty"`
}

// drafter gathers grants.
type drafter struct {
	declared manifest.Declaration
	grants   map[string]Grant
}

// draftProject returns the Project grant, and then the reach that a skill needs and its declaration lacks.
func draftProject(skill Skill, f *found) ([]Grant, error) {
	s, err := surveyOf(skill.ID, withProject(skill.Declaration), f)
	if err != nil {
		return nil, err
	}
	d := drafter{declared: *cmp.Or(skill.Declaration, &manifest.Declaration{}), grants: map[string]Grant{}}
	for _, r := range s.list {
		d.addReach(r)
	}
	if len(d.grants) > maxDrafted {
		return nil, errTooManyGrants
	}
	d.dropCovered()
	d.joinPackages()
	if hasProject(skill.Declaration) {
		return d.sorted(), nil
	}
	return append([]Grant{projectGrant}, d.sorted()...), nil
}

var (
	projectGrant     = Grant{Entry: manifest.Project, Why: "to read, write and run programs in the project"}
	errTooManyGrants = fmt.Errorf("the skill's code needs more than %d grants; split the skill, or write broader grants by hand", maxDrafted)
)

// addReach offers the entry for some reach, if the skill lacks it.
func (d *drafter) addReach(r Reach) {
	if r.Entry != "" && !r.Example && !r.undrafted && (r.Guard == Asked || r.Guard == Confined) {
		d.add(r.Entry, (&manifest.Problem{File: r.File, Line: r.Line, Message: "to " + r.What}).Error(), r.Risk)
	}
}

// joinPackages grants a whole scope in place of more than a few of its packages.
func (d *drafter) joinPackages() {
	scopes := map[string][]Grant{}
	for _, grant := range d.sorted() {
		if scope, _, ok := strings.Cut(grant.Entry, "/"); ok && strings.HasPrefix(scope, "Package(@") {
			scopes[scope] = append(scopes[scope], grant)
		}
	}
	for scope, grants := range scopes {
		if len(grants) <= few {
			continue
		}
		for _, grant := range grants {
			delete(d.grants, grant.Entry)
		}
		d.add(scope+"/*)", fmt.Sprintf("%s; and %d more", grants[0].Why, len(grants)-1), "")
	}
}

func (d *drafter) sorted() []Grant {
	return slices.SortedFunc(maps.Values(d.grants), func(a, b Grant) int { return cmp.Compare(a.Entry, b.Entry) })
}

// draftList returns the narrowest grants that a skill's code needs and its closed list
// lacks, in order. It offers no bare Bash or WebFetch, and nothing that is blocked.
func draftList(skill Skill, f *found) ([]Grant, error) {
	d := drafter{declared: *cmp.Or(skill.Declaration, &manifest.Declaration{}), grants: map[string]Grant{}}
	if skill.Declaration == nil {
		d.fromProse(f)
	}
	s, err := surveyOf(skill.ID, withProject(skill.Declaration), f)
	if err != nil {
		return nil, err
	}
	for _, r := range s.list { // these come first, as they grant their hosts too
		if r.Kind == reach.BoundSecret {
			d.addReach(r)
		}
	}
	for round := 0; ; round++ {
		before := len(d.grants)
		declaration := d.declared
		declaration.AllowedTools = slices.Concat(declaration.AllowedTools, slices.Sorted(maps.Keys(d.grants)))
		j, err := judge(skill.ID, &declaration, f)
		if err != nil {
			return nil, err
		}
		d.programs(j.missing)
		d.others(j.missing)
		if round == 0 {
			d.confine(j, skill.Declaration == nil)
			d.fromHints(j, f)
		}
		if len(d.grants) > maxDrafted {
			return nil, errTooManyGrants
		}
		if len(d.grants) == before || round == rounds {
			d.keepProject(j.project)
			d.dropCovered()
			return d.sorted(), nil
		}
	}
}

// add offers an entry, if it is new and can be declared.
func (d *drafter) add(entry, why, caution string) {
	if len(d.grants) > maxDrafted {
		return // the draft has failed
	}
	if _, offered := d.grants[entry]; offered || slices.Contains(d.declared.AllowedTools, entry) || slices.Contains(d.declared.BlockedTools, entry) {
		return
	}
	if len(entry) > limits.MaxEntrySize || strings.Contains(entry, "`") || policy.Validate("", &manifest.Declaration{AllowedTools: []string{entry}}) != nil {
		return
	}
	d.grants[entry] = Grant{entry, why, caution}
}

func (n need) why() string {
	return (&manifest.Problem{File: n.file, Line: n.line, Message: subjectOf(n.step)}).Error()
}

// programs grants each program by its subcommands or scripts, if all its uses have one of a few.
func (d *drafter) programs(missing []need) {
	uses := map[string][]need{}
	var builtin *need
	for _, n := range missing {
		switch s := n.step; {
		case s.Kind != action.Exec:
		case s.Role == action.Direct:
			name := spelled(s.Dir, s.Argv[0].Text)
			uses[name] = append(uses[name], n)
		case builtin == nil && s.Role == action.Builtin:
			builtin = &n
		}
	}
	if builtin != nil && len(uses) == 0 {
		d.add("Bash(echo:*)", builtin.why(), "") // a grant of any program covers the builtins
	}
	for name, needs := range uses {
		narrow := map[string]need{}
		for _, n := range slices.Backward(needs) {
			narrow[name+leadingWords(n.step)] = n
		}
		_, whole := narrow[name]
		for command := range narrow { // a narrow grant that was tried and did not match
			_, tried := d.grants["Bash("+command+":*)"]
			whole = whole || tried
		}
		if whole || len(narrow) > few && programs.LanguageOf(name) == nil {
			narrow = map[string]need{name: needs[0]}
		}
		for command, n := range narrow {
			d.add("Bash("+command+":*)", n.why(), commandCaution(command))
		}
	}
}

func isSubcommand(word action.Word) bool { return !word.Unknown && subcommand().MatchString(word.Text) }

// leadingWords returns the arguments that say what a program does, after a space.
func leadingWords(s *policy.Step) string {
	name, args := s.Argv[0].Text, s.Argv[1:]
	switch {
	case len(args) == 0 || args[0].Unknown || args[0].Text == "":
	case programs.TakeSubcommand.Has(name) && isSubcommand(args[0]):
		return " " + args[0].Text
	case args[0].Text == "--version":
		return " --version"
	case programs.LanguageOf(name) == nil:
	case args[0].Text == "-m" && len(args) > 1 && isSubcommand(args[1]):
		return " -m " + args[1].Text
	case plainWord().MatchString(shown(args[0].Text)) && (s.Dir != "" || !isRelative(args[0].Text)):
		return " " + spelled(s.Dir, args[0].Text)
	}
	return ""
}

// spelled returns a program or a script as a grant must name it.
func spelled(dir, word string) string {
	if isRelative(word) && dir != workspace || path.IsAbs(word) {
		if !path.IsAbs(word) {
			word = dir + "/" + word
		}
		word = shown(path.Clean(word))
	}
	if plainWord().MatchString(word) {
		return word
	}
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return `~/"` + rest + `"`
	}
	return `"` + word + `"`
}

func commandCaution(command string) string {
	name, rest, _ := strings.Cut(command, " ")
	open := programs.LanguageOf(name) != nil && (rest == "" || rest[0] == '-' && !strings.HasPrefix(rest, "-m ") && rest != "--version")
	if open || programs.RunAnything.Has(path.Base(name)) && rest == "" || programs.RunAnything.Has(name+"/"+rest) {
		return "it can run any code, and so amounts to a bare Bash"
	}
	return ""
}

// others grants tools, hosts and paths.
func (d *drafter) others(missing []need) {
	inWorkspace := [action.Net]map[string]need{action.Read: {}, action.Write: {}}
	for _, n := range missing {
		switch s := n.step; {
		case s.Kind == action.Exec:
		case s.Kind == action.Net:
			d.host(n)
		case s.Kind == action.Use, s.Role == action.ByName:
			if !strings.ContainsAny(n.tool, "*()") {
				d.add(n.tool, n.why()+n.tool, "")
			}
		case paths.Within(s.Path, workspace):
			if _, seen := inWorkspace[s.Kind][s.Path]; !seen {
				inWorkspace[s.Kind][s.Path] = n
			}
		default:
			d.path(n)
		}
	}
	for kind, needs := range inWorkspace {
		for _, name := range slices.Sorted(maps.Keys(needs)) {
			if len(needs) <= few {
				d.path(needs[name])
			} else {
				d.add(toolOf[kind]+"(./**)", needs[name].why(), "")
			}
		}
	}
}

func (d *drafter) host(n need) {
	host := n.step.URL.Host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if host == "" || strings.Contains(host, "*") {
		d.add(someHost, n.why(), "it stands for hosts that only a run shows; put those in its place")
		return
	}
	d.add("WebFetch(domain:"+host+")", n.why(), protectedCaution(n.step))
}

// path grants a path or, if a rule cannot spell that, the nearest folder that it can.
func (d *drafter) path(n need) {
	name := n.step.Path
	for !plainWord().MatchString(strings.NewReplacer("*", "", " ", "").Replace(shown(name))) || strings.HasSuffix(name, " ") {
		name = path.Dir(name)
	}
	caution := protectedCaution(n.step)
	if name == "/" || name == home {
		caution = "it covers every file under " + shown(name)
	}
	if name != n.step.Path || name == "/" || name == home || name == workspace {
		name = path.Join(name, "**")
	}
	d.add(toolOf[n.step.Kind]+"("+shown(name)+")", n.why(), caution)
}

// keepProject sees that a first scope for paths does not hide the project from such a program as git.
func (d *drafter) keepProject(n *need) {
	if n == nil {
		return
	}
	scopes := func(kind action.Kind, narrowed []string) (drafted []string) {
		entries := slices.Concat(d.declared.AllowedTools, slices.Sorted(maps.Keys(d.grants)))
		for _, text := range entries {
			entry, _ := manifest.ParseEntry(text) // each has been read before
			_, offered := d.grants[text]
			if policy.KindOf(entry.Tool) != kind {
				continue
			} else if !offered || narrowed != nil || !entry.Scoped || entry.Scope == "./**" {
				return nil
			}
			drafted = append(drafted, text)
		}
		return drafted
	}
	if scopes(action.Read, d.declared.FSRead) != nil {
		d.add(readWorkspace, n.why()+" reads the project", "")
	}
	if writes := scopes(action.Write, d.declared.FSWrite); writes != nil {
		grant := d.grants[writes[0]]
		grant.Caution = cmp.Or(grant.Caution, "in the sandbox, "+n.step.Argv[0].Text+" can write only what is granted; if it changes the project, grant Write(./**)")
		d.grants[writes[0]] = grant
	}
}

// dropCovered takes back each path that is inside a folder which is offered too.
func (d *drafter) dropCovered() {
	for entry := range d.grants {
		for i, r := range entry {
			if r != '/' || !strings.HasPrefix(entry, "Read(") && !strings.HasPrefix(entry, "Write(") {
				continue
			}
			for _, folder := range []string{entry[:i] + ")", entry[:i] + "/**)"} {
				if _, offered := d.grants[folder]; offered && folder != entry {
					delete(d.grants, entry)
				}
			}
		}
	}
}

func protectedCaution(s *policy.Step) string {
	if s.Protection == nil {
		return ""
	}
	return "the built-in protection " + s.Protection.Rule + " stops it all the same"
}

// confine gives a host scope to the programs that are being granted, though they
// would pass without one, and offers the workspace for computed paths.
func (d *drafter) confine(j *judgement, undeclared bool) {
	granting := map[place]bool{}
	for _, n := range j.missing {
		granting[n.place] = true
	}
	var computed []need
	hosts := d.declared.NetHosts != nil || declaredSecrets(j.declaration) != nil ||
		slices.ContainsFunc(d.declared.AllowedTools, func(entry string) bool { return strings.HasPrefix(entry, "WebFetch") })
	for _, n := range slices.Concat(j.unconfined, j.missing) {
		switch s := n.step; {
		case s.Kind == action.Net && granting[n.place] && s.URL.Host != "":
			d.host(n)
			hosts = true
		case s.Kind == action.Exec && len(s.Argv) > 0 && programs.Downloaders.Has(path.Base(s.Argv[0].Text)):
			computed = append(computed, n)
		case undeclared && s.Unknown && s.Role != action.Operand && s.Kind != action.Net:
			d.add(toolOf[s.Kind], n.why(), "")
		}
	}
	if !hosts && len(computed) > 0 {
		d.host(computed[0])
	}
}

func (d *drafter) fromProse(f *found) {
	if slices.ContainsFunc(f.prose, asksWrite().MatchString) {
		d.add("Write", "the prose asks for files to be written", "")
	}
	if len(d.grants) > 0 || slices.ContainsFunc(f.prose, asksRead().MatchString) {
		d.add("Read", "the prose asks for files to be read", "")
	}
}

// fromHints grants the programs that the metadata requires and no code shows, and
// the variables that it requires or that hold secrets.
func (d *drafter) fromHints(j *judgement, f *found) {
	entries := slices.Concat(d.declared.AllowedTools, slices.Collect(maps.Keys(d.grants)))
	for _, name := range required(f.frontmatter, "bins") {
		shown := slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, "Bash("+name+" ") })
		program := []action.Action{{Kind: action.Exec, Argv: []action.Word{{Text: name}}, Dir: workspace}}
		if ruling := j.rules.ExplainActions("Bash", program)[0].Manifest; !shown && isProgramName(name) && denies(ruling) && ruling.Reason != policy.InBlockedTools {
			d.add("Bash("+name+":*)", "metadata: requires.bins", commandCaution(name))
		}
	}
	variable := func(name, why string) {
		if isProgramName(name) && !declaresEnv(j.declaration, name) && j.pairs[name] == nil && !strings.HasPrefix(name, "ZG_") && !strings.HasPrefix(name, "CLAWGUARD_") {
			d.add("Env("+name+")", why, policy.ReachOfEntry("Env("+name+")").Caution())
		}
	}
	for _, name := range required(f.frontmatter, "env") {
		variable(name, "metadata: requires.env")
	}
	for _, note := range j.report.Notes {
		if note.Kind == KindSecretEnv {
			variable(note.Subject, (&manifest.Problem{File: note.File, Line: note.Line, Message: "$" + note.Subject}).Error())
		}
	}
}
