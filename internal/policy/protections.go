package policy

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/policy/search"
)

// protections are the built-in protections, with the operator's exceptions.
type protections struct {
	// listed returns the protected paths, and index compiles them as they are written.
	// Each does its work once. With lazy, paths that resemble none of them need no index.
	listed func() []protectedPath
	index  func() (*protectedPaths, error)
	lazy   bool
	// linkedForReads holds where the links among them lead, for the paths that may not
	// be read, and linkedForWrites for the others. Each looks at the disk once.
	linkedForReads, linkedForWrites func() *protectedPaths
	aliases                         []Alias
	home                            string

	// approved are the entries of the protected reach that the owner has said yes to.
	approved       []string
	exceptions     []string
	pathExceptions paths.Index
	excepted       []paths.Pattern
	hostExceptions hosts.Index
	exceptedHosts  []hosts.Pattern
	workspaces     []string
	// allow is the command that adds an exception, less its target, or else teamsExceptions.
	allow string
	// holdsSecrets says that this process has the guard's secrets in its environment.
	holdsSecrets bool
}

// protectedPaths indexes the paths that list describes.
type protectedPaths struct {
	paths paths.Index
	list  []protectedPath
}

type protectedPath struct {
	*class
	pattern paths.Pattern
	// text is the pattern, and link is the protected link that leads to it, if any.
	text, link string
	// root is the path itself, if the pattern is one.
	root string
	// readable says that only writing is refused.
	readable bool
}

func newProtections(in scope, guardHome string, source Source, exceptions []string) (*protections, error) {
	p := &protections{lazy: true, allow: "clawguard policy allow", aliases: AliasesInEnvironment(), exceptions: exceptions, home: in.base.Home,
		holdsSecrets: slices.ContainsFunc(secretVariables, func(name string) bool { return os.Getenv(name) != "" })}
	p.workspaces = resolveAll(in.workspaces)
	guard := *guardClass
	if guardHome != "" {
		guard.touched = append([]string{paths.Escape(guardHome)}, guard.touched...)
	}
	for _, file := range source.Private {
		guard.touched = append(slices.Clip(guard.touched), paths.Escape(file))
	}
	guard.written = slices.Clone(guard.written)
	if source.Path != "" && !source.Optional {
		p.allow += " --policy " + Quote(source.Path)
	}
	// A policy file may be a link to anywhere.
	files, _ := source.Files() // loading reports a failure
	for _, file := range append(files, source.Path) {
		if path.IsAbs(file) {
			guard.written = append(guard.written, paths.Escape(file))
		}
	}
	if program, err := os.Executable(); err == nil && isGuardProgram(program) {
		for _, name := range []string{"clawguard", "clawguard-hook", filepath.Base(program)} {
			guard.written = append(guard.written, paths.Escape(filepath.Join(filepath.Dir(program), name)))
		}
	}
	p.listed = sync.OnceValue(func() []protectedPath { return p.list(&guard) })
	p.index = sync.OnceValues(func() (*protectedPaths, error) { return compileProtected(p.listed(), in.base) })
	p.searchLinks(in.base, files)
	for _, target := range exceptions {
		if err := p.except(target, in); err != nil {
			return nil, fmt.Errorf("exceptions: %q: %w", target, err)
		}
	}
	return p, nil
}

func resolveAll(folders []string) (resolved []string) {
	for _, folder := range folders {
		found, _ := paths.Resolve("/", folder, false) // one that does not resolve holds nothing
		resolved = append(resolved, found.Path)
	}
	return resolved
}

// noProtectedPaths returns protections that cover no path.
func noProtectedPaths() *protections {
	empty := func() *protectedPaths { return &protectedPaths{} }
	return &protections{index: func() (*protectedPaths, error) { return empty(), nil }, linkedForReads: empty, linkedForWrites: empty}
}

// Protect adds aliases to a policy from [NewLazy] that has judged nothing yet.
func (p *Policy) Protect(aliases ...Alias) {
	p.protections.aliases = append(p.protections.aliases, aliases...)
	if p.team != nil {
		p.team.Protect(aliases...)
	}
}

