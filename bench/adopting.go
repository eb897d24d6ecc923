package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// skillsVersion is that of the npm package skills, which `npx skills` runs.
const skillsVersion = "1.7.4"

// writeStrangers writes skills that declare nothing, as `npx skills` leaves them in a project.
func writeStrangers(project string, count int) error {
	err := os.MkdirAll(filepath.Join(project, ".claude", "skills"), 0o700)
	for i := 0; i < count && err == nil; i++ {
		id := fmt.Sprint("skill", i)
		dir := filepath.Join(".agents", "skills", id)
		err = errors.Join(
			write(filepath.Join(project, dir, "SKILL.md"), fmt.Sprintf("---\nname: %s\ndescription: Reports.\n---\nRun `python3 scripts/run.py`.\n", id)),
			write(filepath.Join(project, dir, "scripts", "run.py"), fmt.Sprintf("import requests\nprint(requests.get('https://%s.example/today').text)\n", id)),
			os.Symlink(filepath.Join("..", "..", dir), filepath.Join(project, ".claude", "skills", id)))
	}
	return err
}

// listing times `list` beside `skills list`, before and after the skills are adopted.
//
// Of a pinned skill, `list` also hashes every file.
func listing(r *report, at site) error {
	const count = 100
	t, err := newTerminal(at)
	if err != nil {
		return err
	}
	peer := filepath.Join(at.root, "skills")
	if err := errors.Join(writeStrangers(filepath.Join(t.dir, "project"), count),
		build(peer, []string{"npm", "install", "--ignore-scripts", "--prefix", peer, "skills@" + skillsVersion})); err != nil {
		return err
	}
	var rows [][]string
	worst := 0.0
	for _, state := range []string{"unpinned", "pinned"} {
		var ours, theirs cost
		for range min(r.rounds, 3*slowRounds) {
			t.time(&ours, "cd project && clawguard list", " "+state+"  ", count)
			t.time(&theirs, "cd project && DO_NOT_TRACK=1 "+filepath.Join(peer, "node_modules", ".bin", "skills")+" list", ".agents/skills/skill", count)
		}
		rows, worst = append(rows, []string{state, duration(ours.nanos), duration(theirs.nanos), times(theirs.nanos / ours.nanos)}), max(worst, ours.nanos/theirs.nanos)
		t.run("cd project && clawguard adopt --yes")
	}
	if t.err != nil {
		return t.err
	}
	r.table([]string{"100 skills", "`clawguard list`", "`skills list` " + skillsVersion, "Faster by"}, rows)
	r.target("`list` of 100 skills is twice as fast as `skills list`", times(1/worst), worst <= 0.5)
	return nil
}

// adopting times `adopt` in a new home beside `verify`, which reads the same code.
func adopting(r *report, at site) error {
	const count = 1000
	t, err := newTerminal(at)
	if err != nil {
		return err
	}
	t.err = writeStrangers(filepath.Join(t.dir, "project"), count)
	var verify, adopt, again cost
	for range min(r.rounds, slowRounds) {
		t.err = errors.Join(t.err, os.RemoveAll(t.home()))
		t.time(&verify, "cd project && clawguard verify --json .agents/skills/* || test $? = 1", "\n", count)
		t.time(&adopt, "cd project && clawguard adopt --yes", "Adopted 1000 skills.", 1)
		t.time(&again, "cd project && clawguard adopt --yes", "1000 pinned already", 1)
	}
	if t.err != nil {
		return t.err
	}
	r.table([]string{"1,000 skills", "Time", "Peak memory"}, [][]string{
		{"`verify`", duration(verify.nanos), verify.memory()},
		{"`adopt`", duration(adopt.nanos), adopt.memory()},
		{"`adopt`, with all pinned already", duration(again.nanos), again.memory()},
	})
	more := adopt.nanos - verify.nanos
	r.target("`adopt` of 1,000 skills takes at most 5 s more than `verify`", duration(more), more <= float64(5*time.Second))
	return nil
}
