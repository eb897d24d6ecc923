// SPDX-License-Identifier: MIT
pragma solidity 0.8.37;

import {SkillRegistry} from "../src/SkillRegistry.sol";
import {Harness} from "./Harness.sol";

contract SkillRegistryTest is Harness {
    bytes32 private constant DEPLOYMENT = keccak256("deployment");
    bytes32 private constant A = keccak256("a");
    bytes32 private constant B = keccak256("b");
    bytes32 private constant ID = keccak256(abi.encode(ALICE, keccak256(bytes(NAME))));

    SkillRegistry private _registry;

    function setUp() public {
        _registry = new SkillRegistry(DEPLOYMENT);
        _become(ALICE);
    }

    function testRegisteringAnnouncesTheNameAndTheVersion() public {
        VM.expectEmit();
        emit SkillRegistry.Registered(ID, keccak256(bytes(NAME)), ALICE, NAME);
        VM.expectEmit();
        emit SkillRegistry.Published(ID, A, 1, _root(A), 100);
        _publish(1, A);
        VM.assertEq(_registry.entryId(ALICE, NAME), ID);
    }

    function testOnlyThePublisherCreatesAnEntry() public {
        _become(BOB);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.NotPublisher.selector, ALICE));
        _publish(1, A);

        _registry.publish(BOB, NAME, 1, B, _root(B), 100);
        VM.assertEq(_record(0).versions, 0);
        _become(ALICE);
        _publish(1, A);
        VM.assertEq(_registry.getSkillRecord(BOB, NAME, 0).manifestHash, B);
    }

    function testNamesAndReferencesAreChecked() public {
        VM.expectRevert(SkillRegistry.InvalidName.selector);
        _registry.publish(ALICE, "", 1, A, A, 1);
        VM.expectRevert(SkillRegistry.InvalidName.selector);
        _registry.publish(ALICE, string(new bytes(256)), 1, A, A, 1);
        _registry.publish(ALICE, string(new bytes(255)), 1, A, A, 1);

        VM.expectRevert(SkillRegistry.EmptyReference.selector);
        _registry.publish(ALICE, NAME, 1, 0, A, 1);
        VM.expectRevert(SkillRegistry.EmptyReference.selector);
        _registry.publish(ALICE, NAME, 1, A, 0, 1);
        VM.expectRevert(SkillRegistry.EmptyReference.selector);
        _registry.publish(ALICE, NAME, 1, A, A, 0);
    }

    function testAHashComesBackOnlyLaterAndUnaltered() public {
        _publish(1, A);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.ManifestUnchanged.selector, 1));
        _publish(2, A);
        _publish(2, B);

        bytes memory mismatch = abi.encodeWithSelector(SkillRegistry.ReferenceMismatch.selector, _root(A), 100);
        VM.expectRevert(mismatch);
        _registry.publish(ALICE, NAME, 3, A, _root(B), 100);
        VM.expectRevert(mismatch);
        _registry.publish(ALICE, NAME, 3, A, _root(A), 101);

        _publish(3, A);
        VM.assertEq(_registry.getSkillRecordByHash(ALICE, NAME, A).version, 3);
    }

    function testRevokeCoversTheHashForGood() public {
        _publish(1, A);
        _publish(2, B);
        _publish(3, A);
        VM.expectEmit();
        emit SkillRegistry.Revoked(ID, A, 1);
        _registry.revoke(ALICE, NAME, 1);
        VM.assertTrue(_record(1).revoked && !_record(2).revoked && _record(3).revoked);

        _publish(4, B);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.ManifestRevoked.selector, A));
        _publish(5, A);
    }

    function testRevokeAllLeavesRoomOnlyForNewHashes() public {
        _publish(1, A);
        VM.expectEmit();
        emit SkillRegistry.RevokedAll(ID, 1);
        _registry.revokeAll(ALICE, NAME);
        _publish(2, B);
        VM.assertTrue(_record(1).revoked && !_record(2).revoked);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.ManifestRevoked.selector, A));
        _publish(3, A);
    }

    function testRevocationStaysInItsEntry() public {
        _publish(1, A);
        _become(BOB);
        _registry.publish(BOB, NAME, 1, A, _root(A), 100);
        _registry.revoke(BOB, NAME, 1);
        _registry.revokeAll(BOB, NAME);
        VM.assertEq(_record(1).revoked, false);
    }

    function testRevokingNeedsSomethingToRevoke() public {
        VM.expectRevert(SkillRegistry.UnknownEntry.selector);
        _registry.revokeAll(ALICE, NAME);
        _publish(1, A);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.UnknownVersion.selector, 0));
        _registry.revoke(ALICE, NAME, 0);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.UnknownVersion.selector, 2));
        _registry.revoke(ALICE, NAME, 2);
    }

    function testOwnershipMovesInTwoSteps() public {
        _publish(1, A);
        VM.expectEmit();
        emit SkillRegistry.OwnershipOffered(ID, ALICE, BOB);
        _registry.transferOwnership(ALICE, NAME, BOB);
        VM.assertEq(_record(0).owner, ALICE);

        _become(BOB);
        VM.expectEmit();
        emit SkillRegistry.OwnershipTransferred(ID, ALICE, BOB);
        _registry.acceptOwnership(ALICE, NAME);
        _publish(2, B);

        _become(ALICE);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.NotOwner.selector, BOB));
        _publish(1, B);
    }

    function testAnOfferCanBeCancelled() public {
        _publish(1, A);
        _registry.transferOwnership(ALICE, NAME, BOB);
        _registry.transferOwnership(ALICE, NAME, address(0));
        _become(BOB);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.NotPendingOwner.selector, address(0)));
        _registry.acceptOwnership(ALICE, NAME);
    }

    function testAnAttesterChangesOnlyTheirOwnAttestation() public {
        VM.expectRevert(SkillRegistry.EmptyReference.selector);
        _registry.attest(A, 1, 0, B, 9);
        VM.expectEmit();
        emit SkillRegistry.Attested(A, ALICE, 1, _root(B), B, 9);
        _registry.attest(A, 1, _root(B), B, 9);

        _become(BOB);
        VM.expectRevert(SkillRegistry.UnknownAttestation.selector);
        _registry.withdrawAttestation(A);
        _registry.attest(A, 2, B, B, 9);
        VM.expectEmit();
        emit SkillRegistry.AttestationWithdrawn(A, BOB);
        _registry.withdrawAttestation(A);

        VM.assertEq(abi.encode(_registry.getAttestation(A, BOB)), new bytes(5 * 32));
        VM.assertEq(_registry.getAttestation(A, ALICE).verdict, 1);
    }

    function testAnAttesterIsListedOnce() public {
        _registry.attest(A, 1, B, B, 9);
        _registry.attest(A, 2, B, B, 9);
        _registry.withdrawAttestation(A);
        _become(BOB);
        _registry.attest(A, 1, B, B, 9);
        _become(ALICE);
        _registry.attest(A, 1, B, B, 9);

        bytes32[] memory manifests = new bytes32[](2);
        (manifests[0], manifests[1]) = (B, A);
        address[][] memory attesters = _registry.getAttesters(manifests, 9);
        VM.assertEq(attesters[0].length, 0);
        VM.assertEq(abi.encodePacked(attesters[1]), abi.encode(ALICE, BOB));
        VM.assertEq(abi.encodePacked(_registry.getAttesters(manifests, 1)[1]), abi.encode(ALICE));
    }

    function testFuzzAPageListsEachEntryOnce(uint64 skip, uint32 most) public {
        string[3] memory names = ["a.eth", "b.eth", "c.eth"];
        for (uint256 i = 0; i < 3; ++i) {
            VM.roll(40_000_000 + i);
            _registry.publish(ALICE, names[i], 1, A, A, 1);
            _registry.publish(ALICE, names[i], 2, B, B, 1);
        }
        (uint64 total, SkillRegistry.Registration[] memory page) = _registry.getRegistrations(skip, most);
        VM.assertEq(total, 3);
        uint256 left = skip < 3 ? 3 - skip : 0;
        VM.assertEq(page.length, left < most ? left : most);
        for (uint256 i = 0; i < page.length; ++i) {
            bytes4 prefix = bytes4(keccak256(bytes(names[skip + i])));
            VM.assertEq(abi.encode(page[i]), abi.encode(ALICE, 40_000_000 + skip + i, prefix));
        }
    }

    function testFuzzAnAttestationReplacesTheLast(uint8 verdict, bytes32 root, bytes32 report, uint32 size) public {
        VM.assume(root != 0 && report != 0 && size != 0);
        _registry.attest(A, 1, B, B, 9);
        _registry.attest(A, verdict, root, report, size);
        VM.assertEq(abi.encode(_registry.getAttestation(A, ALICE)), abi.encode(true, verdict, size, root, report));
    }

    function testFuzzAVersionReadsBackWhole(address publisher, bytes32 hash, bytes32 root, uint32 size) public {
        VM.assume(hash != 0 && root != 0 && size != 0);
        _become(publisher);
        _registry.publish(publisher, NAME, 1, hash, root, size);
        bytes memory want = abi.encode(DEPLOYMENT, publisher, address(0), 1, 0, 1, size, false, hash, root);
        VM.assertEq(abi.encode(_registry.getSkillRecord(publisher, NAME, 0)), want);
        VM.assertEq(abi.encode(_registry.getSkillRecordByHash(publisher, NAME, hash)), want);
    }

    function testFuzzOnlyTheNextVersionIsAccepted(uint32 version) public {
        VM.assume(version != 2);
        _publish(1, A);
        VM.expectRevert(abi.encodeWithSelector(SkillRegistry.WrongVersion.selector, 2));
        _publish(version, B);
    }

    function testFuzzUnknownEntriesReadAsZero(address publisher, string calldata name, uint32 version) public view {
        bytes memory want = bytes.concat(DEPLOYMENT, new bytes(9 * 32));
        VM.assertEq(abi.encode(_registry.getSkillRecord(publisher, name, version)), want);
        VM.assertEq(abi.encode(_registry.getSkillRecordByHash(publisher, name, A)), want);
    }

    function _publish(uint32 version, bytes32 manifestHash) private {
        _registry.publish(ALICE, NAME, version, manifestHash, _root(manifestHash), 100);
    }

    function _record(uint32 version) private view returns (SkillRegistry.SkillRecord memory) {
        return _registry.getSkillRecord(ALICE, NAME, version);
    }
}
