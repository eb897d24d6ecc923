package ens_test

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/enstest/standin"
)

func url(value string) map[string]string { return map[string]string{"url": value} }

// approveBob makes bob alice's operator in a registry or the wrapper.
func (w world) approveBob(t *testing.T, keeper common.Address) {
	w.asAlice(t, keeper, contracts.NewDevENSRegistry().PackSetApprovalForAll(w.bob.Address(), true))
}

func (w world) useResolver(t *testing.T, keeper, resolver common.Address) {
	w.asAlice(t, keeper, contracts.NewDevENSRegistry().PackSetResolver(ens.Namehash(parent), resolver))
}

func testNamesInBetween(t *testing.T, w world) {
	name := "a.b.c." + parent
	steps, err := w.Plan(t.Context(), name, w.alice.Address(), url("x"))
	require.NoError(t, err)
	var what []string
	for _, step := range steps {
		what = append(what, step.What)
	}
	require.Equal(t, []string{"create c." + parent, "create b.c." + parent, "create " + name, "write the records of " + name}, what)
	w.set(t, w.alice, name, url("x"), 4)
	w.set(t, w.alice, "z.b.c."+parent, url("y"), 2)
}

func testOperators(t *testing.T, w world) {
	w.useResolver(t, w.registry, w.newResolver(t, public, common.Address{1}))
	w.approveBob(t, w.registry)
	w.set(t, w.bob, "a."+skill, url("x"), 3)
	w.refuses(t, w.alice, skill, ens.ErrNotControlled, skill+" belongs to "+w.bob.Address().Hex())
	w.refuses(t, w.bob, parent, ens.ErrNotControlled, "approve that account on the resolver")

	// This resolver takes alice's writes alone, whoever comes to own the name.
	w.useResolver(t, w.registry, w.newResolver(t, byName, common.Address{}))
	w.refuses(t, w.bob, "new."+parent, ens.ErrNotControlled, "approve that account on the resolver")
	w.set(t, w.alice, "new."+parent, url("x"), 2)

	w.useResolver(t, w.registry, w.deploy(t, &contracts.DevResolverMetaData, contracts.NewDevResolver().PackConstructor(w.registry)))
	w.set(t, w.bob, parent, url("x"), 1)
}

func testWrappedNames(t *testing.T, w world) {
	encoder := standin.NewStandInNameWrapper()
	wrapper := w.deploy(t, &standin.StandInNameWrapperMetaData, encoder.PackConstructor(w.registry))
	resolver := w.newResolver(t, public, wrapper)
	locked, bare := w.subname(t, "locked", resolver), w.subname(t, "bare", common.Address{})
	w.asAlice(t, w.registry, contracts.NewDevENSRegistry().PackSetApprovalForAll(wrapper, true))
	for name, fuses := range map[string]uint32{parent: 0, bare: 0, locked: 32} {
		w.asAlice(t, wrapper, encoder.PackWrap(ens.Namehash(name), fuses))
	}

	// An old resolver does not know the wrapper, so it would take nobody's write.
	w.refuses(t, w.alice, skill, ens.ErrNotControlled, "its resolver "+w.resolver(t).Hex())
	w.useResolver(t, wrapper, resolver)
	w.refuses(t, w.bob, skill, ens.ErrNotControlled, parent+" belongs to "+w.alice.Address().Hex())
	w.refuses(t, w.alice, "a."+locked, ens.ErrNotControlled, "fuses")

	w.set(t, w.alice, skill, url("x"), 2)
	w.set(t, w.alice, skill, url("y"), 1)
	w.set(t, w.alice, bare, url("x"), 2)
	owner, err := w.chain.Call(t.Context(), chain.Call{To: wrapper, Data: encoder.PackOwnerOf(ens.Namehash(skill).Big())})
	require.NoError(t, err)
	require.Equal(t, w.alice.Address(), common.BytesToAddress(owner))

	w.approveBob(t, wrapper)
	w.set(t, w.bob, "a.bobs."+parent, url("x"), 3)
	w.refuses(t, w.alice, "bobs."+parent, ens.ErrNotControlled, "belongs to "+w.bob.Address().Hex())
}

