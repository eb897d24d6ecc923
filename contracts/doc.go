// Package contracts holds ClawGuard's Solidity, under src, and the Go bindings
// generated from it. The bindings only encode and decode; other packages
// talk to a network.
//
// After changing the Solidity, run "go generate ./contracts", which needs
// Node.js, and commit the result.
package contracts

//go:generate ../tools/generate-bindings ..
