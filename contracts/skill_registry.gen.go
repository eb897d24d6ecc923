// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package contracts

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Reference imports to suppress errors if they are not otherwise used.
var (
	_ = bytes.Equal
	_ = errors.New
	_ = big.NewInt
	_ = common.Big1
	_ = types.BloomLookup
	_ = abi.ConvertType
)

// AuditAnchorsAuditLog is an auto generated low-level Go binding around an user-defined struct.
type AuditAnchorsAuditLog struct {
	Key         [32]byte
	Root        [32]byte
	BatchRoot   [32]byte
	BatchHash   [32]byte
	Owner       common.Address
	BlockNumber *big.Int
	Size        uint64
	BatchSize   uint32
}

// AuditAnchorsBatch is an auto generated low-level Go binding around an user-defined struct.
type AuditAnchorsBatch struct {
	StorageRoot [32]byte
	ContentHash [32]byte
	Size        uint32
}

// SkillRegistryAttestation is an auto generated low-level Go binding around an user-defined struct.
type SkillRegistryAttestation struct {
	Exists     bool
	Verdict    uint8
	ReportSize uint32
	ReportRoot [32]byte
	ReportHash [32]byte
}

// SkillRegistryRegistration is an auto generated low-level Go binding around an user-defined struct.
type SkillRegistryRegistration struct {
	Publisher      common.Address
	BlockNumber    uint64
	NameHashPrefix [4]byte
}

// SkillRegistrySkillRecord is an auto generated low-level Go binding around an user-defined struct.
type SkillRegistrySkillRecord struct {
	DeploymentId   [32]byte
	Owner          common.Address
	PendingOwner   common.Address
	Versions       uint32
	RevokedThrough uint32
	Version        uint32
	Size           uint32
	Revoked        bool
	ManifestHash   [32]byte
	StorageRoot    [32]byte
}

