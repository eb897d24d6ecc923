package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/dryrun"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/signature"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) inspect() *cobra.Command {
	var tool string
	var noENS, raw bool
	cmd := &cobra.Command{
		Use:   "inspect SKILL",
		Short: "Show a published skill's manifest, after checking it",
		Long: `Resolve a skill, fetch its manifest from storage, check it against the chain,
and show it. A bare name shows the version in force in this home. It needs no key.

--no-ens reads the record that you have pinned, or else the only one of that name.
It pins nothing, since without ENS nothing says that the publisher owns the name.`,
		Example: "  clawguard inspect defi-reader\n  clawguard inspect defi-reader --check-tool wallet.transfer\n  clawguard inspect defi-reader@1 --raw | sha256sum",
		Args:    arguments(1, 1),
	}
	cmd.RunE = a.online(func(ctx context.Context, s connection, args []string) error {
		a.noteFolders(args[0])
		a.ifSlow("%s: fetching %s", s.usual().network, args[0])
		ref, err := s.refOf(args[0])
		if _, label := compare.CutLabel(args[0]); label != "" && !noENS {
			ref, err = compare.Select(ctx, s.Client, args[0])
		}
		if err != nil {
			return err
		}
		s = s.on(ref.Name)
		inspect := s.Inspect
		if noENS && s.Hub == nil {
			a.notef("note: ENS was not asked, so nothing says that this publisher owns the name")
			inspect = s.InspectWithoutENS
		}
		report, err := inspect(ctx, ref)
		if err != nil {
			return err
		}
		if !raw {
			a.noteNoBadges(s.Badges(ctx, &report.Listing))
			a.readSkillVersion(ctx, s, report)
		}
		var checked *policy.Answer
		if cmd.Flags().Changed("check-tool") {
			if checked, err = dryrun.Tool(report, tool); err != nil {
				return err
			}
		}
		switch {
		case raw:
			_, _ = a.out.Write(report.Bytes) // flush reports a failure
		case a.json:
			a.object(struct {
				*registry.Report
				*policy.Answer
				Network string `json:"network"`
			}{report, checked, s.network})
		default:
			a.printReport(report, s.Where())
			if checked != nil {
				a.printAnswer(*checked)
			}
		}
		return noIf(report.Status != registry.StatusActive || checked != nil && checked.Effect != policy.Allow)
	})
	flags := cmd.Flags()
	flags.StringVar(&tool, "check-tool", "", "also say whether the manifest grants the `tool`")
	flags.BoolVar(&noENS, "no-ens", false, "read the registry alone")
	flags.BoolVar(&raw, "raw", false, "print the manifest's stored bytes")
	cmd.MarkFlagsMutuallyExclusive("raw", "check-tool")
	return cmd
}

// readSkillVersion fetches a skill's files for the version in their frontmatter, unless they are too large to wait for.
func (a *app) readSkillVersion(ctx context.Context, s connection, report *registry.Report) {
	const largest = 8 << 20
	if report.Manifest == nil || report.Manifest.Archive.Size > largest {
		return
	}
	if err := s.Download(ctx, report); err != nil {
		a.notef("note: the version in its frontmatter is not shown: %s", err)
	}
}

func (a *app) printReport(report *registry.Report, where string) {
	a.linef("%s version %d %s", report.Name, report.Version, where)
	a.colourField(colourOf(report.Status), "status", report.Status)
	a.field("skill version", report.SkillVersion)
	a.field("description", strings.Join(strings.Fields(report.Description), " "))
	a.field("url", report.URL)
	a.printPublisher(report.Listing)
	a.field("manifest hash", report.ManifestHash)
	if !team.IsSkill(report.Name) {
		a.field("storage key", report.StorageKey)
	}
	a.field("badges", badgeText(report.Badges))
	if report.Curated {
		a.field("curated", "somebody else's skill, with the grants that "+report.PublishedBy+" gave it for the team")
	}
	if report.Manifest != nil {
		a.printOrigin(report.Manifest.Origin)
		a.printDeclaration(&report.Manifest.Declaration)
		if report.Original {
			a.field("files", "not pinned: the original ClawGuard published only the list of tools")
		} else {
			a.field("files", len(report.Manifest.Files))
		}
		a.field("not pinned", strings.Join(report.Manifest.Generated, ", "))
	}
	a.noteWaiting(report.Listing)
}

