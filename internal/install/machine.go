package install

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// State says in one word whether a skill's files are those that the user has agreed to.
type State string

// The states.
const (
	Unpinned State = "unpinned"
	Pinned   State = "pinned"
	Changed  State = "changed"
	Revoked  State = "revoked"
	Linked   State = "linked"
)

// States are in the order in which they are summed up.
var States = []State{Pinned, Unpinned, Changed, Revoked, Linked}

// Present is a skill or a plugin on this machine.
type Present struct {
	SkillID string `json:"skillId"`
	Folder  string `json:"folder"`
	// SkillVersion is what its frontmatter says.
	SkillVersion string `json:"skillVersion,omitempty"`
	// Source is empty if it is not known.
	Source   string `json:"source"`
	Upstream string `json:"upstream,omitempty"`
	State    State  `json:"state"`
	// IsPlugin marks a whole plugin, and InPlugin is the folder of the one that holds a skill.
	IsPlugin bool   `json:"isPlugin,omitempty"`
	InPlugin string `json:"inPlugin,omitempty"`
	// OneFile marks a skill that is one Markdown file, which is then its Folder.
	OneFile bool `json:"oneFile,omitempty"`
	// Hosts are those that would load it in this workspace.
	Hosts   []string `json:"hosts"`
	Bundled bool     `json:"bundled,omitempty"`
	// Reach says what it may do, and Requests what else it asks for, in phrases that finish "It may …".
	Reach    []string `json:"reach"`
	Requests []string `json:"requests,omitempty"`
	Problem  string   `json:"problem,omitempty"`
	// Lock is the lock file that lists it, and LockMoved says that this has another version than the one that is pinned.
	Lock      string `json:"lock,omitempty"`
	LockMoved bool   `json:"lockMoved,omitempty"`
	// Item is nil unless it is pinned or linked.
	*Item

	found  *discover.Item
	record snapshot.Install
	loaded skills.Loaded
	// followsAdopted marks a plugin's new version in a new folder, or a part of one, if an earlier one was adopted.
	followsAdopted bool
	// authored marks a changed folder from which this home has published the skill.
	authored bool
}

// Identified is [OnMachine] without the network and the skills of one file: it says which skill each is, and leaves its state open.
func Identified(c *registry.Client, found *discover.Found) ([]*Present, error) {
	list, unread := gather(c, found)
	list = slices.DeleteFunc(list, func(p *Present) bool { return p.OneFile })
	identifyAll(c, list)
	return list, unread
}

// gather lists what was found and what is installed, and reads none of it.
func gather(c *registry.Client, found *discover.Found) (list []*Present, _ error) {
	installs, unread := c.Conn.Snapshots.Installs()
	byFolder := map[string]*Present{}
	add := func(item *discover.Item) {
		if byFolder[item.Dir] == nil {
			byFolder[item.Dir] = &Present{Folder: item.Dir, Source: item.Origin.Source, Upstream: item.Upstream, State: Unpinned,
				IsPlugin: item.IsPlugin(), Hosts: append([]string{}, item.Hosts...), Bundled: item.Bundled, found: item}
			list = append(list, byFolder[item.Dir])
		}
	}
	for _, item := range found.Items {
		add(item)
	}
	for _, item := range found.Files {
		add(item)
		byFolder[item.Dir].OneFile = true
	}
	for _, in := range present(installs) {
		if !found.IsLeftOver(in.Dir) {
			add(&discover.Item{Dir: in.Dir, Lineage: in.Dir})
		}
	}
	return list, unread
}

func identifyAll(c *registry.Client, list []*Present) {
	resolver := skills.NewResolver(skills.Config{Settings: c.Conn.Settings})
	inParallel(list, func(p *Present) { p.identify(c, resolver) })
	locks := lockFiles{}
	for _, p := range list {
		p.readLock(c, locks)
	}
}

