package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// Skill is what the calls of one skill are held to.
type Skill struct {
	ID string
	// Dir is the skill's folder, if that is known. It must be absolute.
	Dir string
	// Declaration is nil where no manifest applies, and the policy alone decides.
	Declaration *manifest.Declaration
	// Published says that the declaration is an anchored manifest's, and Editable
	// that the skill's folder is its author's to write to.
	Published, Editable bool
	// Stored says that the declaration is a stored manifest's, whether or not the user has added that skill.
	Stored bool
	// Curated says that it is one of the team's skills, or ships with the host.
	Curated bool
	// Ended says that it only stands in for a skill that can no longer be used, so no requirement binds it.
	Ended bool
	// Badges holds what each of [Policy.Verifiers] says of the manifest.
	Badges map[string]string
	// Agreed, if set, is all that the user has agreed to, where the declaration is a stranger's. A call must pass both.
	Agreed *manifest.Declaration
	// Remotes are the repositories that count as the project's. Nil stands for those that it has when they are first needed.
	Remotes []string
	// None says that no skill is in force. The Project grant then asks only about what destroys.
	None bool
	// Trusted says that the user has granted the skill that. The Project grant then asks about nothing.
	Trusted bool
	// UserBlocks are those of the declaration's blocks that the user has added.
	UserBlocks []string
	// Watched asks for [Decision.Used]. NoteUse, if also set, is told what a confined program uses.
	Watched bool
	NoteUse func([]Used)
}

// Rules are one skill's declaration under one policy. They are safe for concurrent use.
type Rules struct {
	*Policy
	skill Skill
	declared
	// missing answers a kind that nothing grants, and outside one that is granted
	// only within a scope.
	missing, outside  [action.Net + 1]*Ruling
	ownRead, ownWrite *Ruling
	// always holds for every call: a need for confirmation, or the lack of a badge.
	always *Ruling
	// agreed are the rules of [Skill.Agreed], if that is set.
	agreed  *Rules
	remotes func() []string
	// teamRules are the same skill's under the team's policy, if there is one.
	teamRules *Rules
	// diverted are the links that its rules do not follow.
	diverted []Diversion
	// watched holds, by their rulings' Rule, the use of each grant beyond the project. It is nil unless the skill is watched.
	watched map[string][]Used

	// fixed holds the ruling on each tool name that some rule spells, or nil if
	// that depends on the call. other is the same for all other plain names.
	fixed map[string]fixedRuling
	other fixedRuling
}

// fixedRuling is the answer to every call of a tool, with what that uses.
type fixedRuling struct {
	ruling *Ruling
	used   []Used
}

// declared is a declaration, compiled.
type declared struct {
	// entries holds the blocks, and then the grants.
	entries ruleSet
	// scoped marks the kinds for which the manifest has a scope.
	scoped  [action.Net + 1]bool
	spelled map[string]bool
	// hasProject says that it has the Project grant.
	hasProject bool
	// secrets are those that it grants to confined code.
	secrets      []secret.Binding
	secretBlocks []secretBlock
	// mistake is the first entry that had a meaning before secrets and methods had theirs. A stored
	// manifest cannot be mended, so there it keeps that meaning. Anywhere else it is an error.
	mistake error
}

// scopeKey is a frontmatter key that grants a kind within scopes.
type scopeKey struct {
	name   string
	scopes []string
}

func scopeKeys(d *manifest.Declaration) [action.Net + 1]scopeKey {
	return [...]scopeKey{
		action.Exec:  {"allowed-exec-bins", d.ExecBins},
		action.Read:  {"allowed-fs-read", d.FSRead},
		action.Write: {"allowed-fs-write", d.FSWrite},
		action.Net:   {"allowed-net-hosts", d.NetHosts},
	}
}

var (
	unlimited  = &Ruling{Effect: Allow, Why: "no rule or protection forbids it"}
	entryForms = [...]string{action.Use: "it", action.Exec: "Bash(COMMAND)", action.Read: "Read(PATH)", action.Write: "Write(PATH)", action.Net: "WebFetch(domain:HOST)"}
)

// AdviceToAuthor starts the end of a closed list's denial, which says what the skill's author can do.
const AdviceToAuthor = "; its author can add "

// Compile adds a skill to the policy.
func (p *Policy) Compile(skill Skill) (*Rules, error) {
	r, err := p.compileSkill(skill, p.Unmet(skill))
	if err != nil || p.team == nil || p.apart {
		return r, err
	}
	if r.teamRules, err = p.CompileForTeam(skill); err != nil {
		return nil, err
	}
	r.teamRules.undivert(r)
	return r, nil
}

