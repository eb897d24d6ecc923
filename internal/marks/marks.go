// Package marks tells what installers and other tools do to a skill's files from an edit.
//
// A mark is a file that a tool adds ([IsAdded]), or a way in which it rewrites one ([Same]).
// Each is accepted only in the narrow shape that its tool writes, so that it cannot hide a
// change in what a model reads or a machine runs. Paths are relative, with forward slashes.
package marks

import (
	"bytes"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
)

// MaxSize is the size of the largest file that may be or bear a mark.
const MaxSize = 16 << 20

// Hash is a SHA-256.
type Hash = [sha256.Size]byte

// Gist returns the hash of what a tool's rewriting leaves of a file, or zero if no tool would rewrite it.
// A pin keeps it beside the hash of the bytes, for [Same].
func Gist(p string, data []byte) Hash {
	if filename.IsSkillFile(p) {
		if file := readSkillFile(data); file != nil {
			return file.gist(file.byGh)
		}
	} else if plain := plainNpmLock(p, data); plain != nil {
		return sha256.Sum256(plain)
	}
	return Hash{}
}

// Same reports whether data differs only by marks from the file with a hash and a gist. The gist may be zero.
func Same(p string, data []byte, hash, gist Hash) bool {
	switch {
	case sha256.Sum256(data) == hash:
		return true
	case hasOtherLineEnds(data, hash):
		return !dependsOnLineEnds(p, data)
	case gist == Hash{}:
		return false
	case !filename.IsSkillFile(p):
		return Gist(p, data) == gist
	}
	// One of the two must be gh's work. The other may have had comments, but cannot gain any.
	file := readSkillFile(data)
	return file != nil && (file.byGh && file.gist(false) == gist || (file.byGh || file.bare) && file.gist(true) == gist)
}

// Alike is [Same] with no regard for what a mark may hide. It is for knowing a revoked skill, and never for trusting one.
func Alike(p string, data []byte, hash, gist Hash) bool {
	if Same(p, data, hash, gist) || hasOtherLineEnds(data, hash) {
		return true
	} else if !filename.IsSkillFile(p) {
		return false
	}
	file := readSkillFile(data)
	return file != nil && (file.gist(false) == gist || file.gist(true) == gist)
}

// Essence returns what a file has in common with all that are [Alike], unless it is npm's lock file.
func Essence(p string, data []byte) []byte {
	if filename.IsSkillFile(p) {
		if file := readSkillFile(data); file != nil {
			return file.plain
		}
	}
	return bytes.ReplaceAll(data, crlf, lf)
}

// IsByGh reports whether a file is a SKILL.md as gh writes it.
func IsByGh(p string, data []byte) bool {
	if !filename.IsSkillFile(p) {
		return false
	}
	file := readSkillFile(data)
	return file != nil && file.byGh
}

// Plain returns a file without its marks, for a digest that must survive them and has no pin to compare with.
func Plain(p string, data []byte) []byte {
	if filename.IsSkillFile(p) {
		if file := readSkillFile(data); file != nil && (file.byGh || file.bare) {
			return file.plain
		}
	} else if plain := plainNpmLock(p, data); plain != nil {
		return plain
	}
	return WithLF(p, data)
}

// MayBeMadeExecutable reports whether a file could be run as it was, by naming its interpreter.
// In a folder called bin it could take the place of a program on the PATH.
func MayBeMadeExecutable(p string, data []byte) bool {
	return bytes.HasPrefix(data, []byte("#!")) && !slices.Contains(strings.Split(strings.ToLower(path.Dir(p)), "/"), "bin")
}
