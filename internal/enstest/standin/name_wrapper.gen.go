// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package standin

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

// StandInNameWrapperMetaData contains all meta data concerning the StandInNameWrapper contract.
var StandInNameWrapperMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"registry\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"ens\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"isApprovedForAll\",\"inputs\":[{\"name\":\"holder\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"operator\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"ownerOf\",\"inputs\":[{\"name\":\"node\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"setApprovalForAll\",\"inputs\":[{\"name\":\"operator\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"approved\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setResolver\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setSubnodeRecord\",\"inputs\":[{\"name\":\"parentNode\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"label\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"ttl\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"\",\"type\":\"uint32\",\"internalType\":\"uint32\"},{\"name\":\"\",\"type\":\"uint64\",\"internalType\":\"uint64\"}],\"outputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"wrap\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"fuses\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"error\",\"name\":\"Refused\",\"inputs\":[]}]",
	ID:  "StandInNameWrapper",
	Bin: "0x60a060405234801561000f575f5ffd5b506040516108af3803806108af83398101604081905261002e9161003f565b6001600160a01b031660805261006c565b5f6020828403121561004f575f5ffd5b81516001600160a01b0381168114610065575f5ffd5b9392505050565b60805161081061009f5f395f818160be015281816102410152818161038101528181610465015261051101526108105ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c80636352211e116100585780636352211e146100f8578063837d5eba14610120578063a22cb46514610133578063e985e9c514610178575f5ffd5b80631896f70a1461007e57806324c1af44146100935780633f15457f146100b9575b5f5ffd5b61009161008c3660046105d8565b6101b5565b005b6100a66100a1366004610644565b61029e565b6040519081526020015b60405180910390f35b6100e07f000000000000000000000000000000000000000000000000000000000000000081565b6040516001600160a01b0390911681526020016100b0565b6100e0610106366004610751565b5f602081905290815260409020546001600160a01b031681565b61009161012e366004610768565b610445565b610091610141366004610792565b335f9081526001602090815260408083206001600160a01b0395909516835293905291909120805460ff1916911515919091179055565b6101a56101863660046107c2565b600160209081525f928352604080842090915290825290205460ff1681565b60405190151581526020016100b0565b5f8281526020819052604090205482906001600160a01b0316338114806101fe57506001600160a01b0381165f90815260016020908152604080832033845290915290205460ff165b61021b57604051638ac5ff0b60e01b815260040160405180910390fd5b604051630c4b7b8560e11b8152600481018590526001600160a01b0384811660248301527f00000000000000000000000000000000000000000000000000000000000000001690631896f70a906044015f604051808303815f87803b158015610282575f5ffd5b505af1158015610294573d5f5f3e3d5ffd5b5050505050505050565b5f8781526020819052604081205488906001600160a01b0316338114806102e757506001600160a01b0381165f90815260016020908152604080832033845290915290205460ff165b61030457604051638ac5ff0b60e01b815260040160405180910390fd5b5f8a815260026020908152604090912054161561033457604051638ac5ff0b60e01b815260040160405180910390fd5b885160208a01206040516305ef2c7f60e41b8152600481018c9052602481018290523060448201526001600160a01b03898116606483015267ffffffffffffffff891660848301529194507f000000000000000000000000000000000000000000000000000000000000000090911690635ef2c7f09060a4015f604051808303815f87803b1580156103c4575f5ffd5b505af11580156103d6573d5f5f3e3d5ffd5b5050505089836040516020016103f6929190918252602082015260400190565b60408051808303601f1901815291815281516020928301205f81815292839052912080546001600160a01b0319166001600160a01b039a909a1699909917909855509598975050505050505050565b6040516302571be360e01b81526004810183905233906001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016906302571be390602401602060405180830381865afa1580156104aa573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906104ce91906107ee565b6001600160a01b0316146104f557604051638ac5ff0b60e01b815260040160405180910390fd5b604051635b0fc9c360e01b8152600481018390523060248201527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031690635b0fc9c3906044015f604051808303815f87803b15801561055a575f5ffd5b505af115801561056c573d5f5f3e3d5ffd5b5050505f928352506020828152604080842080546001600160a01b031916331790556002909152909120805463ffffffff90921663ffffffff19909216919091179055565b6001600160a01b03811681146105c5575f5ffd5b50565b80356105d3816105b1565b919050565b5f5f604083850312156105e9575f5ffd5b8235915060208301356105fb816105b1565b809150509250929050565b634e487b7160e01b5f52604160045260245ffd5b803567ffffffffffffffff811681146105d3575f5ffd5b803563ffffffff811681146105d3575f5ffd5b5f5f5f5f5f5f5f60e0888a03121561065a575f5ffd5b87359650602088013567ffffffffffffffff811115610677575f5ffd5b8801601f81018a13610687575f5ffd5b803567ffffffffffffffff8111156106a1576106a1610606565b604051601f8201601f19908116603f0116810167ffffffffffffffff811182821017156106d0576106d0610606565b6040528181528282016020018c10156106e7575f5ffd5b816020840160208301375f6020838301015280985050505061070b604089016105c8565b9450610719606089016105c8565b93506107276080890161061a565b925061073560a08901610631565b915061074360c0890161061a565b905092959891949750929550565b5f60208284031215610761575f5ffd5b5035919050565b5f5f60408385031215610779575f5ffd5b8235915061078960208401610631565b90509250929050565b5f5f604083850312156107a3575f5ffd5b82356107ae816105b1565b9150602083013580151581146105fb575f5ffd5b5f5f604083850312156107d3575f5ffd5b82356107de816105b1565b915060208301356105fb816105b1565b5f602082840312156107fe575f5ffd5b8151610809816105b1565b939250505056",
}

