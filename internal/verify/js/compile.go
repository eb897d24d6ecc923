package js

import (
	"bytes"
	"fmt"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

// esbuild sets no limit on nesting. It takes some kilobytes of stack for each
// level, and a full stack ends the process. Below this limit it can still take
// exponential time or memory, which only the worker's limits stop.
const maxOperators = 60_000

// compile turns TypeScript or JSX into plain JavaScript, with a source map.
func compile(src []byte, loader api.Loader) (api.TransformResult, error) {
	if operators(src) > maxOperators {
		return api.TransformResult{}, fmt.Errorf("it is not plain JavaScript, and has more than %d operators; split it", maxOperators)
	}
	if openChain(src) > flow.MaxDepth {
		return api.TransformResult{}, errTooDeep
	}
	return api.Transform(string(src), api.TransformOptions{
		Loader:           loader,
		Target:           api.ESNext,
		Supported:        map[string]bool{"decorators": false, "using": false},
		Sourcemap:        api.SourceMapExternal,
		SourcesContent:   api.SourcesContentExclude,
		Charset:          api.CharsetASCII,
		MinifyWhitespace: true,
		LegalComments:    api.LegalCommentsNone,
		TsconfigRaw:      `{"compilerOptions":{"verbatimModuleSyntax":true,"experimentalDecorators":true}}`,
		LogLevel:         api.LogLevelSilent,
	}), nil
}

// openChain returns the longest chain of "<" or "=>" that nothing ends, as in
// a<a<a or a=>a=>a. esbuild takes quadratic time on those.
func openChain(src []byte) (longest int) {
	length := 0
	for i, c := range src {
		switch {
		case c == '<', c == '>' && i > 0 && src[i-1] == '=':
			length++
			longest = max(longest, length)
		case c == '>', c == ';', c == ',', c == '}', c == '\n':
			length = 0
		}
	}
	return longest
}

// operators counts all that could open a level of nesting. Strings and comments
// count too, because only a parser can tell where they are.
func operators(src []byte) (n int) {
	for i := 0; i < len(src); {
		start := i
		for i < len(src) && 'a' <= src[i] && src[i] <= 'z' {
			i++
		}
		switch string(src[start:i]) {
		case "":
			if bytes.IndexByte([]byte("([{<>!~+-*/%&|^=?:.,@`"), src[i]) >= 0 {
				n++
			}
			i++
		case "new", "typeof", "void", "delete", "await", "yield", "do", "in", "instanceof", "keyof", "readonly", "extends", "declare", "export", "abstract":
			n++
		}
	}
	return n
}