// compileSkill leaves the team's rules out. unmet is the ruling on a requirement that the skill does not meet, if any.
func (p *Policy) compileSkill(skill Skill, unmet *Ruling) (r *Rules, err error) {
	if skill.Dir != "" {
		resolved, err := paths.Resolve("/", skill.Dir, false)
		if err != nil {
			return nil, err
		}
		skill.Dir = resolved.Path
	}
	r = &Rules{Policy: p, skill: skill}
	r.remotes = sync.OnceValue(func() []string {
		if skill.Remotes == nil {
			return reach.Remotes(p.project.Folders[0])
		}
		return skill.Remotes
	})
	if skill.Agreed != nil {
		within := skill
		within.Declaration, within.Agreed = skill.Agreed, nil
		if r.agreed, err = p.compileSkill(within, unmet); err != nil {
			return nil, err
		}
	}
	if skill.Declaration != nil {
		in := p.scope
		in.base.Skill, in.base.Plugin = skill.Dir, p.pluginFolder(&skill)
		if r.declared, err = in.declare(skill.ID, skill.Declaration, skill.UserBlocks...); err != nil {
			return nil, err
		}
		if r.mistake != nil && !skill.Published && !skill.Stored {
			return nil, r.mistake
		}
		if skill.Watched {
			r.watchGrants()
		}
		if skill.Declaration.Constraints.RequireUserConfirmation {
			r.always = &Ruling{Effect: Ask, Reason: ConfirmationRequired, Rule: "require_user_confirmation",
				Why: fmt.Sprintf("the skill %s asks that a person confirm each call", skill.ID)}
		}
	}
	r.always = heavier(r.always, unmet)
	for kind, form := range entryForms {
		if action.Kind(kind) == action.Net && slices.ContainsFunc(r.secrets, r.limitsRequestsWith) {
			form = "WebFetch(METHOD https://HOST/PATH)"
		}
		lift := AdviceToAuthor + form + " under Allowed Tools"
		r.missing[kind] = &Ruling{Reason: NotInAllowedTools, Rule: "allowed tools", Why: fmt.Sprintf("the skill %s does not grant it%s", skill.ID, lift)}
		r.outside[kind] = &Ruling{Reason: OutOfScope, Rule: "allowed tools",
			Why: fmt.Sprintf("that is outside what the skill %s grants%s%s", skill.ID, r.listGrants(action.Kind(kind)), lift)}
	}
	r.ownRead = &Ruling{Effect: Allow, Rule: "own folder", Free: true, Why: "a skill may read its own folder"}
	r.ownWrite = &Ruling{Reason: PolicyDenied, Rule: "own folder", Firm: true, Reach: reachOfEdit(skill.Dir),
		Why: "a skill may not change its own folder, unless the owner approves that when asked in a chat; they can also change it by hand"}
	r.undivert(r)
	r.fixRulings()
	return r, nil
}

// listGrants names the first few scoped grants of a kind, for a message.
func (d *declared) listGrants(kind action.Kind) string {
	const most = 8
	var rules []string
	for _, id := range d.entries.kinds[kind].grants {
		if rules = slices.Compact(append(rules, d.entries.clauses[id].ruling.Rule)); len(rules) > most {
			rules[most] = "…"
			break
		}
	}
	if len(rules) == 0 {
		return ""
	}
	return ", which is " + strings.Join(rules, ", ")
}

const misplaced = "a skill can ask for Project, with no scope, under Allowed Tools. Only the user can grant Trusted or Unconfined, with `clawguard grant`"

var errMethodAmongHosts = errors.New("that key lists only hosts; write a method under Allowed Tools, as in WebFetch(GET https://example.com/*)")

