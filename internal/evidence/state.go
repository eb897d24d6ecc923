package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/policy"
)

// The canonical forms keep this much. Lengths are in UTF-16 units.
const (
	maxTranscript = 10 << 10
	maxName       = 80
	maxTitle      = 100
	maxTreeText   = 10_000
	maxDepth      = 10
	maxChildren   = 50
)

// State is where a call is made: a terminal or a desktop.
type State struct {
	Terminal *Terminal `json:"terminal"`
	Desktop  *Desktop  `json:"desktop"`
}

// Terminal is a terminal's session, raw.
type Terminal struct {
	Command    string            `json:"command"`
	Cwd        string            `json:"cwd"`
	Env        map[string]string `json:"env"`
	ExitCode   *int64            `json:"exit_code"`
	Platform   string            `json:"platform"`
	SessionID  string            `json:"session_id"`
	TerminalID string            `json:"terminal_id"`
	Transcript string            `json:"transcript"`
}

// Desktop is what an accessibility interface shows, raw.
type Desktop struct {
	AppName     string `json:"app_name"`
	WindowTitle string `json:"window_title"`
	FocusedRole string `json:"focused_role"`
	FocusedName string `json:"focused_name"`
	Platform    string `json:"platform"`
	Tree        *Node  `json:"tree"`
	// TreeText counts only if there is no Tree.
	TreeText string `json:"tree_text"`
}

// Node is one element of a desktop.
type Node struct {
	Role     string `json:"role"`
	Name     string `json:"name"`
	Children []Node `json:"children"`
	// Transient takes the other keys, such as a position. They do not count.
	Transient jsontext.Value `json:",embed"`
}

// Validate returns why a state has no hash, or nil.
func (s *State) Validate() error {
	switch {
	case (s.Terminal == nil) == (s.Desktop == nil):
		return errors.New("state must have either terminal or desktop")
	case !slices.Contains([]string{"linux", "darwin", "win32"}, s.platform()):
		return fmt.Errorf("the state's platform %.40q is not linux, darwin or win32", s.platform())
	}
	return nil
}

func (s *State) platform() string {
	own := cmp.Or(map[string]string{"darwin": "darwin", "windows": "win32"}[runtime.GOOS], "linux")
	if s.Terminal != nil {
		return cmp.Or(s.Terminal.Platform, own)
	}
	return cmp.Or(s.Desktop.Platform, own)
}

// Hash returns Predicate's state_hash of a valid state, by its schemas terminal:v1.0
// and desktop:v1.0: "sha256:" and the digest of the JSON that is spelled out here.
// A working folder that is relative, or starts with ~, is taken to be in the place.
func (s *State) Hash(place policy.Place) string {
	if t := s.Terminal; t != nil {
		code := "null"
		if t.ExitCode != nil {
			code = strconv.FormatInt(*t.ExitCode, 10)
		}
		return "sha256:" + digest(fmt.Sprintf(
			`{"command_normalized":%s,"cwd_normalized":%s,"env_hash":"%s","exit_code":%s,"platform":"%s","session_id":%s,"terminal_id":%s,"transcript_normalized":%s}`,
			quote(squeeze(t.Command)), quote(folder(t.Cwd, s.platform(), place)), digest(environment(t.Env)), code, s.platform(),
			quote(t.SessionID), quote(t.TerminalID), quote(transcript(t.Transcript))))
	}
	d := s.Desktop
	focused := role(d.FocusedRole)
	if name := label(d.FocusedName, maxName); name != "" {
		focused += "[" + name + "]"
	}
	tree := label(d.TreeText, maxTreeText)
	if d.Tree != nil {
		tree = d.Tree.canonical(0, newOrder()).json
	}
	return "sha256:" + digest(fmt.Sprintf(`{"app_name_norm":%s,"focused_path":%s,"platform":"%s","tree_hash":"%s","window_title_norm":%s}`,
		quote(label(d.AppName, maxName)), quote(focused), s.platform(), digest(tree), quote(label(d.WindowTitle, maxTitle))))
}

func role(text string) string { return strings.TrimFunc(lower(text), isSpace) }

