// Refusals measures how often ClawGuard refuses shell that it was told to allow.
//
//	go run ./scripts/refusals [-v] FOLDER...
//
// It takes the distinct shell blocks in the Markdown of each folder's skills,
// keeps those that bash can parse, and judges each in an empty workspace: under
// grants of just the programs and files that it uses, and under a bare Bash.
// No block is ever run.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/manifest"
)

func main() {
	verbose := flag.Bool("v", false, "print each refusal")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("usage: refusals [-v] FOLDER...")
	}
	if err := run(flag.Args(), *verbose); err != nil {
		log.Fatal(err)
	}
}

func run(folders []string, verbose bool) error {
	root, err := os.MkdirTemp("", "refusals")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	place := policy.Place{Workspace: root + "/work", Home: root + "/home", GuardHome: root + "/guard"}
	if err := errors.Join(os.Mkdir(place.Workspace, 0o700), os.Mkdir(place.Home, 0o700)); err != nil {
		return err
	}
	p, err := policy.New(&policy.File{Version: policy.FileVersion}, policy.Source{}, place)
	if err != nil {
		return err
	}
	total := tally{causes: map[string]int{}}
	for _, folder := range folders {
		blocks, err := shellBlocks(folder)
		if err != nil {
			return err
		}
		own := tally{causes: map[string]int{}}
		for _, block := range blocks {
			parse := exec.Command("bash", "-n")
			parse.Stdin = strings.NewReader(block)
			if err := parse.Run(); errors.As(err, new(*exec.ExitError)) {
				continue
			} else if err != nil {
				return err
			}
			own.blocks, total.blocks = own.blocks+1, total.blocks+1
			for grant, entries := range map[string][]string{"scoped": grantsFor(block, place), "bare": {"Bash"}} {
				if cause, detail := judge(p, entries, block); cause != "" {
					own.causes[grant+": "+cause]++
					total.causes[grant+": "+cause]++
					if verbose {
						fmt.Printf("%s: %s\t%q\t%q\n", grant, cause, detail, block)
					}
				}
			}
		}
		own.print(filepath.Base(folder))
	}
	total.print("all")
	return nil
}

// shellBlocks returns the distinct shell blocks of the skills in a folder.
func shellBlocks(folder string) ([]string, error) {
	blocks := map[string]bool{}
	err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(name) != ".md" || !inSkill(name) {
			return err
		}
		source, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		return ast.Walk(parser.New().Parse(source), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			if fence, ok := node.(*ast.CodeBlock); ok && fence.CodeBlockKind == ast.CodeBlockKindFenced {
				language, _ := fence.Language(source)
				blocks[commands(language, fence.Value.Str(source))] = true
			}
			return ast.WalkContinue, nil
		})
	})
	delete(blocks, "")
	return slices.Sorted(maps.Keys(blocks)), err
}

func inSkill(name string) bool {
	dir := filepath.Dir(name)
	_, err := os.Stat(filepath.Join(dir, "SKILL.md"))
	return err == nil || dir != name && inSkill(dir)
}

// commands returns the shell in a fence. Of a transcript, that is what follows its prompts.
func commands(language, body string) string {
	if !slices.Contains([]string{"bash", "sh", "shell", "console"}, language) {
		return ""
	}
	var typed strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(body, "\r\n", "\n")) {
		if command, ok := strings.CutPrefix(line, "$ "); ok || strings.HasSuffix(typed.String(), "\\\n") {
			typed.WriteString(command)
		}
	}
	return strings.TrimSpace(cmp.Or(typed.String(), strings.ReplaceAll(body, "\r\n", "\n")))
}

// judge returns why a block is refused, if it is. A protection counts only if nothing else refuses.
func judge(p *policy.Policy, entries []string, block string) (cause, detail string) {
	rules, err := p.Compile(policy.Skill{ID: "measured", Declaration: &manifest.Declaration{AllowedTools: entries}})
	if err != nil {
		return "grants that do not compile", err.Error()
	}
	decision, steps := rules.Explain(&policy.Call{Tool: "Bash", Params: map[string]any{"command": block}})
	if decision.Allowed() {
		return "", ""
	}
	for _, step := range steps {
		if step.Manifest != nil && step.Manifest.Effect == policy.Deny {
			return causeOf(step.Action), cmp.Or(step.Action.Target, step.Resource())
		}
	}
	if decision.Reason == policy.UnreadableCall {
		return "unreadable", decision.Why
	}
	return decision.Rule, decision.Resource
}

func causeOf(a action.Action) string {
	switch {
	case a.Role == action.Loader:
		return "a variable that loads code"
	case a.Kind != action.Exec && a.Unknown:
		return "a file written that is known only at run time"
	case a.Kind != action.Exec:
		return "a file not granted"
	case !a.Unknown:
		return "a program not granted"
	case strings.HasPrefix(a.Target, "a script from"):
		return "a script from a pipe or known only at run time"
	case strings.HasPrefix(a.Target, "arithmetic on"), strings.HasPrefix(a.Target, "a test of"), strings.HasPrefix(a.Target, "the variable named"):
		return "run-time text that bash evaluates"
	}
	return "a program known only at run time"
}

// tally counts valid blocks, and their refusals by grant and cause.
type tally struct {
	blocks int
	causes map[string]int
}

func (t tally) print(name string) {
	wrong := 0
	for cause, count := range t.causes {
		if strings.HasPrefix(cause, "scoped: ") && !strings.Contains(cause, "protect-") {
			wrong += count
		}
	}
	fmt.Printf("%s: %d of %d valid blocks (%.2f%%) refused under scoped grants for anything but a protection\n",
		name, wrong, t.blocks, 100*float64(wrong)/float64(max(t.blocks, 1)))
	for _, cause := range slices.Sorted(maps.Keys(t.causes)) {
		fmt.Printf("%7d  %s\n", t.causes[cause], cause)
	}
}
