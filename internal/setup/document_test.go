package setup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzAnEditIsUndone(f *testing.F) {
	for _, text := range []string{`{}`, `{"a": {"list": [1, "x"]}}`, "{ // c\n\"a\": {\"b\": 2 /* d */} // e\n}", "{a: {list: [{}, 'x',],},}", `{"a": []}`} {
		for dialect := range fullJSON5 + 1 {
			f.Add(text, uint8(dialect))
		}
	}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		d := parse(text, syntax(dialect%3))
		if d.err != nil || d.index("a.list", "new") >= 0 {
			return
		}
		before := compact(d.List("a.list"))
		d.Add("a.list", "new")
		if d.err != nil {
			assert.ErrorContains(t, d.err, "should begin with")
			return
		}
		require.Contains(t, d.List("a.list"), "new")
		d.Drop("a.list", "new")
		require.NoError(t, d.err)
		assert.Equal(t, before, compact(d.List("a.list")))
	})
}
