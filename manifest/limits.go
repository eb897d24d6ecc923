package manifest

import "time"

// Limits on what is read. Each is far above what published skills need.
const (
	// MaxSkillFileSize is the size of the largest SKILL.md, in bytes.
	MaxSkillFileSize = 4 << 20
	// MaxSkillFileLines is the number of lines in the longest SKILL.md.
	MaxSkillFileLines = 200_000
	// MaxYAMLSize is the size of the largest frontmatter or [CAPABILITIES] block.
	MaxYAMLSize = 128 << 10
	// MaxNesting is how deep folders, YAML, lists and quotes may nest.
	MaxNesting = 32
	// MaxEntries is the length of the longest list in a declaration.
	MaxEntries = 4096
	// MaxEntrySize is the size of the longest entry, in bytes.
	MaxEntrySize = 2048
	// MaxCallLimit is the largest max_external_calls_per_session.
	MaxCallLimit = 1_000_000_000
	// MaxFiles is the number of files in the largest skill.
	MaxFiles = 20_000
	// MaxPathSize is the size of the longest path inside a skill, in bytes.
	MaxPathSize = 1024
	// MaxArchiveSize is the size of the largest archive, in bytes.
	MaxArchiveSize = 256 << 20
	// MaxManifestSize is the size of the largest encoded manifest, in bytes.
	MaxManifestSize = 16 << 20

	maxIgnoreSize     = 256 << 10
	maxIgnoreRules    = 4096
	maxCheckouts      = 256
	gitTimeout        = 10 * time.Second
	maxFolderVisits   = 10 * MaxFiles
	maxYAMLNodes      = 100_000
	maxManifestValues = 5*MaxFiles + 8*MaxEntries
	maxNestedLines    = 500_000
	maxWarnings       = 100
)
