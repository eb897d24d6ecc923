// Package ens reads and writes the text records of ENS names.
//
// [Client.TextsOf] reads through the Universal Resolver where there is one, and
// else by ENSIP-10; it refuses off-chain look-ups. [Client.SetTexts] writes
// under plain, wrapped and ENSv2 names, and [Client.CheckControl] and
// [Client.Plan] say beforehand whether it can and what it would send. Every
// method of [Client] normalises the names that it is given.
//
// # Reading
//
// Each eth_call runs the creation code of ENSReader, which is never deployed, for up to eight names.
// So the endpoint must take an eth_call without "to", and pass on revert data, in which the reader answers.
// A resolver that reverts, uses over 8 million gas or answers with over 32 KiB fails its own name and no other.
//
// # Writing
//
// Missing names are created for the publishing account, by the kind of the nearest name that exists:
//
//	plain                      each in the registry, with that name's resolver
//	wrapped                    each in the NameWrapper, without fuses, with that name's resolver
//	ENSv2 with a subregistry   the first is registered there, and its resolver answers for those below
//	ENSv2 without one          none; its resolver answers for them
//
// An update is one multicall of the records that differ. The setter is setText(bytes,string,string) if the
// resolver declares it by ERC-165, as later ENSv2 resolvers do, and else setText(bytes32,string,string).
// In those later resolvers, a name inherits a default record until its first write. That write therefore
// holds every text, but whatever else the name inherited, such as an address, is not copied.
// Where the Universal Resolver is ENSv2's, a write goes to version 1 only if ENSv2 forwards the name there.
//
// # What has been run
//
// Nothing has been run against a public network. With the build tag "anvil", the tests run on ENS's own
// bytecode for the registry and an old PublicResolver, and ethers reads back what is written. The rest
// are our stand-ins, in contracts/src/standin, which have the real signatures but simpler rules. They follow
// ensdomains/ens-contracts of October 2024 (NameWrapper, PublicResolver, Universal Resolver) and
// ensdomains/contracts-v2 of May 2026. That source was still changing, and which revision a network
// runs is unconfirmed. The gas of wrapped and ENSv2 steps is not measured on the real contracts.
package ens
