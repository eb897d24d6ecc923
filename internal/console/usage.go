package console

import (
	"net/http"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/hosts"
)

// skillIn finds the skill in a folder. A project's entries are those of the console's current folder.
func (c *console) skillIn(folder string) (*edit.Request, error) {
	if !filepath.IsAbs(folder) || !hosts.Exists(folder) {
		return nil, invalid("there is no skill at %.300q; pick one from the list", folder)
	}
	return edit.Parse(c.Settings, "", []string{folder})
}

// usage returns what every skill has used or, with ?folder, what one has.
func (c *console) usage(r *http.Request) (any, error) {
	folder := r.URL.Query().Get("folder")
	if folder == "" {
		all, unread := edit.AllUsage(c.Settings, "")
		return map[string]any{"skills": all, "problem": textOf(unread)}, nil
	}
	request, err := c.skillIn(folder)
	if err != nil {
		return nil, err
	}
	one, err := request.Usage()
	return map[string]any{"skill": one, "project": request.Project}, err
}

// dropUnused takes back the entries that the page has shown as unused, or blocks one that a skill declares.
func (c *console) dropUnused(r *http.Request) (any, error) {
	var body struct {
		Folder string   `json:"folder"`
		Digest string   `json:"digest"`
		Drop   []string `json:"drop"`
		Block  string   `json:"block"`
	}
	if err := read(r, &body); err != nil {
		return nil, err
	}
	request, err := c.skillIn(body.Folder)
	if err != nil {
		return nil, err
	}
	if body.Block != "" {
		return struct{}{}, request.BlockUnused(r.Context(), body.Digest, body.Block)
	}
	return struct{}{}, request.DropUnused(r.Context(), body.Digest, body.Drop)
}
