// Package hub serves a team: its history, and the files that the history names. [Run] starts one.
//
// A hub keeps nothing of its own. All is in a [Backend]: the embedded chain and a folder, or engines
// that several replicas share. routes.go says who may ask for what, and package team who may make which change.
//
// # Routes
//
// Each needs "Authorization: Bearer TOKEN". A token is derived from a machine's secret, and cannot sign.
//
//	Route                     Least role          Does
//	GET  /v1/changes?after=N  an open link        gives the newest change's number and hash, and up to 1,000 after N
//	POST /v1/changes          that of the change  adds the next change, or answers 409 if another came first
//	GET  /v1/files/ROOT.SIZE  member              serves a manifest, archive, policy or report
//	PUT  /v1/files/ROOT.SIZE  publisher           takes one
//	POST /v1/violations       member              takes the next batch of a machine's violations
//	PUT  /v1/violations       member              takes again a batch that the hub has lost
//	GET  /v1/streams/STREAM   member              says how much of a machine's log the hub has
//	GET  /v1/violations       admin               lists the batches
//	GET  /v1/machines         admin               lists the machines
//	PUT  /v1/holdings         member              takes the versions that a machine has
//
// quota.go has the limits of rate. A client waits 5 s to connect, 10 s for a request, and 1 s more for each
// 64 KiB of a file.
//
// # Violations
//
// The batches that arrive together go into one private file, and one commit lists it in a ledger. Only then are
// they acknowledged. The embedded hub keeps these in hub/private and hub/ledger.db. Replicas keep them in the
// bucket's folder "private", beside "files", and in Redis, where a batch takes a few hundred bytes.
//
// Machines that share a token are told apart by name, and the 5,000 that were heard from last are listed for
// 30 days. Replicas learn of each other's machines within 5 s, and a hub that is killed forgets up to a minute
// of who was heard from.
//
// # Replicas
//
// The chain holds only hashes, sizes and times. A change is acknowledged a quarter of a second after it is in a
// block, by when every replica obeys it. If a replica dies while it sends a transaction, changes wait up to 3 s,
// and for that transaction to be mined. If the node loses acknowledged blocks, running replicas answer 503.
// Replicas share the hub's own certificate through the bucket, sealed under the account's key. Each route logs
// one failure in 30 s, however many requests fail.
//
// # Backups
//
// A backup has the same form for the embedded hub and for replicas. It refuses a folder that holds changes or
// violations which the hub lacks. A restore checks every signature and file, adds only what the hub lacks, and
// takes one transaction for each change. A restore or a move that was interrupted can be run again.
package hub
