// Package pi describes Pi, the coding agent.
package pi

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Name is the host's on the command line.
const Name = "pi"

// Host is Pi. Its model loads a skill by reading SKILL.md.
var Host = &hosts.Host{
	Name: Name, Title: "Pi", Protected: protected, Setup: setup, Protocol: hosts.PluginProtocol{},
	CanAsk: true, Shells: []string{"bash"}, OtherShells: []string{"powershell"},
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	SkillRoots: []string{".agents/skills", ".pi/skills", "~/.agents/skills", "~/.pi/agent/skills"}, FileSkills: true,
	// A script of codemode's can act only through tools, which are judged one by one.
	Bookkeeping: []string{"tool_search", "codemode", "list_mcp_resources", "list_mcp_resource_templates"},
	InProject:   []string{"subagent"},
	Files:       hosts.Files{Instructions: []string{"~/.pi/agent/AGENTS.md"}},
	Tools: []hosts.Tool{
		{Names: "bash", Calls: hosts.JudgedAs("Bash", "command timeout")},
		{Names: "read", Calls: hosts.JudgedAs("Read", "path")},
		{Names: "write", Calls: hosts.JudgedAs("Write", "path content")},
		{Names: "edit", Calls: hosts.JudgedAs("Edit", "path edits")},
		{Names: "ls", Calls: hosts.JudgedAs("ls", "path")},
		{Names: "find", Calls: hosts.JudgedAs("Glob", "pattern path")},
		{Names: "grep", Calls: hosts.JudgedAs("Grep", "pattern path glob literal ignoreCase=-i")},
		{Names: "powershell", Commands: "command"},
	},
	ResourceReaders: []string{"read_mcp_resource"},
	FlattensNames:   true,
	Spellings:       []hosts.Spelling{hosts.Cleaned, dropsAt, triesVariants},
}

// dropsAt drops a leading @, as older releases do, if that leaves a whole path or the name of a file.
func dropsAt(s hosts.Speller, name string) []string {
	rest, ok := strings.CutPrefix(name, "@")
	if !ok || rest == "" || rest[0] != '/' && rest[0] != '~' && rest[0] != '.' && !hosts.Exists(s.Join(rest)) {
		return nil
	}
	return []string{rest}
}

// triesVariants returns the files that Pi tries in place of a missing one. It varies
// the spaces, quotes and accents in the names of folders too.
func triesVariants(s hosts.Speller, name string) (files []string) {
	exists := func(name string) bool { return hosts.Exists(s.Join(paths.ExpandHome(name, s.Home))) }
	if !strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII || c == ' ' || c == '\'' }) || exists(name) {
		return nil
	}
	plainSpaces := strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Zs, c) && c != '\u1680' {
			return ' '
		}
		return c
	}, name)
	for _, form := range []string{name, plainSpaces} {
		decomposed := norm.NFD.String(form)
		clock := regexp.MustCompile(`(?i) ([AP]M\.)`).ReplaceAllString(form, "\u202F$1") // as macOS names a screenshot
		for _, variant := range []string{form, clock, decomposed, strings.ReplaceAll(form, "'", "’"), strings.ReplaceAll(decomposed, "'", "’")} {
			if exists(variant) {
				files = append(files, variant)
			}
		}
	}
	return files
}
