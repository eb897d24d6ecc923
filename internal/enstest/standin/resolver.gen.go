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
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"kind\",\"type\":\"uint8\",\"internalType\":\"enumStandInResolver.Kind\"},{\"name\":\"registry\",\"type\":\"address\",\"internalType\":\"contractDevENSRegistry\"},{\"name\":\"wrapper\",\"type\":\"address\",\"internalType\":\"contractINameWrapper\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"getRecordId\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"multicall\",\"inputs\":[{\"name\":\"calls\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"outputs\":[{\"name\":\"results\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"setText\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"value\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setText\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"value\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"supportsInterface\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"text\",\"inputs\":[{\"name\":\"node\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"key\",\"type\":\"string\",\"internalType\":\"string\"}],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"error\",\"name\":\"Refused\",\"inputs\":[]}]",
	ID:  "StandInResolver",
	Bin: "0x6101006040523360e052348015610014575f5ffd5b506040516112f83803806112f883398101604081905261003391610094565b6001600160a01b0380821660c052821660a05282828282600281111561005b5761005b6100e1565b608090600281111561006f5761006f6100e1565b8152505050505050506100f5565b6001600160a01b0381168114610091575f5ffd5b50565b5f5f5f606084860312156100a6575f5ffd5b8351600381106100b4575f5ffd5b60208501519093506100c58161007d565b60408501519092506100d68161007d565b809150509250925092565b634e487b7160e01b5f52602160045260245ffd5b60805160a05160c05160e05161118a61016e5f395f818161022801526107e601525f81816102d7015261032401525f61026201525f818161015f015281816101b4015281816101f10152818161039c0152818161044b0152818161055a015281816105fd015281816107a301526108b4015261118a5ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c80639061b923116100585780639061b923146100db578063ac9650d8146100ee578063c7279f881461010e578063faf1008614610121575f5ffd5b806301ffc9a71461007e57806310f13a8c146100a657806359d1d43c146100bb575b5f5ffd5b61009161008c366004610a1f565b610142565b60405190151581526020015b60405180910390f35b6100b96100b4366004610a8a565b6101ed565b005b6100ce6100c9366004610b01565b610445565b60405161009d9190610b95565b6100ce6100e9366004610ba7565b610555565b6101016100fc366004610c11565b6106a2565b60405161009d9190610c80565b6100b961011c366004610ce3565b61079f565b61013461012f366004610d7f565b6108af565b60405190815260200161009d565b5f63071b0c0f60e31b6001600160e01b03198316016101965760027f0000000000000000000000000000000000000000000000000000000000000000600281111561018f5761018f610d96565b1492915050565b6001600160e01b03198216639061b92360e01b1480156101e757505f7f000000000000000000000000000000000000000000000000000000000000000060028111156101e4576101e4610d96565b14155b92915050565b5f807f0000000000000000000000000000000000000000000000000000000000000000600281111561022157610221610d96565b1461024c577f00000000000000000000000000000000000000000000000000000000000000006102d3565b6040516302571be360e01b8152600481018790527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316906302571be390602401602060405180830381865afa1580156102af573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102d39190610daa565b90507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b031603610398576040516331a9108f60e11b8152600481018790527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031690636352211e90602401602060405180830381865afa158015610371573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906103959190610daa565b90505b60027f000000000000000000000000000000000000000000000000000000000000000060028111156103cc576103cc610d96565b141580156103e25750336001600160a01b038216145b6103ff57604051638ac5ff0b60e01b815260040160405180910390fd5b82825f5f8981526020019081526020015f208787604051610421929190610dd0565b9081526020016040518091039020918261043c929190610e82565b50505050505050565b606060027f0000000000000000000000000000000000000000000000000000000000000000600281111561047b5761047b610d96565b0361049957604051638ac5ff0b60e01b815260040160405180910390fd5b5f848152602081905260409081902090516104b79085908590610dd0565b908152602001604051809103902080546104d090610df3565b80601f01602080910402602001604051908101604052809291908181526020018280546104fc90610df3565b80156105475780601f1061051e57610100808354040283529160200191610547565b820191905f5260205f20905b81548152906001019060200180831161052a57829003601f168201915b505050505090509392505050565b60605f7f0000000000000000000000000000000000000000000000000000000000000000600281111561058a5761058a610d96565b141580156105b15750631674750f60e21b6105a58385610f3c565b6001600160e01b031916145b6105ce57604051638ac5ff0b60e01b815260040160405180910390fd5b5f6105dc8360048187610f72565b8101906105e99190610f99565b9150505f6105f78787610914565b905060027f0000000000000000000000000000000000000000000000000000000000000000600281111561062d5761062d610d96565b14801561064557505f81815260016020526040902054155b1561064d57505f5b5f81815260208190526040908190209051610669908490611053565b9081526020016040518091039020604051602001610687919061106e565b60405160208183030381529060405292505050949350505050565b6060816001600160401b038111156106bc576106bc610ddf565b6040519080825280602002602001820160405280156106ef57816020015b60608152602001906001900390816106da5790505b5090505f5b82811015610798575f30858584818110610710576107106110f5565b90506020028101906107229190611109565b604051610730929190610dd0565b5f60405180830381855af49150503d805f8114610768576040519150601f19603f3d011682016040523d82523d5f602084013e61076d565b606091505b505090508061078f57604051638ac5ff0b60e01b815260040160405180910390fd5b506001016106f4565b5092915050565b60027f000000000000000000000000000000000000000000000000000000000000000060028111156107d3576107d3610d96565b1480156108085750336001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016145b61082557604051638ac5ff0b60e01b815260040160405180910390fd5b5f6108308787610914565b5f81815260016020526040812054919250036108685760025f81546108549061115f565b91829055505f828152600160205260409020555b82825f5f8481526020019081526020015f20878760405161088a929190610dd0565b908152602001604051809103902091826108a5929190610e82565b5050505050505050565b5f60027f000000000000000000000000000000000000000000000000000000000000000060028111156108e4576108e4610d96565b1461090257604051638ac5ff0b60e01b815260040160405180910390fd5b505f9081526001602052604090205490565b5f82825f818110610927576109276110f5565b909101356001600160f81b0319165f03905061094457505f6101e7565b61095661095184846109ab565b610914565b61096084846109ea565b60405161096e929190610dd0565b60405190819003812061098d9291602001918252602082015260400190565b60405160208183030381529060405280519060200120905092915050565b365f838385855f8181106109c1576109c16110f5565b6109d392013560f81c90506001611177565b6109de928290610f72565b915091505b9250929050565b365f8360018482818581610a0057610a006110f5565b610a1292013560f81c90506001611177565b926109de93929190610f72565b5f60208284031215610a2f575f5ffd5b81356001600160e01b031981168114610a46575f5ffd5b9392505050565b5f5f83601f840112610a5d575f5ffd5b5081356001600160401b03811115610a73575f5ffd5b6020830191508360208285010111156109e3575f5ffd5b5f5f5f5f5f60608688031215610a9e575f5ffd5b8535945060208601356001600160401b03811115610aba575f5ffd5b610ac688828901610a4d565b90955093505060408601356001600160401b03811115610ae4575f5ffd5b610af088828901610a4d565b969995985093965092949392505050565b5f5f5f60408486031215610b13575f5ffd5b8335925060208401356001600160401b03811115610b2f575f5ffd5b610b3b86828701610a4d565b9497909650939450505050565b5f5b83811015610b62578181015183820152602001610b4a565b50505f910152565b5f8151808452610b81816020860160208601610b48565b601f01601f19169290920160200192915050565b602081525f610a466020830184610b6a565b5f5f5f5f60408587031215610bba575f5ffd5b84356001600160401b03811115610bcf575f5ffd5b610bdb87828801610a4d565b90955093505060208501356001600160401b03811115610bf9575f5ffd5b610c0587828801610a4d565b95989497509550505050565b5f5f60208385031215610c22575f5ffd5b82356001600160401b03811115610c37575f5ffd5b8301601f81018513610c47575f5ffd5b80356001600160401b03811115610c5c575f5ffd5b8560208260051b8401011115610c70575f5ffd5b6020919091019590945092505050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b82811015610cd757603f19878603018452610cc2858351610b6a565b94506020938401939190910190600101610ca6565b50929695505050505050565b5f5f5f5f5f5f60608789031215610cf8575f5ffd5b86356001600160401b03811115610d0d575f5ffd5b610d1989828a01610a4d565b90975095505060208701356001600160401b03811115610d37575f5ffd5b610d4389828a01610a4d565b90955093505060408701356001600160401b03811115610d61575f5ffd5b610d6d89828a01610a4d565b979a9699509497509295939492505050565b5f60208284031215610d8f575f5ffd5b5035919050565b634e487b7160e01b5f52602160045260245ffd5b5f60208284031215610dba575f5ffd5b81516001600160a01b0381168114610a46575f5ffd5b818382375f9101908152919050565b634e487b7160e01b5f52604160045260245ffd5b600181811c90821680610e0757607f821691505b602082108103610e2557634e487b7160e01b5f52602260045260245ffd5b50919050565b601f821115610e7d5782821115610e7d57805f5260205f20601f840160051c6020851015610e5657505f5b90810190601f840160051c035f5b81811015610e79575f83820155600101610e64565b5050505b505050565b6001600160401b03831115610e9957610e99610ddf565b610ead83610ea78354610df3565b83610e2b565b5f601f841160018114610ede575f8515610ec75750838201355b5f19600387901b1c1916600186901b178355610f35565b5f83815260208120601f198716915b82811015610f0d5786850135825560209485019460019092019101610eed565b5086821015610f29575f1960f88860031b161c19848701351681555b505060018560011b0183555b5050505050565b80356001600160e01b03198116906004841015610798576001600160e01b031960049490940360031b84901b1690921692915050565b5f5f85851115610f80575f5ffd5b83861115610f8c575f5ffd5b5050820193919092039150565b5f5f60408385031215610faa575f5ffd5b8235915060208301356001600160401b03811115610fc6575f5ffd5b8301601f81018513610fd6575f5ffd5b80356001600160401b03811115610fef57610fef610ddf565b604051601f8201601f19908116603f011681016001600160401b038111828210171561101d5761101d610ddf565b604052818152828201602001871015611034575f5ffd5b816020840160208301375f602083830101528093505050509250929050565b5f8251611064818460208701610b48565b9190910192915050565b602081525f5f835461107f81610df3565b806020860152600182165f811461109d57600181146110b9576110ea565b60ff1983166040870152604082151560051b87010193506110ea565b865f5260205f205f5b838110156110e1578154888201604001526001909101906020016110c2565b87016040019450505b509195945050505050565b634e487b7160e01b5f52603260045260245ffd5b5f5f8335601e1984360301811261111e575f5ffd5b8301803591506001600160401b03821115611137575f5ffd5b6020019150368190038213156109e3575f5ffd5b634e487b7160e01b5f52601160045260245ffd5b5f600182016111705761117061114b565b5060010190565b808201808211156101e7576101e761114b56",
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

// PackGetRecordId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfaf10086.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getRecordId(bytes32 node) view returns(uint256)
func (standInResolver *StandInResolver) PackGetRecordId(node [32]byte) []byte {
	enc, err := standInResolver.abi.Pack("getRecordId", node)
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
func (standInResolver *StandInResolver) TryPackGetRecordId(node [32]byte) ([]byte, error) {
	return standInResolver.abi.Pack("getRecordId", node)
}

// UnpackGetRecordId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xfaf10086.
//
// Solidity: function getRecordId(bytes32 node) view returns(uint256)
func (standInResolver *StandInResolver) UnpackGetRecordId(data []byte) (*big.Int, error) {
	out, err := standInResolver.abi.Unpack("getRecordId", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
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
