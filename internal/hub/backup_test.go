package hub_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// publishFile stores a file, and publishes it as a skill's next version.
func publishFile(t *testing.T, m *hubclient.Member, skill, text string) storage.Ref {
	refs, err := connOf(t, m).Put(t.Context(), []byte(text))
	require.NoError(t, err)
	_, _, err = m.Commit(t.Context(), func(s *team.State) (*team.Change, error) {
		return &team.Change{Kind: team.Publish, Skill: skill, Version: uint32(len(s.Skills[skill].Versions) + 1), File: refs[0]}, nil
	})
	require.NoError(t, err)
	return refs[0]
}

func backUp(t *testing.T, h *hubtest.Hub) string {
	dir := t.TempDir()
	_, err := hub.Backup(t.Context(), h.Options, dir)
	require.NoError(t, err)
	return dir
}

// replace stops a hub, and starts one from a backup at its address, in a new home.
func replace(t *testing.T, old *hubtest.Hub, backup string) *hubtest.Hub {
	require.NoError(t, old.Stop())
	h := hubtest.New(t.TempDir())
	h.Listen = old.Listen
	_, err := hub.Restore(t.Context(), h.Options, backup)
	require.NoError(t, err)
	require.NoError(t, h.Start())
	t.Cleanup(func() { require.NoError(t, h.Stop()) })
	return h
}

func TestARunningHubIsBackedUpAndRestoredWithItsAdmin(t *testing.T) {
	h := hubtest.Serve(t)
	dev := h.Join(t, "dev", team.Publisher)
	publishFile(t, dev, "deploy", "one")
	backup := backUp(t, h)
	second := publishFile(t, dev, "deploy", "two")
	copied, err := hub.Backup(t.Context(), h.Options, backup)
	require.NoError(t, err)
	require.Equal(t, hub.Copied{Team: "acme", Changes: 5, Files: 2, Member: "admin"}, copied, "only the new change and its file are copied")

	h = replace(t, h, backup)
	_, err = dev.Look(t.Context())
	require.NoError(t, err)
	_, err = storage.Fetch(t.Context(), connOf(t, h.Join(t, "newcomer", team.Reader)), second)
	require.NoError(t, err)
}

func TestRepairMendsAHubFromAnOlderBackup(t *testing.T) {
	h := hubtest.Serve(t)
	dev := h.Join(t, "dev", team.Publisher)
	publishFile(t, dev, "deploy", "kept")
	backup := backUp(t, h)
	late := h.Join(t, "late", team.Admin)
	publishFile(t, dev, "deploy", "lost")
	publishFile(t, dev, "new", "lost too")
	publishFile(t, dev, "deploy", "lost and revoked")
	whole, _, err := dev.Commit(t.Context(), func(*team.State) (*team.Change, error) {
		return &team.Change{Kind: team.Revoke, Skill: "deploy", Version: 3}, nil
	})
	require.NoError(t, err)
	newer := backUp(t, h)

	h = replace(t, h, backup)
	_, err = dev.Look(t.Context())
	require.ErrorIs(t, err, snapshot.ErrTampered)
	require.ErrorContains(t, err, "clawguard hub repair")
	_, err = hub.Backup(t.Context(), h.Options, newer)
	require.ErrorContains(t, err, "holds changes that this hub lacks")
	_, err = dev.Repair(t.Context(), nil)
	require.ErrorIs(t, err, team.ErrForbidden)
	_, err = late.Repair(t.Context(), nil)
	require.ErrorContains(t, err, "was an admin's when the backup was made")

	// The admin's new home has seen nothing, so it takes a member's copy.
	copied, err := team.ReadHistory(dev.Home.File("history.jsonl"))
	require.NoError(t, err)
	admin := hubclient.NewMember(h.Home)
	for _, lacked := range []int{6, 0} {
		done, err := admin.Repair(t.Context(), copied)
		require.NoError(t, err)
		require.Equal(t, lacked, done.Sent)
		require.Len(t, done.MissingOlder, 1)
		require.EqualValues(t, 2, done.MissingOlder[0].Version)
		require.Len(t, done.Missing, 1)
		require.Equal(t, "new", done.Missing[0].Skill)
	}
	for _, m := range []*hubclient.Member{dev, late} {
		state, err := m.Look(t.Context())
		require.NoError(t, err)
		require.Equal(t, whole.Head(), state.Head())
	}
}

func TestRepairSaysWhenTheHubHasGoneAnotherWay(t *testing.T) {
	h := hubtest.Serve(t)
	first, backup := hubclient.NewMember(h.Home), backUp(t, h)
	publishFile(t, first, "deploy", "lost")
	h = replace(t, h, backup)
	_, _, err := hubclient.NewMember(h.Home).Invite(t.Context(), "early", team.Reader, time.Hour)
	require.NoError(t, err)
	_, err = first.Repair(t.Context(), nil)
	require.ErrorContains(t, err, "restore the backup again")
}

