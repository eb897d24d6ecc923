package hook

import (
	"context"
	"os/exec"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/grants"
)

const (
	// NeedsCommand is the hidden command of clawguard that reads a skill's code, which the hook cannot.
	// It prints, as a JSON list, the entries for the reach that the code needs.
	NeedsCommand = "needs"

	// needsFormat changes with what is drafted, so that an older answer is worked out again.
	needsFormat = 2
)

// Needs implements [engine.Sandbox]. The answer for each version is kept under needs/ in the home, which may be deleted.
func (h sandbox) Needs(ctx context.Context, version grants.Version) (entries []string, err error) {
	file := h.settings.Home.Path("needs", version.Digest.String()+".json")
	if durable.ReadJSON(file, needsFormat, &entries) == nil {
		return entries, nil
	}
	program, err := clawguardProgram()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, Deadline/2)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, NeedsCommand, "--home", string(h.settings.Home), version.Dir)
	cmd.Env = []string{"HOME=" + h.chat.Home}
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &entries); err != nil {
		return nil, err
	}
	return entries, durable.WriteJSON(file, needsFormat, entries)
}
