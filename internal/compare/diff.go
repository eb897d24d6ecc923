// Package compare holds skills' folders and published versions against each
// other: [Diff] for any two, and [Verify] for a skill and what was anchored.
package compare

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// maxPatchedSize is the size of the largest file whose lines are compared.
const maxPatchedSize = 4 << 20

// Difference is how one version or folder of a skill differs from another.
type Difference struct {
	From string `json:"from"`
	To   string `json:"to"`
	// FromSkillVersion and ToSkillVersion are what the two frontmatters give.
	FromSkillVersion string `json:"fromSkillVersion,omitempty"`
	ToSkillVersion   string `json:"toSkillVersion,omitempty"`
	// Wider is set if some call's answer could loosen, and Widening says how.
	Wider    bool     `json:"wider"`
	Widening []string `json:"widening"`
	// Added and Removed are lines of the declaration, such as "allows Read".
	Added   []string     `json:"added"`
	Removed []string     `json:"removed"`
	Files   []FileChange `json:"files"`
}

// FileChange is one file that differs.
type FileChange struct {
	Path string `json:"path"`
	// Kind is "added", "removed" or "changed".
	Kind string `json:"kind"`
	// Patch is a unified diff. Notes say what that cannot.
	Patch string   `json:"patch,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// side is one half of a comparison.
type side struct {
	label, skillVersion string
	// declaration is nil for a folder that declares nothing, or a manifest that is lost.
	declaration *manifest.Declaration
	files       map[string]manifest.File
	// data lacks the files that could not be had.
	data map[string][]byte
	// manifest is set for a version, and installed for a folder that has a pin, which adopted says is the user's own.
	manifest           *manifest.Manifest
	installed, adopted bool
}

func publishedSide(r *registry.Report) side {
	s := side{label: snapshot.Ref{Name: r.Name, Version: r.Version}.String(), files: map[string]manifest.File{}, data: map[string][]byte{}}
	if r.Manifest == nil {
		return s
	}
	s.declaration, s.manifest, s.skillVersion = &r.Manifest.Declaration, r.Manifest, manifest.VersionIn(r.Files)
	for _, file := range r.Manifest.Files {
		s.files[file.Path] = file
	}
	for _, content := range r.Files {
		s.data[content.Path] = content.Data
	}
	return s
}

func folderSide(c *registry.Client, dir string) (side, error) {
	skill, err := skills.ReadFolder(dir, adoptedPluginAt(c, dir))
	if err != nil {
		return side{}, err
	}
	contents, err := skill.Contents()
	// What the project ignores says nothing about a skill that is installed in it.
	install, _, _ := c.Conn.Snapshots.PinnedAt(dir)
	if err == nil && install.Version != 0 {
		contents = skill.WithIgnored(contents)
	}
	s := side{label: dir, skillVersion: manifest.VersionIn(contents), installed: install.Version != 0, files: map[string]manifest.File{}, data: map[string][]byte{}}
	s.adopted = snapshot.IsAdopted(install.Name)
	if skill.Declared {
		s.declaration = &skill.Declaration
	}
	if m, err := c.Conn.Snapshots.Manifest(install.Hash); err == nil && m.Origin != nil {
		s.declaration = &m.Declaration // the user's or the team's grants stand, whatever the files ask for
	}
	for _, content := range contents {
		file := manifest.File{Path: content.Path, Size: int64(len(content.Data)), Executable: content.Executable}
		if content.Fault == nil {
			file.SHA256, s.data[content.Path] = sha256.Sum256(content.Data), content.Data
		}
		s.files[content.Path] = file
	}
	return s, err
}

// sideOf reads a folder, or fetches a version, which may be revoked.
func sideOf(ctx context.Context, c *registry.Client, skill string) (side, error) {
	if snapshot.IsFolder(skill) {
		return folderSide(c, skill)
	}
	ref, err := Select(ctx, c, skill)
	if err != nil {
		return side{}, err
	}
	report, err := c.Inspect(ctx, ref)
	if err != nil {
		return side{}, err
	}
	if report.Status == registry.StatusRevoked {
		c.Conn.Progressf("version %d of %s is revoked", report.Version, report.Name)
	}
	err = c.Download(ctx, report)
	return publishedSide(report), err
}

// Versions compares two published versions. Either may lack its files, and the old one its manifest.
func Versions(old, next *registry.Report) *Difference {
	return difference(publishedSide(old), publishedSide(next))
}

// Diff compares two skills, each a folder, a version or a bare name, which is
// the version in force. With no second, it takes a name to its newest version,
// and the version in force to a folder, which an adopted skill's name also means. Two folders need no network.
func Diff(ctx context.Context, c *registry.Client, from, to string) (*Difference, error) {
	if dirs := adoptedFolders(c, from); to == "" && len(dirs) > 0 {
		return firstChanged(ctx, c, dirs)
	}
	if to == "" && snapshot.IsFolder(from) {
		ref, err := StandsFor(c, from)
		if err != nil {
			return nil, err
		}
		from, to = ref.String(), from
	}
	old, err := sideOf(ctx, c, from)
	if err != nil {
		return nil, err
	}
	if to == "" {
		name, _ := CutLabel(from)
		ref, _ := c.ParseRef(name) // it has just been read
		newest, err := Newest(ctx, c, ref.Name)
		if err != nil {
			return nil, err
		}
		to = snapshot.Ref{Name: ref.Name, Version: newest.Version}.String()
	}
	next, err := sideOf(ctx, c, to)
	if err != nil {
		return nil, err
	}
	if old.manifest != nil && next.installed {
		if changes, err := c.Conn.Snapshots.CompareCopy(old.manifest, to); err == nil {
			old.keepOnly(changes)
			next.keepOnly(changes)
		}
	}
	d := difference(old, next)
	if old.manifest == nil || !next.adopted || len(d.Files) == 0 {
		return d, nil
	}
	declaration, err := redraft(c, to)
	if err != nil {
		d.Wider, d.Widening = true, append(d.Widening, "what its files need cannot be told: "+err.Error())
		return d, nil
	}
	next.declaration = declaration
	return difference(old, next), nil
}

// redraft returns the grants that an adopted folder would get if it were adopted again.
func redraft(c *registry.Client, dir string) (*manifest.Declaration, error) {
	plugin := adoptedPluginAt(c, dir)
	read, err := skills.ReadFolder(dir, plugin)
	if err != nil {
		return nil, err
	}
	read.ID = snapshot.IDFor(cmp.Or(plugin, read.ID, filepath.Base(read.Dir)))
	packed, err := read.PackCopy(manifest.Origin{Plugin: plugin}, func(files []manifest.Content) (*manifest.Declaration, error) {
		declaration, _, err := verify.Request(read, files)
		return declaration, err
	})
	if err != nil {
		return nil, err
	}
	return &packed.Manifest.Declaration, nil
}

// adoptedFolders returns the copies of the adopted skill that a bare id or name means, if it means one.
func adoptedFolders(c *registry.Client, skill string) (dirs []string) {
	if snapshot.IsFolder(skill) || strings.Contains(skill, "@") {
		return nil
	}
	ref, err := c.ParseRef(skill)
	if err != nil || !snapshot.IsAdopted(ref.Name) {
		return nil
	}
	installs, _ := c.Conn.Snapshots.Installed(ref.Name) // a damaged record is reported when its skill is resolved
	for _, install := range snapshot.OnDisk(installs) {
		dirs = append(dirs, install.Dir)
	}
	return dirs
}

// firstChanged compares each folder with its pin, until one differs.
func firstChanged(ctx context.Context, c *registry.Client, dirs []string) (d *Difference, err error) {
	for _, dir := range dirs {
		if d, err = Diff(ctx, c, dir, ""); err != nil || len(d.Files) > 0 {
			break
		}
	}
	return d, err
}

// keepOnly forgets the files that have not changed, such as those with only an installer's marks.
func (s side) keepOnly(changes []manifest.Change) {
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	maps.DeleteFunc(s.files, func(path string, _ manifest.File) bool { return !changed[path] })
}

// StandsFor returns the version that is installed in a folder, or else the name that it would be published under.
func StandsFor(c *registry.Client, dir string) (snapshot.Ref, error) {
	if install, _, err := c.Conn.Snapshots.PinnedAt(dir); err == nil && install.Version != 0 {
		return snapshot.Ref{Name: install.Name, Version: install.Version}, nil
	}
	_, name, err := c.ReadFolder(dir, "", "")
	if err != nil {
		return snapshot.Ref{}, err
	}
	return c.Conn.Snapshots.ParsePublished(snapshot.Ref{Name: name}.SkillID()) // in a team, it may be one of the home's own
}

// Newest describes the version that ENS points at, as [registry.Client.Lookup] does.
func Newest(ctx context.Context, c *registry.Client, name string) (newest registry.Listing, err error) {
	unread := c.Lookup(ctx, []snapshot.Ref{{Name: name}}, func(_ int, found registry.Listing, failure error) { newest, err = found, failure })
	return newest, cmp.Or(unread, err)
}

func difference(old, next side) *Difference {
	d := &Difference{From: old.label, To: next.label, FromSkillVersion: old.skillVersion, ToSkillVersion: next.skillVersion,
		Widening: []string{}, Files: []FileChange{}}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(old.files)), maps.Keys(next.files))
	slices.Sort(paths)
	secret := secretContents(old, next)
	for _, path := range slices.Compact(paths) {
		was, is := old.files[path], next.files[path]
		if was.SHA256 != is.SHA256 || was.Executable != is.Executable || was.SHA256.IsZero() {
			d.Files = append(d.Files, fileChange(path, old, next, secret[was.SHA256] || secret[is.SHA256]))
		}
	}
	was, is := capabilities(old.declaration), capabilities(next.declaration)
	d.Added, d.Removed = onlyIn(is, was), onlyIn(was, is)
	if next.declaration != nil {
		d.Widening = append(d.Widening, policy.Widening(cmp.Or(old.declaration, &manifest.Declaration{}), next.declaration)...)
	} else if len(d.Files) > 0 {
		d.Widening = append(d.Widening, "declares nothing, so cannot be compared")
	}
	if len(d.Files) > 0 {
		d.Widening = append(d.Widening, gainedUnguarded(old, next)...)
	}
	d.Wider = len(d.Widening) > 0
	return d
}

// secretContents returns the hashes of the files whose names say that they hold secrets. A link to one has the same hash.
func secretContents(sides ...side) map[storage.Hash]bool {
	secrets, found := filename.SecretsWith(policy.SecretPaths()), map[storage.Hash]bool{}
	for _, s := range sides {
		for path, data := range s.data {
			if len(data) > 0 && secrets.Check(path) != nil {
				found[sha256.Sum256(data)] = true
			}
		}
	}
	return found
}

// capabilities returns a declaration as a set of lines.
func capabilities(d *manifest.Declaration) map[string]bool {
	lines := map[string]bool{}
	if d == nil {
		return lines
	}
	for label, list := range map[string][]string{"allows": d.AllowedTools, "blocks": d.BlockedTools, "asks for the secret": d.Env} {
		for _, entry := range list {
			lines[label+" "+entry] = true
		}
	}
	for verb, list := range map[string][]string{"runs": d.ExecBins, "reads": d.FSRead, "writes": d.FSWrite, "reaches": d.NetHosts} {
		lines["confines what it "+verb] = list != nil
		for _, entry := range list {
			lines[verb+" "+entry] = true
		}
	}
	if limit := d.Constraints.MaxExternalCallsPerSession; limit != nil {
		lines[fmt.Sprintf("limits calls in a session to %d", *limit)] = true
	}
	lines["needs approval for each call"] = d.Constraints.RequireUserConfirmation
	return lines
}

func onlyIn(these, others map[string]bool) []string {
	lines := []string{}
	for line, holds := range these {
		if holds && !others[line] {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func fileChange(path string, old, next side, isSecret bool) FileChange {
	change := FileChange{Path: path, Kind: manifest.Changed}
	was, existed := old.files[path]
	is, exists := next.files[path]
	oldName, nextName := "a/"+path, "b/"+path
	if !existed {
		change.Kind, oldName = manifest.Added, "/dev/null"
	} else if !exists {
		change.Kind, nextName = "removed", "/dev/null"
	}
	if is.Executable && !was.Executable {
		change.Notes = append(change.Notes, "executable")
	} else if exists && was.Executable && !is.Executable {
		change.Notes = append(change.Notes, "no longer executable")
	}
	before, hadOld := old.data[path]
	after, hadNext := next.data[path]
	switch {
	case existed && !hadOld || exists && !hadNext:
		change.Notes = append(change.Notes, "cannot be read")
	case was.SHA256 == is.SHA256:
	case isSecret:
		change.Notes = append(change.Notes, "it may hold secrets, so its lines are not shown")
	case max(was.Size, is.Size) > maxPatchedSize || isBinary(before) || isBinary(after):
		change.Notes = append(change.Notes, fmt.Sprintf("binary or large, from %d to %d bytes", was.Size, is.Size))
	default:
		change.Patch = udiff.Unified(oldName, nextName, string(before), string(after))
	}
	if change.Patch == "" || !old.mayHoldSecrets() && !next.mayHoldSecrets() {
		return change
	}
	if shown := hideSecrets(change.Patch, before, after); shown != change.Patch {
		change.Patch = shown
		change.Notes = append(change.Notes, "values that look like secrets are hidden")
	}
	return change
}

// isBinary needs both signs, so that one stray byte cannot hide a script's changes.
func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 && !utf8.Valid(data) }
