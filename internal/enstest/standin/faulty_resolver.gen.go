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

// StandInFaultyResolverMetaData contains all meta data concerning the StandInFaultyResolver contract.
var StandInFaultyResolverMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"fault\",\"type\":\"uint8\",\"internalType\":\"enumStandInFaultyResolver.Fault\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"supportsInterface\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"pure\"},{\"type\":\"error\",\"name\":\"OffchainLookup\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"urls\",\"type\":\"string[]\",\"internalType\":\"string[]\"},{\"name\":\"callData\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"callback\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"},{\"name\":\"extraData\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]}]",
	ID:  "StandInFaultyResolver",
	Bin: "0x60a0604052348015600e575f5ffd5b506040516104a73803806104a7833981016040819052602b916054565b806002811115603a57603a6077565b6080816002811115604b57604b6077565b8152505050608b565b5f602082840312156063575f5ffd5b8151600381106070575f5ffd5b9392505050565b634e487b7160e01b5f52602160045260245ffd5b6080516103fe6100a95f395f81816096015261014201526103fe5ff3fe608060405234801561000f575f5ffd5b5060043610610034575f3560e01c806301ffc9a7146100385780639061b92314610071575b5f5ffd5b61005c6100463660046101e7565b6001600160e01b031916639061b92360e01b1490565b60405190151581526020015b60405180910390f35b61008461007f36600461025a565b610091565b6040516100689190610309565b60605f7f000000000000000000000000000000000000000000000000000000000000000060028111156100c6576100c661031b565b1415305f6040519080825280602002602001820160405280156100fd57816020015b60608152602001906001900390816100e85790505b50909185908590639061b92360e01b9061013857604051630556f18360e41b815260040161012f959493929190610357565b60405180910390fd5b50505050505b60017f000000000000000000000000000000000000000000000000000000000000000060028111156101725761017261031b565b0361019f57604080516210000080825262100020820190925290602082018180368337019050505061013e565b60408051619c40808252619c6082019092529060208201818036833750506040516101ce929150602001610309565b6040516020818303038152906040529050949350505050565b5f602082840312156101f7575f5ffd5b81356001600160e01b03198116811461020e575f5ffd5b9392505050565b5f5f83601f840112610225575f5ffd5b50813567ffffffffffffffff81111561023c575f5ffd5b602083019150836020828501011115610253575f5ffd5b9250929050565b5f5f5f5f6040858703121561026d575f5ffd5b843567ffffffffffffffff811115610283575f5ffd5b61028f87828801610215565b909550935050602085013567ffffffffffffffff8111156102ae575f5ffd5b6102ba87828801610215565b95989497509550505050565b5f81518084525f5b818110156102ea576020818501810151868301820152016102ce565b505f602082860101526020601f19601f83011685010191505092915050565b602081525f61020e60208301846102c6565b634e487b7160e01b5f52602160045260245ffd5b81835281816020850137505f828201602090810191909152601f909101601f19169091010190565b5f60a0820160018060a01b038816835260a0602084015280875180835260c08501915060c08160051b8601019250602089015f5b828110156103bc5760bf198786030184526103a78583516102c6565b9450602093840193919091019060010161038b565b5050505082810360408401526103d381868861032f565b6001600160e01b031994909416606084015250508082036080909101525f815260200194935050505056",
}

// StandInFaultyResolver is an auto generated Go binding around an Ethereum contract.
type StandInFaultyResolver struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInFaultyResolver) GetABI() abi.ABI {
	return c.abi
}

// NewStandInFaultyResolver creates a new instance of StandInFaultyResolver.
func NewStandInFaultyResolver() *StandInFaultyResolver {
	parsed, err := StandInFaultyResolverMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInFaultyResolver{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInFaultyResolver) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(uint8 fault) returns()
func (standInFaultyResolver *StandInFaultyResolver) PackConstructor(fault uint8) []byte {
	enc, err := standInFaultyResolver.abi.Pack("", fault)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function resolve(bytes , bytes data) view returns(bytes)
func (standInFaultyResolver *StandInFaultyResolver) PackResolve(arg0 []byte, data []byte) []byte {
	enc, err := standInFaultyResolver.abi.Pack("resolve", arg0, data)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function resolve(bytes , bytes data) view returns(bytes)
func (standInFaultyResolver *StandInFaultyResolver) TryPackResolve(arg0 []byte, data []byte) ([]byte, error) {
	return standInFaultyResolver.abi.Pack("resolve", arg0, data)
}

// UnpackResolve is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9061b923.
//
// Solidity: function resolve(bytes , bytes data) view returns(bytes)
func (standInFaultyResolver *StandInFaultyResolver) UnpackResolve(data []byte) ([]byte, error) {
	out, err := standInFaultyResolver.abi.Unpack("resolve", data)
	if err != nil {
		return *new([]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	return out0, nil
}

// PackSupportsInterface is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x01ffc9a7.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function supportsInterface(bytes4 id) pure returns(bool)
func (standInFaultyResolver *StandInFaultyResolver) PackSupportsInterface(id [4]byte) []byte {
	enc, err := standInFaultyResolver.abi.Pack("supportsInterface", id)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSupportsInterface is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x01ffc9a7.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function supportsInterface(bytes4 id) pure returns(bool)
func (standInFaultyResolver *StandInFaultyResolver) TryPackSupportsInterface(id [4]byte) ([]byte, error) {
	return standInFaultyResolver.abi.Pack("supportsInterface", id)
}

// UnpackSupportsInterface is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x01ffc9a7.
//
// Solidity: function supportsInterface(bytes4 id) pure returns(bool)
func (standInFaultyResolver *StandInFaultyResolver) UnpackSupportsInterface(data []byte) (bool, error) {
	out, err := standInFaultyResolver.abi.Unpack("supportsInterface", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (standInFaultyResolver *StandInFaultyResolver) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], standInFaultyResolver.abi.Errors["OffchainLookup"].ID.Bytes()[:4]) {
		return standInFaultyResolver.UnpackOffchainLookupError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// StandInFaultyResolverOffchainLookup represents a OffchainLookup error raised by the StandInFaultyResolver contract.
type StandInFaultyResolverOffchainLookup struct {
	Sender    common.Address
	Urls      []string
	CallData  []byte
	Callback  [4]byte
	ExtraData []byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData)
func StandInFaultyResolverOffchainLookupErrorID() common.Hash {
	return common.HexToHash("0x556f18302ad20acabcb7abd78e46143543eff9de9c87236fb097a1398d41115e")
}

// UnpackOffchainLookupError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData)
func (standInFaultyResolver *StandInFaultyResolver) UnpackOffchainLookupError(raw []byte) (*StandInFaultyResolverOffchainLookup, error) {
	out := new(StandInFaultyResolverOffchainLookup)
	if err := standInFaultyResolver.abi.UnpackIntoInterface(out, "OffchainLookup", raw); err != nil {
		return nil, err
	}
	return out, nil
}
