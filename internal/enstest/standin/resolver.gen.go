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

// StandInResolverMetaData contains all meta data concerning the StandInResolver contract.
var StandInResolverMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"kind\",\"type\":\"uint8\",\"internalType\":\"enumStandInResolver.Kind\"},{\"name\":\"registry\",\"type\":\"address\",\"internalType\":\"contractDevENSRegistry\"},{\"name\":\"wrapper\",\"type\":\"address\",\"internalType\":\"contractINameWrapper\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"multicall\",\"inputs\":[{\"name\":\"calls\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"outputs\":[{\"name\":\"results\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"setText\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"value\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setText\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"value\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"supportsInterface\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"text\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"error\",\"name\":\"Refused\",\"inputs\":[]}]",
	ID:  "StandInResolver",
	Bin: "0x6101006040523360e052348015610014575f5ffd5b5060405161115d38038061115d83398101604081905261003391610094565b6001600160a01b0380821660c052821660a05282828282600281111561005b5761005b6100e1565b608090600281111561006f5761006f6100e1565b8152505050505050506100f5565b6001600160a01b0381168114610091575f5ffd5b50565b5f5f5f606084860312156100a6575f5ffd5b8351600381106100b4575f5ffd5b60208501519093506100c58161007d565b60408501519092506100d68161007d565b809150509250925092565b634e487b7160e01b5f52602160045260245ffd5b60805160a05160c05160e051610ffd6101605f395f81816101ed015261075401525f818161029c01526102e901525f61022701525f818161012401528181610179015281816101b601528181610361015281816104100152818161051f01526107110152610ffd5ff3fe608060405234801561000f575f5ffd5b5060043610610060575f3560e01c806301ffc9a71461006457806310f13a8c1461008c57806359d1d43c146100a15780639061b923146100c1578063ac9650d8146100d4578063c7279f88146100f4575b5f5ffd5b6100776100723660046108c9565b610107565b60405190151581526020015b60405180910390f35b61009f61009a366004610934565b6101b2565b005b6100b46100af3660046109ab565b61040a565b6040516100839190610a3f565b6100b46100cf366004610a51565b61051a565b6100e76100e2366004610abb565b610610565b6040516100839190610b2a565b61009f610102366004610b8d565b61070d565b5f63071b0c0f60e31b6001600160e01b031983160161015b5760027f0000000000000000000000000000000000000000000000000000000000000000600281111561015457610154610c29565b1492915050565b6001600160e01b03198216639061b92360e01b1480156101ac57505f7f000000000000000000000000000000000000000000000000000000000000000060028111156101a9576101a9610c29565b14155b92915050565b5f807f000000000000000000000000000000000000000000000000000000000000000060028111156101e6576101e6610c29565b14610211577f0000000000000000000000000000000000000000000000000000000000000000610298565b6040516302571be360e01b8152600481018790527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316906302571be390602401602060405180830381865afa158015610274573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102989190610c3d565b90507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b03160361035d576040516331a9108f60e11b8152600481018790527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031690636352211e90602401602060405180830381865afa158015610336573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061035a9190610c3d565b90505b60027f0000000000000000000000000000000000000000000000000000000000000000600281111561039157610391610c29565b141580156103a75750336001600160a01b038216145b6103c457604051638ac5ff0b60e01b815260040160405180910390fd5b82825f5f8981526020019081526020015f2087876040516103e6929190610c63565b90815260200160405180910390209182610401929190610d15565b50505050505050565b606060027f0000000000000000000000000000000000000000000000000000000000000000600281111561044057610440610c29565b0361045e57604051638ac5ff0b60e01b815260040160405180910390fd5b5f8481526020819052604090819020905161047c9085908590610c63565b9081526020016040518091039020805461049590610c86565b80601f01602080910402602001604051908101604052809291908181526020018280546104c190610c86565b801561050c5780601f106104e35761010080835404028352916020019161050c565b820191905f5260205f20905b8154815290600101906020018083116104ef57829003601f168201915b505050505090509392505050565b60605f7f0000000000000000000000000000000000000000000000000000000000000000600281111561054f5761054f610c29565b141580156105765750631674750f60e21b61056a8385610dcf565b6001600160e01b031916145b61059357604051638ac5ff0b60e01b815260040160405180910390fd5b5f6105a18360048187610e05565b8101906105ae9190610e2c565b9150505f5f6105bd88886107be565b81526020019081526020015f20816040516105d89190610ee6565b90815260200160405180910390206040516020016105f69190610f01565b604051602081830303815290604052915050949350505050565b6060816001600160401b0381111561062a5761062a610c72565b60405190808252806020026020018201604052801561065d57816020015b60608152602001906001900390816106485790505b5090505f5b82811015610706575f3085858481811061067e5761067e610f88565b90506020028101906106909190610f9c565b60405161069e929190610c63565b5f60405180830381855af49150503d805f81146106d6576040519150601f19603f3d011682016040523d82523d5f602084013e6106db565b606091505b50509050806106fd57604051638ac5ff0b60e01b815260040160405180910390fd5b50600101610662565b5092915050565b60027f0000000000000000000000000000000000000000000000000000000000000000600281111561074157610741610c29565b1480156107765750336001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016145b61079357604051638ac5ff0b60e01b815260040160405180910390fd5b81815f5f6107a18a8a6107be565b81526020019081526020015f2086866040516103e6929190610c63565b5f82825f8181106107d1576107d1610f88565b909101356001600160f81b0319165f0390506107ee57505f6101ac565b6108006107fb8484610855565b6107be565b61080a8484610894565b604051610818929190610c63565b6040519081900381206108379291602001918252602082015260400190565b60405160208183030381529060405280519060200120905092915050565b365f838385855f81811061086b5761086b610f88565b61087d92013560f81c90506001610fde565b610888928290610e05565b915091505b9250929050565b365f83600184828185816108aa576108aa610f88565b6108bc92013560f81c90506001610fde565b9261088893929190610e05565b5f602082840312156108d9575f5ffd5b81356001600160e01b0319811681146108f0575f5ffd5b9392505050565b5f5f83601f840112610907575f5ffd5b5081356001600160401b0381111561091d575f5ffd5b60208301915083602082850101111561088d575f5ffd5b5f5f5f5f5f60608688031215610948575f5ffd5b8535945060208601356001600160401b03811115610964575f5ffd5b610970888289016108f7565b90955093505060408601356001600160401b0381111561098e575f5ffd5b61099a888289016108f7565b969995985093965092949392505050565b5f5f5f604084860312156109bd575f5ffd5b8335925060208401356001600160401b038111156109d9575f5ffd5b6109e5868287016108f7565b9497909650939450505050565b5f5b83811015610a0c5781810151838201526020016109f4565b50505f910152565b5f8151808452610a2b8160208601602086016109f2565b601f01601f19169290920160200192915050565b602081525f6108f06020830184610a14565b5f5f5f5f60408587031215610a64575f5ffd5b84356001600160401b03811115610a79575f5ffd5b610a85878288016108f7565b90955093505060208501356001600160401b03811115610aa3575f5ffd5b610aaf878288016108f7565b95989497509550505050565b5f5f60208385031215610acc575f5ffd5b82356001600160401b03811115610ae1575f5ffd5b8301601f81018513610af1575f5ffd5b80356001600160401b03811115610b06575f5ffd5b8560208260051b8401011115610b1a575f5ffd5b6020919091019590945092505050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b82811015610b8157603f19878603018452610b6c858351610a14565b94506020938401939190910190600101610b50565b50929695505050505050565b5f5f5f5f5f5f60608789031215610ba2575f5ffd5b86356001600160401b03811115610bb7575f5ffd5b610bc389828a016108f7565b90975095505060208701356001600160401b03811115610be1575f5ffd5b610bed89828a016108f7565b90955093505060408701356001600160401b03811115610c0b575f5ffd5b610c1789828a016108f7565b979a9699509497509295939492505050565b634e487b7160e01b5f52602160045260245ffd5b5f60208284031215610c4d575f5ffd5b81516001600160a01b03811681146108f0575f5ffd5b818382375f9101908152919050565b634e487b7160e01b5f52604160045260245ffd5b600181811c90821680610c9a57607f821691505b602082108103610cb857634e487b7160e01b5f52602260045260245ffd5b50919050565b601f821115610d105782821115610d1057805f5260205f20601f840160051c6020851015610ce957505f5b90810190601f840160051c035f5b81811015610d0c575f83820155600101610cf7565b5050505b505050565b6001600160401b03831115610d2c57610d2c610c72565b610d4083610d3a8354610c86565b83610cbe565b5f601f841160018114610d71575f8515610d5a5750838201355b5f19600387901b1c1916600186901b178355610dc8565b5f83815260208120601f198716915b82811015610da05786850135825560209485019460019092019101610d80565b5086821015610dbc575f1960f88860031b161c19848701351681555b505060018560011b0183555b5050505050565b80356001600160e01b03198116906004841015610706576001600160e01b031960049490940360031b84901b1690921692915050565b5f5f85851115610e13575f5ffd5b83861115610e1f575f5ffd5b5050820193919092039150565b5f5f60408385031215610e3d575f5ffd5b8235915060208301356001600160401b03811115610e59575f5ffd5b8301601f81018513610e69575f5ffd5b80356001600160401b03811115610e8257610e82610c72565b604051601f8201601f19908116603f011681016001600160401b0381118282101715610eb057610eb0610c72565b604052818152828201602001871015610ec7575f5ffd5b816020840160208301375f602083830101528093505050509250929050565b5f8251610ef78184602087016109f2565b9190910192915050565b602081525f5f8354610f1281610c86565b806020860152600182165f8114610f305760018114610f4c57610f7d565b60ff1983166040870152604082151560051b8701019350610f7d565b865f5260205f205f5b83811015610f7457815488820160400152600190910190602001610f55565b87016040019450505b509195945050505050565b634e487b7160e01b5f52603260045260245ffd5b5f5f8335601e19843603018112610fb1575f5ffd5b8301803591506001600160401b03821115610fca575f5ffd5b60200191503681900382131561088d575f5ffd5b808201808211156101ac57634e487b7160e01b5f52601160045260245ffd",
}