// OnMachine lists all that was found, and what this home has installed elsewhere, in order of folder.
// It reads no code. The error says what could not be asked or read, and leaves the list as full as it can be.
func OnMachine(ctx context.Context, c *registry.Client, found *discover.Found) ([]*Present, error) {
	list, unread := gather(c, found)
	return list, errors.Join(unread, examine(ctx, c, list))
}

// InFolder is [OnMachine] for one folder. whole is that alone or, if it is a plugin or in one, the plugin with all its skills.
// The skill is nil if the folder is not listed.
func InFolder(ctx context.Context, c *registry.Client, found *discover.Found, folder string) (skill *Present, whole []*Present, _ error) {
	list, unread := gather(c, found)
	i := slices.IndexFunc(list, func(p *Present) bool { return p.Folder == folder })
	if i < 0 {
		return nil, nil, unread
	}
	whole = WithMembers(list, list[i:i+1])
	return list[i], whole, errors.Join(unread, examine(ctx, c, whole))
}

// A list of this machine's skills waits listPatience for the network, and hubPatience for a team's hub.
const listPatience, hubPatience = 5 * time.Second, 2 * time.Second

// WithPatience limits how long a list waits for a network that is not on this machine. A hub that hangs takes no time from the local one.
func WithPatience(ctx context.Context, c *registry.Client) (context.Context, context.CancelFunc) {
	ctx = hubclient.WithPatience(ctx, hubPatience)
	if c.Conn.Settings.Network.IsLocal() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, listPatience)
}

// HearFromTeam learns what the team has lately curated and revoked, if the home is in one.
func HearFromTeam(ctx context.Context, c *registry.Client) {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	_ = c.FollowTeam(ctx) // what the home has seen stands, and whatever needs the hub reports it
}

// examine identifies the skills of a list, settles their states, and sorts them. Its error says that the network was not asked.
func examine(ctx context.Context, c *registry.Client, list []*Present) error {
	identifyAll(c, list)
	known := slices.DeleteFunc(slices.Clone(list), func(p *Present) bool { return p.record.Name == "" })
	var records []snapshot.Install
	for _, p := range known {
		records = append(records, p.heldTo())
	}
	items, unasked := confirm(ctx, c, records)
	for i, item := range items {
		known[i].takeItem(item)
	}
	settleStates(ctx, c, list)
	slices.SortStableFunc(list, func(a, b *Present) int { return strings.Compare(a.Place(), b.Place()) })
	return unasked
}

// heldTo is its record, unless the team has curated its files as another version.
func (p *Present) heldTo() snapshot.Install {
	if p.loaded.Curated && (p.record.Name != p.loaded.Name || p.record.Hash != p.loaded.Hash) {
		return snapshot.Install{Name: p.loaded.Name, Dir: p.Folder, Hash: p.loaded.Hash}
	}
	return p.record
}

// Place is the folder under which it is listed: its plugin's, or else the one above it.
func (p *Present) Place() string {
	if p.IsPlugin {
		return p.Folder
	}
	return cmp.Or(p.InPlugin, filepath.Dir(p.Folder))
}

func inParallel[T any](items []T, job func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { job(item); return nil })
	}
	_ = group.Wait() // no job fails
}

