package ens_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/wallet"
)

const (
	parent = "skills.clawhub.eth"
	skill  = "defi-reader." + parent
)

// world is a fresh ENS in which alice owns parent, and bob owns nothing.
type world struct {
	*ens.Client
	chain      *chain.Client
	registry   common.Address
	alice, bob *chain.Sender
}

type deployer func(t testing.TB, s *chain.Sender, parent string) common.Address

func deployOurs(t testing.TB, s *chain.Sender, parent string) common.Address {
	registry, receipts, err := onchain.DeployDevENS(t.Context(), s, parent)
	require.NoError(t, err)
	require.Len(t, receipts, 5)
	return registry
}

func newWorld(t *testing.T, client *chain.Client, keys []string, deploy deployer) world {
	t.Cleanup(client.Close)
	sender := func(text string) *chain.Sender {
		key, err := wallet.ParseKey(text)
		require.NoError(t, err)
		return chain.NewSender(client, key, t.TempDir())
	}
	w := world{chain: client, alice: sender(keys[0]), bob: sender(keys[1])}
	w.registry = deploy(t, w.alice, parent)
	w.Client = ens.New(client, w.registry)
	return w
}

func onLocal(t *testing.T, deploy deployer) world {
	embedded, err := local.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, embedded.Close()) })
	return newWorld(t, chain.NewClient(embedded.RPC()), []string{strings.Repeat("a", 64), strings.Repeat("b", 64)}, deploy)
}

// suite holds the tests that every chain must pass with every ENS.
func suite(t *testing.T, start func(*testing.T, deployer) world, deploy deployer) {
	for name, test := range map[string]func(*testing.T, world){
		"writes":           testWrites,
		"control":          testControl,
		"missing resolver": testMissingResolver,
		"limits":           testLimits,
		"atomic updates":   testAtomicUpdates,
		"wrong contracts":  testWrongContracts,
		"names in between": testNamesInBetween,
		"operators":        testOperators,
		"wrapped names":    testWrappedNames,
		"ENSIP-10":         testReading,
		"universal":        func(t *testing.T, w world) { testReading(t, w.withUniversal(t, common.Address{})) },
		"v2 by node":       func(t *testing.T, w world) { testV2(t, w, byNode) },
		"v2 by name":       func(t *testing.T, w world) { testV2(t, w, byName) },
		"v2 inherited":     testInheritedRecords,
		"v1 beside v2":     testV1BesideV2,
	} {
		t.Run(name, func(t *testing.T) { test(t, start(t, deploy)) })
	}
}

func TestOursOnLocal(t *testing.T) { suite(t, onLocal, deployOurs) }

// set writes the records, and checks that they read back, how many transactions
// that took, and that the plan foresaw them.
func (w world) set(t *testing.T, s *chain.Sender, name string, records map[string]string, transactions int) []*types.Receipt {
	t.Helper()
	require.NoError(t, w.CheckControl(t.Context(), name, s.Address()))
	steps, err := w.Plan(t.Context(), name, s.Address(), records)
	require.NoError(t, err)
	receipts, err := w.SetTexts(t.Context(), s, name, records)
	require.NoError(t, err)
	require.Len(t, receipts, transactions)
	require.Len(t, steps, transactions)
	for i, step := range steps {
		require.GreaterOrEqual(t, step.Gas, receipts[i].GasUsed, step.What)
	}
	got, err := w.Texts(t.Context(), name, slices.Collect(maps.Keys(records))...)
	require.NoError(t, err)
	require.Equal(t, records, got)
	return receipts
}

// refuses checks that the name is refused before anything is sent.
func (w world) refuses(t *testing.T, s *chain.Sender, name string, kind error, words string) {
	t.Helper()
	receipts, err := w.SetTexts(t.Context(), s, name, map[string]string{"url": "x"})
	require.Empty(t, receipts)
	require.ErrorIs(t, err, kind)
	require.ErrorContains(t, err, words)
	require.Equal(t, err, w.CheckControl(t.Context(), name, s.Address()))
}