// SkillRegistryMetaData contains all meta data concerning the SkillRegistry contract.
var SkillRegistryMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"randomId\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"acceptOwnership\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"anchor\",\"inputs\":[{\"name\":\"key\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"previousSize\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"size\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"root\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"batch\",\"type\":\"tuple\",\"internalType\":\"structAuditAnchors.Batch\",\"components\":[{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"contentHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"attest\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"verdict\",\"type\":\"uint8\",\"internalType\":\"uint8\"},{\"name\":\"reportRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"reportHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"reportSize\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"deploymentId\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"entryId\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"stateMutability\":\"pure\"},{\"type\":\"function\",\"name\":\"getAttestation\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"attester\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"current\",\"type\":\"tuple\",\"internalType\":\"structSkillRegistry.Attestation\",\"components\":[{\"name\":\"exists\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"verdict\",\"type\":\"uint8\",\"internalType\":\"uint8\"},{\"name\":\"reportSize\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"reportRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"reportHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}]}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getAttesters\",\"inputs\":[{\"name\":\"manifestHashes\",\"type\":\"bytes32[]\",\"internalType\":\"bytes32[]\"},{\"name\":\"most\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[{\"name\":\"attesters\",\"type\":\"address[][]\",\"internalType\":\"address[][]\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getAuditLog\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"tuple\",\"internalType\":\"structAuditAnchors.AuditLog\",\"components\":[{\"name\":\"key\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"root\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"batchRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"batchHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"blockNumber\",\"type\":\"uint128\",\"internalType\":\"uint128\"},{\"name\":\"size\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"batchSize\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getRegistrations\",\"inputs\":[{\"name\":\"skip\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"most\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[{\"name\":\"total\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"page\",\"type\":\"tuple[]\",\"internalType\":\"structSkillRegistry.Registration[]\",\"components\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"blockNumber\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"nameHashPrefix\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"}]}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getSkillRecord\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"tuple\",\"internalType\":\"structSkillRegistry.SkillRecord\",\"components\":[{\"name\":\"deploymentId\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"pendingOwner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"versions\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"revokedThrough\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"revoked\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}]}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getSkillRecordByHash\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"tuple\",\"internalType\":\"structSkillRegistry.SkillRecord\",\"components\":[{\"name\":\"deploymentId\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"pendingOwner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"versions\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"revokedThrough\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"revoked\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}]}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"logId\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"key\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"stateMutability\":\"pure\"},{\"type\":\"function\",\"name\":\"publish\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"revoke\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"revokeAll\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferOwnership\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"newOwner\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"withdrawAttestation\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Anchored\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"previousSize\",\"type\":\"uint64\",\"indexed\":false,\"internalType\":\"uint64\"},{\"name\":\"previousBlock\",\"type\":\"uint128\",\"indexed\":false,\"internalType\":\"uint128\"},{\"name\":\"size\",\"type\":\"uint64\",\"indexed\":false,\"internalType\":\"uint64\"},{\"name\":\"root\",\"type\":\"bytes32\",\"indexed\":false,\"internalType\":\"bytes32\"},{\"name\":\"batch\",\"type\":\"tuple\",\"indexed\":false,\"internalType\":\"structAuditAnchors.Batch\",\"components\":[{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"contentHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"AttestationWithdrawn\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"attester\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Attested\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"attester\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"verdict\",\"type\":\"uint8\",\"indexed\":false,\"internalType\":\"uint8\"},{\"name\":\"reportRoot\",\"type\":\"bytes32\",\"indexed\":false,\"internalType\":\"bytes32\"},{\"name\":\"reportHash\",\"type\":\"bytes32\",\"indexed\":false,\"internalType\":\"bytes32\"},{\"name\":\"reportSize\",\"type\":\"uint32\",\"indexed\":false,\"internalType\":\"uint32\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"OwnershipOffered\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"pendingOwner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"OwnershipTransferred\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"previousOwner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Published\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"version\",\"type\":\"uint32\",\"indexed\":false,\"internalType\":\"uint32\"},{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"indexed\":false,\"internalType\":\"bytes32\"},{\"name\":\"size\",\"type\":\"uint32\",\"indexed\":false,\"internalType\":\"uint32\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Registered\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"nameHash\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"publisher\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"name\",\"type\":\"string\",\"indexed\":false,\"internalType\":\"string\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Revoked\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"version\",\"type\":\"uint32\",\"indexed\":false,\"internalType\":\"uint32\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"RevokedAll\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes32\",\"indexed\":true,\"internalType\":\"bytes32\"},{\"name\":\"throughVersion\",\"type\":\"uint32\",\"indexed\":false,\"internalType\":\"uint32\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"AnchorMoved\",\"inputs\":[{\"name\":\"size\",\"type\":\"uint64\",\"internalType\":\"uint64\"}]},{\"type\":\"error\",\"name\":\"EmptyAnchor\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"EmptyReference\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"InvalidName\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"LogNotGrown\",\"inputs\":[{\"name\":\"size\",\"type\":\"uint64\",\"internalType\":\"uint64\"}]},{\"type\":\"error\",\"name\":\"ManifestRevoked\",\"inputs\":[{\"name\":\"manifestHash\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}]},{\"type\":\"error\",\"name\":\"ManifestUnchanged\",\"inputs\":[{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]},{\"type\":\"error\",\"name\":\"NotOwner\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"NotPendingOwner\",\"inputs\":[{\"name\":\"pendingOwner\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"NotPublisher\",\"inputs\":[{\"name\":\"publisher\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ReferenceMismatch\",\"inputs\":[{\"name\":\"storageRoot\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"size\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]},{\"type\":\"error\",\"name\":\"UnknownAttestation\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"UnknownEntry\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"UnknownVersion\",\"inputs\":[{\"name\":\"version\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]},{\"type\":\"error\",\"name\":\"WrongVersion\",\"inputs\":[{\"name\":\"next\",\"type\":\"uint32\",\"internalType\":\"uint32\"}]}]",
	ID:  "SkillRegistry",
	Bin: "0x60a060405260016005553480156013575f5ffd5b50604051611fde380380611fde8339810160408190526030916037565b608052604d565b5f602082840312156046575f5ffd5b5051919050565b608051611f7261006c5f395f81816103a5015261133d0152611f725ff3fe608060405234801561000f575f5ffd5b5060043610610106575f3560e01c806381cdd0121161009e578063a8c9a94b1161006e578063a8c9a94b14610346578063c5a49ce414610359578063cebf616a1461037a578063d6bf0d821461038d578063e16b1032146103a0575f5ffd5b806381cdd012146102a157806381fa7ec7146102b457806383c34a93146103135780639a3568e714610326575f5ffd5b80634cd097d8116100d95780634cd097d81461024757806358eba9a91461025a5780635e2aa1ec1461027b57806369bb4aa21461028e575f5ffd5b80632814b9001461010a578063404a415e14610133578063413faf2214610148578063437e351b14610234575b5f5ffd5b61011d610118366004611804565b6103c7565b60405161012a9190611864565b60405180910390f35b610146610141366004611936565b610426565b005b61022761015636600461198b565b60408051610100810182525f80825260208201819052918101829052606081018290526080810182905260a0810182905260c0810182905260e0810191909152505f9081526020818152604091829020825161010081018452815481526001820154928101929092526002810154928201929092526003820154606082015260048201546001600160a01b031660808201526005909101546001600160801b03811660a0830152600160801b81046001600160401b031660c0830152600160c01b900463ffffffff1660e082015290565b60405161012a91906119a2565b610146610242366004611a1b565b6104a1565b610146610255366004611804565b61064a565b61026d610268366004611a6e565b610720565b60405190815260200161012a565b610146610289366004611aac565b61075d565b61011d61029c366004611b09565b610985565b6101466102af366004611b5e565b6109e9565b6102c76102c2366004611bac565b610a97565b60405161012a91905f60a08201905082511515825260ff602084015116602083015263ffffffff6040840151166040830152606083015160608301526080830151608083015292915050565b61014661032136600461198b565b610b54565b610339610334366004611bd6565b610bda565b60405161012a9190611c53565b610146610354366004611b5e565b610d54565b61036c610367366004611ce8565b610e6c565b60405161012a929190611d10565b61026d610388366004611b5e565b610fd4565b61014661039b366004611d9b565b611029565b61026d7f000000000000000000000000000000000000000000000000000000000000000081565b6103cf61173f565b5f60015f6103de888888610fd4565b81526020019081526020015f2090505f6103f88288611293565b905061041b828263ffffffff8716156104115786611333565b8360200151611333565b979650505050505050565b5f610432858585610fd4565b5f81815260016020526040902090915061044c818761140c565b506001810180546001600160a01b0319166001600160a01b038516908117909155604051339084907f82b250fee9227304b3ee8ff433b6ed5c2f033d2d4e1437d7ae922c20a76bd83d905f90a4505050505050565b84158015906104af57508215155b80156104ba57508115155b80156104cb575063ffffffff811615155b6104e75760405162b4a20960e31b815260040160405180910390fd5b5f85815260026020908152604080832033845290915281205462010000900463ffffffff169003610540575f8581526003602090815260408220805460018101825590835291200180546001600160a01b031916331790555b6040805160a081018252600180825260ff808816602080850191825263ffffffff808816868801908152606087018b8152608088018b81525f8f815260028087528b8220338084529752908b902099518a5497519451909516620100000265ffffffff000019949098166101000261ff00199515159590951661ffff199097169690961793909317919091169490941786559251938501939093559051920191909155905186907f7e921111168fa7b4ebd777a39dd5571c4c270b4041808cbb867c6e32ded699ac9061063b90889088908890889060ff9490941684526020840192909252604083015263ffffffff16606082015260800190565b60405180910390a35050505050565b5f610656858585610fd4565b5f818152600160205260409020909150610670818761140c565b5063ffffffff83165f90815260028201602052604090205483816106b557604051630ebea49560e31b815263ffffffff90911660048201526024015b60405180910390fd5b505f818152600383016020908152604091829020600101805460ff60401b1916600160401b179055905163ffffffff86168152829185917f22ced2b4927bf806f8207e3c3ca029bb67afd20d70cc8658aff4f71906254a54910160405180910390a350505050505050565b604080516001600160a01b03841660208201529081018290525f906060016040516020818303038152906040528051906020012090505b92915050565b841580159061076b57508115155b80156107775750803515155b80156107865750602081013515155b80156107a6575061079d6060820160408301611e1d565b63ffffffff1615155b6107c357604051637522abf560e01b815260040160405180910390fd5b5f6107ce3387610720565b5f8181526020819052604090206005810154919250906001600160401b03600160801b909104811690871681146108245760405163838665df60e01b81526001600160401b0390911660048201526024016106ac565b50856001600160401b0316856001600160401b03161186906108655760405163b21c291b60e01b81526001600160401b0390911660048201526024016106ac565b506005810154604051339184917f99ec8617b0218896be1b396a0c01f1f232ec8a4b293990a6200a4bc2f966f28e916108af918b916001600160801b0316908b908b908b90611e36565b60405180910390a3856001600160401b03165f036108df578681556004810180546001600160a01b031916331790555b60208301356003820155823560028201556001810184905543856109096060860160408701611e1d565b600590930180546001600160801b039093166fffffffffffffffffffffffffffffffff196001600160401b03909316600160801b0267ffffffffffffffff60801b1963ffffffff909616600160c01b02959095166bffffffffffffffffffffffff60801b19909416939093179390931716179055505050505050565b61098d61173f565b5f60015f61099c888888610fd4565b81526020019081526020015f2090506109df816109b98389611293565b5f868152600385016020526040902060010154640100000000900463ffffffff16611333565b9695505050505050565b5f6109f5848484610fd4565b5f818152600160205260408120919250610a0f828761140c565b60208181015163ffffffff166040808401829052835186546001600160a01b039091166001600160c01b031990911617600160a01b83021763ffffffff60c01b1916600160c01b83021786555190815291925084917fc429a4fd0121a63bf2b5759adf6d263f173c03ce63572a5034deaa6d0f049249910160405180910390a2505050505050565b6040805160a0810182525f80825260208083018290528284018290526060830182905260808301829052858252600281528382206001600160a01b03861683529052919091205460ff161561075757505f9182526002602081815260408085206001600160a01b0394909416855292815292829020825160a081018452815460ff80821615158352610100820416958201959095526201000090940463ffffffff1692840192909252600182015460608401520154608082015290565b5f81815260026020908152604080832033845290915290205460ff16610b8d5760405163cac5242960e01b815260040160405180910390fd5b5f818152600260209081526040808320338085529252808320805460ff1916905551909183917f65136eefc6b5c8e340a2cbd57e79d197eb5a6bb5ef6f48179ab37269726113989190a350565b6060826001600160401b03811115610bf457610bf4611e9f565b604051908082528060200260200182016040528015610c2757816020015b6060815260200190600190039081610c125790505b5090505f5b8151811015610d4c575f60035f878785818110610c4b57610c4b611eb3565b9050602002013581526020019081526020015f2090505f610c7682805490508663ffffffff1661149c565b6001600160401b03811115610c8d57610c8d611e9f565b604051908082528060200260200182016040528015610cb6578160200160208202803683370190505b5090505f5b8151811015610d2357828181548110610cd657610cd6611eb3565b905f5260205f20015f9054906101000a90046001600160a01b0316828281518110610d0357610d03611eb3565b6001600160a01b0390921660209283029190910190910152600101610cbb565b5080848481518110610d3757610d37611eb3565b60209081029190910101525050600101610c2c565b509392505050565b5f610d60848484610fd4565b5f81815260016020819052604090912090810154919250906001600160a01b0316338114610dad5760405163a09b9a4360e01b81526001600160a01b0390911660048201526024016106ac565b505f610db98287611293565b9050336001600160a01b0316815f01516001600160a01b0316847f0b659dccc8eb950324170e8d9598af5ee04ee070883eb28651a96788721fbf8360405160405180910390a4338082528254602083015160409093015163ffffffff908116600160c01b0263ffffffff60c01b1991909416600160a01b0263ffffffff60a01b199093166001600160c01b031990921691909117919091171617815560010180546001600160a01b031916905550505050565b5f60606001600554610e7e9190611edb565b9150610ebe610e9f836001600160401b0316866001600160401b031661149c565b610eb2906001600160401b038516611edb565b8463ffffffff1661149c565b6001600160401b03811115610ed557610ed5611e9f565b604051908082528060200260200182016040528015610f1e57816020015b604080516060810182525f80825260208083018290529282015282525f19909201910181610ef35790505b5090505f5b8151811015610fcc5760045f610f42836001600160401b038916611eee565b610f4d906001611eee565b815260208082019290925260409081015f20815160608101835290546001600160a01b0381168252600160a01b81046001600160401b031693820193909352600160e01b90920460e01b6001600160e01b031916908201528251839083908110610fb957610fb9611eb3565b6020908102919091010152600101610f23565b509250929050565b5f838383604051610fe6929190611f01565b604080519182900382206001600160a01b0390931660208301528101919091526060016040516020818303038152906040528051906020012090505b9392505050565b821580159061103757508115155b8015611048575063ffffffff811615155b6110645760405162b4a20960e31b815260040160405180910390fd5b5f611070888888610fd4565b5f818152600160208181526040808420928452600283019091528220549293509190036110da57600163ffffffff871681146110c857604051639489022160e01b815263ffffffff90911660048201526024016106ac565b506110d5828a8a8a6114b1565b6111b3565b5f6110e5828b61140c565b9050806020015160016110f89190611f10565b63ffffffff168763ffffffff1614816020015160016111179190611f10565b9061113e57604051639489022160e01b815263ffffffff90911660048201526024016106ac565b505f868152600383016020526040902061115b9082888888611614565b63ffffffff87811660208301819052825184546040909401516001600160a01b039091166001600160c01b031990941693909317600160a01b9091021763ffffffff60c01b1916600160c01b92909116919091021781555b63ffffffff8681165f81815260028401602090815260408083208a9055805160808101825289815288861681840181815282840187815260608085018881528f895260038c0188529786902094518555915160019094018054915197511515600160401b0260ff60401b19988b166401000000000267ffffffffffffffff1990931695909a169490941717959095169690961790558051938452908301889052820192909252869184917f8b3c10aea1e223c99a70eb519f2180dc3182eb7fc2ad696be45882bceb1232d1910160405180910390a3505050505050505050565b60408051606080820183525f8083526020808401829052928401528251908101835284546001600160a01b038116825263ffffffff600160a01b82048116938301849052600160c01b9091041692810192909252158015611304575060015f90815260028401602052604090205415155b156107575750604080516060810182526001600160a01b03929092168252600160208301525f90820152919050565b61133b61173f565b7f0000000000000000000000000000000000000000000000000000000000000000815282516001600160a01b0390811660208084019190915260018601549091166040808401919091528185015163ffffffff9081166060850152818601518116608085015284165f90815260028701909252902054610100820181905215611022576101008101515f908152600385016020526040902063ffffffff80841660a0840152815461012084015260018201541660c08301526113fd8185611703565b151560e0830152509392505050565b604080516060810182525f80825260208201819052918101919091526114328383611293565b9050806020015163ffffffff165f0361145e57604051630d8fa6af60e21b815260040160405180910390fd5b8051336001600160a01b038216146114955760405163245aecd360e01b81526001600160a01b0390911660048201526024016106ac565b5092915050565b5f8183106114aa5781611022565b5090919050565b82336001600160a01b038216146114e75760405163e35593b560e01b81526001600160a01b0390911660048201526024016106ac565b5080158015906114f8575060ff8111155b6115155760405163430f13b360e01b815260040160405180910390fd5b5f8282604051611526929190611f01565b604080519182900382206060830182526001600160a01b0380881684526001600160401b0343811660208087019182526001600160e01b0319808616888801908152600580545f9081526004909452978320985189549451915160e01c600160e01b0291909516600160a01b02939091169390941692909217176001600160e01b03169190911790935581549093509091906115c190611f2c565b91905081905550836001600160a01b031681867f34adf83071f004e56af27bd1a4deea2a8d91c30b83bc27bd20d6fcf70f99d66f8686604051611605929190611f44565b60405180910390a45050505050565b6001850154640100000000900463ffffffff16156116fc576116368585611703565b15839061165957604051636a9d7c4d60e11b81526004016106ac91815260200190565b5060208401516001860154640100000000900463ffffffff9081169082160361169e5760405163f70c70b960e01b815263ffffffff90911660048201526024016106ac565b508454821480156116bb5750600185015463ffffffff8281169116145b85546001870154909163ffffffff909116906116f957604051632719e62360e01b8152600481019290925263ffffffff1660248201526044016106ac565b50505b5050505050565b60018201545f90600160401b900460ff1680611022575050604001516001919091015463ffffffff918216640100000000909104909116111590565b60408051610140810182525f80825260208201819052918101829052606081018290526080810182905260a0810182905260c0810182905260e08101829052610100810182905261012081019190915290565b80356001600160a01b03811681146117a8575f5ffd5b919050565b5f5f83601f8401126117bd575f5ffd5b5081356001600160401b038111156117d3575f5ffd5b6020830191508360208285010111156117ea575f5ffd5b9250929050565b803563ffffffff811681146117a8575f5ffd5b5f5f5f5f60608587031215611817575f5ffd5b61182085611792565b935060208501356001600160401b0381111561183a575f5ffd5b611846878288016117ad565b90945092506118599050604086016117f1565b905092959194509250565b81518152602080830151610140830191611888908401826001600160a01b03169052565b5060408301516118a360408401826001600160a01b03169052565b5060608301516118bb606084018263ffffffff169052565b5060808301516118d3608084018263ffffffff169052565b5060a08301516118eb60a084018263ffffffff169052565b5060c083015161190360c084018263ffffffff169052565b5060e083015161191760e084018215159052565b5061010083015161010083015261012083015161012083015292915050565b5f5f5f5f60608587031215611949575f5ffd5b61195285611792565b935060208501356001600160401b0381111561196c575f5ffd5b611978878288016117ad565b9094509250611859905060408601611792565b5f6020828403121561199b575f5ffd5b5035919050565b5f610100820190508251825260208301516020830152604083015160408301526060830151606083015260018060a01b0360808401511660808301526001600160801b0360a08401511660a08301526001600160401b0360c08401511660c083015260e083015161149560e084018263ffffffff169052565b5f5f5f5f5f60a08688031215611a2f575f5ffd5b85359450602086013560ff81168114611a46575f5ffd5b93506040860135925060608601359150611a62608087016117f1565b90509295509295909350565b5f5f60408385031215611a7f575f5ffd5b611a8883611792565b946020939093013593505050565b80356001600160401b03811681146117a8575f5ffd5b5f5f5f5f5f85870360e0811215611ac1575f5ffd5b86359550611ad160208801611a96565b9450611adf60408801611a96565b93506060878101359350607f1982011215611af8575f5ffd5b506080860190509295509295909350565b5f5f5f5f60608587031215611b1c575f5ffd5b611b2585611792565b935060208501356001600160401b03811115611b3f575f5ffd5b611b4b878288016117ad565b9598909750949560400135949350505050565b5f5f5f60408486031215611b70575f5ffd5b611b7984611792565b925060208401356001600160401b03811115611b93575f5ffd5b611b9f868287016117ad565b9497909650939450505050565b5f5f60408385031215611bbd575f5ffd5b82359150611bcd60208401611792565b90509250929050565b5f5f5f60408486031215611be8575f5ffd5b83356001600160401b03811115611bfd575f5ffd5b8401601f81018613611c0d575f5ffd5b80356001600160401b03811115611c22575f5ffd5b8660208260051b8401011115611c36575f5ffd5b602091820194509250611c4a9085016117f1565b90509250925092565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b82811015611cdc57868503603f19018452815180518087526020918201918701905f5b81811015611cc35783516001600160a01b0316835260209384019390920191600101611c9c565b5090965050506020938401939190910190600101611c79565b50929695505050505050565b5f5f60408385031215611cf9575f5ffd5b611d0283611a96565b9150611bcd602084016117f1565b5f604082016001600160401b0385168352604060208401528084518083526060850191506020860192505f5b81811015611d8f57835180516001600160a01b031684526020808201516001600160401b0316818601526040918201516001600160e01b0319169185019190915290930192606090920191600101611d3c565b50909695505050505050565b5f5f5f5f5f5f5f60c0888a031215611db1575f5ffd5b611dba88611792565b965060208801356001600160401b03811115611dd4575f5ffd5b611de08a828b016117ad565b9097509550611df39050604089016117f1565b93506060880135925060808801359150611e0f60a089016117f1565b905092959891949750929550565b5f60208284031215611e2d575f5ffd5b611022826117f1565b6001600160401b0386811682526001600160801b03861660208084019190915290851660408084019190915260608301859052833560808401529083013560a083015260e082019063ffffffff90611e8f9085016117f1565b1660c08301529695505050505050565b634e487b7160e01b5f52604160045260245ffd5b634e487b7160e01b5f52603260045260245ffd5b634e487b7160e01b5f52601160045260245ffd5b8181038181111561075757610757611ec7565b8082018082111561075757610757611ec7565b818382375f9101908152919050565b63ffffffff818116838216019081111561075757610757611ec7565b5f60018201611f3d57611f3d611ec7565b5060010190565b60208152816020820152818360408301375f818301604090810191909152601f909201601f1916010191905056",
}