// StandInResolver is an auto generated Go binding around an Ethereum contract.
type StandInResolver struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInResolver) GetABI() abi.ABI {
	return c.abi
}

// NewStandInResolver creates a new instance of StandInResolver.
func NewStandInResolver() *StandInResolver {
	parsed, err := StandInResolverMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInResolver{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInResolver) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(uint8 kind, address registry, address wrapper) returns()
func (standInResolver *StandInResolver) PackConstructor(kind uint8, registry common.Address, wrapper common.Address) []byte {
	enc, err := standInResolver.abi.Pack("", kind, registry, wrapper)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackMulticall is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xac9650d8.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function multicall(bytes[] calls) returns(bytes[] results)
func (standInResolver *StandInResolver) PackMulticall(calls [][]byte) []byte {
	enc, err := standInResolver.abi.Pack("multicall", calls)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackMulticall is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xac9650d8.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function multicall(bytes[] calls) returns(bytes[] results)
func (standInResolver *StandInResolver) TryPackMulticall(calls [][]byte) ([]byte, error) {
	return standInResolver.abi.Pack("multicall", calls)
}

// UnpackMulticall is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xac9650d8.
//
// Solidity: function multicall(bytes[] calls) returns(bytes[] results)
func (standInResolver *StandInResolver) UnpackMulticall(data []byte) ([][]byte, error) {
	out, err := standInResolver.abi.Unpack("multicall", data)
	if err != nil {
		return *new([][]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([][]byte)).(*[][]byte)
	return out0, nil
}

// PackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (standInResolver *StandInResolver) PackResolve(name []byte, data []byte) []byte {
	enc, err := standInResolver.abi.Pack("resolve", name, data)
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
func (standInResolver *StandInResolver) TryPackResolve(name []byte, data []byte) ([]byte, error) {
	return standInResolver.abi.Pack("resolve", name, data)
}

// UnpackResolve is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9061b923.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (standInResolver *StandInResolver) UnpackResolve(data []byte) ([]byte, error) {
	out, err := standInResolver.abi.Unpack("resolve", data)
	if err != nil {
		return *new([]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	return out0, nil
}

// PackSetText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x10f13a8c.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setText(bytes32 node, string key, string value) returns()
func (standInResolver *StandInResolver) PackSetText(node [32]byte, key string, value string) []byte {
	enc, err := standInResolver.abi.Pack("setText", node, key, value)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x10f13a8c.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setText(bytes32 node, string key, string value) returns()
func (standInResolver *StandInResolver) TryPackSetText(node [32]byte, key string, value string) ([]byte, error) {
	return standInResolver.abi.Pack("setText", node, key, value)
}

// PackSetText0 is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc7279f88.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setText(bytes name, string key, string value) returns()
func (standInResolver *StandInResolver) PackSetText0(name []byte, key string, value string) []byte {
	enc, err := standInResolver.abi.Pack("setText0", name, key, value)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetText0 is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc7279f88.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setText(bytes name, string key, string value) returns()
func (standInResolver *StandInResolver) TryPackSetText0(name []byte, key string, value string) ([]byte, error) {
	return standInResolver.abi.Pack("setText0", name, key, value)
}

// PackSupportsInterface is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x01ffc9a7.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function supportsInterface(bytes4 id) view returns(bool)
func (standInResolver *StandInResolver) PackSupportsInterface(id [4]byte) []byte {
	enc, err := standInResolver.abi.Pack("supportsInterface", id)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSupportsInterface is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x01ffc9a7.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function supportsInterface(bytes4 id) view returns(bool)
func (standInResolver *StandInResolver) TryPackSupportsInterface(id [4]byte) ([]byte, error) {
	return standInResolver.abi.Pack("supportsInterface", id)
}

// UnpackSupportsInterface is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x01ffc9a7.
//
// Solidity: function supportsInterface(bytes4 id) view returns(bool)
func (standInResolver *StandInResolver) UnpackSupportsInterface(data []byte) (bool, error) {
	out, err := standInResolver.abi.Unpack("supportsInterface", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// PackText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x59d1d43c.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function text(bytes32 node, string key) view returns(string)
func (standInResolver *StandInResolver) PackText(node [32]byte, key string) []byte {
	enc, err := standInResolver.abi.Pack("text", node, key)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackText is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x59d1d43c.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function text(bytes32 node, string key) view returns(string)
func (standInResolver *StandInResolver) TryPackText(node [32]byte, key string) ([]byte, error) {
	return standInResolver.abi.Pack("text", node, key)
}

// UnpackText is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x59d1d43c.
//
// Solidity: function text(bytes32 node, string key) view returns(string)
func (standInResolver *StandInResolver) UnpackText(data []byte) (string, error) {
	out, err := standInResolver.abi.Unpack("text", data)
	if err != nil {
		return *new(string), err
	}
	out0 := *abi.ConvertType(out[0], new(string)).(*string)
	return out0, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (standInResolver *StandInResolver) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], standInResolver.abi.Errors["Refused"].ID.Bytes()[:4]) {
		return standInResolver.UnpackRefusedError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// StandInResolverRefused represents a Refused error raised by the StandInResolver contract.
type StandInResolverRefused struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error Refused()
func StandInResolverRefusedErrorID() common.Hash {
	return common.HexToHash("0x8ac5ff0bf8ef9807b77ae1c204f55cfc54a1ef5de6b0c1149bcb69153525ab21")
}

// UnpackRefusedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error Refused()
func (standInResolver *StandInResolver) UnpackRefusedError(raw []byte) (*StandInResolverRefused, error) {
	out := new(StandInResolverRefused)
	if err := standInResolver.abi.UnpackIntoInterface(out, "Refused", raw); err != nil {
		return nil, err
	}
	return out, nil
}