func (w world) asAlice(t *testing.T, to common.Address, data []byte) {
	t.Helper()
	_, err := w.alice.Send(t.Context(), chain.Tx{To: &to, Data: data})
	require.NoError(t, err)
}

func (w world) resolver(t *testing.T) common.Address {
	answer, err := w.chain.Call(t.Context(), chain.Call{To: w.registry, Data: contracts.NewDevENSRegistry().PackResolver(ens.Namehash(parent))})
	require.NoError(t, err)
	return common.BytesToAddress(answer)
}

func testWrites(t *testing.T, w world) {
	_, err := w.Texts(t.Context(), skill, "url")
	require.ErrorIs(t, err, ens.ErrNoResolver)

	written := func(receipt *types.Receipt) (keys []string) {
		for _, log := range receipt.Logs {
			for _, key := range []string{"a", "b", "c", "unset"} {
				if log.Topics[2] == crypto.Keccak256Hash([]byte(key)) {
					keys = append(keys, key)
				}
			}
		}
		return keys
	}
	records := map[string]string{"c": "3", "a": "naïve ✓\n", "b": "2", "unset": ""}
	require.Equal(t, []string{"a", "b", "c"}, written(w.set(t, w.alice, skill, records, 2)[1]))
	w.set(t, w.alice, strings.ToUpper(skill), records, 0)
	records["a"], records["c"] = "", "4"
	require.Equal(t, []string{"a", "c"}, written(w.set(t, w.alice, skill, records, 1)[0]))

	w.set(t, w.alice, skill, map[string]string{"other": "x"}, 1)
	w.set(t, w.alice, skill, records, 0)
}

func testControl(t *testing.T, w world) {
	encoder, node := contracts.NewDevENSRegistry(), ens.Namehash(skill)
	w.refuses(t, w.bob, skill, ens.ErrNotControlled, parent+" belongs to "+w.alice.Address().Hex())
	w.refuses(t, w.bob, "deep."+skill, ens.ErrNotControlled, "nobody owns deep."+skill+", and "+parent+" belongs to")

	w.set(t, w.alice, skill, map[string]string{"url": "alice's"}, 2)
	w.asAlice(t, w.registry, encoder.PackSetOwner(node, w.bob.Address()))
	w.refuses(t, w.alice, skill, ens.ErrNotControlled, skill+" belongs to "+w.bob.Address().Hex())
	w.refuses(t, w.alice, "deep."+skill, ens.ErrNotControlled, skill+" belongs to "+w.bob.Address().Hex())
	w.set(t, w.bob, skill, map[string]string{"url": "bob's"}, 1)

	_, err := w.alice.Send(t.Context(), chain.Tx{To: new(w.resolver(t)), Data: contracts.NewDevResolver().PackSetText(node, "url", "x")})
	require.ErrorAs(t, err, new(*chain.RevertError))

	// A name that was given up keeps its records, which the next owner replaces.
	_, err = w.bob.Send(t.Context(), chain.Tx{To: &w.registry, Data: encoder.PackSetOwner(node, common.Address{})})
	require.NoError(t, err)
	w.set(t, w.alice, skill, map[string]string{"url": ""}, 2)
}

func testMissingResolver(t *testing.T, w world) {
	encoder := contracts.NewDevENSRegistry()
	w.asAlice(t, w.registry, encoder.PackSetSubnodeOwner(ens.Namehash(parent), crypto.Keccak256Hash([]byte("defi-reader")), w.bob.Address()))
	w.set(t, w.bob, skill, map[string]string{"url": "x"}, 2)

	w.asAlice(t, w.registry, encoder.PackSetResolver(ens.Namehash(parent), common.Address{}))
	w.refuses(t, w.alice, "new."+parent, ens.ErrNoResolver, parent)
	w.set(t, w.bob, skill, map[string]string{"url": "y"}, 1)
}

