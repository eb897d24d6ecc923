package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
)

// auditCommands times whole commands, once each, on homes whose logs are sealed and not yet shipped.
func auditCommands(r *report, at site, homes []string) error {
	program, err := at.program()
	// Away from clawguard, the hook starts nothing in the background.
	hook := filepath.Join(homes[0], "clawguard-hook")
	if err := errors.Join(err, os.Link(program+"-hook", hook)); err != nil {
		return err
	}
	lines := []string{
		"audit sync", "audit sync", "audit list --last 20", "audit list --skill other", "audit list --since 1s", "audit list",
		"audit export", "audit export --format csv", "audit verify", "suggest", "doctor",
	}
	rows := [][]string{{"A denial through the hook, median"}}
	for _, line := range lines {
		rows = append(rows, []string{"`" + line + "`"})
	}
	rows[2][0] += " again, which checks all that is stored"
	for _, home := range homes {
		argv := []string{hook, "claude-code", "--home", home, "--user-home", at.Home}
		err := write(filepath.Join(home, "policy.d", "mode.yaml"), "version: 1\nmode: audit\n")
		if _, unnoted := runHook(at, argv, "Bash", "command", "git status"); err != nil || unnoted != nil { // for suggest
			return errors.Join(err, unnoted)
		}
		var denials []float64
		for n := range r.rounds {
			start := time.Now()
			if out, _ := runHook(at, argv, "Read", "file_path", fmt.Sprint(home, "/keys/", n)); !bytes.Contains(out, []byte(`"deny"`)) {
				return fmt.Errorf("the hook did not deny: %s", out)
			}
			denials = append(denials, float64(time.Since(start)))
		}
		rows[0] = append(rows[0], duration(median(denials)))
		for i, line := range lines {
			var said bytes.Buffer
			cmd := exec.Command(program, append(strings.Fields(line), "--home", home)...)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = at.Workspace, []string{"HOME=" + at.Home}, io.Discard, &said
			start := time.Now()
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w: %s", line, err, &said)
			}
			rows[1+i] = append(rows[1+i], duration(float64(time.Since(start))))
		}
	}
	r.table([]string{"Records in the log", "1,000", "1,000,000"}, rows)
	return nil
}

// listRecent adds 100 records to a home's log, and times a new process that lists only those. It also returns the processor time.
func listRecent(at site, program string, home config.Home) (took, used time.Duration, _ error) {
	const recent = 100
	since := time.Now().Format(time.RFC3339Nano)
	if _, err := together(1, -recent, 0, appending(audit.Open(home.AuditDir()))); err != nil {
		return 0, 0, err
	}
	cmd := exec.Command(program, "audit", "list", "--since", since, "--home", string(home))
	cmd.Dir, cmd.Env = at.Workspace, []string{"HOME=" + at.Home}
	start := time.Now()
	out, err := cmd.Output()
	took = time.Since(start)
	if err != nil {
		return 0, 0, fmt.Errorf("audit list --since: %w", err)
	}
	if listed := bytes.Count(out, []byte("\n")); listed != recent {
		return 0, 0, fmt.Errorf("wrong answer: audit list --since gave %d records of %d", listed, recent)
	}
	return took, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}
