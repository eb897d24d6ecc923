package teamview

import (
	"fmt"
	"time"

	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// LogEntry is one change of a team's history, as `hub log` shows it.
type LogEntry struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// By is the member whose key, Signer, signed it.
	By      string       `json:"by"`
	Signer  storage.Hash `json:"signer"`
	Kind    team.Kind    `json:"kind"`
	Member  string       `json:"member,omitzero"`
	Role    team.Role    `json:"role,omitzero"`
	Skill   string       `json:"skill,omitzero"`
	Version uint32       `json:"version,omitzero"`
	Text    string       `json:"text"`
}

// Log returns the history, oldest first.
func Log(state *team.State) (entries []LogEntry) {
	published := map[storage.Hash]string{}
	for _, c := range state.History {
		if c.Kind == team.Publish {
			published[c.File.SHA256] = fmt.Sprintf("%s@%d", c.Skill, c.Version)
		}
		entries = append(entries, LogEntry{c.Number, c.Time, state.Keys[c.Signer].Member, c.Signer, c.Kind, c.Member, c.Role, c.Skill, c.Version, changeText(c, published)})
	}
	return entries
}

// ShortKey is as much of a key as people need to tell it from the member's others.
func ShortKey(key storage.Hash) string { return key.String()[:10] }

// changeText says what a change's signer did. published names versions by their manifests' hashes.
func changeText(c *team.Change, published map[storage.Hash]string) string {
	switch {
	case c.Kind == team.Found:
		return "started the team " + c.Team
	case c.Kind == team.Invite:
		return fmt.Sprintf("invited %s, with the role %s", c.Member, c.Role)
	case c.Kind == team.Join:
		return "joined with a machine"
	case c.Kind == team.Share:
		return fmt.Sprintf("made a token for %s, with the role %s", c.Member, c.Role)
	case c.Kind == team.Leave:
		return "gave up a machine's key"
	case c.Kind == team.SetRole:
		return fmt.Sprintf("gave %s the role %s", c.Member, c.Role)
	case c.Kind == team.Remove:
		return "removed " + c.Member
	case c.Kind == team.CutOff:
		return fmt.Sprintf("removed the key %s of %s", ShortKey(c.Key), c.Member)
	case c.Kind == team.Publish && c.Curated:
		return fmt.Sprintf("curated %s@%d", c.Skill, c.Version)
	case c.Kind == team.Publish:
		return fmt.Sprintf("published %s@%d", c.Skill, c.Version)
	case c.Kind == team.Revoke && c.Version == 0:
		return "revoked every version of " + c.Skill
	case c.Kind == team.Revoke:
		return fmt.Sprintf("revoked %s@%d", c.Skill, c.Version)
	case c.Kind == team.Block:
		return "revoked the unpublished files of " + c.Skill
	case c.Kind == team.Attest && published[c.Manifest] != "":
		return "gave a badge to " + published[c.Manifest]
	case c.Kind == team.Attest:
		return "gave a badge to the manifest " + c.Manifest.String()
	case c.Kind == team.Policy && c.File == (storage.Ref{}):
		return "revoked the policy"
	case c.Kind == team.Policy:
		return fmt.Sprint("published version ", c.Version, " of the policy")
	}
	return string(c.Kind)
}
