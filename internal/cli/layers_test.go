package cli_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPackagesImportOnlyFromRowsBelow(t *testing.T) {
	const module = "github.com/clawguard/clawguard/"
	page, err := os.ReadFile("../../docs/architecture.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "\n## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	rows := map[string]int{}
	for i, row := range regexp.MustCompile("(?m)^\\| (`[^|]+) \\|").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			rows[strings.Trim(name, "`")] = i + 1
		}
	}
	// A subfolder that has no row of its own belongs to the package above it.
	owner := func(name string) string {
		for name = strings.TrimPrefix(name, module); name != "." && rows[name] == 0; {
			name = path.Dir(name)
		}
		return name
	}

	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../cmd/...").Output()
	require.NoError(t, err)
	require.Contains(t, string(listed), module+"internal/policy ")
	for line := range strings.Lines(string(listed)) {
		if !strings.HasPrefix(line, module) {
			continue
		}
		names := strings.Fields(line)
		from := owner(names[0])
		assert.NotEqual(t, ".", from, "%s is not in the table", names[0])
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && owner(imported) != from {
				assert.Greater(t, rows[owner(imported)], rows[from], "%s imports %s", names[0], imported)
			}
		}
	}
}