func label(text string, most int) string { return clip(lower(squeeze(text)), most) }

type canonicalNode struct {
	role, name sortable
	json       string
}

func (n *Node) canonical(depth int, order func(a, b sortable) int) canonicalNode {
	var children []canonicalNode
	for i := 0; depth < maxDepth && i < min(len(n.Children), maxChildren); i++ {
		children = append(children, n.Children[i].canonical(depth+1, order))
	}
	slices.SortStableFunc(children, func(a, b canonicalNode) int {
		return cmp.Or(order(a.role, b.role), order(a.name, b.name))
	})
	texts := make([]string, len(children))
	for i, child := range children {
		texts[i] = child.json
	}
	c := canonicalNode{role: newSortable(role(n.Role)), name: newSortable(label(n.Name, maxName))}
	c.json = fmt.Sprintf(`{"role":%s,"name_norm":%s,"children":[%s]}`, quote(c.role.text), quote(c.name.text), strings.Join(texts, ","))
	return c
}

// folder cleans a path without a look at the disk. An absolute one keeps a final separator.
func folder(dir, platform string, place policy.Place) string {
	if rest, atHome := strings.CutPrefix(dir, "~"); atHome {
		dir = place.Home + rest
	}
	if dir == "" {
		return ""
	}
	volume, separator := "", "/"
	if platform == "win32" {
		dir, separator = strings.ReplaceAll(dir, `\`, "/"), `\`
		if strings.HasPrefix(dir[1:], ":/") {
			volume, dir = strings.ToLower(dir[:2]), dir[2:]
		} else if strings.HasPrefix(dir, "//") {
			volume = "/"
		}
	}
	clean := path.Clean(dir)
	if !path.IsAbs(dir) {
		clean = path.Join(place.Workspace, dir)
	} else if clean != "/" && strings.HasSuffix(dir, "/") {
		clean += "/"
	}
	return strings.ReplaceAll(volume+clean, "/", separator)
}

// expressions are compiled when they are first needed, so that no other command waits for them.
var expressions = sync.OnceValue(func() (e struct {
	secret, escape, blanks *regexp.Regexp
	times                  []*regexp.Regexp
},
) {
	e.secret = regexp.MustCompile(`(?i)^(AWS|AZURE|GCP|GOOGLE|CLAWGUARD)_|_(KEY|SECRET|TOKEN|PASSWORD)$|^(DATABASE|REDIS)_URL$`)
	e.escape, e.blanks = regexp.MustCompile(`\x1b\[[\d;]*[[:alpha:]]`), regexp.MustCompile(`[ \t]+`)
	const clock = `\d\d:\d\d:\d\d`
	for _, time := range []string{`\d{4}-\d\d-\d\d[T ]` + clock + `(\.\d+)?(Z|[-+]\d\d:?\d\d)?`, clock, `\[\d+\.\d+s]`} {
		e.times = append(e.times, regexp.MustCompile(time))
	}
	return e
})

func environment(env map[string]string) string {
	lines := slices.SortedFunc(maps.Keys(env), func(a, b string) int {
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
	})
	for i, name := range lines {
		if expressions().secret.MatchString(name) || policy.IsSecretVariable(name) {
			lines[i] += "=[REDACTED]"
		} else {
			lines[i] += "=" + env[name]
		}
	}
	return strings.Join(lines, "\n")
}

// transcript reads no further than the line that fills it.
func transcript(raw string) string {
	var kept strings.Builder
	e, breaks := expressions(), 0
	for line := range strings.SplitSeq(raw, "\n") {
		line = e.escape.ReplaceAllLiteralString(line, "")
		for _, time := range e.times {
			line = time.ReplaceAllLiteralString(line, "[TIMESTAMP]")
		}
		if line = strings.TrimRightFunc(line, isSpace); line != "" {
			kept.WriteString(strings.Repeat("\n", breaks) + e.blanks.ReplaceAllLiteralString(line, " "))
			breaks = 0
		}
		breaks++
		if kept.Len() > 3*maxTranscript { // a unit takes at most three bytes
			break
		}
	}
	return clip(kept.String(), maxTranscript)
}
