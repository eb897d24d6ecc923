package manifest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/manifest"
)

// An author packs a skill. A reader decodes its manifest, and finds what has changed in a copy.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("## Allowed Tools\n- web.fetch\n"), 0o600); err != nil {
		log.Panic(err)
	}
	skill, err := manifest.Read(dir, "reader")
	if err != nil {
		log.Panic(err)
	}
	packed, err := skill.Pack()
	if err != nil {
		log.Panic(err)
	}

	m, err := manifest.Decode(packed.Bytes)
	if err != nil {
		log.Panic(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "extra.sh"), nil, 0o600); err != nil {
		log.Panic(err)
	}
	changes, err := m.CompareCopy(dir)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(m.SkillID, m.AllowedTools, changes)
	// Output:
	// reader [web.fetch] [{extra.sh added}]
}
