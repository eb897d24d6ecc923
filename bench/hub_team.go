package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

// loadedHub is a running `clawguard hub serve`, and its team.
type loadedHub struct {
	program, home, listen string
	env                   []string
	cmd                   *exec.Cmd
	startedIn             time.Duration

	admin   *hubclient.Conn
	laptops []laptop
	// state is the history that all the laptops have seen. They share one copy.
	state *team.State
}

// laptop is simulated. It has a member, a key, a connection and a log of its own, and the real client, but no home folder.
type laptop struct {
	conn *hubclient.Conn
	log  *hubtest.SimulatedLog
}

// startHub starts one in the named home, with more variables in its environment.
func startHub(at site, name string, env ...string) (h *loadedHub, err error) {
	h = &loadedHub{home: filepath.Join(at.root, name), listen: "127.0.0.1:0", env: env}
	if h.program, err = at.program(); err != nil {
		return nil, err
	}
	return h, h.restart()
}

func (h *loadedHub) kill() {
	if h.cmd != nil && h.cmd.Process != nil {
		_, _ = h.cmd.Process.Kill(), h.cmd.Wait()
	}
}

// restart kills the hub, and starts it at the same address.
func (h *loadedHub) restart() error {
	h.kill()
	for _, l := range h.laptops {
		l.conn.Close()
	}
	log, err := os.Create(h.home + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	h.cmd = exec.Command(h.program, "--home", h.home, "hub", "serve", "--json", "--admin", "admin", "--listen", h.listen)
	h.cmd.Stderr, h.cmd.Env = log, append([]string{"HOME=" + h.home}, h.env...)
	out, err := h.cmd.StdoutPipe()
	began := time.Now()
	if err := errors.Join(err, h.cmd.Start()); err != nil {
		return err
	}
	var ready struct{ URL string }
	if json.NewDecoder(out).Decode(&ready) != nil {
		h.kill()
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("the hub did not start: %s", said)
	}
	h.startedIn, h.listen = time.Since(began), strings.TrimPrefix(ready.URL, "https://")
	h.admin, err = hubclient.NewMember(config.Home(h.home)).Conn()
	return err
}

// command runs clawguard as the admin.
func (h *loadedHub) command(args ...string) error {
	return build(h.home, append([]string{h.program, "--home", h.home}, args...))
}

// populate publishes skills, and has each laptop invited and joined.
func (h *loadedHub) populate(skills, laptops int) (err error) {
	for _, id := range numbered("skill%d", skills) {
		dir := filepath.Join(h.home+"-skills", id)
		text := fmt.Sprintf("---\nname: %s\ndescription: One of the team's\n---\n## Allowed Tools\n- web.fetch\n", id)
		if err := errors.Join(write(filepath.Join(dir, "SKILL.md"), text), h.command("publish", dir)); err != nil {
			return err
		}
	}
	if h.state, err = h.admin.Fetch(context.Background(), new(team.State)); err != nil {
		return err
	}
	for _, name := range numbered("member%d", laptops) {
		invitation, link := team.NewSecret(), h.admin.Link
		link.Secret = team.NewSecret()
		if err := h.commit(h.admin.Link.Secret, team.Change{Kind: team.Invite, Member: name, Role: team.Reader,
			Key: invitation.Key(), Token: team.TokenHash(invitation.Token()), Expires: time.Now().Add(time.Hour).UTC()}); err != nil {
			return err
		}
		if err := h.commit(invitation, team.Change{Kind: team.Join, Key: link.Secret.Key(), Token: team.TokenHash(link.Secret.Token())}); err != nil {
			return err
		}
		conn := hubclient.Dial(link)
		conn.Machine = name + "-laptop"
		h.laptops = append(h.laptops, laptop{conn, hubtest.NewSimulatedLog(conn, name)})
	}
	return nil
}

// commit has the admin send a change, whoever signs it, so that no laptop need fetch the whole history.
func (h *loadedHub) commit(signer team.Secret, change team.Change) (err error) {
	signed := change.Sign(signer, h.state)
	if h.state, err = h.state.With(signed); err != nil {
		return err
	}
	for {
		err := h.admin.Call(context.Background(), http.MethodPost, hubclient.ChangesPath, signed.Line(), nil)
		if hubclient.StatusOf(err) != http.StatusTooManyRequests {
			return err
		}
		time.Sleep(time.Second)
	}
}

func (h *loadedHub) lookOnce(laptops []laptop) error {
	for _, l := range laptops {
		if _, err := l.conn.Fetch(context.Background(), h.state); err != nil {
			return err
		}
	}
	return nil
}

// usage is the processor time of the hub's process so far, and its resident memory in bytes, at its peak and now.
type usage struct {
	cpu            time.Duration
	peak, resident float64
}

func (h *loadedHub) usage() usage {
	const tick = 10 * time.Millisecond
	stat, noStat := os.ReadFile(fmt.Sprintf("/proc/%d/stat", h.cmd.Process.Pid))
	status, noStatus := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	var user, system, peakKiB, residentKiB int64
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, noStat = fmt.Sscan(fields[13]+" "+fields[14]+" "+peak, &user, &system, &peakKiB)
	}
	_, noResident := fmt.Sscan(resident, &residentKiB)
	if err := errors.Join(noStat, noStatus, noResident); err != nil {
		panic(fmt.Errorf("the hub has ended: %w", err))
	}
	return usage{time.Duration(user+system) * tick, float64(peakKiB) * 1024, float64(residentKiB) * 1024}
}
