package engine

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/search"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// code is the part of a command line that must run in the sandbox: a skill's own code and,
// while a skill is in force, the easy ways round that.
type code struct {
	// skills are the folders of the skills and plugins whose files it runs.
	skills []string
	// written says that it runs code which the agent wrote: inline, or in a new script.
	written bool
	// at holds where each such command stands in the line, as in [action.Action.At].
	at []int
	// env names the variables that the line exports to them.
	env []string
}

func (c *code) found() bool { return c.skills != nil || c.written }

// builtFolders hold what a project's own tools have installed or built.
var builtFolders = []string{"node_modules", ".venv", "venv", "vendor", "dist", "build", "target", ".next"}

// findCode adds what a call's steps run of that.
func (j *judge) findCode(steps []policy.Step) {
	for i := range steps {
		step := &steps[i]
		if step.Kind != action.Exec || len(step.Argv) == 0 {
			continue
		}
		files, written := j.sourcesOf(step, steps)
		var skills []string
		for _, file := range files {
			if dir := j.chat.SkillHolding(file, j.chat.Resolver.IsKnown); dir != "" {
				skills = append(skills, dir)
			}
		}
		if written = written && j.holdsAny() && skills == nil; !written && skills == nil {
			continue
		}
		j.code.skills, j.code.written = set.Add(j.code.skills, skills...), j.code.written || written
		at := int(step.At)
		if slices.ContainsFunc(step.Argv, func(word action.Word) bool { return strings.HasPrefix(word.Text, "/dev/fd/") }) {
			at = 0 // only the standard three descriptors enter the sandbox
		}
		j.code.at = set.Add(j.code.at, at)
		for _, variable := range step.Env {
			name, _, _ := strings.Cut(variable, "=")
			j.code.env = set.Add(j.code.env, name)
		}
	}
}

// sourcesOf returns the files and folders from which a program may take its code, and whether the agent wrote that.
func (j *judge) sourcesOf(step *policy.Step, line []policy.Step) (files []string, written bool) {
	if step.Unknown {
		return filesRead(line), false // whoever is asked about it is told that it is hidden
	}
	command := programs.Parse(step.Argv)
	script := command.Script()
	absolute := func(name string) string {
		if path.IsAbs(name) {
			return name
		}
		return step.Dir + "/" + name
	}
	loadsCode := script != (programs.Script{}) || command.MayLoadCode()
	for _, name := range namedInSettings(step, command, loadsCode) {
		files = append(files, absolute(name))
	}
	if !loadsCode {
		return files, false
	}
	if module := command.Module(); module != "" && !script.Inline {
		name := absolute(strings.ReplaceAll(module, ".", "/"))
		script.Inline = j.isWritten(name+".py", line) || j.isWritten(name+"/__main__.py", line)
	}
	for _, word := range step.Argv {
		if word.Text == script.File && script.File != "" {
			break // the rest are the script's own arguments
		}
		if name := word.Text[strings.IndexByte(word.Text, '=')+1:]; strings.Contains(name, "/") && !script.Inline && !strings.EqualFold(path.Ext(name), ".md") {
			files = append(files, name)
		}
	}
	if script.File == "" {
		files = append(files, ".")
	}
	for i := range files {
		files[i] = absolute(files[i])
	}
	switch {
	case script.Stdin:
		return append(files, filesRead(line)...), true
	case script.File == "":
		return files, script.Inline
	case script.Unknown || step.Dir == "" && !path.IsAbs(script.File):
		return append(files, absolute(script.File)), true
	}
	file := absolute(script.File)
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	if j.lineMakes(resolved.Path, line) {
		return append(files, append(filesRead(line), file)...), true
	}
	return append(files, file), j.isNew(resolved.Path) || j.holdsProjectScripts() && j.project.Holds(resolved.Path)
}

