package compare

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/internal/signature"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// The values of [Verification.Integrity].
const (
	Intact      = "OK"
	Tampered    = "TAMPERED"
	Unpublished = "UNPUBLISHED"
	Unchecked   = "UNCHECKED"
)

// Verification says whether a skill's files are the ones that were published.
type Verification struct {
	Name      string `json:"name"`
	Integrity string `json:"integrity"`
	Message   string `json:"message"`
	// Version, Status and ManifestHash are set if the name resolved that far.
	Version      uint32            `json:"version,omitempty"`
	Status       string            `json:"status,omitempty"`
	ManifestHash storage.Hash      `json:"manifestHash,omitzero"`
	Changes      []manifest.Change `json:"-"`
	// Ignored counts those of an unpublished folder's Files that git ignores.
	Ignored int `json:"ignored,omitempty"`
	// Signer and SignerRoot are as in [manifest.Origin]. SignatureFault says why a signature gives none.
	Signer         string `json:"signer,omitempty"`
	SignerRoot     string `json:"signerRoot,omitempty"`
	SignatureFault string `json:"signatureFault,omitempty"`

	// Files are the skill's, unless they could not be had, and Declaration is what
	// to hold them to: the anchored one, or else the folder's own, if it has one.
	// The folder that this home publishes from is always held to its own.
	Files       []manifest.Content    `json:"-"`
	Declaration *manifest.Declaration `json:"-"`
	// Advisory says that it is an unpublished folder's, and only pre-approves calls.
	Advisory bool `json:"-"`

	report *registry.Report
	folder *manifest.Skill
	// packed are those of an unpublished folder's Files that git does not ignore.
	packed []manifest.Content
	// own says that this home published the skill from the folder.
	own bool
}

// Verify holds the files in dir against the anchored manifest of a skill or,
// with no dir, the archive in storage. With no name, it takes the folder's.
func Verify(ctx context.Context, c *registry.Client, dir, name string) (*Verification, error) {
	result := &Verification{Integrity: Intact}
	ref, unreadable := readToVerify(ctx, c, result, dir, name)
	result.Name = ref.Name
	if ref.Name == "" && unreadable != nil {
		return nil, unreadable
	}
	var report *registry.Report
	var err error = snapshot.Refuse(snapshot.ErrNotFound, "%s has no valid id and parent name to be published under; give its name with --ens", dir)
	if ref.Name != "" {
		report, err = c.Inspect(ctx, ref)
	}
	if err == nil {
		result.report, result.Version, result.Status, result.ManifestHash = report, report.Version, report.Status, report.ManifestHash
		err = compareFiles(ctx, c, result, dir)
	} else if unreadable != nil {
		return nil, unreadable
	}
	switch {
	case errors.Is(err, snapshot.ErrTampered):
		result.Integrity, result.Message = Tampered, err.Error()
		return result, nil
	case errors.Is(err, snapshot.ErrNotFound) && !errors.Is(err, storage.ErrNotFound):
		result.Integrity, result.Message = Unpublished, err.Error()
		if result.folder != nil {
			result.takeAsUnpublished()
		}
		result.checkSignature(dir)
		return result, nil
	case err != nil:
		return nil, err
	}
	verb := "match"
	if len(result.Changes) > 0 {
		result.Integrity, verb = Tampered, "differ from"
	} else {
		result.checkSignature(dir)
	}
	result.Message = fmt.Sprintf("the files %s version %d of %s %s", verb, report.Version, report.Name, c.For(report.Name).Conn.Where())
	if result.own && len(result.Changes) > 0 {
		result.Message += "; if the edits are yours, `clawguard publish` makes them the next version"
	}
	if pending := report.Waiting; pending != nil {
		result.Message += fmt.Sprintf("; version %d waits for `clawguard update %s`", pending.Version, report.Name)
	}
	return result, nil
}

// checkSignature says who signed the files. A pinned signer stands, as the files are the pinned ones.
func (v *Verification) checkSignature(dir string) {
	var signer signature.Signer
	if v.report != nil && v.report.Manifest != nil {
		signer = signature.Of(v.report.Manifest.Origin)
	}
	if signer.Name == "" {
		var fault error
		if signer, fault = signature.Verify(v.Files, marks.ReaderIn(dir)); fault != nil {
			v.SignatureFault = fault.Error()
		}
	}
	v.Signer, v.SignerRoot = signer.Name, signer.Root
}

// Folder reads a skill as if it were unpublished, and asks no network.
func Folder(dir string) (*Verification, error) {
	skill, err := manifest.Read(dir, "")
	if err != nil {
		return nil, err
	}
	result := &Verification{Name: snapshot.IDFor(skill.ID), Integrity: Unchecked, Message: "it was not compared with any published version", folder: skill}
	if skill.Declared {
		result.Declaration = &skill.Declaration
	}
	if result.Files, err = skill.Contents(); err != nil {
		return nil, err
	}
	result.takeAsUnpublished()
	result.checkSignature(dir)
	return result, nil
}

// takeAsUnpublished adds the files that git ignores, since an agent can run those too.
func (v *Verification) takeAsUnpublished() {
	v.packed = v.Files
	v.Files = v.folder.WithIgnored(v.packed)
	v.Ignored, v.Advisory = len(v.Files)-len(v.packed), v.folder.OnlyPreapproves()
}

