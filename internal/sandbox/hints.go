package sandbox

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxSearched is how many of a skill's files are searched for the names of secrets.
const maxSearched = 500

// Hints returns what a command went without, which may be why it failed. Programs try many
// things that they can do without, so these are no violations. Call it after [Sandbox.Wait].
func (s *Sandbox) Hints() (hints []string) {
	for _, d := range s.judge.unread() {
		hints = append(hints, d.Message())
	}
	hints = append(hints, s.proxy.Hints()...)
	for _, name := range s.plan.missedSecrets() {
		hints = append(hints, s.plan.rules.WithheldSecret(name))
	}
	if s.plan.partial {
		hints = append(hints, "in "+s.plan.rules.Sandbox()+", some of this folder is missing or cannot be read, as the skill or the policy does not allow it; "+
			"`clawguard run SKILL --explain -- COMMAND` lists what can")
	}
	return hints
}

// missedSecrets returns the secret variables that the command lacks a grant for, and that its code or its skill names.
func (p *Plan) missedSecrets() (missed []string) {
	var withheld []string
	for _, entry := range p.command.Env {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && (programs.LooksSecret(name) || holdsSecret(value)) && lookup(p.Env, name) == "" && !p.hides(name) && p.rules.Variable(name) != policy.Forbidden {
			withheld = append(withheld, name)
		}
	}
	if withheld == nil {
		return nil
	}
	word := regexp.MustCompile(`\w+`)
	search := func(text string) {
		for _, name := range withheld {
			if !slices.Contains(missed, name) && strings.Contains(text, name) && slices.Contains(word.FindAllString(text, -1), name) {
				missed = append(missed, name)
			}
		}
	}
	search(strings.Join(slices.Concat(p.Argv, p.command.Mentioned), " "))
	for _, file := range p.codeFiles() {
		text, _ := readSettings(file) // most arguments are no files
		search(text)
	}
	return missed
}

// codeFiles returns the command's arguments that may be scripts, and the first skill's files.
func (p *Plan) codeFiles() (files []string) {
	for _, word := range p.Argv {
		if !filepath.IsAbs(word) {
			word = filepath.Join(p.Dir, word)
		}
		if programs.LanguageOfFile(word) != nil {
			files = append(files, word)
		}
	}
	_ = filepath.WalkDir(p.outline.Skills[0].Dir, func(name string, entry fs.DirEntry, err error) error { // a hint may be missed
		switch {
		case err != nil, len(files) >= maxSearched:
			return fs.SkipAll
		case entry.Name() == "node_modules" && entry.IsDir(), entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		}
		files = append(files, name)
		return nil
	})
	return files
}
