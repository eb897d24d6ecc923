package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// skillText declares all that the files of writeFiles use.
func skillText(id string) string {
	return "---\nname: " + id + "\ndescription: Reports on the data of " + id + ".\n" +
		"allowed-tools: Bash(git log:*), Bash(wc:*), Read, WebFetch(domain:api.example.com)\n---\n\nFollow the guides in this folder.\n"
}

// fileKinds repeat a unit of text, in which # is a random number. One without a unit is random bytes.
var fileKinds = []struct{ extension, unit string }{
	{".md", strings.Repeat("Some words about step #, with a `name` in them.\n", 16) + "\n```bash\ngit log -n # | wc -l\n```\n\n"},
	{".py", strings.Repeat("total = add(total, #)  \n", 20) + "open('data-#.txt')\n"},
	{".js", strings.Repeat("total = add(total, #);\n", 20) + "fetch('https://api.example.com/#');\n"},
	{".json", `{"id": #, "name": "item #", "tags": ["a", "b"]}` + "\n"},
	{".png", ""},
}

// writeFiles writes a skill with so many more files, each of about that size, a hundred to a folder.
func writeFiles(dir string, count, size int) error {
	source := rand.NewChaCha8([32]byte([]byte(fmt.Sprintf("%32.32s", filepath.Base(dir)))))
	err := write(filepath.Join(dir, "SKILL.md"), skillText(filepath.Base(dir)))
	for i := 0; i < count && err == nil; i++ {
		kind, data := fileKinds[i%len(fileKinds)], make([]byte, 0, size)
		if kind.unit == "" {
			data = data[:size]
			_, _ = source.Read(data[copy(data, "\x89PNG"):]) // it cannot fail
		}
		for len(data) < size {
			data = append(data, strings.ReplaceAll(kind.unit, "#", fmt.Sprint(source.Uint64()%1000))...)
		}
		err = write(filepath.Join(dir, fmt.Sprint("part", i/100), fmt.Sprint("file", i, kind.extension)), string(data))
	}
	return err
}

// verifying times verify on 1,000 skills of the size of public ones, and the analysis of one large skill.
func verifying(r *report, at site) error {
	const skills, files, size = 1000, 3, 12_000
	t, err := newTerminal(at)
	for i := 0; i < skills && err == nil; i++ {
		err = writeFiles(filepath.Join(t.dir, "skills", fmt.Sprint("skill", i)), files, size)
	}
	if err != nil {
		return err
	}
	var floor, ours cost
	for range min(r.rounds, slowRounds) {
		t.time(&floor, "find skills -type f -exec sha256sum {} +", "\n", skills*(files+1))
		t.time(&ours, "clawguard verify --json skills/*/", `"verdict":"VERIFIED"`, skills)
	}
	analysis, err := goBenchmarks("Analyze", "./internal/verify")
	if err := errors.Join(t.err, err); err != nil {
		return err
	}
	r.table([]string{"", "Time", "Peak memory"}, [][]string{
		{"`sha256sum` on 1,000 generated skills (4,000 files, 36 MB of Markdown, Python and JavaScript)", duration(floor.nanos), floor.memory()},
		{"**`clawguard verify --json`** on their folders", duration(ours.nanos), ours.memory()},
		{"Analysing one skill of 8 MiB, the size of the largest public one", duration(analysis["Analyze/8MiB"]), ""},
		{"Analysing one of 80 MiB", duration(analysis["Analyze/80MiB"]), ""},
	})
	aim := 5*floor.nanos + 2e9
	r.target("1,000 skills are verified within 5× `sha256sum`, plus 2 s", duration(ours.nanos)+" of "+duration(aim), ours.nanos <= aim)
	return nil
}

