package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy"
)

const pinFormat = 1

// pinFile is the data of mcp/NAME.json in the home, in pinFormat. It maps tools'
// names to their definitions, each a text of canonical JSON (RFC 8785).
type pinFile struct {
	// Complete says that the first list has been seen to its last page. Until
	// then, the process that began the file accepts a new tool.
	Complete bool              `json:"complete"`
	Accepted map[string]string `json:"accepted"`
	// Pending holds what was last listed, where that is not what was accepted.
	Pending map[string]string `json:"pending"`
}

// Pins holds a server to the tools that it first listed.
type Pins struct {
	name, path string
	// first says that nothing was pinned when this process began.
	first bool

	mu   sync.Mutex
	file pinFile
}

// OpenPins reads the pins that are kept under a name, if there are any yet.
func OpenPins(home config.Home, name string) (*Pins, error) {
	if err := checkServerName(name); err != nil {
		return nil, err
	}
	p := &Pins{name: name, path: home.Path("mcp", name+".json")}
	err := p.load()
	p.first = len(p.file.Accepted) == 0
	return p, err
}

func (p *Pins) load() error {
	file := pinFile{Accepted: map[string]string{}, Pending: map[string]string{}}
	err := durable.ReadJSON(p.path, pinFormat, &file)
	if err == nil && (file.Accepted == nil || file.Pending == nil) {
		err = fmt.Errorf("%s is %w", p.path, durable.ErrDamaged)
	}
	if errors.Is(err, durable.ErrDamaged) {
		return durable.IfDamaged(err, "restore it, or remove it to pin the server afresh")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading the pins of %s: %w", p.name, err)
	}
	p.file = file
	return nil
}

// update changes the file, which other processes share.
func (p *Pins) update(ctx context.Context, change func(*pinFile) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	unlock, err := durable.Lock(ctx, p.path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if err := p.load(); err != nil {
		return err
	}
	old := pinFile{p.file.Complete, maps.Clone(p.file.Accepted), maps.Clone(p.file.Pending)}
	if err := change(&p.file); err != nil || old.Complete == p.file.Complete && maps.Equal(old.Accepted, p.file.Accepted) && maps.Equal(old.Pending, p.file.Pending) {
		return err
	}
	return durable.WriteJSON(p.path, pinFormat, p.file)
}

// check notes one page of a list.
func (p *Pins) check(ctx context.Context, tools []definition, lastPage bool) error {
	return p.update(ctx, func(file *pinFile) error {
		differing := map[string]string{}
		for _, tool := range tools {
			text := tool.text.Clone()
			if err := text.Canonicalize(jsontext.AllowInvalidUTF8(true)); err != nil {
				return err
			}
			if accepted, known := file.Accepted[tool.Name]; !known && p.first && !file.Complete {
				file.Accepted[tool.Name] = string(text)
			} else if accepted != string(text) {
				differing[tool.Name] = string(text)
			}
		}
		for _, tool := range tools {
			delete(file.Pending, tool.Name)
		}
		maps.Copy(file.Pending, differing)
		file.Complete = file.Complete || lastPage
		return nil
	})
}

// refusal returns the ruling on a tool that is not as it was accepted, or nil.
func (p *Pins) refusal(tool string) *policy.Ruling {
	p.mu.Lock()
	defer p.mu.Unlock()
	accepted := func() bool { return p.file.Accepted[tool] != "" && p.file.Pending[tool] == "" }
	if accepted() || p.load() == nil && accepted() { // it may have been accepted since
		return nil
	}
	why := "the server is pinned, and has not listed this tool; list its tools first"
	if p.file.Pending[tool] != "" {
		why = p.advice()
	}
	return &policy.Ruling{Reason: policy.PolicyDenied, Rule: "pin", Why: why, Firm: true}
}

func (p *Pins) advice() string {
	return fmt.Sprintf("its definition is new or has changed since the server was pinned; the owner can review it with `clawguard mcp accept %s --dry-run`", p.name)
}

// Change is a definition that waits to be accepted. Old is empty for a new tool.
type Change struct {
	Tool string `json:"tool"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Accept returns the definitions that wait and, unless it is a dry run, pins them.
func (p *Pins) Accept(ctx context.Context, dryRun bool) (changes []Change, err error) {
	err = p.update(ctx, func(file *pinFile) error {
		if !file.Complete && len(file.Accepted) == 0 {
			return fmt.Errorf("no server is pinned as %s; those that are have a file in %s", p.name, filepath.Dir(p.path))
		}
		for _, tool := range slices.Sorted(maps.Keys(file.Pending)) {
			changes = append(changes, Change{tool, file.Accepted[tool], file.Pending[tool]})
		}
		if !dryRun {
			maps.Copy(file.Accepted, file.Pending)
			clear(file.Pending)
		}
		return nil
	})
	return changes, err
}
