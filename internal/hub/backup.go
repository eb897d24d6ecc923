package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// A backup is a folder. It is the same for both forms of a hub, and holds nothing of a chain, as that only orders the changes.
//
//	files/, private/  as in a [storage.Folder]
//	ledger.db         the list of the violations in private/, as a [fleet.FileLedger]
//	certificate.pem   the hub's own certificate and key, if it has one
//	history.jsonl     the changes, as a home keeps them
//	backup.json       a [backupFile], written last
const backupFormat = 1

type backupFile struct {
	Made time.Time `json:"made"`
	// Changes is the number of changes that history.jsonl has at least.
	Changes int `json:"changes"`
	// Membership is that of the home which made the backup, which may be the only admin's.
	Membership *team.Membership `json:"membership,omitzero"`
}

// contents is all that a hub holds.
type contents struct {
	state          *team.State
	files, private storage.Store
	ledger         fleet.Ledger
	certificate    []byte
}

// Copied says what a backup, a restore or a move has carried.
type Copied struct {
	Team    string `json:"team"`
	Changes int    `json:"changes"`
	// Files leaves out those that a backup had already.
	Files int `json:"files"`
	// Member is whose membership went with it, if anyone's did.
	Member string `json:"member,omitempty"`
}

// Backup copies a hub, which may be running, into a folder. If that has an earlier backup, it adds what is new.
func Backup(ctx context.Context, o Options, dir string) (Copied, error) {
	if err := checkBackupFolder(dir); err != nil {
		return Copied{}, err
	}
	b, err := o.openBeside(ctx)
	if err != nil {
		return Copied{}, err
	}
	defer b.Close() //nolint:errcheck // it was only read
	unlock, err := durable.Lock(ctx, filepath.Join(dir, "backup.lock"))
	if err != nil {
		return Copied{}, err
	}
	defer unlock()
	// The ledger is read first, so that the history has the key of each batch, and the stores its file.
	h, ledger := newHistory(b, o.Logger), filepath.Join(dir, ledgerName)
	draft, unlisted := draftLedger(ctx, h, ledger)
	from, err := contentsOf(ctx, h)
	if err != nil {
		return Copied{}, err
	}
	if earlier, _, err := readBackup(dir); err == nil && !from.state.Follows(earlier.state) {
		return Copied{}, fmt.Errorf("%s holds changes that this hub lacks, so it is left as it is; give another folder", dir)
	}
	if unlisted != nil {
		return Copied{}, unlisted
	}
	copied := Copied{Team: from.state.Name, Changes: len(from.state.History)}
	if copied.Files, err = from.copyFiles(ctx, storage.Folder(filepath.Join(dir, "files")), storage.Folder(filepath.Join(dir, "private")), true); err != nil {
		return copied, err
	}
	file := backupFile{Made: time.Now().UTC(), Changes: copied.Changes}
	if membership, err := (team.Home{Home: o.Home}).Membership(); err == nil && membership.Team == from.state.ID() {
		file.Membership, copied.Member = &membership, membership.Member
	}
	files := map[string][]byte{filepath.Join(dir, "history.jsonl"): from.state.Lines()}
	if from.certificate != nil {
		files[filepath.Join(dir, "certificate.pem")] = from.certificate
	}
	if err := durable.WriteFiles(files); err != nil {
		return copied, err
	}
	if err := os.Rename(draft, ledger); err != nil {
		return copied, err
	}
	return copied, durable.WriteJSON(filepath.Join(dir, "backup.json"), backupFormat, file)
}

// checkBackupFolder keeps a backup from replacing files that are not a backup's.
func checkBackupFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.Name() == "backup.lock" || entry.Name() == "backup.json" {
			return nil
		}
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s holds something else than a hub's backup; give a new or empty folder", dir)
	}
	return err
}

// openBeside opens the back end of a hub that exists, and may be running. The embedded chain lets processes take turns.
func (o Options) openBeside(ctx context.Context) (*Backend, error) {
	if o.Engines.Given() {
		return o.open(ctx)
	}
	if err := o.needEmbedded(); err != nil {
		return nil, err
	}
	return openFolder(ctx, o.Home.Path("hub"), func() {})
}

func (o Options) needEmbedded() error {
	_, err := os.Stat(o.Home.Path("hub", "key"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no hub has run in %s; give --home the folder that `hub serve` uses", o.Home)
	}
	return err
}

// contentsOf reads the history first. A file is stored before anything names it, so the stores then hold all that is needed.
func contentsOf(ctx context.Context, h *history) (from contents, err error) {
	from = contents{files: h.Files, private: h.Private, ledger: h.ledger()}
	if from.state, err = h.since(time.Now()); err != nil {
		return from, err
	}
	if len(from.state.History) == 0 {
		return from, errors.New("that hub has no team yet")
	}
	from.certificate, err = h.certificates.load(ctx, h.Backend)
	return from, err
}

// readBackup checks every change. The files are checked as they are copied.
func readBackup(dir string) (from contents, file backupFile, err error) {
	from = contents{files: storage.Folder(filepath.Join(dir, "files")), private: storage.Folder(filepath.Join(dir, "private"))}
	if err := durable.ReadJSON(filepath.Join(dir, "backup.json"), backupFormat, &file); errors.Is(err, fs.ErrNotExist) {
		return from, file, fmt.Errorf("%s is not a finished backup; give a folder that `clawguard hub backup` has filled", dir)
	} else if err != nil {
		return from, file, err
	}
	path := filepath.Join(dir, "history.jsonl")
	if from.state, err = team.ReadHistory(path); err != nil {
		return from, file, err
	}
	if len(from.state.History) < file.Changes {
		return from, file, durable.IfDamaged(durable.Damaged(path, "it has been cut short"), "use another backup")
	}
	from.certificate, err = certificateFile(filepath.Join(dir, "certificate.pem")).load(context.Background(), nil)
	return from, file, err
}