func testLimits(t *testing.T, w world) {
	longest := strings.Repeat("x", 8192)
	for value, want := range map[string]string{longest + "x": "the most is 8192", "\xff": "not UTF-8"} {
		receipts, err := w.SetTexts(t.Context(), w.alice, skill, map[string]string{"url": value})
		require.ErrorContains(t, err, want)
		require.Empty(t, receipts)
	}
	_, err := w.Plan(t.Context(), skill, w.alice.Address(), map[string]string{"a": longest, "b": longest})
	require.ErrorContains(t, err, "together; the most is 16384")
	_, err = w.Texts(t.Context(), skill, make([]string, 64+1)...)
	require.ErrorContains(t, err, "the most is 64")
	w.set(t, w.alice, skill, map[string]string{"url": longest}, 2)

	w.asAlice(t, w.resolver(t), contracts.NewDevResolver().PackSetText(ens.Namehash(skill), "url", longest+"x"))
	_, err = w.Texts(t.Context(), skill, "url")
	require.ErrorContains(t, err, "the most is 8192")
	w.set(t, w.alice, skill, map[string]string{"url": "repaired"}, 1)
}

func testAtomicUpdates(t *testing.T, w world) {
	w.set(t, w.alice, skill, map[string]string{"a": "0", "b": "0"}, 2)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 8 {
			value := strconv.Itoa(i + 1)
			_, err := w.SetTexts(t.Context(), w.alice, skill, map[string]string{"a": value, "b": value})
			assert.NoError(t, err)
		}
	}()
	for {
		got, err := w.Texts(t.Context(), skill, "a", "b")
		assert.NoError(t, err)
		assert.Equal(t, got["a"], got["b"])
		select {
		case <-done:
			return
		default:
		}
	}
}

// constant deploys a contract that gives this answer, of under 246 bytes, to
// every call.
func (w world) constant(t *testing.T, answer []byte) common.Address {
	returning := func(data []byte) []byte { // codecopy(0, 9, size); return(0, size)
		return slices.Concat([]byte{0x60, byte(len(data))}, common.FromHex("8060095f395ff3"), data)
	}
	address, _, err := w.alice.Deploy(t.Context(), returning(returning(answer)))
	require.NoError(t, err)
	return address
}

func testWrongContracts(t *testing.T, w world) {
	words := func(values ...byte) (data []byte) {
		for _, value := range values {
			data = append(data, common.LeftPadBytes([]byte{value}, 32)...)
		}
		return data
	}
	use := func(resolver common.Address) {
		w.asAlice(t, w.registry, contracts.NewDevENSRegistry().PackSetResolver(ens.Namehash(parent), resolver))
	}
	_, err := ens.New(w.chain, common.Address{0xaa}).Texts(t.Context(), skill, "url")
	require.ErrorIs(t, err, chain.ErrNoContract)
	_, err = ens.New(w.chain, w.constant(t, []byte{1})).Texts(t.Context(), skill, "url")
	require.ErrorContains(t, err, "does not answer as an ENS registry does")

	for resolver, want := range map[common.Address]string{
		{0xaa}:                       "no contract",
		w.registry:                   "reverted",
		w.constant(t, words(255)):    "did not answer with text",
		w.constant(t, words(32, 99)): "did not answer with text",
		w.constant(t, words(1)):      "cannot be read",
	} {
		use(resolver)
		_, err := w.Texts(t.Context(), parent, "url")
		require.ErrorContains(t, err, want)
		receipts, err := w.SetTexts(t.Context(), w.alice, skill, map[string]string{"url": "x"})
		require.ErrorContains(t, err, want)
		require.Empty(t, receipts)
	}

	// This one accepts every write, and keeps none.
	use(w.constant(t, words(32, 0)))
	receipts, err := w.SetTexts(t.Context(), w.alice, parent, map[string]string{"url": "x"})
	require.ErrorContains(t, err, `reads "" after writing "x"`)
	require.Len(t, receipts, 1)
}
