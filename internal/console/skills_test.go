package console

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/install"
)

// inProject moves the test to an empty project of a new user. It returns a function that writes a file of a skill there, and gives its folder.
func inProject(t *testing.T) func(id, file, text string) string {
	user, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	project := filepath.Join(user, "project")
	require.NoError(t, os.Mkdir(project, 0o700))
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	t.Chdir(project)
	return func(id, file, text string) string {
		dir := filepath.Join(project, ".claude", "skills", id)
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
		return dir
	}
}

func jsonOf(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// yesTo returns the body that agrees to all of a review.
func yesTo(t *testing.T, reply string) string {
	var seen struct{ Rows [][]install.Adoption }
	require.NoError(t, json.Unmarshal([]byte(reply), &seen), reply)
	shown := install.Shown{}
	for _, row := range seen.Rows {
		for _, one := range row {
			shown[one.Folder] = one.ManifestHash
		}
	}
	return jsonOf(t, map[string]any{"shown": shown})
}

func TestADiffShowsTextButNoSecrets(t *testing.T) {
	write := inProject(t)
	_, send := start(t)
	get := func(target string) string { return send("GET", target, "").Body.String() }
	write("notes", ".env", "PASSWORD=hunter1\n")
	dir := write("notes", "SKILL.md", "Take notes.\n")
	require.Contains(t, send("POST", "/api/mine/adopt", yesTo(t, get("/api/mine/review"))).Body.String(), `"pinned":1`)

	write("notes", ".env", "PASSWORD=hunter2\n")
	write("notes", "SKILL.md", "Take better notes.\n")
	review := get("/api/mine/review?folder=" + url.QueryEscape(dir))
	require.Contains(t, send("POST", "/api/mine/adopt", yesTo(t, review)).Body.String(), `"pinned":1`)
	var list struct{ Items []struct{ Name string } }
	require.NoError(t, json.Unmarshal([]byte(get("/api/mine")), &list))
	for _, reply := range []string{review, get("/api/diff?from=1&version=2&name=" + list.Items[0].Name)} {
		assert.Contains(t, reply, "+Take better notes.")
		assert.Contains(t, reply, "it may hold secrets")
		assert.NotContains(t, reply, "hunter")
	}
	assert.Contains(t, get("/api/skills"), `"total":0`, "an adopted skill is not among the published")
}

func TestAYesIsOnlyForWhatWasShown(t *testing.T) {
	write := inProject(t)
	_, send := start(t)
	write("first", "SKILL.md", "One.\n")
	second := write("second", "SKILL.md", "Two.\n")
	for name, change := range map[string]func(){
		"an edit":      func() { write("second", "SKILL.md", "Two, and more.\n") },
		"another file": func() { write("second", "notes.txt", "More.\n") },
		"a removal":    func() { require.NoError(t, os.RemoveAll(second)) },
	} {
		write("second", "SKILL.md", "Two.\n")
		yes := yesTo(t, send("GET", "/api/mine/review", "").Body.String())
		change()
		assert.Contains(t, send("POST", "/api/mine/adopt", yes).Body.String(), "has changed since it was shown", name)
		assert.NotContains(t, send("GET", "/api/mine", "").Body.String(), `"state":"pinned"`, name)
	}
}

func TestMySkillsRefusesWhatItDoesNotList(t *testing.T) {
	dir := inProject(t)("notes", "SKILL.md", "Take notes.\n")
	_, send := start(t)
	elsewhere := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(elsewhere, "SKILL.md"), []byte("Elsewhere.\n"), 0o600))
	type object = map[string]any
	for _, c := range []struct {
		target string
		body   object
		says   string
	}{
		{"skill?folder=" + url.QueryEscape(elsewhere), nil, "not the folder of a skill"},
		{"review?folder=" + url.QueryEscape(elsewhere), nil, "not the folder of a skill"},
		{"adopt", object{}, "names no skill"},
		{"preview", object{"folder": dir}, "is unpinned, so it has no update"},
		{"update", object{"folder": elsewhere}, "not the folder of a skill"},
		{"take-back", object{"folder": dir}, "the request needs an entry"},
		{"take-back", object{"folder": dir, "project": dir, "entry": "Read"}, "either a skill's folder or a project"},
		{"take-back", object{"folder": dir, "entry": "Read"}, "not granted there any more"},
	} {
		method := "POST"
		if c.body == nil {
			method = "GET"
		}
		reply := send(method, "/api/mine/"+c.target, jsonOf(t, c.body))
		assert.GreaterOrEqual(t, reply.Code, 400, c.target)
		assert.Contains(t, reply.Body.String(), c.says, c.target)
	}
}
