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

// StandInRegistryV2MetaData contains all meta data concerning the StandInRegistryV2 contract.
var StandInRegistryV2MetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"getResolver\",\"inputs\":[{\"name\":\"label\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getState\",\"inputs\":[{\"name\":\"id\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"status\",\"type\":\"uint8\",\"internalType\":\"uint8\"},{\"name\":\"\",\"type\":\"uint64\",\"internalType\":\"uint64\"},{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getSubregistry\",\"inputs\":[{\"name\":\"label\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"isApprovedForAll\",\"inputs\":[{\"name\":\"holder\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"operator\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"register\",\"inputs\":[{\"name\":\"label\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"subregistry\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"expiry\",\"type\":\"uint64\",\"internalType\":\"uint64\"}],\"outputs\":[{\"name\":\"id\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setApprovalForAll\",\"inputs\":[{\"name\":\"operator\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"approved\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"error\",\"name\":\"Refused\",\"inputs\":[]}]",
	ID:  "StandInRegistryV2",
	Bin: "0x60a0604052336080523480156012575f5ffd5b506080516105f661002b5f395f6102a501526105f65ff3fe608060405234801561000f575f5ffd5b5060043610610060575f3560e01c806335af62161461006457806344c9af281461009457806385f3e643146100ea578063a22cb4651461010b578063e4ae7d7714610152578063e985e9c514610165575b5f5ffd5b610077610072366004610472565b6101a2565b6040516001600160a01b0390911681526020015b60405180910390f35b6100a76100a23660046104b1565b610207565b6040805160ff909616865267ffffffffffffffff90941660208601526001600160a01b03909216928401929092526060830191909152608082015260a00161008b565b6100fd6100f83660046104e3565b61027e565b60405190815260200161008b565b61015061011936600461057d565b335f9081526001602090815260408083206001600160a01b0395909516835293905291909120805460ff1916911515919091179055565b005b610077610160366004610472565b6103cb565b6101926101733660046105b6565b600160209081525f928352604080842090915290825290205460ff1681565b604051901515815260200161008b565b5f5f5f5f85856040516101b69291906105e7565b604080519182900390912082526020820192909252015f208054909150600160a01b900467ffffffffffffffff1642106101f0575f6101ff565b60018101546001600160a01b03165b949350505050565b5f81815260208190526040812080548291829182918291600160a01b900467ffffffffffffffff164210156102535780546001600160a01b03161561024d576002610250565b60015b95505b549496600160a01b860467ffffffffffffffff16966001600160a01b03909616959450849350915050565b5f878760405161028f9291906105e7565b6040519081900390209050336001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000161480156102f057505f81815260208190526040902054600160a01b900467ffffffffffffffff164210155b8015610305575067ffffffffffffffff821642105b61032257604051638ac5ff0b60e01b815260040160405180910390fd5b604080516080810182526001600160a01b03978816815267ffffffffffffffff9384166020808301918252978916828401908152968916606083019081525f8581529889905292909720905181549751909416600160a01b026001600160e01b03199097169388169390931795909517825592516001820180549187166001600160a01b0319928316179055935160029091018054919095169316929092179092555092915050565b5f5f5f5f85856040516103df9291906105e7565b604080519182900390912082526020820192909252015f208054909150600160a01b900467ffffffffffffffff164210610419575f6101ff565b600201546001600160a01b03169392505050565b5f5f83601f84011261043d575f5ffd5b50813567ffffffffffffffff811115610454575f5ffd5b60208301915083602082850101111561046b575f5ffd5b9250929050565b5f5f60208385031215610483575f5ffd5b823567ffffffffffffffff811115610499575f5ffd5b6104a58582860161042d565b90969095509350505050565b5f602082840312156104c1575f5ffd5b5035919050565b80356001600160a01b03811681146104de575f5ffd5b919050565b5f5f5f5f5f5f5f60c0888a0312156104f9575f5ffd5b873567ffffffffffffffff81111561050f575f5ffd5b61051b8a828b0161042d565b909850965061052e9050602089016104c8565b945061053c604089016104c8565b935061054a606089016104c8565b92506080880135915060a088013567ffffffffffffffff8116811461056d575f5ffd5b8091505092959891949750929550565b5f5f6040838503121561058e575f5ffd5b610597836104c8565b9150602083013580151581146105ab575f5ffd5b809150509250929050565b5f5f604083850312156105c7575f5ffd5b6105d0836104c8565b91506105de602084016104c8565b90509250929050565b818382375f910190815291905056",
}

// StandInRegistryV2 is an auto generated Go binding around an Ethereum contract.
type StandInRegistryV2 struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInRegistryV2) GetABI() abi.ABI {
	return c.abi
}

