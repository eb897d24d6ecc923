package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// manySkills times commands on the embedded chain, in a home that has installed
// a hundred skills. The floor is the same home before the rest were published.
func manySkills(r *report, at site) error {
	const few, many = 100, 10_000
	t, err := newTerminal(at)
	if err != nil {
		return err
	}
	names := []string{"`publish` of one more", "`inspect`", "`check`", "`update` of one", "`update` of all 100 installed",
		"A guard's refresh of those 100", "`list` of those 100", "`list --published`"}
	rounds, published := min(r.rounds, slowRounds), 0
	var costs [2][8]cost
	for column, count := range []int{few, many} {
		if err := publishMany(t, published, count); err != nil {
			return err
		}
		if published = count; count == few {
			t.run(fmt.Sprintf("for i in $(seq 0 %d); do clawguard add --yes skill$i || exit; done", few-1))
		}
		c := &costs[column]
		for round := range rounds {
			t.time(&c[7], "clawguard list --published", " ACTIVE ", count+column*rounds+round)
			id := fmt.Sprintf("more%d-%d", count, round)
			t.err = errors.Join(t.err, writeFiles(filepath.Join(t.dir, id), 0, 0))
			t.time(&c[0], "clawguard publish --json ./"+id, `"version":1,`, 1)
			t.time(&c[5], "clawguard session refresh", "Confirmed skill", few)
			t.time(&c[1], "clawguard inspect --json skill7", `"status":"ACTIVE"`, 1)
			t.time(&c[2], "clawguard check --json skill7 --tool Read", `"effect":"allow"`, 1)
			t.run("echo More. >> sources/skill7/SKILL.md && clawguard publish sources/skill7")
			t.time(&c[3], "clawguard update --yes skill7", "+More.", 1)
			t.time(&c[4], "clawguard update", " of skill", few)
			t.time(&c[6], "clawguard list", " pinned ", few)
		}
	}
	if t.err != nil {
		return t.err
	}
	var rows [][]string
	for i, name := range names {
		floor, full := costs[0][i], costs[1][i]
		rows = append(rows, []string{name, duration(floor.nanos), duration(full.nanos), times(full.nanos / floor.nanos), full.memory()})
	}
	r.table([]string{"A whole process, on `local`", "100 published", "10,000 published", "Growth", "Peak memory"}, rows)
	return nil
}

// publishMany stores and sends what publish would for the skills numbered from
// first up to end, but without its checks, which would take ten times as long.
func publishMany(t *terminal, first, end int) error {
	ctx := context.Background()
	settings, err := config.Load(config.Options{Home: t.home(), Getenv: func(string) string { return "" }})
	if err != nil {
		return err
	}
	client := registry.New(settings)
	defer client.Close()
	at, undeployed := client.Conn.Deploy(ctx, true)
	key, keyless := wallet.Publisher(settings).LocalKey(ctx)
	embedded, err := local.Open(settings.Home.Path("local"))
	if err := errors.Join(undeployed, keyless, err, os.MkdirAll(settings.Network.StorageDir, 0o700)); err != nil {
		return err
	}
	defer embedded.Close()
	eth, owner, parent := ethclient.NewClient(embedded.RPC()), crypto.PubkeyToAddress(key.PublicKey), ens.Namehash(at.Parent)
	names, texts, skills := contracts.NewDevENSRegistry(), contracts.NewDevResolver(), contracts.NewSkillRegistry()
	answer, err := chain.NewClient(embedded.RPC()).Call(ctx, chain.Call{To: at.ENSRegistry, Data: names.PackResolver(parent)})
	resolver := common.BytesToAddress(answer)
	nonce, unread := eth.NonceAt(ctx, owner, nil)
	send := func(to common.Address, data []byte) error {
		tx := types.MustSignNewTx(key, types.NewLondonSigner(big.NewInt(local.ChainID)), &types.DynamicFeeTx{Nonce: nonce, To: &to, Gas: 1e6, Data: data})
		nonce++
		return eth.SendTransaction(ctx, tx)
	}
	publish := func(id string) error {
		dir, name := filepath.Join(t.dir, "sources", id), id+"."+at.Parent
		if err := writeFiles(dir, 0, 0); err != nil {
			return err
		}
		skill, err := manifest.Read(dir, "")
		if err != nil {
			return err
		}
		packed, err := skill.Pack()
		if err != nil {
			return err
		}
		ref, store := storage.RefOf(packed.Bytes), storage.Folder(settings.Network.StorageDir)
		var records [][]byte
		for key, value := range map[string]any{"description": skill.Description, "clawguard.storageKey": ref.Root, "clawguard.manifestHash": ref.SHA256,
			"clawguard.registryAddr": at.Registry, "clawguard.chainId": at.ChainID, "clawguard.publisher": owner, "clawguard.version": 1, "clawguard.status": registry.StatusActive} {
			records = append(records, texts.PackSetText(ens.Namehash(name), key, fmt.Sprint(value)))
		}
		return errors.Join(os.WriteFile(store.Path(packed.Manifest.Archive), packed.Archive, 0o600), os.WriteFile(store.Path(ref), packed.Bytes, 0o600),
			send(at.Registry, skills.PackPublish(owner, name, 1, ref.SHA256, ref.Root, uint32(ref.Size))),
			send(at.ENSRegistry, names.PackSetSubnodeRecord(parent, crypto.Keccak256Hash([]byte(id)), owner, resolver, 0)),
			send(resolver, texts.PackMulticall(records)))
	}
	for err = errors.Join(err, unread); first < end && err == nil; first++ {
		err = publish(fmt.Sprint("skill", first))
	}
	return err
}
