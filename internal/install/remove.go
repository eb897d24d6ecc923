package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/registry"
)

// Removal is what removing a skill does about one of its folders. Its pin there is always forgotten.
type Removal struct {
	SkillID string `json:"skillId"`
	Folder  string `json:"folder"`
	// Deleted says whether the folder is. If not, Kept says why, unless it is gone already.
	Deleted bool   `json:"deleted"`
	Kept    string `json:"kept,omitempty"`
	// Links lead to it from the hosts' folders, and are deleted.
	Links []string `json:"links"`
	// Lock is the lock file that loses its entry, if one does.
	Lock string `json:"lock,omitempty"`
	// Losses are what would be deleted, and may exist nowhere else.
	Losses []string `json:"losses"`
	// Backup holds a copy of another installer's folder. The user may have edited it before any pin.
	Backup string `json:"backup,omitempty"`
	// GrantsStayFor is another folder with this skill, for whose sake the user's grants are not forgotten.
	GrantsStayFor string `json:"grantsStayFor,omitempty"`

	present *Present
	version grants.Version
}

// Remove uninstalls the skill or forgets the plugin that a word means, if confirm agrees. It needs no network.
func Remove(ctx context.Context, c *registry.Client, place policy.Place, word string, confirm func([]*Removal) error) ([]*Removal, error) {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return nil, err
	}
	defer unlock()
	removals, err := planRemovals(c, place, word)
	if err != nil {
		return nil, err
	}
	if err := confirm(removals); err != nil {
		return nil, err
	}
	for _, r := range removals { // someone may have saved a file while the question was open
		if r.Deleted && !slices.Equal(r.Losses, r.losses(c)) {
			return nil, fmt.Errorf("%s has changed since it was shown, so %w; run the command again", r.Folder, ErrOccupied)
		}
	}
	for i, r := range removals {
		if err := r.apply(ctx, c); err != nil {
			return removals[:i], fmt.Errorf("removing %s: %w", r.Folder, err)
		}
	}
	return removals, nil
}

func planRemovals(c *registry.Client, place policy.Place, word string) (removals []*Removal, _ error) {
	list, err := Identified(c, discover.Search(place))
	if err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, isWorkCopy)
	meant := Meant(append(list, lockedButMissing(c, place)...), place, word)
	if len(meant) == 0 {
		meant = Meant(recordedButMissing(c), place, word)
	}
	if len(meant) == 0 {
		return nil, fmt.Errorf("no skill or plugin here is %.200q; `clawguard list` shows them, and `clawguard revoke` withdraws one that you have published", word)
	}
	if plugins := keep(meant, func(p *Present) bool { return p.IsPlugin }); len(plugins) > 0 {
		meant = keep(meant, func(p *Present) bool { return p.found.Plugin == nil || p.found.Plugin != plugins[0].found })
	}
	if err := checkOneSkill(meant, place, word); err != nil {
		return nil, err
	}
	if meant[0].IsPlugin {
		meant = WithMembers(list, meant)
	}
	for _, p := range meant {
		r, err := planRemoval(c, place, p, word)
		if err != nil {
			return nil, err
		}
		for _, other := range list {
			if p.record.Name != "" && other.record.Name == p.record.Name && !slices.Contains(meant, other) {
				r.GrantsStayFor = other.Folder
			}
		}
		removals = append(removals, r)
	}
	return removals, nil
}

// missing stands for a skill whose folder is gone.
func missing(id string, in snapshot.Install) *Present {
	return &Present{SkillID: id, Folder: in.Dir, found: &discover.Item{Dir: in.Dir}, record: in}
}

// lockedButMissing returns the skills of the workspace's lock file whose folders are gone.
func lockedButMissing(c *registry.Client, place policy.Place) (list []*Present) {
	lock, err := skills.ReadLock(place.Workspace)
	if err != nil { // it is reported if it names the skill
		return nil
	}
	for _, skill := range lock.Skills {
		dir, err := lock.DirOf(skill)
		if was, _, _ := c.Conn.Snapshots.InstalledAt(dir); err == nil && !hosts.Exists(dir) && was.Next == nil {
			was.Dir = dir
			list = append(list, missing(path.Base(skill.Folder), was))
		}
	}
	return list
}

// recordedButMissing returns the installs whose folders are gone.
func recordedButMissing(c *registry.Client) (list []*Present) {
	installs, _ := c.Conn.Snapshots.Installs() // they have just been read
	for _, in := range installs {
		if !hosts.Exists(in.Dir) {
			list = append(list, missing(snapshot.Ref{Name: in.Name}.SkillID(), in))
		}
	}
	return list
}

