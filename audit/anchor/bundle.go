package anchor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

// Bundle makes dir, which must be new or empty, a home in which an auditor can run
// [Local.Verify]. It copies only what is named here, so no key, no record in clear,
// no endpoint's URL and no skill's files. A damaged log is not bundled, as the copy
// might not show the damage. It asks no network, and returns the number of records.
func Bundle(ctx context.Context, settings *config.Settings, dir string) (records int64, err error) {
	if dir == "" {
		return 0, errors.New("the folder's name is empty; give a new folder")
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	} else if len(entries) > 0 {
		return 0, fmt.Errorf("%s is not empty; give a new folder, so that the bundle holds nothing else", dir)
	}
	if _, err := audit.Open(settings.Home.AuditDir()).Verify(ctx); err != nil {
		return 0, err
	}
	if records, err = writeBundle(ctx, settings, config.Home(dir)); err != nil {
		written, _ := os.ReadDir(dir) // half a bundle would look like tampering
		for _, entry := range written {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return records, err
}

// writeBundle takes each thing before those that are written ahead of it: the
// chain, the anchors' notes, the batches, and then the tree.
func writeBundle(ctx context.Context, settings *config.Settings, to config.Home) (int64, error) {
	from := settings.Home
	if err := durable.WriteFile(to.ConfigFile(), settings.Network.PublicConfig()); err != nil {
		return 0, err
	}
	public := []string{"local/deployment.json", "local/chain.log"}
	if !settings.Network.IsLocal() {
		public, _ = fs.Glob(os.DirFS(string(from)), "deployments/*.json") // the pattern is well formed
	}
	for _, name := range public {
		if err := durable.CopyFile(to.Path(name), from.Path(name), math.MaxInt64); err != nil {
			return 0, err
		}
	}
	logs, err := anchoredLogs(from)
	for _, log := range logs {
		err = errors.Join(err, saveAnchoredLog(to, log))
	}
	if err == nil {
		err = bundleBatches(settings, to)
	}
	if err != nil {
		return 0, err
	}
	return audit.Open(from.AuditDir()).Share(ctx, to.AuditDir())
}

// bundleBatches copies the list of batches, and those of them that a folder stores.
func bundleBatches(settings *config.Settings, to config.Home) error {
	batches, err := shipments(settings.Home.AuditDir())
	if err != nil || batches == nil {
		return err
	}
	for _, batch := range batches {
		if err := durable.CopyFile(storage.Folder(to.Path("storage")).Path(batch.Ref), storage.Folder(settings.Network.StorageDir).Path(batch.Ref), batch.Ref.Size); err != nil {
			return err
		}
	}
	return new(state).replace(to.AuditDir(), batches)
}
