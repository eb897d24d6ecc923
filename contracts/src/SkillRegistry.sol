// SPDX-License-Identifier: MIT
pragma solidity 0.8.37;

import {AuditAnchors} from "./AuditAnchors.sol";

/// @title The append-only record of published skill manifests
/// @notice There is no administrator. An entry is keyed by its first publisher and its full ENS name together, so
/// nobody can take a name from anyone else; ENS says whose entry a name means.
contract SkillRegistry is AuditAnchors {
    /// @notice All that a reader needs to judge one version. Whatever does not exist reads as zero.
    struct SkillRecord {
        bytes32 deploymentId;
        address owner;
        address pendingOwner;
        uint32 versions;
        uint32 revokedThrough;
        uint32 version;
        uint32 size;
        bool revoked;
        bytes32 manifestHash;
        bytes32 storageRoot;
    }

    /// @notice One attester's verdict on a manifest, and where its report is stored.
    struct Attestation {
        bool exists;
        uint8 verdict;
        uint32 reportSize;
        bytes32 reportRoot;
        bytes32 reportHash;
    }

    /// @notice Where to find an entry's Registered event, which has its name. Storing the name would cost more gas.
    struct Registration {
        address publisher;
        uint64 blockNumber;
        bytes4 nameHashPrefix;
    }

    /// @dev Left unwritten while it would say "one version, owned by the publisher". Read it through _header.
    struct Header {
        address owner;
        uint32 versions;
        uint32 revokedThrough;
    }

    /// @dev Shared by all of an entry's versions that have the same hash.
    struct Manifest {
        bytes32 storageRoot;
        uint32 size;
        uint32 lastVersion;
        bool revoked;
    }

    struct Entry {
        Header header;
        address pendingOwner;
        mapping(uint32 version => bytes32 manifestHash) hashes;
        mapping(bytes32 manifestHash => Manifest) manifests;
    }

    uint256 private constant MAX_NAME_BYTES = 255;

    /// @notice Tells this deployment from another at the same address, as on a restarted development chain.
    bytes32 public immutable deploymentId;

    mapping(bytes32 id => Entry) private _entries;
    mapping(bytes32 manifestHash => mapping(address attester => Attestation)) private _attestations;
    mapping(bytes32 manifestHash => address[]) private _attesters;
    mapping(uint256 number => Registration) private _registrations;
    /// @dev Numbers count from 1, so that the deployer pays for this slot and the first publisher does not.
    uint256 private _nextRegistration = 1;

    event Registered(bytes32 indexed id, bytes32 indexed nameHash, address indexed publisher, string name);
    event Published(bytes32 indexed id, bytes32 indexed manifestHash, uint32 version, bytes32 storageRoot, uint32 size);
    event Revoked(bytes32 indexed id, bytes32 indexed manifestHash, uint32 version);
    event RevokedAll(bytes32 indexed id, uint32 throughVersion);
    event OwnershipOffered(bytes32 indexed id, address indexed owner, address indexed pendingOwner);
    event OwnershipTransferred(bytes32 indexed id, address indexed previousOwner, address indexed owner);
    event Attested(
        bytes32 indexed manifestHash,
        address indexed attester,
        uint8 verdict,
        bytes32 reportRoot,
        bytes32 reportHash,
        uint32 reportSize
    );
    event AttestationWithdrawn(bytes32 indexed manifestHash, address indexed attester);

    error InvalidName();
    error EmptyReference();
    error UnknownEntry();
    error UnknownVersion(uint32 version);
    error UnknownAttestation();
    error NotPublisher(address publisher);
    error NotOwner(address owner);
    error NotPendingOwner(address pendingOwner);
    error WrongVersion(uint32 next);
    error ManifestUnchanged(uint32 version);
    error ManifestRevoked(bytes32 manifestHash);
    error ReferenceMismatch(bytes32 storageRoot, uint32 size);

    /// @param randomId 32 random bytes, which become the deploymentId.
    constructor(bytes32 randomId) {
        deploymentId = randomId;
    }

    /// @notice Appends a version. Version 1 creates the entry, and must come from the publisher; later ones must come
    /// from the owner. An earlier hash may come back, with the same root and size, unless it is revoked.
    /// @param version The number that the new version must get, so that a racing or replayed call reverts.
    function publish(
        address publisher,
        string calldata name,
        uint32 version,
        bytes32 manifestHash,
        bytes32 storageRoot,
        uint32 size
    ) external {
        require(manifestHash != 0 && storageRoot != 0 && size != 0, EmptyReference());
        bytes32 id = entryId(publisher, name);
        Entry storage entry = _entries[id];
        if (entry.hashes[1] == 0) {
            require(version == 1, WrongVersion(1));
            _register(id, publisher, name);
        } else {
            Header memory header = _ownedHeader(entry, publisher);
            require(version == header.versions + 1, WrongVersion(header.versions + 1));
            _checkSuccessor(entry.manifests[manifestHash], header, manifestHash, storageRoot, size);
            header.versions = version;
            entry.header = header;
        }
        entry.hashes[version] = manifestHash;
        entry.manifests[manifestHash] = Manifest(storageRoot, size, version, false);
        emit Published(id, manifestHash, version, storageRoot, size);
    }

    /// @notice Revokes the version's hash in this entry for good, and so every version that has it.
    function revoke(address publisher, string calldata name, uint32 version) external {
        bytes32 id = entryId(publisher, name);
        Entry storage entry = _entries[id];
        _ownedHeader(entry, publisher);
        bytes32 manifestHash = entry.hashes[version];
        require(manifestHash != 0, UnknownVersion(version));
        entry.manifests[manifestHash].revoked = true;
        emit Revoked(id, manifestHash, version);
    }

    /// @notice Revokes every hash published so far in this entry, for good. New hashes may follow.
    function revokeAll(address publisher, string calldata name) external {
        bytes32 id = entryId(publisher, name);
        Entry storage entry = _entries[id];
        Header memory header = _ownedHeader(entry, publisher);
        header.revokedThrough = header.versions;
        entry.header = header;
        emit RevokedAll(id, header.versions);
    }

    /// @notice Offers the entry to newOwner, in place of any earlier offer. The zero address cancels the offer.
    function transferOwnership(address publisher, string calldata name, address newOwner) external {
        bytes32 id = entryId(publisher, name);
        Entry storage entry = _entries[id];
        _ownedHeader(entry, publisher);
        entry.pendingOwner = newOwner;
        emit OwnershipOffered(id, msg.sender, newOwner);
    }

    /// @notice Takes an entry that was offered to the caller. The entry keeps its id and its first publisher.
    function acceptOwnership(address publisher, string calldata name) external {
        bytes32 id = entryId(publisher, name);
        Entry storage entry = _entries[id];
        require(msg.sender == entry.pendingOwner, NotPendingOwner(entry.pendingOwner));
        Header memory header = _header(entry, publisher);
        emit OwnershipTransferred(id, header.owner, msg.sender);
        header.owner = msg.sender;
        entry.header = header;
        delete entry.pendingOwner;
    }

    /// @notice Records the caller's verdict on a manifest, in place of their earlier one. The registry gives verdicts
    /// no meaning: each reader chooses whose attestations count.
    function attest(bytes32 manifestHash, uint8 verdict, bytes32 reportRoot, bytes32 reportHash, uint32 reportSize)
        external
    {
        require(manifestHash != 0 && reportRoot != 0 && reportHash != 0 && reportSize != 0, EmptyReference());
        // A withdrawn attestation keeps its size, so an account is listed once.
        if (_attestations[manifestHash][msg.sender].reportSize == 0) _attesters[manifestHash].push(msg.sender);
        _attestations[manifestHash][msg.sender] = Attestation(true, verdict, reportSize, reportRoot, reportHash);
        emit Attested(manifestHash, msg.sender, verdict, reportRoot, reportHash, reportSize);
    }

    /// @notice Removes the caller's attestation.
    function withdrawAttestation(bytes32 manifestHash) external {
        require(_attestations[manifestHash][msg.sender].exists, UnknownAttestation());
        _attestations[manifestHash][msg.sender].exists = false;
        emit AttestationWithdrawn(manifestHash, msg.sender);
    }

    /// @notice Returns the attester's current attestation, which is all zero if there is none.
    function getAttestation(bytes32 manifestHash, address attester) external view returns (Attestation memory current) {
        if (_attestations[manifestHash][attester].exists) current = _attestations[manifestHash][attester];
    }

    /// @notice Returns, for each manifest, the first accounts that have ever attested to it, oldest first.
    function getAttesters(bytes32[] calldata manifestHashes, uint32 most)
        external
        view
        returns (address[][] memory attesters)
    {
        attesters = new address[][](manifestHashes.length);
        for (uint256 i = 0; i < attesters.length; ++i) {
            address[] storage all = _attesters[manifestHashes[i]];
            address[] memory first = new address[](_min(all.length, most));
            for (uint256 j = 0; j < first.length; ++j) {
                first[j] = all[j];
            }
            attesters[i] = first;
        }
    }

    /// @notice Returns the number of entries, and one page of their registrations, oldest first.
    function getRegistrations(uint64 skip, uint32 most)
        external
        view
        returns (uint64 total, Registration[] memory page)
    {
        total = uint64(_nextRegistration - 1);
        page = new Registration[](_min(total - _min(total, skip), most));
        for (uint256 i = 0; i < page.length; ++i) {
            page[i] = _registrations[skip + i + 1];
        }
    }

    /// @notice Describes an entry and one of its versions; version 0 means the latest. It never reverts.
    function getSkillRecord(address publisher, string calldata name, uint32 version)
        external
        view
        returns (SkillRecord memory)
    {
        Entry storage entry = _entries[entryId(publisher, name)];
        Header memory header = _header(entry, publisher);
        return _record(entry, header, version == 0 ? header.versions : version);
    }

    /// @notice Describes an entry and the latest of its versions that has this hash. It never reverts.
    function getSkillRecordByHash(address publisher, string calldata name, bytes32 manifestHash)
        external
        view
        returns (SkillRecord memory)
    {
        Entry storage entry = _entries[entryId(publisher, name)];
        return _record(entry, _header(entry, publisher), entry.manifests[manifestHash].lastVersion);
    }

    /// @notice Returns the id under which events speak of an entry.
    function entryId(address publisher, string calldata name) public pure returns (bytes32) {
        return keccak256(abi.encode(publisher, keccak256(bytes(name))));
    }

    function _register(bytes32 id, address publisher, string calldata name) private {
        require(msg.sender == publisher, NotPublisher(publisher));
        require(bytes(name).length != 0 && bytes(name).length <= MAX_NAME_BYTES, InvalidName());
        bytes32 nameHash = keccak256(bytes(name));
        _registrations[_nextRegistration] = Registration(publisher, uint64(block.number), bytes4(nameHash));
        ++_nextRegistration;
        emit Registered(id, nameHash, publisher, name);
    }

    function _checkSuccessor(
        Manifest storage known,
        Header memory header,
        bytes32 manifestHash,
        bytes32 storageRoot,
        uint32 size
    ) private view {
        if (known.lastVersion == 0) return;
        require(!_isRevoked(known, header), ManifestRevoked(manifestHash));
        require(known.lastVersion != header.versions, ManifestUnchanged(header.versions));
        require(
            known.storageRoot == storageRoot && known.size == size, ReferenceMismatch(known.storageRoot, known.size)
        );
    }

    function _header(Entry storage entry, address publisher) private view returns (Header memory header) {
        header = entry.header;
        if (header.versions == 0 && entry.hashes[1] != 0) header = Header(publisher, 1, 0);
    }

    /// @dev Reverts unless the caller owns the entry.
    function _ownedHeader(Entry storage entry, address publisher) private view returns (Header memory header) {
        header = _header(entry, publisher);
        require(header.versions != 0, UnknownEntry());
        require(msg.sender == header.owner, NotOwner(header.owner));
    }

    /// @dev A revoked hash cannot come back, so the last version of one that revokeAll reached stays within its mark.
    function _isRevoked(Manifest storage manifest, Header memory header) private view returns (bool) {
        return manifest.revoked || manifest.lastVersion <= header.revokedThrough;
    }

    function _record(Entry storage entry, Header memory header, uint32 version)
        private
        view
        returns (SkillRecord memory record)
    {
        record.deploymentId = deploymentId;
        record.owner = header.owner;
        record.pendingOwner = entry.pendingOwner;
        record.versions = header.versions;
        record.revokedThrough = header.revokedThrough;
        record.manifestHash = entry.hashes[version];
        if (record.manifestHash != 0) {
            Manifest storage manifest = entry.manifests[record.manifestHash];
            record.version = version;
            record.storageRoot = manifest.storageRoot;
            record.size = manifest.size;
            record.revoked = _isRevoked(manifest, header);
        }
    }

    function _min(uint256 a, uint256 b) private pure returns (uint256) {
        return a < b ? a : b;
    }
}
