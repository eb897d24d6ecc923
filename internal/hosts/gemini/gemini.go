// Package gemini describes Gemini CLI.
//
// It also looks for a relative path in included directories and in an editor's active folder, of which the hook is not told.
package gemini

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Name is the host's on the command line.
const Name = "gemini"

// Host is Gemini CLI. Its source honours an ask, but its docs promise only a denial.
var Host = &hosts.Host{
	Name: Name, Title: "Gemini CLI", Protected: protected, Setup: setup,
	Protocol:  hosts.Dialect{ToolEvent: "BeforeTool", InputField: "tool_input"},
	SkillTool: "activate_skill", SkillParam: "name", Shells: []string{"run_shell_command"},
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	ModelHost: "generativelanguage.googleapis.com", ModelKey: "GEMINI_API_KEY",
	RemovesPlugin: "gemini extensions uninstall",
	SkillRoots:    []string{".agents/skills", ".gemini/skills", "~/.agents/skills", "~/.gemini/skills", "~/.gemini/extensions"},
	PluginMarks:   []string{"gemini-extension.json"}, LinkedRoots: linkedExtensions, FoldName: foldName,
	Bundled: []string{"antigravity-support", "skill-creator"},
	Bookkeeping: []string{"write_todos", "update_topic", "ask_user", "enter_plan_mode", "exit_plan_mode", "complete_task",
		"list_background_processes", "read_background_output", "list_mcp_resources", "tracker_create_task", "tracker_update_task",
		"tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"},
	InProject: []string{"activate_skill", "google_web_search", "invoke_agent", "codebase_investigator", "generalist", "cli_help", "get_internal_docs"},
	Files: hosts.Files{
		Notes:        []string{"~/.gemini/tmp/PROJECT/**/plans", "~/.gemini/tmp/PROJECT/memory"},
		Output:       []string{"~/.gemini/tmp/PROJECT/tool-outputs"},
		Instructions: []string{"~/.gemini/GEMINI.md"},
		Name:         projectName,
	},
	Tools: []hosts.Tool{
		{Names: "list_directory", As: "ls", Rename: "dir_path=path"},
		{Names: "glob", As: "Glob", Rename: "dir_path=path"},
		{Names: "grep_search search_file_content", As: "Grep", Rename: "dir_path=path include_pattern=glob", Searches: printsNames},
		{Names: "run_shell_command", As: "run_shell_command", Rename: "dir_path=workdir"},
		{Names: "web_fetch", Calls: fetchCalls},
	},
	ResourceReaders: []string{"read_mcp_resource"},
	Spellings:       []hosts.Spelling{hosts.Cleaned, dropsAt, hosts.KeepsTilde, decodes, searches},
}

// projectName looks a folder up in Gemini CLI's list of projects, which numbers those that share a name.
func projectName(dir, userHome string) string {
	projects, _ := hosts.ReadRecord(filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), userHome), ".gemini", "projects.json"))["projects"].(map[string]any)
	name, _ := projects[dir].(string)
	return hosts.Slug(name, "-")
}

// linkedExtensions returns the folders that `gemini extensions link` has been given.
func linkedExtensions(root string) (dirs []string) {
	if filepath.Base(root) != "extensions" {
		return nil
	}
	entries, _ := os.ReadDir(root) // there may be none
	for _, entry := range entries {
		record := hosts.ReadRecord(filepath.Join(root, entry.Name(), ".gemini-extension-install.json"))
		if dir := hosts.TextOf(record, "source"); record["type"] == "link" && filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// foldName returns a skill's name as Gemini CLI offers it.
func foldName(name string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(`:\/<>*?"|`, c) {
			return '-'
		}
		return c
	}, name)
}

// printsNames marks a search that prints only the names of files.
func printsNames(params map[string]any) {
	if params["names_only"] == true && params["query"] == nil {
		params["output_mode"] = "files_with_matches"
	}
}

// fetchCalls fetches each word of the prompt that is a URL.
func fetchCalls(call hosts.Call) (calls []hosts.Call) {
	for word := range strings.FieldsSeq(hosts.TextOf(call.Params, "prompt")) {
		if at := strings.Index(word, "://"); at >= 0 {
			start := strings.LastIndexFunc(word[:at], func(r rune) bool { return strings.ContainsRune(`([<"'=`, r) }) + 1
			calls = append(calls, hosts.Call{Tool: call.Tool, Params: map[string]any{"url": strings.TrimRight(word[start:], `)]>"',;`)}})
		}
	}
	if len(calls) == 0 || call.Params["url"] != nil {
		calls = append(calls, call)
	}
	return calls
}

// dropsAt drops a leading @ and the slashes after it, unless a name in the folder starts so.
func dropsAt(s hosts.Speller, name string) []string {
	rest, ok := strings.CutPrefix(name, "@")
	if !ok {
		return nil
	}
	first := rest[:strings.IndexAny(rest+"/", `/\`)]
	if rest = strings.TrimLeft(rest, `/\`); rest == "" || hosts.Exists(s.Join(name)) || first != "" && hosts.Exists(s.Join("@"+first)) {
		return nil
	}
	return []string{rest}
}

// decodes undoes percent-encoding. It does so again after it has followed links.
func decodes(s hosts.Speller, name string) (names []string) {
	resolved, _ := paths.Resolve("/", s.Join(name), false) // the policy reports a failure
	for _, whole := range []string{s.Join(name), resolved.Path} {
		if decoded, err := url.PathUnescape(whole); err == nil && decoded != whole {
			names = append(names, filepath.Clean(decoded))
		}
	}
	return names
}

// searches returns the files whose paths end so, if an edit names a missing one. It
// looks in the workspace, to which it adds the folder of each skill that it loads.
func searches(s hosts.Speller, name string) (files []string) {
	if s.Tool != "replace" || s.Params["old_string"] == "" || filepath.IsAbs(name) || hosts.Exists(s.Join(name)) {
		return nil
	}
	queue := append(s.SkillFolders(), s.Dir)
	for i := 0; i < min(len(queue), hosts.MaxSearched); i++ {
		entries, _ := os.ReadDir(queue[i]) // the host cannot read it either
		for _, entry := range entries {
			file := filepath.Join(queue[i], entry.Name())
			switch {
			case entry.IsDir():
				queue = append(queue, file)
			case entry.Name() == filepath.Base(name) && strings.HasSuffix(strings.ReplaceAll(file, `\`, "/"), strings.ReplaceAll(name, `\`, "/")):
				files = append(files, file)
			}
		}
	}
	return files
}