// list returns the paths of every class, with guard in place of the guard's usual ones.
func (p *protections) list(guard *class) []protectedPath {
	entries := make([]protectedPath, 0, 256)
	for _, c := range pathClasses {
		if c == guardClass {
			c = guard
		}
		for i, patterns := range [][]string{c.touched, c.written} {
			for _, text := range withAliases(patterns, p.aliases, p.home) {
				entries = append(entries, protectedPath{class: c, text: text, readable: i == 1})
			}
		}
	}
	for _, workspace := range p.workspaces {
		for _, folder := range checkout.HookFolders(workspace, p.home) {
			if folder = filepath.ToSlash(folder); folder != os.DevNull && !paths.Within(workspace, folder) {
				entries = append(entries, protectedPath{class: toolingClass, text: paths.Escape(folder), readable: true})
			}
		}
	}
	return entries
}

// compileProtected follows no link but those to the home itself. A [linkSearch] follows the rest.
func compileProtected(entries []protectedPath, base paths.Base) (*protectedPaths, error) {
	homes := []string{base.Home}
	if home, err := paths.Resolve("/", base.Home, false); err == nil && !base.AsWritten && home.Path != base.Home {
		homes = append(homes, home.Path)
	}
	base.AsWritten = true
	index := &protectedPaths{list: make([]protectedPath, 0, len(entries))}
	for _, entry := range entries {
		for _, base.Home = range homes {
			if err := index.protect(entry, entry.alone, base); err != nil {
				return nil, err
			} else if entry.text[0] != '~' {
				break
			}
		}
	}
	return index, nil
}

// protect adds a path and, unless it is alone, what is inside it.
func (s *protectedPaths) protect(entry protectedPath, alone bool, base paths.Base) error {
	pattern, err := paths.ParsePattern(entry.text, base, true)
	if err != nil {
		return fmt.Errorf("protecting %s: %w", entry.text, err)
	}
	if alone {
		pattern = pattern.Alone()
	}
	if root := paths.ExpandHome(entry.text, base.Home); path.IsAbs(root) && !strings.Contains(entry.text, "*") {
		entry.root = root
	}
	entry.pattern = pattern
	s.paths.Add(pattern, int32(len(s.list)))
	s.list = append(s.list, entry)
	return nil
}

// IsHostException reports whether an exception is about a host, not a path.
// Only protected hosts need one, so whatever else it says is a path.
func IsHostException(target string) bool {
	if strings.Contains(target, "://") {
		return true
	}
	if strings.ContainsAny(target[:min(len(target), 1)], "./~$") {
		return false
	}
	url, err := hosts.Parse(sampleURL(target))
	return err == nil && url.Private() || target == "::1"
}

func (p *protections) except(target string, in scope) error {
	if IsHostException(target) {
		pattern, err := hosts.ParsePattern(target, false)
		if err == nil {
			p.hostExceptions.Add(pattern, 0)
			p.exceptedHosts = append(p.exceptedHosts, pattern)
		}
		return err
	}
	for _, base := range in.bases(target) {
		pattern, err := paths.ParsePattern(target, base, false)
		if err != nil {
			return err
		}
		p.pathExceptions.Add(pattern, 0)
		p.excepted = append(p.excepted, pattern)
	}
	return nil
}

var revealsSecrets = &Ruling{Reason: PolicyDenied, Rule: guardClass.rule, Firm: true, Why: "the built-in protection " + guardClass.rule +
	" covers the guard's own secret variables (" + strings.Join(secretVariables, ", ") + "); name the other variables that you need, as in `printenv PATH`"}

