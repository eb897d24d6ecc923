package audit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	digestPrefix = "hmac:"
	reasonLost   = "RECORD_LOST"
)

// These are ClawGuard's own words, so they may be uploaded in clear.
var (
	publicModes   = []string{"strict", "enforce", "permissive", "audit", "debug"}
	publicReasons = []string{
		"NOT_IN_ALLOWED_TOOLS", "IN_BLOCKED_TOOLS", "OUT_OF_SCOPE", "POLICY_DENIED", "UNREADABLE_CALL",
		"CONFIRMATION_REQUIRED", "SESSION_LIMIT_EXCEEDED", "FETCH_ERROR", "VERIFICATION_FAILED", "SESSION_STOPPED", "MANIFEST_NOT_FOUND",
		"MANIFEST_TAMPERED", "SKILL_REVOKED", reasonLost,
	}
)

// redactor turns the journal's entries into what may be uploaded.
//
// A digest is "hmac:" and the first 32 hex digits of the HMAC-SHA-256, under
// the log's digest key, of the field's JSON key, a zero byte and the value.
// An empty value stays empty.
type redactor struct{ mac hash.Hash }

func newRedactor(k keys) redactor { return redactor{hmac.New(sha256.New, k.Digest[:])} }

// each is [journal.each] for redacted records. It reads and redacts them on another goroutine
// while visit runs, since those are over half of a seal's work.
func (r redactor) each(j journal, offset, next int64, visit func(Record) bool) (err error) {
	const batchSize = 256
	batches := make(chan []Record, 2)
	var stopped atomic.Bool
	go func() {
		defer close(batches)
		var batch []Record
		err = j.each(offset, next, Filter{}, func(e entry) bool {
			batch = append(batch, r.redact(e))
			if len(batch) == batchSize {
				batches <- batch
				batch = make([]Record, 0, batchSize)
			}
			return !stopped.Load()
		})
		batches <- batch
	}()
	for batch := range batches {
		for _, record := range batch {
			if !stopped.Load() && !visit(record) {
				stopped.Store(true)
			}
		}
	}
	return err
}

// redact names each field that it keeps, so that a new one is private until it
// is added here.
func (r redactor) redact(e entry) Record {
	return Record{
		Format:        format,
		Sequence:      e.Sequence,
		Timestamp:     e.Timestamp,
		SkillID:       r.field("skillId", e.SkillID, e.Public&PublicSkill != 0),
		BlockedTool:   r.field("blockedTool", e.BlockedTool, e.Public&PublicTool != 0),
		AgentID:       r.field("agentId", e.AgentID, e.Public&PublicAgent != 0),
		SessionID:     r.field("sessionId", e.SessionID, false),
		Reason:        r.field("reason", e.Reason, slices.Contains(publicReasons, e.Reason)),
		Resource:      r.field("resource", e.Resource, false),
		Rule:          r.field("rule", e.Rule, e.Public&PublicRule != 0),
		Mode:          r.field("mode", e.Mode, slices.Contains(publicModes, e.Mode)),
		Outcome:       e.Outcome,
		ManifestHash:  e.ManifestHash,
		StateHash:     r.field("stateHash", e.StateHash, false),
		Count:         e.Count,
		LastTimestamp: e.LastTimestamp,
		Coarse:        e.Coarse,
	}
}

// field also digests a public value that would pass for a digest.
func (r redactor) field(key, value string, public bool) string {
	if value == "" || public && !strings.HasPrefix(value, digestPrefix) {
		return value
	}
	r.mac.Reset()
	r.mac.Write([]byte(key + "\x00" + value))
	return digestPrefix + hex.EncodeToString(r.mac.Sum(nil)[:16])
}