// declare compiles a declaration. Its errors name the entry.
func (s scope) declare(id string, d *manifest.Declaration, userBlocks ...string) (declared, error) {
	compiled, keys := declared{spelled: map[string]bool{}}, scopeKeys(d)
	compiled.entries.clauses = make([]clause, 0, clausesPerRule*(len(d.BlockedTools)+len(d.AllowedTools)))
	var clauses []clause
	inEntry := func(entry string, err error) error { return fmt.Errorf("the SKILL.md of %s: %s: %w", id, entry, err) }
	noteMistake := func(entry string, err error) { compiled.mistake = cmp.Or(compiled.mistake, inEntry(entry, err)) }
	add := func(model clause, tool, scope string) (_ []clause, err error) {
		if clauses, err = s.appendClauses(clauses[:0], model, tool, scope); errors.Is(err, hosts.ErrMethod) {
			noteMistake(model.ruling.Rule, err)
		} else if err != nil {
			return nil, inEntry(model.ruling.Rule, err)
		}
		for _, c := range clauses {
			compiled.scoped[c.kind] = compiled.scoped[c.kind] || scope != "" && !c.broad && c.tool == ""
		}
		return clauses, nil
	}
	grant := func(rule string) clause {
		return clause{ruling: &Ruling{Effect: Allow, Rule: rule, Entry: true, Why: fmt.Sprintf("the skill %s grants %s", id, rule)}}
	}

	for i, text := range slices.Concat(d.BlockedTools, d.AllowedTools) {
		entry, err := manifest.ParseEntry(text)
		if err != nil {
			return compiled, err
		}
		if entry.Tool == "Env" && entry.Scoped {
			continue // a variable for a sandbox, not a tool
		}
		if entry.Tool == secret.Tool {
			if err := compiled.addSecret(text, entry.Scope, i < len(d.BlockedTools)); err != nil {
				noteMistake(text, err)
			} else if strings.Contains(entry.Scope, " ") { // without a host, a block is also on a tool of that name
				continue
			}
		}
		if entry.Tool == manifest.Project || reserved.ForUser(entry.Tool) {
			if text != manifest.Project || i < len(d.BlockedTools) {
				return compiled, fmt.Errorf("the SKILL.md of %s: %s: %s", id, text, misplaced)
			}
			compiled.hasProject = true
			continue
		}
		if entry.Scope == "*" || entry.Scope == ":*" {
			entry.Scope = ""
		}
		compiled.spelled[entry.Tool] = true
		model := grant(text)
		if i < len(d.BlockedTools) {
			model = clause{broad: true, ruling: blockRuling(id, text, userBlocks)}
		}
		clauses, err := add(model, entry.Tool, entry.Scope)
		if err != nil {
			return compiled, err
		}
		for _, c := range clauses {
			switch {
			case c.broad:
				c.general = c.general && c.kind == action.Use && c.specific
				compiled.entries.add(c)
			case entry.Scope != "":
				compiled.entries.add(c)
			case keys[c.kind].scopes != nil: // the key narrows a bare grant
			case c.kind == action.Read || c.kind == action.Write:
				inWorkspace, err := s.appendWithPattern(nil, c, "./**")
				if err != nil {
					return compiled, err
				}
				compiled.entries.add(inWorkspace...)
			default:
				compiled.entries.add(c)
			}
		}
	}

	for _, kind := range kinds {
		key := keys[kind]
		compiled.scoped[kind] = compiled.scoped[kind] || key.scopes != nil
		for _, scope := range key.scopes {
			model := grant(key.name + ": " + scope)
			if word, _, _ := strings.Cut(scope, " "); kind == action.Net && hosts.IsMethod(strings.ToUpper(word)) {
				noteMistake(model.ruling.Rule, errMethodAmongHosts)
			}
			if kind == action.Exec && !strings.HasSuffix(scope, "*") {
				scope += " *"
			}
			clauses, err := add(model, kind.String(), scope)
			if err != nil {
				return compiled, err
			}
			compiled.entries.add(clauses...)
		}
	}
	compiled.grantSecretsHosts(grant)
	return compiled, nil
}

// blockRuling is that of a skill's block, or of one that the user has added.
func blockRuling(id, entry string, userBlocks []string) *Ruling {
	why := fmt.Sprintf("the skill %s blocks %s; only a version without that block lifts it", id, entry)
	if slices.Contains(userBlocks, entry) {
		why = fmt.Sprintf("the user has blocked %s; `clawguard grant` shows where, and takes it back", entry)
	}
	return &Ruling{Reason: InBlockedTools, Rule: entry, Entry: true, Why: why}
}

// fixRulings decides ahead the tools whose name is all that matters.
func (r *Rules) fixRulings() {
	fix := func(name string) fixedRuling {
		q := query{tool: name}
		if r.toolOf(&q) != nil {
			return fixedRuling{}
		}
		if ruling := r.finish(r.judge(&q, &Target{})); !q.conditional {
			return fixedRuling{ruling, q.used}
		}
		return fixedRuling{}
	}
	r.fixed = map[string]fixedRuling{}
	for name := range r.tools.byName {
		r.fixed[name], r.fixed[fold(name)] = fixedRuling{}, fixedRuling{}
	}
	patterns := 0
	for _, index := range []*nameIndex{&r.entries.names, &r.entries.foldedNames, &r.rules.names, &r.rules.foldedNames} {
		for name := range index.exact {
			r.fixed[name] = fix(name)
		}
		patterns += len(index.byPrefix)
	}
	for name := range r.spelled {
		r.fixed[name] = fix(name)
	}
	if patterns == 0 {
		r.other = fix("\x00")
	}
}

// Spells reports whether the declaration holds exactly this tool name.
func (r *Rules) Spells(name string) bool { return r.spelled[name] }

// abstractScope reads patterns without a disk, for questions about a declaration itself.
func abstractScope() scope {
	tools, _ := newToolTable(nil) // only mappings can be wrong
	base := paths.Base{Workspace: "/workspace", Home: "/home", Skill: "/skill", Plugin: "/plugin", AsWritten: true}
	return scope{tools: tools, base: base, workspaces: []string{base.Workspace}}
}

// Validate reports the first entry of a declaration whose scope cannot be read.
func Validate(id string, d *manifest.Declaration) error {
	compiled, err := abstractScope().declare(id, d)
	return cmp.Or(compiled.mistake, err)
}