// printPublisher gives members' names in a team, and elsewhere addresses.
func (a *app) printPublisher(listing registry.Listing) {
	publisher, owner := cmp.Or(listing.PublishedBy, listing.Publisher.Hex()), cmp.Or(listing.OwnedBy, listing.Owner.Hex())
	a.field("publisher", publisher)
	if owner != publisher {
		a.field("owner", owner)
	}
	a.field("revoked by", listing.RevokedBy)
}

// badgeText lists the first few badges. Anyone can add one, so there may be many.
func badgeText(badges []registry.Badge) string {
	const most = 5
	var texts []string
	for _, badge := range badges[:min(len(badges), most)] {
		text := fmt.Sprintf("%s by %s", badge.Verdict, attesterOf(badge))
		if badge.Own {
			text += " (the publisher's own)"
		}
		texts = append(texts, text)
	}
	if len(badges) > most {
		texts = append(texts, fmt.Sprintf("and %d more in --json", len(badges)-most))
	}
	return strings.Join(texts, ", ")
}

func attesterOf(badge registry.Badge) string { return cmp.Or(badge.Member, badge.Attester.Hex()) }

func (a *app) noteWaiting(listing registry.Listing) {
	if offer := listing.Waiting; offer != nil && len(offer.Widening) == 0 {
		a.notef("note: version %d waits for `clawguard update %s`", offer.Version, listing.Name)
	} else if offer != nil {
		a.notef("note: version %d is wider (it %s), and waits for `clawguard update %s`", offer.Version, strings.Join(offer.Widening, ", "), listing.Name)
	}
}

func (a *app) printOrigin(origin *manifest.Origin) {
	if origin == nil {
		return
	}
	a.field("adopted from", cmp.Or(origin.Source, "a folder on this machine"))
	a.field("path", origin.Path)
	a.field("ref", origin.Ref)
	a.field("commit", origin.Commit)
	a.field("signed as", signature.Of(origin).String())
}

func (a *app) printDeclaration(d *manifest.Declaration) {
	var others, packages, unseen []string
	for _, text := range d.AllowedTools {
		if entry, _ := manifest.ParseEntry(text); entry.Tool == "Package" && entry.Scoped { // one that cannot be read is shown as it is
			packages = append(packages, entry.Scope)
		} else if entry.Tool == secret.Tool {
			unseen = append(unseen, entry.Scope)
		} else if text != manifest.Project {
			others = append(others, text)
		}
	}
	if slices.Contains(d.AllowedTools, manifest.Project) {
		a.field("allows", "Project: reading, writing and running programs in your project; you are asked about anything else")
		a.field("also allows", strings.Join(others, ", "))
	} else {
		a.field("allows", cmp.Or(strings.Join(others, ", "), "no tool by name"))
	}
	a.field("packages", strings.Join(packages, ", "))
	a.field("blocks", strings.Join(d.BlockedTools, ", "))
	for _, scope := range []struct {
		label string
		list  []string
	}{{"runs only", d.ExecBins}, {"reads only", d.FSRead}, {"writes only", d.FSWrite}, {"reaches only", d.NetHosts}} {
		if scope.list != nil {
			a.field(scope.label, cmp.Or(strings.Join(scope.list, ", "), "nothing"))
		}
	}
	a.field("uses unseen", strings.Join(unseen, ", "))
	a.field("secrets", strings.Join(d.Env, ", "))
	if limit := d.Constraints.MaxExternalCallsPerSession; limit != nil {
		a.field("limit", fmt.Sprintf("%s in a session", count(*limit, "call")))
	}
	if d.Constraints.RequireUserConfirmation {
		a.field("confirmation", "each call needs approval")
	}
}
