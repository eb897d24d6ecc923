package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// blockOf returns the files that a word means in an admin's home: those of a folder, or of an adopted
// skill's id. It returns nil for a full name, and in any other home.
func (s connection) blockOf(ctx context.Context, word string) (*install.Block, error) {
	ref, _ := s.ParseRef(word) // the revocation of a name reports a bad one
	isFolder := snapshot.IsFolder(word)
	if !isFolder && (!snapshot.IsAdopted(ref.Name) || strings.Contains(word, ".")) {
		return nil, nil
	}
	install.HearFromTeam(ctx, s.Client)
	if s.adminOf() == "" {
		return nil, nil
	} else if !isFolder {
		return install.BlockOfAdopted(ctx, s.Client, ref)
	}
	found, err := s.search()
	if err != nil {
		return nil, err
	}
	return install.BlockOfFolder(s.Client, found, word)
}

// revokeFiles revokes them for the whole team. Without a terminal that needs --yes, as
// the same command is about one home where that is not an admin's.
func (a *app) revokeFiles(ctx context.Context, s connection, b *install.Block, agreed bool) error {
	teamName := s.adminOf()
	a.notef("%s of %s, whose names, sizes and hashes go to the hub:", count(len(b.Files), "file"), b.SkillID)
	for _, file := range b.Files {
		a.notef("  %9d  %s", len(file.Data), file.Path)
	}
	if len(b.Secrets) > 0 {
		a.notef("Left out, as they may hold secrets: %s", strings.Join(b.Secrets, ", "))
	}
	question := fmt.Sprintf("Revoke %s for the whole team %s? Every member's machine then denies a folder with all those files. It cannot be undone.", b.SkillID, teamName)
	if !agreed && !a.confirm(ctx, question) {
		a.notef("Nothing was revoked. To agree without being asked, add --yes; to revoke a skill that you adopted in this home only, add --here.")
		return no
	}
	revoked, err := b.Revoke(ctx, s.Client)
	switch {
	case err != nil:
		return err
	case a.json:
		a.object(revoked, s.onTeam().onNetwork(), map[string]int{"files": len(b.Files)})
	case len(revoked.Transactions) == 0:
		a.linef("Those files of %s were already revoked for the team %s", b.SkillID, teamName)
	default:
		a.linef("Revoked %s for the whole team %s: those files are denied on every member's machine", b.SkillID, teamName)
	}
	return nil
}