// checkOneSkill refuses folders that are not the copies of one skill in one place, and a part of a plugin.
func checkOneSkill(meant []*Present, place policy.Place, word string) error {
	var kinds, folders []string
	for _, p := range keep(meant, func(p *Present) bool { return hosts.Exists(p.Folder) }) {
		kind := p.record.Name
		if version, err := (&skills.Loaded{Dir: p.Folder}).Version(); kind == "" && err == nil {
			kind = version.Digest.String()
		}
		if kind == "" || !p.IsHere(place) {
			kind = p.Folder
		}
		kinds, folders = set.Add(kinds, kind), append(folders, p.Folder)
	}
	if len(kinds) > 1 {
		return fmt.Errorf("more than one skill is called %s; give the folder of one: %s", word, strings.Join(folders, ", "))
	}
	if plugin := meant[0].found.Plugin; plugin != nil {
		return fmt.Errorf("%s is a part of a plugin, which is removed whole: `clawguard remove %s`", word, IDOf(plugin))
	}
	return nil
}

func planRemoval(c *registry.Client, place policy.Place, p *Present, word string) (*Removal, error) {
	r := &Removal{SkillID: p.SkillID, Folder: p.Folder, Links: []string{}, Losses: []string{}, present: p, version: grants.Version{ID: snapshot.IDFor(p.SkillID), Dir: p.Folder}}
	lock, err := skills.LockAbove(p.Folder)
	if err != nil {
		return nil, err
	} else if lock != nil {
		r.Lock = lock.Path()
	}
	if !hosts.Exists(p.Folder) {
		return r, nil
	}
	// If its files cannot be read, its grants are found by its folder.
	r.version, _ = (&skills.Loaded{ID: p.SkillID, Dir: p.Folder, Linked: p.record.Linked}).Version()
	if p.HostOwns() {
		r.Kept = hostsAdvice(p)
		return r, nil
	}
	roots := rootsFor(place, p.Folder)
	r.findLinks(roots, word)
	workspace, _ := filepath.EvalSymlinks(place.Workspace) // the search has read it
	inRoot := slices.ContainsFunc(roots, func(root string) bool { return p.Folder != root && paths.Within(p.Folder, root) })
	authored, err := c.Conn.Snapshots.AuthoredAt(p.Folder)
	switch {
	case err != nil:
		return nil, err
	case p.record.Linked || authored.Name != "" && !wasPlaced(c, p.record):
		r.Kept = "you are writing the skill there"
	case paths.Within(workspace, p.Folder) || slices.Contains(roots, p.Folder):
		r.Kept = "it holds more than this skill, or you are working in it"
	case !inRoot && !wasPlaced(c, p.record):
		r.Kept = "it is in no host's folder of skills, and ClawGuard did not fill it"
	default:
		r.Deleted, r.Losses = true, r.losses(c)
	}
	return r, nil
}

// hostsAdvice says how the user can be rid of a folder that a host owns.
func hostsAdvice(p *Present) string {
	if p.Bundled {
		return "it ships with its host"
	} else if !p.IsPlugin {
		return "it is a part of that plugin"
	}
	name, isNamed := strings.CutPrefix(p.found.Origin.Source, "plugin ")
	for _, host := range all.Hosts {
		if slices.Contains(p.Hosts, host.Name) && host.RemovesPlugin != "" && isNamed && plainWord.MatchString(name) {
			return fmt.Sprintf("%s manages it; to uninstall it, run `%s %s`", host.Title, host.RemovesPlugin, name)
		}
	}
	return "its host manages it; uninstall it there"
}

// plainWord matches what a shell takes as it is, and a program not as an option.
var plainWord = regexp.MustCompile(`^\w[\w.@-]*$`)

// rootsFor returns the real folders in which any host looks for skills, from a place or from a skill's own project.
func rootsFor(place policy.Place, dir string) (roots []string) {
	own := place
	own.Workspace = dir
	for _, host := range all.Hosts {
		for _, root := range slices.Concat(describe.SiteAt(host, place).AllRoots(), describe.SiteAt(host, own).AllRoots()) {
			if resolved, err := filepath.EvalSymlinks(root); err == nil {
				roots = set.Add(roots, resolved)
			}
		}
	}
	return roots
}

// findLinks looks in the roots, and at the word itself, since `add --link` can make a link anywhere.
func (r *Removal) findLinks(roots []string, word string) {
	var candidates []string
	if parent, err := skills.RealPath(filepath.Dir(filepath.Clean(word))); err == nil && snapshot.IsFolder(word) {
		candidates = append(candidates, filepath.Join(parent, filepath.Base(word)))
	}
	for _, root := range roots {
		entries, _ := os.ReadDir(root) // the host cannot read it either
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(root, entry.Name()))
		}
	}
	r.Links = set.Add(r.Links, keep(candidates, func(link string) bool { return isLinkTo(link, r.Folder) })...)
}

