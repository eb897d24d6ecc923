// Package teamlog holds the form in which a machine's violations reach its team's hub, and the checks of it.
//
// A machine sends its [audit] log as a [Stream] of batches. A [Batch] holds leaves under the log's own signed
// checkpoint, and beside each leaf its record in clear. The member's key signs all of that. The hub takes only a
// batch that extends what it has, so the machine cannot rewrite what it has sent. An admin's [Checker] holds the
// hub to the signatures and the roots, so the hub cannot either. The package uses no network.
//
// # When violations are sent
//
// The machine's log is the queue. A running guard sends within about a second, retries after a pause that grows
// to about 30 s, and spends up to 3 s as it closes, as do "run" and "leave". The hook sends in the background,
// after a violation and whenever it contacts the hub. A record whose clear line was erased or edited is sent redacted.
//
// # What can be proved
//
// "audit list --team" checks each batch, and warns of one that it leaves out. It lists records in the order in
// which they reached the hub. "audit verify --team" also checks that each log is whole, and still holds what it
// did at this admin's last check.
//
//   - If a machine's log is rewritten, restored, copied or moved aside, the hub keeps what it has, and the machine
//     goes on from the first record that differs. "hub status" and "audit verify --team" warn of that [Break].
//   - If the hub is restored from an older backup, each machine notices, warns, and sends the rest again.
//   - If one of the hub's files is lost or altered, "audit verify --team" names it and the machines whose records
//     are missing. "audit sync" on each sends them again.
//   - If the hub forges, edits or reassigns a record, its batch fails its signature.
//
// # What cannot
//
// Whoever controls a machine can withhold or falsify a violation before it is sent. A hub goes unnoticed if it
// withholds the end of a log from an admin who has never seen it, and tells the machine that it has it. A machine
// sends again only what it has sent since its last break, and one that is gone, as a CI job is, sends nothing.
package teamlog
