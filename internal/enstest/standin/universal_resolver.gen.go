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

// StandInUniversalResolverMetaData contains all meta data concerning the StandInUniversalResolver contract.
var StandInUniversalResolverMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"registry\",\"type\":\"address\",\"internalType\":\"contractDevENSRegistry\"},{\"name\":\"root\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"ROOT_REGISTRY\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"findResolver\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"\",\"type\":\"bytes32\",\"internalType\":\"bytes32\"},{\"name\":\"offset\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"resolve\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"error\",\"name\":\"NoSuchFunction\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"OffchainLookup\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"urls\",\"type\":\"string[]\",\"internalType\":\"string[]\"},{\"name\":\"callData\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"callback\",\"type\":\"bytes4\",\"internalType\":\"bytes4\"},{\"name\":\"extraData\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]},{\"type\":\"error\",\"name\":\"ResolverError\",\"inputs\":[{\"name\":\"errorData\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]},{\"type\":\"error\",\"name\":\"ResolverNotContract\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"},{\"name\":\"resolver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ResolverNotFound\",\"inputs\":[{\"name\":\"name\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]}]",
	ID:  "StandInUniversalResolver",
	Bin: "0x60c060405234801561000f575f5ffd5b50604051610efa380380610efa83398101604081905261002e9161005c565b6001600160a01b0390811660a05216608052610094565b6001600160a01b0381168114610059575f5ffd5b50565b5f5f6040838503121561006d575f5ffd5b825161007881610045565b602084015190925061008981610045565b809150509250929050565b60805160a051610e306100ca5f395f81816102ec01528181610334015281816104e3015261052301525f6105510152610e305ff3fe608060405234801561000f575f5ffd5b506004361061003f575f3560e01c80639061b92314610043578063a1cbcbaf1461006d578063c92cc49a146100a5575b5f5ffd5b610056610051366004610852565b6100c5565b60405161006492919061090b565b60405180910390f35b61008061007b366004610934565b6102b1565b604080516001600160a01b039094168452602084019290925290820152606001610064565b6100ad6102e9565b6040516001600160a01b039091168152602001610064565b60605f5f5f6100d488886102b1565b604051639061b92360e01b602482015292945092505f918291506001600160a01b0385169060440160408051601f198184030181529181526020820180516001600160e01b03166301ffc9a760e01b179052516101319190610973565b5f60405180830381855afa9150503d805f8114610169576040519150601f19603f3d011682016040523d82523d5f602084013e61016e565b606091505b50915091505f82801561018957506101858261098e565b6001145b90506001600160a01b038516158015906101a8575080806101a8575083155b8b8b90916101d457604051630ee413fd60e31b81526004016101cb9291906109dc565b60405180910390fd5b508b90508a866001600160a01b0381163b61020557604051630f4a9af960e11b81526004016101cb939291906109f7565b505f91506102189050896004818d610a22565b8101906102259190610ab5565b90505f5b815181101561027d5761025887848f8f86868151811061024b5761024b610bc3565b6020026020010151610356565b82828151811061026a5761026a610bc3565b6020908102919091010152600101610229565b508060405160200161028f9190610bd7565b60408051601f198184030181529190529c959b50949950505050505050505050565b5f5f5f5f6102bf86866104af565b509094509050836102d08787610708565b6102da8388610c4e565b935093509350505b9250925092565b5f7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031661033157604051630c1f71a760e41b815260040160405180910390fd5b507f000000000000000000000000000000000000000000000000000000000000000090565b60605f5f876001600160a01b03168761036f57846103af565b86868660405160240161038493929190610c61565b60408051601f198184030181529190526020810180516001600160e01b0316639061b92360e01b1790525b6040516103bc9190610973565b5f60405180830381855afa9150503d805f81146103f4576040519150601f19603f3d011682016040523d82523d5f602084013e6103f9565b606091505b5091509150811580156104245750630556f18360e41b61041882610c90565b6001600160e01b031916145b1561047b57604080515f808252602082019092523091610454565b606081526020019060019003908161043f5790505b50604051630556f18360e41b81526101cb9291908490639061b92360e01b90600401610cce565b8180156104855750865b61048f57806104a3565b808060200190518101906104a39190610d6f565b98975050505050505050565b5f5f5f84845f8181106104c4576104c4610bc3565b909101356001600160f81b0319165f03905061050757505f91508190507f00000000000000000000000000000000000000000000000000000000000000006102e2565b61051961051486866107a0565b6104af565b919450925090505f7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b03166105ec577f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316630178b8bf6105888888610708565b6040518263ffffffff1660e01b81526004016105a691815260200190565b602060405180830381865afa1580156105c1573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105e59190610de1565b90506106ea565b6001600160a01b038216156106ea57816001600160a01b031663e4ae7d7761061488886107df565b6040518363ffffffff1660e01b81526004016106319291906109dc565b602060405180830381865afa15801561064c573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906106709190610de1565b9050816001600160a01b03166335af621661068b88886107df565b6040518363ffffffff1660e01b81526004016106a89291906109dc565b602060405180830381865afa1580156106c3573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906106e79190610de1565b91505b6001600160a01b03811615610700579250839150825b509250925092565b5f82825f81811061071b5761071b610bc3565b909101356001600160f81b0319165f03905061073857505f61079a565b61074a61074584846107a0565b610708565b61075484846107df565b604051610762929190610e0e565b6040519081900381206107819291602001918252602082015260400190565b6040516020818303038152906040528051906020012090505b92915050565b365f838385855f8181106107b6576107b6610bc3565b6107c892013560f81c90506001610e1d565b6107d3928290610a22565b915091505b9250929050565b365f83600184828185816107f5576107f5610bc3565b61080792013560f81c90506001610e1d565b926107d393929190610a22565b5f5f83601f840112610824575f5ffd5b50813567ffffffffffffffff81111561083b575f5ffd5b6020830191508360208285010111156107d8575f5ffd5b5f5f5f5f60408587031215610865575f5ffd5b843567ffffffffffffffff81111561087b575f5ffd5b61088787828801610814565b909550935050602085013567ffffffffffffffff8111156108a6575f5ffd5b6108b287828801610814565b95989497509550505050565b5f5b838110156108d85781810151838201526020016108c0565b50505f910152565b5f81518084526108f78160208601602086016108be565b601f01601f19169290920160200192915050565b604081525f61091d60408301856108e0565b905060018060a01b03831660208301529392505050565b5f5f60208385031215610945575f5ffd5b823567ffffffffffffffff81111561095b575f5ffd5b61096785828601610814565b90969095509350505050565b5f82516109848184602087016108be565b9190910192915050565b805160208083015191908110156109ae575f198160200360031b1b821691505b50919050565b81835281816020850137505f828201602090810191909152601f909101601f19169091010190565b602081525f6109ef6020830184866109b4565b949350505050565b604081525f610a0a6040830185876109b4565b905060018060a01b0383166020830152949350505050565b5f5f85851115610a30575f5ffd5b83861115610a3c575f5ffd5b5050820193919092039150565b634e487b7160e01b5f52604160045260245ffd5b604051601f8201601f1916810167ffffffffffffffff81118282101715610a8657610a86610a49565b604052919050565b5f67ffffffffffffffff821115610aa757610aa7610a49565b50601f01601f191660200190565b5f60208284031215610ac5575f5ffd5b813567ffffffffffffffff811115610adb575f5ffd5b8201601f81018413610aeb575f5ffd5b803567ffffffffffffffff811115610b0557610b05610a49565b8060051b610b1560208201610a5d565b91825260208184018101929081019087841115610b30575f5ffd5b6020850192505b83831015610bb857823567ffffffffffffffff811115610b55575f5ffd5b8501603f81018913610b65575f5ffd5b6020810135610b7b610b7682610a8e565b610a5d565b8181526040838301018b1015610b8f575f5ffd5b816040840160208301375f60208383010152808552505050602082019150602083019250610b37565b979650505050505050565b634e487b7160e01b5f52603260045260245ffd5b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b82811015610c2e57603f19878603018452610c198583516108e0565b94506020938401939190910190600101610bfd565b50929695505050505050565b634e487b7160e01b5f52601160045260245ffd5b8181038181111561079a5761079a610c3a565b604081525f610c746040830185876109b4565b8281036020840152610c8681856108e0565b9695505050505050565b805160208201516001600160e01b0319811691906004821015610cc7576001600160e01b0319600483900360031b81901b82161692505b5050919050565b5f60a0820160018060a01b038716835260a0602084015280865180835260c08501915060c08160051b8601019250602088015f5b82811015610d335760bf19878603018452610d1e8583516108e0565b94506020938401939190910190600101610d02565b505050508281036040840152610d4981866108e0565b6001600160e01b031985166060850152905082810360808401525f815260208101610bb8565b5f60208284031215610d7f575f5ffd5b815167ffffffffffffffff811115610d95575f5ffd5b8201601f81018413610da5575f5ffd5b8051610db3610b7682610a8e565b818152856020838501011115610dc7575f5ffd5b610dd88260208301602086016108be565b95945050505050565b5f60208284031215610df1575f5ffd5b81516001600160a01b0381168114610e07575f5ffd5b9392505050565b818382375f9101908152919050565b8082018082111561079a5761079a610c3a56",
}

