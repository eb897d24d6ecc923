package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"net/netip"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/manifest"
)

// Confinement says what a running program may reach. It judges each path and host
// as a command's operand, with a grant from one skill and a block from none. A kind
// that a manifest leaves unscoped gets the workspace, or public hosts. Nobody can be
// asked, so an ask refuses, and no mode waives anything. It is safe for concurrent use.
type Confinement struct {
	rules []*Rules
	call  Call
	// skillFolders are those of other skills, which the Project grant lets it read.
	skillFolders []string
}

// Confine joins the rules of one or more skills, compiled under one policy.
// Conditions test the source, principal, tenant and labels of call.
func Confine(call Call, rules ...*Rules) (*Confinement, error) {
	if len(rules) == 0 {
		return nil, errors.New("a sandbox needs the rules of a skill or a policy")
	}
	declared := slices.DeleteFunc(slices.Clone(rules), func(r *Rules) bool { return r.skill.Declaration == nil })
	if len(declared) > 0 { // an undeclared skill adds no grants
		rules = declared
	}
	call.Params = nil
	c := &Confinement{call: call}
	for _, r := range rules {
		r = new(*r)
		r.Policy = r.eager()
		r.undivert(rules...)
		if r.teamRules != nil {
			r.teamRules = new(*r.teamRules)
			r.teamRules.undivert(rules...)
		}
		c.rules = append(c.rules, r)
	}
	if c.hasProject() {
		c.skillFolders = c.findSkillFolders()
	}
	_, err := rules[0].protections.index()
	return c, err
}

// Access is how far a program may go with a path. A lower value is stricter.
type Access uint8

// The levels of access.
const (
	// Forbidden is a path that a protection, a block or an operator's rule singles out.
	Forbidden Access = iota
	// Ungranted is any other that is refused. It may be read if it is an installed program.
	Ungranted
	// Ordinary is a variable that may be passed on, unless its value seems to hold a secret.
	Ordinary
	Granted
)

var outsideWorkspace = &Ruling{Reason: OutOfScope, Rule: "allowed tools", Why: "a skill with no scope for it is confined to the workspace"}

// Use is a running program's use of a file.
type Use struct {
	// Kind is a read or a write.
	Kind action.Kind
	// Path is absolute, clean and free of links. Named is the path that led there, if it is another.
	Path, Named string
	// Type is the file's, as in [fs.FileMode.Type].
	Type fs.FileMode
	// Unprotected leaves the built-in protections out.
	Unprotected bool
}

// File judges a use, with no look at the disk. The ruling is nil if it is granted.
func (c *Confinement) File(u Use) (Access, *Ruling) {
	target := func(suffix string) *Target {
		t := &Target{Action: action.Action{Kind: u.Kind, Role: action.Operand}, Path: u.Path + suffix, running: true}
		if u.Named != "" {
			t.Written = u.Named + suffix
		}
		return t
	}
	// A folder is protected if all in it is, so one may be called .env or .git.
	if u.Type.IsDir() && !u.Unprotected && u.Path != "/" {
		if ruling := c.rules[0].protections.check(target("/")); ruling != nil {
			return Forbidden, ruling
		}
		u.Unprotected = true
	}
	// A link stands for whatever its target holds, so none may be called .claude or .git.
	if u.Type == fs.ModeSymlink && u.Kind == action.Write {
		whole := target("")
		whole.Recursive = true
		if access, ruling := c.judge(whole, !u.Unprotected); access == Forbidden {
			return access, ruling
		}
	}
	return c.judge(target(""), !u.Unprotected)
}

// Folder judges the names that a folder does not hold yet, at any depth. A rule
// that picks among names does not show in it.
func (c *Confinement) Folder(kind action.Kind, dir string) Access {
	dir = strings.TrimSuffix(dir, "/")
	near, _ := c.File(Use{Kind: kind, Path: dir + unnamed[:2]})
	far, _ := c.File(Use{Kind: kind, Path: dir + unnamed})
	return min(near, far)
}

// Scoped reports whether every manifest has a scope for a kind. One that has none gets the workspace.
func (c *Confinement) Scoped(kind action.Kind) bool {
	return !slices.ContainsFunc(c.rules, func(r *Rules) bool { return !r.scoped[kind] || r.hasProject })
}

// unnamed is a deep path that no pattern spells, as none may hold a NUL.
const unnamed = "/\x00/\x00/\x00/\x00/\x00/\x00/\x00/\x00"

// Host returns the refusal of a URL, or nil.
func (c *Confinement) Host(url hosts.URL) *Ruling {
	_, ruling := c.judge(&Target{Action: action.Action{Kind: action.Net, Role: action.Operand}, URL: url}, true)
	return ruling
}

// ByRequest reports whether a host is granted for only some methods or paths, so that each request must be judged.
func (c *Confinement) ByRequest(connection hosts.URL) bool {
	best := connection
	best.BestCase = true
	return c.Host(connection) != nil && c.Host(best) == nil
}