func testV2(t *testing.T, w world, kind uint8) {
	var none common.Address
	w, eth := w.withV2(t)
	alice, resolver, names := w.alice.Address(), w.newResolver(t, kind, none), w.newRegistryV2(t)
	w.register(t, eth, "full", alice, names, resolver)
	w.register(t, eth, "leaf", alice, none, resolver)
	w.register(t, eth, "bare", alice, none, none)
	w.register(t, eth, "old", alice, none, w.resolver(t))
	w.register(t, names, "bobs", w.bob.Address(), none, none)

	w.set(t, w.alice, "a.full.eth", url("x"), 2)
	w.set(t, w.alice, "a.full.eth", url("y"), 1)
	w.set(t, w.alice, "b.c.full.eth", url("x"), 2)
	w.set(t, w.alice, "a.leaf.eth", url("x"), 1)
	w.set(t, w.alice, "leaf.eth", url("z"), 1)

	w.refuses(t, w.alice, "a.bare.eth", ens.ErrNoResolver, "set one first")
	w.refuses(t, w.alice, "a.old.eth", ens.ErrNoResolver, "does not answer for subnames")
	w.refuses(t, w.alice, "a.bobs.full.eth", ens.ErrNotControlled, "bobs.full.eth belongs to "+w.bob.Address().Hex())
	w.refuses(t, w.bob, "bobs.full.eth", ens.ErrNotControlled, "approve that account on the resolver")
	w.refuses(t, w.bob, "new.full.eth", ens.ErrNotControlled, "full.eth belongs to "+alice.Hex())
	w.approveBob(t, eth)
	w.refuses(t, w.bob, "new.full.eth", ens.ErrNotControlled, "create new.full.eth")
}

func testInheritedRecords(t *testing.T, w world) {
	w, eth := w.withV2(t)
	resolver, root := w.newResolver(t, byName, common.Address{}), []byte{0}
	w.register(t, eth, "leaf", w.alice.Address(), common.Address{}, resolver)
	setDefault := func(value string) { w.asAlice(t, resolver, contracts.NewIResolver().PackSetText(root, "url", value)) }
	setDefault("shared")

	records := map[string]string{"url": "shared", "description": "its own"}
	w.set(t, w.alice, "a.leaf.eth", records, 1)
	w.set(t, w.alice, "a.leaf.eth", records, 0)
	w.set(t, w.alice, "b.leaf.eth", url("shared"), 1)
	w.set(t, w.alice, "c.leaf.eth", url(""), 1)
	w.set(t, w.alice, "d.leaf.eth", map[string]string{"description": ""}, 0)

	setDefault("changed")
	for label, want := range map[string]string{"a": "shared", "b": "shared", "c": "", "d": "changed"} {
		got, err := w.Texts(t.Context(), label+".leaf.eth", "url")
		require.NoError(t, err)
		require.Equal(t, url(want), got, label)
	}
}

func testV1BesideV2(t *testing.T, w world) {
	var none common.Address
	w.set(t, w.alice, skill, url("x"), 2)
	w, eth := w.withV2(t)
	w.refuses(t, w.alice, skill, ens.ErrNotControlled, "the version 1 registry does not count")
	w.register(t, eth, "held", none, none, none)
	w.refuses(t, w.alice, "a.held.eth", ens.ErrNotControlled, "migrate it first")

	mirror := w.deploy(t, &standin.StandInMirrorMetaData, standin.NewStandInMirror().PackConstructor(w.universal(t, none)))
	w.register(t, eth, "clawhub", none, none, mirror)
	w.set(t, w.alice, skill, url("y"), 1)
	w.set(t, w.alice, "new."+parent, url("x"), 2)
}
