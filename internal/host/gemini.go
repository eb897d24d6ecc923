package host

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/paths"
)

// Its source honours an ask, but its docs promise only a denial.
var gemini = Host{
	Name: Gemini, skillTool: "activate_skill", skillParam: "name", shells: []string{"run_shell_command"},
	roots: []string{".agents/skills", ".gemini/skills", "~/.agents/skills", "~/.gemini/skills", "~/.gemini/extensions"},
	bookkeeping: []string{"write_todos", "update_topic", "ask_user", "enter_plan_mode", "exit_plan_mode", "complete_task",
		"list_background_processes", "read_background_output", "list_mcp_resources", "tracker_create_task", "tracker_update_task",
		"tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"},
	tools: []tool{
		{names: "list_directory", as: "ls", rename: "dir_path=path"},
		{names: "glob", as: "Glob", rename: "dir_path=path"},
		{names: "grep_search search_file_content", as: "Grep", rename: "dir_path=path include_pattern=glob"},
		{names: "run_shell_command", as: "run_shell_command", rename: "dir_path=workdir"},
		{names: "web_fetch", calls: fetchCalls},
	},
	resourceReaders: []string{"read_mcp_resource"},
	spellings:       []spelling{cleaned, geminiAt, geminiTilde, geminiDecodes, geminiSearches},
}

// fetchCalls fetches each word of the prompt that is a URL.
func fetchCalls(call policy.Call) (calls []policy.Call) {
	for word := range strings.FieldsSeq(textOf(call.Params, "prompt")) {
		if at := strings.Index(word, "://"); at >= 0 {
			start := strings.LastIndexFunc(word[:at], func(r rune) bool { return strings.ContainsRune(`([<"'=`, r) }) + 1
			calls = append(calls, policy.Call{Tool: call.Tool, Params: map[string]any{"url": strings.TrimRight(word[start:], `)]>"',;`)}})
		}
	}
	if len(calls) == 0 || call.Params["url"] != nil {
		calls = append(calls, call)
	}
	return calls
}

// geminiAt drops a leading @ and the slashes after it, unless a name in the folder starts so.
func geminiAt(s speller, name string) []string {
	rest, ok := strings.CutPrefix(name, "@")
	if !ok {
		return nil
	}
	first := rest[:strings.IndexAny(rest+"/", `/\`)]
	if rest = strings.TrimLeft(rest, `/\`); rest == "" || exists(s.join(name)) || first != "" && exists(s.join("@"+first)) {
		return nil
	}
	return []string{rest}
}

// geminiTilde takes ~ for a name in the folder, which matters if the path leaves that name again.
func geminiTilde(s speller, name string) []string {
	if !strings.HasPrefix(name, "~") || !strings.Contains(name, "..") && !exists(s.join("~")) {
		return nil
	}
	return []string{s.join(name)}
}

// geminiDecodes undoes percent-encoding. It does so again after it has followed links.
func geminiDecodes(s speller, name string) (names []string) {
	resolved, _ := paths.Resolve("/", s.join(name), false) // the policy reports a failure
	for _, whole := range []string{s.join(name), resolved.Path} {
		if decoded, err := url.PathUnescape(whole); err == nil && decoded != whole {
			names = append(names, filepath.Clean(decoded))
		}
	}
	return names
}

// geminiSearches returns the files whose paths end so, if an edit names a missing one. It
// looks in the workspace, to which it adds the folder of each skill that it loads.
func geminiSearches(s speller, name string) (files []string) {
	if s.call.Tool != "replace" || s.call.Params["old_string"] == "" || filepath.IsAbs(name) || exists(s.join(name)) {
		return nil
	}
	queue := append(s.skillFolders(), s.dir)
	for i := 0; i < min(len(queue), maxNested); i++ {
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
