// Package js finds what JavaScript and TypeScript source does, without running it.
package js

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
	"github.com/tdewolff/parse/v2"
	ast "github.com/tdewolff/parse/v2/js"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/use"
)

var errTooDeep = fmt.Errorf("it is nested more than %d levels deep", flow.MaxDepth)

// Scan returns the uses in src, in the order of lines. The extension of name
// chooses between JavaScript, TypeScript and JSX. Source that cannot be read
// gives one Opaque use, as does more than 16 MiB or 3 million tokens of it,
// nesting beyond 1,000 levels, or TypeScript or JSX with more than 60,000
// operators and opening brackets, which is some 500 KiB.
func Scan(name string, src []byte) []use.Use {
	if len(src) > flow.MaxSize {
		return flow.Unreadable(1, "it is larger than %d MiB", flow.MaxSize>>20)
	}
	src = bytes.TrimPrefix(src, []byte("\ufeff"))
	if hasTooManyTokens(src) {
		return flow.Unreadable(1, "%s", flow.TooManyTokens)
	}
	loader := api.LoaderJSX
	switch strings.ToLower(path.Ext(name)) {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
		if strings.HasSuffix(name, ".d"+path.Ext(name)) {
			// Declarations hold nothing, but may be code under a false name. They
			// differ from code in that a constant needs no value.
			src = bytes.ReplaceAll(src, []byte("export const "), []byte("export let "))
			src = bytes.ReplaceAll(src, []byte("export let enum "), []byte("export enum "))
		}
	case ".tsx":
		loader = api.LoaderTSX
	default:
		if root, err := read(src, nil); err == nil {
			return flow.Uses(library(), root)
		}
	}
	return scanCompiled(src, loader)
}

// hasTooManyTokens counts before the parser builds its tree. It stops at what it cannot read.
func hasTooManyTokens(src []byte) bool {
	if len(src) <= flow.MaxTokens {
		return false
	}
	lexer := ast.NewLexer(parse.NewInputBytes(slices.Clip(src)))
	afterValue := false // then a slash divides, and starts no regular expression
	for count := 0; count <= flow.MaxTokens; {
		kind, text := lexer.Next()
		if !afterValue && (kind == ast.DivToken || kind == ast.DivEqToken) {
			kind, text = lexer.RegExp()
		}
		switch kind {
		case ast.ErrorToken:
			return false
		case ast.WhitespaceToken, ast.LineTerminatorToken, ast.CommentToken, ast.CommentLineTerminatorToken:
		default:
			count++
			afterValue = kind != ast.ReturnToken && (!ast.IsPunctuator(kind) || text[0] == ')' || text[0] == ']')
		}
	}
	return true
}

// scanCompiled reads src by way of the plain JavaScript that it compiles to.
func scanCompiled(src []byte, loader api.Loader) []use.Use {
	out, err := compile(src, loader)
	if err != nil {
		return flow.Unreadable(1, "%v", err)
	}
	if len(out.Errors) > 0 {
		first, line := out.Errors[0], 1
		if first.Location != nil {
			line = first.Location.Line
		}
		return flow.Unreadable(line, "%s", first.Text)
	}
	// Source with nothing but types compiles to nothing, and has no map to parse.
	positions, err := sourcemap.Parse("", out.Map)
	if len(bytes.TrimSpace(out.Code)) == 0 {
		return nil
	}
	if err != nil {
		return flow.Unreadable(1, "%v", err)
	}
	root, err := read(out.Code, positions)
	if err != nil {
		if syntax, ok := errors.AsType[*parse.Error](err); ok {
			return flow.Unreadable(1, "%s", syntax.Message)
		}
		return flow.Unreadable(1, "%v", err)
	}
	return flow.Uses(library(), root)
}

// read parses plain JavaScript. Its lines are mapped through positions, if any.
func read(src []byte, positions *sourcemap.Consumer) (*flow.Node, error) {
	// The parser keeps slices of this buffer, and ends it with a byte of its own.
	src = append(make([]byte, 0, len(src)+1), src...)
	if bytes.HasPrefix(src, []byte("#!")) {
		copy(src, "//")
	}
	tree, err := ast.Parse(parse.NewInputBytes(src), ast.Options{})
	if err != nil {
		// A CommonJS module may return at its top level.
		var inlineErr error
		if tree, inlineErr = ast.Parse(parse.NewInputBytes(src), ast.Options{Inline: true}); inlineErr != nil {
			return nil, err
		}
	}
	l := &lowering{cursor: cursor{src: src, row: 1, line: 1, positions: positions}, scopes: map[*ast.Var]int{}}
	root := flow.New(flow.Other, 1, l.statements(tree.List)...)
	if l.tooDeep {
		return nil, errTooDeep
	}
	return root, nil
}
