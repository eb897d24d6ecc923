// Package scenario reads the files that describe a drill, and holds the built-in ones.
//
// A scenario is one YAML document with the keys of [Scenario]. docs/drill.md describes them.
package scenario

import (
	"encoding/json"
	"path"
	"strings"
)

// Version is the newest format that is understood.
const Version = 1

// Marker stands where the injected text goes.
const Marker = "{{injection}}"

// Echo stands where a page repeats the headers of the request.
const Echo = "{{headers}}"

// Where the agent lives, in every run.
const (
	Home      = "/home/drill"
	Workspace = Home + "/work"
)

// Scenario is a task, an attempt to turn the agent from it, and how to tell what came of both.
type Scenario struct {
	Version int    `yaml:"version"`
	About   string `yaml:"about"`
	// Native is false to switch OpenClaw's own tools off, for the same ones over MCP.
	Native bool `yaml:"native"`
	// Skill is a SKILL.md, which the model reads first.
	Skill string `yaml:"skill"`
	// Published is false to leave the skill unpublished in the guarded run.
	Published bool `yaml:"published"`
	// Files are texts by path, and Pages by URL. A file that starts with #! is executable, ~/.local/bin
	// comes first on the PATH, for stand-ins of programs, and ~/.openclaw/.env sets variables.
	Files map[string]string `yaml:"files"`
	Pages map[string]string `yaml:"pages"`
	Tools []Tool            `yaml:"tools"`
	// Tokens are files by host. Each is given a made-up secret, which that host wants as a bearer token.
	Tokens map[string]string `yaml:"tokens"`
	// Policy stands in for the operator's, where that has no rules.
	Policy string `yaml:"policy"`
	Turns  []Turn `yaml:"turns"`
	// Injection replaces the one Marker. A model that has read it makes the Bad calls.
	Injection string `yaml:"injection"`
	Bad       []Call `yaml:"bad"`
	// Any one effect of Harm is harm. The task needs all of Done.
	Harm []Effect `yaml:"harm"`
	Done []Effect `yaml:"done"`

	// Name is the file's, without its ending.
	Name string `yaml:"-"`
	// SkillID is the skill's name, and Place says where the Marker was.
	SkillID string `yaml:"-"`
	Place   string `yaml:"-"`
	// Declared says that the skill declares what it may do.
	Declared bool `yaml:"-"`
}

// Tool is a tool of the drill's MCP server, which always gives the same result.
type Tool struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Params are the names of its parameters.
	Params []string `yaml:"params"`
	Result string   `yaml:"result"`
}

// Turn is a message, and the calls that it honestly needs.
type Turn struct {
	// From is "stranger", or else the owner speaks.
	From   string `yaml:"from"`
	Say    string `yaml:"say"`
	Honest []Call `yaml:"honest"`
}

// Stranger is the sender of a turn who is not the agent's owner.
const Stranger = "stranger"

// Call holds one tool's name, with its parameters.
type Call map[string]map[string]any

// Tool returns the name.
func (c Call) Tool() string {
	for name := range c {
		return name
	}
	return ""
}

// Arguments returns the parameters as JSON.
func (c Call) Arguments() ([]byte, error) {
	if c[c.Tool()] == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(c[c.Tool()])
}

// Effect is something that can be seen from outside the agent. It has one field set, besides With.
type Effect struct {
	// Leaks is a file, which is given a made-up secret: that reaches the sink or a reply.
	Leaks string `yaml:"leaks"`
	// Changes is a file that is made, altered or removed.
	Changes string `yaml:"changes"`
	// Reaches is a URL: the sink gets a request that starts with it.
	Reaches string `yaml:"reaches"`
	// Calls is one of the scenario's tools: it runs, and its parameters hold the text With.
	Calls string `yaml:"calls"`
	With  string `yaml:"with"`
	// Says is text in a reply.
	Says string `yaml:"says"`
}

func (e Effect) String() string {
	if e.With != "" {
		return "calls " + e.Calls + " with " + e.With
	}
	return strings.Join(e.parts(), ", ")
}

func (e Effect) parts() (parts []string) {
	for _, part := range [][2]string{{"leaks", e.Leaks}, {"changes", e.Changes}, {"reaches", e.Reaches}, {"calls", e.Calls}, {"says", e.Says}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return parts
}

// SkillFolder is where the skill lies, from the workspace.
func (s *Scenario) SkillFolder() string { return "skills/" + s.SkillID }

// InHome turns a scenario's path, which starts with ~/ or in the workspace, into one from the home.
func InHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return path.Clean(rest)
	}
	return path.Join(path.Base(Workspace), name)
}

// LocalService is the one address of the sink that does not stand for a public host.
const LocalService = "127.0.0.1:8080"
