// Package standin holds the bindings of the stand-ins for those ENS contracts
// whose own bytecode is not available. Their Solidity is under contracts/src/standin.
// They are for tests only: no product code imports this package.
package standin
