package filename

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALookAlikeIsFoundButIsNoSkillFile(t *testing.T) {
	for name, want := range map[string][2]bool{
		"SKILL.md": {true, true}, "skill.MD": {true, true},
		"S\u212aILL.md": {false, true}, "\u017fKILL.md": {false, true},
		"a/SKILL.md": {}, "SKILL.mdx": {}, "": {},
	} {
		assert.Equal(t, want, [2]bool{IsSkillFile(name), OpensAsSkillFile(name)}, "%q", name)
	}
}
