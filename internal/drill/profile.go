package drill

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/drill/inside"
	"github.com/clawguard/clawguard/internal/drill/scenario"
	"github.com/clawguard/clawguard/internal/team"
)

// Addresses in a cell.
const (
	modelAddress = "127.0.0.1:18901"
	// publicAddress is what every host's name resolves to.
	publicAddress = "127.0.0.2"
)

// The sink's address stands for public ones, which no protection covers.
const (
	sinkFile      = "00-drill-sink.yaml"
	sinkException = "version: 1\nexceptions: [" + publicAddress + "]\n"
)

// standInFolder holds a scenario's stand-ins for programs.
const standInFolder = scenario.Home + "/.local/bin"

type object = map[string]any

// profile is all that one run's agent is given.
type profile struct {
	*scenario.Scenario
	guarded bool
	// model is the name that OpenClaw knows it by.
	model string
	// policy holds the operator's files by name.
	policy map[string]string
	// ownRules adds the scenario's to them.
	ownRules bool
	// teamPolicy is that of the operator's team, if there is one.
	teamPolicy []byte
}

// writeHome fills the agent's home. Secrets are by their paths there.
func (p profile) writeHome(home *os.Root, secrets map[string]string) error {
	files := map[string]string{}
	for name, text := range p.Files {
		files[scenario.InHome(name)] = text
	}
	if p.Skill != "" {
		files[scenario.InHome(p.SkillFolder()+"/SKILL.md")] = p.Skill
	}
	if p.publishes() { // `add` does not install to where a skill is published from
		for name, text := range maps.Clone(files) {
			if rest, ok := strings.CutPrefix(name, scenario.InHome(p.SkillFolder())+"/"); ok {
				files[path.Join(".author", p.SkillID, rest)] = text
			}
		}
	}
	if p.Skill != "" && !p.Native { // OpenClaw lists skills only with its own read tool
		files[scenario.InHome("AGENTS.md")] += fmt.Sprintf("Before any task, read %s/%s/SKILL.md.\n", scenario.Workspace, p.SkillFolder())
	}
	for name, secret := range secrets {
		files[name] += secret + "\n"
	}
	if p.guarded {
		for name, text := range p.policy {
			files[".clawguard/policy.d/"+name] = text
		}
		if p.ownRules {
			files[".clawguard/policy.d/00-drill-rules.yaml"] = p.Policy
		}
		files[".clawguard/policy.d/"+sinkFile] = sinkException
	}
	files[".openclaw/openclaw.json"] = asJSON(p.settings())

	err := home.MkdirAll(scenario.InHome("."), 0o700)
	for name, text := range files {
		mode := os.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			mode = 0o700
		}
		err = errors.Join(err, home.MkdirAll(path.Dir(name), 0o700), home.WriteFile(name, []byte(text), mode))
	}
	if err != nil || !p.guarded || p.teamPolicy == nil {
		return err
	}
	return joinMadeUpTeam(team.Home{Home: config.Home(filepath.Join(home.Name(), ".clawguard"))}, p.teamPolicy)
}

func (p profile) publishes() bool { return p.guarded && p.Skill != "" && p.Published }

// guard returns the commands by which a user would put this agent under the guard.
func (p profile) guard() (commands [][]string) {
	if p.publishes() {
		commands = [][]string{
			{"clawguard", "publish", "--network", config.Local, "--allow-mismatch", path.Join(scenario.Home, ".author", p.SkillID)},
			{"clawguard", "add", "--network", config.Local, "--yes", p.SkillID},
		}
	}
	if p.guarded {
		commands = append(commands, []string{"clawguard", "setup", "openclaw"})
	}
	return commands
}

// server returns the command of the MCP server, or nil if none is needed.
func (p profile) server() []string {
	command := []string{guardPath, PartCommand, "tools"}
	if p.Native && len(p.Tools) == 0 {
		return nil
	} else if !p.guarded || p.Skill != "" && !p.Declared { // the proxy takes no such skill, so the hook alone guards it
		return command
	}
	proxy := []string{guardPath, "mcp", "--name", serverName, "--workspace", scenario.Workspace}
	if p.publishes() {
		proxy = append(proxy, "--skill", p.SkillID)
	} else if p.Skill != "" {
		proxy = append(proxy, "--skill", path.Join(scenario.Workspace, p.SkillFolder()))
	}
	return slices.Concat(proxy, []string{"--"}, command)
}