// check returns the denial of an action, or nil.
func (p *protections) check(t *Target) *Ruling {
	switch {
	case t.Kind == action.Exec:
		if changesGuard(t.Argv) || stopsGuard(t.Argv) {
			return p.deny(guardClass, "")
		} else if t.Role == action.Variable && p.revealsGuard(t.Target) {
			return revealsSecrets
		}
		if ruling := p.checkHostCommand(t.Argv, t.Env); ruling != nil && !p.lifts(ruling, &Target{}) {
			return ruling
		}
	case t.URL.Host != "":
		if t.URL.Private() && p.hostExceptions.First(&t.URL, 0) == none {
			ruling := p.deny(addressClass, t.URL.Target())
			ruling.Reach = []reach.Reach{reachOfAddress(t.URL)}
			if !p.lifts(ruling, t) {
				return ruling
			}
		} else if p.approved != nil && t.URL.Private() { // an exception must not undo what a yes has granted
			t.approved = t.approved || p.approves(reachOfAddress(t.URL))
		}
	case t.Path != "":
		return p.checkPath(t)
	}
	return nil
}

func (p *protections) checkPath(t *Target) *Ruling {
	index, err := p.indexFor(t)
	if err != nil {
		return unreadable(err.Error())
	}
	ruling := heavier(p.checkAmong(index, t), p.checkAmong(p.linkedForReads(), t))
	if ruling == nil && t.Kind == action.Write {
		return p.checkAmong(p.linkedForWrites(), t)
	}
	return ruling
}

// indexFor returns the protected paths, or none if the target is plainly not among them.
func (p *protections) indexFor(t *Target) (*protectedPaths, error) {
	if !p.lazy || t.Recursive || t.Itself {
		return p.index()
	}
	mayMatch := paths.Resembles(t.Path + "/" + t.Written)
	if slices.ContainsFunc(p.listed(), func(entry protectedPath) bool { return mayMatch(entry.text) }) {
		return p.index()
	}
	return &protectedPaths{}, nil
}

func (p *protections) checkAmong(set *protectedPaths, t *Target) *Ruling {
	index, reads := &set.paths, t.Kind != action.Write
	for _, name := range [...]string{t.Path, t.Written} {
		if name == "" {
			continue
		}
		for id := index.First(name, 0); id != none; id = index.First(name, id+1) {
			if reads && set.list[id].readable || t.ownersOwn && set.list[id].fromSkills {
				continue
			}
			if entry := &set.list[id]; !p.isHarmless(entry.class, t, name) && !p.excepts(entry, t.Path) {
				if ruling := p.denyPath(entry, t, t.Path); !p.lifts(ruling, t) {
					return ruling
				}
			}
		}
	}
	if !t.Recursive && !t.Itself || t.NamesOnly { // a link can stand for a whole folder
		return nil
	}
	for id := index.FirstInside(t.Path, 0); id != none; id = index.FirstInside(t.Path, id+1) {
		inside := set.list[id]
		if reads && inside.readable || t.ownersOwn && inside.fromSkills || t.walked && inside.root == "" {
			continue
		}
		if inside.link != "" && t.walked { // a link's target lies among the user's ordinary files
			continue
		}
		// Of a protected folder that holds the target, the call uses only the target.
		if resolved, err := paths.Resolve("/", inside.root, false); err == nil && !paths.Within(t.Path, resolved.Path) {
			inside.root = resolved.Path
		} else {
			inside.root = t.Path
		}
		// A yes to what is inside is none to the rest of the folder.
		if ruling := p.denyPath(&inside, t, inside.root); !p.excepts(&inside, inside.root) && !p.lifts(ruling, &Target{}) {
			return ruling
		}
	}
	return nil
}

// isHarmless reports whether an action on a protected path, under that name, gives nothing away.
func (p *protections) isHarmless(c *class, t *Target, name string) bool {
	switch {
	case c == dotenvClass && filename.IsTemplate(path.Base(name)):
		return true
	case t.Kind != action.Read || c.read == 0:
		return false
	case c == credentialClass && !t.isDir && path.Ext(t.Path) == ".pub":
		return true
	case c == settingsClass && p.inWorkspace(t.Path):
		// Whoever has the project has the settings that it keeps in git.
		return t.NamesOnly || t.Staged || !t.running && (&search.Walker{Home: p.home}).Tracks(t.Path)
	}
	return t.NamesOnly
}

