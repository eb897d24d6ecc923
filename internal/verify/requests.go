package verify

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// withProject returns a declaration with the Project grant. It may be nil.
func withProject(d *manifest.Declaration) *manifest.Declaration {
	var with manifest.Declaration
	if d != nil {
		with = *d
	}
	if !hasProject(d) {
		with.AllowedTools = slices.Concat(with.AllowedTools, []string{manifest.Project})
	}
	return &with
}

func hasProject(d *manifest.Declaration) bool {
	return d != nil && slices.Contains(d.AllowedTools, manifest.Project)
}

// declaration lists the reach that the author requests, in grants and in the metadata.
func (s *survey) declaration(d *manifest.Declaration) {
	var text string
	if file := s.files[s.skillFile]; file != nil {
		text, _ = decode(file.Data)
	}
	where := func(written string) place {
		before, _, found := strings.Cut(text, written)
		if !found {
			return place{file: s.skillFile}
		}
		if i := strings.LastIndex(text, written); !strings.Contains(s.frontmatter, written) { // the list usually ends the file
			before = text[:i]
		}
		return place{s.skillFile, 1 + strings.Count(before, "\n")}
	}
	for _, key := range []struct {
		start, end string
		list       []string
	}{{"", "", d.AllowedTools}, {"Bash(", ":*)", d.ExecBins}, {"Read(", ")", d.FSRead}, {"Write(", ")", d.FSWrite}, {"WebFetch(domain:", ")", d.NetHosts}, {"Env(", ")", d.Env}} {
		for _, written := range key.list {
			entry := key.start + written + key.end
			if strings.Contains(written, "://") {
				entry = strings.Replace(entry, "WebFetch(domain:", "WebFetch(", 1)
			}
			if x := s.requested(entry); x.Kind != 0 && (entry != "WebFetch" || d.NetHosts == nil) {
				s.add(describeRequest(x, where(written)))
			}
		}
	}
	for _, name := range required(s.frontmatter, "env") {
		variable := action.Action{Kind: action.Exec, Role: action.Variable, Target: name}
		s.call(call{place: where(name), tool: toolOf[action.Exec], actions: []action.Action{variable}}, origin{from: FromDeclaration, guessed: true})
	}
}

func describeRequest(x reach.Reach, at place) Reach {
	r := describe(x, at, origin{from: FromDeclaration})
	if r.Guard = Declared; x.Protected() {
		r.Guard = Protected
	}
	entry, _ := manifest.ParseEntry(x.Entry) // it has been read before
	if scope := strings.Trim(strings.TrimPrefix(entry.Scope, "domain:"), "~/*"); scope == "" && (entry.Scoped || x.Kind == reach.Host || entry.Tool == "*") {
		r.Risk = "it sets no limit on that"
	}
	return r
}

// requested returns the reach that a grant allows, or the zero value if the Project grant covers it anyway.
func (s *survey) requested(text string) reach.Reach {
	entry, err := manifest.ParseEntry(text)
	x, kind := policy.ReachOfEntry(text), policy.KindOf(entry.Tool)
	sample := call{tool: entry.Tool}
	switch {
	case err != nil, text == manifest.Project:
		return reach.Reach{}
	case kind == action.Net, entry.Tool == "Env", entry.Tool == secret.Tool, entry.Tool == "Package":
		return x
	case kind == action.Use:
	case coversAll(entry):
		return reach.Reach{}
	case kind == action.Exec:
		command := action.Action{Kind: action.Exec, Dir: workspace}
		for word := range strings.FieldsSeq(strings.Replace(entry.Scope, ":*", " *", 1)) {
			command.Argv = append(command.Argv, action.Word{Text: strings.ReplaceAll(word, "*", "anything")})
		}
		sample.actions = []action.Action{command}
	default:
		sample.actions = access(kind, strings.NewReplacer("**", "x", "*", "x", "${CLAUDE_SKILL_DIR}", workspace, "${CLAUDE_PLUGIN_ROOT}", workspace).Replace(entry.Scope))
	}
	for _, step := range explain(s.project, sample) {
		switch ruling := step.Ruling(); {
		case ruling == nil || ruling.Reach == nil:
		case step.Protection != nil, kind == action.Exec && ruling.Reach[0].Span() == reach.Once:
			x.Kind = ruling.Reach[0].Kind
			return x
		case kind == action.Exec:
			x.Kind = ruling.Reach[0].Kind
			x.Target = strings.ReplaceAll(ruling.Reach[0].Target, "anything", "*")
			return x
		default:
			return x
		}
	}
	return reach.Reach{}
}