// Address returns the refusal of an address to which a granted URL's name led, or
// nil. A protected one needs an exception, for itself or for the name.
func (c *Confinement) Address(url hosts.URL, address netip.AddrPort) *Ruling {
	dialled, err := hosts.Parse(url.Scheme + "://" + address.String())
	if err != nil {
		return unreadable(err.Error())
	}
	t := Target{Action: action.Action{Kind: action.Net, Role: action.Operand}, URL: dialled}
	t.URL.Partial = true
	name := url
	name.BestCase = false
	for _, r := range c.rules {
		if ruling := r.protections.check(&t); ruling != nil && r.protections.hostExceptions.First(&url, 0) == none {
			return ruling
		}
		ruling := c.singlesOut(r, t.URL)
		if url.BestCase && ruling == c.singlesOut(r, name) { // a rule on a path of any host has judged the request itself
			best := t.URL
			best.BestCase = true
			ruling = c.singlesOut(r, best)
		}
		if ruling != nil && dialled.Host != url.Host {
			return ruling
		}
	}
	return nil
}

// singlesOut returns the ruling of the block or the rule that names a URL, unless that allows.
func (c *Confinement) singlesOut(r *Rules, url hosts.URL) *Ruling {
	q, t := c.query(r, action.Net), Target{Action: action.Action{Kind: action.Net, Role: action.Operand}, URL: url}
	ruling := heavier(r.entries.singlesOut(&q, &t), r.rules.singlesOut(&q, &t))
	if above := r.enforcedTeam(); above != nil {
		ruling = heavier(above.rules.singlesOut(&q, &t), ruling)
	}
	return ruling
}

func (c *Confinement) query(r *Rules, kind action.Kind) (q query) {
	q.start(&c.call, &r.skill)
	q.tool, q.confined = kind.String(), true
	return q
}

func (c *Confinement) judge(t *Target, protected bool) (Access, *Ruling) {
	var lacking, refusal, teams *Ruling
	granted := false
	for _, r := range c.rules {
		q := c.query(r, t.Kind)
		t.own, t.approved = false, false
		if ruling := r.protect(t); ruling != nil && (protected || ruling == r.ownWrite) {
			return Forbidden, ruling
		}
		grant, rule := c.permit(r, &q, t), r.ruleOnRunning(&q, t)
		switch access, ruling := r.refusedByTeam(&q, t, grant); access {
		case Forbidden:
			return access, ruling
		case Ungranted:
			teams = ruling
		default:
		}
		if r.agreed != nil && !objects(grant) {
			if within := c.permit(r.agreed, &q, t); objects(within) {
				grant = within
			}
		}
		if r.settledBySkill(rule, grant) {
			rule = nil
		}
		if grant == nil && t.Kind != action.Net && !t.own && !r.protections.inWorkspace(t.Path) {
			grant = outsideWorkspace
		}
		switch {
		case grant == nil || grant.Effect == Allow:
			granted = true
		case grant.Reason != InBlockedTools && r.limitsSecretAt(t.URL.Host): // another skill's grant must not lift that limit
			refusal = heavier(refusal, grant)
		case grant.Reason != InBlockedTools:
			lacking = grant
		case r.entries.singlesOut(&q, t) != nil:
			return Forbidden, grant
		default:
			refusal = grant
		}
		if rule != nil && rule.Effect != Allow {
			if r.rules.singlesOut(&q, t) != nil {
				return Forbidden, rule
			}
			refusal = heavier(refusal, rule)
		}
	}
	if !granted {
		refusal = heavier(lacking, refusal)
	}
	if refusal = cmp.Or(teams, refusal); refusal != nil {
		return Ungranted, refusal
	}
	return Granted, nil
}

// ruleOnRunning is [Policy.rule] for a running program.
func (r *Rules) ruleOnRunning(q *query, t *Target) *Ruling {
	rule := r.rule(q, t)
	if rule != nil && rule.catchAll && t.own && t.Kind == action.Read { // or no granted script could start
		return nil
	}
	return rule
}

func (p *protections) inWorkspace(path string) bool {
	return slices.ContainsFunc(p.workspaces, func(dir string) bool { return dir != "" && paths.Within(path, dir) })
}

// singlesOut returns the ruling of the first clause with a pattern that matches,
// unless that allows.
func (s *ruleSet) singlesOut(q *query, t *Target) *Ruling {
	for id := s.next(q, t, 0); id != none; id = s.next(q, t, id+1) {
		c := &s.clauses[id]
		switch holds := c.binds(q, t); {
		case holds == no, !c.specific:
		case c.ruling.Effect != Allow:
			return c.ruling
		case holds == yes:
			return nil
		}
	}
	return nil
}

// Variable judges an environment variable. It is Granted if a manifest names it, and Ordinary under the
// Project grant if the name does not look secret. It is Forbidden if it is the guard's own, or a manifest blocks it.
func (c *Confinement) Variable(name string) Access {
	if slices.Contains(secretVariables, name) || strings.HasPrefix(name, "CLAWGUARD_") {
		return Forbidden
	}
	access := func(r *Rules) Access {
		switch {
		case grantsVariable(r.skill.Declaration, name):
			return Granted
		case r.hasProject && !programs.LooksSecret(name):
			return Ordinary
		}
		return Ungranted
	}
	granted := Ungranted
	for _, r := range c.rules {
		switch d := r.skill.Declaration; {
		case d == nil:
		case grantsVariable(&manifest.Declaration{AllowedTools: d.BlockedTools}, name):
			return Forbidden
		default:
			granted = max(granted, min(access(r), access(cmp.Or(r.agreed, r))))
		}
	}
	return granted
}

func grantsVariable(d *manifest.Declaration, name string) bool {
	return slices.ContainsFunc(variables(d), func(pattern string) bool { return matchStars(pattern, name) })
}