// excepts reports whether an exception names a protected path, or the link that leads to it.
func (p *protections) excepts(entry *protectedPath, path string) bool {
	return entry.liftable && (p.pathExceptions.First(path, 0) != none || entry.link != "" && p.pathExceptions.First(entry.link, 0) != none)
}

func (p *protections) denyPath(entry *protectedPath, t *Target, target string) *Ruling {
	ruling := p.deny(entry.class, target)
	ruling.Reach = reachOfFile(entry.class, t, target)
	if entry.link != "" {
		ruling.Why = fmt.Sprintf("the link %q leads there, and %s", entry.link, ruling.Why)
	}
	return ruling
}

const teamsExceptions = "the exceptions of the team's policy"

func (p *protections) deny(c *class, target string) *Ruling {
	ruling, lift := &Ruling{Reason: PolicyDenied, Rule: c.rule, Firm: true}, "nothing lifts that, so leave it to the owner, in their own terminal"
	if c.liftable {
		if path.IsAbs(target) {
			target = paths.Escape(target)
		}
		lift = fmt.Sprintf("the operator can lift it with `%s %s`", p.allow, Quote(target))
		if p.allow == teamsExceptions {
			lift = fmt.Sprintf("an admin can lift it by adding %s to %s", Quote(target), teamsExceptions)
		}
	} else if c.write != 0 {
		lift = "the owner can lift that when asked in a chat, or do it by hand"
	}
	ruling.Why = fmt.Sprintf("the built-in protection %s covers %s; %s", c.rule, c.what, lift)
	return ruling
}

// Quote makes text one word of a shell command.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return "TARGET"
	}
	return quoted
}

func (p *protections) revealsGuard(variable string) bool {
	return variable == "*" && p.holdsSecrets || slices.Contains(secretVariables, variable)
}

func isGuardProgram(program string) bool {
	name := path.Base(program)
	return strings.EqualFold(name, "clawguard") || strings.EqualFold(name, "clawguard-hook")
}

// harmfulFlags make a harmless command send files away, spend, write, or read what only a team's admins may.
var harmfulFlags = map[string][]string{
	"verify":     {"--model", "--provider", "--attest", "--sarif="},
	"audit list": {"--team"}, "audit export": {"--team"}, "audit verify": {"--team"},
}

// mayBeFlag reports whether an argument could be one of the flags.
func mayBeFlag(word action.Word, flags []string) bool {
	anyFlag := word.Unknown && (!word.Single || word.Text == "" || word.Text[0] == '-')
	return slices.ContainsFunc(flags, func(flag string) bool { return anyFlag || strings.HasPrefix(word.Text, flag) })
}

// stopsGuard reports whether a program ends processes by name, and is given the guard's.
func stopsGuard(argv []action.Word) bool {
	if len(argv) == 0 {
		return false
	}
	program := path.Base(argv[0].Text)
	return (program == "pkill" || program == "killall") &&
		slices.ContainsFunc(argv[1:], func(word action.Word) bool { return strings.Contains(strings.ToLower(word.Text), "clawguard") })
}

// changesGuard reports whether a program is clawguard, with any but a harmless command.
func changesGuard(argv []action.Word) bool {
	if len(argv) == 0 || !isGuardProgram(argv[0].Text) {
		return false
	}
	command := ""
	for i := 1; i < len(argv); i++ {
		switch word := argv[i]; {
		case word.Unknown:
			return true
		case word.Text == "--help" || word.Text == "-h":
			return i+1 < len(argv) // later words could turn it off
		case word.Text == "--json":
		case word.Text == "--home" || word.Text == "--network" || word.Text == "--env-file":
			if i++; i < len(argv) && argv[i].Unknown {
				return true
			}
		default:
			if command = strings.TrimSpace(command + " " + word.Text); slices.Contains(harmlessCommands, command) {
				return slices.ContainsFunc(argv, func(word action.Word) bool { return mayBeFlag(word, harmfulFlags[command]) })
			} else if strings.Contains(command, " ") {
				return true
			}
		}
	}
	return command != "" && command != "audit" && command != "policy" || !strings.EqualFold(path.Base(argv[0].Text), "clawguard")
}
