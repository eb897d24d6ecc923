package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/source/sourcetest"
)

const installerPeer = "skills@1.7.4"

// adding times the install of one skill from a large repository, over HTTPS on loopback.
// It needs git, npm and Node.js 22.20 or later.
//
// git http-backend serves 200 skills in 4,400 files and 30 MB, and allows partial fetches as the forges do.
// Unlike its peers, `add` also analyses the skill, and pins it.
func adding(r *report, at site) error {
	const rounds = 7
	t, err := newTerminal(at)
	if err != nil {
		return err
	}
	server := httptest.NewTLSServer(sourcetest.Backend(t.dir))
	defer server.Close()
	authority := filepath.Join(t.dir, "authority.pem")
	err = errors.Join(writeCatalog(filepath.Join(t.dir, "work")),
		write(authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
		write(filepath.Join(t.dir, ".gitconfig"), "[user]\nname = Author\nemail = author@example.com\n[uploadpack]\nallowFilter = true\n[gc]\nauto = 0\n[http]\nsslCAInfo = "+authority+"\n"),
		build(t.dir, []string{"npm", "install", "--prefix", filepath.Join(t.dir, "peer"), "--ignore-scripts", installerPeer}))
	if err != nil {
		return err
	}
	t.run("cd work && git init -q && git add . && git commit -qm Skills && git clone -q --bare . ../large.git && " +
		"cd ../large.git && git config uploadpack.allowFilter true && git repack -qad")

	address := server.URL + "/large.git"
	const installed = " && cat .claude/skills/skill7/SKILL.md .claude/skills/skill7/references/19.md | grep -c '^name: skill7$' | sed s/^/found:/"
	ways := []struct{ name, command, want string }{
		{"`skills add`", "DO_NOT_TRACK=1 ../peer/node_modules/.bin/skills add " + address + " --skill skill7 --agent claude-code --yes" + installed, "found:1"},
		{"`git clone --depth 1`", "git clone -q --depth 1 " + address + " && ls large/skills", "skill7\n"},
		{"`clawguard add`", "clawguard add " + address + " --skill skill7 --dir .claude/skills --yes" + installed, "found:1"},
		{"`clawguard add`, the first in a home", "CLAWGUARD_HOME=$PWD.home clawguard add " + address + " --skill skill7 --dir .claude/skills --yes" + installed, "found:1"},
	}
	costs := make([]cost, len(ways))
	for round := range min(r.rounds, rounds) {
		// A new skill each time, so that no round finds its work done.
		skill := strings.NewReplacer("skill7", fmt.Sprint("skill", 7+round))
		for i, way := range ways {
			t.time(&costs[i], fmt.Sprintf("mkdir p%d-%d && cd p%[1]d-%[2]d && %s", round, i, skill.Replace(way.command)), way.want, 1)
		}
	}
	if t.err != nil {
		return t.err
	}
	var rows [][]string
	for i, way := range ways {
		rows = append(rows, []string{way.name, duration(costs[i].nanos), times(costs[0].nanos / costs[i].nanos)})
	}
	r.table([]string{"One skill of 200", "Time", "Faster than `skills add`"}, rows)
	gain := costs[0].nanos / max(costs[2].nanos, costs[3].nanos)
	r.target("`add` is twice as fast as `skills add`", times(gain), gain >= 2)
	return nil
}

// writeCatalog writes 200 skills of 22 files each, 30 MB in all, that compress about as prose does.
func writeCatalog(dir string) (err error) {
	random := rand.New(rand.NewPCG(1, 2))
	prose := func() string {
		var text strings.Builder
		for text.Len() < 7000 {
			fmt.Fprintf(&text, "Step %d reads section %x of the report, and notes %d findings.\n", random.IntN(100), random.Uint64(), random.IntN(1000))
		}
		return text.String()
	}
	for i := range 200 {
		name := fmt.Sprint("skill", i)
		in := func(file string) string { return filepath.Join(dir, "skills", name, file) }
		err = errors.Join(err, write(in("SKILL.md"), sourcetest.Skill(name, prose())),
			write(in("scripts/count.py"), fmt.Sprintf("import sys\n\nprint(%q, len(sys.argv))\n", name)))
		for j := range 20 {
			err = errors.Join(err, write(in(fmt.Sprintf("references/%d.md", j)), prose()))
		}
	}
	return err
}
