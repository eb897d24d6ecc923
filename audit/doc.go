// Package audit keeps the append-only record of violations.
//
// Call [Open], then [Log.Append] for each violation and [Log.List] to read them
// back. Append writes to a private journal, in clear, with one fsync for all
// the callers that wait together. [Log.Seal], off the call's path, adds the
// redacted form of each new violation to a Merkle tree, and [Log.Span] hands
// that form out under a signed checkpoint. Nothing else may leave the machine,
// but for a [Log.Excerpt] to the hub of a team that its owner has joined.
// [Log.Verify] checks the whole log, and [Log.Prove] vouches for one record.
//
// Any number of goroutines and processes may use one folder at once. Every
// stored format carries a version and stays readable by later releases.
//
// # Records
//
// [Record] defines a leaf, [Checkpoint] a signed root, and [Proof] the proof of one record. Text is cut to
// 256 bytes (1,024 for the rule, 4,096 for the resource), and invalid UTF-8 becomes U+FFFD. A value that is not
// public is uploaded as a digest: "hmac:" and the first 32 hex digits of the HMAC-SHA-256, under the log's digest
// key, of the field's JSON key, a zero byte and the value. An empty value stays empty. The names in an adopted
// skill's manifest, and a team's skills and rules, are not public.
//
// # Floods
//
// Violations are alike if they differ only in time. The first 100 alike in a minute are separate records. The rest
// are synced like any other, and become one record with a count at the next sync, or at the first violation or
// shipment once they are a minute old. Guards may end the count sooner to ship, but only 4 times a minute between
// them. The sum of the counts is exact, also after a kill. Until then the record is listed last, as pending.
//
// The rates of about 500 kinds of violation are watched at once. Once the journal has grown by 600 MB in a UTC day,
// the rest of that day's violations are folded by skill, agent, reason and outcome into coarse records, at most 34
// a minute or a sync.
//
// # Files
//
// These are private:
//
//	violations.jsonl  the journal: each violation in clear, with a checksum
//	repeats.jsonl     a flood's violations in clear, until they are counted
//	allowed.jsonl     allowed calls in clear; not synced, and rotated to allowed.1.jsonl at 16 MiB
//	flood.bin         recent rates, the day's bytes and the journal's last sequence; if lost, it starts afresh
//	keys.json         the signing key and the digest key
//
// These are safe to share:
//
//	tree.jsonl        the redacted records; each line, less its line break, is a leaf
//	tree.json         the signed head of the tree, with the SHA-256 of the digest key
//	tree.hashes       the tree's stored hashes, which can be made again from the leaves
//	times.json        the latest time in each block of 16,384 sealed records, so that a search by time skips
//	                  old blocks, and any damage in them; the next seal can make it again
//	shipping.json     the batch that package anchor is sending
//	batches.jsonl     those that it has uploaded
//
// # Damage
//
// These are not damage: a torn last line, an unfinished seal, a bad tree.hashes, a journal that is deleted whole once
// it is sealed, and a .jsonl file saved with a byte order mark, CRLF or no final line break.
//
//   - A sealed record whose journal line is gone is listed from the tree, as redacted.
//   - An unsealed one, or damaged lines of repeats.jsonl, become a record with the outcome [Lost] and no time.
//   - Unsealed records that are cut from the end of a file go unnoticed if flood.bin is lost too.
//   - If tree.json is missing or old, the next seal takes up the later leaves that the journal or tree.hashes
//     vouches for. At any other leaf it stops with an error, and drops none.
//   - If a journal line differs from its leaf, or tree.jsonl or keys.json is damaged, shipping stops with an error.
//     Violations are still recorded.
//   - If a stopped process holds the journal's lock, [Log.Append] fails after 10 seconds.
package audit
