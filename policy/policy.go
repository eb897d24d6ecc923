// Package policy names the calls that ClawGuard judges and the reasons for
// which it denies them, and answers two questions about rules that need no
// running guard: whether a policy loads, and whether a skill's update asks for more.
//
// To judge calls, use the middleware package.
package policy

import (
	"path/filepath"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
)

// Call is one use of a tool by an agent.
//
// Tool and Params are judged, with relative paths taken from Cwd. Session groups
// the calls that share a limit, and Skill picks one of a guard's skills. Source,
// Principal, Tenant, Labels and Resource are for the operator's rules to test.
type Call = policy.Call

// Reason says why a call was not allowed.
type Reason = policy.Reason

// The reasons.
const (
	NotInAllowedTools    = policy.NotInAllowedTools    // nothing grants the tool
	InBlockedTools       = policy.InBlockedTools       // a block covers it
	OutOfScope           = policy.OutOfScope           // the tool is granted, but not that program, path or host
	PolicyDenied         = policy.PolicyDenied         // a protection or the operator's policy forbids it
	UnreadableCall       = policy.UnreadableCall       // the call cannot be read
	ConfirmationRequired = policy.ConfirmationRequired // it needs approval, and has none
	SessionLimitExceeded = policy.SessionLimitExceeded // the session has used its calls
	FetchError           = policy.FetchError           // the manifest could not be confirmed
	ManifestNotFound     = policy.ManifestNotFound     // the skill is unpublished or undeclared
	ManifestTampered     = policy.ManifestTampered     // the skill or its manifest has been changed
	SkillRevoked         = policy.SkillRevoked         // the version is revoked
	VerificationFailed   = policy.VerificationFailed   // what was done is not what its mandate allowed
	SessionStopped       = policy.SessionStopped       // the session has been stopped
)

// Check loads the policy in a file or folder as a guard in the current folder
// would, and runs its rules' examples. The error names the file and the cause.
func Check(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	place, err := policy.PlaceAt("", "")
	if err != nil {
		return err
	}
	_, err = policy.Load(policy.Source{Path: path}, place)
	return err
}

// Widening lists the changes from old to next that could loosen the answer to
// some call. An update for which it lists nothing needs no new consent.
func Widening(old, next *manifest.Declaration) []string { return policy.Widening(old, next) }
