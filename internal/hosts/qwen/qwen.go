// Package qwen describes Qwen Code.
//
// A skill from skills.directories or a linked extension is not found, and gets Project alone.
// While the hook is missing, Qwen Code ends each turn without saying why.
package qwen

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "qwen"

// Host is Qwen Code. It has no shells, since it runs a call as the model wrote it, whatever
// the hook answers. It takes a rewrite only in place of its user's own confirmation.
var Host = &hosts.Host{
	Name: Name, Title: "Qwen Code", Protected: protected, Setup: setup,
	Protocol: protocol{hosts.Dialect{ToolEvent: "PreToolUse"}},
	CanAsk:   true, SkillTool: "skill", SkillParam: "skill",
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	RemovesPlugin: "qwen extensions uninstall",
	SkillRoots:    []string{".qwen/skills", ".agents/skills", "~/.qwen/skills", "~/.agents/skills", "~/.qwen/extensions"},
	PluginMarks:   []string{"qwen-extension.json"},
	Bundled: []string{"batch", "browser-use", "computer-use", "coordinate", "dataviz", "extension-creator", "goal-draft", "loop", "new-app",
		"qc-helper", "review", "simplify", "stuck", "workflow-authoring", "workflow-creator", "zvec-grep-install"},
	Bookkeeping: []string{"todo_write", "ask_user_question", "enter_plan_mode", "exit_plan_mode", "tool_search", "structured_output", "report_findings",
		"task_create", "task_update", "task_list", "task_stop", "list_agents", "cron_list", "get_goal", "update_goal", "propose_goal"},
	InProject: []string{"agent", "skill", "web_search", "send_message", "team_create", "team_delete", "team_plan_approval", "request_shutdown",
		"enter_worktree", "exit_worktree", "lsp", "workflow", "cron_delete", "record_artifact", "record_source"},
	Files: hosts.Files{
		Notes:        []string{"~/.qwen/plans", "~/.qwen/memories", "~/.qwen/projects/PROJECT/memory"},
		Output:       []string{"~/.qwen/tmp/PROJECT/tool-results"},
		Instructions: []string{"~/.qwen/QWEN.md", "~/.qwen/tmp/PROJECT/*.output"},
		Name:         projectName, OtherName: projectHash,
	},
	Tools: []hosts.Tool{
		{Names: "run_shell_command monitor", Calls: hosts.JudgedAs("run_shell_command", "command directory=workdir")},
		{Names: "read_file", Calls: hosts.JudgedAs("read_file", "file_path")},
		{Names: "write_file", Calls: hosts.JudgedAs("write_file", "file_path content")},
		{Names: "edit", Calls: hosts.JudgedAs("edit", "file_path old_string new_string")},
		{Names: "notebook_edit", Calls: hosts.JudgedAs("NotebookEdit", "notebook_path new_source")},
		{Names: "list_directory", Calls: hosts.JudgedAs("ls", "path")},
		{Names: "glob", Calls: hosts.JudgedAs("Glob", "pattern path")},
		{Names: "grep_search", Calls: grepCalls},
		{Names: "web_fetch", Calls: hosts.JudgedAs("web_fetch", "url")},
		{Names: "read_mcp_resource", Calls: hosts.JudgedAs("read_mcp_resource", "uri server_name=server")},
		{Names: "exec", Calls: hosts.JudgedAs("code_mode", "source")}, // a script, and not a shell as in other hosts
		{Names: "cron_create loop_wakeup", Schedules: "prompt"},
		{Names: "zoom_image display_image", Reads: "file_path", Viewer: true},
		{Names: "lsp", Reads: "filePath", Viewer: true},
		{Names: "artifact", Reads: "file_path"},
		{Names: "workflow", Reads: "scriptPath"},
		{Names: "record_artifact record_source", Reads: "**.workspacePath"},
		{Names: `omni_downsample_image omni_downscale_video omni_downsample_audio omni_extract_keyframes omni_extract_audio omni_clip_video omni_convert_image
			omni_transcribe_audio omni_clip_image omni_clip_audio omni_caption_image omni_caption_audio omni_ocr_image omni_understand_video_segments`,
			Reads: "inputPath", Writes: "outputDir"},
	},
	ResourceReaders: []string{"read_mcp_resource"},
	Spellings:       []hosts.Spelling{hosts.Trimmed, hosts.Cleaned, unescapes},
}

func projectName(dir, _ string) string { return hosts.Hyphenated(dir) }

// projectHash names the project's temporary folder.
func projectHash(dir, _ string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(dir))) }

// grepCalls is a search that always ignores case, and prints lines.
func grepCalls(call hosts.Call) []hosts.Call {
	calls := hosts.JudgedAs("Grep", "pattern path glob")(call)
	calls[0].Params["-i"], calls[0].Params["output_mode"] = true, "content"
	return calls
}

// unescapes drops a backslash before a character that a shell would act on.
func unescapes(_ hosts.Speller, name string) []string {
	if !strings.Contains(name, `\`) {
		return nil
	}
	return []string{regexp.MustCompile("\\\\([][ \t(){};|*?$`'\"#&<>!~,])").ReplaceAllString(name, "$1")}
}
