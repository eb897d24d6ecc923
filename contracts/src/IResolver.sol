// SPDX-License-Identifier: MIT
pragma solidity 0.8.37;

/// @title What ClawGuard calls on a resolver, beyond what DevResolver has
interface IResolver {
    /// @notice The setter of later ENSv2 resolvers, which takes a DNS-encoded name.
    function setText(bytes calldata name, string calldata key, string calldata value) external;

    /// @notice Later ENSv2 resolvers answer 0 for a name that has no record of its own, and so reads the default one.
    function getRecordId(bytes32 node) external view returns (uint256);

    /// @notice ENSIP-10.
    function resolve(bytes calldata name, bytes calldata data) external view returns (bytes memory);

    /// @notice Says which resolver this one forwards to, as ENSv2's mirror of version 1 does.
    function getResolver(bytes calldata name) external view returns (address resolver, bool offchain);
}