// namedInSettings returns the words in a program's variables, and in git's -c, that may be paths of code.
func namedInSettings(step *policy.Step, command programs.Command, loadsCode bool) []string {
	var values []string
	for _, variable := range step.Env {
		switch name, value, _ := strings.Cut(variable, "="); {
		case programs.NameHelpers.Has(name), loadsCode && programs.NamesCode(name):
			values = append(values, value)
		case name == "PATH":
			for dir := range strings.SplitSeq(value, ":") {
				if !path.IsAbs(dir) {
					dir = path.Join(step.Dir, dir)
				}
				if _, err := os.Stat(dir + "/" + command.Name); err == nil {
					values = append(values, dir)
				}
			}
		}
	}
	if command.Name == "git" {
		values = append(values, command.Before(0).Values("-c")...)
	}
	return strings.FieldsFunc(strings.Join(values, " "), func(c rune) bool { return strings.ContainsRune(": =", c) })
}

// isWritten reports whether this line or an earlier call has made a script.
func (j *judge) isWritten(file string, line []policy.Step) bool {
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	_, err := os.Stat(file)
	return j.lineMakes(resolved.Path, line) || err == nil && j.isNew(resolved.Path)
}

// lineMakes reports whether a line would create a file, or replace it while it reads a skill's code.
func (j *judge) lineMakes(file string, line []policy.Step) bool {
	if slices.ContainsFunc(line, func(step policy.Step) bool { return step.Creates(file) }) {
		return true
	}
	writes := func(step policy.Step) bool { return step.Kind == action.Write && step.Path == file }
	inSkill := func(read string) bool { return j.chat.SkillHolding(read, j.chat.Resolver.IsKnown) != "" }
	return slices.ContainsFunc(line, writes) && slices.ContainsFunc(filesRead(line), inSkill)
}

// holdsProjectScripts reports whether the project's own scripts are confined like new ones. They are while a
// pinned skill's closed list binds and there is a sandbox, or a script that it grants could do all that it leaves out.
func (j *judge) holdsProjectScripts() bool {
	pinnedList := slices.ContainsFunc(j.active, func(m *activeSkill) bool { return m.binding && m.Published })
	return pinnedList && j.confines() && j.whyNoSandbox() == nil
}

// filesRead returns the paths that a line reads, but for prose.
func filesRead(line []policy.Step) (files []string) {
	for _, step := range line {
		if step.Kind == action.Read && step.Path != "" && !strings.EqualFold(path.Ext(step.Path), ".md") {
			files = append(files, step.Path)
		}
	}
	return files
}

// isNew reports whether a script has appeared since a skill was first loaded.
func (j *judge) isNew(file string) bool {
	s := j.chat.Session
	if s.Since.IsZero() {
		return false
	}
	if slices.ContainsFunc(s.Granted.Created, func(created string) bool { return paths.Within(file, created) }) {
		return true
	}
	// A program may have made it, or an archive held it.
	inProject, project := j.project.Holds(file), j.project
	if changed := snapshot.ChangeTime(file); changed.Before(s.Since) || !inProject && !project.IsTemporary(file) {
		return false
	}
	if inProject && (slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool { return slices.Contains(builtFolders, name) }) ||
		(&search.Walker{Home: project.Home}).Tracks(file)) {
		return false
	}
	if info, err := os.Stat(file); err != nil || programs.LanguageOfFile(file) != nil || info.Mode()&0o111 == 0 {
		return true
	}
	text, _ := checkout.ReadFile(file, 1<<20) // a larger file is a built program
	return strings.HasPrefix(text, "#!")
}

// noteWrites remembers the files that a call would create under a skill, and those that may hold a download.
func (j *judge) noteWrites(steps []policy.Step) {
	if !j.holdsAny() {
		return
	}
	downloads := slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Downloads() })
	for _, step := range steps {
		if step.Kind != action.Write || step.Path == "" {
			continue
		}
		if step.Creates(step.Path) || programs.LanguageOfFile(step.Path) != nil && j.lineMakes(step.Path, steps) {
			j.running.Created = set.Add(j.running.Created, step.Path)
		}
		if downloads {
			j.running.Downloaded = set.Add(j.running.Downloaded, step.Path)
		}
	}
}
