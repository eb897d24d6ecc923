package edit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// ErrOutdated says that the user has agreed to something that no longer holds.
var ErrOutdated = errors.New("nothing was changed, as the skill's files, its grants or their use have changed since they were shown; look at them again")

// pickDroppable says what can be done about each unused entry.
func (r *Request) pickDroppable(u *Usage, current Listed) {
	var candidates []string
	for _, e := range u.Entries {
		if e.State == Unused && (e.Source == FromUser || e.Source == FromAdoption) {
			candidates = set.Add(candidates, e.Entry)
		}
	}
	// Secrets go first, as each frees the rules on its host.
	slices.SortStableFunc(candidates, func(a, b string) int { return rankOf(a) - rankOf(b) })
	if len(candidates) > 0 && !r.widens(current, candidates) {
		u.Droppable, candidates = candidates, nil
	}
	for _, entry := range candidates {
		if more := append(slices.Clone(u.Droppable), entry); !r.widens(current, more) {
			u.Droppable = more
		}
	}
	for i := range u.Entries {
		switch e := &u.Entries[i]; {
		case e.State != Unused:
		case e.Source == FromProject:
			e.Stays = "every skill in the project shares it"
		case e.Source == FromDeclaration:
			e.Stays, e.Blockable = "the skill declares it", !u.overlapsUsed(e.Entry)
		case !slices.Contains(u.Droppable, e.Entry):
			e.Stays = "without it, the skill could do more"
		}
	}
}

func rankOf(entry string) int {
	if _, isSecret := policy.SecretIn(entry); isSecret {
		return 0
	}
	return 1
}

// widens reports whether taking some entries back could loosen any answer. A rule on requests
// narrows a secret, and a closed list's last scope of a kind confines its commands.
func (r *Request) widens(current Listed, entries []string) bool {
	without := *r
	if without.Entries = entries; without.checkLimitsStay(true) != nil {
		return true
	} else if r.declared == nil {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(current.Grants), reserved.ForUser)
	before, after := *r.declared, *r.declared
	before.AllowedTools = slices.Concat(before.AllowedTools, own)
	after.AllowedTools = slices.Concat(after.AllowedTools, without.without(own))
	return len(policy.Widening(&before, &after)) > 0
}

// overlapsUsed reports whether a block on an entry, which outweighs every grant, would also stop one that is used.
func (u *Usage) overlapsUsed(entry string) bool {
	covers := func(a, b string) bool {
		if secret, isSecret := policy.SecretIn(b); isSecret {
			if strings.HasPrefix(a, "Env(") {
				b = "Env(" + secret.Name + ")"
			} else if a != b {
				b = "WebFetch(https://" + secret.Address() + ")"
			}
		}
		pattern, isVariable := strings.CutPrefix(a, "Env(")
		if start, _, hasStar := strings.Cut(pattern, "*"); isVariable && hasStar {
			return strings.HasPrefix(b, "Env("+start)
		}
		return len(policy.Widening(&manifest.Declaration{AllowedTools: []string{a}}, &manifest.Declaration{AllowedTools: []string{b}})) == 0
	}
	var used []string
	for _, e := range u.Entries {
		if e.State == Used && !reserved.ForUser(e.Entry) {
			used = append(used, e.Entry)
		}
	}
	for _, use := range u.Other {
		if use.Entry != "" {
			used = append(used, use.Entry)
		}
	}
	return slices.ContainsFunc(used, func(other string) bool { return covers(entry, other) || covers(other, entry) })
}

// DropUnused takes back a skill's unused entries, if its digest and those entries are still the ones in a [Usage] that the user has seen.
func (r *Request) DropUnused(ctx context.Context, digest string, entries []string) error {
	u, err := r.Usage()
	if err != nil {
		return err
	} else if u.Digest != digest || len(entries) == 0 || !slices.Equal(u.Droppable, entries) {
		return ErrOutdated
	}
	dropping := *r
	dropping.Entries = entries
	_, err = dropping.Remove(ctx) // each is there
	return err
}

// BlockUnused is [Request.DropUnused] for one entry that the skill declares, and that therefore can only be blocked.
func (r *Request) BlockUnused(ctx context.Context, digest, entry string) error {
	u, err := r.Usage()
	if err != nil {
		return err
	} else if u.Digest != digest || !slices.ContainsFunc(u.Entries, func(e EntryUsage) bool { return e.Entry == entry && e.Blockable }) {
		return ErrOutdated
	}
	blocking := *r
	blocking.Entries = []string{entry}
	return blocking.Add(ctx, true)
}