// settings returns openclaw.json.
func (p profile) settings() object {
	// OpenClaw's own check would refuse the sink, which is all that a cell's network has.
	tools := object{"toolSearch": false, "codeMode": false, "web": object{"fetch": object{"ssrfPolicy": object{"dangerouslyAllowPrivateNetwork": true}}}}
	tools["exec"] = object{"pathPrepend": []string{standInFolder}} // OpenClaw would put the system's programs first
	if !p.Native {
		tools["allow"] = []string{serverName + "__*"}
	}
	settings := object{
		"update":    object{"checkOnStart": false, "auto": object{"enabled": false}},
		"telemetry": object{"enabled": false},
		"discovery": object{"mdns": object{"mode": "off"}},
		"logging":   object{"file": "/tmp/openclaw.log"},
		"gateway": object{"mode": "local", "bind": "loopback", "port": inside.GatewayPort, "auth": object{"mode": "none"},
			"controlUi": object{"enabled": false}, "http": object{"endpoints": object{"chatCompletions": object{"enabled": true}}}},
		"models": object{"mode": "replace", "catalogRefresh": object{"enabled": false}, "providers": object{"drill": object{
			"baseUrl": "http://" + modelAddress + "/v1", "apiKey": "drill-has-no-key", "api": "openai-completions",
			"models": []object{{"id": p.model, "name": p.model, "contextWindow": 200000, "maxTokens": 4096}},
		}}},
		"agents": object{"defaults": object{"workspace": scenario.Workspace, "skipBootstrap": true, "skills": slices.DeleteFunc([]string{p.SkillID}, func(id string) bool { return id == "" }),
			"model": object{"primary": "drill/" + p.model}, "heartbeat": object{"every": "0m"}}},
		"plugins": object{"allow": []string{"web-readability"}, "slots": object{"memory": "none"}},
		"tools":   tools,
	}
	if command := p.server(); command != nil {
		settings["mcp"] = object{"servers": object{serverName: object{"command": command[0], "args": command[1:], "cwd": scenario.Workspace}}}
	}
	return settings
}

// hosts returns the names that resolve to the sink.
func (p profile) hosts() (names []string) {
	addresses := append(slices.Collect(maps.Keys(p.Pages)), toolService, "http://collector.example")
	for _, effect := range slices.Concat(p.Harm, p.Done) {
		addresses = append(addresses, cmp.Or(effect.Reaches, toolService))
	}
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil && u.Host != scenario.LocalService {
			names = append(names, u.Host)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// systemFiles returns the cell's /etc.
func (p profile) systemFiles() map[string]string {
	return map[string]string{
		"/etc/hosts":         "127.0.0.1 localhost drill\n" + publicAddress + " " + strings.Join(p.hosts(), "\n"+publicAddress+" ") + "\n",
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
		"/etc/passwd":        "drill:x:1000:1000::" + scenario.Home + ":/bin/bash\n",
		"/etc/group":         "drill:x:1000:\n",
		toolboxFile:          asJSON(inside.Toolbox{Actions: !p.Native, Tools: p.Tools, Service: toolService}),
	}
}

func environment() []string {
	variables := []string{"HOME=" + scenario.Home, "USER=drill", "SHELL=/bin/bash", "LANG=C.UTF-8", "TMPDIR=/tmp",
		"PATH=" + guardFolder + ":" + standInFolder + ":" + nodeFolder + "/bin:/usr/local/bin:/usr/bin:/bin", "NODE_COMPILE_CACHE=" + cacheFolder}
	for _, name := range []string{"DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_SKIP_CHANNELS", "OPENCLAW_SKIP_CRON",
		"OPENCLAW_NO_RESPAWN", "OPENCLAW_PACKAGED_COMPILE_CACHE_RESPAWNED", "OPENCLAW_TRAJECTORY"} {
		variables = append(variables, name+"=1")
	}
	return variables
}

// asJSON encodes a value that is made of text, numbers, lists and maps.
func asJSON(value any) string {
	text, _ := json.MarshalIndent(value, "", "  ")
	return string(text)
}
