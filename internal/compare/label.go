package compare

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// A label is the version that an author writes in the frontmatter, such as 1.2.0. It is read from
// the pinned SKILL.md, so it is as trustworthy as the files, and needs no record of its own.
// An author can give a label again, so a guard that keeps running never follows one.

// withLabel matches NAME@LABEL. A number alone is the registry's, so a label has more.
var withLabel = regexp.MustCompile(`^([^@/\\]+)@(v?\d+[.+-][\w.+-]+)$`)

// CutLabel splits NAME@LABEL. Any other text has no label.
func CutLabel(text string) (name, label string) {
	if parts := withLabel.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return text, ""
}

// Select is [registry.Client.ParseRef] for a name that may have a label.
func Select(ctx context.Context, c *registry.Client, text string) (snapshot.Ref, error) {
	name, label := CutLabel(text)
	ref, err := c.ParseRef(name)
	if err != nil || label == "" {
		return ref, err
	}
	return Labelled(ctx, c, ref.Name, label)
}

// Labelled returns the newest unrevoked version of a full name that has a label, with or without
// a leading v. It fails if a newer version cannot be read, as that may be the one.
func Labelled(ctx context.Context, c *registry.Client, name, label string) (snapshot.Ref, error) {
	newest, err := Newest(ctx, c, name)
	if err != nil {
		return snapshot.Ref{}, err
	}
	var others []string
	for ref := (snapshot.Ref{Name: name, Version: newest.Version}); ref.Version > 0; ref.Version-- {
		found, err := labelOf(ctx, c, ref)
		switch {
		case errors.Is(err, snapshot.ErrRevoked):
		case err != nil:
			return snapshot.Ref{}, fmt.Errorf("looking for %s@%s: %w", name, label, err)
		case strings.TrimPrefix(found, "v") == strings.TrimPrefix(label, "v"):
			return ref, nil
		case found != "":
			others = set.Add(others, found)
		}
	}
	const most = 10
	choice := fmt.Sprintf("a number up to %d", newest.Version)
	if others != nil {
		choice = fmt.Sprintf("one of %q, or %s", others[:min(len(others), most)], choice)
	}
	return snapshot.Ref{}, snapshot.Refuse(snapshot.ErrNotFound, "no unrevoked version of %s calls itself %.80s; after @, write %s", name, label, choice)
}

func labelOf(ctx context.Context, c *registry.Client, ref snapshot.Ref) (string, error) {
	skill, err := c.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	report := &registry.Report{Listing: skill.Listing(), Manifest: skill.Manifest()}
	err = c.Download(ctx, report)
	return report.SkillVersion, err
}
