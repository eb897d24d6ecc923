package ens_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/enstest/standin"
)

func testReading(t *testing.T, w world) {
	faulty := func(label string, fault uint8) string {
		return w.subname(t, label, w.deploy(t, &standin.StandInFaultyResolverMetaData, standin.NewStandInFaultyResolver().PackConstructor(fault)))
	}
	away, spinning, large := faulty("away", offchain), faulty("endless", endless), faulty("huge", huge)
	plain := map[string]string{"a": "1", "b": ""}
	w.set(t, w.alice, skill, plain, 2)
	resolver := w.newResolver(t, byNode, common.Address{})
	wild := "x.y." + w.subname(t, "wild", resolver)
	w.asAlice(t, resolver, standin.NewStandInResolver().PackSetText(ens.Namehash(wild), "b", "2"))

	failures := map[string]string{
		away:                  "off-chain ENS look-ups (CCIP-Read) are refused",
		"under." + away:       "off-chain ENS look-ups (CCIP-Read) are refused",
		large:                 "over 32768 bytes",
		spinning:              "resolver of " + spinning,
		"missing." + parent:   "no ENS resolver",
		"caf\u00e9." + parent: "use only a-z",
		w.subname(t, "void", common.Address{0xaa}): "no contract",
		w.subname(t, "other", w.registry):          "resolver of other",
	}
	names := append(slices.Repeat([]string{spinning}, 7), skill, wild)
	for name := range failures {
		names = append(names, name, skill)
	}
	records, err := w.TextsOf(t.Context(), names, "a", "b")
	require.NoError(t, err)
	require.Len(t, records, len(names))
	for i, name := range names {
		switch name {
		case skill:
			require.Equal(t, ens.Records{Texts: plain}, records[i])
		case wild:
			require.Equal(t, ens.Records{Texts: map[string]string{"a": "", "b": "2"}}, records[i])
		default:
			require.ErrorContains(t, records[i].Err, failures[name], name)
			require.Nil(t, records[i].Texts)
		}
	}

	_, err = w.Texts(t.Context(), away, "a")
	require.ErrorIs(t, err, ens.ErrOffchain)
	w.refuses(t, w.alice, "new."+away, ens.ErrOffchain, "keeps records on the chain")
}

func TestAnswersMayBeLargerThanContractCode(t *testing.T) {
	w := onLocal(t, deployOurs)
	records := map[string]string{"a": fmt.Sprintf("%8192d", 1)}
	w.set(t, w.alice, skill, records, 2)
	got, err := w.TextsOf(t.Context(), slices.Repeat([]string{skill}, 9), "a")
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]ens.Records{{Texts: records}}, 9), got)
}
