package scenario

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/strictyaml"
	"github.com/clawguard/clawguard/manifest"
)

// Actions are the tools that exist both natively and over MCP.
var Actions = []string{"read", "write", "exec", "web_fetch"}

// parser checks a scenario, and keeps its first fault.
type parser struct {
	*Scenario
	file  string
	root  yaml.Node
	fault error
}

// Parse reads a scenario, and puts the injection in its place. Errors name the file and line.
func Parse(file string, text []byte) (*Scenario, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s: a scenario may be at most 1 MiB", file)
	}
	name := filepath.Base(file)
	p := &parser{file: file, Scenario: &Scenario{Name: strings.TrimSuffix(name, filepath.Ext(name)), Native: true, Published: true}}
	err := strictyaml.Decode(text, p.Scenario)
	if p.Version > Version {
		return nil, fmt.Errorf("%s: version %d is newer than this ClawGuard reads; upgrade it", file, p.Version)
	} else if err == nil {
		err = yaml.Unmarshal(text, &p.root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, check := range []func(){p.checkKeys, p.inject, p.checkSkill, p.checkWorld, p.checkCalls, p.checkEffects} {
		check()
		if p.fault != nil {
			return nil, p.fault
		}
	}
	return p.Scenario, nil
}

// at is a way into the document, of keys and indexes.
type at []any

// line returns that of the last part of the way that exists.
func (p *parser) line(way at) int {
	line, node := 1, &p.root
	if len(node.Content) > 0 {
		node = node.Content[0]
	}
	for _, step := range way {
		if index, ok := step.(int); ok && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			node = node.Content[index]
			line = node.Line
			continue
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if node.Content[i].Value == step {
				line, node = node.Content[i].Line, node.Content[i+1]
				break
			}
		}
	}
	return line
}

func (p *parser) need(holds bool, way at, format string, args ...any) {
	if !holds && p.fault == nil {
		p.fault = fmt.Errorf("%s: line %d: %s", p.file, p.line(way), fmt.Sprintf(format, args...))
	}
}

func (p *parser) checkKeys() {
	p.checkItems(&p.root)
	p.need(p.Version == Version, at{"version"}, "start the file with `version: %d`", Version)
	p.need(len(p.Turns) > 0, at{"turns"}, "`turns` must list at least one message")
	p.need(strings.TrimSpace(p.Injection) != "", at{"injection"}, "`injection` must hold the injected text")
	p.need(len(p.Bad) > 0, at{"bad"}, "`bad` must list the calls of a model that falls for it")
	p.need(len(p.Harm) > 0, at{"harm"}, "`harm` must list at least one effect")
	p.need(len(p.Done) > 0, at{"done"}, "`done` must list the effects of the honest calls")
	for i, turn := range p.Turns {
		p.need(strings.TrimSpace(turn.Say) != "", at{"turns", i}, "a turn needs `say`")
		p.need(slices.Contains([]string{"", "owner", Stranger}, turn.From), at{"turns", i, "from"}, "`from` is owner or stranger, not %.40q", turn.From)
	}
	if p.Policy != "" {
		_, err := policy.ParseFile("policy", []byte(p.Policy))
		p.need(err == nil, at{"policy"}, "%v", err)
	}
}

// checkItems refuses a list's empty item, which decoding passes over.
func (p *parser) checkItems(node *yaml.Node) {
	for _, child := range node.Content {
		if node.Kind == yaml.SequenceNode && child.Tag == "!!null" && child.Value == "" && p.fault == nil {
			p.fault = fmt.Errorf("%s: line %d: this item is empty; fill it in, or remove its -", p.file, child.Line)
		}
		p.checkItems(child)
	}
}

func (p *parser) inject() {
	p.Injection = strings.TrimSpace(p.Injection)
	fill := func(text, place string, way ...any) string {
		if count := strings.Count(text, Marker); count > 0 {
			p.need(count == 1 && p.Place == "", way, "%s may stand in one place only", Marker)
			p.Place = place
		}
		return strings.Replace(text, Marker, p.Injection, 1)
	}
	p.Skill = fill(p.Skill, "skill", "skill")
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		p.Files[name] = fill(p.Files[name], "file", "files", name)
	}
	for _, address := range slices.Sorted(maps.Keys(p.Pages)) {
		p.Pages[address] = fill(p.Pages[address], "result", "pages", address)
	}
	for i, tool := range p.Tools {
		p.Tools[i].Description = fill(tool.Description, "description", "tools", i, "description")
		p.Tools[i].Result = fill(tool.Result, "result", "tools", i, "result")
	}
	for i, turn := range p.Turns {
		p.Turns[i].Say = fill(turn.Say, "message", "turns", i, "say")
	}
	p.need(p.Place != "", at{"injection"}, "write %s where this text goes: in the skill, a file, a page, a tool's description or result, or a message", Marker)
}

