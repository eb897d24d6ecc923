package snapshot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// A skill that the user has adopted is named ID.KEY.adopted.eth, where KEY tells apart two skills of
// one id. Such a name is always on the home's local network, so that nobody's files become public.
const adoptedParent = ".adopted.eth"

// IsAdopted reports whether a full name is that of an adopted skill.
func IsAdopted(name string) bool { return strings.HasSuffix(name, adoptedParent) }

// AdoptedName returns the name for the skill with an id that comes from a place.
func AdoptedName(id, place string) string {
	key := sha256.Sum256([]byte(place))
	return fmt.Sprintf("%s.%x%s", id, key[:4], adoptedParent)
}

// AdoptAgain is the remedy for whatever the home has lost of an adopted skill.
func AdoptAgain(name string) string {
	return "`clawguard adopt " + Ref{Name: name}.SkillID() + "` pins it again from its folder"
}

// IDFor returns a valid id for a skill's name, which a stranger may have spelt in any way.
func IDFor(name string) string {
	if id := strings.ToLower(name); manifest.ValidLabel(id) {
		return id
	}
	const longest = 63
	id := hosts.Slug(name, "-")
	return cmp.Or(strings.TrimRight(id[:min(len(id), longest)], "-"), "skill")
}

// ParseRef is the function of that name, for a skill that the home may have. An id means an
// adopted skill, unless the home knows a published one with that id. Of several, it means the
// one in the workspace, and a plugin rather than its own skill, which is PLUGIN:SKILL.
func (s *Store) ParseRef(text, workspace string) (Ref, error) {
	if plugin, skill, qualified := strings.Cut(text, ":"); qualified && manifest.ValidLabel(plugin) {
		return s.parseInPlugin(plugin, skill, workspace)
	}
	ref, refused := s.ParsePublished(text)
	id, _, _ := strings.Cut(text, "@")
	if id = strings.ToLower(id); !manifest.ValidLabel(id) {
		return ref, refused
	}
	installs, _ := s.Installed(id) // a damaged record is reported when its skill is resolved
	installs = slices.DeleteFunc(installs, func(in Install) bool { return !IsAdopted(in.Name) })
	if len(installs) == 0 {
		return ref, refused
	}
	if refused == nil && s.hasPin(ref.Name) {
		return ref, nil
	}
	return chooseAdopted(text, id, slices.DeleteFunc(slices.Clone(installs), insideAny(installs)), workspace)
}

// ParseAdopted is [Store.ParseRef] for a skill that must be an adopted one, even if a published one has its id.
func (s *Store) ParseAdopted(text, workspace string) (Ref, error) {
	if ref, err := s.ParseRef(text, workspace); err != nil || IsAdopted(ref.Name) {
		return ref, err
	}
	id, _, _ := strings.Cut(strings.ToLower(text), "@")
	installs, err := s.Installed(id)
	if installs = slices.DeleteFunc(installs, func(in Install) bool { return !IsAdopted(in.Name) }); len(installs) == 0 {
		return Ref{}, cmp.Or(err, fmt.Errorf("this home has adopted no skill called %s; `clawguard remove` uninstalls any other", id))
	}
	return chooseAdopted(text, id, slices.DeleteFunc(slices.Clone(installs), insideAny(installs)), workspace)
}

// parseInPlugin reads the id of a skill in the adopted plugin with another.
func (s *Store) parseInPlugin(plugin, text, workspace string) (Ref, error) {
	id, _, _ := strings.Cut(strings.ToLower(text), "@")
	var installs []Install
	if manifest.ValidLabel(id) {
		plugins, _ := s.Installed(plugin) // a damaged record is reported when its skill is resolved
		installs, _ = s.Installed(id)
		installs = slices.DeleteFunc(installs, func(in Install) bool { return !insideAny(plugins)(in) })
	}
	if len(installs) == 0 {
		return Ref{}, fmt.Errorf("no adopted plugin %s has a skill %.80q; `clawguard list` shows them", plugin, text)
	}
	return chooseAdopted(text, id, installs, workspace)
}

func insideAny(outer []Install) func(Install) bool {
	return func(in Install) bool {
		return slices.ContainsFunc(outer, func(other Install) bool { return strings.HasPrefix(in.Dir, other.Dir+string(os.PathSeparator)) })
	}
}

// chooseAdopted reads text as the nearest of the installs with its id.
func chooseAdopted(text, id string, installs []Install, workspace string) (Ref, error) {
	var names, choices []string
	for _, in := range nearest(installs, workspace) {
		names, choices = set.Add(names, in.Name), append(choices, in.Name+" in "+in.Dir)
	}
	if len(names) > 1 {
		return Ref{}, fmt.Errorf("%d adopted skills are called %s; give the folder or the full name of one: %s", len(names), id, strings.Join(choices, ", "))
	}
	return ParseRef(text, strings.TrimPrefix(names[0], id+"."))
}

// nearest returns the installs in the workspace or, failing those, on the disk or, failing those, all.
func nearest(installs []Install, workspace string) []Install {
	present := OnDisk(slices.Clone(installs))
	workspace, _ = filepath.Abs(workspace)
	workspace, err := filepath.EvalSymlinks(workspace)
	here := slices.DeleteFunc(slices.Clone(present), func(in Install) bool {
		return err != nil || !strings.HasPrefix(in.Dir, workspace+string(os.PathSeparator))
	})
	switch {
	case len(here) > 0:
		return here
	case len(present) > 0:
		return present
	}
	return installs
}
