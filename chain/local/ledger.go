package local

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// replayBatch is how many blocks a replay applies between commits. It bounds
// memory, and the work lost when the replay is interrupted.
const replayBatch = 250

// position records which log the index follows, and how far.
type position struct {
	Log    common.Hash // the sum of the log's header
	Offset uint64      // with Sum, the mark after the last block applied
	Sum    common.Hash
	Head   uint64 // that block's number
	Seen   stamp  // the log when it was last known to be sound and fully applied
}

func (p *position) mark() mark { return mark{int64(p.Offset), p.Sum} }

func (p *position) moveTo(m mark) { p.Offset, p.Sum = uint64(m.Offset), m.Sum }

// stamp changes whenever a file is written.
type stamp struct{ Size, Modified uint64 }

func stampOf(info fs.FileInfo) stamp {
	return stamp{uint64(info.Size()), uint64(info.ModTime().UnixNano())}
}

// block is a block as the index keeps it, apart from its logs.
type block struct {
	Header *types.Header
	Tx     *types.Transaction `rlp:"nil"` // nil in the genesis block
	From   common.Address
	Status uint64
}

// ledger is the chain for the length of one request: the log, and the index
// that follows it.
type ledger struct {
	log   *txLog
	index *index
	at    position
}

// catchUp brings the index level with the log. That takes constant time unless
// the log was changed without the index, by a crash or from outside; then all
// of it is checked again.
func (l *ledger) catchUp(ctx context.Context) error {
	info, err := l.log.file.Stat()
	if err != nil {
		return err
	}
	if l.index.empty() {
		l.at.Log = l.log.start.Sum
		l.at.moveTo(l.log.start)
		l.index.put(positionTable.key(), &l.at)
		l.store(&block{Header: genesis(l.at.Log)}, nil)
	} else {
		l.index.need(positionTable.key(), &l.at)
	}
	if l.at.Log != l.log.start.Sum {
		return fmt.Errorf("%w: it belongs to another log", errBadIndex)
	}
	follows := l.log.has(l.at.mark())
	if follows && l.at.Seen == stampOf(info) {
		return nil
	}
	if err := l.log.verify(info.Size(), l.at.mark().Offset); err != nil {
		return err
	}
	if info.Size() < l.at.mark().Offset {
		return fmt.Errorf("%s was cut short: it had %d blocks; restore it from a backup, or delete %s to go on without the lost ones, revocations included",
			l.log.file.Name(), l.at.Head, l.index.db.Path())
	}
	if !follows {
		return fmt.Errorf("%w: it holds blocks that the log does not", errBadIndex)
	}
	// A writer that was killed may have left its record unsynced.
	if err := l.log.file.Sync(); err != nil && l.log.readOnly == nil {
		return err
	}
	l.at.Seen = stamp{}
	if _, err := l.log.scan(l.at.mark(), func(r record, end mark) error {
		if err := l.replay(r, end); err != nil || l.at.Head%replayBatch != 0 {
			return err
		}
		if err := l.commit(); err != nil {
			return err
		}
		return ctx.Err()
	}); err != nil {
		return err
	}
	l.at.Seen = stampOf(info)
	return l.commit()
}

func (l *ledger) replay(r record, end mark) error {
	number := l.at.Head + 1
	tx := new(types.Transaction)
	var made common.Hash
	err := tx.UnmarshalBinary(r.tx)
	if err == nil {
		made, err = l.apply(tx, r.time)
	}
	if err == nil && made != r.block {
		err = fmt.Errorf("its hash is now %s and was %s", made, r.block)
	}
	if err != nil {
		return fmt.Errorf("block %d of %s does not replay as it was mined; use the release that wrote it, "+
			"or move its folder away to start an empty chain: %w", number, l.log.file.Name(), err)
	}
	l.at.moveTo(end)
	return nil
}

// mine durably adds a block for each transaction that has none, and stops after one that fails.
// It returns how many have not failed.
func (l *ledger) mine(now time.Time, txs ...*types.Transaction) (passed int, err error) {
	head := l.at.Head
	for _, tx := range txs {
		if _, known := l.number(txNumbers, tx.Hash()); !known {
			if err := l.append(tx, now); err != nil {
				return passed, err // the next request indexes those before it
			}
			if l.block(l.at.Head).Status != types.ReceiptStatusSuccessful {
				break
			}
		}
		passed++
	}
	if l.at.Head == head {
		return passed, nil
	}
	info, err := l.log.file.Stat()
	if err == nil {
		l.at.Seen = stampOf(info)
		err = l.commit()
	}
	if err != nil {
		return passed, fmt.Errorf("transaction %s was mined but not indexed; sending it again is harmless: %w", txs[0].Hash(), err)
	}
	return passed, nil
}

// append runs a transaction as the next block, and writes that to the log.
func (l *ledger) append(tx *types.Transaction, now time.Time) error {
	if l.log.readOnly != nil {
		return l.log.readOnly
	}
	raw, err := tx.MarshalBinary()
	if err != nil {
		return err
	}
	r := record{time: l.pending(now).Time, tx: raw}
	if r.block, err = l.apply(tx, r.time); err != nil {
		return err
	}
	end, err := l.log.append(l.at.mark(), r)
	if err == nil {
		l.at.moveTo(end)
	}
	return err
}

func (l *ledger) commit() error {
	l.index.put(positionTable.key(), &l.at)
	return l.index.commit()
}

// store makes b the head of the chain.
func (l *ledger) store(b *block, logs []*types.Log) {
	number := b.Header.Number.Uint64()
	l.index.put(blockTable.at(number), b)
	l.index.put(eventTable.at(number), logs)
	for _, log := range logs {
		if len(log.Topics) > 0 {
			l.index.put(topicKey(log.Topics[0], number), true)
		}
	}
	l.index.put(blockNumbers.key(b.Header.Hash().Bytes()), number)
	if b.Tx != nil {
		l.index.put(txNumbers.key(b.Tx.Hash().Bytes()), number)
	}
	l.at.Head = number
}

func topicKey(topic common.Hash, number uint64) []byte {
	return binary.BigEndian.AppendUint64(topicTable.key(topic[:]), number)
}

// nextWith returns the first block from number on with a log whose first topic
// this is, or else one past the head.
func (l *ledger) nextWith(topic common.Hash, number uint64) uint64 {
	key := topicKey(topic, number)
	e := l.index.find(key)
	if bytes.Equal(e.key, key) {
		return number
	}
	if later, ok := bytes.CutPrefix(e.next, topicTable.key(topic[:])); ok {
		return binary.BigEndian.Uint64(later)
	}
	return l.at.Head + 1
}

// number looks a hash up in blockNumbers or txNumbers.
func (l *ledger) number(t table, hash common.Hash) (number uint64, found bool) {
	found = l.index.get(t.key(hash[:]), &number)
	return number, found
}

func (l *ledger) block(number uint64) *block {
	b := new(block)
	l.index.need(blockTable.at(number), b)
	return b
}

// logs returns the block's logs that match, each with its place in the chain.
func (l *ledger) logs(number uint64, match func(*types.Log) bool) []*types.Log {
	var all []*types.Log
	l.index.need(eventTable.at(number), &all)
	matches := []*types.Log{}
	for i, log := range all {
		if match(log) {
			log.Index = uint(i)
			matches = append(matches, log)
		}
	}
	if len(matches) > 0 {
		b := l.block(number)
		hash := b.Header.Hash()
		for _, log := range matches {
			log.BlockNumber, log.BlockHash, log.BlockTimestamp, log.TxHash = number, hash, b.Header.Time, b.Tx.Hash()
		}
	}
	return matches
}