// SkillRegistry is an auto generated Go binding around an Ethereum contract.
type SkillRegistry struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *SkillRegistry) GetABI() abi.ABI {
	return c.abi
}

// NewSkillRegistry creates a new instance of SkillRegistry.
func NewSkillRegistry() *SkillRegistry {
	parsed, err := SkillRegistryMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &SkillRegistry{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *SkillRegistry) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(bytes32 randomId) returns()
func (skillRegistry *SkillRegistry) PackConstructor(randomId [32]byte) []byte {
	enc, err := skillRegistry.abi.Pack("", randomId)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackAcceptOwnership is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa8c9a94b.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function acceptOwnership(address publisher, string name) returns()
func (skillRegistry *SkillRegistry) PackAcceptOwnership(publisher common.Address, name string) []byte {
	enc, err := skillRegistry.abi.Pack("acceptOwnership", publisher, name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAcceptOwnership is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa8c9a94b.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function acceptOwnership(address publisher, string name) returns()
func (skillRegistry *SkillRegistry) TryPackAcceptOwnership(publisher common.Address, name string) ([]byte, error) {
	return skillRegistry.abi.Pack("acceptOwnership", publisher, name)
}

// PackAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x5e2aa1ec.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function anchor(bytes32 key, uint64 previousSize, uint64 size, bytes32 root, (bytes32,bytes32,uint32) batch) returns()
func (skillRegistry *SkillRegistry) PackAnchor(key [32]byte, previousSize uint64, size uint64, root [32]byte, batch AuditAnchorsBatch) []byte {
	enc, err := skillRegistry.abi.Pack("anchor", key, previousSize, size, root, batch)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x5e2aa1ec.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function anchor(bytes32 key, uint64 previousSize, uint64 size, bytes32 root, (bytes32,bytes32,uint32) batch) returns()
func (skillRegistry *SkillRegistry) TryPackAnchor(key [32]byte, previousSize uint64, size uint64, root [32]byte, batch AuditAnchorsBatch) ([]byte, error) {
	return skillRegistry.abi.Pack("anchor", key, previousSize, size, root, batch)
}

// PackAttest is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x437e351b.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function attest(bytes32 manifestHash, uint8 verdict, bytes32 reportRoot, bytes32 reportHash, uint32 reportSize) returns()
func (skillRegistry *SkillRegistry) PackAttest(manifestHash [32]byte, verdict uint8, reportRoot [32]byte, reportHash [32]byte, reportSize uint32) []byte {
	enc, err := skillRegistry.abi.Pack("attest", manifestHash, verdict, reportRoot, reportHash, reportSize)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAttest is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x437e351b.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function attest(bytes32 manifestHash, uint8 verdict, bytes32 reportRoot, bytes32 reportHash, uint32 reportSize) returns()
func (skillRegistry *SkillRegistry) TryPackAttest(manifestHash [32]byte, verdict uint8, reportRoot [32]byte, reportHash [32]byte, reportSize uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("attest", manifestHash, verdict, reportRoot, reportHash, reportSize)
}

// PackDeploymentId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe16b1032.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function deploymentId() view returns(bytes32)
func (skillRegistry *SkillRegistry) PackDeploymentId() []byte {
	enc, err := skillRegistry.abi.Pack("deploymentId")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackDeploymentId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe16b1032.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function deploymentId() view returns(bytes32)
func (skillRegistry *SkillRegistry) TryPackDeploymentId() ([]byte, error) {
	return skillRegistry.abi.Pack("deploymentId")
}

// UnpackDeploymentId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xe16b1032.
//
// Solidity: function deploymentId() view returns(bytes32)
func (skillRegistry *SkillRegistry) UnpackDeploymentId(data []byte) ([32]byte, error) {
	out, err := skillRegistry.abi.Unpack("deploymentId", data)
	if err != nil {
		return *new([32]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	return out0, nil
}

// PackEntryId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xcebf616a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function entryId(address publisher, string name) pure returns(bytes32)
func (skillRegistry *SkillRegistry) PackEntryId(publisher common.Address, name string) []byte {
	enc, err := skillRegistry.abi.Pack("entryId", publisher, name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackEntryId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xcebf616a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function entryId(address publisher, string name) pure returns(bytes32)
func (skillRegistry *SkillRegistry) TryPackEntryId(publisher common.Address, name string) ([]byte, error) {
	return skillRegistry.abi.Pack("entryId", publisher, name)
}

// UnpackEntryId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xcebf616a.
//
// Solidity: function entryId(address publisher, string name) pure returns(bytes32)
func (skillRegistry *SkillRegistry) UnpackEntryId(data []byte) ([32]byte, error) {
	out, err := skillRegistry.abi.Unpack("entryId", data)
	if err != nil {
		return *new([32]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	return out0, nil
}

// PackGetAttestation is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x81fa7ec7.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getAttestation(bytes32 manifestHash, address attester) view returns((bool,uint8,uint32,bytes32,bytes32) current)
func (skillRegistry *SkillRegistry) PackGetAttestation(manifestHash [32]byte, attester common.Address) []byte {
	enc, err := skillRegistry.abi.Pack("getAttestation", manifestHash, attester)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetAttestation is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x81fa7ec7.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getAttestation(bytes32 manifestHash, address attester) view returns((bool,uint8,uint32,bytes32,bytes32) current)
func (skillRegistry *SkillRegistry) TryPackGetAttestation(manifestHash [32]byte, attester common.Address) ([]byte, error) {
	return skillRegistry.abi.Pack("getAttestation", manifestHash, attester)
}

// UnpackGetAttestation is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x81fa7ec7.
//
// Solidity: function getAttestation(bytes32 manifestHash, address attester) view returns((bool,uint8,uint32,bytes32,bytes32) current)
func (skillRegistry *SkillRegistry) UnpackGetAttestation(data []byte) (SkillRegistryAttestation, error) {
	out, err := skillRegistry.abi.Unpack("getAttestation", data)
	if err != nil {
		return *new(SkillRegistryAttestation), err
	}
	out0 := *abi.ConvertType(out[0], new(SkillRegistryAttestation)).(*SkillRegistryAttestation)
	return out0, nil
}

// PackGetAttesters is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9a3568e7.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getAttesters(bytes32[] manifestHashes, uint32 most) view returns(address[][] attesters)
func (skillRegistry *SkillRegistry) PackGetAttesters(manifestHashes [][32]byte, most uint32) []byte {
	enc, err := skillRegistry.abi.Pack("getAttesters", manifestHashes, most)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetAttesters is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9a3568e7.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getAttesters(bytes32[] manifestHashes, uint32 most) view returns(address[][] attesters)
func (skillRegistry *SkillRegistry) TryPackGetAttesters(manifestHashes [][32]byte, most uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("getAttesters", manifestHashes, most)
}

// UnpackGetAttesters is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9a3568e7.
//
// Solidity: function getAttesters(bytes32[] manifestHashes, uint32 most) view returns(address[][] attesters)
func (skillRegistry *SkillRegistry) UnpackGetAttesters(data []byte) ([][]common.Address, error) {
	out, err := skillRegistry.abi.Unpack("getAttesters", data)
	if err != nil {
		return *new([][]common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new([][]common.Address)).(*[][]common.Address)
	return out0, nil
}

// PackGetAuditLog is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x413faf22.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getAuditLog(bytes32 id) view returns((bytes32,bytes32,bytes32,bytes32,address,uint128,uint64,uint32))
func (skillRegistry *SkillRegistry) PackGetAuditLog(id [32]byte) []byte {
	enc, err := skillRegistry.abi.Pack("getAuditLog", id)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetAuditLog is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x413faf22.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getAuditLog(bytes32 id) view returns((bytes32,bytes32,bytes32,bytes32,address,uint128,uint64,uint32))
func (skillRegistry *SkillRegistry) TryPackGetAuditLog(id [32]byte) ([]byte, error) {
	return skillRegistry.abi.Pack("getAuditLog", id)
}

// UnpackGetAuditLog is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x413faf22.
//
// Solidity: function getAuditLog(bytes32 id) view returns((bytes32,bytes32,bytes32,bytes32,address,uint128,uint64,uint32))
func (skillRegistry *SkillRegistry) UnpackGetAuditLog(data []byte) (AuditAnchorsAuditLog, error) {
	out, err := skillRegistry.abi.Unpack("getAuditLog", data)
	if err != nil {
		return *new(AuditAnchorsAuditLog), err
	}
	out0 := *abi.ConvertType(out[0], new(AuditAnchorsAuditLog)).(*AuditAnchorsAuditLog)
	return out0, nil
}

// PackGetRegistrations is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc5a49ce4.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getRegistrations(uint64 skip, uint32 most) view returns(uint64 total, (address,uint64,bytes4)[] page)
func (skillRegistry *SkillRegistry) PackGetRegistrations(skip uint64, most uint32) []byte {
	enc, err := skillRegistry.abi.Pack("getRegistrations", skip, most)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetRegistrations is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc5a49ce4.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getRegistrations(uint64 skip, uint32 most) view returns(uint64 total, (address,uint64,bytes4)[] page)
func (skillRegistry *SkillRegistry) TryPackGetRegistrations(skip uint64, most uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("getRegistrations", skip, most)
}

// GetRegistrationsOutput serves as a container for the return parameters of contract
// method GetRegistrations.
type GetRegistrationsOutput struct {
	Total uint64
	Page  []SkillRegistryRegistration
}

// UnpackGetRegistrations is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xc5a49ce4.
//
// Solidity: function getRegistrations(uint64 skip, uint32 most) view returns(uint64 total, (address,uint64,bytes4)[] page)
func (skillRegistry *SkillRegistry) UnpackGetRegistrations(data []byte) (GetRegistrationsOutput, error) {
	out, err := skillRegistry.abi.Unpack("getRegistrations", data)
	outstruct := new(GetRegistrationsOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Total = *abi.ConvertType(out[0], new(uint64)).(*uint64)
	outstruct.Page = *abi.ConvertType(out[1], new([]SkillRegistryRegistration)).(*[]SkillRegistryRegistration)
	return *outstruct, nil
}

// PackGetSkillRecord is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x2814b900.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getSkillRecord(address publisher, string name, uint32 version) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) PackGetSkillRecord(publisher common.Address, name string, version uint32) []byte {
	enc, err := skillRegistry.abi.Pack("getSkillRecord", publisher, name, version)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetSkillRecord is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x2814b900.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getSkillRecord(address publisher, string name, uint32 version) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) TryPackGetSkillRecord(publisher common.Address, name string, version uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("getSkillRecord", publisher, name, version)
}

// UnpackGetSkillRecord is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x2814b900.
//
// Solidity: function getSkillRecord(address publisher, string name, uint32 version) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) UnpackGetSkillRecord(data []byte) (SkillRegistrySkillRecord, error) {
	out, err := skillRegistry.abi.Unpack("getSkillRecord", data)
	if err != nil {
		return *new(SkillRegistrySkillRecord), err
	}
	out0 := *abi.ConvertType(out[0], new(SkillRegistrySkillRecord)).(*SkillRegistrySkillRecord)
	return out0, nil
}

// PackGetSkillRecordByHash is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x69bb4aa2.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getSkillRecordByHash(address publisher, string name, bytes32 manifestHash) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) PackGetSkillRecordByHash(publisher common.Address, name string, manifestHash [32]byte) []byte {
	enc, err := skillRegistry.abi.Pack("getSkillRecordByHash", publisher, name, manifestHash)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetSkillRecordByHash is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x69bb4aa2.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getSkillRecordByHash(address publisher, string name, bytes32 manifestHash) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) TryPackGetSkillRecordByHash(publisher common.Address, name string, manifestHash [32]byte) ([]byte, error) {
	return skillRegistry.abi.Pack("getSkillRecordByHash", publisher, name, manifestHash)
}

// UnpackGetSkillRecordByHash is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x69bb4aa2.
//
// Solidity: function getSkillRecordByHash(address publisher, string name, bytes32 manifestHash) view returns((bytes32,address,address,uint32,uint32,uint32,uint32,bool,bytes32,bytes32))
func (skillRegistry *SkillRegistry) UnpackGetSkillRecordByHash(data []byte) (SkillRegistrySkillRecord, error) {
	out, err := skillRegistry.abi.Unpack("getSkillRecordByHash", data)
	if err != nil {
		return *new(SkillRegistrySkillRecord), err
	}
	out0 := *abi.ConvertType(out[0], new(SkillRegistrySkillRecord)).(*SkillRegistrySkillRecord)
	return out0, nil
}

// PackLogId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x58eba9a9.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function logId(address owner, bytes32 key) pure returns(bytes32)
func (skillRegistry *SkillRegistry) PackLogId(owner common.Address, key [32]byte) []byte {
	enc, err := skillRegistry.abi.Pack("logId", owner, key)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackLogId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x58eba9a9.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function logId(address owner, bytes32 key) pure returns(bytes32)
func (skillRegistry *SkillRegistry) TryPackLogId(owner common.Address, key [32]byte) ([]byte, error) {
	return skillRegistry.abi.Pack("logId", owner, key)
}

// UnpackLogId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x58eba9a9.
//
// Solidity: function logId(address owner, bytes32 key) pure returns(bytes32)
func (skillRegistry *SkillRegistry) UnpackLogId(data []byte) ([32]byte, error) {
	out, err := skillRegistry.abi.Unpack("logId", data)
	if err != nil {
		return *new([32]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	return out0, nil
}

// PackPublish is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xd6bf0d82.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function publish(address publisher, string name, uint32 version, bytes32 manifestHash, bytes32 storageRoot, uint32 size) returns()
func (skillRegistry *SkillRegistry) PackPublish(publisher common.Address, name string, version uint32, manifestHash [32]byte, storageRoot [32]byte, size uint32) []byte {
	enc, err := skillRegistry.abi.Pack("publish", publisher, name, version, manifestHash, storageRoot, size)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackPublish is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xd6bf0d82.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function publish(address publisher, string name, uint32 version, bytes32 manifestHash, bytes32 storageRoot, uint32 size) returns()
func (skillRegistry *SkillRegistry) TryPackPublish(publisher common.Address, name string, version uint32, manifestHash [32]byte, storageRoot [32]byte, size uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("publish", publisher, name, version, manifestHash, storageRoot, size)
}

// PackRevoke is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4cd097d8.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function revoke(address publisher, string name, uint32 version) returns()
func (skillRegistry *SkillRegistry) PackRevoke(publisher common.Address, name string, version uint32) []byte {
	enc, err := skillRegistry.abi.Pack("revoke", publisher, name, version)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackRevoke is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4cd097d8.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function revoke(address publisher, string name, uint32 version) returns()
func (skillRegistry *SkillRegistry) TryPackRevoke(publisher common.Address, name string, version uint32) ([]byte, error) {
	return skillRegistry.abi.Pack("revoke", publisher, name, version)
}

// PackRevokeAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x81cdd012.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function revokeAll(address publisher, string name) returns()
func (skillRegistry *SkillRegistry) PackRevokeAll(publisher common.Address, name string) []byte {
	enc, err := skillRegistry.abi.Pack("revokeAll", publisher, name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackRevokeAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x81cdd012.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function revokeAll(address publisher, string name) returns()
func (skillRegistry *SkillRegistry) TryPackRevokeAll(publisher common.Address, name string) ([]byte, error) {
	return skillRegistry.abi.Pack("revokeAll", publisher, name)
}

// PackTransferOwnership is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x404a415e.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function transferOwnership(address publisher, string name, address newOwner) returns()
func (skillRegistry *SkillRegistry) PackTransferOwnership(publisher common.Address, name string, newOwner common.Address) []byte {
	enc, err := skillRegistry.abi.Pack("transferOwnership", publisher, name, newOwner)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackTransferOwnership is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x404a415e.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function transferOwnership(address publisher, string name, address newOwner) returns()
func (skillRegistry *SkillRegistry) TryPackTransferOwnership(publisher common.Address, name string, newOwner common.Address) ([]byte, error) {
	return skillRegistry.abi.Pack("transferOwnership", publisher, name, newOwner)
}

// PackWithdrawAttestation is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x83c34a93.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function withdrawAttestation(bytes32 manifestHash) returns()
func (skillRegistry *SkillRegistry) PackWithdrawAttestation(manifestHash [32]byte) []byte {
	enc, err := skillRegistry.abi.Pack("withdrawAttestation", manifestHash)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackWithdrawAttestation is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x83c34a93.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function withdrawAttestation(bytes32 manifestHash) returns()
func (skillRegistry *SkillRegistry) TryPackWithdrawAttestation(manifestHash [32]byte) ([]byte, error) {
	return skillRegistry.abi.Pack("withdrawAttestation", manifestHash)
}

// SkillRegistryAnchored represents a Anchored event raised by the SkillRegistry contract.
type SkillRegistryAnchored struct {
	Id            [32]byte
	Owner         common.Address
	PreviousSize  uint64
	PreviousBlock *big.Int
	Size          uint64
	Root          [32]byte
	Batch         AuditAnchorsBatch
	Raw           *types.Log // Blockchain specific contextual infos
}

const SkillRegistryAnchoredEventName = "Anchored"

// ContractEventName returns the user-defined event name.
func (SkillRegistryAnchored) ContractEventName() string {
	return SkillRegistryAnchoredEventName
}

// UnpackAnchoredEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Anchored(bytes32 indexed id, address indexed owner, uint64 previousSize, uint128 previousBlock, uint64 size, bytes32 root, (bytes32,bytes32,uint32) batch)
func (skillRegistry *SkillRegistry) UnpackAnchoredEvent(log *types.Log) (*SkillRegistryAnchored, error) {
	event := "Anchored"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryAnchored)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryAttestationWithdrawn represents a AttestationWithdrawn event raised by the SkillRegistry contract.
type SkillRegistryAttestationWithdrawn struct {
	ManifestHash [32]byte
	Attester     common.Address
	Raw          *types.Log // Blockchain specific contextual infos
}

const SkillRegistryAttestationWithdrawnEventName = "AttestationWithdrawn"

// ContractEventName returns the user-defined event name.
func (SkillRegistryAttestationWithdrawn) ContractEventName() string {
	return SkillRegistryAttestationWithdrawnEventName
}

// UnpackAttestationWithdrawnEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event AttestationWithdrawn(bytes32 indexed manifestHash, address indexed attester)
func (skillRegistry *SkillRegistry) UnpackAttestationWithdrawnEvent(log *types.Log) (*SkillRegistryAttestationWithdrawn, error) {
	event := "AttestationWithdrawn"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryAttestationWithdrawn)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryAttested represents a Attested event raised by the SkillRegistry contract.
type SkillRegistryAttested struct {
	ManifestHash [32]byte
	Attester     common.Address
	Verdict      uint8
	ReportRoot   [32]byte
	ReportHash   [32]byte
	ReportSize   uint32
	Raw          *types.Log // Blockchain specific contextual infos
}

const SkillRegistryAttestedEventName = "Attested"

// ContractEventName returns the user-defined event name.
func (SkillRegistryAttested) ContractEventName() string {
	return SkillRegistryAttestedEventName
}

// UnpackAttestedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Attested(bytes32 indexed manifestHash, address indexed attester, uint8 verdict, bytes32 reportRoot, bytes32 reportHash, uint32 reportSize)
func (skillRegistry *SkillRegistry) UnpackAttestedEvent(log *types.Log) (*SkillRegistryAttested, error) {
	event := "Attested"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryAttested)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryOwnershipOffered represents a OwnershipOffered event raised by the SkillRegistry contract.
type SkillRegistryOwnershipOffered struct {
	Id           [32]byte
	Owner        common.Address
	PendingOwner common.Address
	Raw          *types.Log // Blockchain specific contextual infos
}

const SkillRegistryOwnershipOfferedEventName = "OwnershipOffered"

// ContractEventName returns the user-defined event name.
func (SkillRegistryOwnershipOffered) ContractEventName() string {
	return SkillRegistryOwnershipOfferedEventName
}

// UnpackOwnershipOfferedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event OwnershipOffered(bytes32 indexed id, address indexed owner, address indexed pendingOwner)
func (skillRegistry *SkillRegistry) UnpackOwnershipOfferedEvent(log *types.Log) (*SkillRegistryOwnershipOffered, error) {
	event := "OwnershipOffered"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryOwnershipOffered)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryOwnershipTransferred represents a OwnershipTransferred event raised by the SkillRegistry contract.
type SkillRegistryOwnershipTransferred struct {
	Id            [32]byte
	PreviousOwner common.Address
	Owner         common.Address
	Raw           *types.Log // Blockchain specific contextual infos
}

const SkillRegistryOwnershipTransferredEventName = "OwnershipTransferred"

// ContractEventName returns the user-defined event name.
func (SkillRegistryOwnershipTransferred) ContractEventName() string {
	return SkillRegistryOwnershipTransferredEventName
}

// UnpackOwnershipTransferredEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event OwnershipTransferred(bytes32 indexed id, address indexed previousOwner, address indexed owner)
func (skillRegistry *SkillRegistry) UnpackOwnershipTransferredEvent(log *types.Log) (*SkillRegistryOwnershipTransferred, error) {
	event := "OwnershipTransferred"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryOwnershipTransferred)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryPublished represents a Published event raised by the SkillRegistry contract.
type SkillRegistryPublished struct {
	Id           [32]byte
	ManifestHash [32]byte
	Version      uint32
	StorageRoot  [32]byte
	Size         uint32
	Raw          *types.Log // Blockchain specific contextual infos
}

const SkillRegistryPublishedEventName = "Published"

// ContractEventName returns the user-defined event name.
func (SkillRegistryPublished) ContractEventName() string {
	return SkillRegistryPublishedEventName
}

// UnpackPublishedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Published(bytes32 indexed id, bytes32 indexed manifestHash, uint32 version, bytes32 storageRoot, uint32 size)
func (skillRegistry *SkillRegistry) UnpackPublishedEvent(log *types.Log) (*SkillRegistryPublished, error) {
	event := "Published"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryPublished)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryRegistered represents a Registered event raised by the SkillRegistry contract.
type SkillRegistryRegistered struct {
	Id        [32]byte
	NameHash  [32]byte
	Publisher common.Address
	Name      string
	Raw       *types.Log // Blockchain specific contextual infos
}

const SkillRegistryRegisteredEventName = "Registered"

// ContractEventName returns the user-defined event name.
func (SkillRegistryRegistered) ContractEventName() string {
	return SkillRegistryRegisteredEventName
}

// UnpackRegisteredEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Registered(bytes32 indexed id, bytes32 indexed nameHash, address indexed publisher, string name)
func (skillRegistry *SkillRegistry) UnpackRegisteredEvent(log *types.Log) (*SkillRegistryRegistered, error) {
	event := "Registered"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryRegistered)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryRevoked represents a Revoked event raised by the SkillRegistry contract.
type SkillRegistryRevoked struct {
	Id           [32]byte
	ManifestHash [32]byte
	Version      uint32
	Raw          *types.Log // Blockchain specific contextual infos
}

const SkillRegistryRevokedEventName = "Revoked"

// ContractEventName returns the user-defined event name.
func (SkillRegistryRevoked) ContractEventName() string {
	return SkillRegistryRevokedEventName
}

// UnpackRevokedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Revoked(bytes32 indexed id, bytes32 indexed manifestHash, uint32 version)
func (skillRegistry *SkillRegistry) UnpackRevokedEvent(log *types.Log) (*SkillRegistryRevoked, error) {
	event := "Revoked"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryRevoked)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// SkillRegistryRevokedAll represents a RevokedAll event raised by the SkillRegistry contract.
type SkillRegistryRevokedAll struct {
	Id             [32]byte
	ThroughVersion uint32
	Raw            *types.Log // Blockchain specific contextual infos
}

const SkillRegistryRevokedAllEventName = "RevokedAll"

// ContractEventName returns the user-defined event name.
func (SkillRegistryRevokedAll) ContractEventName() string {
	return SkillRegistryRevokedAllEventName
}

// UnpackRevokedAllEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event RevokedAll(bytes32 indexed id, uint32 throughVersion)
func (skillRegistry *SkillRegistry) UnpackRevokedAllEvent(log *types.Log) (*SkillRegistryRevokedAll, error) {
	event := "RevokedAll"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != skillRegistry.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(SkillRegistryRevokedAll)
	if len(log.Data) > 0 {
		if err := skillRegistry.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range skillRegistry.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (skillRegistry *SkillRegistry) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["AnchorMoved"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackAnchorMovedError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["EmptyAnchor"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackEmptyAnchorError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["EmptyReference"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackEmptyReferenceError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["InvalidName"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackInvalidNameError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["LogNotGrown"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackLogNotGrownError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["ManifestRevoked"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackManifestRevokedError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["ManifestUnchanged"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackManifestUnchangedError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["NotOwner"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackNotOwnerError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["NotPendingOwner"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackNotPendingOwnerError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["NotPublisher"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackNotPublisherError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["ReferenceMismatch"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackReferenceMismatchError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["UnknownAttestation"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackUnknownAttestationError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["UnknownEntry"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackUnknownEntryError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["UnknownVersion"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackUnknownVersionError(raw[4:])
	}
	if bytes.Equal(raw[:4], skillRegistry.abi.Errors["WrongVersion"].ID.Bytes()[:4]) {
		return skillRegistry.UnpackWrongVersionError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// SkillRegistryAnchorMoved represents a AnchorMoved error raised by the SkillRegistry contract.
type SkillRegistryAnchorMoved struct {
	Size uint64
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error AnchorMoved(uint64 size)
func SkillRegistryAnchorMovedErrorID() common.Hash {
	return common.HexToHash("0x838665df4499e63af5156f1f2098987b180100b8044abf4ccd02d7704fa226cb")
}

// UnpackAnchorMovedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error AnchorMoved(uint64 size)
func (skillRegistry *SkillRegistry) UnpackAnchorMovedError(raw []byte) (*SkillRegistryAnchorMoved, error) {
	out := new(SkillRegistryAnchorMoved)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "AnchorMoved", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryEmptyAnchor represents a EmptyAnchor error raised by the SkillRegistry contract.
type SkillRegistryEmptyAnchor struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error EmptyAnchor()
func SkillRegistryEmptyAnchorErrorID() common.Hash {
	return common.HexToHash("0x7522abf585edf099e3e4260b90d0afbf1c1e2aa931ab6b2562f9367e73742d76")
}

// UnpackEmptyAnchorError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error EmptyAnchor()
func (skillRegistry *SkillRegistry) UnpackEmptyAnchorError(raw []byte) (*SkillRegistryEmptyAnchor, error) {
	out := new(SkillRegistryEmptyAnchor)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "EmptyAnchor", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryEmptyReference represents a EmptyReference error raised by the SkillRegistry contract.
type SkillRegistryEmptyReference struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error EmptyReference()
func SkillRegistryEmptyReferenceErrorID() common.Hash {
	return common.HexToHash("0x05a51048d41d007c5ecbdb2c920164d04eac04916366cde3ea7ea560ead796f5")
}

// UnpackEmptyReferenceError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error EmptyReference()
func (skillRegistry *SkillRegistry) UnpackEmptyReferenceError(raw []byte) (*SkillRegistryEmptyReference, error) {
	out := new(SkillRegistryEmptyReference)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "EmptyReference", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryInvalidName represents a InvalidName error raised by the SkillRegistry contract.
type SkillRegistryInvalidName struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error InvalidName()
func SkillRegistryInvalidNameErrorID() common.Hash {
	return common.HexToHash("0x430f13b3258f41708e03c9ac10900c92a05198a20080a57c2127a1b40ea76e92")
}

// UnpackInvalidNameError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error InvalidName()
func (skillRegistry *SkillRegistry) UnpackInvalidNameError(raw []byte) (*SkillRegistryInvalidName, error) {
	out := new(SkillRegistryInvalidName)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "InvalidName", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryLogNotGrown represents a LogNotGrown error raised by the SkillRegistry contract.
type SkillRegistryLogNotGrown struct {
	Size uint64
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error LogNotGrown(uint64 size)
func SkillRegistryLogNotGrownErrorID() common.Hash {
	return common.HexToHash("0xb21c291be822891aac29328e072eb6476acdf7afc0485be67f9904109625ab3a")
}

// UnpackLogNotGrownError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error LogNotGrown(uint64 size)
func (skillRegistry *SkillRegistry) UnpackLogNotGrownError(raw []byte) (*SkillRegistryLogNotGrown, error) {
	out := new(SkillRegistryLogNotGrown)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "LogNotGrown", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryManifestRevoked represents a ManifestRevoked error raised by the SkillRegistry contract.
type SkillRegistryManifestRevoked struct {
	ManifestHash [32]byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ManifestRevoked(bytes32 manifestHash)
func SkillRegistryManifestRevokedErrorID() common.Hash {
	return common.HexToHash("0xd53af89a699f2dc9a54478ae4e08a668438849bca1aa2347da145b06e95c549d")
}

// UnpackManifestRevokedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ManifestRevoked(bytes32 manifestHash)
func (skillRegistry *SkillRegistry) UnpackManifestRevokedError(raw []byte) (*SkillRegistryManifestRevoked, error) {
	out := new(SkillRegistryManifestRevoked)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "ManifestRevoked", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryManifestUnchanged represents a ManifestUnchanged error raised by the SkillRegistry contract.
type SkillRegistryManifestUnchanged struct {
	Version uint32
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ManifestUnchanged(uint32 version)
func SkillRegistryManifestUnchangedErrorID() common.Hash {
	return common.HexToHash("0xf70c70b9398902ffa9a8dc73f21c66675891c865152d9de3bce788dc5b084c6e")
}

// UnpackManifestUnchangedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ManifestUnchanged(uint32 version)
func (skillRegistry *SkillRegistry) UnpackManifestUnchangedError(raw []byte) (*SkillRegistryManifestUnchanged, error) {
	out := new(SkillRegistryManifestUnchanged)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "ManifestUnchanged", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryNotOwner represents a NotOwner error raised by the SkillRegistry contract.
type SkillRegistryNotOwner struct {
	Owner common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotOwner(address owner)
func SkillRegistryNotOwnerErrorID() common.Hash {
	return common.HexToHash("0x245aecd3fabbd17d6c3c92dc7f0ab916ea8cbf6fc1862c8b56893090ac3fff4c")
}

// UnpackNotOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotOwner(address owner)
func (skillRegistry *SkillRegistry) UnpackNotOwnerError(raw []byte) (*SkillRegistryNotOwner, error) {
	out := new(SkillRegistryNotOwner)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "NotOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryNotPendingOwner represents a NotPendingOwner error raised by the SkillRegistry contract.
type SkillRegistryNotPendingOwner struct {
	PendingOwner common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotPendingOwner(address pendingOwner)
func SkillRegistryNotPendingOwnerErrorID() common.Hash {
	return common.HexToHash("0xa09b9a43f5079ab76282436418880308d29eac5d371578b36d8ee3ff8e88597d")
}

// UnpackNotPendingOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotPendingOwner(address pendingOwner)
func (skillRegistry *SkillRegistry) UnpackNotPendingOwnerError(raw []byte) (*SkillRegistryNotPendingOwner, error) {
	out := new(SkillRegistryNotPendingOwner)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "NotPendingOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryNotPublisher represents a NotPublisher error raised by the SkillRegistry contract.
type SkillRegistryNotPublisher struct {
	Publisher common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotPublisher(address publisher)
func SkillRegistryNotPublisherErrorID() common.Hash {
	return common.HexToHash("0xe35593b591a96c80d7334157deded924b1ef3d6ded54f820934a20912d1a9d8e")
}

// UnpackNotPublisherError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotPublisher(address publisher)
func (skillRegistry *SkillRegistry) UnpackNotPublisherError(raw []byte) (*SkillRegistryNotPublisher, error) {
	out := new(SkillRegistryNotPublisher)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "NotPublisher", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryReferenceMismatch represents a ReferenceMismatch error raised by the SkillRegistry contract.
type SkillRegistryReferenceMismatch struct {
	StorageRoot [32]byte
	Size        uint32
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ReferenceMismatch(bytes32 storageRoot, uint32 size)
func SkillRegistryReferenceMismatchErrorID() common.Hash {
	return common.HexToHash("0x2719e6235a07aff36e0561b203b3914a59b680acedc830f2a3b9eea68265f940")
}

// UnpackReferenceMismatchError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ReferenceMismatch(bytes32 storageRoot, uint32 size)
func (skillRegistry *SkillRegistry) UnpackReferenceMismatchError(raw []byte) (*SkillRegistryReferenceMismatch, error) {
	out := new(SkillRegistryReferenceMismatch)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "ReferenceMismatch", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryUnknownAttestation represents a UnknownAttestation error raised by the SkillRegistry contract.
type SkillRegistryUnknownAttestation struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error UnknownAttestation()
func SkillRegistryUnknownAttestationErrorID() common.Hash {
	return common.HexToHash("0xcac52429d45de19b98c811124a6492985ad4f57b6aa54c70eca38458fa77d1c3")
}

// UnpackUnknownAttestationError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error UnknownAttestation()
func (skillRegistry *SkillRegistry) UnpackUnknownAttestationError(raw []byte) (*SkillRegistryUnknownAttestation, error) {
	out := new(SkillRegistryUnknownAttestation)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "UnknownAttestation", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryUnknownEntry represents a UnknownEntry error raised by the SkillRegistry contract.
type SkillRegistryUnknownEntry struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error UnknownEntry()
func SkillRegistryUnknownEntryErrorID() common.Hash {
	return common.HexToHash("0x363e9abca13ceb77f4ff5d04968c6ae2ed5da58b2849d7966b7df373dc778592")
}

// UnpackUnknownEntryError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error UnknownEntry()
func (skillRegistry *SkillRegistry) UnpackUnknownEntryError(raw []byte) (*SkillRegistryUnknownEntry, error) {
	out := new(SkillRegistryUnknownEntry)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "UnknownEntry", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryUnknownVersion represents a UnknownVersion error raised by the SkillRegistry contract.
type SkillRegistryUnknownVersion struct {
	Version uint32
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error UnknownVersion(uint32 version)
func SkillRegistryUnknownVersionErrorID() common.Hash {
	return common.HexToHash("0x75f524a811d72e3a9b1eaf096c4f305d3783a72a77018eb9eff511cb5c6cb089")
}

// UnpackUnknownVersionError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error UnknownVersion(uint32 version)
func (skillRegistry *SkillRegistry) UnpackUnknownVersionError(raw []byte) (*SkillRegistryUnknownVersion, error) {
	out := new(SkillRegistryUnknownVersion)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "UnknownVersion", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SkillRegistryWrongVersion represents a WrongVersion error raised by the SkillRegistry contract.
type SkillRegistryWrongVersion struct {
	Next uint32
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error WrongVersion(uint32 next)
func SkillRegistryWrongVersionErrorID() common.Hash {
	return common.HexToHash("0x9489022162ce79d62afa099e87fa271af63acccc3c3c7f1241e91c9f342e9d4e")
}

// UnpackWrongVersionError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error WrongVersion(uint32 next)
func (skillRegistry *SkillRegistry) UnpackWrongVersionError(raw []byte) (*SkillRegistryWrongVersion, error) {
	out := new(SkillRegistryWrongVersion)
	if err := skillRegistry.abi.UnpackIntoInterface(out, "WrongVersion", raw); err != nil {
		return nil, err
	}
	return out, nil
}
