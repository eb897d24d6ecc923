// Package installpolicy answers OpenClaw's install policy. It is apart from its host's package, as the hook links no code reader.
package installpolicy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

// Reply is the answer to OpenClaw's install policy.
type Reply struct {
	ProtocolVersion int `json:"protocolVersion"`
	// Decision is allow, block, or warn, which asks the user.
	Decision string `json:"decision"`
	Reason   string `json:"reason,omitempty"`
}

func reply(decision, format string, args ...any) Reply {
	return Reply{1, decision, fmt.Sprintf("ClawGuard: %.900s", fmt.Sprintf(format, args...))}
}

// Answer reads OpenClaw's request to install a skill, and holds the skill's code
// against its declaration and the operator's requirements. What a team has said of those
// files comes first, and load is [skills.Resolver.Load], which knows that.
func Answer(input io.Reader, operator policy.Source, load func(dir string) skills.Loaded) Reply {
	var request struct {
		ProtocolVersion int    `json:"protocolVersion"`
		TargetType      string `json:"targetType"`
		SourcePath      string `json:"sourcePath"`
		Origin          struct {
			Type string `json:"type"`
		} `json:"origin"`
	}
	if err := json.NewDecoder(input).Decode(&request); err != nil || request.ProtocolVersion != 1 {
		return reply("block", "OpenClaw's request is not in version 1 of its protocol; upgrade ClawGuard")
	}
	if known := load(request.SourcePath); known.Revoked != "" {
		return reply("block", "%s", known.Revoked)
	} else if known.Curated || request.TargetType == "plugin" {
		return Reply{ProtocolVersion: 1, Decision: "allow"}
	}
	if entries, err := os.ReadDir(request.SourcePath); err == nil && len(entries) == 0 && request.Origin.Type == "doctor" {
		return Reply{ProtocolVersion: 1, Decision: "allow"} // the probe of `openclaw doctor --deep`
	}
	file, err := operator.Read()
	if err != nil {
		return reply("block", "the policy cannot be read: %s", err)
	}
	skill, report, err := analyze(request.SourcePath)
	if err != nil {
		return reply("block", "the skill cannot be read: %s", err)
	}
	required := file.Required()
	switch {
	case required.Curated:
		return reply("block", "the policy requires every skill to be one of the team's; if %s is, install it with `clawguard add`, and else ask an admin to curate it", skill.ID)
	case required.Published || len(required.AttestedBy) > 0:
		return reply("block", "the operator requires skills to be published; install %s with `clawguard add`", skill.ID)
	case !skill.Declared && required.Declared:
		return reply("block", "the operator requires skills to declare their tools, and %s does not; `clawguard init` drafts that", skill.ID)
	case !skill.Declared:
		return reply("warn", "%s declares nothing, so it will be held to your project, and you will be asked before it reaches beyond; `clawguard verify` on its folder shows what it reaches for", skill.ID)
	case report.Verdict == verify.Mismatch && skill.OnlyPreapproves():
		return reply("warn", "%s uses more than its allowed-tools list, which only pre-approves calls: %s", skill.ID, evidence(report))
	case report.Verdict == verify.Mismatch:
		return reply("block", "%s: %s uses what its declaration does not grant: %s", report.Verdict, skill.ID, evidence(report))
	case report.Verdict != verify.Verified:
		return reply("warn", "%s: some code of %s cannot be judged: %s", report.Verdict, skill.ID, evidence(report))
	}
	return Reply{ProtocolVersion: 1, Decision: "allow"}
}

func analyze(dir string) (*manifest.Skill, *verify.Report, error) {
	if !filepath.IsAbs(dir) {
		return nil, nil, errors.New("OpenClaw gave no folder")
	}
	skill, err := manifest.Read(dir, "")
	if err != nil {
		return nil, nil, err
	}
	if !skill.Declared {
		return skill, nil, nil
	}
	files, err := skill.Contents()
	if err != nil {
		return nil, nil, err
	}
	report, err := verify.Analyze(verify.Skill{ID: skill.ID, Declaration: &skill.Declaration, Files: skill.WithIgnored(files)})
	return skill, report, err
}

// evidence names the first few findings that set the verdict.
func evidence(report *verify.Report) string {
	const most = 3
	var found []string
	for _, f := range report.Findings {
		if f.Verdict() == report.Verdict && len(found) < most {
			found = append(found, fmt.Sprintf("%s:%d: %.200s", f.File, f.Line, f.Message))
		}
	}
	return strings.Join(found, "; ") + "; `clawguard verify` lists all"
}