// Shareable returns the Files that may leave this machine, and the paths of the rest: those
// that git ignores, and those whose names say that they hold secrets.
func (v *Verification) Shareable() (files []manifest.Content, withheld []string) {
	all, unignored := side{data: map[string][]byte{}}, map[string]bool{}
	for _, file := range v.Files {
		all.data[file.Path] = file.Data
	}
	for _, file := range v.packed {
		unignored[file.Path] = true
	}
	secret := secretContents(all)
	for _, file := range v.Files {
		if secret[sha256.Sum256(file.Data)] || v.Ignored > 0 && !unignored[file.Path] {
			withheld = append(withheld, file.Path)
		} else {
			files = append(files, file)
		}
	}
	return files, withheld
}

// readToVerify reads the folder, if there is one, and says which version to hold
// it against. A SKILL.md that no longer reads may be the very change to report,
// so a name may come with the error.
func readToVerify(ctx context.Context, c *registry.Client, result *Verification, dir, name string) (ref snapshot.Ref, err error) {
	if name != "" {
		if ref, err = Select(ctx, c, name); err != nil || dir == "" {
			return ref, err
		}
	}
	if _, err := os.ReadDir(dir); err != nil {
		return snapshot.Ref{}, err
	}
	abs, _ := filepath.Abs(dir)
	id := filepath.Base(abs)
	skill, err := skills.ReadFolder(dir, adoptedPluginAt(c, dir))
	if err == nil {
		id, result.folder = skill.ID, skill
		if skill.Declared {
			result.Declaration = &skill.Declaration
		}
		result.Files, err = skill.Contents()
	}
	install, installed, _ := c.Conn.Snapshots.PinnedAt(abs) // without it, the folder's own word
	if name == "" && installed {
		ref = snapshot.Ref{Name: install.Name, Hash: install.Hash}
	} else if name == "" && manifest.ValidLabel(id) {
		ref, _ = c.Conn.Snapshots.ParsePublished(id) // a parent name that is missing or bad leaves it unpublished
	}
	return ref, err
}

func compareFiles(ctx context.Context, c *registry.Client, result *Verification, dir string) (err error) {
	report := result.report
	switch {
	case report.Manifest == nil:
		return snapshot.Refuse(snapshot.ErrRevoked, "version %d of %s was revoked by its publisher, for good; only another version can run", report.Version, report.Name)
	case report.Original:
		return snapshot.Refuse(snapshot.ErrNotFound, "the files of %s are not pinned: the original ClawGuard published only its list of tools", report.Name)
	}
	declared := result.Declaration
	result.Declaration = &report.Manifest.Declaration
	if dir == "" {
		return compareArchive(ctx, c, result)
	}
	// Ignore rules are the author's own, and must hide nothing in another's copy.
	pin, _ := c.Conn.Snapshots.Pin(report.Deployment, report.Name) // without it, the stricter test
	published, _ := os.Stat(pin.Folder)
	if given, _ := os.Stat(dir); os.SameFile(given, published) {
		result.own, result.Declaration = true, cmp.Or(declared, result.Declaration)
		result.Changes, err = report.Manifest.CompareDir(dir)
	} else {
		result.Changes, err = c.Conn.Snapshots.CompareCopy(report.Manifest, dir)
		if len(result.Changes) > 0 && c.Conn.Snapshots.LacksGists(report.Manifest) && c.Download(ctx, report) == nil {
			result.Changes, err = c.Conn.Snapshots.CompareCopy(report.Manifest, dir)
		}
	}
	if err == nil && len(result.Changes) == 0 && !result.hasPinnedFiles() {
		// The copy has an installer's marks, or the manifest pins files that its own ignore rules leave out of a reading.
		return compareArchive(ctx, c, result)
	}
	return err
}

// hasPinnedFiles reports whether the files that were read are exactly the version's own.
func (v *Verification) hasPinnedFiles() bool {
	return slices.EqualFunc(v.Files, v.report.Manifest.Files, func(read manifest.Content, pinned manifest.File) bool {
		return read.Path == pinned.Path && sha256.Sum256(read.Data) == pinned.SHA256
	})
}

// compareArchive takes a version's files from storage. Where storage has altered
// the archive, it names the files that differ, as far as they can be told.
func compareArchive(ctx context.Context, c *registry.Client, result *Verification) error {
	err := c.Download(ctx, result.report)
	if err == nil {
		result.Files = result.report.Files
	} else if errors.Is(err, snapshot.ErrTampered) {
		result.Changes = alteredFiles(ctx, c.For(result.Name), result.report.Manifest)
	}
	return err
}

func alteredFiles(ctx context.Context, c *registry.Client, m *manifest.Manifest) []manifest.Change {
	body, err := c.Conn.Storage().Open(ctx, m.Archive)
	if err != nil {
		return nil
	}
	defer body.Close()
	archive, _ := io.ReadAll(io.LimitReader(body, min(2*m.Archive.Size+1<<20, limits.MaxArchiveSize)))
	changes, _ := m.CompareArchive(archive)
	return changes
}

// Attest gives a badge to the version that was verified, if the files that were read are exactly its own.
func (v *Verification) Attest(ctx context.Context, c *registry.Client, verdict string, report []byte) (*registry.Badge, error) {
	if v.report == nil || v.Integrity != Intact {
		return nil, fmt.Errorf("a badge is for a published skill whose files are intact, and %s is %s; publish it first, or verify it without --attest", v.Name, v.Integrity)
	}
	if !v.hasPinnedFiles() {
		return nil, errors.New("the files changed while they were being verified; run the command again")
	}
	return c.Attest(ctx, v.report.Listing, verdict, report)
}
