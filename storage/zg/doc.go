// Package zg keeps files on 0G Storage.
//
// [New] returns a [storage.Store]. Writing pays the Flow contract, and then sends
// each segment to a node of its shard. Reading asks the indexer's gateway, and
// then the nodes; it needs neither a key nor the chain. The indexer, the nodes
// and their addresses are not trusted.
//
// # Writing
//
//  1. The indexer lists its nodes. Those on another chain or Flow are dropped, and the rest must cover every shard.
//  2. A file that nodes say they have is read back. If it is whole, it costs nothing.
//  3. A file that is paid for but unfinished keeps its submission.
//  4. The rest, pruned files included, go in one batchSubmit, at the market's current price.
//  5. One node of each shard gets its segments. If it fails or is slow, the next is tried.
//  6. Put returns when a node of each shard has finalized each file, and has proved a segment of it.
//
// So that nothing is paid for twice, Put takes a lock, waits for the account's pending transactions and
// for nodes to catch up with the Flow, and keeps a note of each submission until the file is stored.
// Two gaps remain. Two machines that store the same new file at once both pay. A process that is killed
// before its receipt has no note, and pays again if nodes then conceal that submission.
//
// # Reading
//
// If the gateway fails, sends other bytes or is slow, the nodes are asked as well. Each segment comes with
// a proof, so a bad node only loses its turn. A root does not fix the number of zero bytes at the end of a
// file, so files that differ only in those are stored once, and each is read at the size asked for.
//
// HTTP 429 and 502 to 504 count as no answer. With Retry-After, that server is left alone for as long, up to
// 10 minutes. HTTPS_PROXY and HTTP_PROXY apply to the indexer and to nodes that are listed by IP address.
//
// # Limits
//
//	a file                               512 MiB; 16 MiB when read by root alone
//	nodes used from one list             64, of at most 1024 shards
//	until a slow source gets a rival     0.75 s, and 1 s more for each 2 MiB
//	one JSON-RPC request                 10 s, and 1 s more for each 64 KiB sent
//	a whole read                         30 s, and 1 s more for each 64 KiB
//	for nodes to catch up, or finalize   3 minutes each
//
// # What has been run
//
// The client has not been run against a public network. With the build tag "anvil", it is tested on 0G's own
// Flow and market contracts, with package zgtest's simulator for the indexer and the nodes. There, 0G's
// TypeScript SDK 1.2.8 downloads what the client uploads, and the reverse, for 16 sizes from 1 byte to 5 MB.
package zg