// StandInNameWrapper is an auto generated Go binding around an Ethereum contract.
type StandInNameWrapper struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInNameWrapper) GetABI() abi.ABI {
	return c.abi
}

// NewStandInNameWrapper creates a new instance of StandInNameWrapper.
func NewStandInNameWrapper() *StandInNameWrapper {
	parsed, err := StandInNameWrapperMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInNameWrapper{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInNameWrapper) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address registry) returns()
func (standInNameWrapper *StandInNameWrapper) PackConstructor(registry common.Address) []byte {
	enc, err := standInNameWrapper.abi.Pack("", registry)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackEns is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3f15457f.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function ens() view returns(address)
func (standInNameWrapper *StandInNameWrapper) PackEns() []byte {
	enc, err := standInNameWrapper.abi.Pack("ens")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackEns is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3f15457f.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function ens() view returns(address)
func (standInNameWrapper *StandInNameWrapper) TryPackEns() ([]byte, error) {
	return standInNameWrapper.abi.Pack("ens")
}

// UnpackEns is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x3f15457f.
//
// Solidity: function ens() view returns(address)
func (standInNameWrapper *StandInNameWrapper) UnpackEns(data []byte) (common.Address, error) {
	out, err := standInNameWrapper.abi.Unpack("ens", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackIsApprovedForAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe985e9c5.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function isApprovedForAll(address holder, address operator) view returns(bool)
func (standInNameWrapper *StandInNameWrapper) PackIsApprovedForAll(holder common.Address, operator common.Address) []byte {
	enc, err := standInNameWrapper.abi.Pack("isApprovedForAll", holder, operator)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackIsApprovedForAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe985e9c5.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function isApprovedForAll(address holder, address operator) view returns(bool)
func (standInNameWrapper *StandInNameWrapper) TryPackIsApprovedForAll(holder common.Address, operator common.Address) ([]byte, error) {
	return standInNameWrapper.abi.Pack("isApprovedForAll", holder, operator)
}

// UnpackIsApprovedForAll is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xe985e9c5.
//
// Solidity: function isApprovedForAll(address holder, address operator) view returns(bool)
func (standInNameWrapper *StandInNameWrapper) UnpackIsApprovedForAll(data []byte) (bool, error) {
	out, err := standInNameWrapper.abi.Unpack("isApprovedForAll", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// PackOwnerOf is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x6352211e.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function ownerOf(uint256 node) view returns(address)
func (standInNameWrapper *StandInNameWrapper) PackOwnerOf(node *big.Int) []byte {
	enc, err := standInNameWrapper.abi.Pack("ownerOf", node)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackOwnerOf is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x6352211e.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function ownerOf(uint256 node) view returns(address)
func (standInNameWrapper *StandInNameWrapper) TryPackOwnerOf(node *big.Int) ([]byte, error) {
	return standInNameWrapper.abi.Pack("ownerOf", node)
}

// UnpackOwnerOf is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x6352211e.
//
// Solidity: function ownerOf(uint256 node) view returns(address)
func (standInNameWrapper *StandInNameWrapper) UnpackOwnerOf(data []byte) (common.Address, error) {
	out, err := standInNameWrapper.abi.Unpack("ownerOf", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackSetApprovalForAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa22cb465.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setApprovalForAll(address operator, bool approved) returns()
func (standInNameWrapper *StandInNameWrapper) PackSetApprovalForAll(operator common.Address, approved bool) []byte {
	enc, err := standInNameWrapper.abi.Pack("setApprovalForAll", operator, approved)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetApprovalForAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa22cb465.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setApprovalForAll(address operator, bool approved) returns()
func (standInNameWrapper *StandInNameWrapper) TryPackSetApprovalForAll(operator common.Address, approved bool) ([]byte, error) {
	return standInNameWrapper.abi.Pack("setApprovalForAll", operator, approved)
}

// PackSetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x1896f70a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setResolver(bytes32 node, address resolver) returns()
func (standInNameWrapper *StandInNameWrapper) PackSetResolver(node [32]byte, resolver common.Address) []byte {
	enc, err := standInNameWrapper.abi.Pack("setResolver", node, resolver)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x1896f70a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setResolver(bytes32 node, address resolver) returns()
func (standInNameWrapper *StandInNameWrapper) TryPackSetResolver(node [32]byte, resolver common.Address) ([]byte, error) {
	return standInNameWrapper.abi.Pack("setResolver", node, resolver)
}

// PackSetSubnodeRecord is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x24c1af44.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setSubnodeRecord(bytes32 parentNode, string label, address owner, address resolver, uint64 ttl, uint32 , uint64 ) returns(bytes32 node)
func (standInNameWrapper *StandInNameWrapper) PackSetSubnodeRecord(parentNode [32]byte, label string, owner common.Address, resolver common.Address, ttl uint64, arg5 uint32, arg6 uint64) []byte {
	enc, err := standInNameWrapper.abi.Pack("setSubnodeRecord", parentNode, label, owner, resolver, ttl, arg5, arg6)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetSubnodeRecord is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x24c1af44.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setSubnodeRecord(bytes32 parentNode, string label, address owner, address resolver, uint64 ttl, uint32 , uint64 ) returns(bytes32 node)
func (standInNameWrapper *StandInNameWrapper) TryPackSetSubnodeRecord(parentNode [32]byte, label string, owner common.Address, resolver common.Address, ttl uint64, arg5 uint32, arg6 uint64) ([]byte, error) {
	return standInNameWrapper.abi.Pack("setSubnodeRecord", parentNode, label, owner, resolver, ttl, arg5, arg6)
}

// UnpackSetSubnodeRecord is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x24c1af44.
//
// Solidity: function setSubnodeRecord(bytes32 parentNode, string label, address owner, address resolver, uint64 ttl, uint32 , uint64 ) returns(bytes32 node)
func (standInNameWrapper *StandInNameWrapper) UnpackSetSubnodeRecord(data []byte) ([32]byte, error) {
	out, err := standInNameWrapper.abi.Unpack("setSubnodeRecord", data)
	if err != nil {
		return *new([32]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	return out0, nil
}

// PackWrap is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x837d5eba.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function wrap(bytes32 node, uint32 fuses) returns()
func (standInNameWrapper *StandInNameWrapper) PackWrap(node [32]byte, fuses uint32) []byte {
	enc, err := standInNameWrapper.abi.Pack("wrap", node, fuses)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackWrap is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x837d5eba.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function wrap(bytes32 node, uint32 fuses) returns()
func (standInNameWrapper *StandInNameWrapper) TryPackWrap(node [32]byte, fuses uint32) ([]byte, error) {
	return standInNameWrapper.abi.Pack("wrap", node, fuses)
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (standInNameWrapper *StandInNameWrapper) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], standInNameWrapper.abi.Errors["Refused"].ID.Bytes()[:4]) {
		return standInNameWrapper.UnpackRefusedError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// StandInNameWrapperRefused represents a Refused error raised by the StandInNameWrapper contract.
type StandInNameWrapperRefused struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error Refused()
func StandInNameWrapperRefusedErrorID() common.Hash {
	return common.HexToHash("0x8ac5ff0bf8ef9807b77ae1c204f55cfc54a1ef5de6b0c1149bcb69153525ab21")
}

// UnpackRefusedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error Refused()
func (standInNameWrapper *StandInNameWrapper) UnpackRefusedError(raw []byte) (*StandInNameWrapperRefused, error) {
	out := new(StandInNameWrapperRefused)
	if err := standInNameWrapper.abi.UnpackIntoInterface(out, "Refused", raw); err != nil {
		return nil, err
	}
	return out, nil
}
