package cli_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
)

func TestAddFromASite(t *testing.T) {
	runScripts(t, "testdata/site", func(env *testscript.Env) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if page, found := pagesOf(t, filepath.Join(env.WorkDir, "site"))[r.URL.Path]; found {
				_, _ = w.Write(page)
			} else {
				http.NotFound(w, r)
			}
		}))
		env.Defer(server.Close)
		env.Setenv("SITE", server.URL)
	})
}

// pagesOf returns a site that offers each file in a folder as a SKILL.md, and each folder there as an archive.
func pagesOf(t *testing.T, dir string) map[string][]byte {
	const wellKnown = "/.well-known/agent-skills/"
	entries, err := os.ReadDir(dir)
	assert.NoError(t, err)
	pages := map[string][]byte{}
	var listed []map[string]string
	for _, entry := range entries {
		file, kind := filepath.Join(dir, entry.Name()), "skill-md"
		data, err := os.ReadFile(file)
		if entry.IsDir() {
			var archive bytes.Buffer
			w := zip.NewWriter(&archive)
			assert.NoError(t, w.AddFS(os.DirFS(file)))
			err = w.Close()
			data, kind = archive.Bytes(), "archive"
		}
		assert.NoError(t, err)
		pages[wellKnown+entry.Name()] = data
		listed = append(listed, map[string]string{"name": strings.TrimSuffix(entry.Name(), ".md"), "type": kind,
			"url": entry.Name(), "digest": fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
	}
	pages[wellKnown+"index.json"], err = json.Marshal(map[string]any{"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": listed})
	assert.NoError(t, err)
	return pages
}
