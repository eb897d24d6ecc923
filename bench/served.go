package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const benchToken, operatorToken = "benchmark", "operator"

// served is a running `clawguard serve`, with a home of its own.
type served struct {
	Socket, URL, Console string
	stop                 func() error
}

// serve starts a sidecar on the named home, in which it first publishes the skills.
func (s site) serve(name string, skills []string, flags ...string) (*served, error) {
	binary, err := s.program()
	home := filepath.Join(s.root, name)
	for i := 0; err == nil && i < len(skills); i++ {
		err = build(s.root, []string{binary, "--home", home, "publish", skills[i]})
	}
	if err != nil {
		return nil, err
	}
	log, err := os.Create(home + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(binary, append([]string{"--home", home, "serve", "--child", "--json", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Dir, cmd.Stderr = s.Workspace, log
	cmd.Env = []string{"HOME=" + s.Home, "CLAWGUARD_TOKEN=" + benchToken, "CLAWGUARD_CONSOLE_TOKEN=" + operatorToken}
	in, noIn := cmd.StdinPipe()
	out, noOut := cmd.StdoutPipe()
	if err := errors.Join(noIn, noOut, cmd.Start()); err != nil {
		return nil, err
	}
	running := &served{stop: func() error { return errors.Join(in.Close(), cmd.Wait()) }}
	if json.NewDecoder(out).Decode(running) != nil {
		said, _ := os.ReadFile(log.Name())
		return nil, errors.Join(fmt.Errorf("the sidecar did not start: %s", said), running.stop())
	}
	return running, nil
}

func (s *served) address() string { return strings.TrimPrefix(s.URL, "http://") }

// ask posts a body to the API or the console, or gets a path if there is none. The answer must hold want.
func (s *served) ask(ctx context.Context, path, body, want string) (string, error) {
	method, base, token := http.MethodPost, s.URL, benchToken
	if body == "" {
		method = http.MethodGet
	}
	if strings.HasPrefix(path, "/api/") {
		base, token = s.Console, operatorToken
	}
	request, err := http.NewRequestWithContext(ctx, method, base+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && !strings.Contains(string(answer), want) {
		err = fmt.Errorf("%s answered %.300q, without %s", path, answer, want)
	}
	return string(answer), err
}

// gauges returns the sidecar's metrics that have no labels.
func (s *served) gauges() (map[string]float64, error) {
	text, err := s.ask(context.Background(), "/metrics", "", residentGauge)
	gauges := map[string]float64{}
	for lines := bufio.NewScanner(strings.NewReader(text)); lines.Scan(); {
		var name string
		var value float64
		if _, err := fmt.Sscanf(lines.Text(), "%s %g", &name, &value); err == nil {
			gauges[name] = value
		}
	}
	return gauges, err
}

const (
	residentGauge, cpuGauge                = "process_resident_memory_bytes", "process_cpu_seconds_total"
	heapGauge, goroutinesGauge, filesGauge = "go_memstats_next_gc_bytes", "go_goroutines", "process_open_fds"
)

func mebibytes(size float64) string { return fmt.Sprintf("%.1f MiB", size/(1<<20)) }

// utter sends text on a connection of its own, waits for want unless that is empty, and hangs up.
func utter(network, address, text, want string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, text); err != nil || want == "" {
		return err
	}
	status, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && !strings.Contains(status, want) {
		err = fmt.Errorf("%.40q was answered %q, without %s", text, status, want)
	}
	return err
}
