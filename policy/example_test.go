package policy_test

import (
	"fmt"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/policy"
)

func ExampleCheck() {
	fmt.Println(policy.Check("testdata/sound.yaml"))
	fmt.Println(policy.Check("testdata/wrong-example.yaml") != nil)
	// Output:
	// <nil>
	// true
}

func ExampleWidening() {
	old := &manifest.Declaration{AllowedTools: []string{"Bash(git status)"}}
	next := &manifest.Declaration{AllowedTools: []string{"Bash(git *)"}}
	fmt.Println(policy.Widening(old, next))
	fmt.Println(policy.Widening(next, old))
	// Output:
	// [grants Bash(git *)]
	// []
}