// publishing counts transactions, and times a first publish. It needs Node.js, to install anvil.
//
// The transactions on `local` are those besides storage. Measured apart, on anvil with stand-ins, the TypeScript ClawGuard
// takes 8 with storage and 37 s for a first publish, and 5 for an unchanged skill.
func publishing(r *report, at site) error {
	t, err := newTerminal(at)
	if err != nil {
		return err
	}
	if err := errors.Join(writeFiles(filepath.Join(t.dir, "sample"), 5, 1000), build("", []string{"../scripts/install-tools"})); err != nil {
		return err
	}
	var rows [][]string
	t.run("clawguard deploy")
	for _, step := range []struct {
		name, edit   string
		transactions int
	}{{"A first publish", "true", 3}, {"An update", "echo More. >> sample/SKILL.md", 2}, {"An unchanged skill", "true", 0}} {
		var c cost
		t.run(step.edit)
		t.time(&c, `clawguard publish --json ./sample | grep -o '"transactions":[^]]*'`, "0x", step.transactions)
		rows = append(rows, []string{step.name + ", on `local`", fmt.Sprint(step.transactions), duration(c.nanos)})
	}
	public, err := goBenchmarks("FirstPublish", "-tags", "anvil", "-benchtime", "3x", "./registry")
	if err := errors.Join(t.err, err); err != nil {
		return err
	}
	rows = append(rows, []string{"A first publish on two anvils with 1 s blocks, and simulated 0G Storage nodes", "4", duration(public["FirstPublish"])})
	r.table([]string{"", "Transactions", "Time"}, rows)
	return nil
}

// largeSkill takes 75 MB through a skill's life, as many files and as a few.
//
// In five files, each script is past the limits of the analysis, and so is inconclusive.
// The peak memory is that of one process, and each of the analysis's workers may hold up to its limit besides.
func largeSkill(r *report, at site) error {
	const size = 75_000_000
	header := []string{"75 MB of Markdown, Python, JavaScript, JSON and images"}
	rows := [][]string{{"`sha256sum` and `cp -r`"}, {"`lint`"}, {"`publish`"}, {"`add`, which analyses the code"}, {"`verify`"}, {"`diff` of two versions"}, {"`update`"}}
	for _, files := range []int{15_000, 5} {
		verdict := "VERIFIED"
		if files == 5 { // 15 MB of code in one file is past the analysis's limits
			verdict = "INCONCLUSIVE"
		}
		t, err := newTerminal(at)
		if err == nil {
			err = writeFiles(filepath.Join(t.dir, "large"), files, size/files)
		}
		if err != nil {
			return err
		}
		costs := make([]cost, len(rows))
		for range min(r.rounds, 2) {
			t.run("rm -rf home copy skills clawguard.lock large/new.md && clawguard deploy && sync")
			t.time(&costs[0], "find large -type f -exec sha256sum {} + && cp -r large copy", "\n", files+1)
			t.run("sync")
			t.time(&costs[1], "clawguard lint ./large", "ready to publish", 1)
			t.time(&costs[2], "clawguard publish --json ./large", `"version":1,`, 1)
			t.time(&costs[3], "clawguard add --json --yes large", `"verdict":"`+verdict+`"`, 1)
			t.time(&costs[4], "clawguard verify --json skills/large; test $? -le 1", `"integrity":"OK"`, 1)
			t.run("echo More. > large/new.md && clawguard publish ./large")
			t.time(&costs[5], "clawguard diff large@1 large@2; test $? -le 1", "+More.", 1)
			t.time(&costs[6], "clawguard update --yes large", "Version 2 of", 1)
			t.run("diff -r large skills/large")
		}
		if err := errors.Join(t.err, os.RemoveAll(t.dir)); err != nil {
			return err
		}
		header = append(header, fmt.Sprintf("In %d files", files), "Over the floor", "Peak memory")
		for i, c := range costs {
			rows[i] = append(rows[i], duration(c.nanos), times(c.nanos/costs[0].nanos), c.memory())
		}
	}
	r.table(header, rows)
	return nil
}

// embeddedChain prints the benchmarks of chain/local.
func embeddedChain(r *report, _ site) error {
	nanos, err := goBenchmarks("Chain", "-benchtime", "200ms", "./chain/local")
	if err != nil {
		return err
	}
	var rows [][]string
	for _, row := range [][2]string{{"Open, one `eth_call`, close", "OpenAndCall"}, {"Sign and send, fsynced", "SignAndSend"}, {"Find an event by its topic", "ScanLogs"}, {"Rebuild the index from the log", "Rebuild"}} {
		rows = append(rows, []string{row[0], duration(nanos["Chain/10/"+row[1]]), duration(nanos["Chain/10000/"+row[1]])})
	}
	r.table([]string{"", "After 10 transactions", "After 10,000"}, rows)
	growth := nanos["Chain/10000/OpenAndCall"] / nanos["Chain/10/OpenAndCall"]
	r.target("The embedded chain opens after 10,000 transactions within 10× its time after 10", times(growth), growth <= 10)
	return nil
}
