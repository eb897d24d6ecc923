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

// StandInMirrorMetaData contains all meta data concerning the StandInMirror contract.
var StandInMirrorMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"v1\",\"type\":\"address\",\"internalType\":\"contractIUniversalResolver\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"getResolver\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"supportsInterface\",\"inputs\":[{\"name\":\"id\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"pure\"}]",
	ID:  "StandInMirror",
	Bin: "0x60a0604052348015600e575f5ffd5b506040516107eb3803806107eb833981016040819052602b91603b565b6001600160a01b03166080526066565b5f60208284031215604a575f5ffd5b81516001600160a01b0381168114605f575f5ffd5b9392505050565b6080516107666100855f395f8181610156015261026201526107665ff3fe608060405234801561000f575f5ffd5b506004361061003f575f3560e01c806301ffc9a7146100435780639061b9231461007c578063eea330f91461009c575b5f5ffd5b6100676100513660046102fd565b6001600160e01b031916639061b92360e01b1490565b60405190151581526020015b60405180910390f35b61008f61008a366004610369565b6100ce565b6040516100739190610422565b6100af6100aa366004610434565b61025e565b604080516001600160a01b039093168352901515602083015201610073565b6040805160018082528183019092526060915f9190816020015b60608152602001906001900390816100e857905050905083838080601f0160208091040260200160405190810160405280939291908181526020018383808284375f92018290525085518694509092501515905061014857610148610487565b60200260200101819052505f7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316639061b923888885604051602401610196919061049b565b60408051601f198184030181529181526020820180516001600160e01b0316631592ca1b60e31b1790525160e085901b6001600160e01b03191681526101e193929190600401610526565b5f60405180830381865afa1580156101fb573d5f5f3e3d5ffd5b505050506040513d5f823e601f3d908101601f19168201604052610222919081019061060a565b509050808060200190518101906102399190610655565b5f8151811061024a5761024a610487565b602002602001015192505050949350505050565b5f5f7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031663a1cbcbaf85856040518363ffffffff1660e01b81526004016102ae929190610721565b606060405180830381865afa1580156102c9573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102ed9190610734565b509092505f9150505b9250929050565b5f6020828403121561030d575f5ffd5b81356001600160e01b031981168114610324575f5ffd5b9392505050565b5f5f83601f84011261033b575f5ffd5b50813567ffffffffffffffff811115610352575f5ffd5b6020830191508360208285010111156102f6575f5ffd5b5f5f5f5f6040858703121561037c575f5ffd5b843567ffffffffffffffff811115610392575f5ffd5b61039e8782880161032b565b909550935050602085013567ffffffffffffffff8111156103bd575f5ffd5b6103c98782880161032b565b95989497509550505050565b5f5b838110156103ef5781810151838201526020016103d7565b50505f910152565b5f815180845261040e8160208601602086016103d5565b601f01601f19169290920160200192915050565b602081525f61032460208301846103f7565b5f5f60208385031215610445575f5ffd5b823567ffffffffffffffff81111561045b575f5ffd5b6104678582860161032b565b90969095509350505050565b634e487b7160e01b5f52604160045260245ffd5b634e487b7160e01b5f52603260045260245ffd5b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b828110156104f257603f198786030184526104dd8583516103f7565b945060209384019391909101906001016104c1565b50929695505050505050565b81835281816020850137505f828201602090810191909152601f909101601f19169091010190565b604081525f6105396040830185876104fe565b828103602084015261054b81856103f7565b9695505050505050565b604051601f8201601f1916810167ffffffffffffffff8111828210171561057e5761057e610473565b604052919050565b5f82601f830112610595575f5ffd5b815167ffffffffffffffff8111156105af576105af610473565b6105c2601f8201601f1916602001610555565b8181528460208386010111156105d6575f5ffd5b6105e78260208301602087016103d5565b949350505050565b80516001600160a01b0381168114610605575f5ffd5b919050565b5f5f6040838503121561061b575f5ffd5b825167ffffffffffffffff811115610631575f5ffd5b61063d85828601610586565b92505061064c602084016105ef565b90509250929050565b5f60208284031215610665575f5ffd5b815167ffffffffffffffff81111561067b575f5ffd5b8201601f8101841361068b575f5ffd5b805167ffffffffffffffff8111156106a5576106a5610473565b8060051b6106b560208201610555565b918252602081840181019290810190878411156106d0575f5ffd5b6020850192505b8383101561071657825167ffffffffffffffff8111156106f5575f5ffd5b61070489602083890101610586565b835250602092830192909101906106d7565b979650505050505050565b602081525f6105e76020830184866104fe565b5f5f5f60608486031215610746575f5ffd5b61074f846105ef565b92506020840151915060408401519050925092509256",
}

// StandInMirror is an auto generated Go binding around an Ethereum contract.
type StandInMirror struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInMirror) GetABI() abi.ABI {
	return c.abi
}

// NewStandInMirror creates a new instance of StandInMirror.
func NewStandInMirror() *StandInMirror {
	parsed, err := StandInMirrorMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInMirror{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInMirror) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address v1) returns()
func (standInMirror *StandInMirror) PackConstructor(v1 common.Address) []byte {
	enc, err := standInMirror.abi.Pack("", v1)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xeea330f9.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool)
func (standInMirror *StandInMirror) PackGetResolver(name []byte) []byte {
	enc, err := standInMirror.abi.Pack("getResolver", name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xeea330f9.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool)
func (standInMirror *StandInMirror) TryPackGetResolver(name []byte) ([]byte, error) {
	return standInMirror.abi.Pack("getResolver", name)
}

// GetResolverOutput serves as a container for the return parameters of contract
// method GetResolver.
type GetResolverOutput struct {
	Resolver common.Address
	Arg1     bool
}

// UnpackGetResolver is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xeea330f9.
//
// Solidity: function getResolver(bytes name) view returns(address resolver, bool)
func (standInMirror *StandInMirror) UnpackGetResolver(data []byte) (GetResolverOutput, error) {
	out, err := standInMirror.abi.Unpack("getResolver", data)
	outstruct := new(GetResolverOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Resolver = *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	outstruct.Arg1 = *abi.ConvertType(out[1], new(bool)).(*bool)
	return *outstruct, nil
}

// PackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (standInMirror *StandInMirror) PackResolve(name []byte, data []byte) []byte {
	enc, err := standInMirror.abi.Pack("resolve", name, data)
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
func (standInMirror *StandInMirror) TryPackResolve(name []byte, data []byte) ([]byte, error) {
	return standInMirror.abi.Pack("resolve", name, data)
}

// UnpackResolve is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9061b923.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes)
func (standInMirror *StandInMirror) UnpackResolve(data []byte) ([]byte, error) {
	out, err := standInMirror.abi.Unpack("resolve", data)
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
func (standInMirror *StandInMirror) PackSupportsInterface(id [4]byte) []byte {
	enc, err := standInMirror.abi.Pack("supportsInterface", id)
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
func (standInMirror *StandInMirror) TryPackSupportsInterface(id [4]byte) ([]byte, error) {
	return standInMirror.abi.Pack("supportsInterface", id)
}

// UnpackSupportsInterface is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x01ffc9a7.
//
// Solidity: function supportsInterface(bytes4 id) pure returns(bool)
func (standInMirror *StandInMirror) UnpackSupportsInterface(data []byte) (bool, error) {
	out, err := standInMirror.abi.Unpack("supportsInterface", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}
