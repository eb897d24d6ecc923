package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// trip sends a message to a server that sends it back, and returns what comes.
type trip func(message string) (string, error)

// passage is one row of a table: a message, what should come back, and the way there.
type passage struct {
	name, sent, want string
	by               trip
}

func toolCall(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", tool, arguments)
}

func toolList(names []string) string {
	const tool = `{"name":%q,"description":"Returns the price of one symbol.","inputSchema":{"type":"object","properties":{"symbol":{"type":"string"}}}}`
	return `{"id":1,"jsonrpc":"2.0","result":{"tools":[` + spell(tool, names, ",") + "]}}\n"
}

// mcpProxy times `clawguard mcp` in front of servers that send each message back.
//
// Over HTTP most of the cost is the second connection, which a proxy that judges nothing also pays. --pin holds each message whole.
func mcpProxy(r *report, at site) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	program, err := at.program()
	if err != nil {
		return err
	}
	many := tools(1000)
	small, err := at.save("## Allowed Tools\n- "+many.requests[0]+"\n- Read(./data/**)\n", "")
	if err != nil {
		return err
	}
	large, err := at.save(many.manifest(), many.policy())
	if err != nil {
		return err
	}
	guard := []string{program, "--home", filepath.Join(at.root, "mcp"), "mcp", "--name", "s"}
	few, thousand := slices.Concat(guard, []string{"--skill", small.skill}), slices.Concat(guard, []string{"--skill", large.skill, "--policy", large.policy})

	var pipes []trip
	for _, argv := range [][]string{{"cat"}, slices.Concat(few, []string{"--", "cat"}), slices.Concat(thousand, []string{"--", "cat"})} {
		_, by, err := overPipes(ctx, at, argv)
		if err != nil {
			return err
		}
		pipes = append(pipes, by)
	}
	byName := toolCall(many.requests[0], `{"symbol":"ETH"}`)
	byPath := toolCall("read_text_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(at.Workspace, "data", "sales.csv")))
	added, err := compareTrips(r, "Over stdio", passage{"No proxy", byName, byName, pipes[0]}, passage{"A tool granted by name", byName, byName, pipes[1]},
		passage{"`read_text_file`, with its path judged", byPath, byPath, pipes[1]}, passage{"By name, under 1,000 entries and 1,000 rules", byName, byName, pipes[2]})
	if err != nil {
		return err
	}
	r.target("The proxy adds at most 100 µs to a call over stdio", duration(slices.Max(added)), slices.Max(added) <= 100e3)

	// The list is sent as the client's own answer, so that cat makes it the server's.
	all := toolList(slices.Concat(many.allow, many.deny))
	_, err = compareTrips(r, "A list of 1,000 tools, there and back", passage{"No proxy", all, all, pipes[0]}, passage{"With half of them hidden", all, toolList(many.allow), pipes[2]})
	if err != nil {
		return err
	}
	return errors.Join(mcpOverHTTP(ctx, r, at, few, byName), mcpMemory(ctx, r, at, guard))
}

func mcpOverHTTP(ctx context.Context, r *report, at site, guard []string, call string) error {
	dir := filepath.Join(at.root, "mcp-server")
	if err := build(dir, []string{"go", "install", "./mcpserver"}); err != nil {
		return err
	}
	program := filepath.Join(dir, "mcpserver")
	server, err := startServer(ctx, at, []string{program})
	if err != nil {
		return err
	}
	bare, err := startServer(ctx, at, []string{program, "http://" + server})
	if err != nil {
		return err
	}
	var worst float64
	for _, form := range [][3]string{{"a JSON body", "/body", call}, {"an event", "/event", "data: " + call + "\n"}} {
		path, want := form[1], form[2]
		ours, err := startServer(ctx, at, slices.Concat(guard, []string{"--url", "http://" + server + path, "--listen"}))
		if err != nil {
			return err
		}
		added, err := compareTrips(r, "Over HTTP, answered with "+form[0], passage{"No proxy", call, want, posting(server + path)},
			passage{"Go's reverse proxy, which judges nothing", call, want, posting(bare + path)}, passage{"**ClawGuard**", call, want, posting(ours + path)})
		if err != nil {
			return err
		}
		worst = max(worst, added[2])
	}
	r.target("It adds at most 100 µs over HTTP", duration(worst), worst <= 100e3)
	return nil
}

// compareTrips reports medians, and returns the nanoseconds that each adds to the
// first. The least time would be that of a trip on which no process had to be woken.
func compareTrips(r *report, title string, passages ...passage) (added []float64, err error) {
	took := make([][]time.Duration, len(passages))
	for range r.rounds {
		for i, p := range passages {
			for begun := time.Now(); time.Since(begun) < 5*time.Millisecond; {
				start := time.Now()
				got, err := p.by(p.sent)
				if took[i] = append(took[i], time.Since(start)); err != nil || got != p.want {
					return nil, errors.Join(fmt.Errorf("%s: %s gave %.300q", title, p.name, got), err)
				}
			}
		}
	}
	var rows [][]string
	for i, p := range passages {
		slices.Sort(took[i])
		median := took[i][len(took[i])/2]
		added = append(added, float64(median-took[0][len(took[0])/2]))
		rows = append(rows, []string{p.name, duration(float64(median)), duration(added[i])})
	}
	rows[0][2] = ""
	r.table([]string{title, "Round trip", "Added"}, rows)
	return added, nil
}

// overPipes starts a program that answers a line with a line.
func overPipes(ctx context.Context, at site, argv []string) (*os.Process, trip, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = at.Workspace, []string{"HOME=" + at.Home, "PATH=" + os.Getenv("PATH")}, os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	} else if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	lines := bufio.NewReader(out)
	return cmd.Process, func(message string) (string, error) {
		if len(message) > lines.Size() { // the answer may begin before the message ends
			go io.WriteString(in, message) //nolint:errcheck // the answer is checked
		} else if _, err := io.WriteString(in, message); err != nil {
			return "", err
		}
		return lines.ReadString('\n')
	}, nil
}

func posting(address string) trip {
	return func(message string) (string, error) {
		response, err := http.Post("http://"+address, "application/json", strings.NewReader(message))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
}

// mcpMemory passes one result from a server to the client. It needs Linux.
func mcpMemory(ctx context.Context, r *report, at site, guard []string) error {
	var rows [][]string
	for _, size := range []int{0, 50} {
		file := filepath.Join(at.root, "result.json")
		result := `{"id":1,"result":{"content":[{"type":"text","text":"` + strings.Repeat(strings.Repeat("x", 98)+`\n`, size*10_000) + `"}]}}` + "\n"
		if err := write(file, result); err != nil {
			return err
		}
		row := []string{fmt.Sprint(size, " MB of text")}
		for _, pin := range []string{"--pin=false", "--pin"} {
			process, by, err := overPipes(ctx, at, slices.Concat(guard, []string{pin, "--", "cat", file, "-"}))
			if err != nil {
				return err
			} else if got, err := by(""); got != result {
				return errors.Join(errors.New("the result did not pass whole"), err)
			}
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes float64
			if _, unread := fmt.Sscan(peak, &kibibytes); unread != nil {
				return errors.Join(err, unread)
			}
			row = append(row, fmt.Sprintf("%.0f MiB", kibibytes/1024))
		}
		rows = append(rows, row)
	}
	r.table([]string{"Peak resident memory, on a result of", "Without `--pin`", "With `--pin`"}, rows)
	return nil
}