// wasPlaced reports whether ClawGuard has fetched the files of an install.
func wasPlaced(c *registry.Client, in snapshot.Install) bool {
	m, err := c.Conn.Snapshots.Manifest(in.Hash)
	return err == nil && in.Version != 0 && (m.Origin == nil || m.Origin.Commit != "")
}

// losses says what deleting the folder could lose for good.
func (r *Removal) losses(c *registry.Client) []string {
	losses, p := []string{}, r.present
	if holdsRepository(r.Folder) {
		losses = append(losses, "it holds a Git repository")
	}
	if p.record.Name != "" {
		switch m, err := c.Conn.Snapshots.Manifest(p.record.Hash); {
		case err != nil || m.Origin == nil || m.Origin.Commit != "": // editIn reports the first
		case m.Origin.Source == "":
			losses = append(losses, "it has no known source, so this may be the only copy")
		case p.record.Version > 1:
			losses = append(losses, "you have adopted changes to it, which its source may not have")
		}
		return set.Add(losses, keep([]string{editIn(c, p.record)}, func(edit string) bool { return edit != "" })...)
	}
	if lock, _ := skills.LockAbove(r.Folder); lock != nil && lock.Skills[lock.Find(r.Folder)].IsIn(r.Folder) || lock == nil && p.Source != "" {
		return losses
	}
	return append(losses, "it is not pinned, and not known to be a copy of any source")
}

// apply leaves the record for last, so that after a kill the same command finishes the job.
func (r *Removal) apply(ctx context.Context, c *registry.Client) (err error) {
	if p := r.present; r.Deleted && p.Source != "" && len(r.Losses) == 0 && !wasPlaced(c, p.record) {
		if r.Backup, err = copyToBackups(c, r.Folder); err != nil {
			return err
		}
	}
	for _, link := range r.Links {
		if err := os.Remove(link); err != nil {
			return err
		}
	}
	if r.Kept == "" {
		if err := deleteWhole(r.Folder, r.Deleted); err != nil {
			return err
		}
	}
	if r.GrantsStayFor == "" {
		store := grants.Store{Home: c.Conn.Settings.Home}
		pinned := grants.Version{ID: r.version.ID, Dir: r.Folder, Digest: r.present.loaded.Hash}
		forgotten := usage.Store{Home: store.Home}.Forget(ctx, r.version, pinned)
		if err := errors.Join(forgotten, store.ForgetSkill(ctx, r.version), store.ChangeWithdrawn(ctx, r.present.record.Name, func([]string) []string { return nil })); err != nil {
			return err
		}
	}
	if r.Lock != "" {
		lock, err := skills.ReadLock(filepath.Dir(r.Lock))
		if err != nil {
			return err
		}
		lock.Drop(r.Folder)
		if err := lock.Write(); err != nil {
			return err
		}
	}
	return r.forget(ctx, c)
}

// deleteWhole moves a folder aside in one step, so that no agent sees a part of it. It also deletes what a killed run left.
func deleteWhole(dir string, exists bool) error {
	if err := os.RemoveAll(workDirOf(dir)); err != nil || !exists {
		return err
	}
	if err := os.Rename(dir, workDirOf(dir)); err != nil {
		return err
	}
	return os.RemoveAll(workDirOf(dir))
}

// forget drops the folder's record, with those of a plugin's earlier versions. Once a published
// skill is installed nowhere, its name follows new versions again.
func (r *Removal) forget(ctx context.Context, c *registry.Client) error {
	store, p := c.Conn.Snapshots, r.present
	if err := store.ForgetAuthored(r.Folder); err != nil {
		return err
	}
	name := cmp.Or(p.record.Name, snapshot.AdoptedName(snapshot.IDFor(p.SkillID), p.found.Lineage))
	installs, err := store.Installed(name)
	if err != nil {
		return err
	}
	var others []snapshot.Install
	for _, in := range installs {
		if in.Dir != r.Folder && (!p.HostOwns() || r.GrantsStayFor != "") {
			others = append(others, in)
		} else if err := store.ForgetInstall(in); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if snapshot.IsAdopted(name) || p.record.Version == 0 || len(present(others)) > 0 {
		return nil
	}
	unlock, err := c.For(name).Conn.Snapshots.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	store.ForgetUseByName(name)
	pin, err := store.Pin(p.record.Deployment, name)
	if err != nil || !pin.Held {
		return err
	}
	pin.Held = false
	return store.WritePin(p.record.Deployment, name, pin)
}
