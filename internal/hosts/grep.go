package hosts

import "maps"

// asGrep returns the parameters of another host's search tool as Claude Code's Grep would have them.
// Such a tool ignores case, and ignores the parameters by which Grep searches less.
func asGrep(params map[string]any) map[string]any {
	params = maps.Collect(maps.All(params))
	for _, name := range []string{"output_mode", "type", "glob"} {
		delete(params, name)
	}
	params["-i"] = true
	if params["names_only"] == true && params["query"] == nil { // only Gemini CLI knows it
		params["output_mode"] = "files_with_matches"
	}
	if params["query"] != nil && params["isRegexp"] != true {
		params["literal"] = true
	}
	return params
}
