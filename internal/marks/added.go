package marks

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/limits"
)

// Reader returns another file of the same skill, or nil.
type Reader func(p string) []byte

// ReaderIn reads the skill in a folder. With no folder, it finds nothing.
func ReaderIn(dir string) Reader {
	return func(p string) []byte {
		if dir == "" {
			return nil
		}
		data, _ := limits.ReadFile(os.OpenFile, filepath.Join(dir, p), MaxSize)
		return data
	}
}

// addedFile is a kind of file that a tool adds to a skill.
type addedFile struct {
	// path is where it lies. A * stands for any folder.
	path  string
	valid func(data []byte) bool
}

var addedFiles = []addedFile{
	// ClawHub's client and OpenClaw say where a skill came from, and ClawHub's server adds a file to each download.
	{".clawhub/origin.json", clawHubOrigin.isJSON},
	{".clawdhub/origin.json", clawHubOrigin.isJSON},
	{"_meta.json", fields{"ownerId": isName, "slug": isName, "version": isName, "publishedAt": isNumber}.isJSON},
	{"*/.DS_Store", isFinderFile},
}

var clawHubOrigin = fields{
	"version": isNumber, "installedAt": isNumber, "fingerprint": isHex, "fileTreeSha256": isName,
	"registry": isName, "slug": isName, "ownerHandle": isName, "installedVersion": isName, "requestedReference": isName, "canonicalRef": isName,
	"sourceRef": isName, "sourceKind": isName, "sourceRepository": isName, "sourcePath": isName, "sourceUrl": isName,
	"clawhubScan": isOneOf("scanned", "unscanned"), "trustState": isOneOf("not-scanned-by-clawhub"), "trustLabel": isOneOf("Not scanned by ClawHub"),
	"artifact":         fields{"kind": isName, "sha256": isHex, "integrity": isName}.isObject,
	"skillFile":        fields{"path": isName, "sha256": isHex}.isObject,
	"artifactIdentity": isArtifactIdentity,
}

// isArtifactIdentity accepts an object that is written as a string.
func isArtifactIdentity(value any) bool {
	text, _ := value.(string)
	return fields{"installKind": isName, "repo": isName, "path": isName, "commit": isHex, "contentHash": isName, "canonicalRef": isName, "version": isName}.isJSON([]byte(text))
}

// sentence matches what a person or a program could read: Finder writes file names in UTF-16, and no two words in ASCII.
var sentence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[[:alpha:]]{2}[ \t][\t -~]*[[:alpha:]]{2}`) })

// isFinderFile accepts a file with Finder's header, and with no text or zip archive after it.
func isFinderFile(data []byte) bool {
	const largest = 1 << 20
	return bytes.HasPrefix(data, []byte("\x00\x00\x00\x01Bud1")) && len(data) <= largest && !bytes.Contains(data, []byte("PK\x05\x06")) && !sentence().Match(data)
}

func kindOf(p string) *addedFile {
	for i, kind := range addedFiles {
		if strings.Replace(kind.path, "*", path.Dir(p), 1) == p || kind.path == "*/"+p {
			return &addedFiles[i]
		}
	}
	return nil
}

// MayBeAdded reports whether some tool adds a file at a path.
func MayBeAdded(p string) bool { return IsNpmLock(p) || kindOf(p) != nil }

// IsAdded reports whether a whole file is a mark, so that a skill is the same with it and without.
func IsAdded(p string, data []byte, read Reader) bool {
	if IsNpmLock(p) {
		return recordsInstall(p, data, read)
	}
	kind := kindOf(p)
	return kind != nil && kind.valid(data)
}
