package registry_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

var keys = []string{"clawguard.storageKey", "clawguard.manifestHash", "clawguard.registryAddr", "clawguard.status",
	"clawguard.chainId", "clawguard.publisher", "clawguard.version"}

func texts(t *testing.T, account devnet.Account, name string) map[string]string {
	t.Helper()
	records, err := account.ENS.Texts(t.Context(), name, keys...)
	require.NoError(t, err)
	return records
}

func stored(net *devnet.Net, published *registry.Published) string {
	return storage.Folder(net.StorageDir).Path(storage.Ref{Root: published.StorageKey, Size: published.ManifestSize})
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestStorageIsNotTrusted(t *testing.T) {
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	older := read(t, stored(net, author.MustPublish(t, "reader", first)))
	other := read(t, stored(net, author.MustPublish(t, "other", narrow)))
	path := stored(net, author.MustPublish(t, "reader", narrow))
	honest := read(t, path)

	write := func(data []byte) func() error { return func() error { return os.WriteFile(path, data, 0o600) } }
	for answer, serve := range map[string]func() error{
		"altered":         write(bytes.Replace(honest, []byte("ledger.write"), []byte("ledger.wrote"), 1)),
		"another skill's": write(other),
		"older":           write(older),
		"empty":           write(nil),
		"an error object": write([]byte(`{"code":101,"message":"File not found","data":null}`)),
		"zeros appended":  write(append(bytes.Clone(honest), 0)),
		"endless":         func() error { return os.Truncate(path, 1<<40) },
	} {
		t.Run(answer, func(t *testing.T) {
			require.NoError(t, serve())
			reader := net.NewHome(t, "")
			refused(t, reader, "reader", snapshot.ErrTampered)
			_, err := reader.Inspect(t.Context(), devnet.Ref(t, "reader"))
			require.ErrorIs(t, err, snapshot.ErrTampered)

			assert.Empty(t, author.MustPublish(t, "reader", narrow).Transactions, "publishing again restores the file")
			assert.EqualValues(t, 2, resolve(t, reader, "reader").Version, "the bad answer was not cached")
		})
	}

	require.NoError(t, os.Remove(path))
	refused(t, net.NewHome(t, ""), "reader", snapshot.ErrNotFound)
	_, err := compare.Verify(t.Context(), net.NewHome(t, "").Client, "", "reader")
	require.ErrorIs(t, err, storage.ErrNotFound, "a lost file does not make a skill unpublished")
}

func TestAnAlteredArchiveIsTamperingAndNamesTheFile(t *testing.T) {
	net := devnet.Start(t)
	home := net.NewHome(t, net.Keys[0])
	home.MustPublish(t, "reader", first)
	report, err := home.Inspect(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	path := storage.Folder(net.StorageDir).Path(report.Manifest.Archive)
	require.NoError(t, os.WriteFile(path, bytes.Replace(read(t, path), []byte("quote.get"), []byte("quote.set"), 1), 0o600))

	result, err := compare.Verify(t.Context(), home.Client, "", "reader")
	require.NoError(t, err)
	assert.Equal(t, compare.Tampered, result.Integrity)
	assert.Equal(t, []manifest.Change{{Path: "SKILL.md", Kind: manifest.Changed}}, result.Changes)
}

func TestAnAlteredCacheIsFetchedAgain(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	published := home.MustPublish(t, "reader", first)
	resolve(t, home, "reader")
	path := home.Settings.Home.Path("manifests", published.ManifestHash.String()+".json")
	require.NoError(t, os.WriteFile(path, bytes.Replace(read(t, path), []byte("quote.list"), []byte("quote.lost"), 1), 0o600))

	skill, err := home.Resolve(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	assert.Equal(t, []string{"quote.get", "quote.list"}, skill.Manifest().AllowedTools)
}

func TestENSIsNotTrusted(t *testing.T) {
	net := devnet.Start(t)
	author, reader, owner := net.NewHome(t, net.Keys[0]), net.NewHome(t, ""), net.Account(t, net.Keys[0])
	author.MustPublish(t, "reader", first)
	older := texts(t, owner, name)
	author.MustPublish(t, "other", wide)
	author.MustPublish(t, "other", narrow)
	author.MustPublish(t, "reader", narrow)
	honest, other := texts(t, owner, name), texts(t, owner, "other."+devnet.Parent)
	resolve(t, reader, "reader")

	type forgery struct {
		records map[string]string
		want    error
	}
	one := func(key, value string) forgery { return forgery{map[string]string{key: value}, snapshot.ErrTampered} }
	empty := map[string]string{}
	forgeries := map[string]forgery{
		"another skill's":   {other, snapshot.ErrTampered},
		"older":             {older, snapshot.ErrTampered},
		"empty":             {empty, snapshot.ErrNotFound},
		"revoked by hand":   {map[string]string{"clawguard.status": "REVOKED"}, snapshot.ErrRevoked},
		"hash altered":      one("clawguard.manifestHash", other["clawguard.manifestHash"]),
		"root altered":      one("clawguard.storageKey", other["clawguard.storageKey"]),
		"another registry":  one("clawguard.registryAddr", net.ENSRegistry.Hex()),
		"another chain":     one("clawguard.chainId", "1"),
		"another publisher": one("clawguard.publisher", net.Registry.Hex()),
		"future version":    one("clawguard.version", "3"),
		"version zero":      one("clawguard.version", "0"),
		"unknown status":    one("clawguard.status", "PAUSED"),
	}
	for _, key := range keys {
		empty[key] = ""
		forgeries[key+" unset"] = one(key, "")
	}
	for answer, forged := range forgeries {
		t.Run(answer, func(t *testing.T) {
			owner.SetTexts(t, name, forged.records)
			refused(t, reader, "reader", forged.want)
			refused(t, reader, "reader@1", forged.want)
			owner.SetTexts(t, name, honest)
			assert.EqualValues(t, 2, resolve(t, reader, "reader").Version)
		})
	}

	t.Run("older and active after a revocation", func(t *testing.T) {
		revoke(t, author, "reader")
		owner.SetTexts(t, name, older)
		refused(t, net.NewHome(t, ""), "reader", snapshot.ErrRevoked)
	})
}

func TestNoAnswerIsNeverConsent(t *testing.T) {
	t.Parallel()
	net := devnet.Start(t)
	net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", first)
	before := net.Requests.Load()
	resolve(t, net.NewHome(t, ""), "reader")
	lookUps := net.Requests.Load() - before

	blank := func(w http.ResponseWriter, _ *http.Request, _ string, _ func(http.ResponseWriter)) {
		_, _ = w.Write([]byte(`{"jsonrpc":"2.0","id":1,"result":"0x"}`))
	}
	for answer, c := range map[string]struct {
		fault       devnet.Fault
		unreachable bool
	}{"down": {devnet.Down, true}, "hung": {devnet.Hung, true}, "endless": {devnet.Endless, false}, "blank": {blank, false}} {
		for step := range lookUps {
			ctx, cancel := context.WithCancel(t.Context())
			if answer == "hung" {
				ctx, cancel = context.WithTimeout(t.Context(), 200*time.Millisecond)
			}
			broken := net.Requests.Load() + step + 1
			net.Break(func(w http.ResponseWriter, r *http.Request, body string, forward func(http.ResponseWriter)) {
				if net.Requests.Load() >= broken {
					c.fault(w, r, body, forward)
				} else {
					forward(w)
				}
			})
			report, err := net.NewHome(t, "").Inspect(ctx, devnet.Ref(t, "reader"))
			cancel()
			require.Error(t, err, "%s at look-up %d", answer, step)
			assert.Nil(t, report)
			if c.unreachable {
				assert.ErrorIs(t, err, snapshot.ErrUnreachable, "%s at look-up %d", answer, step)
			} else {
				assert.NotErrorIs(t, err, snapshot.ErrUnreachable, "%s at look-up %d", answer, step)
			}
		}
	}
}

// point makes ENS name an entry's first version.
func point(t *testing.T, owner devnet.Account, publisher common.Address, ref storage.Ref) {
	owner.SetTexts(t, name, map[string]string{"clawguard.publisher": publisher.Hex(), "clawguard.version": "1",
		"clawguard.manifestHash": ref.SHA256.String(), "clawguard.storageKey": ref.Root.String()})
}

func TestAnchoredBytesMustBeThisSkillsManifest(t *testing.T) {
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	author.MustPublish(t, "reader", first)
	other := read(t, stored(net, author.MustPublish(t, "other", wide)))
	for i, data := range [][]byte{other, []byte(`{"skillId":"reader","allowedTools":["*"]}`)} {
		forger := net.Account(t, net.Keys[i+1])
		refs, err := storage.Folder(net.StorageDir).Put(t.Context(), data)
		require.NoError(t, err)
		_, err = forger.Registry.Publish(t.Context(), forger.Sender, onchain.Entry{Publisher: forger.Address(), Name: name}, 1, refs[0])
		require.NoError(t, err)
		point(t, net.Account(t, net.Keys[0]), forger.Address(), refs[0])
		require.Contains(t, refused(t, net.NewHome(t, ""), "reader", snapshot.ErrTampered), "the manifest of")
	}
}

func TestNobodyCanTakeAnID(t *testing.T) {
	net := devnet.Start(t)
	squatter := net.Account(t, net.Keys[1])
	_, err := squatter.Registry.Publish(t.Context(), squatter.Sender, onchain.Entry{Publisher: squatter.Address(), Name: name}, 1, storage.RefOf([]byte("x")))
	require.NoError(t, err)

	stranger := net.NewHome(t, net.Keys[2])
	_, err = stranger.Publish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", wide)})
	require.ErrorIs(t, err, ens.ErrNotControlled)
	files, err := os.ReadDir(net.StorageDir)
	require.NoError(t, err)
	assert.Empty(t, files, "nothing is stored for a name that cannot be written")

	published := net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", first)
	reader := net.NewHome(t, "")
	_, err = reader.InspectWithoutENS(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "only ENS says")
	assert.Equal(t, published.Publisher, resolve(t, reader, "reader").Publisher)
	report, err := reader.InspectWithoutENS(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	assert.Equal(t, published.ManifestHash, report.ManifestHash)

	_, err = stranger.Revoke(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "belongs to")
	resolve(t, reader, "reader")
}

func send(t *testing.T, from devnet.Account, to common.Address, data []byte) {
	t.Helper()
	_, err := from.Send(t.Context(), chain.Tx{To: &to, Data: data})
	require.NoError(t, err)
}

func TestAnotherEntryNeedsConsentButANewOwnerDoesNot(t *testing.T) {
	net := devnet.Start(t)
	founder, heir, buyer := net.Account(t, net.Keys[0]), net.Account(t, net.Keys[1]), net.Account(t, net.Keys[2])
	reader := net.NewHome(t, "")
	v1 := net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", first)
	resolve(t, reader, "reader")

	skills, names := contracts.NewSkillRegistry(), contracts.NewDevENSRegistry()
	send(t, founder, net.Registry, skills.PackTransferOwnership(founder.Address(), name, heir.Address()))
	send(t, heir, net.Registry, skills.PackAcceptOwnership(founder.Address(), name))
	send(t, founder, net.ENSRegistry, names.PackSetOwner(ens.Namehash(name), heir.Address()))
	net.NewHome(t, net.Keys[1]).MustPublish(t, "reader", narrow)
	inherited := resolve(t, reader, "reader")
	assert.EqualValues(t, 2, inherited.Version)
	assert.Equal(t, v1.Entry, inherited.Entry)
	assert.Equal(t, heir.Address(), inherited.Owner)

	send(t, heir, net.ENSRegistry, names.PackSetOwner(ens.Namehash(name), buyer.Address()))
	net.NewHome(t, net.Keys[2]).MustPublish(t, "reader", wide)
	require.Contains(t, refused(t, reader, "reader", snapshot.ErrTampered), "--accept-publisher")
	_, err := install.Update(t.Context(), reader.Client, name, install.UpdateOptions{})
	require.ErrorIs(t, err, snapshot.ErrTampered)
	updated, err := install.Update(t.Context(), reader.Client, name, install.UpdateOptions{AcceptPublisher: true, Confirm: func(registry.Listing) bool { return false }})
	require.ErrorIs(t, err, install.ErrDeclined)
	assert.Equal(t, []string{"comes from the publisher " + strings.ToLower(buyer.Address().Hex()), "grants mail.send"}, updated.Accepted.Widening)
	refused(t, reader, "reader", snapshot.ErrTampered)
	assert.Equal(t, buyer.Address(), update(t, reader, install.UpdateOptions{AcceptPublisher: true}).Publisher)
	resolve(t, reader, "reader")
}

func TestADamagedPinDeniesUntilItIsAcceptedAfresh(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", first)
	pins, err := filepath.Glob(home.Settings.Home.Path("pins", "*", "*.json"))
	require.NoError(t, err)
	require.Len(t, pins, 1)

	require.NoError(t, os.WriteFile(pins[0], []byte(`{"format":2}`), 0o600))
	_, err = install.Update(t.Context(), home.Client, name, install.UpdateOptions{AcceptPublisher: true})
	require.ErrorContains(t, err, "newer ClawGuard")

	require.NoError(t, os.Truncate(pins[0], 5))
	_, err = home.Resolve(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "--accept-publisher")
	assert.EqualValues(t, 1, update(t, home, install.UpdateOptions{AcceptPublisher: true}).Version)
}

func TestMemoryBelongsToOneDeployment(t *testing.T) {
	dir := t.TempDir()
	var addresses []common.Address
	for _, texts := range [][]string{{first, narrow}, {wide}} {
		net := devnet.Start(t)
		for _, text := range texts {
			net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", text)
		}
		home := devnet.OpenHome(t, dir, map[string]string{"ZG_CHAIN_RPC": net.URL, "REGISTRY_ADDRESS": net.Registry.Hex(),
			"CLAWGUARD_ENS_REGISTRY": net.ENSRegistry.Hex(), "CLAWGUARD_STORAGE_DIR": net.StorageDir})
		assert.EqualValues(t, len(texts), resolve(t, home, "reader").Version)
		addresses = append(addresses, net.Registry)
	}
	assert.Equal(t, addresses[0], addresses[1], "the restarted chain reuses the address")
}

func TestAFailedENSWriteIsAFailureAndLeavesTheOldVersion(t *testing.T) {
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	v1 := author.MustPublish(t, "reader", first)
	allowed := 1
	net.Break(func(w http.ResponseWriter, _ *http.Request, body string, forward func(http.ResponseWriter)) {
		if strings.Contains(body, "eth_sendRawTransaction") {
			if allowed--; allowed < 0 {
				http.Error(w, "refused", http.StatusBadRequest)
				return
			}
		}
		forward(w)
	})
	_, err := author.Publish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", narrow)})
	require.ErrorContains(t, err, "run the command again")
	reader := net.NewHome(t, "")
	assert.Equal(t, v1.ManifestHash, resolve(t, reader, "reader").ManifestHash)
	refused(t, reader, "reader@2", snapshot.ErrNotFound)

	net.Break(nil)
	v2 := author.MustPublish(t, "reader", narrow)
	assert.Len(t, v2.Transactions, 1)
	assert.EqualValues(t, 2, resolve(t, reader, "reader").Version)
}

func TestAPublicChainRefusesFolderStorage(t *testing.T) {
	net := devnet.Start(t)
	net.Break(func(w http.ResponseWriter, _ *http.Request, body string, _ func(http.ResponseWriter)) {
		assert.NotContains(t, body, "eth_sendRawTransaction")
		_, _ = w.Write([]byte(`{"jsonrpc":"2.0","id":1,"result":"0x40da"}`))
	})
	_, err := net.NewHome(t, net.Keys[0]).Publish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", first)})
	require.ErrorContains(t, err, "chain 16602 is public")
}

func TestWritingNeedsAKey(t *testing.T) {
	_, err := devnet.Start(t).NewHome(t, "").Publish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", first)})
	require.ErrorContains(t, err, "set ZG_PRIVATE_KEY")
}

func TestARevocationDoesNotWaitForENS(t *testing.T) {
	net, names := devnet.Start(t), devnet.Start(t)
	author := devnet.OpenHome(t, net.NewHome(t, "").Dir, map[string]string{"ZG_PRIVATE_KEY": net.Keys[0], "ETH_SEPOLIA_RPC": names.URL})
	author.MustPublish(t, "reader", first)
	names.Break(devnet.Down)
	_, err := author.Revoke(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "is revoked in the registry")

	names.Break(nil)
	refused(t, author, "reader", snapshot.ErrRevoked)
	assert.Len(t, revoke(t, author, "reader").Transactions, 1)
}

func TestIgnoreRulesHideNothingInAnothersCopy(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	own, copied := devnet.Skill(t, "reader", first), filepath.Join(t.TempDir(), "reader")
	for _, file := range []string{".gitignore", "json.so"} {
		require.NoError(t, os.WriteFile(filepath.Join(own, file), []byte("*.so\n"), 0o600))
	}
	require.NoError(t, os.CopyFS(copied, os.DirFS(own)))
	_, err := home.Publish(t.Context(), registry.Publication{Dir: own})
	require.NoError(t, err)

	for dir, want := range map[string][]manifest.Change{own: nil, copied: {{Path: "json.so", Kind: manifest.Added}}} {
		result, err := compare.Verify(t.Context(), home.Client, dir, "")
		require.NoError(t, err)
		assert.Equal(t, want, result.Changes)
	}
}

func TestALaggingEndpointCannotUndoARevocation(t *testing.T) {
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", first)
	author.MustPublish(t, "reader", narrow)

	// The answers from before are recorded, and later given again.
	answers := sync.Map{}
	ids := regexp.MustCompile(`"id":\d+`)
	net.Break(func(w http.ResponseWriter, _ *http.Request, body string, forward func(http.ResponseWriter)) {
		answer := httptest.NewRecorder()
		forward(answer)
		answers.Store(ids.ReplaceAllString(body, ""), answer.Body.String())
		_, _ = w.Write(answer.Body.Bytes())
	})
	stale := func(w http.ResponseWriter, _ *http.Request, body string, forward func(http.ResponseWriter)) {
		if answer, known := answers.Load(ids.ReplaceAllString(body, "")); known {
			asked := ids.FindAllString(body, -1)
			_, _ = w.Write([]byte(ids.ReplaceAllStringFunc(answer.(string), func(string) (id string) { id, asked = asked[0], asked[1:]; return id })))
		} else {
			forward(w)
		}
	}
	for range 2 {
		resolve(t, reader, "reader@1")
		resolve(t, reader, "reader")
	}
	net.Break(nil)
	revoke(t, author, "reader@1")
	refused(t, reader, "reader@1", snapshot.ErrRevoked)

	net.Break(stale)
	resolve(t, net.NewHome(t, ""), "reader@1") // a home that has seen nothing cannot know
	refused(t, reader, "reader@1", snapshot.ErrRevoked)
	refused(t, author, "reader@1", snapshot.ErrRevoked)
	resolve(t, reader, "reader")
}

func TestMainnetTakesNoNamesFromSepoliaOrAStrangersParent(t *testing.T) {
	net := devnet.Start(t)
	net.Break(devnet.Rewriting(`"result":"0x539"`, `"result":"0x4115"`))
	env := map[string]string{"ZG_CHAIN_RPC": net.URL, "ETH_SEPOLIA_RPC": net.URL, "REGISTRY_ADDRESS": net.Registry.Hex()}
	_, err := devnet.OpenHome(t, t.TempDir(), env).Resolve(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "--network mainnet")

	env["CLAWGUARD_NETWORK"] = "mainnet"
	_, err = devnet.OpenHome(t, t.TempDir(), env).ParseRef("reader")
	require.ErrorContains(t, err, "set CLAWGUARD_PARENT")
}
