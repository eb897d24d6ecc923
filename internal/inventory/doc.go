// Package inventory reads the files of a home folder, and names those that cannot
// be used. The home's tests are here too: each kind of damage to each file, and the
// homes that earlier releases wrote.
//
// [Check] reads the audit log whole up to 100,000 records, and hashes up to 64 MiB of stored files.
//
// # Formats
//
// Pins, snapshots, gists, installs, grants, usage, needs, checked/, MCP pins, deployments, submissions, the local
// keys and the .json files of the team and the log are {"format": 1, "data": …, "check": …}. Needs have format 2.
// [durable.AppendCheck] defines the check. The others are:
//
//	Files                                      Version                    Damage shows in
//	config.yaml, policy.d/                     version: 1                 strict parsing
//	sessions, violations.jsonl, repeats.jsonl  "format": 1                check
//	tree.jsonl                                 "format": 1                the signed root
//	batches.jsonl, team/history.jsonl          "format": 1                a chain of hashes
//	allowed.jsonl, clawguard.lock              "format": 1                parsing
//	manifests/, storage/, tickets/,            its schema or format       the file's name, which is its hash
//	team/policies/, team/blocked/, hub/private/
//	keys/                                      keystore version 3         its MAC
//	local/chain.log                            1, in its header           a chain of SHA-256 sums
//	hub/ledger.db                              bbolt's, and table names   audit verify --team
//	sidecar/                                   1, in its file "head"      CRC-32
//	local/chain.index, audit/flood.bin         1; any other is made anew  CRC-32
//	epoch, audit/tree.hashes                   none
//
// The settings and the policy have no checksum, so one that is cut short and still valid is read as it stands. An
// empty policy file is an error, but a guard gives one that has just been emptied 100 ms to be written again.
//
// Pins are in pins/DEPLOYMENT, under the random id of one deployment of the registry, so a restarted anvil starts
// afresh. In locks/, *.pending is a transaction under way, wanted/ holds the versions that a hook wants confirmed,
// and "adopting" the embedded chain's state before an adoption in the background. An empty *.lost file, there or in
// usage/, marks a note of use that could not be stored.
//
// # When the clock jumps
//
//   - A snapshot from the future is stale, like an old one, and is fetched again.
//   - Audit records keep their order, which is their sequence, and the time that the clock gave.
//   - When it goes back, what was spent of the daily caps stays spent until the next 00:00 UTC.
//   - After 30 days without use, a host's session that has a declared skill or a count is put away as KEY.json.idle,
//     and taken up if its chat resumes. Any other is deleted.
//   - A block of the embedded chain is never older than the one before.
//   - A running guard times its snapshots and sessions by a monotonic clock.
package inventory
