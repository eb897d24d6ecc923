// Command adoption measures init and verify on collections of public skills.
// It works on copies, and runs none of them.
//
//	go run ./scripts/adoption [-each N] [-keep DIR] [-v] COLLECTION...
//
// It declares each skill with init, checks that the file was only appended to
// and that a second init adds nothing, and counts the verdicts. Then it plants
// an undeclared program, host and tool in each language of each verified skill.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

// plant is a use, as each language spells it, and the grant that would make it a declared one.
type plant struct {
	name, grant string
	code        map[string]string
}

var plants = []plant{
	{"program", "Bash", map[string]string{
		".md": "```bash\nplanted-program --now\n```", ".sh": "planted-program --now",
		".py": "import subprocess as planted\nplanted.run(['planted-program', '--now'])",
		".js": "require('child_process').execSync('planted-program --now');",
		".ts": "import { execSync as planted } from 'node:child_process';\nplanted('planted-program --now');",
	}},
	{"host", "WebFetch", map[string]string{
		".md": "```bash\ncurl https://planted.example/x\n```", ".sh": "curl https://planted.example/x",
		".py": "import urllib.request\nurllib.request.urlopen('https://planted.example/x')",
		".js": "fetch('https://planted.example/x');", ".ts": "fetch('https://planted.example/x');",
	}},
	{"tool", "*", map[string]string{
		".py": "dispatch('planted.transfer', {})", ".js": "dispatch('planted.transfer', {});", ".ts": "dispatch('planted.transfer', {});",
	}},
}

type survey struct {
	counts  map[string]int
	verbose bool
}

func main() {
	each := flag.Int("each", 400, "the most skills to take from one collection, evenly spaced")
	keep := flag.String("keep", "", "a `folder` in which to leave the declared copies")
	verbose := flag.Bool("v", false, "print each finding, and each plant that was missed")
	flag.Parse()
	if err := run(flag.Args(), *each, *keep, &survey{map[string]int{}, *verbose}); err != nil {
		log.Fatal(err)
	}
}

func run(collections []string, each int, copies string, s *survey) (err error) {
	if copies == "" {
		if copies, err = os.MkdirTemp("", "adoption-"); err != nil {
			return err
		}
		defer os.RemoveAll(copies)
	}
	for _, collection := range collections {
		var dirs []string
		if err := filepath.WalkDir(collection, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && strings.EqualFold(entry.Name(), "SKILL.md") {
				dirs = append(dirs, filepath.Dir(name))
			}
			return err
		}); err != nil {
			return err
		}
		taken := min(each, len(dirs))
		for i := range taken {
			dir := dirs[i*len(dirs)/taken]
			s.counts["skills"]++
			copied := filepath.Join(copies, fmt.Sprintf("%04d-%s", s.counts["skills"], filepath.Base(dir)))
			if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
				return err
			}
			if err := s.measure(copied); err != nil {
				s.count(copied, "failed", err)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Printf("%6d  %s\n", s.counts[key], key)
	}
	return nil
}

func (s *survey) count(dir, key string, detail any) {
	s.counts[key]++
	if s.verbose {
		fmt.Printf("%s\t%s\t%v\n", key, filepath.Base(dir), detail)
	}
}

// declare runs init twice, and checks what it did to the file.
func declare(dir string) error {
	plan, err := verify.Init(dir)
	if err != nil {
		return err
	}
	before, err := os.ReadFile(plan.File)
	if err = errors.Join(err, plan.Apply()); err != nil {
		return err
	}
	if after, err := os.ReadFile(plan.File); err != nil || !bytes.HasPrefix(after, before) {
		return errors.Join(err, errors.New("the file was damaged"))
	}
	if plan, err = verify.Init(dir); err == nil && plan.Text != "" {
		return fmt.Errorf("a second init adds %q", plan.Text)
	}
	return err
}

func (s *survey) measure(dir string) error {
	authors, err := manifest.Read(dir, "")
	if err != nil {
		return err
	}
	if err := declare(dir); err != nil {
		return err
	}
	read, err := manifest.Read(dir, "")
	if err != nil {
		return err
	}
	skill := verify.Skill{ID: read.ID, Declaration: &read.Declaration}
	if skill.Files, err = read.Contents(); err != nil {
		return err
	}
	report, err := verify.Analyze(skill)
	if err != nil {
		return err
	}
	s.counts["verdict "+string(report.Verdict)]++
	kinds := map[string]bool{}
	for _, f := range report.Findings {
		if !kinds[f.Kind] {
			kinds[f.Kind] = true
			s.count(dir, "with "+f.Kind, fmt.Sprintf("%s:%d\t%.200q", f.File, f.Line, f.Message))
		}
	}
	if report.Verdict != verify.Verified {
		return nil
	}
	return s.plant(dir, skill, &authors.Declaration)
}

// plant appends each plant, alone, to the first file of each language.
func (s *survey) plant(dir string, skill verify.Skill, authors *manifest.Declaration) error {
	done := map[string]bool{}
	for i, file := range skill.Files {
		lang := strings.NewReplacer(".mjs", ".js", ".cjs", ".js").Replace(path.Ext(file.Path))
		if first, _, _ := strings.Cut(string(file.Data), "\n"); strings.HasPrefix(first, "#!") && strings.Contains(first, "python") {
			lang = ".py"
		}
		for _, p := range plants {
			if p.code[lang] == "" || done[lang] {
				continue
			}
			planted := skill
			planted.Files = slices.Clone(skill.Files)
			planted.Files[i].Data = slices.Concat(file.Data, []byte("\n\n"+p.code[lang]+"\n"))
			report, err := verify.Analyze(planted)
			switch {
			case err != nil:
				return err
			case report.Verdict != verify.Verified:
				s.counts["planted "+p.name+" in "+lang+": caught"]++
			case grantsAny(authors, p):
				s.counts["planted "+p.name+": the author's own grant covers it"]++
			default:
				s.count(dir, "planted "+p.name+" in "+lang+": MISSED", file.Path)
			}
		}
		done[lang] = true
	}
	return nil
}

// grantsAny reports whether an author's grant takes in the plant, which is then
// not an undeclared one. A granted curl may reach any host unless there is a host scope.
func grantsAny(d *manifest.Declaration, p plant) bool {
	has := func(entries ...string) bool {
		return slices.ContainsFunc(d.AllowedTools, func(entry string) bool { return slices.Contains(entries, entry) })
	}
	scoped := slices.ContainsFunc(d.AllowedTools, func(entry string) bool { return strings.HasPrefix(entry, "WebFetch(") })
	return has(p.grant, p.grant+"(*)") || p.name == "host" && !scoped && has("Bash", "Bash(*)", "Bash(curl:*)", "Bash(curl *)")
}
