package main

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy"
)

// What a block uses is worked out by a plain walk of its syntax, which shares
// nothing with the reader that is being measured.

var (
	wrapper = regexp.MustCompile(`^(sudo|env|xargs|timeout|nice|nohup|time|watch|exec|command|stdbuf|strace|flock|xvfb-run|taskset|setsid)$`)
	// ownArgument is a wrapper's option, assignment, number or marker.
	ownArgument = regexp.MustCompile(`^(-.*|\w+=.*|[\d.,-]+[smhd]?|\{\}|%|\*|n)$`)
	escaped     = regexp.MustCompile(`\\(.)`)
	writer      = regexp.MustCompile(`^(tee|touch|mkdir|rm|rmdir|cp|mv|ln|install|chmod|chown|sed|tar|zip|unzip|gzip|gunzip|curl|wget|rsync|scp|find|sort|shred|truncate)$`)
)

// uses collects what one block uses. A star stands for what is known only at run time.
type uses struct {
	programs, redirects, operands map[string]bool
	values                        map[string][]string
	dirs                          []string
}

// grantsFor returns scoped entries for the programs that a block starts. If it
// redirects to a file, they also cover the files that it writes.
func grantsFor(block string, place policy.Place) []string {
	u := uses{
		programs: map[string]bool{"true": true}, redirects: map[string]bool{}, operands: map[string]bool{},
		values: map[string][]string{"HOME": {place.Home}, "PWD": {place.Workspace}}, dirs: []string{place.Workspace},
	}
	u.script(block)
	var entries []string
	for program := range u.programs {
		if quoted, err := syntax.Quote(program, syntax.LangBash); err == nil {
			entries = append(entries, "Bash("+quoted+" *)")
		}
	}
	if len(u.redirects) > 0 {
		maps.Copy(u.redirects, u.operands)
	}
	for file := range u.redirects {
		// Whatever is special in a rule is granted as any one character.
		entries = append(entries, "Write("+strings.Map(func(c rune) rune {
			if c < ' ' || strings.ContainsRune(`[]{}()\$,`, c) {
				return '?'
			}
			return c
		}, file)+")")
	}
	return entries
}

func (u *uses) script(text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				u.values[node.Name.Value] = u.words(node.Value)
			} else if node.Array != nil {
				for _, element := range node.Array.Elems {
					u.values[node.Name.Value] = append(u.values[node.Name.Value], u.words(element.Value)...)
				}
			}
		case *syntax.WordIter:
			u.values[node.Name.Value] = u.words(node.Items...)
		case *syntax.CallExpr:
			u.command(u.words(node.Args...))
			if len(node.Args) > 0 && node.Args[0].Lit() == "" {
				u.command(strings.Fields(strings.Join(u.words(node.Args[0]), " "))) // a command kept in a variable
			}
		case *syntax.Redirect:
			if op := node.Op.String(); strings.Contains(op, ">") && op != ">&" && !strings.HasPrefix(node.Word.Lit(), "/dev/") {
				u.locate(u.redirects, u.words(node.Word))
			}
		}
	}
}

// words returns every value that some words may have.
func (u *uses) words(words ...*syntax.Word) (all []string) {
	for _, word := range words {
		if word == nil {
			continue
		}
		braced := &syntax.Word{Parts: slices.Clone(word.Parts)}
		syntax.SplitBraces(braced)
		for one, err := range expand.BracesSeq(nil, braced) {
			if err != nil {
				break
			}
			for _, text := range u.join(one.Parts) {
				if text == "~" || strings.HasPrefix(text, "~/") {
					text = u.values["HOME"][0] + text[1:]
				}
				all = append(all, text)
			}
		}
	}
	return all
}

func (u *uses) join(parts []syntax.WordPart) []string {
	texts := []string{""}
	for _, part := range parts {
		choices := []string{"*"}
		switch part := part.(type) {
		case *syntax.Lit:
			choices[0] = escaped.ReplaceAllString(part.Value, "$1")
		case *syntax.SglQuoted:
			choices[0] = part.Value
		case *syntax.DblQuoted:
			choices = u.join(part.Parts)
		case *syntax.ParamExp:
			if values := u.values[part.Param.Value]; len(values) > 0 && part.Exp == nil && len(texts)*len(values) < 256 {
				choices = values
			}
		}
		var longer []string
		for _, text := range texts {
			for _, choice := range choices {
				longer = append(longer, text+choice)
			}
		}
		texts = longer
	}
	return texts
}

func (u *uses) command(args []string) {
	if len(args) == 0 || args[0] == "" {
		return
	}
	name, rest := path.Base(args[0]), args[1:]
	u.programs[args[0]] = true
	if strings.Contains(args[0], "/") {
		u.locate(u.programs, args[:1])
	}
	if writer.MatchString(name) {
		u.locate(u.operands, slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return strings.HasPrefix(arg, "-") }))
	}
	switch {
	case len(rest) == 0:
	case name == "curl" || name == "wget" || name == "tar" || name == "unzip":
		u.locate(u.operands, []string{"."}) // they write under names of their own
	case name == "cd" || name == "pushd":
		dirs := map[string]bool{}
		u.locate(dirs, rest[:1])
		u.dirs = slices.AppendSeq(u.dirs[:min(len(u.dirs), 32)], maps.Keys(dirs))
	case name == "eval" || name == "trap" || name == "watch" && strings.Contains(rest[len(rest)-1], " "):
		for _, arg := range rest {
			u.script(arg)
		}
	case name == "alias":
		_, text, _ := strings.Cut(rest[0], "=")
		u.script(text)
	case wrapper.MatchString(name):
		for i, arg := range rest {
			if !ownArgument.MatchString(arg) && args[i] != "-u" {
				u.command(rest[i:])
				break
			}
		}
	}
	for i, arg := range rest[:max(0, len(rest)-1)] {
		if name == "find" && strings.HasPrefix(arg, "-exec") {
			u.command(rest[i+1:])
		} else if strings.HasSuffix(name, "sh") && strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") {
			u.script(rest[i+1])
		}
	}
}

// locate adds where some names lead from each folder that the block has been in.
func (u *uses) locate(to map[string]bool, names []string) {
	for _, name := range names {
		for _, dir := range u.dirs {
			if path.IsAbs(name) {
				dir = "/"
			}
			if len(name) < 200 && !strings.Contains(name, "**") {
				to[path.Join(dir, name)] = true
			}
		}
	}
}
