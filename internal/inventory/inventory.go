package inventory

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage"
)

// maxHashed is how many bytes of folder storage are hashed. Past it, only sizes are compared.
const maxHashed = 64 << 20

// Check returns an error for each file that cannot be used, and whether every
// record of the audit log was read. It asks no network and leaves the home as it
// was. The settings, the policy and the embedded chain are for their own loaders to check.
func Check(ctx context.Context, settings *config.Settings) (faults []error, wholeLog bool) {
	home := settings.Home
	faults, wholeLog = anchor.Check(ctx, settings)
	faults = append(faults, snapshot.NewStore(settings).Check()...)
	faults = append(faults, checkWritable(home))
	_, unread := session.Files{Home: home}.List()
	faults = append(faults, parts(unread)...)
	_, _, unread = grants.Store{Home: home}.All()
	faults = append(faults, parts(unread)...)
	_, unread = usage.Store{Home: home}.All()
	faults = append(faults, parts(unread)...)
	for _, keys := range []wallet.Wallet{wallet.Publisher(settings), wallet.Audit(settings)} {
		if _, err := keys.Address(ctx); err != nil && strings.Contains(err.Error(), keys.File) {
			faults = append(faults, err)
		}
	}
	hashed := int64(0)
	for _, kind := range []struct {
		pattern string
		read    func(path string) error
	}{
		{"local/*key", func(path string) error { _, err := wallet.LoadKey(path); return err }},
		{"mcp/*.json", func(path string) error {
			_, err := mcp.OpenPins(home, strings.TrimSuffix(filepath.Base(path), ".json"))
			return err
		}},
		{"sidecar/head", func(path string) error {
			state, err := fleet.NewLocal(filepath.Dir(path))
			if err != nil {
				return err
			}
			return state.Close()
		}},
		{"team/membership.json", func(string) error { _, err := team.Home{Home: home}.Membership(); return err }},
		{"team/seen.json", func(string) error { _, err := team.Home{Home: home}.Seen(); return err }},
		{"team/history.jsonl", func(path string) error { return checkHistory(team.Home{Home: home}, path) }},
		{"team/policies/*.json", func(string) error { _, _, err := team.Home{Home: home}.Policy(); return err }},
		{"team/joining.json", envelope("delete it")},
		{"hub/key", func(path string) error { _, err := wallet.LoadKey(path); return err }},
		{"hub/certificate.pem", checkCertificate},
		{"hub/files/0x*", func(path string) error {
			return checkStored(path, &hashed, "restore it from a backup or, if it is a skill's, publish that again")
		}},
		{"deployments/*.json", envelope("restore it from a backup, or delete it and set REGISTRY_ADDRESS and CLAWGUARD_ENS_REGISTRY")},
		{"submissions/*/*.json", envelope("delete it; at worst an upload is paid for again")},
		{"hub/private/0x*", func(path string) error {
			return checkStored(path, &hashed, "restore it from a backup, or run `clawguard audit sync` on the members' machines, and delete it")
		}},
		{"team/sent.json", envelope("delete it, and the hub is asked what it has")},
		{"team/holdings.json", envelope("delete it")},
		{"team/verified.json", envelope("delete it")},
		{"locks/*.pending", envelope("delete the file to go on without it")},
		{"storage/0x*", func(path string) error {
			return checkStored(path, &hashed, "publish its skill again or, for a batch of the log, run `clawguard audit sync`")
		}},
	} {
		files, _ := fs.Glob(os.DirFS(string(home)), kind.pattern) // the patterns are sound
		for _, file := range files {
			faults = append(faults, kind.read(home.Path(filepath.FromSlash(file))))
		}
	}
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil }), wholeLog
}

// parts undoes [errors.Join].
func parts(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, parts(part)...)
	}
	return all
}

// envelope checks a file of format 1, whatever its data.
func envelope(remedy string) func(string) error {
	return func(path string) error {
		return durable.IfDamaged(durable.ReadJSON(path, 1, new(json.RawMessage)), remedy)
	}
}

// checkStored holds a file of a [storage.Folder] to its name, ROOT.SIZE.
func checkStored(path string, hashed *int64, remedy string) error {
	info, err := os.Stat(path)
	if err != nil {
		return durable.Explain(err)
	}
	ref, named := storage.ParseName(info.Name())
	sound := named && ref.Size == info.Size()
	*hashed += info.Size()
	if sound && *hashed <= maxHashed {
		data, err := os.ReadFile(path)
		if err != nil {
			return durable.Explain(err)
		}
		sound = storage.RefOf(data).Root == ref.Root
	}
	if sound {
		return nil
	}
	return durable.IfDamaged(durable.Damaged(path, "it does not fit its name"), remedy)
}

// checkHistory holds the home's copy of its team's history to the last change that it has seen.
func checkHistory(home team.Home, path string) error {
	if seen, _ := home.Seen(); len(home.State(seen).History) < seen.Number { // that file has a check of its own
		return durable.IfDamaged(durable.Damaged(path, "it does not lead to the last change that this home has seen"), "run `clawguard hub status`, which fetches it again")
	}
	return nil
}

func checkCertificate(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return durable.Explain(err)
	}
	if _, err := tls.X509KeyPair(text, text); err != nil {
		return durable.IfDamaged(durable.Damaged(path, err), "restore it from a backup, or delete it and give every member a new link")
	}
	return nil
}

// checkWritable returns the first failure to write where a guard must: to the files
// that change in place, and in the home's folders. The operator's own may be read-only.
func checkWritable(home config.Home) error {
	files := os.DirFS(string(home))
	for _, pattern := range []string{"epoch", "local/chain.log", "audit/*.jsonl", "audit/*.hashes", "audit/*.bin", "sessions/*.json"} {
		names, _ := fs.Glob(files, pattern) // the patterns are sound
		for _, name := range names {
			file, err := os.OpenFile(home.Path(filepath.FromSlash(name)), os.O_WRONLY, 0)
			file.Close()
			if durable.Forbidden(err) {
				return durable.Explain(err)
			}
		}
	}
	for _, dir := range []string{".", "anchors", "audit", "grants", "installs/authored", "installs/folders", "local", "locks", "manifests", "mcp", "pins", "sessions", "snapshots", "storage", "team", "tickets", "usage"} {
		file, err := os.CreateTemp(home.Path(filepath.FromSlash(dir)), ".probe")
		if err == nil {
			_, err = file.WriteString("\n")
			err = errors.Join(err, file.Close(), os.Remove(file.Name()))
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
			return durable.Explain(fmt.Errorf("nothing can be written in %s: %w", filepath.Dir(failure.Path), failure.Err))
		}
	}
	return nil
}