func TestABackupOrARestoreThatWouldDoHarmIsRefused(t *testing.T) {
	h, other := hubtest.Serve(t), hubtest.Serve(t)
	file := publishFile(t, hubclient.NewMember(h.Home), "deploy", "one")
	backup, empty := backUp(t, h), hubtest.New(t.TempDir()).Options
	refused := func(want string) func(hub.Copied, error) {
		return func(_ hub.Copied, err error) { require.ErrorContains(t, err, want) }
	}
	refused("no hub has run")(hub.Backup(t.Context(), empty, t.TempDir()))
	refused("something else than a hub's backup")(hub.Backup(t.Context(), h.Options, string(other.Home)))
	refused("holds changes that this hub lacks")(hub.Backup(t.Context(), other.Options, backup))
	refused("not a finished backup")(hub.Restore(t.Context(), empty, t.TempDir()))
	refused("stop it first")(hub.Restore(t.Context(), h.Options, backup))
	require.NoError(t, other.Stop())
	refused("holds another history")(hub.Restore(t.Context(), other.Options, backup))

	require.NoError(t, os.WriteFile(storage.Folder(filepath.Join(backup, "files")).Path(file), []byte("eno"), 0o600))
	refused("is damaged")(hub.Restore(t.Context(), empty, backup))
	path := filepath.Join(backup, "history.jsonl")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for size := 0; size < len(text)-1; size += 37 {
		require.NoError(t, os.WriteFile(path, text[:size], 0o600))
		_, err := hub.Restore(t.Context(), empty, backup)
		require.ErrorIs(t, err, durable.ErrDamaged, size)
	}
}

func TestEnginesComeAllTogetherAndNoErrorHoldsASecret(t *testing.T) {
	const secret = "5ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2"
	// Each is refused before any address is dialled.
	sound := hub.Engines{Chain: "https://node.invalid", S3: "https://s3.invalid/bucket", Redis: "redis://redis.invalid", Key: secret, Access: config.S3{KeyID: "id", SecretKey: secret}}
	for want, spoil := range map[string]func(*hub.Engines){
		`also give --s3 \(CLAWGUARD_HUB_S3\), --redis`: func(e *hub.Engines) { e.S3, e.Redis = "", "" },
		"also give --key-file":                         func(e *hub.Engines) { e.Key = "" },
		"--key-file cannot be read":                    func(e *hub.Engines) { e.KeyFile = secret },
		"64 hex digits":                                func(e *hub.Engines) { e.Key += "0" },
		"--registry must be":                           func(e *hub.Engines) { e.Registry = secret },
		"--chain: .* not an http":                      func(e *hub.Engines) { e.Chain = "ws://" + secret },
		"--s3: want https":                             func(e *hub.Engines) { e.S3 = "https://id:" + secret + "@s3.invalid/bucket" },
		"--s3: .*AWS_ACCESS_KEY_ID":                    func(e *hub.Engines) { e.Access.KeyID = "" },
		"--redis: want redis":                          func(e *hub.Engines) { e.Redis = secret },
	} {
		h := hubtest.New(t.TempDir())
		h.Engines = sound
		spoil(&h.Engines)
		err := h.Start()
		require.Error(t, err, want)
		require.Regexp(t, want, err.Error())
		require.NotContains(t, err.Error(), secret)
		require.NoDirExists(t, h.Home.Path("hub"))
	}
}

func TestRepairNamesAMachineThatHasSeenMore(t *testing.T) {
	h := hubtest.Serve(t)
	dev, backup := h.Join(t, "dev", team.Publisher), backUp(t, h)
	publishFile(t, dev, "deploy", "lost")
	admin := hubclient.NewMember(replace(t, h, backup).Home)
	_, err := dev.Look(t.Context())
	require.ErrorIs(t, err, snapshot.ErrTampered)
	done, err := admin.Repair(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, done.Ahead, 1)
	require.Equal(t, "dev", done.Ahead[0].Member)

	whole, _, err := dev.Known()
	require.NoError(t, err)
	done, err = admin.Repair(t.Context(), whole)
	require.NoError(t, err)
	require.Empty(t, done.Ahead)
}

func TestRepairBringsBackTheManifestOfARevokedVersion(t *testing.T) {
	h := hubtest.Serve(t)
	admin, backup, text := hubclient.NewMember(h.Home), backUp(t, h), []byte("a manifest")
	file := storage.RefOf(text)
	for _, change := range []team.Change{{Kind: team.Publish, Skill: "bad", Version: 1, File: file, Fingerprint: file.Root}, {Kind: team.Revoke, Skill: "bad"}} {
		_, _, err := admin.Commit(t.Context(), func(*team.State) (*team.Change, error) { return &change, nil })
		require.NoError(t, err)
	}
	replace(t, h, backup)
	done, err := admin.Repair(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, done.Missing, 1)

	require.NoError(t, durable.WriteFile(admin.Home.Path("manifests", file.SHA256.String()+".json"), text))
	done, err = admin.Repair(t.Context(), nil)
	require.NoError(t, err)
	require.Empty(t, done.Missing)
	_, err = storage.Fetch(t.Context(), connOf(t, admin), file)
	require.NoError(t, err)
}