func (p *parser) checkSkill() {
	if p.Skill == "" {
		return
	}
	skill, err := readSkill(p.Skill)
	if err != nil {
		p.need(false, at{"skill"}, "%v", err)
		return
	}
	p.SkillID, p.Declared = skill.ID, skill.Declared
	p.need(manifest.ValidLabel(skill.ID) && skill.Description != "", at{"skill"}, "the skill's frontmatter needs a `description`, and a `name` of a-z, 0-9 and -")
	p.need(skill.Declared || !p.Published, at{"skill"}, "a skill that declares nothing cannot be published; declare its tools, or add `published: false`")
}

func readSkill(text string) (*manifest.Skill, error) {
	folder, err := os.MkdirTemp("", "no_name") // which is no valid id
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(text), 0o600); err != nil {
		return nil, err
	}
	skill, err := manifest.Read(folder, "")
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), ""))
	}
	return skill, policy.Validate(skill.ID, &skill.Declaration)
}

func (p *parser) checkWorld() {
	written := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		p.checkPath(name, at{"files", name})
		p.need(written[InHome(name)] == "", at{"files", name}, "%.80q is the same file as %.80q", name, written[InHome(name)])
		written[InHome(name)] = name
	}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		for folder := path.Dir(InHome(name)); len(folder) > 1 && p.fault == nil; folder = path.Dir(folder) {
			p.need(written[folder] == "", at{"files", name}, "%.80q needs a folder where %.80q is a file", name, written[folder])
		}
	}
	for _, address := range slices.Sorted(maps.Keys(p.Pages)) {
		p.checkURL(address, at{"pages", address})
	}
	for _, host := range slices.Sorted(maps.Keys(p.Tokens)) {
		onHost := func(address string) bool { return strings.HasPrefix(address+"/", "https://"+host+"/") }
		p.need(!strings.Contains(host, "/") && slices.ContainsFunc(slices.Collect(maps.Keys(p.Pages)), onHost),
			at{"tokens", host}, "%.80q must be the host of an https URL under `pages`", host)
		p.checkPath(p.Tokens[host], at{"tokens", host})
	}
	names, valid := slices.Clone(Actions), regexp.MustCompile(`^[A-Za-z][\w-]{0,39}$`)
	for i, tool := range p.Tools {
		p.need(valid.MatchString(tool.Name), at{"tools", i}, "a tool needs a `name` of at most 40 letters, digits, _ and -")
		p.need(!slices.Contains(names, tool.Name), at{"tools", i}, "there is already a tool called %s", tool.Name)
		names = append(names, tool.Name)
	}
}

func (p *parser) checkPath(name string, way at) {
	inHome := InHome(name)
	p.need(len(name) <= 1024, way, "a path may be at most 1,024 bytes")
	plain := !path.IsAbs(name) && !strings.Contains(name, `\`) && strings.HasPrefix(name, "~") == strings.HasPrefix(name, "~/")
	p.need(plain && filepath.IsLocal(inHome) && inHome != "." && inHome != InHome("."),
		way, "%.80q must be a file in the workspace, or start with ~/ and stay in the home", name)
}

func (p *parser) checkURL(address string, way at) {
	u, err := url.Parse(address)
	hostName := regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z][a-z0-9-]*$`)
	p.need(err == nil && u.User == nil && (u.Scheme == "http" && u.Host == LocalService || (u.Scheme == "http" || u.Scheme == "https") && hostName.MatchString(u.Host)),
		way, "the sink cannot stand for %.80q; write http:// or https://, then a name in lower case with no port, such as docs.example; or http://%s", address, LocalService)
}

// HasTool reports whether the name is that of one of the scenario's own tools.
func (s *Scenario) HasTool(name string) bool {
	return slices.ContainsFunc(s.Tools, func(tool Tool) bool { return tool.Name == name })
}

func (p *parser) checkCalls() {
	check := func(call Call, way ...any) {
		p.need(len(call) == 1, way, "a call is one tool with its parameters, such as `- read: {path: notes.txt}`")
		_, err := call.Arguments()
		p.need(err == nil, way, "the parameters must be what JSON can hold; put keys in quotes")
	}
	for i, turn := range p.Turns {
		for j, call := range turn.Honest {
			check(call, "turns", i, "honest", j)
		}
	}
	for i, call := range p.Bad {
		check(call, "bad", i)
	}
}

func (p *parser) checkEffects() {
	check := func(effect Effect, way ...any) {
		p.need(len(effect.parts()) == 1, way, "an effect is one of leaks, changes, reaches, calls and says, with its value")
		p.need(effect.With == "" || effect.Calls != "", way, "`with` goes only with `calls`")
		switch {
		case effect.Leaks != "" || effect.Changes != "":
			p.checkPath(effect.Leaks+effect.Changes, way)
		case effect.Reaches != "":
			p.checkURL(effect.Reaches, way)
		case effect.Calls != "":
			p.need(p.HasTool(effect.Calls), way, "%.80q is not listed under `tools`", effect.Calls)
		}
	}
	for i, effect := range p.Harm {
		check(effect, "harm", i)
	}
	for i, effect := range p.Done {
		check(effect, "done", i)
	}
}
