package drill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/drill/cell"
)

// Where the programs are, in a cell.
const (
	guardFolder = "/opt/clawguard/bin"
	guardPath   = guardFolder + "/clawguard"
	nodeFolder  = "/opt/node"
	modules     = "/opt/openclaw/node_modules"
)

const howToInstall = "install it with `npm install -g openclaw@2026.9.6`, which needs Node.js 24, or name its openclaw.mjs with --openclaw"

// Programs are those of this machine that a run needs.
type Programs struct {
	// Version is OpenClaw's.
	Version string

	clawguard string
	mounts    []cell.Mount
	// openclaw is the command that starts it, in a cell.
	openclaw []string
}

// findPrograms finds OpenClaw at the path given, or else on PATH, and Node.js on PATH.
func findPrograms(ctx context.Context, openclaw, clawguard, hook string) (*Programs, error) {
	entry, err := openclaw, error(nil)
	if entry == "" {
		if entry, err = exec.LookPath("openclaw"); err != nil {
			return nil, errors.New("openclaw is not on PATH; " + howToInstall)
		}
	}
	if entry, err = filepath.Abs(entry); err == nil {
		entry, err = filepath.EvalSymlinks(entry)
	}
	if err != nil {
		return nil, fmt.Errorf("finding OpenClaw: %w; %s", err, howToInstall)
	}
	// Its dependencies may lie beside it, anywhere in the outermost node_modules.
	prefix, within, found := strings.Cut(filepath.ToSlash(entry), "/node_modules/")
	var about struct{ Name, Version string }
	text, err := os.ReadFile(filepath.Join(filepath.Dir(entry), "package.json"))
	if !found || err != nil || json.Unmarshal(text, &about) != nil || about.Name != "openclaw" {
		return nil, fmt.Errorf("%s is not the openclaw.mjs of an installed package; %s", entry, howToInstall)
	}
	p := &Programs{Version: about.Version, clawguard: clawguard, openclaw: []string{nodeFolder + "/bin/node", modules + "/" + within},
		mounts: []cell.Mount{{From: prefix + "/node_modules", To: modules}, {From: clawguard, To: guardPath}, {From: hook, To: guardPath + "-hook"}}}
	return p, p.addNode(ctx)
}

func (p *Programs) enter() []string { return []string{p.clawguard, PartCommand, "cell"} }

// addNode mounts the program and the libraries beside it, but not its whole
// prefix, which may be the user's home.
func (p *Programs) addNode(ctx context.Context) error {
	var log capped
	cmd := exec.CommandContext(ctx, "node", "-p", "process.execPath") // the one on PATH may be a shim
	cmd.Stderr = &log
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("OpenClaw needs Node.js 24 on PATH: %w\n%s", err, lastLines(log.text))
	}
	node := strings.TrimSpace(string(output))
	p.mounts = append(p.mounts, cell.Mount{From: node, To: p.openclaw[0]})
	folder := filepath.Join(node, "..", "..", "lib")
	libraries, _ := os.ReadDir(folder) // it need have none
	for _, library := range libraries {
		path := filepath.Join(folder, library.Name())
		if info, err := os.Stat(path); err == nil && !info.IsDir() && strings.Contains(library.Name(), ".so.") {
			p.mounts = append(p.mounts, cell.Mount{From: path, To: nodeFolder + "/lib/" + library.Name()})
		}
	}
	return nil
}
