package inspect

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/verify/model"
)

func TestAModelIsSentNoPrivateFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"SKILL.md":   "---\nname: demo\ndescription: A demo.\n---\nSay hello.\n\n## Allowed Tools\n\n- Project\n",
		".gitignore": "diary.txt\n", "diary.txt": "hunter1\n", ".env": "KEY=hunter2\n", "copy.txt": "KEY=hunter2\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}]}`, `{"verdict":"VERIFIED"}`)
	}))
	defer server.Close()
	reviewer, err := model.Endpoint(t.Context(), model.API{URL: server.URL, Model: "m"})
	require.NoError(t, err)
	result, err := Folder(dir)
	require.NoError(t, err)

	require.NoError(t, result.Review(t.Context(), reviewer))
	request := <-sent
	assert.Contains(t, request, "Say hello.")
	assert.NotContains(t, request, "hunter")
	assert.Equal(t, []string{`ignored by git or named like a file of secrets, and not sent: [".env" "copy.txt" "diary.txt"]`}, result.Opinion.Notes)
}
