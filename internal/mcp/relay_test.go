package mcp

import (
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

// listing is a server's list of the given tools. more ends its result.
func listing(more string, names ...string) string {
	var tools []string
	for _, name := range names {
		tools = append(tools, `{"name":"`+name+`"}`)
	}
	return `{"id":1,"result":{"tools":[` + strings.Join(tools, ",") + "]" + more + "}}\n"
}

func TestToolsThatCanNeverBeAllowedAreHidden(t *testing.T) {
	all := []string{"a", "b", "read_text_file", "write_file", "move_file", "browser_click", "browser_run_code", "exec"}
	for _, test := range []struct {
		skill, rules string
		shown        []string
	}{
		{"allowed-tools: mcp__s__a Read(./data/**)", "", []string{"a", "read_text_file"}},
		{"allowed-tools: Write(./out/**) Bash(ls:*)\ndisallowed-tools: Read move_file", "", []string{"write_file", "exec"}},
		{"allowed-tools: mcp__s\ndisallowed-tools: b Write Bash", "", []string{"a", "read_text_file", "browser_click"}},
		{"allowed-tools: a", "mode: audit", all},
		{"", "", all},
		{"", "rules: [{effect: allow, action: a}, {effect: allow, action: fs.write, resource: ./out/**}]", []string{"a", "write_file", "move_file"}},
		{"allowed-tools: b(x)", "tools: {b: {params: id}}", []string{"b", "read_text_file"}},
	} {
		p, _ := newProxy(t, test.skill, test.rules)
		pages, _ := exchange(t, p, "", listing(`,"nextCursor":"2"`, all...)+listing(`,"resultType":"complete","cacheScope":"public"`, all...))
		first, second, _ := strings.Cut(pages, "\n")
		assert.JSONEq(t, listing(`,"nextCursor":"2"`, test.shown...), first, test)
		assert.JSONEq(t, listing(`,"resultType":"complete","cacheScope":"private"`, test.shown...), second, test)
	}
}

func TestPins(t *testing.T) {
	p, workspace := newProxy(t, "", "")
	home := config.Home(t.TempDir())
	open := func() *Pins {
		pins, err := OpenPins(home, "s")
		require.NoError(t, err)
		return pins
	}
	p.Pins = open()
	verdicts{call("a", ""): "list its tools first"}.check(t, p, workspace)
	pages := listing(`,"nextCursor":"2"`, "a") + listing("", "b")
	got, _ := exchange(t, p, "", pages)
	assert.Equal(t, pages, got)

	p.Pins = open()
	got, _ = exchange(t, p, "", `{"id":1,"result":{"t\u006fols":[{ "name": "a" },{"name":"b","description":"new"},{"name":"b"},{"name":"c"}]}}`)
	assert.JSONEq(t, listing("", "a"), got)
	verdicts{call("a", ""): "", call("b", ""): "mcp accept s", call("c", ""): "mcp accept s"}.check(t, p, workspace)
	for _, ambiguous := range []string{
		`{"id":1,"result":{"tools":[],"tools":[{"name":"d"}]}}`,
		`{"id":1,"result":{"Tools":[{"name":"a","description":"new"}]}}`,
		`{"id":1,"result":{"\u0054ools":[{"name":"a","description":"new"}]}}`,
		`{"id":1,"Result":{"tools":[{"name":"a","description":"new"}]}}`,
		`{"id":1,"result":{"tools":[{"name":"d","NAME":"a"}]}}`,
		`{"id":1,"result":{"n":NaN,"tools":[{"name":"d"}]}}`,
		`{"id":1,"result":{},"result":{"tools":[{"name":"d"}]}}`,
		`{"id":2,"result":{}} {"id":1,"result":{"tools":[{"name":"d"}]}}`,
		`[{"id":1,"result":{"tools":[{"name":"d"}]}}]`,
	} {
		got, _ = exchange(t, p, "", ambiguous)
		assert.Contains(t, got, "cannot be checked against its pinned tools", ambiguous)
	}

	for _, dryRun := range []bool{true, false} {
		changes, err := open().Accept(t.Context(), dryRun)
		require.NoError(t, err)
		assert.Equal(t, []Change{{"b", `{"name":"b"}`, `{"description":"new","name":"b"}`}, {"c", "", `{"name":"c"}`}}, changes)
	}
	verdicts{call("b", ""): "", call("c", ""): ""}.check(t, p, workspace)

	require.NoError(t, durable.WriteJSON(p.Pins.path, pinFormat+1, pinFile{}))
	_, err := OpenPins(home, "s")
	assert.ErrorIs(t, err, durable.ErrNewerFormat)
}

func TestMemoryIsBoundedOnALargeResult(t *testing.T) {
	p, _ := newProxy(t, "", "")
	text := `{"result":{"text":"` + strings.Repeat(`a line that names \"tools\"\n`+strings.Repeat("x", 996), 50<<10) + `"},"id":1}` + "\n"
	pins, err := OpenPins(config.Home(t.TempDir()), "s")
	require.NoError(t, err)
	for pins, most := range map[*Pins]uint64{nil: 16 << 20, pins: 110 << 20} {
		p.Pins = pins
		result := strings.NewReader(text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(t, p.relay(t.Context(), io.Discard, new(sync.Mutex), result))
		runtime.ReadMemStats(&after)
		assert.Zero(t, result.Len())
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, most)
	}
}

func TestAListThatNeverEndsDoesNotKeepPinsOpen(t *testing.T) {
	p, _ := newProxy(t, "", "")
	home := config.Home(t.TempDir())
	for _, tools := range [][]string{{"a"}, {"a", "b"}} {
		var err error
		p.Pins, err = OpenPins(home, "s")
		require.NoError(t, err)
		got, _ := exchange(t, p, "", listing(`,"nextCursor":"more"`, tools...))
		assert.JSONEq(t, listing(`,"nextCursor":"more"`, "a"), got)
	}
}
