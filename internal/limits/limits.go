// Package limits holds the limits on skills, manifests and stored files, and reads
// a file that must keep to a limit.
package limits

// Limits on a skill. Each is far above what published skills need.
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
	// MaxManifestValues is the number of JSON values in the largest manifest.
	MaxManifestValues = 5*MaxFiles + 8*MaxEntries
	// MaxYAMLNodes is the number of values in the largest frontmatter, with its aliases expanded.
	MaxYAMLNodes = 100_000
	// MaxNestedLines bounds the levels of nesting in a SKILL.md, summed over its lines.
	MaxNestedLines = 500_000
	// MaxFolderVisits is how many names are listed in a skill's folders, ignored ones included.
	MaxFolderVisits = 10 * MaxFiles
	// MaxCheckouts is the number of git checkouts that a skill may hold.
	MaxCheckouts = 256
	// MaxIgnoreSize is the size of the largest .gitignore, in bytes.
	MaxIgnoreSize = 256 << 10
	// MaxIgnoreRules is the number of ignore rules that may apply in one folder.
	MaxIgnoreRules = 4096
)

// Limits on a file in storage, in bytes.
const (
	// MaxStoredSize is the size of the largest file.
	MaxStoredSize = 512 << 20
	// MaxSizeByRoot is the size of the largest file that is read by its root alone.
	MaxSizeByRoot = 16 << 20
)
