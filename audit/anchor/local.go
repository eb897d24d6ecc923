package anchor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// anchoredLogPath is a file that holds an [onchain.AuditLog] which the home has anchored.
// It is outside the audit folder, so that losing that folder is noticed.
func anchoredLogPath(home config.Home, log onchain.AuditLog) string {
	return home.Path("anchors", log.ID().String()+".json")
}

func saveAnchoredLog(home config.Home, log onchain.AuditLog) error {
	var noted onchain.AuditLog
	if err := durable.ReadJSON(anchoredLogPath(home, log), format, &noted); err == nil && noted == log || errors.Is(err, durable.ErrNewerFormat) {
		return err
	}
	return durable.WriteJSON(anchoredLogPath(home, log), format, log)
}

func anchoredLogs(home config.Home) (logs []onchain.AuditLog, _ error) {
	files, err := os.ReadDir(home.Path("anchors"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "0x") || filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var log onchain.AuditLog
		if err := durable.ReadJSON(home.Path("anchors", file.Name()), format, &log); err != nil {
			return nil, durable.IfDamaged(err, resync)
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// Local is a home's own log, to be compared with the network. It needs no key.
type Local struct {
	Log     *audit.Log
	Network Network
	Home    config.Home
}

// anchors returns what the chain holds of each log that the home has anchored, the
// largest first. If it has saved none, it asks for the one that it would anchor now.
func (l Local) anchors(ctx context.Context) (*onchain.Registry, []onchain.Anchor, error) {
	logs, err := anchoredLogs(l.Home)
	if err != nil {
		return nil, nil, err
	}
	if len(logs) == 0 {
		log, err := l.current(ctx)
		if durable.Forbidden(err) { // a read-only home that would need a key made has anchored nothing
			return nil, nil, nil
		} else if err != nil || log == (onchain.AuditLog{}) {
			return nil, nil, err
		}
		logs = append(logs, log)
	}
	_, registry, err := l.Network.AuditReader(ctx)
	anchors := make([]onchain.Anchor, len(logs))
	for i, log := range logs {
		if err == nil && registry != nil {
			anchors[i], err = registry.Anchor(ctx, log.ID())
		}
		anchors[i].AuditLog = log
	}
	slices.SortStableFunc(anchors, func(a, b onchain.Anchor) int { return cmp.Compare(b.Size, a.Size) })
	return registry, anchors, err
}

// current is zero without a record or a key.
func (l Local) current(ctx context.Context) (log onchain.AuditLog, err error) {
	if size, err := l.Log.Size(); size == 0 {
		return log, err
	}
	if log.Owner, err = l.Network.AuditOwner(ctx); err != nil || log.Owner == (common.Address{}) {
		return log, err
	}
	log.Key, err = l.Log.ID(ctx)
	return log, err
}

// Verify checks the home's files against each other, against the last upload and
// against every anchor. Damage is [audit.ErrDamaged]. What shows without the
// network is reported even if the network cannot be reached.
func (l Local) Verify(ctx context.Context) (Report, error) {
	// The chain is read first, so that the log can only be ahead of it.
	registry, anchors, unread := l.anchors(ctx)
	progress, err := readState(l.Log.Dir())
	unread = errors.Join(unread, err)
	var report Report
	var trusted []audit.Checkpoint
	if progress.Last.End.Size > 0 {
		trusted = append(trusted, progress.Last.Checkpoint)
	}
	for _, anchor := range anchors {
		if anchor.Size == 0 {
			continue
		}
		history, whole, err := registry.History(ctx, anchor)
		unread = errors.Join(unread, err)
		report.Anchors, report.AnchorsMissing = report.Anchors+len(history), report.AnchorsMissing || !whole
		for _, tree := range history {
			trusted = append(trusted, audit.Checkpoint{ID: anchor.Key, Size: tree.Size, Root: tree.Root})
		}
	}
	verified, err := l.Log.Verify(ctx, trusted...)
	if damage, ok := errors.AsType[*audit.Damage](err); ok && damage.Sequence == 0 {
		for _, anchor := range anchors {
			if anchor.Size > 0 && l.Log.Replaces(anchor.Key) {
				err = fmt.Errorf("%w\nthis home anchored %d records as the log %s; if you retired that log on purpose, delete %s",
					err, anchor.Size, anchor.ID(), anchoredLogPath(l.Home, anchor.AuditLog))
			}
		}
	}
	_, unlisted := shipments(l.Log.Dir())
	if err := cmp.Or(err, unlisted, unread); err != nil {
		return Report{}, err
	}
	report.Records, report.Lost = verified.Records, verified.Lost
	if anchor := withKey(anchors, verified.ID); !anchor.Key.IsZero() {
		report.Log, report.Owner, report.Anchored = anchor.ID(), anchor.Owner, anchor.Size
	}
	return report, nil
}

func withKey(anchors []onchain.Anchor, key storage.Hash) onchain.Anchor {
	for _, anchor := range anchors {
		if anchor.Key == key {
			return anchor
		}
	}
	return onchain.Anchor{}
}

// Prove proves that a record is under the newest anchor if that covers it, and
// else under a checkpoint that is signed now.
func (l Local) Prove(ctx context.Context, sequence int64) (_ Proof, anchored bool, _ error) {
	_, anchors, err := l.anchors(ctx)
	if err != nil {
		return Proof{}, false, err
	}
	proof, err := l.Log.Prove(ctx, sequence, 0)
	if err != nil {
		return Proof{}, false, err
	}
	anchor := withKey(anchors, proof.Log)
	if err := checkPrefix(ctx, l.Log, anchor.Tree); err != nil {
		return Proof{}, false, err
	}
	anchored = sequence < anchor.Size
	if anchored {
		proof, err = l.Log.Prove(ctx, sequence, anchor.Size)
	}
	return Proof{Proof: proof, Owner: anchor.Owner}, anchored, err
}

// Proof is an [audit.Proof] with the key "owner" added, from which the log's
// public id follows.
type Proof struct {
	audit.Proof
	Owner common.Address `json:"owner,omitzero"`
}

// ID returns the public id that the proof claims, or zero if it names no owner.
// Nobody without the log's signing key can make a sound proof with a given id.
func (p Proof) ID() storage.Hash {
	if p.Owner == (common.Address{}) {
		return storage.Hash{}
	}
	return onchain.AuditLog{Owner: p.Owner, Key: p.Log}.ID()
}
