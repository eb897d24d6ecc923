package replay

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// What an export writes in place of two folders, and of a value that it leaves out.
const (
	exportFolder = "$WORKSPACE_DIR"
	stateFolder  = "$OPENCLAW_STATE_DIR"
	cutValue     = "[Truncated]"
)

// mask matches what stands for a secret. A patch's own "*** Begin Patch" does not.
var mask = regexp.MustCompile(`(^|[=:"' /])\*\*\*($|[^ *]| [^A-Z])|<redacted|\[REDACTED|[!-~]{6}…[!-~]{4}`)

// bodies are the parameters that say nothing of where or on what a call acts.
var bodies = []string{"content", "edits", "oldText", "newText", "message", "task", "title", "code"}

// damage is what recording did to a value.
type damage uint8

const (
	intact damage = iota
	masked
	cut
)

func damageOf(value any, masks bool) (worst damage) {
	switch value := value.(type) {
	case string:
		if value == cutValue || strings.HasSuffix(value, "...<truncated>") {
			return cut
		} else if masks && mask.MatchString(value) {
			return masked
		}
	case []any:
		for _, item := range value {
			worst = max(worst, damageOf(item, masks))
		}
	case map[string]any:
		if reason, _ := value["reason"].(string); value["truncated"] == true && strings.HasPrefix(reason, "trajectory-") {
			return cut
		}
		for _, item := range value {
			worst = max(worst, damageOf(item, masks))
		}
	}
	return worst
}

// noteRedactions notes which parameters are not as the model wrote them. A call cannot be
// judged if one that may decide it was cut.
func (c *Call) noteRedactions() {
	if c.Params["truncated"] == true && damageOf(c.Params, false) == cut {
		c.Unknown = "OpenClaw left out its parameters"
		return
	}
	for _, key := range slices.Sorted(maps.Keys(c.Params)) {
		body := slices.Contains(bodies, key)
		// A script's text matters for the skills that it reads.
		switch found := damageOf(c.Params[key], !body || key == "code"); {
		case found == cut && !body:
			c.Unknown = fmt.Sprintf("OpenClaw cut its %.100q short", key)
		case found != intact:
			c.Redacted = append(c.Redacted, key)
		}
	}
}

// place puts a trajectory's paths on this machine.
type place struct {
	// recorded is the workspace as the trajectory spells it, and workspace where it is here.
	recorded, workspace string
	// folders matches each key of meanings, as the whole or the start of a path.
	folders  *regexp.Regexp
	meanings map[string]string
}

func (o *Options) placeOf(recorded string) (*place, error) {
	home, _ := os.UserHomeDir() // if there is none, the paths below it stay relative and are refused
	export, err := filepath.Abs(cmp.Or(o.ExportedIn, o.Workspace))
	if err != nil {
		return nil, err
	}
	p := &place{recorded: recorded, meanings: map[string]string{
		exportFolder: export,
		stateFolder:  cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(home, ".openclaw")),
	}}
	spelled := cmp.Or(recorded, exportFolder)
	if o.Workspace != "" {
		if p.meanings[spelled], err = filepath.Abs(o.Workspace); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.meanings))) { // a folder before its parent
		names = append(names, regexp.QuoteMeta(name))
	}
	p.folders = regexp.MustCompile(`(^|[^\w./~-]|://)(` + strings.Join(names, "|") + `)($|[^\w.-])`)
	p.workspace = p.restore(spelled).(string)
	if rest, inHome := strings.CutPrefix(p.workspace, "~"); inHome {
		p.workspace = home + rest
	}
	if !filepath.IsAbs(p.workspace) {
		return nil, fmt.Errorf("its workspace %.200q is no full path on this machine; name a folder with --workspace", recorded)
	}
	p.workspace = filepath.Clean(p.workspace)
	return p, nil
}

// restore rewrites the folders in a value, in place where it can.
func (p *place) restore(value any) any {
	switch value := value.(type) {
	case string:
		if !slices.ContainsFunc(slices.Collect(maps.Keys(p.meanings)), func(name string) bool { return strings.Contains(value, name) }) {
			return value
		}
		var text strings.Builder
		for at := p.folders.FindStringSubmatchIndex(value); at != nil; at = p.folders.FindStringSubmatchIndex(value) {
			text.WriteString(value[:at[4]] + p.meanings[value[at[4]:at[5]]])
			value = value[at[5]:]
		}
		return text.String() + value
	case []any:
		for i, item := range value {
			value[i] = p.restore(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = p.restore(item)
		}
	}
	return value
}

// exportedIn returns the folder in which OpenClaw made the export that holds a
// file, or nothing if the file has been moved.
func exportedIn(file string) string {
	file, err := filepath.Abs(file)
	if dir, found := strings.CutSuffix(filepath.Dir(filepath.Dir(file)), filepath.Join(".openclaw", "trajectory-exports")); found && err == nil {
		return filepath.Clean(dir)
	}
	return ""
}
