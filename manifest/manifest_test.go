package manifest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

var (
	someHash = "0x01" + strings.Repeat("0", 62)
	stored   = `{"schema":1,"skillId":"sample","allowedTools":["Bash(a<b>&\"é\")","a.x"],"blockedTools":[],"allowedExecBins":[],` +
		`"constraints":{"maxExternalCallsPerSession":0,"requireUserConfirmation":true},"generated":["node_modules"],"files":[` +
		`{"path":"SKILL.md","size":5,"sha256":"` + someHash + `","executable":false},` +
		`{"path":"package.json","size":2,"sha256":"` + someHash + `","executable":true}],` +
		`"archive":{"root":"` + someHash + `","sha256":"` + someHash + `","size":3072}}`
)

func sample() *Manifest {
	h := storage.Hash{1}
	return &Manifest{
		Schema: 1, SkillID: "sample", Generated: []string{"node_modules"},
		Declaration: Declaration{
			AllowedTools: []string{"a.x", `Bash(a<b>&"é")`, "a.x"}, ExecBins: []string{},
			Constraints: Constraints{new(0), true},
		},
		Files:   []File{{Path: "package.json", Size: 2, SHA256: h, Executable: true}, {Path: "SKILL.md", Size: 5, SHA256: h, Executable: false}},
		Archive: storage.Ref{Root: h, SHA256: h, Size: 3072},
	}
}

func TestStoredFormat(t *testing.T) {
	data, err := sample().Encode()
	require.NoError(t, err)
	assert.Equal(t, stored, string(data))
}

func TestDecodeRefuses(t *testing.T) {
	for _, text := range []string{"", "{}", "null", "[]", `{"error":"not found"}`, `{"schema":1}`, stored + "\n", stored + stored, stored[:200],
		`{"schema":1,"files":[` + strings.Repeat("0,", 10*limits.MaxFiles) + `0]}`, strings.Repeat(" ", limits.MaxManifestSize+1)} {
		_, err := Decode([]byte(text))
		assert.Error(t, err, "%.100s", text)
	}
	for old, others := range map[string][]string{
		`"schema":1`:         {`"schema":1.0`, `"Schema":1`, `"schema":-1`, `"schema":1,"schema":1`, `"schema":1,"x":1`},
		`"sample"`:           {`"Sample"`, `""`, `"xn--a"`, `"\u0073ample"`},
		`"a.x"`:              {`"A.x"`, `"a.x","a.x"`, `"a("`, `"a\u202e"`},
		`"blockedTools":[],`: {``, `"blockedTools":null,`},
		`Session":0`:         {`Session":-1`, `Session":null`, `Session":"0"`},
		`"size":5`:           {`"size":-1`, `"size":9223372036854775807`},
		`"SKILL.md"`:         {`"README.md"`},
		`"node_modules"`:     {`"scripts"`, `""`, `"."`, `"a/node_modules"`},
	} {
		for _, other := range others {
			_, err := Decode([]byte(strings.Replace(stored, old, other, 1)))
			assert.Error(t, err, other)
		}
	}
	_, err := Decode([]byte(`{"schema":3,"files":{}}`))
	assert.ErrorIs(t, err, ErrNewerSchema)
}

func TestUnsafePaths(t *testing.T) {
	for _, p := range []string{"", ".", "../a", "/a", "a//b", `a\b`, "C:/a", "a\n", "a\u202e", "\xff", ".git/config", "a/.GIT./x", ".. /a",
		"__pycache__/a.pyc", "skill.md", "SKILL.md", "SKILL.md/a", "node_modules/a", "NODE_MODULES", strings.Repeat("a/", limits.MaxNesting) + "a"} {
		m := sample()
		m.Files = append(m.Files, File{Path: p, SHA256: storage.Hash{1}})
		_, err := m.Encode()
		assert.Error(t, err, "%q", p)
	}
}

func TestDeclarationSurvivesStorage(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	lists := [][]string{nil, {}, {"b", "a", "b"}, {`a(\\ "😀" {})`}}
	for range 500 {
		m := sample()
		for _, k := range listKeys() {
			*k.field(&m.Declaration) = lists[rng.IntN(len(lists))]
		}
		m.Constraints = Constraints{[]*int{nil, new(0), new(7)}[rng.IntN(3)], rng.IntN(2) == 0}
		data, err := m.Encode()
		require.NoError(t, err)
		back, err := Decode(data)
		require.NoError(t, err)
		require.Equal(t, m.canonical(), back.Declaration)
		require.Equal(t, m.FSRead == nil, back.FSRead == nil)
	}
}

func TestValidLabel(t *testing.T) {
	for label, want := range map[string]bool{"a": true, "a--b": true, "ab--c": false, "": false, "aBc": false, "a.b": false, "a_b": false, strings.Repeat("a", 63): true, strings.Repeat("a", 64): false} {
		assert.Equal(t, want, ValidLabel(label), label)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Decode(data)
		if err != nil {
			require.Nil(t, m)
			return
		}
		again, err := m.Encode()
		require.NoError(t, err)
		require.Equal(t, data, again)
	})
}