// NewStandInRegistryV2 creates a new instance of StandInRegistryV2.
func NewStandInRegistryV2() *StandInRegistryV2 {
	parsed, err := StandInRegistryV2MetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInRegistryV2{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInRegistryV2) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe4ae7d77.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getResolver(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) PackGetResolver(label string) []byte {
	enc, err := standInRegistryV2.abi.Pack("getResolver", label)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xe4ae7d77.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getResolver(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) TryPackGetResolver(label string) ([]byte, error) {
	return standInRegistryV2.abi.Pack("getResolver", label)
}

// UnpackGetResolver is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xe4ae7d77.
//
// Solidity: function getResolver(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) UnpackGetResolver(data []byte) (common.Address, error) {
	out, err := standInRegistryV2.abi.Unpack("getResolver", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackGetState is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x44c9af28.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getState(uint256 id) view returns(uint8 status, uint64, address, uint256, uint256)
func (standInRegistryV2 *StandInRegistryV2) PackGetState(id *big.Int) []byte {
	enc, err := standInRegistryV2.abi.Pack("getState", id)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetState is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x44c9af28.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getState(uint256 id) view returns(uint8 status, uint64, address, uint256, uint256)
func (standInRegistryV2 *StandInRegistryV2) TryPackGetState(id *big.Int) ([]byte, error) {
	return standInRegistryV2.abi.Pack("getState", id)
}

// GetStateOutput serves as a container for the return parameters of contract
// method GetState.
type GetStateOutput struct {
	Status uint8
	Arg1   uint64
	Arg2   common.Address
	Arg3   *big.Int
	Arg4   *big.Int
}

// UnpackGetState is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x44c9af28.
//
// Solidity: function getState(uint256 id) view returns(uint8 status, uint64, address, uint256, uint256)
func (standInRegistryV2 *StandInRegistryV2) UnpackGetState(data []byte) (GetStateOutput, error) {
	out, err := standInRegistryV2.abi.Unpack("getState", data)
	outstruct := new(GetStateOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Status = *abi.ConvertType(out[0], new(uint8)).(*uint8)
	outstruct.Arg1 = *abi.ConvertType(out[1], new(uint64)).(*uint64)
	outstruct.Arg2 = *abi.ConvertType(out[2], new(common.Address)).(*common.Address)
	outstruct.Arg3 = abi.ConvertType(out[3], new(big.Int)).(*big.Int)
	outstruct.Arg4 = abi.ConvertType(out[4], new(big.Int)).(*big.Int)
	return *outstruct, nil
}

// PackGetSubregistry is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x35af6216.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getSubregistry(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) PackGetSubregistry(label string) []byte {
	enc, err := standInRegistryV2.abi.Pack("getSubregistry", label)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetSubregistry is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x35af6216.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getSubregistry(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) TryPackGetSubregistry(label string) ([]byte, error) {
	return standInRegistryV2.abi.Pack("getSubregistry", label)
}

// UnpackGetSubregistry is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x35af6216.
//
// Solidity: function getSubregistry(string label) view returns(address)
func (standInRegistryV2 *StandInRegistryV2) UnpackGetSubregistry(data []byte) (common.Address, error) {
	out, err := standInRegistryV2.abi.Unpack("getSubregistry", data)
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
func (standInRegistryV2 *StandInRegistryV2) PackIsApprovedForAll(holder common.Address, operator common.Address) []byte {
	enc, err := standInRegistryV2.abi.Pack("isApprovedForAll", holder, operator)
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
func (standInRegistryV2 *StandInRegistryV2) TryPackIsApprovedForAll(holder common.Address, operator common.Address) ([]byte, error) {
	return standInRegistryV2.abi.Pack("isApprovedForAll", holder, operator)
}

// UnpackIsApprovedForAll is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xe985e9c5.
//
// Solidity: function isApprovedForAll(address holder, address operator) view returns(bool)
func (standInRegistryV2 *StandInRegistryV2) UnpackIsApprovedForAll(data []byte) (bool, error) {
	out, err := standInRegistryV2.abi.Unpack("isApprovedForAll", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// PackRegister is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x85f3e643.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function register(string label, address owner, address subregistry, address resolver, uint256 , uint64 expiry) returns(uint256 id)
func (standInRegistryV2 *StandInRegistryV2) PackRegister(label string, owner common.Address, subregistry common.Address, resolver common.Address, arg4 *big.Int, expiry uint64) []byte {
	enc, err := standInRegistryV2.abi.Pack("register", label, owner, subregistry, resolver, arg4, expiry)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackRegister is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x85f3e643.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function register(string label, address owner, address subregistry, address resolver, uint256 , uint64 expiry) returns(uint256 id)
func (standInRegistryV2 *StandInRegistryV2) TryPackRegister(label string, owner common.Address, subregistry common.Address, resolver common.Address, arg4 *big.Int, expiry uint64) ([]byte, error) {
	return standInRegistryV2.abi.Pack("register", label, owner, subregistry, resolver, arg4, expiry)
}

// UnpackRegister is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x85f3e643.
//
// Solidity: function register(string label, address owner, address subregistry, address resolver, uint256 , uint64 expiry) returns(uint256 id)
func (standInRegistryV2 *StandInRegistryV2) UnpackRegister(data []byte) (*big.Int, error) {
	out, err := standInRegistryV2.abi.Unpack("register", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackSetApprovalForAll is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa22cb465.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setApprovalForAll(address operator, bool approved) returns()
func (standInRegistryV2 *StandInRegistryV2) PackSetApprovalForAll(operator common.Address, approved bool) []byte {
	enc, err := standInRegistryV2.abi.Pack("setApprovalForAll", operator, approved)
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
func (standInRegistryV2 *StandInRegistryV2) TryPackSetApprovalForAll(operator common.Address, approved bool) ([]byte, error) {
	return standInRegistryV2.abi.Pack("setApprovalForAll", operator, approved)
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (standInRegistryV2 *StandInRegistryV2) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], standInRegistryV2.abi.Errors["Refused"].ID.Bytes()[:4]) {
		return standInRegistryV2.UnpackRefusedError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// StandInRegistryV2Refused represents a Refused error raised by the StandInRegistryV2 contract.
type StandInRegistryV2Refused struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error Refused()
func StandInRegistryV2RefusedErrorID() common.Hash {
	return common.HexToHash("0x8ac5ff0bf8ef9807b77ae1c204f55cfc54a1ef5de6b0c1149bcb69153525ab21")
}

// UnpackRefusedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error Refused()
func (standInRegistryV2 *StandInRegistryV2) UnpackRefusedError(raw []byte) (*StandInRegistryV2Refused, error) {
	out := new(StandInRegistryV2Refused)
	if err := standInRegistryV2.abi.UnpackIntoInterface(out, "Refused", raw); err != nil {
		return nil, err
	}
	return out, nil
}
