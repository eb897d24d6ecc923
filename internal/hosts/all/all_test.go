package all_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
)

// aboutOneHost are the parts of ClawGuard that exist for one host alone. A new host changes none of them.
var aboutOneHost = []string{"internal/drill/", "internal/replay/", "internal/cli/drill.go", "internal/cli/openclaw.go", "internal/policy/convert/"}

// A branch or a table on a host needs the host's package, or its name or one of its folders as text.
func TestOnlyAHostsPackageKnowsIt(t *testing.T) {
	const root = "../../.."
	var names []string
	for _, h := range all.Hosts {
		names = append(names, h.Name)
		for _, program := range h.Protected.Programs {
			if program != "code" && program != "agent" { // these are ordinary words too
				names = append(names, program, "."+program)
			}
		}
	}
	hostPackage := regexp.MustCompile(`/internal/hosts/(\w+)`)
	checked := 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "bench" || entry.Name() == "node_modules" || entry.Name() == "testdata" || name != "." && name[0] == '.'):
			return fs.SkipDir
		case path.Dir(name) != "internal/hosts" && strings.HasPrefix(name, "internal/hosts/"),
			!strings.HasSuffix(name, ".go"), strings.HasSuffix(name, "_test.go"),
			slices.ContainsFunc(aboutOneHost, func(part string) bool { return strings.HasPrefix(name, part) }):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		checked++
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.BasicLit)
			if !ok || literal.Kind != token.STRING || strings.Contains(literal.Value, " ") { // help may give one as an example
				continue
			}
			if found := hostPackage.FindStringSubmatch(literal.Value); found != nil {
				assert.Equal(t, "all", found[1], "%s imports a host", name)
			}
			for part := range strings.SplitSeq(strings.Trim(literal.Value, "`\""), "/") {
				assert.NotContains(t, names, part, "%s names a host in %s", name, literal.Value)
			}
		}
		return nil
	}))
	assert.Greater(t, checked, 100)
}

func TestEachHostIsWhole(t *testing.T) {
	for _, h := range all.Hosts {
		for part, value := range map[string]any{"Title": h.Title, "Settings": h.Protected.Settings, "Credentials": h.Protected.Credentials,
			"Programs": h.Protected.Programs, "ShellTool": h.Setup.ShellTool, "Gap": h.Setup.Gap,
			"Setup.Programs or Setup.Folders": slices.Concat(h.Setup.Programs, h.Setup.Folders)} {
			assert.NotEmpty(t, value, "%s has no %s", h.Name, part)
		}
		assert.NotNil(t, h.Protocol, h.Name)
		assert.Contains(t, h.Bookkeeping, h.Setup.FreeTool)
		assert.NotEqual(t, h.Setup.HookFile == nil, h.Setup.Plugin == nil, "%s needs either a hook file or a plugin", h.Name)
		assert.Contains(t, all.WhereToInstall(), h.Title)
	}
}

func TestEveryPolicyProtectsEveryHost(t *testing.T) {
	home := filepath.ToSlash(t.TempDir())
	loaded, err := policy.New(&policy.File{}, policy.Source{}, policy.Place{Workspace: home + "/work", Home: home})
	require.NoError(t, err)
	rules, err := loaded.Compile(policy.Skill{})
	require.NoError(t, err)
	example := strings.NewReplacer("**/", home+"/work/", "~/", home+"/", "*", "x", "[0-9]", "1")
	patterns := all.Gather(func(p *hosts.Protected) []string {
		return slices.Concat(p.Settings, p.Switches, p.Credentials, p.RunLater)
	})
	require.NotEmpty(t, patterns)
	for _, pattern := range patterns {
		decision := rules.Decide(&policy.Call{Tool: "Write", Params: map[string]any{"path": example.Replace(pattern)}})
		assert.Contains(t, decision.Rule, "protect-", pattern)
	}
}

func TestTheHookLinksNoEditor(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../cmd/clawguard-hook").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "/internal/hosts/all\n")
	assert.NotRegexp(t, `toml|json5|internal/(setup|verify)`, string(out))
}

func TestASearchIsNarrowedOnlyByItsOwnHostsParameters(t *testing.T) {
	search := func(host string, params map[string]any) map[string]any {
		return all.Find(host).Calls("grep_search", params)[0].Params
	}
	assert.Equal(t, true, search("vscode", map[string]any{"query": "a."})["literal"])
	assert.Equal(t, false, search("vscode", map[string]any{"query": "a.", "isRegexp": true, "literal": true})["literal"])
	assert.NotContains(t, search("vscode", map[string]any{"names_only": true}), "output_mode")
	assert.Equal(t, "files_with_matches", search("gemini", map[string]any{"pattern": "a.", "names_only": true})["output_mode"])
	assert.NotContains(t, search("gemini", map[string]any{"pattern": "a.", "query": "x", "literal": true}), "literal")
}
