package audit

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryProofChecksAndCanBeStreamed(t *testing.T) {
	log := newLog(t)
	id, err := log.ID(t.Context())
	require.NoError(t, err)
	burst(t, log, 19, distinct)
	leaves := bytes.Fields(wholeSpan(t, log).Leaves)
	var tree merkle.Hasher
	for _, last := range leaves {
		tree.Add(last)
		size := tree.Size()
		require.Equal(t, rfc6962(leaves[:size]), tree.Root())
		for sequence := range size {
			proof, err := log.Prove(t.Context(), sequence, size)
			require.NoError(t, err)
			text, err := json.Marshal(proof)
			require.NoError(t, err)
			var stored Proof
			require.NoError(t, json.Unmarshal(text, &stored))
			record, checkpoint, err := stored.Check()
			require.NoError(t, err)
			assert.Equal(t, sequence, record.Sequence)
			assert.Equal(t, Checkpoint{ID: id, Size: size, Root: tree.Root()}, checkpoint)

			streamed := merkle.Hasher{Target: sequence}
			for _, leaf := range leaves[:size] {
				streamed.Add(leaf)
			}
			assert.Equal(t, proof.Hashes, streamed.Path())
		}
	}
}

func TestProveFindsARecordInALargeLog(t *testing.T) {
	log := newLog(t)
	burst(t, log, 2000, distinct)
	for sequence := int64(0); sequence < 2000; sequence += 37 {
		proof, err := log.Prove(t.Context(), sequence, 0)
		require.NoError(t, err)
		assert.Equal(t, sequence, sequenceOf([]byte(proof.Leaf)))
	}
}

func TestBadProofs(t *testing.T) {
	log := newLog(t)
	add(t, log, "a", "b", "c")
	for _, change := range []func(*Proof){
		func(p *Proof) { p.Leaf += " " },
		func(p *Proof) { p.Index = 0 },
		func(p *Proof) { p.Index = -1 },
		func(p *Proof) { p.Hashes[0][0]++ },
		func(p *Proof) { p.Hashes = nil },
		func(p *Proof) { p.Log[0]++ },
		func(p *Proof) { *p = Proof{} },
	} {
		proof, err := log.Prove(t.Context(), 1, 0)
		require.NoError(t, err)
		change(&proof)
		_, _, err = proof.Check()
		require.ErrorIs(t, err, ErrBadProof)
	}
	_, _, err := Proof{Format: 2}.Check()
	require.ErrorIs(t, err, durable.ErrNewerFormat)

	_, err = log.Prove(t.Context(), 3, 0)
	require.ErrorContains(t, err, "no record 3 among 3")
	_, err = log.Prove(t.Context(), 0, 4)
	require.ErrorContains(t, err, "no tree of 4")
	edit(t, log.path(treeFile), replacing(`"b"`, `"x"`))
	_, err = log.Prove(t.Context(), 1, 0)
	require.ErrorIs(t, err, ErrDamaged)
}