// identify knows the skill as a guard would, and says what that holds it to.
func (p *Present) identify(c *registry.Client, resolver *skills.Resolver) {
	p.loaded = resolver.Load(p.Folder)
	store, loaded := c.Conn.Snapshots, &p.loaded
	p.SkillID, p.SkillVersion = loaded.ID, loaded.SkillVersion
	p.record, _, _ = store.InstalledAt(p.Folder)         // a damaged one is the fault
	keepsRecord := loaded.Curated && p.record.Name != "" // `update` and `remove` need the home's own
	if loaded.Name != "" && !loaded.Unadded && !keepsRecord {
		p.record.Name, p.record.Dir, p.record.Hash = loaded.Name, p.Folder, loaded.Hash // a copy has no record
	} else if p.IsPlugin && !keepsRecord {
		p.SkillID = snapshot.IDFor(p.found.Origin.Plugin)
	}
	if p.record.Name == "" && p.found.Lineage != p.Folder {
		earlier, _ := store.Installed(snapshot.AdoptedName(snapshot.IDFor(p.SkillID), p.found.Lineage)) // a damaged record is reported elsewhere
		p.followsAdopted = len(earlier) > 0
	}

	declaration := cmp.Or(loaded.Declaration, &manifest.Declaration{})
	if m, err := store.Manifest(loaded.Hash); err == nil {
		declaration = &m.Declaration
		if m.Origin != nil {
			p.Source, p.IsPlugin = cmp.Or(m.Origin.Source, p.Source), m.Origin.Plugin != ""
		}
	}
	withdrawn, _ := grants.Store{Home: c.Conn.Settings.Home}.Withdrawn(loaded.Name) // `doctor` names a damaged file
	entries := policy.Without(policy.EntriesOf(declaration), withdrawn)
	if loaded.Advisory || !loaded.Declared() {
		entries = append(entries, manifest.Project)
	}
	if p.record.Name == "" && slices.Contains(entries, manifest.Project) {
		entries, p.Requests = []string{manifest.Project}, beyondProject(entries)
	}
	p.Reach = reachOf(entries)
	if loaded.Fault != "" {
		p.Reach = reachOf(nil)
	} else if p.Bundled && p.record.Name == "" {
		p.Reach, p.Requests = []string{"do all that the agent may"}, nil
	} else {
		p.addGrants(grants.Store{Home: c.Conn.Settings.Home}, loaded, entries)
	}
}

// addGrants adds what the user has granted, beyond the entries that are shown already. Only a skill that has grants is read for that.
func (p *Present) addGrants(store grants.Store, loaded *skills.Loaded, shown []string) {
	versions, err := store.Versions(loaded.GrantID())
	var version grants.Version
	if len(versions) > 0 {
		version, err = loaded.Version()
	}
	if err != nil {
		p.Problem = err.Error()
		return
	}
	granted := slices.DeleteFunc(grants.Find(versions, version).Allow, func(entry string) bool { return slices.Contains(shown, entry) })
	if slices.Contains(granted, reserved.Trusted) {
		p.Reach, p.Requests = []string{"do all that the agent may, as you trust it"}, nil
		return
	}
	if slices.Contains(granted, manifest.Project) {
		p.Reach = append(p.Reach, "work in the project")
	}
	p.Reach = append(p.Reach, beyondProject(slices.DeleteFunc(slices.Clone(granted), func(entry string) bool { return entry == reserved.Unconfined }))...)
	if slices.Contains(granted, reserved.Unconfined) {
		p.Reach = append(p.Reach, "run its code with no sandbox")
	}
	p.Requests = slices.DeleteFunc(p.Requests, func(phrase string) bool { return slices.Contains(p.Reach, phrase) })
}

// takeItem adds what the network says of a pinned or linked skill.
func (p *Present) takeItem(item *Item) {
	p.Item, p.Problem = item, cmp.Or(item.Problem, p.Problem)
	if p.loaded.Curated {
		item.Curated, p.Source = true, cmp.Or(p.Source, item.Name)
	}
	if snapshot.IsAdopted(item.Name) || p.loaded.Curated && p.heldTo().Version == 0 {
		item.Waiting = nil // its next version is another folder's
	} else if !p.record.Linked {
		p.Source = cmp.Or(p.Source, item.Name)
	}
}

// Tally counts the skills and plugins in each state, but for those that ship with a host and have no pin.
func Tally(list []*Present) map[State]int {
	counts := map[State]int{}
	for _, p := range list {
		if !p.Bundled || p.State != Unpinned {
			counts[p.State]++
		}
	}
	return counts
}

// Adoptable reports whether `adopt`, with nothing named, would offer it.
func (p *Present) Adoptable() bool {
	return len(p.Hosts) > 0 && !p.Bundled && p.CanAdopt()
}
