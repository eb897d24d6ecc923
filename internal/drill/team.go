package drill

import (
	"crypto/sha256"
	"errors"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/team"
)

// A team's policy judges apart from its member's, so copying its files to policy.d would try another policy. The guarded
// home is put in a made-up team instead, whose hub never answers. It gets neither the user's key nor the real hub's address.

// noHub is an address in a cell at which nothing listens.
const noHub = "https://127.0.0.1:1"

// readTeamPolicy returns the policy of a home's team with the sink's exception, or nil if there is none.
func readTeamPolicy(home config.Home) ([]byte, error) {
	if home == "" {
		return nil, nil
	}
	_, text, err := team.Home{Home: home}.Policy()
	if text == nil {
		return nil, err
	}
	bundle, err := policy.DecodeBundle(text)
	if err != nil {
		return nil, err
	}
	bundle.Files = append(bundle.Files, policy.BundledFile{Name: sinkFile, Text: sinkException})
	return bundle.Encode()
}

// joinMadeUpTeam has a team's policy bind a home.
func joinMadeUpTeam(home team.Home, teamPolicy []byte) error {
	ref := team.PolicyRef{Version: 1, Hash: sha256.Sum256(teamPolicy)}
	link := team.Link{Address: team.Address{URL: noHub}, Team: ref.Hash, Secret: team.NewSecret()}
	return errors.Join(
		home.WritePolicy(ref, teamPolicy),
		home.WriteSeen(team.Seen{Team: link.Team, Number: 1, Policy: ref}),
		home.WriteMembership(team.Membership{Link: link, TeamName: "drill", Member: "drill"}),
	)
}
