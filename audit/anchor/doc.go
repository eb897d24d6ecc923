// Package anchor ships an audit log, and lets anyone check what was shipped.
//
// A [Shipper] uploads batches of redacted records to storage, each linked to the
// one before, and anchors the tree's size and root on chain. Call [NewShipper],
// then [Shipper.Run] in the background or [Shipper.Sync] once. [Local] checks a
// home's log against its anchors. [Remote] reads any log by its public id, from
// the chain and storage alone.
//
// What is anchored is only ever read from the chain, so nothing on disk can be
// mistaken for the state of another deployment.
//
// # Batches
//
// A batch is JSON Lines: this header, and then up to 4 MiB of leaves, byte for byte.
//
//	{"format":1,"log":"0x…","first":120,"previous":{"root":"0x…","sha256":"0x…","size":41230},"checkpoint":"…"}
//
// "log" is the log's Ed25519 public key, and "checkpoint" a signed [audit.Checkpoint] of the tree up to the batch's
// last leaf. The log's public id is keccak256(abi.encode(owner, key)), where the owner is the account that anchors
// it. Given that id, a reader:
//
//  1. reads the key, size, root and last batch's reference from the contract's getAuditLog;
//  2. fetches that batch, checks its signature and count, and follows "previous" back to the batch whose "first" is 0;
//  3. hashes the leaves in order, and compares the root at each checkpoint and at each Anchored event.
//
// The earlier anchors stop the owner from rewriting history while growing it. If the endpoint does not serve them
// all, "audit verify" warns and sets anchorsMissing. [Remote] follows at most 1,000,000 batches, and fetches each twice.
//
// # Shipping
//
// A violation that follows a quiet spell is shipped within a second, and later ones after 30 seconds or 10,000
// records. A failure is retried after a pause that grows to about 5 minutes. A batch's bounds are fixed before its
// upload, so a retry sends the same bytes, and it reads the chain first, so it sends only what is missing. A
// transaction's highest cost is counted against the daily cap before it is sent, and corrected by its receipt.
//
// If the chain holds a larger or different tree, shipping stops with an error, and nothing is overwritten.
// [Shipper.Sync] uploads again what storage has lost, and rebuilds shipping.json and batches.jsonl from each other,
// the chain and storage. If batches.jsonl and the stored batches are both lost, it uploads the records in new
// batches, and fails until a new violation lets it anchor those.
//
// Crashes are tested by killing processes and by cutting files at every length, not by cutting the power. This has
// 8 processes write 100,000 violations through 100 kills and outages:
//
//	go test ./audit/anchor -run TestSoak -full-soak
package anchor
