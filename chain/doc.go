// Package chain reads from an EVM chain and sends transactions to it, through
// endpoints that may be slow, limited or behind.
//
// Get a [Client] from [Dial] or [NewClient]. Reading needs nothing more;
// writing goes through a [Sender]. A call fails with a [*RevertError] when the
// contract refused it, and with [ErrNoContract] when there is none. Any other
// failure of a read means that the chain gave no usable answer.
//
// # Faults in reading
//
// A request follows no redirect, and may take 30 s and 16 MiB. Retries stay within the caller's deadline.
//
//   - The chain id is checked on the first request, after an outage and before each transaction.
//   - An endpoint whose newest block is over 3 minutes old counts as unreachable, but on a development chain.
//   - After a rate limit, as a 429 or inside a 200, the unanswered requests are repeated up to 7 times,
//     over about 10 s or as Retry-After says. A wait that would pass the deadline fails at once.
//   - A 5xx, a failed connection or "too busy" is retried twice within half a second.
//   - Batches of 100 shrink until the endpoint takes them, and so do ranges of blocks in a search for logs.
//   - After a transaction, reads wait up to 3 s for a lagging node to show it.
//
// # Faults in sending
//
// Processes that share a key and a lock folder take turns, each until its receipt. Nothing is sent that
// would revert, costs more than the balance, or calls an address without code. Every retry has the same
// nonce, so at most one is paid for. Another nonce is tried only if the endpoint refused the first outright.
//
//   - If the answer to a send is lost, or the pool drops the transaction, the same bytes are sent again.
//   - After an error that is no known refusal, the transaction may have been sent, so it stays on record.
//   - While it is stuck, its fees rise by half every 30 s, or to the going rate, up to 4 times the first
//     offer. After 3 minutes the send fails with the hash.
//   - One that a killed process left pending is taken over. One that a wallet or another machine
//     left is waited for, up to 3 minutes, and never replaced.
//   - If the nonce is used and no receipt comes in 30 s, the send fails, and nothing more is sent.
//   - A receipt counts only if its block is canonical. Finality is not waited for.
//
// # Fees
//
// The gas limit is the estimate plus a quarter. A transaction offers twice the base fee plus the suggested
// tip. On 0G's chains the tip is at least 2 gwei, the minimum that other projects report from their nodes.
// A chain with no base fee gets a legacy transaction at eth_gasPrice.
//
// Each fault is tested on loopback, in front of the embedded chain or anvil, and none on a public network.
package chain
