// Package flowtest holds the tests of a hub as real processes, before real geth, SeaweedFS and
// Redis. They have the build tag hub, and scripts/test-hub runs them.
package flowtest
