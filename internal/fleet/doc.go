// Package fleet holds what the replicas of a sidecar share: counts of calls, and
// small tables of values that expire. [NewLocal] serves a sidecar that runs alone,
// and [NewRedis] a fleet, whose audit logs [Mirror] copies and [Logs] reads.
// The replicas of a hub share a [Ledger], in which nothing expires.
//
// # A sidecar alone
//
// Counts are in a sparse file of 64 MiB, and stops and active skills may take 256 MiB. Sidecars with the same
// folder share them, and take turns of 2 ms at it. Nothing is evicted. Sessions age by the minutes in which a
// sidecar runs, so a jump of the date changes nothing. A power cut loses no stop or activation that was answered.
// If a file is damaged, the sidecar does not start, or denies the calls that need it. If the folder cannot be
// written, calls with a limit are denied, and so is a session whose stop is not yet stored.
//
// # Redis
//
// A URL is redis://[USER:PASSWORD@]HOST[:PORT][/DB], the same with rediss, valkey or valkeys, or
// unix://[USER:PASSWORD@]/PATH[?db=DB]. Every key starts with "clawguard:v1:", and expires by the server's clock.
// A server that may evict keys, or has no append-only file, is refused at the start or within about a minute of
// the change, unless it denies INFO. An allowed call takes two round trips, and a denial three.
//
//   - While Redis is down, or after it has hung for 1 s, calls that need it are denied. A full server denies those
//     that need to write. A replica starts even so, but not with a wrong password.
//   - When it comes back, replicas recover within about a second, and copy the violations of the outage.
//   - A session that is stopped meanwhile is stopped on that replica, which stores it at the session's next call.
//   - If an answer is lost, the call is denied and the operation is not repeated. It may have been counted.
//   - If a replica is killed, the questions for which its requests waited end within 5 s.
//   - What Redis loses, as in a failover to a replica that lags, is undone: calls can be spent again, stops and
//     active skills are gone, and an approval or an unexpired mandate can serve again. No violation is lost.
//
// # Copies of audit logs
//
// A replica writes a violation to its own log, waits up to 1 s to copy it to Redis, and then answers. After an
// outage it catches up from its disk. Replicas may share a home folder, and so a log, if each has its own socket.
// A copy holds a log's newest 100,000 records, within 64 MiB, until 30 days after the log last changed. So many
// short records take about 25 MB.
//
// A listed record has two more fields. "log" is its log's public id, or the signing key until that log is first
// anchored. "proof" is pending, sealed, anchored or unconfirmed. A copy is only the replica's word, and has no
// storageRoot. The evidence is each replica's own log, which others can check once it is anchored on a shared chain.
package fleet