// StandInUniversalResolver is an auto generated Go binding around an Ethereum contract.
type StandInUniversalResolver struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *StandInUniversalResolver) GetABI() abi.ABI {
	return c.abi
}

// NewStandInUniversalResolver creates a new instance of StandInUniversalResolver.
func NewStandInUniversalResolver() *StandInUniversalResolver {
	parsed, err := StandInUniversalResolverMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &StandInUniversalResolver{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *StandInUniversalResolver) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address registry, address root) returns()
func (standInUniversalResolver *StandInUniversalResolver) PackConstructor(registry common.Address, root common.Address) []byte {
	enc, err := standInUniversalResolver.abi.Pack("", registry, root)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackROOTREGISTRY is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc92cc49a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function ROOT_REGISTRY() view returns(address)
func (standInUniversalResolver *StandInUniversalResolver) PackROOTREGISTRY() []byte {
	enc, err := standInUniversalResolver.abi.Pack("ROOT_REGISTRY")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackROOTREGISTRY is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xc92cc49a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function ROOT_REGISTRY() view returns(address)
func (standInUniversalResolver *StandInUniversalResolver) TryPackROOTREGISTRY() ([]byte, error) {
	return standInUniversalResolver.abi.Pack("ROOT_REGISTRY")
}

// UnpackROOTREGISTRY is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xc92cc49a.
//
// Solidity: function ROOT_REGISTRY() view returns(address)
func (standInUniversalResolver *StandInUniversalResolver) UnpackROOTREGISTRY(data []byte) (common.Address, error) {
	out, err := standInUniversalResolver.abi.Unpack("ROOT_REGISTRY", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackFindResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa1cbcbaf.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function findResolver(bytes name) view returns(address resolver, bytes32, uint256 offset)
func (standInUniversalResolver *StandInUniversalResolver) PackFindResolver(name []byte) []byte {
	enc, err := standInUniversalResolver.abi.Pack("findResolver", name)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackFindResolver is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa1cbcbaf.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function findResolver(bytes name) view returns(address resolver, bytes32, uint256 offset)
func (standInUniversalResolver *StandInUniversalResolver) TryPackFindResolver(name []byte) ([]byte, error) {
	return standInUniversalResolver.abi.Pack("findResolver", name)
}

// FindResolverOutput serves as a container for the return parameters of contract
// method FindResolver.
type FindResolverOutput struct {
	Resolver common.Address
	Arg1     [32]byte
	Offset   *big.Int
}

// UnpackFindResolver is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xa1cbcbaf.
//
// Solidity: function findResolver(bytes name) view returns(address resolver, bytes32, uint256 offset)
func (standInUniversalResolver *StandInUniversalResolver) UnpackFindResolver(data []byte) (FindResolverOutput, error) {
	out, err := standInUniversalResolver.abi.Unpack("findResolver", data)
	outstruct := new(FindResolverOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Resolver = *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	outstruct.Arg1 = *abi.ConvertType(out[1], new([32]byte)).(*[32]byte)
	outstruct.Offset = abi.ConvertType(out[2], new(big.Int)).(*big.Int)
	return *outstruct, nil
}

// PackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes, address)
func (standInUniversalResolver *StandInUniversalResolver) PackResolve(name []byte, data []byte) []byte {
	enc, err := standInUniversalResolver.abi.Pack("resolve", name, data)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackResolve is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9061b923.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes, address)
func (standInUniversalResolver *StandInUniversalResolver) TryPackResolve(name []byte, data []byte) ([]byte, error) {
	return standInUniversalResolver.abi.Pack("resolve", name, data)
}

// ResolveOutput serves as a container for the return parameters of contract
// method Resolve.
type ResolveOutput struct {
	Arg0 []byte
	Arg1 common.Address
}

// UnpackResolve is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9061b923.
//
// Solidity: function resolve(bytes name, bytes data) view returns(bytes, address)
func (standInUniversalResolver *StandInUniversalResolver) UnpackResolve(data []byte) (ResolveOutput, error) {
	out, err := standInUniversalResolver.abi.Unpack("resolve", data)
	outstruct := new(ResolveOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Arg0 = *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	outstruct.Arg1 = *abi.ConvertType(out[1], new(common.Address)).(*common.Address)
	return *outstruct, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (standInUniversalResolver *StandInUniversalResolver) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], standInUniversalResolver.abi.Errors["NoSuchFunction"].ID.Bytes()[:4]) {
		return standInUniversalResolver.UnpackNoSuchFunctionError(raw[4:])
	}
	if bytes.Equal(raw[:4], standInUniversalResolver.abi.Errors["OffchainLookup"].ID.Bytes()[:4]) {
		return standInUniversalResolver.UnpackOffchainLookupError(raw[4:])
	}
	if bytes.Equal(raw[:4], standInUniversalResolver.abi.Errors["ResolverError"].ID.Bytes()[:4]) {
		return standInUniversalResolver.UnpackResolverErrorError(raw[4:])
	}
	if bytes.Equal(raw[:4], standInUniversalResolver.abi.Errors["ResolverNotContract"].ID.Bytes()[:4]) {
		return standInUniversalResolver.UnpackResolverNotContractError(raw[4:])
	}
	if bytes.Equal(raw[:4], standInUniversalResolver.abi.Errors["ResolverNotFound"].ID.Bytes()[:4]) {
		return standInUniversalResolver.UnpackResolverNotFoundError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// StandInUniversalResolverNoSuchFunction represents a NoSuchFunction error raised by the StandInUniversalResolver contract.
type StandInUniversalResolverNoSuchFunction struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NoSuchFunction()
func StandInUniversalResolverNoSuchFunctionErrorID() common.Hash {
	return common.HexToHash("0xc1f71a70062f016f668f0c5e0716fdc99faa6e7e2e7ce2b058fb8ef5852a4bd4")
}

// UnpackNoSuchFunctionError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NoSuchFunction()
func (standInUniversalResolver *StandInUniversalResolver) UnpackNoSuchFunctionError(raw []byte) (*StandInUniversalResolverNoSuchFunction, error) {
	out := new(StandInUniversalResolverNoSuchFunction)
	if err := standInUniversalResolver.abi.UnpackIntoInterface(out, "NoSuchFunction", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// StandInUniversalResolverOffchainLookup represents a OffchainLookup error raised by the StandInUniversalResolver contract.
type StandInUniversalResolverOffchainLookup struct {
	Sender    common.Address
	Urls      []string
	CallData  []byte
	Callback  [4]byte
	ExtraData []byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData)
func StandInUniversalResolverOffchainLookupErrorID() common.Hash {
	return common.HexToHash("0x556f18302ad20acabcb7abd78e46143543eff9de9c87236fb097a1398d41115e")
}

// UnpackOffchainLookupError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callback, bytes extraData)
func (standInUniversalResolver *StandInUniversalResolver) UnpackOffchainLookupError(raw []byte) (*StandInUniversalResolverOffchainLookup, error) {
	out := new(StandInUniversalResolverOffchainLookup)
	if err := standInUniversalResolver.abi.UnpackIntoInterface(out, "OffchainLookup", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// StandInUniversalResolverResolverError represents a ResolverError error raised by the StandInUniversalResolver contract.
type StandInUniversalResolverResolverError struct {
	ErrorData []byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ResolverError(bytes errorData)
func StandInUniversalResolverResolverErrorErrorID() common.Hash {
	return common.HexToHash("0x95c0c7522237b23bbb1e132d04090a8ff995b438a91575150cb3fc7a7741bfd4")
}

// UnpackResolverErrorError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ResolverError(bytes errorData)
func (standInUniversalResolver *StandInUniversalResolver) UnpackResolverErrorError(raw []byte) (*StandInUniversalResolverResolverError, error) {
	out := new(StandInUniversalResolverResolverError)
	if err := standInUniversalResolver.abi.UnpackIntoInterface(out, "ResolverError", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// StandInUniversalResolverResolverNotContract represents a ResolverNotContract error raised by the StandInUniversalResolver contract.
type StandInUniversalResolverResolverNotContract struct {
	Name     []byte
	Resolver common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ResolverNotContract(bytes name, address resolver)
func StandInUniversalResolverResolverNotContractErrorID() common.Hash {
	return common.HexToHash("0x1e9535f20018e88ec379670696a41c8379b2e032c8ae329aa11058a21994d8ef")
}

// UnpackResolverNotContractError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ResolverNotContract(bytes name, address resolver)
func (standInUniversalResolver *StandInUniversalResolver) UnpackResolverNotContractError(raw []byte) (*StandInUniversalResolverResolverNotContract, error) {
	out := new(StandInUniversalResolverResolverNotContract)
	if err := standInUniversalResolver.abi.UnpackIntoInterface(out, "ResolverNotContract", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// StandInUniversalResolverResolverNotFound represents a ResolverNotFound error raised by the StandInUniversalResolver contract.
type StandInUniversalResolverResolverNotFound struct {
	Name []byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error ResolverNotFound(bytes name)
func StandInUniversalResolverResolverNotFoundErrorID() common.Hash {
	return common.HexToHash("0x77209fe8d5fcf80d9dd1a5bf50067976a316191331973ed6d4876c758ab3475b")
}

// UnpackResolverNotFoundError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error ResolverNotFound(bytes name)
func (standInUniversalResolver *StandInUniversalResolver) UnpackResolverNotFoundError(raw []byte) (*StandInUniversalResolverResolverNotFound, error) {
	out := new(StandInUniversalResolverResolverNotFound)
	if err := standInUniversalResolver.abi.UnpackIntoInterface(out, "ResolverNotFound", raw); err != nil {
		return nil, err
	}
	return out, nil
}
