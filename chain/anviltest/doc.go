// Package anviltest runs a real anvil on loopback, for tests.
//
// It is built with the tag "anvil", and needs scripts/install-tools to have run.
package anviltest
