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

// IResolverMetaData contains all meta data concerning the IResolver contract.
var IResolverMetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"getRecordId\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getResolver\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"offchain\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"setText\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"value\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"}]",
	ID:  "IResolver",
}

// IResolver is an auto generated Go binding around an Ethereum contract.
type IResolver struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *IResolver) GetABI() abi.ABI {
	return c.abi
}

// NewIResolver creates a new instance of IResolver.
func NewIResolver() *IResolver {
	parsed, err := IResolverMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &IResolver{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *IResolver) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackGetRecordId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfaf10086.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getRecordId(bytes32 node) view returns(uint256)
func (iResolver *IResolver) PackGetRecordId(node [32]byte) []byte {
	enc, err := iResolver.abi.Pack("getRecordId", node)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetRecordId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfaf10086.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getRecordId(bytes32 node) view returns(uint256)
func (iResolver *IResolver) TryPackGetRecordId(node [32]byte) ([]byte, error) {
	return iResolver.abi.Pack("getRecordId", node)
}

// UnpackGetRecordId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xfaf10086.
//
// Solidity: function getRecordId(bytes32 node) view returns(uint256)
func (iResolver *IResolver) UnpackGetRecordId(data []byte) (*big.Int, error) {
	out, err := iResolver.abi.Unpack("getRecordId", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xeea330f9.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool offchain)
func (iResolver *IResolver) PackGetResolver(name []byte) []byte {
	enc, err := iResolver.abi.Pack("getResolver", name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xeea330f9.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool offchain)
func (iResolver *IResolver) TryPackGetResolver(name []byte) ([]byte, error) {
	return iResolver.abi.Pack("getResolver", name)
}

// GetResolverOutput serves as a container for the return parameters of contract
// method GetResolver.
type GetResolverOutput struct {
	Resolver common.Address
	Offchain bool
}

// UnpackGetResolver is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xeea330f9.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool offchain)
func (iResolver *IResolver) UnpackGetResolver(data []byte) (GetResolverOutput, error) {
	out, err := iResolver.abi.Unpack("getResolver", data)
	outstruct := new(GetResolverOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Resolver = *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	outstruct.Offchain = *abi.ConvertType(out[1], new(bool)).(*bool)
	return *outstruct, nil
}

// PackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (iResolver *IResolver) PackResolve(name []byte, data []byte) []byte {
	enc, err := iResolver.abi.Pack("resolve", name, data)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (iResolver *IResolver) TryPackResolve(name []byte, data []byte) ([]byte, error) {
	return iResolver.abi.Pack("resolve", name, data)
}

// UnpackResolve is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9061b923.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (iResolver *IResolver) UnpackResolve(data []byte) ([]byte, error) {
	out, err := iResolver.abi.Unpack("resolve", data)
	if err != nil {
		return *new([]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	return out0, nil
}

// PackSetText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc7279f88.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setText(bytes name, string key, string value) returns()
func (iResolver *IResolver) PackSetText(name []byte, key string, value string) []byte {
	enc, err := iResolver.abi.Pack("setText", name, key, value)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc7279f88.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setText(bytes name, string key, string value) returns()
func (iResolver *IResolver) TryPackSetText(name []byte, key string, value string) ([]byte, error) {
	return iResolver.abi.Pack("setText", name, key, value)
}
