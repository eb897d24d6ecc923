package registry_test

import (
	"bytes"
	"context"
	"log/slog"
	"math/big"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm/program"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/middleware"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// What the TypeScript ClawGuard published on 0G's testnet.
const (
	originalName     = "defi-reader." + devnet.Parent
	originalHash     = "0x3f529942cf873214c8d53644c98a2f1300f04f790c4154cc0cbdda9090f65f70"
	originalRoot     = "0xdd242aedb2f82ee89fb4c2944781930c1a6b5d67869016d4c498a694a7af85f0"
	originalManifest = `{"skillId":"defi-reader","allowedTools":["web.fetch","wallet.read_balance"],"blockedTools":["wallet.transfer","wallet.approve","shell.exec"],` +
		`"maxExternalCallsPerSession":20,"createdAt":"2026-05-01T15:16:21.221Z","manifestHash":"3f529942cf873214c8d53644c98a2f1300f04f790c4154cc0cbdda9090f65f70"}`
)

type originalNet struct {
	*devnet.Net
	owner    devnet.Account
	registry common.Address
}

// startOriginal publishes as the original did. Its registry is a stand-in that
// answers every call with that one record.
func startOriginal(t *testing.T) originalNet {
	net := originalNet{Net: devnet.Start(t)}
	net.owner = net.Account(t, net.Keys[0])
	tuple, err := abi.NewType("tuple", "", []abi.ArgumentMarshaling{{Name: "a", Type: "bytes32"}, {Name: "b", Type: "string"}, {Name: "c", Type: "uint8"},
		{Name: "d", Type: "string"}, {Name: "e", Type: "uint256"}, {Name: "f", Type: "address"}})
	require.NoError(t, err)
	record, err := abi.Arguments{{Type: tuple}}.Pack(struct {
		A common.Hash
		B string
		C uint8
		D string
		E *big.Int
		F common.Address
	}{common.HexToHash(originalHash), originalRoot, 1, originalName, big.NewInt(1), net.owner.Address()})
	require.NoError(t, err)
	net.registry, _, err = net.owner.Deploy(t.Context(), program.New().ReturnViaCodeCopy(program.New().ReturnData(record).Bytes()).Bytes())
	require.NoError(t, err)
	net.point(t, originalManifest)
	return net
}

func (n originalNet) point(t *testing.T, manifest string) storage.Ref {
	refs, err := storage.Folder(n.StorageDir).Put(t.Context(), []byte(manifest))
	require.NoError(t, err)
	n.owner.SetTexts(t, originalName, map[string]string{"clawguard.storageKey": refs[0].Root.String(), "clawguard.manifestHash": originalHash,
		"clawguard.registryAddr": n.registry.Hex(), "clawguard.status": "ACTIVE", "clawguard.chainId": "", "clawguard.publisher": "", "clawguard.version": ""})
	return refs[0]
}

// reader trusts the original's registry and, if ours is set, ours too.
func (n originalNet) reader(t *testing.T, dir string, ours bool) *devnet.Home {
	env := map[string]string{"ZG_CHAIN_RPC": n.URL, "CLAWGUARD_ENS_REGISTRY": n.ENSRegistry.Hex(), "CLAWGUARD_STORAGE_DIR": n.StorageDir,
		"CLAWGUARD_ORIGINAL_REGISTRIES": n.registry.Hex(), "REGISTRY_ADDRESS": n.registry.Hex()}
	if ours {
		env["REGISTRY_ADDRESS"] = n.Registry.Hex()
	}
	return devnet.OpenHome(t, dir, env)
}

func TestASkillOfTheOriginalIsReadOnceItsRegistryIsTrusted(t *testing.T) {
	net := startOriginal(t)
	assert.Contains(t, refused(t, net.NewHome(t, ""), "defi-reader", snapshot.ErrTampered), "CLAWGUARD_ORIGINAL_REGISTRIES")

	reader := net.reader(t, t.TempDir(), false)
	for _, inspect := range []func(*testing.T) (*registry.Report, error){
		func(t *testing.T) (*registry.Report, error) {
			return reader.InspectWithoutENS(t.Context(), devnet.Ref(t, "defi-reader"))
		},
		func(t *testing.T) (*registry.Report, error) {
			return reader.Inspect(t.Context(), devnet.Ref(t, "defi-reader@"+originalHash))
		},
	} {
		report, err := inspect(t)
		require.NoError(t, err)
		assert.True(t, report.Original)
		assert.Equal(t, []string{originalHash, originalRoot, originalManifest}, []string{report.ManifestHash.String(), report.StorageKey.String(), string(report.Bytes)})
		assert.Equal(t, net.owner.Address(), report.Publisher)
	}
	result, err := compare.Verify(t.Context(), reader.Client, "", "defi-reader")
	require.NoError(t, err)
	assert.Equal(t, compare.Unpublished, result.Integrity)
	assert.Contains(t, result.Message, "not pinned")

	t.Setenv("CLAWGUARD_ORIGINAL_REGISTRIES", net.registry.Hex())
	guard, err := middleware.New(t.Context(), middleware.Config{Skill: "defi-reader", Home: net.NewHome(t, "").Dir, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer guard.Close()
	dispatch := guard.Wrap(func(context.Context, middleware.Call) (any, error) { return nil, nil })
	_, err = dispatch(t.Context(), middleware.Call{Tool: "wallet.read_balance"})
	require.NoError(t, err)
	_, err = dispatch(t.Context(), middleware.Call{Tool: "wallet.approve"})
	require.ErrorContains(t, err, "IN_BLOCKED_TOOLS")

	net.owner.SetTexts(t, originalName, map[string]string{"clawguard.status": "REVOKED"})
	refused(t, reader, "defi-reader", snapshot.ErrRevoked)
}

func TestTheOriginalsRootHashAndRegistryAreChecked(t *testing.T) {
	net := startOriginal(t)
	fresh := func() *devnet.Home { return net.reader(t, t.TempDir(), true) }
	wider := bytes.Replace([]byte(originalManifest), []byte("web.fetch"), []byte("mail.send"), 1)

	ref := net.point(t, string(bytes.Replace([]byte(originalManifest), []byte("2026-05-01"), []byte("2026-06-01"), 1)))
	assert.Equal(t, ref.Root, resolve(t, fresh(), "defi-reader").StorageKey, "publishing again changed the file, but not the hash")
	require.NoError(t, os.WriteFile(storage.Folder(net.StorageDir).Path(ref), []byte(originalManifest), 0o600))
	refused(t, fresh(), "defi-reader", snapshot.ErrTampered)

	net.point(t, string(wider))
	assert.Contains(t, refused(t, fresh(), "defi-reader", snapshot.ErrTampered), "does not have the hash")
	net.owner.SetTexts(t, originalName, map[string]string{"clawguard.manifestHash": storage.Hash{1}.String()})
	assert.Contains(t, refused(t, fresh(), "defi-reader", snapshot.ErrTampered), "the registry does not list")
}

func TestANameThatMovesBetweenRegistriesNeedsConsent(t *testing.T) {
	net, dir := startOriginal(t), t.TempDir()
	resolve(t, net.reader(t, dir, false), "defi-reader")
	reader := net.reader(t, dir, true)
	accept := func() registry.Listing {
		assert.Contains(t, refused(t, reader, "defi-reader", snapshot.ErrTampered), "--accept-publisher")
		_, err := install.Update(t.Context(), reader.Client, originalName, install.UpdateOptions{AcceptPublisher: true, Confirm: func(registry.Listing) bool { return true }})
		require.NoError(t, err)
		return resolve(t, reader, "defi-reader")
	}
	net.NewHome(t, net.Keys[0]).MustPublish(t, "defi-reader", first)
	assert.False(t, accept().Original)
	net.point(t, originalManifest)
	assert.True(t, accept().Original)
}
