// SPDX-License-Identifier: MIT
pragma solidity 0.8.37;

import {DevENSRegistry} from "../DevENSRegistry.sol";
import {INameWrapper} from "../INameWrapper.sol";
import {IResolver} from "../IResolver.sol";
import {StandInNames} from "./StandInNames.sol";

/// @title A stand-in for the resolvers that hold records, for tests
contract StandInResolver {
    /// @dev Public is today's PublicResolver: a name's owner writes, wrapped or not, and the registry's operators do
    /// not. The others are ENSv2's two revisions: wildcard resolvers that their deployer alone writes. In ByName,
    /// a name reads the root name's texts until its first write.
    enum Kind {
        Public,
        ByNode,
        ByName
    }

    Kind private immutable _kind;
    DevENSRegistry private immutable _registry;
    INameWrapper private immutable _wrapper;
    address private immutable _writer = msg.sender;
    mapping(bytes32 node => mapping(string key => string)) private _texts;
    mapping(bytes32 node => uint256) private _recordIds;
    uint256 private _records;

    error Refused();

    constructor(Kind kind, DevENSRegistry registry, INameWrapper wrapper) {
        (_kind, _registry, _wrapper) = (kind, registry, wrapper);
    }

    function setText(bytes32 node, string calldata key, string calldata value) external {
        address writer = _kind == Kind.Public ? _registry.owner(node) : _writer;
        if (writer == address(_wrapper)) writer = _wrapper.ownerOf(uint256(node));
        require(_kind != Kind.ByName && msg.sender == writer, Refused());
        _texts[node][key] = value;
    }

    function setText(bytes calldata name, string calldata key, string calldata value) external {
        require(_kind == Kind.ByName && msg.sender == _writer, Refused());
        bytes32 node = StandInNames.node(name);
        if (_recordIds[node] == 0) _recordIds[node] = ++_records;
        _texts[node][key] = value;
    }

    function multicall(bytes[] calldata calls) external returns (bytes[] memory results) {
        results = new bytes[](calls.length);
        for (uint256 i = 0; i < calls.length; ++i) {
            (bool ok,) = address(this).delegatecall(calls[i]); // solhint-disable-line avoid-low-level-calls
            require(ok, Refused());
        }
    }

    function text(bytes32 node, string calldata key) external view returns (string memory) {
        require(_kind != Kind.ByName, Refused());
        return _texts[node][key];
    }

    function resolve(bytes calldata name, bytes calldata data) external view returns (bytes memory) {
        require(_kind != Kind.Public && bytes4(data) == this.text.selector, Refused());
        (, string memory key) = abi.decode(data[4:], (bytes32, string));
        bytes32 node = StandInNames.node(name);
        if (_kind == Kind.ByName && _recordIds[node] == 0) node = 0;
        return abi.encode(_texts[node][key]);
    }

    function getRecordId(bytes32 node) external view returns (uint256) {
        require(_kind == Kind.ByName, Refused());
        return _recordIds[node];
    }

    function supportsInterface(bytes4 id) external view returns (bool) {
        if (id == IResolver.setText.selector) return _kind == Kind.ByName;
        return id == IResolver.resolve.selector && _kind != Kind.Public;
    }
}
